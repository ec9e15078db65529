//! Typing a call of a built-in from its row in the table.

use thermite_ladder::ir::{
    Expr, ExprKind, IntTy,
    builtin::{Builtin, Owner, Shape, Usage},
};
use thermite_syntax::ast;

use super::{
    ErrorKind,
    calls::Call,
    expr::without_parentheses,
    resolve::{Reported, Resolved},
    state::{Expect, Lowering, range_of},
    table::{Kind, Type},
};

/// What the generic shapes of a row stand for in one call.
struct Generics {
    receiver: Type,
    element: Type,
    key: Type,
    value: Type,
}

/// These depend only on the receiver's low bits. A cast to the width gives them the very term that a body's call has.
fn casts_its_receiver(builtin: Builtin) -> bool {
    use Builtin::*;
    matches!(
        builtin,
        WrappingAdd | WrappingSub | WrappingMul | RotateLeft | RotateRight | CountOnes | TrailingZeros | BitTest
    )
}

impl Lowering<'_> {
    pub(super) fn may_use(&self, builtin: Builtin) -> bool {
        match builtin.row().usage {
            Usage::Both => true,
            Usage::Spec => self.in_spec(),
            Usage::Body | Usage::Mutating => !self.in_spec(),
        }
    }

    fn require_callable(&mut self, builtin: Builtin, call: &Call) -> Resolved<()> {
        let row = builtin.row();
        if !self.may_use(builtin) {
            let name =
                if let Owner::Path(owner) = row.owner { format!("{owner}::{}", row.name) } else { row.name.into() };
            let (message, help) = match builtin {
                _ if !self.in_spec() => ("stands only in specs", "compute it with a loop".into()),
                Builtin::Clone => ("cannot stand in a spec", "a spec moves nothing: drop the call".into()),
                _ => ("cannot stand in a spec", format!("write what it means: {}", row.contract)),
            };
            self.error(ErrorKind::Cage, call.range, format!("`{name}` {message}")).help(help);
            return Err(Reported);
        }
        self.require_arity(call, &row.params.iter().map(|(name, _)| name).collect::<Vec<_>>())
    }

    pub(super) fn builtin_function(&mut self, builtin: Builtin, call: Call, expect: Expect) -> Resolved<Expr> {
        self.require_callable(builtin, &call)?;
        if builtin == Builtin::BoxNew {
            let content = self.expr(call.arguments.first().cloned(), expect.weakened());
            let ty = self.types.add(Kind::Box(self.type_of(&content)));
            return Ok(self.node(call.range, ty, ExprKind::Builtin(builtin, vec![content])));
        }
        let (element, key, value) = match builtin.row().returns {
            Shape::Vec(_) | Shape::Set(_) => (self.inference_variable(call.range), Type::ERROR, Type::ERROR),
            Shape::Map => (Type::ERROR, self.inference_variable(call.range), self.inference_variable(call.range)),
            _ => (self.unknown(), Type::ERROR, Type::ERROR),
        };
        Ok(self.apply(builtin, Generics { receiver: Type::ERROR, element, key, value }, None, call))
    }

    pub(super) fn builtin_method(&mut self, builtin: Builtin, receiver: Expr, call: Call) -> Resolved<Expr> {
        self.require_callable(builtin, &call)?;
        let receiver =
            if builtin == Builtin::Clone { self.strip_references(receiver) } else { self.autoderef(receiver) };
        let (ty, kind) = (self.type_of(&receiver), self.peeled_kind_of(&receiver));
        let (key, value) = if let Kind::Map(key, value) = kind { (key, value) } else { (Type::ERROR, Type::ERROR) };
        let element = if let Kind::Set(element) = kind { element } else { kind.spec_element().unwrap_or(Type::ERROR) };
        let generics = Generics { receiver: ty, element, key, value };
        let row = builtin.row();
        let receiver = match self.kind_of(&receiver) {
            // As in Rust, it is the reference that is cloned.
            Kind::Slice(_) if builtin == Builtin::Clone => return Ok(self.borrow(receiver)),
            _ if row.usage == Usage::Mutating => {
                let range = self.span(&receiver);
                self.borrow_mutably(receiver, ty, range)
            }
            Kind::Integer if row.owner == Owner::U64 => self.coerce(receiver, Type::U64),
            Kind::Int(_) | Kind::Integer => receiver,
            _ => self.borrow(receiver),
        };
        Ok(self.apply(builtin, generics, Some(receiver), call))
    }

    fn apply(&mut self, builtin: Builtin, mut generics: Generics, receiver: Option<Expr>, call: Call) -> Expr {
        let row = builtin.row();
        let mut arguments = Vec::from_iter(receiver);
        for (node, (_, shape)) in call.arguments.into_iter().zip(row.params) {
            arguments.push(self.shaped_argument(builtin, node, *shape, &mut generics));
        }
        if self.in_spec() && matches!(row.owner, Owner::Integer | Owner::U64) {
            generics.receiver = self.fix_width(builtin, &mut arguments);
        }
        self.unreachable |= row.returns == Shape::Never;
        let ty = self.shape_type(row.returns, &generics);
        self.node(call.range, ty, ExprKind::Builtin(builtin, arguments))
    }

    /// Gives the type at which an integer method of a spec works, and gives the receiver that type.
    fn fix_width(&mut self, builtin: Builtin, arguments: &mut Vec<Expr>) -> Type {
        let row = builtin.row();
        if matches!(builtin, Builtin::Min | Builtin::Max) {
            return self.join_all(arguments.iter());
        }
        let peers = arguments[1..].iter().zip(row.params).filter(|(_, (_, shape))| *shape == Shape::Receiver);
        let peers: Vec<&Expr> = peers.map(|(peer, _)| peer).collect();
        let found = self.machine_type(&[&arguments[0]]).or_else(|| self.machine_type(&peers));
        if found.is_none() && row.owner == Owner::Integer {
            [&arguments[0]].into_iter().chain(peers).for_each(|operand| self.require_declared_int(operand, row.name));
        }
        let width = found.filter(|_| row.owner == Owner::Integer).unwrap_or(IntTy::U64);
        let ty = self.types.add(Kind::Int(width));
        if self.own_machine_type(&arguments[0]) != Some(width) {
            let receiver = arguments.remove(0);
            let range = self.span(&receiver);
            let retyped = if !casts_its_receiver(builtin) {
                // A block can have the type without wrapping the value, since a spec's types bound nothing.
                self.node(range, ty, ExprKind::Block(Vec::new(), Some(Box::new(receiver))))
            } else {
                self.cast_to(receiver, width, range)
            };
            arguments.insert(0, retyped);
        }
        ty
    }

    fn shaped_argument(&mut self, builtin: Builtin, node: ast::Expr, shape: Shape, generics: &mut Generics) -> Expr {
        match shape {
            Shape::AnyInteger => return self.any_integer(Some(node)),
            Shape::Message => return self.message(node),
            _ => {}
        }
        let wanted = self.shape_type(shape, generics);
        let argument = match shape {
            Shape::Receiver => self.any_integer(Some(node)),
            Shape::Read(_) => self.expr(Some(node), Expect::Hint(wanted)),
            _ => self.check(Some(node), wanted),
        };
        if builtin == Builtin::Contains && self.is_substring_test(&argument, generics) {
            self.error(ErrorKind::Cage, self.span(&argument), "`contains` of a `String` cannot stand in a spec")
                .help("write `contains_sub(s, p)`");
            return self.invalid(self.span(&argument));
        }
        let argument = match shape {
            Shape::Receiver => self.coerce(argument, wanted),
            Shape::Read(_) => self.read_only(argument, wanted),
            _ => argument,
        };
        if self.in_spec() {
            self.widen(generics, shape, &argument);
        }
        argument
    }

    fn is_substring_test(&self, argument: &Expr, generics: &Generics) -> bool {
        self.types.peeled_kind(generics.receiver) == Kind::String && self.peeled_kind_of(argument) == Kind::String
    }

    /// In a spec an argument may bring integers of another type into the result.
    fn widen(&mut self, generics: &mut Generics, shape: Shape, argument: &Expr) {
        let ty = self.type_of(argument);
        let (slot, ty) = match shape {
            Shape::Element => (&mut generics.element, ty),
            Shape::Read(Shape::Set(_)) if let Kind::Set(element) = self.types.peeled_kind(ty) => {
                (&mut generics.element, element)
            }
            Shape::Key => (&mut generics.key, ty),
            Shape::Value => (&mut generics.value, ty),
            Shape::Sequence if let Some(element) = self.types.peeled_kind(ty).spec_element() => {
                (&mut generics.element, element)
            }
            _ => return,
        };
        *slot = self.types.join(*slot, ty).unwrap_or(*slot);
    }

    fn message(&mut self, node: ast::Expr) -> Expr {
        let range = range_of(&node);
        match without_parentheses(Some(node)) {
            Some(ast::Expr::Literal(literal)) if literal.string_token().is_some() => self.infer(Some(literal.into())),
            _ => {
                self.error(ErrorKind::Type, range, "the message must be a string literal");
                self.invalid(range)
            }
        }
    }

    fn shape_type(&mut self, shape: Shape, generics: &Generics) -> Type {
        let kind = match shape {
            Shape::Unit => return Type::UNIT,
            Shape::Bool => return Type::BOOL,
            Shape::U32 => return Type::U32,
            Shape::U64 => return Type::U64,
            Shape::Usize => return Type::USIZE,
            Shape::String | Shape::Message => return Type::STRING,
            Shape::Receiver => return generics.receiver,
            Shape::Element => return generics.element,
            Shape::Key => return generics.key,
            Shape::Value => return generics.value,
            Shape::Read(inner) => return self.shape_type(*inner, generics),
            Shape::AnyInteger => Kind::Integer,
            Shape::Never => Kind::Unknown,
            Shape::Sequence => match (self.types.peeled_kind(generics.receiver), self.types.kind(generics.element)) {
                (Kind::String, Kind::Int(IntTy::U8)) => Kind::String,
                _ => Kind::Slice(generics.element),
            },
            Shape::Option(inner) => Kind::Option(self.shape_type(*inner, generics)),
            Shape::Vec(inner) => Kind::Vec(self.shape_type(*inner, generics)),
            Shape::Set(inner) => Kind::Set(self.shape_type(*inner, generics)),
            Shape::Box(inner) => Kind::Box(self.shape_type(*inner, generics)),
            Shape::Map => Kind::Map(generics.key, generics.value),
        };
        self.types.add(kind)
    }
}
