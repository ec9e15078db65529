//! Type parameters, and whether type arguments meet their bounds.

use std::rc::Rc;

use rowan::TextRange;
use thermite_ladder::ir::{
    Expr, ExprKind, Name, Ty, TypeParam, generics,
    path::{qualified, relative_to},
};
use thermite_syntax::ast;

use super::{
    ErrorKind, Lookup, Signature,
    state::{Lowering, range_of},
    table::Type,
    written_types::is_built_in_type,
};
use crate::base::hints;

const BOUNDS: [&str; 3] = ["Ord", "Clone", "Copy"];

pub(super) fn declared(item: &ast::Item) -> Vec<TypeParam> {
    let declare = |(position, param): (u32, ast::TypeParam)| {
        let [is_ord, is_clone, is_copy] = BOUNDS.map(|bound| param.bounds().any(|it| it.text() == bound));
        let name = param.name().map(|name| name.text()).unwrap_or_default();
        TypeParam { position, name, is_ord, is_clone: is_clone || is_copy, is_copy }
    };
    (0..).zip(item.type_params()).map(declare).collect()
}

impl Lowering<'_> {
    /// `used` are the types of the item's signature, or of its fields.
    pub(super) fn check_type_params(&mut self, item: &ast::Item, used: &[&Ty], place: &str) {
        self.require_distinct(item.type_params().filter_map(|param| param.name()), "type parameter");
        for (written, param) in item.type_params().zip(self.type_params.clone()) {
            let (name, range) = (&param.name, range_of(&written));
            for bound in written.bounds().filter(|bound| !BOUNDS.contains(&bound.text().as_str())) {
                let help = match bound.text().as_str() {
                    "Eq" | "PartialEq" => "drop it: `==` works on every type".into(),
                    "PartialOrd" => "write `Ord`".into(),
                    _ => hints::choices(&bound.text(), "bounds", &BOUNDS).unwrap_or_default(),
                };
                self.error(ErrorKind::Name, range_of(&bound), format!("there is no bound `{}`", bound.text()))
                    .help(help);
            }
            if is_built_in_type(name) || self.source.world.lookup(&qualified(self.package(), name)) != Lookup::Missing {
                self.error(ErrorKind::Name, range, format!("`{name}` is the name of a type or an item already"))
                    .help("rename the parameter");
            } else if self.is_clean()
                && !used.iter().any(|ty| ty.any(&|part| matches!(part, Ty::Param(it) if *it == param)))
            {
                self.error(ErrorKind::Type, range, format!("`{name}` stands in {place}, so nothing decides it"))
                    .help("use it there, or remove it");
            }
        }
    }

    /// A variable for each type parameter of a callee.
    pub(super) fn fresh_arguments(&mut self, signature: &Signature, range: TextRange) -> Vec<Type> {
        generics::type_params(&signature.params, &signature.returns)
            .iter()
            .map(|_| self.inference_variable(range))
            .collect()
    }

    pub(super) fn unknown_arguments(&mut self, count: usize) -> Rc<[Type]> {
        (0..count).map(|_| self.unknown()).collect()
    }

    pub(super) fn require_bounds_of_call(&mut self, call: &Expr, callee: &Name, range: TextRange) {
        let Ok(signature) = self.signature_of(callee, range) else { return };
        let Signature { params, returns, .. } = &*signature;
        let runs = matches!(call.kind, ExprKind::Call(..));
        for (param, ty) in
            generics::type_params(params, returns).iter().zip(generics::type_arguments(params, returns, call))
        {
            if runs && ty.any(&|part| matches!(part, Ty::Ref(_) | Ty::Slice(_))) {
                self.error(
                    ErrorKind::Type,
                    range,
                    format!("`{}` would be `{ty}` here, but a type argument holds no reference or slice", param.name),
                )
                .help(format!("pass the value itself, or let `{callee}` take `&{0}` or `&[{0}]`", param.name));
            } else {
                self.require_bounds(callee, param, &ty, runs, range);
            }
        }
    }

    /// Of its own arguments, and not of theirs.
    pub(super) fn require_bounds_of_type(&mut self, ty: &Ty, range: TextRange) {
        let (Ty::Struct(name, arguments) | Ty::Enum(name, arguments)) = ty else { return };
        let Some(def) =
            (ty.is_instance() && self.is_clean() && !self.has_hole).then(|| self.type_def(name, range).ok()).flatten()
        else {
            return;
        };
        def.params
            .iter()
            .zip(arguments.iter())
            .for_each(|(param, ty)| self.require_bounds(name, param, ty, !self.in_spec(), range));
    }

    /// A spec neither moves nor copies, so only `Ord` matters to one.
    fn require_bounds(&mut self, owner: &Name, param: &TypeParam, ty: &Ty, runs: bool, range: TextRange) {
        let unmet = [
            ("Ord", param.is_ord.then(|| self.unordered_part(ty, range)).flatten()),
            ("Copy", (runs && param.is_copy).then(|| self.moved_part(ty, range)).flatten()),
            ("Clone", (runs && param.is_clone).then(|| self.unique_part(ty, range)).flatten()),
        ];
        let Some((bound, part)) = unmet.into_iter().find_map(|(bound, part)| Some((bound, part?))) else { return };
        let (owner, help) = (relative_to(self.package(), owner), self.bound_help(bound, &part, range));
        let message = format!("`{owner}` needs `{}: {bound}`, and `{ty}` is not `{bound}`", param.name);
        self.error(ErrorKind::Type, range, message).help(help);
    }

    /// `part` is what lacks the bound.
    pub(super) fn bound_help(&mut self, bound: &str, part: &Ty, range: TextRange) -> String {
        match (part, bound) {
            (Ty::Param(param), _) => format!("add the bound where `{0}` is declared: `{0}: {bound}`", param.name),
            (_, "Ord") if self.is_recursive(part, range) => {
                format!("`{part}` is recursive, so it has no order: compare a key of it")
            }
            (Ty::Struct(..), "Ord") => {
                format!("`{part}` is opaque, so it has no order outside its file: compare a key of it")
            }
            (_, "Ord") => format!("`{part}` has no order: compare a key of it"),
            (Ty::Struct(..), _) => {
                format!("`{part}` is sealed or opaque, so it is never copied: borrow it, or move it")
            }
            _ => format!("`{part}` is on the heap: ask for `Clone` instead, and call `clone()`"),
        }
    }

    /// What keeps `<` from applying.
    pub(super) fn unordered_part(&mut self, ty: &Ty, range: TextRange) -> Option<Ty> {
        self.find_part(ty, range, |this, part| match part {
            Ty::Param(param) => !param.is_ord,
            Ty::Map(..) => true,
            _ => this.is_hidden(part, range) || this.is_recursive(part, range),
        })
    }

    /// What keeps `clone()` from applying.
    pub(super) fn unique_part(&mut self, ty: &Ty, range: TextRange) -> Option<Ty> {
        self.find_part(ty, range, |this, part| match part {
            Ty::Param(param) => !param.is_clone,
            Ty::Struct(name, _) => this.type_def(name, range).is_ok_and(|it| it.is_guarded()),
            _ => false,
        })
    }

    /// What makes a value move.
    pub(super) fn moved_part(&mut self, ty: &Ty, range: TextRange) -> Option<Ty> {
        self.find_part(ty, range, |_, part| part.may_be_on_heap()).or_else(|| self.unique_part(ty, range))
    }

    /// Whether it is an opaque struct of another file.
    pub(super) fn is_hidden(&mut self, ty: &Ty, range: TextRange) -> bool {
        matches!(ty, Ty::Struct(name, _) if self.type_def(name, range).is_ok_and(|it| it.opaque) && !self.source.world.is_in_same_file(name))
    }
}
