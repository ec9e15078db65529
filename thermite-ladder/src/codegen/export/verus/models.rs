//! Types as a spec sees them, and what it takes for a model to belong to a type.

use super::{
    Verus,
    spec::SpecPrinter,
    text::{self, Level, Text, block, braced, list, tuple, word},
};
use crate::{
    codegen::names::{self, Scope},
    desugar::Desugarer,
    ir::{FieldStyle, IntTy, LocalId, Ty, TypeDef},
};

/// What is asked of a model at every depth.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Property {
    /// Its integers lie in their types.
    Fits,
    /// Its collections have lengths that a body's could have.
    HasLengths,
    /// Its structs keep their invariants.
    IsValid,
}

impl Property {
    pub(super) const ALL: [Property; 3] = [Property::Fits, Property::HasLengths, Property::IsValid];

    fn method(self) -> &'static str {
        match self {
            Property::Fits => "fits",
            Property::HasLengths => "has_lengths",
            Property::IsValid => "is_valid",
        }
    }
}

const MODELS: &str = "models::";

pub(super) fn model_type(ty: &Ty) -> String {
    let parts = || ty.arguments().into_iter().map(model_type);
    match ty {
        Ty::Bool => "bool".into(),
        Ty::Param(_) => unreachable!("generic items are refused"),
        Ty::Int(_) => "int".into(),
        Ty::Tuple(_) => tuple(parts()),
        Ty::Struct(name, _) | Ty::Enum(name, _) => format!("{MODELS}{}", word(names::of_type(name))),
        Ty::Option(_) => format!("Option<{}>", list(parts())),
        Ty::Result(..) => format!("Result<{}>", list(parts())),
        Ty::Box(inner) | Ty::Ref(inner) => model_type(inner),
        Ty::Slice(_) | Ty::Array(..) | Ty::Vec(_) => format!("Seq<{}>", list(parts())),
        Ty::String => "Seq<int>".into(),
        Ty::Map(..) => format!("rt::Entries<{}>", list(parts())),
    }
}

/// That `claim` holds of `the_index` wherever it is an index of `sequence`.
pub(super) fn at_every_index(sequence: &Text, index: &str, claim: &Text) -> Text {
    let is_index = Text::new(Level::Compare, format!("0 <= {index} < {}", sequence.then(".len()")));
    is_index.infix("==>", claim).quantified("forall", &format!("{index}: int"), &[sequence.then(format!("[{index}]"))])
}

fn part_names(count: usize) -> Vec<(u32, String)> {
    (0..count as u32).map(|field| (field, format!("the_part_{field}"))).collect()
}

