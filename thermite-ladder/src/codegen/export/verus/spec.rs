//! Specs, on models.

use rustc_hash::FxHashSet;

use super::{
    Verus,
    models::model_type,
    text::{Level, Text, list, word},
};
use crate::{
    codegen::{
        export::spec::{INTRINSIC, spec_fn_name},
        names::{self, Scope},
    },
    desugar::{Arm, Domain, Fold, Form, Op, Spec},
    ir::{
        ArithOp, BinaryOp, BitOp, CompareOp, Int, IntTy, Local, LocalId, LogicOp, Name, Param, QuantifierKind, ShiftOp,
        Ty, Value, width,
    },
    print::spelling,
};

/// When a `&mut` parameter is read.
#[derive(Clone, Copy)]
pub(super) enum Moment {
    Entry,
    Now,
    Exit,
}

pub(super) struct SpecPrinter<'a, 's> {
    pub(super) verus: &'a Verus<'a>,
    item: &'a Name,
    pub(super) locals: &'a [Local],
    pub(super) scope: &'s mut Scope<'a>,
    /// The locals that hold a body's values. All others hold models.
    pub(super) executable: FxHashSet<LocalId>,
    pub(super) params: &'a [Param],
    pub(super) moment: Moment,
}

impl<'a, 's> SpecPrinter<'a, 's> {
    pub(super) fn new(verus: &'a Verus<'a>, item: &'a Name, locals: &'a [Local], scope: &'s mut Scope<'a>) -> Self {
        SpecPrinter { verus, item, locals, scope, executable: FxHashSet::default(), params: &[], moment: Moment::Now }
    }

    pub(super) fn name(&mut self, local: LocalId) -> String {
        word(self.scope.local(local))
    }

    /// Its model.
    pub(super) fn local(&mut self, local: LocalId, moment: Moment) -> Text {
        let (name, ty) = (Text::atom(self.name(local)), &self.locals[local.index()].ty);
        if !self.executable.contains(&local) {
            return name;
        }
        let value = match moment {
            _ if ty.is_unit() => return Text::atom("()"),
            _ if !self.params.get(local.index()).is_some_and(|param| param.mutable) => name,
            Moment::Entry => Text::call("old", [name]).after("*"),
            Moment::Now => name.after("*"),
            Moment::Exit => Text::call("final", [name]).after("*"),
        };
        read(value, ty)
    }

    pub(super) fn refuse(&self, spec: &Spec, construct: &str) -> Text {
        self.verus.refusals.add(self.item, Some(spec.node), construct);
        Text::atom("()")
    }

    pub(super) fn values(&mut self, specs: &[Spec]) -> Vec<Text> {
        specs.iter().map(|spec| self.value(spec)).collect()
    }

    pub(super) fn value(&mut self, spec: &Spec) -> Text {
        match &spec.form {
            Form::Bool(value) => Text::atom(value.to_string()),
            Form::Int(value) if *value < Int::ZERO => Text::atom(format!("{}int", -value)).after("-"),
            Form::Int(value) => Text::atom(format!("{value}int")),
            Form::Const(None, _)
            | Form::Const(_, Value::Data(..) | Value::Seq(_))
            | Form::Op(Op::Abbreviation(_), _) => self.value(&spec.unfolded(self.verus.printer.definitions())),
            Form::Const(Some(name), _) => match self.verus.printer.package.consts.get(name) {
                Some((ty, _)) => read(Text::atom(word(names::of_value(name))), ty),
                None => Text::atom(name.as_str()).as_int(),
            },
            Form::Local(local) => self.local(*local, self.moment),
            Form::Old(local) => self.local(*local, Moment::Entry),
            Form::Construct(variant, fields) => self.verus.construct(&spec.ty, *variant, self.values(fields)),
            Form::Sequence(elements) if elements.is_empty() => {
                Text::atom(format!("Seq::<{}>::empty()", model_type(spec.ty.element().expect("it is a sequence"))))
            }
            Form::Sequence(elements) => Text::atom(format!("seq![{}]", list(self.values(elements)))),
            Form::Op(op, operands) => self.operation(spec, *op, operands),
            Form::Call(callee, args) => {
                Text::call(&format!("specs::{}", word(spec_fn_name(callee))), self.values(args))
            }
            Form::Quantifier(kind, domain, binder, body) => self.quantifier(*kind, domain, *binder, body),
            Form::Fold(fold) => self.fold(fold),
            Form::Let(..) => {
                let (bindings, body) = self.bindings(spec);
                self.value(body).given(bindings)
            }
            Form::If(condition, then, otherwise) => {
                self.value(condition).select(&self.value(then), &self.value(otherwise))
            }
            Form::Match(subject, arms) => {
                let arm = |arm: &Arm| {
                    let (pattern, bindings) = self.head(&subject.ty, arm);
                    (pattern, self.value(&arm.body).given(bindings))
                };
                let arms: Vec<_> = arms.iter().map(arm).collect();
                self.value(subject).select_arm(arms)
            }
            Form::Intrinsic(..) => self.refuse(spec, INTRINSIC),
            Form::Proof(_) => self.refuse(spec, "a proof step inside a value"),
        }
    }

