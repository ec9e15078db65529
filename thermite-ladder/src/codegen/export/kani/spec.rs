//! Specs as Rust on models. An operation that is unspecified, or that leaves `i128`, ends the clause by `?`.

use proc_macro2::{Ident, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Kani, models::Property};
use crate::{
    codegen::{
        body::arithmetic_method,
        export::spec::{INTRINSIC, spec_fn_name},
        layout,
        names::{self, Scope},
        types::{machine, position},
    },
    desugar::{Arm, Desugarer, Domain, Fold, Form, Op, Spec},
    ir::{ArithOp, BinaryOp, IntTy, Local, LocalId, LogicOp, Name, QuantifierKind, ShiftOp, SpecFn, Ty, Value},
    print::spelling,
};

pub(super) struct SpecPrinter<'a> {
    kani: &'a Kani<'a>,
    item: &'a Name,
    pub(super) scope: Scope<'a>,
    /// The variables that hold the entry values of `&mut` parameters.
    pub(super) entry: FxHashMap<LocalId, Ident>,
    /// The locals that hold a `Result`, since an unspecified value does no harm until it is read.
    deferred: FxHashSet<LocalId>,
}

impl Kani<'_> {
    pub(super) fn spec_fn(&self, function: &SpecFn) -> TokenStream {
        let mut desugarer = Desugarer::new(self.printer.definitions(), &function.locals);
        let body = desugarer.spec(&function.body);
        let mut printer = SpecPrinter::new(self, &function.name, &desugarer.locals);
        let params: Vec<_> = (0..function.params.len() as u32).map(|it| printer.scope.local(LocalId(it))).collect();
        let fits = params
            .iter()
            .zip(&function.params)
            .filter_map(|(it, param)| self.test(Property::Fits, &quote!(#it), &param.ty));
        let types = function.params.iter().map(|param| self.model_type(&param.ty));
        let (name, returns, body) =
            (spec_fn_name(&function.name), self.model_type(&function.returns), printer.value(&body));
        let doc = layout::quoting(&self.printer.wording.declaration(&function.name));
        quote!(#doc pub fn #name(#(#params: #types),*) -> rt::Spec<#returns> { #(rt::specified_if(#fits)?;)* Ok(#body) })
    }
}

impl<'a> SpecPrinter<'a> {
    pub(super) fn new(kani: &'a Kani<'a>, item: &'a Name, locals: &'a [Local]) -> Self {
        let (entry, deferred) = Default::default();
        SpecPrinter { kani, item, scope: Scope::new(kani.printer.package, locals), entry, deferred }
    }

    /// In parentheses.
    pub(super) fn value(&mut self, spec: &Spec) -> TokenStream {
        let value = match &spec.form {
            Form::Bool(value) => quote!(#value),
            Form::Int(value) if i128::try_from(value).is_ok() => {
                format!("{value}_i128").parse().expect("an integer is a token")
            }
            Form::Int(_) => self.refuse(spec, "an integer literal outside `i128`"),
            Form::Const(None, _)
            | Form::Const(_, Value::Data(..) | Value::Seq(_))
            | Form::Op(Op::Abbreviation(_), _) => {
                return self.value(&spec.unfolded(self.kani.printer.definitions()));
            }
            Form::Const(Some(name), _) if self.kani.printer.package.consts.contains_key(name) => {
                let name = names::of_value(name);
                quote!(rt::model(&types::#name))
            }
            Form::Const(Some(name), _) => format!("{name} as i128").parse().expect("it is the likes of `u32::MAX`"),
            Form::Old(local) if let Some(name) = self.entry.get(local) => name.into_token_stream(),
            Form::Local(local) | Form::Old(local) => {
                let (name, read) = (self.scope.local(*local), self.deferred.contains(local).then(|| quote!(?)));
                quote!(#name #read)
            }
            Form::Construct(variant, fields) => self.kani.construct(&spec.ty, *variant, self.values(fields)),
            Form::Sequence(elements) => {
                let (element, elements) =
                    (self.kani.model_type(spec.ty.element().expect("it is a sequence")), self.values(elements));
                quote!(rt::seq::<#element>(&[#(#elements),*]))
            }
            Form::Op(op, operands) => self.operation(*op, operands),
            Form::Call(callee, args) => {
                let (name, args) = (spec_fn_name(callee), self.values(args));
                quote!(specs::#name(#(#args),*)?)
            }
            Form::Quantifier(kind, domain, binder, body) => self.quantifier(*kind, domain, *binder, body),
            Form::Fold(fold) => self.fold(fold),
            Form::Let(..) => self.braced(spec),
            Form::If(condition, then, otherwise) => {
                let (condition, then, otherwise) = (self.value(condition), self.braced(then), self.braced(otherwise));
                quote!(if #condition #then else #otherwise)
            }
            Form::Match(subject, arms) => self.select_arm(subject, arms),
            Form::Intrinsic(..) => self.refuse(spec, INTRINSIC),
            Form::Proof(_) => self.refuse(spec, "a proof step in a clause"),
        };
        quote!((#value))
    }

    fn refuse(&self, spec: &Spec, construct: &str) -> TokenStream {
        self.kani.refusals.add(self.item, Some(spec.node), construct);
        quote!(())
    }

    fn values(&mut self, specs: &[Spec]) -> Vec<TokenStream> {
        specs.iter().map(|spec| self.value(spec)).collect()
    }

    fn braced(&mut self, mut spec: &Spec) -> TokenStream {
        let mut bindings = Vec::new();
        while let Form::Let(local, value, body) = &spec.form {
            let (name, printed) = (self.scope.local(*local), self.value(value));
            if may_be_stuck(&printed) {
                self.deferred.insert(*local);
                bindings.push(quote!(let #name = rt::attempt(|| Ok(#printed));));
            } else {
                self.deferred.remove(local);
                bindings.push(quote!(let #name = #printed;));
            }
            spec = body;
        }
        let value = self.value(spec);
        quote!({ #(#bindings)* #value })
    }

    fn subject(&mut self, subject: &Spec) -> TokenStream {
        let (star, value) = (self.kani.is_indirect(&subject.ty).then(|| quote!(*)), self.value(subject));
        quote!((#star #value))
    }

    fn select_arm(&mut self, subject: &Spec, arms: &[Arm]) -> TokenStream {
        let value = self.subject(subject);
        let arms = arms.iter().map(|arm| {
            let bindings =
                arm.bindings.iter().map(|(at, local)| (*at, self.scope.local(*local).into_token_stream())).collect();
            let pattern = arm.variant.map_or(quote!(_), |variant| self.kani.pattern(&subject.ty, variant, bindings));
            let body = self.value(&arm.body);
            quote!(#pattern => #body)
        });
        quote!(match #value { #(#arms,)* })
    }

    fn quantifier(&mut self, kind: QuantifierKind, domain: &Domain, binder: LocalId, body: &Spec) -> TokenStream {
        let domain = match domain {
            Domain::Elements(sequence, from, below) => {
                let sequence = self.value(sequence);
                let [from, below] =
                    [from, below].map(|bound| bound.as_ref().map(|bound| self.value(bound)).into_iter());
                quote!(rt::elements(#sequence) #(.take(rt::clamped(#below)))* #(.skip(rt::clamped(#from)))*)
            }
            Domain::Range(from, to) => {
                let (from, to) = (self.value(from), self.value(to));
                quote!(#from..#to)
            }
            Domain::Keys(map) => {
                let map = self.value(map);
                quote!(rt::keys(#map))
            }
        };
        let function = match kind {
            QuantifierKind::Forall => quote!(forall),
            QuantifierKind::Exists => quote!(exists),
            QuantifierKind::Count => quote!(count),
            QuantifierKind::Filter | QuantifierKind::Map | QuantifierKind::First => unreachable!("it was refused"),
        };
        let (binder, body) = (self.scope.local(binder), self.value(body));
        quote!(rt::#function(#domain, |#binder| Ok(#body))?)
    }

    fn fold(&mut self, fold: &Fold) -> TokenStream {
        let [list, start, body] = [&fold.list, &fold.start, &fold.body].map(|part| self.value(part));
        let [element, accumulator] = [fold.element, fold.accumulator].map(|local| self.scope.local(local));
        quote!(rt::fold(#list.items(), #start, |#element, #accumulator| Ok(#body))?)
    }

    /// The product of two `u64`s may leave `i128`, though a comparison or a wrap of it has an answer.
    fn on_product(&mut self, op: Op, operands: &[Spec]) -> Option<TokenStream> {
        let factors = |at: usize| match &operands.get(at)?.form {
            Form::Op(Op::Arith(ArithOp::Mul), factors) => Some(factors),
            _ => None,
        };
        match op {
            Op::Wrap(ty) | Op::WrapOverflow(ty) => {
                let (factors, ty) = (self.values(factors(0)?), machine(ty));
                Some(quote!(i128::wrapping_mul(#(#factors),*) as #ty as i128))
            }
            Op::Compare(op) => {
                let at = (0..2).find(|at| factors(*at).is_some())?;
                let (factors, other) = (self.values(factors(at)?), self.value(&operands[1 - at]));
                let (sign, symbol) = (quote!(rt::compare_product(#(#factors,)* #other)), symbol(BinaryOp::Compare(op)));
                Some(if at == 0 { quote!(#sign #symbol 0) } else { quote!(0 #symbol #sign) })
            }
            _ => None,
        }
    }

    fn operation(&mut self, op: Op, operands: &[Spec]) -> TokenStream {
        if let Some(answer) = self.on_product(op, operands) {
            return answer;
        }
        let values =
            if let Op::Is(_) | Op::Payload(..) = op { vec![self.subject(&operands[0])] } else { self.values(operands) };
        let (a, b, ty) = (&values[0], values.get(1), &operands[0].ty);
        let call = |name: TokenStream| quote!(rt::#name(#(#values),*));
        let fallible = |name: TokenStream| quote!(rt::#name(#(#values),*)?);
        let infix = |op| [a.clone(), symbol(op), quote!(#b)].into_iter().collect();
        match op {
            Op::Not => quote!(!#a),
            // The right operand may decide where the left has no value.
            Op::Logic(op) if may_be_stuck(a) => match op {
                LogicOp::And => quote!(!rt::either(|| Ok(!#a), || Ok(!#b))?),
                LogicOp::Or => quote!(rt::either(|| Ok(#a), || Ok(#b))?),
                LogicOp::Implies => quote!(rt::either(|| Ok(!#a), || Ok(#b))?),
            },
            Op::Logic(LogicOp::Implies) => quote!(!#a || #b),
            Op::Logic(op) => infix(BinaryOp::Logic(op)),
            Op::Compare(op) => infix(BinaryOp::Compare(op)),
            Op::Arith(op) | Op::Divide(op) => fallible(arithmetic_method(op)),
            Op::Min => quote!(i128::min(#a, #b)),
            Op::Max => quote!(i128::max(#a, #b)),
            Op::Wrap(ty) | Op::WrapOverflow(ty) => wrapped(a, ty),
            Op::Natural => fallible(quote!(natural)),
            Op::Complement(ty) => wrapped(&quote!((!#a)), ty),
            Op::Bit(op, ty) => {
                let exact: TokenStream = infix(BinaryOp::Bit(op));
                wrapped(&quote!((#exact)), ty)
            }
            Op::Shift(op, ty) => {
                let (symbol, ty) = (if op == ShiftOp::Left { quote!(<<) } else { quote!(>>) }, machine(ty));
                quote!(((#a as #ty) #symbol rt::shift(#b, #ty::BITS)?) as i128)
            }
            Op::ExactBit(op, _) => infix(BinaryOp::Bit(op)),
            Op::ExactShift(ShiftOp::Left, _) => fallible(quote!(shifted_left)),
            Op::ExactShift(ShiftOp::Right, _) => fallible(quote!(shifted_right)),
            Op::Unspecified(_) => quote!(rt::unspecified()?),
            Op::CountOnes(ty) | Op::TrailingZeros(ty) => {
                let method = if op == Op::CountOnes(ty) { quote!(count_ones) } else { quote!(trailing_zeros) };
                let ty = machine(ty);
                quote!((#a as #ty).#method() as i128)
            }
            Op::Abbreviation(_) => unreachable!("it is unfolded"),
            Op::Field(field) => {
                let member = self.kani.printer.member(ty, field);
                quote!(#a.#member)
            }
            Op::Is(variant) => self.test_variant(a, ty, variant),
            Op::Payload(variant, field) => {
                let name = self.scope.fresh("part");
                let pattern = self.kani.pattern(ty, variant, vec![(field, quote!(#name))]);
                quote!(match #a { #pattern => #name, _ => rt::unspecified()? })
            }
            Op::Repeat(count) => {
                let count = position(count);
                quote!(rt::repeated(#a, #count))
            }
            Op::Len | Op::MapLen => quote!(#a.len() as i128),
            Op::Index | Op::Element => fallible(quote!(at)),
            Op::Slice | Op::Window => fallible(quote!(slice)),
            Op::Concat => call(quote!(joined)),
            Op::With | Op::Update => fallible(quote!(with)),
            Op::Sorted => quote!(#a.is_sorted()),
            Op::Permutation => call(quote!(is_permutation)),
            Op::Disjoint => call(quote!(are_disjoint)),
            Op::MapHas => quote!(rt::get(#a, #b).is_some()),
            Op::Entry | Op::Reverse | Op::Set(_) | Op::ElementSet | Op::KeySet | Op::Keys => {
                unreachable!("it was refused")
            }
            Op::MapGet => call(quote!(get)),
            Op::MapWith => call(quote!(with_entry)),
            Op::MapWithout => call(quote!(without)),
        }
    }

    fn test_variant(&self, value: &TokenStream, ty: &Ty, variant: u32) -> TokenStream {
        let (value, pattern) = (layout::tidy(value.clone()), self.kani.pattern(ty, variant, Vec::new()));
        quote!(matches!(#value, #pattern))
    }
}

fn may_be_stuck(value: &TokenStream) -> bool {
    value.clone().into_iter().any(|tree| match tree {
        TokenTree::Group(group) => may_be_stuck(&group.stream()),
        tree => matches!(tree, TokenTree::Punct(mark) if mark.as_char() == '?'),
    })
}

fn symbol(op: BinaryOp) -> TokenStream {
    spelling(op).0.parse().expect("an operator is a token")
}

fn wrapped(value: &TokenStream, ty: IntTy) -> TokenStream {
    let ty = machine(ty);
    quote!(#value as #ty as i128)
}
