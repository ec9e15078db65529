//! Method calls: which built-in a name means on a receiver of a given type.

use rowan::TextRange;
use thermite_ladder::ir::{
    Expr, IntTy, Name, Ty,
    builtin::{Builtin, METHOD_PREFIXES, Owner, PRELUDE_PREFIX, Usage},
    path::{package_of, qualified, relative_to},
    streams::is_stream_name,
};
use thermite_syntax::ast;

use super::{
    DefKind, ErrorKind, Lookup, Member,
    calls::Call,
    resolve::{Reported, Resolved, prelude_name},
    state::{Lowering, range_of},
    table::Kind,
};
use crate::base::hints;

/// What the names of a type's methods start with in the prelude.
fn method_prefix(receiver: &Kind) -> Option<&'static str> {
    let owner = match receiver {
        Kind::String => "String",
        Kind::Struct(name, _) => name.strip_prefix(PRELUDE_PREFIX)?,
        _ => return None,
    };
    METHOD_PREFIXES.iter().find(|(it, _)| *it == owner).map(|(_, prefix)| *prefix)
}

impl Lowering<'_> {
    pub(super) fn method_call(&mut self, node: &ast::MethodCallExpr) -> Resolved<Expr> {
        let mut receiver = self.infer(node.receiver());
        let name = self.required(node.name_ref()).ok_or(Reported)?;
        let call = Call { name: name.text(), arguments: node.args().collect(), range: range_of(node) };
        let Ok(kind) = self.known_kind(&receiver) else { return Err(self.salvage(call.arguments)) };
        if let Some(function) = self.prelude_method(&kind, &call.name)
            && !(self.in_spec() && call.name == "contains")
        {
            return self.prelude_method_call(function, receiver, call);
        }
        let method = self.find_method(&kind, &call.name);
        self.source_map.members.extend(method.map(|method| (range_of(&name).end(), Member::Method(method))));
        match method {
            Some(builtin) if builtin.row().usage == Usage::Mutating && !self.in_spec() => {
                let temporary = self.name_temporary(&mut receiver);
                let call = self.builtin_method(builtin, receiver, call)?;
                Ok(self.after_temporaries(Vec::from_iter(temporary), call))
            }
            Some(builtin) => self.builtin_method(builtin, receiver, call),
            None => Err(self.report_missing_method(&receiver, &kind, &call.name, range_of(&name))),
        }
    }

    fn prelude_method(&self, receiver: &Kind, name: &str) -> Option<Name> {
        let function = prelude_name(&format!("{}{name}", method_prefix(receiver)?));
        (self.source.world.lookup(&function) == Lookup::Found(DefKind::Fn)).then_some(function)
    }

    fn prelude_method_call(&mut self, function: Name, mut receiver: Expr, call: Call) -> Resolved<Expr> {
        let own = self.signature_of(&function, call.range)?.params[0].clone();
        let temporary = (own.mutable && !self.in_spec()).then(|| self.name_temporary(&mut receiver)).flatten();
        let receiver = self.autoderef(receiver);
        let receiver = match own.ty {
            _ if self.in_spec() => receiver,
            _ if own.mutable => {
                let (ty, range) = (self.type_of(&receiver), self.span(&receiver));
                self.borrow_mutably(receiver, ty, range)
            }
            Ty::Ref(_) => self.borrow(receiver),
            _ => receiver,
        };
        let call = self.fn_call(function, Some(receiver), call)?;
        Ok(self.after_temporaries(Vec::from_iter(temporary), call))
    }

    /// Those whose methods a receiver has, the most specific first.
    fn owners(&self, receiver: &Kind) -> &'static [Owner] {
        match receiver {
            Kind::Int(IntTy::U64) | Kind::Integer => &[Owner::U64, Owner::Integer, Owner::Any],
            Kind::Int(_) if self.in_spec() => &[Owner::U64, Owner::Integer, Owner::Any],
            Kind::Int(_) => &[Owner::Integer, Owner::Any],
            Kind::String if self.in_spec() => &[Owner::String, Owner::Sequence, Owner::Any],
            Kind::String => &[Owner::String, Owner::Any],
            Kind::Slice(element) | Kind::Array(element, _) | Kind::Vec(element)
                if self.in_spec() && self.types.peeled_kind(*element).is_integer() =>
            {
                &[Owner::Vec, Owner::Sequence, Owner::String, Owner::Any]
            }
            Kind::Vec(_) => &[Owner::Vec, Owner::Sequence, Owner::Any],
            Kind::Slice(_) | Kind::Array(..) => &[Owner::Sequence, Owner::Any],
            Kind::Map(..) => &[Owner::Map, Owner::Keyed, Owner::Any],
            Kind::Set(_) => &[Owner::Set, Owner::Keyed, Owner::Any],
            _ => &[Owner::Any],
        }
    }

    fn methods(&self, receiver: &Kind) -> impl Iterator<Item = Builtin> + use<> {
        let owned_by = |owner| Builtin::ALL.iter().copied().filter(move |builtin| builtin.row().owner == owner);
        self.owners(receiver).iter().copied().flat_map(owned_by)
    }

    /// Prefers one that may stand here; another is found only to be refused.
    fn find_method(&self, receiver: &Kind, name: &str) -> Option<Builtin> {
        let named = self.methods(receiver).filter(|builtin| builtin.row().name == name);
        named.min_by_key(|builtin| !self.may_use(*builtin))
    }

    pub(super) fn method_names(&self, receiver: &Kind) -> Vec<Name> {
        let usable = self.methods(receiver).filter(|builtin| self.may_use(*builtin));
        let mut names: Vec<Name> = usable.map(|builtin| builtin.row().name.into()).collect();
        if matches!(receiver, Kind::Struct(of, _) if is_stream_name(of)) {
            names.clear();
        }
        if let Some(prefix) = method_prefix(receiver).filter(|_| !self.in_spec()) {
            let all = self.source.world.all_names();
            let methods = all.iter().filter_map(|it| it.strip_prefix(PRELUDE_PREFIX)?.strip_prefix(prefix));
            names.extend(methods.map(Name::from));
        }
        names
    }

    fn report_missing_method(&mut self, receiver: &Expr, kind: &Kind, name: &Name, range: TextRange) -> Reported {
        let owner = Builtin::ALL.iter().map(|builtin| builtin.row()).find(|row| row.name == name).map(|row| row.owner);
        let help = match (owner, self.source.world.lookup(name)) {
            (_, Lookup::Found(DefKind::Fn | DefKind::SpecFn)) => {
                Some(format!("it is not a method: write `{name}(..)`"))
            }
            _ if let Kind::Struct(of, _) | Kind::Enum(of, _) = kind
                && let function = qualified(package_of(of), name)
                && matches!(self.source.world.lookup(&function), Lookup::Found(DefKind::Fn | DefKind::SpecFn)) =>
            {
                Some(format!("it is not a method: write `{}(..)`", relative_to(self.package(), &function)))
            }
            _ if matches!(kind, Kind::Struct(of, _) if is_stream_name(of))
                && matches!(name.as_str(), "unread" | "written") =>
            {
                Some(format!("it is not a method: write `{name}(..)`, in a spec"))
            }
            _ if matches!(kind, Kind::Struct(of, _) if is_stream_name(of)) => hints::for_method(name).map(String::from),
            _ if matches!(kind, Kind::Struct(of, _) if of.starts_with("std::")) => Some(
                "a type of `std` has fns and no methods, as in `std::heap_push(&mut heap, x)`; see `forge doc std`"
                    .into(),
            ),
            _ if matches!(kind, Kind::Struct(..)) && self.qualifier_help(name).is_some() => self.qualifier_help(name),
            _ if matches!(kind, Kind::Param(_)) && matches!(name.as_str(), "min" | "max") => {
                Some("it is a method of integers: write `if a <= b { a } else { b }`".into())
            }
            (Some(Owner::U64), _) if kind.is_integer() => Some("it is a method of `u64`: convert with `as u64`".into()),
            (Some(Owner::Vec), _) if kind.element().is_some() => Some("only a `Vec` can change its length".into()),
            (Some(Owner::Vec), _) if *kind == Kind::String && name == "push" => {
                Some("write `s = s.push_byte(b);`".into())
            }
            _ => hints::for_method(name).map(String::from),
        };
        let help = help.map(hints::Help::from).or_else(|| hints::choices(name, "methods", &self.method_names(kind)));
        let message = format!("`{}` has no method `{name}`", self.types.show(self.types.peel(self.type_of(receiver))));
        self.error(ErrorKind::Name, range, message).maybe_help(help);
        Reported
    }
}