impl Verus<'_> {
    fn holds(&self, ty: &Ty, wanted: &Ty) -> bool {
        self.printer.definitions().has_part(ty, |part| part == wanted)
    }

    /// A model drops the boxes of its type, so a field through which it holds itself needs one.
    pub(super) fn is_boxed(&self, ty: &Ty, variant: u32, field: u32) -> bool {
        let field = &self.printer.definitions().variants(ty)[variant as usize][field as usize];
        matches!(ty, Ty::Struct(..) | Ty::Enum(..)) && field.element().is_none() && self.holds(field, ty)
    }

    /// The model that a field holds.
    pub(super) fn unboxed(&self, held: Text, ty: &Ty, variant: u32, field: u32) -> Text {
        if self.is_boxed(ty, variant, field) { held.after("*") } else { held }
    }

    pub(super) fn field(&self, model: &Text, ty: &Ty, field: u32) -> Text {
        let member = text::respelt(self.printer.member(ty, field));
        self.unboxed(model.then(format!(".{member}")), ty, 0, field)
    }

    /// A variant of a model, with the given fields and `_` for the others.
    pub(super) fn pattern(&self, ty: &Ty, variant: u32, fields: &[(u32, String)]) -> String {
        self.variant(MODELS, ty, variant, fields)
    }

    fn variant(&self, module: &str, ty: &Ty, variant: u32, fields: &[(u32, String)]) -> String {
        let (path, declared) = self.printer.constructor(ty, variant);
        let path = text::respelt(path).to_string().replace(' ', "");
        let count = self.printer.definitions().variants(ty)[variant as usize].len() as u32;
        let parts = (0..count).map(|at| fields.iter().find(|(it, _)| *it == at).map_or("_", |(_, text)| text));
        let Some(declared) = declared else {
            return match ty {
                Ty::Tuple(_) => tuple(parts),
                _ if count == 0 => path,
                _ => format!("{path}({})", list(parts)),
            };
        };
        let members = declared.fields.iter().map(|field| word(names::of_member(&field.name)));
        match declared.style {
            FieldStyle::Unit => format!("{module}{path}"),
            FieldStyle::Positional => format!("{module}{path}({})", list(parts)),
            FieldStyle::Named => {
                format!("{module}{path} {{ {} }}", list(members.zip(parts).map(|(name, it)| format!("{name}: {it}"))))
            }
        }
    }

    pub(super) fn construct(&self, ty: &Ty, variant: u32, fields: Vec<Text>) -> Text {
        if let Ty::Option(_) | Ty::Result(..) = ty {
            let (path, _) = self.printer.constructor(ty, variant);
            let path = format!("{path}::<{}>", list(ty.arguments().into_iter().map(model_type)));
            return if fields.is_empty() { Text::new(Level::Cast, path) } else { Text::call(&path, fields) };
        }
        let held = |(at, field): (u32, Text)| {
            (at, if self.is_boxed(ty, variant, at) { format!("Box::new({field})") } else { field.to_string() })
        };
        let text = self.pattern(ty, variant, &(0..).zip(fields).map(held).collect::<Vec<_>>());
        Text::new(if text.ends_with('}') { Level::Open } else { Level::Atom }, text)
    }

    /// None if every model passes.
    pub(super) fn test(&self, property: Property, model: &Text, ty: &Ty) -> Option<Text> {
        let (ty, definitions) = (ty.peeled(), self.printer.definitions());
        let matters = |part: &Ty| match property {
            Property::Fits => *part == Ty::String || part.as_int().is_some_and(|int| int != IntTy::Int),
            Property::HasLengths => part.element().is_some() || matches!(part, Ty::Map(..)),
            Property::IsValid => definitions.invariant_of(part).is_some(),
        };
        if !definitions.has_part(ty, matters) {
            return None;
        }
        let length = (property == Property::HasLengths).then(|| match ty {
            Ty::Array(_, length) => model.then(".len()").infix("==", &Text::atom(length.to_string())),
            _ => model.then(".len()").infix("<=", &Text::atom("usize::MAX")),
        });
        // The model may itself name `the_index`, so it is bound before that is.
        let whole = Text::atom("the_whole");
        let contents = match ty {
            Ty::Int(IntTy::Nat) => return Some(Text::atom("0").infix("<=", model)),
            Ty::Int(int) => {
                let (name, model) = (int.name(), model.operand(Level::Sum));
                return Some(Text::new(Level::Compare, format!("{name}::MIN <= {model} <= {name}::MAX")));
            }
            Ty::Struct(..) | Ty::Enum(..) => return Some(model.then(format!(".{}()", property.method()))),
            Ty::Map(key, value, _) => self.test_entries(property, &whole, key, value),
            _ if let Some(element) = ty.element() => {
                let each = self.test(property, &whole.then("[the_index]"), element);
                each.map(|each| at_every_index(&whole, "the_index", &each))
            }
            _ => return Some(self.test_fields(property, model, ty)),
        };
        Text::all(length.into_iter().chain(contents.map(|it| it.given(vec![format!("let {whole} = {model};")]))))
    }

    fn test_entries(&self, property: Property, map: &Text, key: &Ty, value: &Ty) -> Option<Text> {
        let (has_key, found) = (map.then(".contains_key(the_key)"), map.then("[the_key]"));
        let tests = [self.test(property, &Text::atom("the_key"), key), self.test(property, &found, value)];
        let claim = has_key.infix("==>", &Text::all(tests.into_iter().flatten())?);
        Some(claim.quantified("forall", &format!("the_key: {}", model_type(key)), &[has_key, found]))
    }

    fn test_fields(&self, property: Property, model: &Text, ty: &Ty) -> Text {
        model.select_arm((0..).zip(self.printer.definitions().variants(ty)).map(|(variant, types)| {
            let names = part_names(types.len());
            let tests = names.iter().zip(&types).filter_map(|((at, name), field)| {
                self.test(property, &self.unboxed(Text::atom(name), ty, variant, *at), field)
            });
            (self.pattern(ty, variant, &names), Text::all(tests).unwrap_or(Text::atom("true")))
        }))
    }

    pub(super) fn model(&self, def: &TypeDef) -> String {
        let (ty, name) = (self.printer.named(def), word(names::of_type(&def.name)));
        if def.variants.is_empty() {
            self.refusals.add(&def.name, None, "an enum with no variant");
        }
        let decreases = if self.printer.definitions().is_recursive(&ty) { "\n    decreases self,\n" } else { " " };
        let method = |name: &str, returns: &str, body: Text| {
            format!("pub open spec fn {name}(self) -> {returns}{decreases}{}", braced(&body))
        };
        let this = Text::atom("self");
        let tests = Property::ALL.into_iter().filter(|it| self.test(*it, &this, &ty).is_some()).map(|property| {
            let invariant = self.invariant(def).filter(|_| property == Property::IsValid);
            let fields = self.test_fields(property, &this, &ty);
            method(property.method(), "bool", invariant.map_or(fields.clone(), |own| fields.infix("&&", &own)))
        });
        let items = self.printer.definitions().list_cell(&ty).map(|(cons, element)| {
            let head = self.unboxed(Text::atom("the_part_0"), &ty, cons, 0);
            let items = Text::atom(format!("seq![{head}] + the_part_1.items()"));
            let cell = (self.pattern(&ty, cons, &part_names(2)), items);
            let body = this.select_arm([cell, ("_".into(), Text::atom("Seq::empty()"))]);
            method("items", &format!("Seq<{}>", model_type(&element)), body)
        });
        // A trait's method may not be recursive, so an inherent one does the work.
        let modelled = format!(
            "impl crate::{name} {}\n\nimpl Modelled for crate::{name} {}\n",
            block([method("to_model", &name, self.converted_fields(&this, &ty, def))]),
            block([
                format!("type Model = {name};"),
                format!("open spec fn model(&self) -> {name} {{ (*self).to_model() }}")
            ])
        );
        let definition = self.model_definition(def, &ty, &name);
        format!("#[verifier::ext_equal]\n{definition}\n\nimpl {name} {}\n\n{modelled}", block(tests.chain(items)))
    }

    fn model_definition(&self, def: &TypeDef, ty: &Ty, name: &str) -> String {
        let mut variants = (0..).zip(&def.variants).map(|(variant, declared)| {
            let types = (0..).zip(&declared.fields).map(|(at, field)| {
                let model = model_type(&field.ty);
                if self.is_boxed(ty, variant, at) { format!("Box<{model}>") } else { model }
            });
            let visibility = if let Ty::Struct(..) = ty { "pub " } else { "" };
            let members = declared.fields.iter().map(|field| word(names::of_member(&field.name)));
            match declared.style {
                FieldStyle::Unit => String::new(),
                FieldStyle::Positional => format!("({})", list(types)),
                FieldStyle::Named => {
                    format!(" {}", block(members.zip(types).map(|(name, ty)| format!("{visibility}{name}: {ty},"))))
                }
            }
        });
        if let Ty::Struct(..) = ty {
            return format!("pub struct {name}{}", variants.next().expect("a struct has one variant"));
        }
        let members = def.variants.iter().map(|variant| word(names::of_member(&variant.name)));
        format!("pub enum {name} {}", block(members.zip(variants).map(|(name, fields)| format!("{name}{fields},"))))
    }

    fn invariant(&self, def: &TypeDef) -> Option<Text> {
        let (invariant, ty) = (self.printer.definitions().invariants.get(&def.name)?, self.printer.named(def));
        let mut desugarer = Desugarer::new(self.printer.definitions(), &invariant.locals);
        let clause = desugarer.whole_clause(&invariant.clause);
        let mut scope = Scope::new(self.printer.package, &desugarer.locals);
        let mut printer = SpecPrinter::new(self, &def.name, &desugarer.locals, &mut scope);
        let binding = |at| format!("let {} = {};", printer.name(LocalId(at)), self.field(&Text::atom("self"), &ty, at));
        let fields = (0..def.variants[0].fields.len() as u32).map(binding).collect();
        Some(printer.value(&clause).given(fields))
    }

    /// The model of a part of a value of `owner`, written so that Verus sees the recursion end.
    fn converted(&self, value: &Text, ty: &Ty, owner: &TypeDef) -> Text {
        match ty {
            _ if !self.holds(ty, &self.printer.named(owner)) => value.then(".model()"),
            Ty::Struct(..) | Ty::Enum(..) => value.then(".to_model()"),
            Ty::Box(inner) | Ty::Ref(inner) => self.converted(&value.after("*"), inner, owner),
            Ty::Map(..) => {
                self.refusals.add(&owner.name, None, "a type that holds itself in a `Map`");
                value.clone()
            }
            _ if let Some(element) = ty.element() => {
                let is_index = Text::new(Level::Compare, "0 <= the_index < the_whole.len()");
                let model = self.converted(&Text::atom("the_whole[the_index]"), element, owner);
                let each =
                    format!("|the_index: int| {}", is_index.select(&model, &Text::atom("rt::unspecified(0, ())")));
                Text::call("Seq::new", ["the_whole.len()", &each])
                    .given(vec![format!("let the_whole = {};", value.then("@"))])
            }
            _ => self.converted_fields(value, ty, owner),
        }
    }

    fn converted_fields(&self, value: &Text, ty: &Ty, owner: &TypeDef) -> Text {
        value.select_arm((0..).zip(self.printer.definitions().variants(ty)).map(|(variant, types)| {
            let names = part_names(types.len());
            let fields = names.iter().zip(&types).map(|((_, name), ty)| self.converted(&Text::atom(name), ty, owner));
            (self.variant("crate::", ty, variant, &names), self.construct(ty, variant, fields.collect()))
        }))
    }
}
