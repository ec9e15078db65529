//! Terms as SMT-LIB. Every name is made up here, in order of appearance, so no text of the user's reaches the
//! solver, and programs that differ only in their names give the same query.

use std::fmt::Write;

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::{Func, Op, Sort, SortKind, Symbol, Term, Terms};
use crate::ir::Int;

/// Declares what the assertions use and asserts them. The constants `p0`, `p1`, ... equal the probes. With
/// `labels`, a quantifier whose variables have a source has that as its `:qid`. Each product, quotient or remainder that
/// `is_opaque` becomes a function of which nothing is said.
pub(crate) fn script(
    terms: &Terms,
    assertions: &[Term],
    probes: &[Term],
    labels: bool,
    is_opaque: fn(&Terms, Term) -> bool,
) -> String {
    let order = terms.subterms(assertions.iter().chain(probes).copied());
    let mut uses = FxHashMap::<Term, u32>::default();
    order.iter().flat_map(|&term| terms.args(term).to_vec()).for_each(|arg| *uses.entry(arg).or_default() += 1);
    let (sorts, symbols, operators, names) = Default::default();
    let mut writer = Writer {
        terms,
        labels,
        is_opaque,
        operators,
        uses,
        sorts,
        symbols,
        names,
        made: 0,
        declarations: String::new(),
        text: String::new(),
    };
    for &term in order.iter().filter(|&&term| terms.is_closed(term)) {
        writer.name_closed(term);
    }
    for &assertion in assertions {
        writer.text.push_str("(assert ");
        writer.term(assertion);
        writer.text.push_str(")\n");
    }
    for (number, &probe) in probes.iter().enumerate() {
        let sort = writer.sort(terms.sort(probe));
        writer.put(format_args!("(declare-const p{number} {sort})\n(assert (= p{number} "));
        writer.term(probe);
        writer.text.push_str("))\n");
    }
    writer.sort_declarations() + &writer.declarations + &writer.text
}

struct Writer<'a> {
    terms: &'a Terms,
    labels: bool,
    is_opaque: fn(&Terms, Term) -> bool,
    /// Those that have been declared as opaque.
    operators: FxHashSet<Op>,
    uses: FxHashMap<Term, u32>,
    sorts: IndexSet<Sort, FxBuildHasher>,
    symbols: FxHashMap<Symbol, String>,
    names: FxHashMap<Term, String>,
    made: u32,
    declarations: String,
    text: String,
}

