//! The specs inside a body, measures, and `old` and `final`.
//!
//! A spec mixes types that a body keeps apart, so it must take no part in the body's inference. It is lowered once that
//! is over, with the locals that were in scope where it stands.

use rowan::TextRange;
use thermite_ladder::ir::{BvTag, Expr, ExprKind, IntTy, LocalId, NodeId};
use thermite_syntax::ast::{self, AstNode};

use super::{
    ErrorKind,
    calls::Call,
    expr::{lone_name, without_parentheses},
    resolve::{Reported, Resolved},
    scope::Role,
    state::{Context, Lowering},
    table::{Kind, Type},
};

#[derive(Clone, Copy)]
pub(super) enum SpecTask {
    OfType(Type),
    /// Of an `assert`, with the proof that may follow it.
    Claim,
    /// Of a `spec let`.
    ValueOf(LocalId),
    /// Of a `spec` field of this type, which the local carries there.
    FieldValue(LocalId, Type),
    Measure,
    /// Under `fx diverge`.
    UnusedMeasure,
}

pub(super) struct Postponed {
    placeholder: NodeId,
    node: Option<ast::Expr>,
    task: SpecTask,
    /// The locals that its names could mean.
    visible: Vec<LocalId>,
}

pub(super) fn bit_vector_tag(node: Option<ast::BvTag>) -> Option<BvTag> {
    let node = node?;
    let width = [IntTy::U8, IntTy::U16, IntTy::U32, IntTy::U64].into_iter().find(|int| int.bits() == node.width())?;
    Some(BvTag { width, nowrap: node.is_nowrap() })
}

fn proof_of(claim: Option<&ast::Expr>) -> Option<ast::Block> {
    ast::AssertStmt::cast(claim?.syntax().parent()?)?.proof()?.block()
}

fn without_pointers(node: Option<ast::Expr>) -> Option<ast::Expr> {
    match without_parentheses(node)? {
        ast::Expr::RefExpr(borrow) => without_pointers(borrow.expr()),
        ast::Expr::PrefixExpr(prefix) if prefix.op() == Some(ast::UnaryOp::Deref) => without_pointers(prefix.expr()),
        other => Some(other),
    }
}

