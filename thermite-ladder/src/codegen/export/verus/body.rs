//! A body is rewritten into the part of Rust that Verus reads as Thermite does, and the compiler's printer prints that.
//!
//! A call of `rt::ghost_N` stands in for each piece of ghost code until the text is laid out.

mod loops;

use proc_macro2::TokenStream;
use quote::quote;
use rustc_hash::FxHashSet;

use super::{
    Verus,
    ghost::Ghost,
    operations::{Operation, is_native, prelude_name},
    spec::SpecPrinter,
    text,
};
use crate::{
    codegen::layout,
    desugar::Desugarer,
    ir::{
        Arm, BinaryOp, Body, Expr, ExprKind, LocalId, Name, NodeId, Pat, PatKind, Stmt, Ty, Value,
        builtin::{Builtin, PRELUDE_PREFIX},
    },
};

pub(super) struct Rewriter<'a> {
    verus: &'a Verus<'a>,
    item: &'a Name,
    desugarer: Desugarer<'a>,
    ghosts: Vec<Ghost>,
    /// The counter of each loop around this point that was a `for`.
    counters: Vec<Option<LocalId>>,
    /// Counts down, clear of the source's own ids.
    next_id: u32,
}

pub(super) struct Rewritten {
    pub(super) body: Body,
    pub(super) ghosts: Vec<Ghost>,
}

impl Rewritten {
    /// Those that its code binds.
    pub(super) fn variables(&self) -> FxHashSet<LocalId> {
        let mut variables = FxHashSet::default();
        self.body.expr.walk(&mut |expr| {
            for pat in patterns_of(expr) {
                pat.walk(&mut |part| variables.extend(if let PatKind::Bind(it) = part.kind { Some(it) } else { None }));
            }
        });
        variables
    }

    pub(super) fn has_loop(&self) -> bool {
        self.ghosts.iter().any(|ghost| matches!(ghost, Ghost::Head { .. }))
    }
}

fn patterns_of(expr: &Expr) -> Vec<&Pat> {
    match &expr.kind {
        ExprKind::Match(_, arms) => arms.iter().map(|arm| &arm.pat).collect(),
        ExprKind::Block(all, _) => {
            all.iter().filter_map(|it| if let Stmt::Let(pat, _) = it { Some(pat) } else { None }).collect()
        }
        _ => Vec::new(),
    }
}

fn has_part(pat: &Pat, test: impl Fn(&PatKind) -> bool) -> bool {
    let mut found = false;
    pat.walk(&mut |part| found |= test(&part.kind));
    found
}

