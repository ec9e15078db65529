//! Types as they are written, and the array lengths in them.

use std::sync::Arc;

use rowan::TextRange;
use thermite_ladder::{
    Value, evaluate_constant,
    ir::{Body, IntTy, MapKind, Name, Ty},
};
use thermite_syntax::ast;

use super::{
    DefKind, ErrorKind,
    resolve::{Path, Reported, Resolved},
    state::{Context, Lowering, range_of},
    table::Type,
};
use crate::base::hints;

const MAX_ARRAY_LENGTH: u64 = u32::MAX as u64;

/// The built-in types that are not integers, with how each is written.
const BUILT_IN_TYPES: [(&str, usize, &str); 8] = [
    ("bool", 0, "bool"),
    ("String", 0, "String"),
    ("Option", 1, "Option<T>"),
    ("Box", 1, "Box<T>"),
    ("Vec", 1, "Vec<T>"),
    ("Result", 2, "Result<T, E>"),
    ("Map", 2, "Map<K, V>"),
    ("Set", 1, "Set<T>"),
];

pub(super) const NO_STORED_REFERENCE: &str = "a reference cannot be stored in a field or a container";

pub(super) fn integer_type(name: &str) -> Option<IntTy> {
    IntTy::ALL.into_iter().find(|int| int.name() == name)
}

pub(super) fn is_built_in_type(name: &str) -> bool {
    integer_type(name).is_some() || BUILT_IN_TYPES.iter().any(|(known, ..)| *known == name)
}