impl Lowering<'_> {
    pub(super) fn annotation_spec(&mut self, node: Option<ast::Expr>, task: SpecTask) -> Expr {
        if self.in_spec() {
            return self.perform(node, task);
        }
        let proof = proof_of(node.as_ref()).filter(|_| matches!(task, SpecTask::Claim)).map(ast::Expr::from);
        let names =
            node.iter().chain(&proof).flat_map(|node| node.syntax().descendants()).filter_map(ast::NameRef::cast);
        let visible = names.filter_map(|name| self.scope.lookup(&name.text())).collect();
        let placeholder = self.invalid(TextRange::default());
        self.postponed.push(Postponed { placeholder: placeholder.id, node, task, visible });
        placeholder
    }

    /// The parameters must still be in scope, and nothing else.
    pub(super) fn lower_postponed_specs(&mut self) {
        for Postponed { placeholder, node, task, visible } in std::mem::take(&mut self.postponed) {
            let spec = self.scoped(|this| {
                visible.into_iter().for_each(|local| this.scope.reveal(local));
                this.perform(node, task)
            });
            self.lowered_specs.insert(placeholder, spec);
        }
    }

    fn perform(&mut self, node: Option<ast::Expr>, task: SpecTask) -> Expr {
        self.in_context(Context::Annotation, |this| match task {
            SpecTask::OfType(ty) => this.check(node, ty),
            SpecTask::Claim => {
                let (proof, claim) = (proof_of(node.as_ref()), this.check(node, Type::BOOL));
                if let Some(proof) = proof { this.with_proof(claim, proof) } else { claim }
            }
            SpecTask::ValueOf(local) => {
                let value = this.infer(node);
                this.scope.set_type(local, this.type_of(&value));
                value
            }
            SpecTask::FieldValue(local, ty) => {
                let value = this.check(node, ty);
                this.scope.set_type(local, this.type_of(&value));
                value
            }
            SpecTask::UnusedMeasure => this.infer(node),
            SpecTask::Measure => {
                let measure = this.infer(node);
                if !this.is_measure(&measure) {
                    this.report_bad_measure(this.span(&measure));
                }
                measure
            }
        })
    }

    fn with_proof(&mut self, claim: Expr, proof: ast::Block) -> Expr {
        if let Some(exit) = proof.syntax().descendants().find_map(ast::ReturnExpr::cast) {
            self.error(ErrorKind::Cage, exit.syntax().text_range(), "`return` cannot stand in a proof block")
                .help("put the other steps under an `else`");
        }
        let steps = self.scoped(|this| {
            for (given, _) in std::iter::successors(claim.leading(), |(_, rest)| rest.leading()) {
                if let thermite_ladder::ir::Given::Variable(quantifier) = given {
                    this.scope.reveal(quantifier.binder);
                }
            }
            this.in_context(Context::LemmaBody, |this| this.check(Some(proof.into()), Type::UNIT))
        });
        let block = ExprKind::Block(vec![thermite_ladder::ir::Stmt::Expr(steps)], Some(claim.clone().into()));
        self.node(self.span(&claim), Type::BOOL, block)
    }

    pub(super) fn is_measure(&mut self, measure: &Expr) -> bool {
        let parts = match self.peeled_kind_of(measure) {
            Kind::Tuple(parts) => parts.to_vec(),
            _ => vec![self.type_of(measure)],
        };
        let is_ordered = |part: &Type| {
            matches!(self.types.peeled_kind(*part), Kind::Enum(..) | Kind::Option(_) | Kind::Result(..))
                || self.types.join(*part, Type::INT).is_some()
        };
        !parts.is_empty() && parts.iter().all(is_ordered)
    }

    pub(super) fn report_bad_measure(&mut self, range: TextRange) {
        self.error(ErrorKind::Type, range, "a measure is an integer, an enum value, or a tuple of those")
            .help("name a quantity that gets smaller, such as `xs.len()` or `n - i`");
    }

    /// `old(p)`.
    pub(super) fn entry_value(&mut self, call: &Call) -> Resolved<Expr> {
        let (kind, message, help) = match self.context {
            Context::Ensures | Context::Annotation | Context::LemmaBody => {
                let local = self.named_parameter(call)?;
                let variable = self.scope.get(local);
                let kind = if variable.role == Role::MutParameter { ExprKind::Old } else { ExprKind::Local };
                return Ok(self.node(call.range, variable.ty, kind(local)));
            }
            Context::Body | Context::Constant => {
                (ErrorKind::Cage, "`old` stands only in specs", "keep the value in a `let` before it changes")
            }
            Context::Requires | Context::Definition => {
                (ErrorKind::Name, "`old` has no meaning here, where nothing has changed", "write the name alone")
            }
        };
        self.error(kind, call.range, message).help(help);
        Err(Reported)
    }

    /// `final(p)`.
    pub(super) fn final_value(&mut self, call: &Call) -> Resolved<Expr> {
        if self.context != Context::Ensures {
            self.error(ErrorKind::Name, call.range, "`final` stands only in `ens`")
                .help("write the name alone for the current value");
            return Err(Reported);
        }
        let local = self.named_parameter(call)?;
        let variable = self.scope.get(local);
        if variable.role != Role::MutParameter {
            let message = format!("`{}` is not `&mut`, so it has no final value", variable.name);
            self.error(ErrorKind::Name, call.range, message).help("write the name alone, or make the parameter `&mut`");
            return Err(Reported);
        }
        Ok(self.node(call.range, variable.ty, ExprKind::Local(local)))
    }

    fn named_parameter(&mut self, call: &Call) -> Resolved<LocalId> {
        self.require_arity(call, &["parameter"])?;
        let name = lone_name(without_pointers(call.arguments.first().cloned()));
        name.as_ref().and_then(|name| self.scope.parameter(name)).ok_or_else(|| {
            let word = &call.name;
            let help = match name {
                Some(_) => "to remember the value of a local, write `spec let before = x;`".into(),
                None => format!("put the rest outside: `{word}(p).field`, `{word}(p).len()`"),
            };
            self.error(ErrorKind::Name, call.range, format!("`{word}` takes the name of a parameter")).help(help);
            Reported
        })
    }
}