    /// The `let`s that a spec starts with, and what follows them.
    pub(super) fn bindings<'t>(&mut self, mut spec: &'t Spec) -> (Vec<String>, &'t Spec) {
        let mut bindings = Vec::new();
        while let Form::Let(local, value, body) = &spec.form {
            bindings.push(format!("let {} = {};", self.name(*local), self.value(value)));
            spec = body;
        }
        (bindings, spec)
    }

    /// An arm's pattern, and the `let`s that take what it binds out of their boxes.
    pub(super) fn head(&mut self, ty: &Ty, arm: &Arm) -> (String, Vec<String>) {
        let Some(variant) = arm.variant else { return ("_".into(), Vec::new()) };
        let names: Vec<_> = arm.bindings.iter().map(|(at, local)| (*at, self.name(*local))).collect();
        let boxed = names.iter().filter(|(at, _)| self.verus.is_boxed(ty, variant, *at));
        (self.verus.pattern(ty, variant, &names), boxed.map(|(_, name)| format!("let {name} = *{name};")).collect())
    }

    /// A trigger may hold no `if` and no arithmetic, so any other collection gets a name.
    fn named(&mut self, collection: &Spec, bindings: &mut Vec<String>) -> Text {
        let value = self.value(collection);
        if is_path(collection) {
            return value;
        }
        let name = word(self.scope.fresh("collection"));
        bindings.push(format!("let {name} = {value};"));
        Text::atom(name)
    }

    fn quantifier(&mut self, kind: QuantifierKind, domain: &Domain, binder: LocalId, body: &Spec) -> Text {
        let (name, mut claim, mut bindings) = (Text::atom(self.name(binder)), self.value(body), Vec::new());
        let (quantifier, connective) = match (kind, domain) {
            (QuantifierKind::Forall, _) => ("forall", "==>"),
            (QuantifierKind::Exists, _) => ("exists", "&&"),
            (QuantifierKind::Count, Domain::Elements(sequence, None, None)) => {
                let element = model_type(sequence.ty.element().expect("it is a sequence"));
                return Text::call(
                    "rt::count",
                    [self.value(sequence).to_string(), format!("|{name}: {element}| {claim}")],
                );
            }
            _ => unreachable!("it was refused"),
        };
        let (variable, guards, triggers) = match domain {
            Domain::Elements(sequence, from, below) => {
                let (sequence, index) =
                    (self.named(sequence, &mut bindings), Text::atom(word(self.scope.fresh("index"))));
                let mut guards = vec![Text::new(Level::Compare, format!("0 <= {index} < {}", sequence.then(".len()")))];
                guards.extend(from.as_ref().map(|from| self.value(from).infix("<=", &index)));
                guards.extend(below.as_ref().map(|below| index.infix("<", &self.value(below))));
                let element = sequence.then(format!("[{index}]"));
                claim = claim.given(vec![format!("let {name} = {element};")]);
                (format!("{index}: int"), guards, vec![element])
            }
            Domain::Range(from, to) => {
                let mut guards = vec![self.value(from).infix("<=", &name), name.infix("<", &self.value(to))];
                let mut triggers: Vec<_> = triggers(binder, body).into_iter().map(|it| self.value(it)).collect();
                triggers.sort_by_key(Text::to_string);
                triggers.dedup_by_key(|trigger| trigger.to_string());
                if triggers.is_empty() {
                    triggers.push(Text::call("rt::is_named", [&name]));
                    guards.extend(triggers.clone());
                }
                (format!("{name}: int"), guards, triggers)
            }
            Domain::Keys(map) => {
                let has_key = self.named(map, &mut bindings).then(format!(".contains_key({name})"));
                (format!("{name}: {}", model_type(map.ty.arguments()[0])), vec![has_key.clone()], vec![has_key])
            }
        };
        let guard = Text::all(guards).expect("a domain has a guard");
        guard.infix(connective, &claim).quantified(quantifier, &variable, &triggers).given(bindings)
    }

    fn fold(&mut self, fold: &Fold) -> Text {
        let [list, start, body] = [&fold.list, &fold.start, &fold.body].map(|part| self.value(part));
        let [element, so_far] = [fold.element, fold.accumulator]
            .map(|local| format!("{}: {}", self.name(local), model_type(&self.locals[local.index()].ty)));
        Text::call(
            "rt::fold",
            [list.then(".items()").to_string(), start.to_string(), format!("|{element}, {so_far}| {body}")],
        )
    }

    fn operation(&mut self, spec: &Spec, op: Op, operands: &[Spec]) -> Text {
        let (values, ty) = (self.values(operands), &operands[0].ty);
        let (a, rest) = (&values[0], &values[1..]);
        let call = |name: &str| Text::call(&format!("rt::{name}"), &values);
        let call_at = |ty: IntTy, name: &str| call(&format!("as_{}::{name}", ty.name()));
        let method = |name: &str| a.then(format!(".{name}({})", list(rest)));
        match op {
            Op::Not => a.after("!"),
            Op::Logic(LogicOp::Implies) => a.infix("==>", &rest[0]),
            Op::Logic(op) => a.infix(spelling(BinaryOp::Logic(op)).0, &rest[0]),
            Op::Compare(op) => comparison(op, a, &rest[0], ty),
            Op::Arith(ArithOp::Div) | Op::Divide(ArithOp::Div) => call("quotient"),
            Op::Arith(ArithOp::Rem) | Op::Divide(_) => call("remainder"),
            Op::Arith(op) => a.infix(spelling(BinaryOp::Arith(op)).0, &rest[0]),
            Op::Min => call("min"),
            Op::Max => call("max"),
            Op::Wrap(ty) | Op::WrapOverflow(ty) => call_at(ty, "wrap"),
            Op::Natural => call("natural"),
            Op::Complement(ty) => call_at(ty, "not"),
            Op::Bit(BitOp::And, ty) => call_at(ty, "and"),
            Op::Bit(BitOp::Or, ty) => call_at(ty, "or"),
            Op::Bit(BitOp::Xor, ty) => call_at(ty, "xor"),
            Op::Shift(ShiftOp::Left, ty) => call_at(ty, "shl"),
            Op::Shift(ShiftOp::Right, ty) => call_at(ty, "shr"),
            Op::ExactBit(BitOp::And, ty) => call_at(ty, "exact_and"),
            Op::ExactBit(BitOp::Or, ty) => call_at(ty, "exact_or"),
            Op::ExactBit(BitOp::Xor, ty) => call_at(ty, "exact_xor"),
            Op::ExactShift(ShiftOp::Left, _) => call("shifted_left"),
            Op::ExactShift(ShiftOp::Right, _) => call("shifted_right"),
            Op::Unspecified(name) => {
                let site = std::hash::BuildHasher::hash_one(&rustc_hash::FxBuildHasher, self.item.as_bytes());
                Text::atom(format!(
                    "rt::unspecified::<_, {}>({}, ({site}int, {name}int, {a}))",
                    model_type(&spec.ty),
                    spec.node.0
                ))
            }
            Op::CountOnes(ty) => Text::call("rt::count_ones", [call_at(ty, "wrap")]),
            Op::TrailingZeros(ty) => {
                let zeros = Text::call("rt::trailing_zeros", [call_at(ty, "wrap")]);
                Text::call("rt::min", [zeros, Text::atom(format!("{}int", width(ty)))])
            }
            Op::Abbreviation(_) => unreachable!("it is unfolded"),
            Op::Field(field) => self.verus.field(a, ty, field),
            Op::Is(variant) => {
                let pattern = self.verus.pattern(ty, variant, &[]);
                Text::atom(format!("({} matches {pattern})", a.operand(Level::Atom)))
            }
            Op::Payload(variant, field) => {
                let pattern = self.verus.pattern(ty, variant, &[(field, "the_part".into())]);
                let part = self.verus.unboxed(Text::atom("the_part"), ty, variant, field);
                a.select_arm([(pattern, part), ("_".into(), Text::atom("rt::unspecified(0, ())"))])
            }
            Op::Repeat(count) => Text::atom(format!("Seq::new({count}, |the_index: int| {a})")),
            Op::Len | Op::MapLen => method("len").as_int(),
            Op::Index | Op::Element => a.then(format!("[{}]", rest[0])),
            Op::Slice | Op::Window => call("slice"),
            Op::Concat => method("add"),
            Op::With | Op::Update => call("with"),
            Op::Sorted if ty.element().and_then(Ty::as_int).is_some() => call("sorted"),
            Op::Sorted => self.refuse(spec, "`sorted` of elements that are not integers"),
            Op::Permutation => call("is_permutation"),
            Op::Disjoint => call("are_disjoint"),
            Op::MapHas => method("contains_key"),
            Op::Entry | Op::Reverse | Op::Set(_) | Op::ElementSet | Op::KeySet | Op::Keys => {
                unreachable!("it was refused")
            }
            Op::MapGet => call("get"),
            Op::MapWith => method("insert"),
            Op::MapWithout => method("remove"),
        }
    }
}