impl Lowering<'_> {
    /// The type of a parameter, a result or a local, which may be a reference.
    pub(super) fn written_type(&mut self, node: Option<ast::Type>) -> Resolved<Ty> {
        match self.required(node).ok_or(Reported)? {
            ast::Type::PathType(path) => self.named_type(&path),
            ast::Type::ParenType(inner) => self.written_type(inner.ty()),
            ast::Type::TupleType(tuple) => Ok(Ty::Tuple(self.stored_types(tuple.types())?.into())),
            ast::Type::ArrayType(array) => {
                let (element, length) = (self.stored_type(array.ty()), self.array_length(array.length()));
                Ok(Ty::Array(Arc::new(element?), length?))
            }
            ast::Type::SliceType(slice) => {
                self.error(ErrorKind::Type, range_of(&slice), "a slice stands only behind a reference")
                    .help("write `&[T]`, or `Vec<T>` to own the elements");
                Err(Reported)
            }
            ast::Type::RefType(reference) if reference.is_mut() => {
                self.error(ErrorKind::Type, range_of(&reference), "only a parameter of a fn can be `&mut`")
                    .help("use a shared reference, or the value itself");
                Err(Reported)
            }
            ast::Type::RefType(reference) => Ok(Ty::Ref(Arc::new(self.referent_type(&reference)?))),
        }
    }

    /// The `T` of `&T` or `&mut T`.
    pub(super) fn referent_type(&mut self, reference: &ast::RefType) -> Resolved<Ty> {
        match reference.ty() {
            Some(ast::Type::SliceType(slice)) => Ok(Ty::Slice(Arc::new(self.stored_type(slice.ty())?))),
            other if reference.is_mut() => self.stored_type(other),
            other => self.written_type(other),
        }
    }

    /// The type of a field or an element.
    pub(super) fn stored_type(&mut self, node: Option<ast::Type>) -> Resolved<Ty> {
        let range = node.as_ref().map(range_of).unwrap_or_default();
        let ty = self.written_type(node)?;
        if matches!(ty, Ty::Ref(_)) && !self.in_spec() {
            self.error(ErrorKind::Type, range, NO_STORED_REFERENCE).help("store the value itself, or an index");
            return Err(Reported);
        }
        Ok(ty)
    }

    fn stored_types(&mut self, nodes: impl Iterator<Item = ast::Type>) -> Resolved<Vec<Ty>> {
        let all: Vec<_> = nodes.map(|node| self.stored_type(Some(node))).collect();
        all.into_iter().collect()
    }

    pub(super) fn annotation(&mut self, node: Option<ast::Type>) -> Type {
        self.written_type(node).map_or(Type::ERROR, |ty| self.types.import(&ty))
    }

    fn named_type(&mut self, node: &ast::PathType) -> Resolved<Ty> {
        let range = range_of(node);
        let Path { qualifier, name, .. } = self.path(node.path())?;
        if let Some(qualifier) = qualifier {
            return Err(self.report_missing_member(&qualifier, &name, range));
        }
        let param = self.type_params.iter().find(|param| param.name == name).cloned();
        let own = if param.is_some() { Ok(None) } else { self.type_item(&name, range) };
        let arguments = self.stored_types(node.args());
        let plain = match (own?, integer_type(&name)) {
            (None, _) if let Some(param) = param => Ty::Param(param),
            (Some((core, kind)), _) => {
                let (arguments, arity) = (arguments?, self.source.world.arity(&core));
                if arguments.len() != arity {
                    let wanted =
                        if arity == 0 { "no type arguments".into() } else { hints::count(arity, "type argument") };
                    self.error(ErrorKind::Type, range, format!("`{name}` takes {wanted}"))
                        .maybe_help((arity > 0).then(|| format!("write `{name}<{}>`", vec!["T"; arity].join(", "))));
                    return Err(Reported);
                }
                return Ok(if kind == DefKind::Struct {
                    Ty::Struct(core, arguments.into())
                } else {
                    Ty::Enum(core, arguments.into())
                });
            }
            (None, Some(int)) if int.bits().is_none() && !self.in_spec() => {
                self.error(ErrorKind::Type, range, format!("`{name}` exists only in specs"))
                    .help(format!("use a machine type, such as `{}`", if int.is_signed() { "i64" } else { "u64" }));
                return Err(Reported);
            }
            (None, Some(int)) => Ty::Int(int),
            (None, None) => return self.built_in_type(&name, arguments, range),
        };
        if node.type_arg_list().is_some() {
            self.error(ErrorKind::Type, range, format!("`{name}` takes no type arguments"));
            return Err(Reported);
        }
        Ok(plain)
    }

    fn built_in_type(&mut self, name: &Name, arguments: Resolved<Vec<Ty>>, range: TextRange) -> Resolved<Ty> {
        let Some((_, arity, spelling)) = BUILT_IN_TYPES.into_iter().find(|(known, ..)| known == name) else {
            return Err(self.report_missing_type(name, range));
        };
        let arguments: Vec<_> = arguments?.into_iter().map(Arc::new).collect();
        Ok(match (name.as_str(), arguments.as_slice()) {
            ("bool", []) => Ty::Bool,
            ("String", []) => Ty::String,
            ("Option", [a]) => Ty::Option(a.clone()),
            ("Box", [a]) => Ty::Box(a.clone()),
            ("Vec", [a]) => Ty::Vec(a.clone()),
            ("Result", [a, b]) => Ty::Result(a.clone(), b.clone()),
            ("Map", [a, b]) => Ty::Map(a.clone(), b.clone(), MapKind::Map),
            ("Set", [a]) => Ty::set(a.clone()),
            _ => {
                let message = format!("`{name}` takes {}", hints::count(arity, "type argument"));
                self.error(ErrorKind::Type, range, message).help(format!("write `{spelling}`"));
                return Err(Reported);
            }
        })
    }

    fn report_missing_type(&mut self, name: &Name, range: TextRange) -> Reported {
        let message = match self.item(name, range) {
            Ok(Some((_, kind))) => format!("`{name}` is {}, not a type", kind.noun()),
            Ok(None) | Err(Reported) => format!("cannot find the type `{name}`"),
        };
        let help = hints::for_type(name).map(hints::Help::from).or_else(|| {
            let own = self.item_names(|kind| matches!(kind, DefKind::Struct | DefKind::Enum), name);
            let built_in = BUILT_IN_TYPES.into_iter().map(|(known, ..)| known).chain(IntTy::ALL.map(IntTy::name));
            hints::did_you_mean(name, own.into_iter().chain(built_in.map(Name::from)))
        });
        let help = self.qualifier_help(name).map(hints::Help::from).or(help);
        self.error(ErrorKind::Name, range, message).maybe_help(help);
        Reported
    }

    /// Lowers the length as a const of its own, which sees no local, and evaluates it.
    pub(super) fn array_length(&mut self, node: Option<ast::Expr>) -> Resolved<u64> {
        let range = node.as_ref().map(range_of).unwrap_or_default();
        if let Some(ast::Expr::PathExpr(path)) = &node
            && let Some(name) = path.path().and_then(|path| path.as_single_name())
            && self.scope.lookup(&name.text()).is_some()
        {
            self.error(
                ErrorKind::Type,
                range,
                format!("an array's length is a constant, but `{}` varies", name.text()),
            )
            .help("use a `const`, or a `Vec`");
            return Err(Reported);
        }
        let mut inner = Lowering::new(self.source, Context::Constant);
        inner.shown.clone_from(&self.shown);
        let body = inner.constant_body(node, Type::USIZE);
        let lowered = inner.conclude::<Body>(Some(body));
        self.errors.extend(lowered.errors);
        lowered.blockers.iter().for_each(|(name, range)| self.block_on(name, *range));
        let body = lowered.value.ok_or(Reported)?;
        let Some(Value::Int(length)) = evaluate_constant(&body) else {
            self.error(ErrorKind::Type, range, "this array length has no value")
                .help("it must be a constant that neither overflows nor divides by zero");
            return Err(Reported);
        };
        u64::try_from(&length).ok().filter(|length| *length <= MAX_ARRAY_LENGTH).ok_or_else(|| {
            self.error(ErrorKind::Limit, range, format!("an array has at most {MAX_ARRAY_LENGTH} elements"));
            Reported
        })
    }
}