impl Writer<'_> {
    fn put(&mut self, text: std::fmt::Arguments) {
        self.text.write_fmt(text).expect("a String takes any text");
    }

    fn fresh(&mut self, stem: &str) -> String {
        self.made += 1;
        format!("{stem}{}", self.made)
    }

    fn sort(&mut self, sort: Sort) -> String {
        match self.terms.sorts.kind(sort) {
            SortKind::Bool => "Bool".to_owned(),
            SortKind::Int => "Int".to_owned(),
            SortKind::BitVector(bits) => format!("(_ BitVec {bits})"),
            _ => format!("S{}", self.sorts.insert_full(sort).0),
        }
    }

    fn sort_declarations(&mut self) -> String {
        let (mut opaque, mut heads, mut bodies) = (String::new(), String::new(), String::new());
        let mut next = 0;
        while let Some(&sort) = self.sorts.get_index(next) {
            next += 1;
            let name = self.sort(sort);
            let variants = self.terms.sorts.variants(sort);
            if variants.is_empty() {
                opaque += &format!("(declare-sort {name} 0)\n");
                continue;
            }
            heads += &format!("({name} 0)");
            bodies.push('(');
            for (variant, fields) in variants.iter().enumerate() {
                bodies += &format!("({name}v{variant}");
                for (position, &field) in fields.iter().enumerate() {
                    bodies += &format!(" ({name}v{variant}f{position} {})", self.sort(field));
                }
                bodies.push(')');
            }
            bodies.push(')');
        }
        if heads.is_empty() { opaque } else { format!("{opaque}(declare-datatypes ({heads}) ({bodies}))\n") }
    }

    fn is_shared(&self, term: Term) -> bool {
        self.uses.get(&term).is_some_and(|&uses| uses > 1) && !self.terms.args(term).is_empty()
    }

    fn name_closed(&mut self, term: Term) {
        let is_constant = matches!(self.terms.op(term), Op::Const(_));
        if !is_constant && !self.is_shared(term) {
            return;
        }
        let (name, sort) = (self.fresh(if is_constant { "c" } else { "t" }), self.sort(self.terms.sort(term)));
        if is_constant {
            self.declarations += &format!("(declare-const {name} {sort})\n");
        } else {
            self.put(format_args!("(define-fun {name} () {sort} "));
            self.term(term);
            self.text.push_str(")\n");
        }
        self.names.insert(term, name);
    }

    fn symbol(&mut self, symbol: Symbol) -> String {
        if let Some(name) = self.symbols.get(&symbol) {
            return name.clone();
        }
        // The stem is only for whoever reads a query.
        let stem = match symbol.func {
            Func::Bits(op, _) => format!("Bit{op:?}"),
            Func::Shift(op, _) => format!("Shift{op:?}"),
            func => format!("{func:?}").chars().take_while(char::is_ascii_alphabetic).collect(),
        };
        let name = self.fresh(&stem);
        let params: Vec<String> = symbol.params.iter().map(|&param| self.sort(param)).collect();
        let result = self.sort(symbol.result);
        self.declarations += &format!("(declare-fun {name} ({}) {result})\n", params.join(" "));
        self.symbols.insert(symbol, name.clone());
        name
    }

    fn number(&mut self, value: &Int) {
        if *value < Int::ZERO { self.put(format_args!("(- {})", -value)) } else { self.put(format_args!("{value}")) }
    }

    fn term(&mut self, term: Term) {
        if let Some(name) = self.names.get(&term) {
            return self.text.push_str(name);
        }
        let (terms, args) = (self.terms, self.terms.args(term));
        let head = match terms.op(term) {
            Op::Bool(value) => value.to_string(),
            Op::Int(value) => return self.number(value),
            Op::Sum(factors) => return self.sum(factors, &args),
            Op::Triggered { weight, .. } => return self.quantifier(term, *weight),
            op @ (Op::Const(_) | Op::Var(_) | Op::Within(_) | Op::Inlined | Op::Forall) => {
                panic!("{op:?} was left in a query")
            }
            op @ (Op::Mul | Op::Div | Op::Mod) if (self.is_opaque)(terms, term) => {
                if self.operators.insert(op.clone()) {
                    self.declarations += &format!("(declare-fun Opaque{op:?} (Int Int) Int)\n");
                }
                format!("Opaque{op:?}")
            }
            Op::Not => "not".to_owned(),
            Op::And => "and".to_owned(),
            Op::Or => "or".to_owned(),
            Op::Ite => "ite".to_owned(),
            Op::Eq => "=".to_owned(),
            Op::Le => "<=".to_owned(),
            Op::Mul => "*".to_owned(),
            Op::Div => "div".to_owned(),
            Op::Mod => "mod".to_owned(),
            Op::Construct(variant) => format!("{}v{variant}", self.sort(terms.sort(term))),
            Op::Select(variant, field) => format!("{}v{variant}f{field}", self.sort(terms.sort(args[0]))),
            Op::Is(variant) => format!("(_ is {}v{variant})", self.sort(terms.sort(args[0]))),
            Op::Apply(_) => terms.symbol(term).map(|symbol| self.symbol(symbol)).unwrap_or_default(),
            Op::BitVector(name) => name.to_string(),
        };
        if args.is_empty() {
            return self.text.push_str(&head);
        }
        self.put(format_args!("({head}"));
        self.each(&args);
        self.text.push(')');
    }

    fn each(&mut self, terms: &[Term]) {
        for &term in terms {
            self.text.push(' ');
            self.term(term);
        }
    }

    fn sum(&mut self, factors: &[Int], args: &[Term]) {
        let is_sum = args.len() > 1 || !factors[0].is_zero();
        self.text.push_str(if is_sum { "(+" } else { "" });
        for (&arg, factor) in args.iter().zip(&factors[1..]) {
            self.text.push_str(if is_sum { " " } else { "" });
            if factor.is_one() {
                self.term(arg);
            } else {
                self.text.push_str("(* ");
                self.number(factor);
                self.each(&[arg]);
                self.text.push(')');
            }
        }
        if !factors[0].is_zero() {
            self.text.push(' ');
            self.number(&factors[0]);
        }
        self.text.push_str(if is_sum { ")" } else { "" });
    }

    fn quantifier(&mut self, term: Term, weight: u32) {
        let Some((variables, triggers, body)) = self.terms.as_triggered(term) else { return };
        self.text.push_str("(forall (");
        for &variable in &variables {
            let (name, sort) = (self.fresh("x"), self.sort(self.terms.sort(variable)));
            self.put(format_args!("({name} {sort})"));
            self.names.insert(variable, name);
        }
        self.text.push_str(") (! ");
        let mut shared = Vec::new();
        self.shared_in(body, &mut FxHashSet::default(), &mut shared);
        for &part in &shared {
            let name = self.fresh("s");
            self.put(format_args!("(let (({name} "));
            self.term(part);
            self.text.push_str(")) ");
            self.names.insert(part, name);
        }
        self.term(body);
        for part in &shared {
            self.text.push(')');
            self.names.remove(part);
        }
        for trigger in triggers {
            self.text.push_str(" :pattern (");
            self.each(&trigger);
            self.text.push(')');
        }
        if let Some(source) =
            variables.iter().find_map(|&variable| self.terms.source_of(variable)).filter(|_| self.labels)
        {
            self.put(format_args!(" :qid q{source}"));
        }
        if weight > 1 {
            self.put(format_args!(" :weight {weight}"));
        }
        self.text.push_str("))");
        variables.iter().for_each(|variable| drop(self.names.remove(variable)));
    }

    /// The terms of a quantifier's body that are worth a `let`, each after its arguments.
    fn shared_in(&self, term: Term, seen: &mut FxHashSet<Term>, order: &mut Vec<Term>) {
        if self.terms.is_closed(term) || self.names.contains_key(&term) || !seen.insert(term) {
            return;
        }
        if !matches!(self.terms.op(term), Op::Triggered { .. }) {
            self.terms.args(term).iter().for_each(|&arg| self.shared_in(arg, seen, order));
        }
        order.extend(self.is_shared(term).then_some(term));
    }
}