/// The text of a block, with the ghost code in its places. A literal is never a whole line, so none is taken for one.
pub(super) fn spliced(block: TokenStream, ghosts: &[Ghost], printer: &mut SpecPrinter) -> String {
    let (code, mut spliced, mut count) = (layout::text(text::respelt(quote!(fn f() #block))), String::new(), 0);
    for line in code.trim_start_matches("fn f() ").lines() {
        let number = line.trim_start().strip_prefix("rt::ghost_").and_then(|rest| rest.strip_suffix("();"));
        let Some(ghost) = number.and_then(|number| ghosts.get(number.parse::<usize>().ok()?)) else {
            spliced += &format!("{line}\n");
            continue;
        };
        count += 1;
        let indent = &line[..line.len() - line.trim_start().len()];
        let (indent, text) = match ghost {
            Ghost::Head { .. } => {
                spliced.truncate(spliced.trim_end().trim_end_matches('{').trim_end().len());
                spliced.push('\n');
                (&indent[4..], printer.ghost(ghost) + "{")
            }
            _ => (indent, printer.ghost(ghost)),
        };
        spliced.extend(text.lines().map(|line| format!("{indent}{line}\n")));
    }
    assert_eq!(count, ghosts.len(), "each piece of ghost code stands on a line of its own");
    spliced
}

impl<'a> Rewriter<'a> {
    pub(super) fn new(verus: &'a Verus<'a>, item: &'a Name, desugarer: Desugarer<'a>) -> Self {
        Rewriter { verus, item, desugarer, ghosts: Vec::new(), counters: Vec::new(), next_id: u32::MAX }
    }

    pub(super) fn rewrite(mut self, body: &Expr) -> Rewritten {
        let mut expr = body.clone();
        self.expr(&mut expr);
        Rewritten { body: Body { locals: self.desugarer.locals, expr }, ghosts: self.ghosts }
    }

    fn refuse(&self, node: NodeId, construct: &str) {
        self.verus.refusals.add(self.item, Some(node), construct);
    }

    fn id(&mut self) -> NodeId {
        self.next_id -= 1;
        NodeId(self.next_id)
    }

    fn node(&mut self, ty: &Ty, kind: ExprKind) -> Expr {
        Expr { id: self.id(), ty: ty.clone(), kind }
    }

    fn local(&mut self, local: LocalId) -> Expr {
        self.node(&self.desugarer.locals[local.index()].ty.clone(), ExprKind::Local(local))
    }

    fn bind(&mut self, local: LocalId, value: Expr) -> Stmt {
        Stmt::Let(Pat { id: self.id(), ty: value.ty.clone(), kind: PatKind::Bind(local) }, value)
    }

    /// A statement that calls `rt::name`.
    fn run(&mut self, name: &str) -> Stmt {
        Stmt::Expr(self.node(&Ty::unit(), ExprKind::Call(format!("{PRELUDE_PREFIX}{name}").into(), Vec::new())))
    }

    fn ghost(&mut self, ghost: Ghost) -> Stmt {
        self.ghosts.push(ghost);
        self.run(&format!("ghost_{}", self.ghosts.len() - 1))
    }

    fn expr(&mut self, expr: &mut Expr) {
        self.check_patterns(expr);
        match &mut expr.kind {
            ExprKind::Block(statements, tail) => {
                *statements = std::mem::take(statements).into_iter().map(|it| self.statement(it)).collect();
                tail.iter_mut().for_each(|tail| self.expr(tail));
            }
            ExprKind::LemmaCall(..) => {
                expr.kind = ExprKind::Block(vec![self.statement(Stmt::Expr(expr.clone()))], None)
            }
            ExprKind::Loop(the_loop) => expr.kind = self.repeat(the_loop),
            ExprKind::Continue => expr.kind = self.next_round(expr),
            ExprKind::Builtin(Builtin::Panic, _) => expr.kind = ExprKind::Block(vec![self.run("stop")], None),
            ExprKind::Borrow(array) if array.kind == ExprKind::Array(Vec::new()) => {}
            ExprKind::Call(callee, args) => {
                if callee.starts_with(PRELUDE_PREFIX) {
                    *callee = format!("{PRELUDE_PREFIX}{}", prelude_name(callee)).into();
                }
                args.iter_mut().for_each(|arg| self.expr(arg));
            }
            _ => {
                expr.each_child_mut(|part| self.expr(part));
                self.finish(expr);
            }
        }
    }

    fn check_patterns(&self, expr: &Expr) {
        for pat in patterns_of(expr) {
            let holds_sequence = |kind: &PatKind| match kind {
                PatKind::Value(value) => holds_sequence(value),
                kind => matches!(kind, PatKind::Slice { .. }),
            };
            if has_part(pat, holds_sequence) {
                self.refuse(pat.id, "a slice pattern in a body");
            }
        }
        let ExprKind::Match(_, arms) = &expr.kind else { return };
        for arm in
            arms.iter().filter(|arm| arm.guard.is_some() && has_part(&arm.pat, |it| matches!(it, PatKind::Or(_))))
        {
            self.refuse(arm.pat.id, "a guard on an or-pattern in a body");
        }
    }

    fn statement(&mut self, mut statement: Stmt) -> Stmt {
        let ghost = match &mut statement {
            Stmt::Assert(claim) => Ghost::Assert(self.desugarer.spec(claim)),
            Stmt::SpecLet(local, value) => Ghost::Let(*local, self.desugarer.spec(value)),
            Stmt::Expr(call @ Expr { kind: ExprKind::LemmaCall(..), .. }) => Ghost::Proof(self.desugarer.spec(call)),
            Stmt::Expr(expr) | Stmt::Let(_, expr) => {
                self.expr(expr);
                return statement;
            }
            Stmt::Assign { place, value, .. } => {
                self.expr(value);
                self.expr(place);
                return statement;
            }
        };
        self.ghost(ghost)
    }

    /// Of an expression whose parts have been rewritten.
    fn finish(&mut self, expr: &mut Expr) {
        match &mut expr.kind {
            ExprKind::Slice(base, ..) => self.view_as_slice(base),
            ExprKind::BorrowMut(place) if matches!(expr.ty, Ty::Slice(_)) => self.view_as_slice(place),
            _ => {}
        }
        match &expr.kind {
            // The compiler gives it a type by a cast, which Verus refuses.
            ExprKind::Array(elements) if elements.is_empty() => {
                let (local, literal) =
                    (self.desugarer.fresh("empty", &expr.ty), Expr { id: self.id(), ..expr.clone() });
                expr.kind = ExprKind::Block(vec![self.bind(local, literal)], Some(self.local(local).into()));
            }
            ExprKind::Is(operand, variant) => expr.kind = self.test_variant(operand, *variant),
            ExprKind::Construct { .. } if self.verus.printer.definitions().invariant_of(&expr.ty).is_some() => {
                let (local, literal) =
                    (self.desugarer.fresh("built", &expr.ty), Expr { id: self.id(), ..expr.clone() });
                let statements = vec![self.bind(local, literal), self.ghost(Ghost::Literal(local))];
                expr.kind = ExprKind::Block(statements, Some(self.local(local).into()));
            }
            ExprKind::Builtin(Builtin::ToString, args) if *args[0].ty.peeled() != Ty::String => {
                self.refuse(expr.id, "`to_string` of a value that is not an integer or a `String`");
            }
            _ if !is_native(expr) => expr.kind = self.outlined(expr.clone()),
            _ => {}
        }
    }

    /// vstd has no spec for `&mut vector[..]`, but has one for the `*` of a `Vec`, and for a range of that slice.
    fn view_as_slice(&mut self, sequence: &mut Expr) {
        if let (Ty::Vec(_) | Ty::String, Some(element)) = (&sequence.ty, sequence.ty.element()) {
            *sequence = self.node(&Ty::Slice(element.clone().into()), ExprKind::Deref(sequence.clone().into()));
        }
    }

    /// Ghost code in the operand of a `matches!` would not be laid out.
    fn test_variant(&mut self, operand: &Expr, variant: u32) -> ExprKind {
        let arms =
            [(PatKind::Construct { variant, fields: Vec::new() }, true), (PatKind::Wild, false)].map(|(kind, is)| {
                let pat = Pat { id: self.id(), ty: operand.ty.clone(), kind };
                Arm { pat, guard: None, body: self.node(&Ty::Bool, ExprKind::Bool(is)) }
            });
        ExprKind::Match(operand.clone().into(), arms.into())
    }

    /// A call of a fn that does what the root of `expr` does.
    fn outlined(&mut self, mut expr: Expr) -> ExprKind {
        let only_reads = matches!(expr.kind, ExprKind::Binary(BinaryOp::Compare(_), ..));
        let mut args = Vec::new();
        expr.each_child_mut(|operand| {
            let is_lent = only_reads && !matches!(operand.ty, Ty::Ref(_));
            let arg = match is_lent {
                true => self.node(&Ty::Ref(operand.ty.clone().into()), ExprKind::Borrow(operand.clone().into())),
                false => operand.clone(),
            };
            *operand = Operation::parameter(args.len(), &arg, is_lent);
            args.push(arg);
        });
        ExprKind::Call(format!("{PRELUDE_PREFIX}{}", self.verus.outline(expr)).into(), args)
    }
}

fn holds_sequence(value: &Value) -> bool {
    match value {
        Value::Data(_, fields) => fields.iter().any(holds_sequence),
        value => matches!(value, Value::Seq(_)),
    }
}
