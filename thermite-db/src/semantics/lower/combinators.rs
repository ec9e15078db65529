//! The specs that bind a variable: combinators, schemes, and `forall (i: usize) in xs. P`.

use thermite_ladder::ir::{
    Domain, Expr, ExprKind, LocalId, Quantifier, QuantifierKind, Scheme, SchemeKind, Ty, TypeDef,
};
use thermite_syntax::ast;

use super::{
    ErrorKind,
    calls::Call,
    expr::without_parentheses,
    resolve::{Reported, Resolved},
    scope::Role,
    state::{Context, Lowering, range_of},
    table::{Kind, Type},
};
use crate::base::hints;

#[derive(Clone, Copy)]
pub(crate) enum Combinator {
    Quantifier(QuantifierKind, Over),
    Scheme(Recursion),
}

#[derive(Clone, Copy)]
pub(crate) enum Over {
    Elements,
    Below,
    From,
    Range,
    Keys,
}

#[derive(Clone, Copy)]
pub(crate) enum Recursion {
    Fold,
    Traverse,
    Map,
    ForAll,
    Exists,
}

const COMBINATORS: [(&str, Combinator); 16] = [
    ("forall_in", Combinator::Quantifier(QuantifierKind::Forall, Over::Elements)),
    ("exists_in", Combinator::Quantifier(QuantifierKind::Exists, Over::Elements)),
    ("count_where", Combinator::Quantifier(QuantifierKind::Count, Over::Elements)),
    ("filter", Combinator::Quantifier(QuantifierKind::Filter, Over::Elements)),
    ("map_range", Combinator::Quantifier(QuantifierKind::Map, Over::Range)),
    ("first_where", Combinator::Quantifier(QuantifierKind::First, Over::Range)),
    ("forall_below", Combinator::Quantifier(QuantifierKind::Forall, Over::Below)),
    ("forall_from", Combinator::Quantifier(QuantifierKind::Forall, Over::From)),
    ("forall_range", Combinator::Quantifier(QuantifierKind::Forall, Over::Range)),
    ("exists_range", Combinator::Quantifier(QuantifierKind::Exists, Over::Range)),
    ("forall_keys", Combinator::Quantifier(QuantifierKind::Forall, Over::Keys)),
    ("fold", Combinator::Scheme(Recursion::Fold)),
    ("traverse", Combinator::Scheme(Recursion::Traverse)),
    ("map", Combinator::Scheme(Recursion::Map)),
    ("for_all", Combinator::Scheme(Recursion::ForAll)),
    ("exists", Combinator::Scheme(Recursion::Exists)),
];

impl Combinator {
    pub(crate) fn named(name: &str) -> Option<Combinator> {
        COMBINATORS.into_iter().find(|(known, _)| *known == name).map(|(_, combinator)| combinator)
    }

    pub(crate) fn names() -> impl Iterator<Item = &'static str> {
        COMBINATORS.into_iter().map(|(name, _)| name)
    }

    pub(crate) fn parameters(self) -> &'static [&'static str] {
        match self {
            Combinator::Quantifier(_, Over::Elements) => &["s", "|x| .."],
            Combinator::Quantifier(_, Over::Below | Over::From) => &["s", "n", "|x| .."],
            Combinator::Quantifier(_, Over::Range) => &["lo", "hi", "|i| .."],
            Combinator::Quantifier(_, Over::Keys) => &["m", "|k| .."],
            Combinator::Scheme(Recursion::Fold) => &["list", "start", "|x, acc| .."],
            Combinator::Scheme(Recursion::Traverse) => &["list", "|x, acc| .."],
            Combinator::Scheme(Recursion::Map | Recursion::ForAll | Recursion::Exists) => &["list", "|x| .."],
        }
    }
}

/// The `T` of an enum shaped like `Nil, Cons(T, Box<Self>)`.
fn list_element(def: &TypeDef) -> Option<&Ty> {
    let [first, second] = def.variants.as_slice() else { return None };
    let (([], [head, tail]) | ([head, tail], [])) = (first.fields.as_slice(), second.fields.as_slice()) else {
        return None;
    };
    matches!(&tail.ty, Ty::Box(rest) if **rest == Ty::Enum(def.name.clone(), def.own_arguments())).then_some(&head.ty)
}