/// The model of a body's value.
fn read(value: Text, ty: &Ty) -> Text {
    match ty {
        Ty::Bool => value,
        Ty::Int(_) => value.as_int(),
        _ => value.then(".model()"),
    }
}

/// `=~~=` means what `==` does, and has Verus compare sequences element by element.
fn comparison(op: CompareOp, a: &Text, b: &Text, ty: &Ty) -> Text {
    let precedes = |a, b| Text::call("rt::precedes", [a, b]);
    match op {
        _ if matches!(ty, Ty::Bool | Ty::Int(_)) => a.infix(spelling(BinaryOp::Compare(op)).0, b),
        CompareOp::Eq => a.infix("=~~=", b),
        CompareOp::Ne => a.infix("=~~=", b).after("!"),
        CompareOp::Lt => precedes(a, b),
        CompareOp::Le => precedes(b, a).after("!"),
        CompareOp::Gt => precedes(b, a),
        CompareOp::Ge => precedes(a, b).after("!"),
    }
}

fn is_path(spec: &Spec) -> bool {
    !spec.any(&|part| {
        !matches!(
            part.form,
            Form::Int(_)
                | Form::Const(_, Value::Int(_) | Value::Bool(_))
                | Form::Local(_)
                | Form::Old(_)
                | Form::Op(Op::Field(_) | Op::Index | Op::Element, _)
        )
    })
}

/// The reads and calls in `body` that take `binder` as it is, and name nothing that is bound further in.
fn triggers(binder: LocalId, body: &Spec) -> Vec<&Spec> {
    let is = |spec: &Spec, local: LocalId| matches!(spec.form, Form::Local(it) if it == local);
    let (mut inner, mut found) = (Vec::new(), Vec::new());
    let mut pending = vec![body];
    while let Some(spec) = pending.pop() {
        inner.extend(spec.binders());
        pending.extend(spec.parts());
        if let Form::Op(Op::Index, args) | Form::Call(_, args) = &spec.form
            && args.iter().all(is_path)
            && args.iter().any(|arg| is(arg, binder))
        {
            found.push(spec);
        }
    }
    found.retain(|spec| !spec.any(&|part| inner.iter().any(|local| is(part, *local))));
    found
}