impl Lowering<'_> {
    pub(super) fn combinator(&mut self, combinator: Combinator, call: Call) -> Resolved<Expr> {
        if !self.in_spec() {
            self.error(ErrorKind::Cage, call.range, format!("`{}` stands only in specs", call.name))
                .help("compute it with a loop");
            return Err(Reported);
        }
        self.require_arity(&call, combinator.parameters())?;
        let first = self.infer(call.arguments.first().cloned());
        match combinator {
            Combinator::Quantifier(kind, over) => self.quantifier(kind, over, first, &call),
            Combinator::Scheme(Recursion::Map) if self.peeled_kind_of(&first).spec_element().is_some() => {
                self.quantifier(QuantifierKind::Map, Over::Elements, first, &call)
            }
            Combinator::Scheme(recursion) => self.scheme(recursion, first, &call),
        }
    }

    fn quantifier(&mut self, kind: QuantifierKind, over: Over, first: Expr, call: &Call) -> Resolved<Expr> {
        let second = call.arguments.get(1).cloned();
        let (bound, domain) = match over {
            Over::Elements if let (true, Kind::Set(element)) = (kind.is_logical(), self.peeled_kind_of(&first)) => {
                (element, Domain::Keys(first))
            }
            Over::Elements => (self.element_of(&first)?, Domain::Elements(first)),
            Over::Below => (self.element_of(&first)?, Domain::Below(first, self.any_integer(second))),
            Over::From => (self.element_of(&first)?, Domain::From(first, self.any_integer(second))),
            Over::Range => (Type::INT, Domain::Range(self.integer(first), self.any_integer(second))),
            Over::Keys => (self.key_of(&first)?, Domain::Keys(first)),
        };
        let gives = if kind == QuantifierKind::Map { self.unknown() } else { Type::BOOL };
        let ([binder], body) = self.closure(call, [bound], gives)?;
        let ty = match kind {
            QuantifierKind::Forall | QuantifierKind::Exists => Type::BOOL,
            QuantifierKind::Count | QuantifierKind::First => Type::INT,
            QuantifierKind::Filter => self.types.add(Kind::Slice(bound)),
            QuantifierKind::Map => self.types.add(Kind::Slice(self.types.peel(self.type_of(&body)))),
        };
        Ok(self.node(call.range, ty, ExprKind::Quantifier(Box::new(Quantifier { kind, domain, binder, body }))))
    }

    fn key_of(&mut self, map: &Expr) -> Resolved<Type> {
        if let Kind::Map(key, _) = self.known_kind(map)? {
            return Ok(key);
        }
        let message = format!("expected a `Map`, found `{}`", self.show_type_of(map));
        self.error(ErrorKind::Type, self.span(map), message);
        Err(Reported)
    }

    fn scheme(&mut self, recursion: Recursion, list: Expr, call: &Call) -> Resolved<Expr> {
        let item = self.item_of(&list)?;
        let (kind, element, body, ty) = match recursion {
            Recursion::Fold => {
                let start = self.infer(call.arguments.get(1).cloned());
                let carried = if self.peeled_kind_of(&start).is_integer() { Type::INT } else { self.type_of(&start) };
                let ([element, accumulator], body) = self.closure(call, [item, carried], carried)?;
                let ty = self.types.join(carried, self.type_of(&body)).unwrap_or(carried);
                (SchemeKind::Fold { start, accumulator }, element, body, ty)
            }
            Recursion::Traverse => {
                let ([element, accumulator], body) = self.closure(call, [item, Type::BOOL], Type::BOOL)?;
                (SchemeKind::Traverse { accumulator }, element, body, Type::BOOL)
            }
            Recursion::Map => {
                let ([element], body) = self.closure(call, [item], item)?;
                (SchemeKind::Map, element, body, self.types.peel(self.type_of(&list)))
            }
            Recursion::ForAll | Recursion::Exists => {
                let ([element], body) = self.closure(call, [item], Type::BOOL)?;
                let kind = if matches!(recursion, Recursion::ForAll) { SchemeKind::ForAll } else { SchemeKind::Exists };
                (kind, element, body, Type::BOOL)
            }
        };
        Ok(self.node(call.range, ty, ExprKind::Scheme(Box::new(Scheme { kind, list, element, body }))))
    }

    fn item_of(&mut self, list: &Expr) -> Resolved<Type> {
        let (kind, range) = (self.known_kind(list)?, self.span(list));
        if let Kind::Enum(name, at) = &kind
            && let Some(element) = list_element(&*self.type_def(name, range)?)
        {
            return Ok(self.types.import_at(element, at));
        }
        let help = match kind.spec_element() {
            Some(_) => "over a sequence, use `forall_in`, `exists_in`, `count_where` or a recursive spec fn",
            None => "a list is an enum shaped like `Nil, Cons(T, Box<Self>)`",
        };
        let message = format!("expected a list, found `{}`", self.show_type_of(list));
        self.error(ErrorKind::Type, range, message).help(help);
        Err(Reported)
    }

    /// The last argument of `call`.
    fn closure<const N: usize>(
        &mut self,
        call: &Call,
        types: [Type; N],
        result: Type,
    ) -> Resolved<([LocalId; N], Expr)> {
        let last = call.arguments.last().cloned();
        let range = last.as_ref().map_or(call.range, range_of);
        let Some(ast::Expr::ClosureExpr(closure)) = without_parentheses(last) else {
            self.error(ErrorKind::Type, range, format!("the last argument of `{}` must be a closure", call.name))
                .help("to apply a spec fn, write `|x| name(x)`");
            return Err(Reported);
        };
        let Ok(names) = <[ast::Name; N]>::try_from(closure.params().collect::<Vec<_>>()) else {
            let message = format!("the closure of `{}` takes {}", call.name, hints::count(N, "parameter"));
            self.error(ErrorKind::Type, range, message);
            return Err(Reported);
        };
        self.require_distinct(names.iter().cloned(), "parameter");
        let binders = std::array::from_fn(|at| self.ghost(&names[at], types[at]));
        Ok((binders, self.bound_body(&binders, closure.body(), result)))
    }

    pub(super) fn ghost(&mut self, name: &ast::Name, ty: Type) -> LocalId {
        self.scope.declare_inferred(name.text(), ty, Role::Ghost, range_of(name))
    }

    fn bound_body(&mut self, binders: &[LocalId], node: Option<ast::Expr>, ty: Type) -> Expr {
        let context = if self.context == Context::LemmaBody { Context::Annotation } else { self.context };
        self.scoped(|this| {
            binders.iter().for_each(|binder| this.scope.reveal(*binder));
            this.in_context(context, |this| this.check(node, ty))
        })
    }

    pub(super) fn index_quantifier(&mut self, node: &ast::QuantifierExpr) -> Resolved<Expr> {
        let range = range_of(node);
        if !self.in_spec() {
            self.error(ErrorKind::Cage, range, "a quantifier stands only in specs").help("compute it with a loop");
            return Err(Reported);
        }
        let param = self.required(node.param()).ok_or(Reported)?;
        let name = self.required(param.name()).ok_or(Reported)?;
        let ty = self.annotation(param.ty());
        if !matches!(self.types.kind(ty), Kind::Int(_) | Kind::Error) {
            self.error(ErrorKind::Type, range_of(&param), "this variable ranges over indices")
                .help(format!("write `{}: usize`", name.text()));
            return Err(Reported);
        }
        let sequence = self.infer(node.domain());
        self.element_of(&sequence)?;
        let binder = self.ghost(&name, Type::USIZE);
        let body = self.bound_body(&[binder], node.body(), Type::BOOL);
        let kind = match node.quantifier() {
            ast::Quantifier::Forall => QuantifierKind::Forall,
            ast::Quantifier::Exists => QuantifierKind::Exists,
        };
        let quantifier = Quantifier { kind, domain: Domain::Indices(sequence), binder, body };
        Ok(self.node(range, Type::BOOL, ExprKind::Quantifier(Box::new(quantifier))))
    }
}
