//! Walking terms and building them again.
//!
//! Rebuilding uses the same constructors, so it keeps the meaning. Substitution renames the variables that it passes,
//! so none is captured.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Func, Op, Term, Terms};
use crate::ir::Int;

pub(crate) type Replacements = FxHashMap<Term, Term>;

impl Terms {
    /// The operator of `term` on other arguments, simplified.
    pub(crate) fn rebuild(&mut self, term: Term, args: &[Term]) -> Term {
        if *self.args(term) == *args {
            return term;
        }
        match self.op(term).clone() {
            Op::Bool(_) | Op::Int(_) | Op::Const(_) | Op::Var(_) => term,
            Op::Within(range) => self.within(args[0], range),
            Op::Inlined => self.inlined(args[0], args[1]),
            Op::Not => self.not(args[0]),
            Op::And => self.all(args.iter().copied()),
            Op::Or => self.any(args.iter().copied()),
            Op::Ite => self.ite(args[0], args[1], args[2]),
            Op::Eq => self.identical(args[0], args[1]),
            Op::Le => self.le(args[0], args[1]),
            Op::Sum(factors) => self.sum(factors.iter().map(Int::clone).zip([Term::ONE].iter().chain(args).copied())),
            Op::Mul => self.mul(args[0], args[1]),
            Op::Div => self.div(args[0], args[1]),
            Op::Mod => self.modulo(args[0], args[1]),
            Op::Select(variant, field) => self.select(args[0], variant, field),
            Op::Is(variant) => self.is(args[0], variant),
            Op::Forall => self.forall(args[0], args[1], args[2]),
            op @ (Op::Construct(_) | Op::Triggered { .. } | Op::Apply(_) | Op::BitVector(_)) => {
                self.node(op, args, self.sort(term))
            }
        }
    }

    /// The same term, with the operands of a commutative function in their standard order.
    pub(crate) fn with_sorted_operands(&mut self, term: Term) -> Term {
        let Some(func @ (Func::Bits(..) | Func::WideBits(_) | Func::Same | Func::Mismatch)) = self.func(term) else {
            return term;
        };
        let (a, b) = (self.arg(term, 0), self.arg(term, 1));
        self.apply(func, &[a.min(b), a.max(b)], self.sort(term))
    }

    /// Rewrites from the leaves up: `step` gets each term with its arguments already rewritten.
    pub(crate) fn rewrite(
        &mut self,
        term: Term,
        done: &mut Replacements,
        step: &mut impl FnMut(&mut Terms, Term) -> Term,
    ) -> Term {
        if let Some(&known) = done.get(&term) {
            return known;
        }
        let args: Vec<Term> = self.args(term).iter().map(|&arg| self.rewrite(arg, done, step)).collect();
        let rebuilt = self.rebuild(term, &args);
        let result = step(self, rebuilt);
        done.insert(term, result);
        result
    }

    /// The term without any [`Op::Within`].
    pub(crate) fn plain(&mut self, term: Term, done: &mut Replacements) -> Term {
        if let Some(&known) = done.get(&term) {
            return known;
        }
        let args: Vec<Term> = self.args(term).iter().map(|&arg| self.plain(arg, done)).collect();
        let result = if matches!(self.op(term), Op::Within(_)) { args[0] } else { self.rebuild(term, &args) };
        done.insert(term, result);
        result
    }

    /// Replaces variables, relying on nothing that holds only where the values are used. So the instance of a lemma
    /// is a lemma.
    pub(crate) fn instantiate(&mut self, term: Term, variables: &[Term], values: &[Term]) -> Term {
        let bindings = variables.iter().copied().zip(values.iter().copied()).collect();
        self.substitute(term, &bindings, &mut Replacements::default())
    }

    fn substitute(&mut self, term: Term, bindings: &Replacements, done: &mut Replacements) -> Term {
        if !self.free(term).iter().any(|variable| bindings.contains_key(variable)) {
            return term;
        }
        if let Some(&known) = bindings.get(&term).or(done.get(&term)) {
            return known;
        }
        let args = self.args(term);
        let bound = match self.op(term) {
            Op::Forall => 1,
            Op::Triggered { variables, .. } => *variables,
            _ => 0,
        };
        let args: Vec<Term> = if bound == 0 {
            args.iter().map(|&arg| self.substitute(arg, bindings, done)).collect()
        } else {
            // Fresh variables, so that none in the values is captured.
            let (mut inner, mut done) = (bindings.clone(), Replacements::default());
            inner.extend(args[..bound].iter().map(|&variable| (variable, self.variable_like(variable))));
            args.iter().map(|&arg| self.substitute(arg, &inner, &mut done)).collect()
        };
        let result = self.rebuild(term, &args);
        done.insert(term, result);
        result
    }

    /// The subterms that are not yet in `seen`, each after its arguments.
    pub(crate) fn unseen(&self, roots: impl IntoIterator<Item = Term>, seen: &mut FxHashSet<Term>) -> Vec<Term> {
        fn visit(terms: &Terms, term: Term, seen: &mut FxHashSet<Term>, order: &mut Vec<Term>) {
            if seen.insert(term) {
                terms.args(term).iter().for_each(|&arg| visit(terms, arg, seen, order));
                order.push(term);
            }
        }
        let mut order = Vec::new();
        roots.into_iter().for_each(|root| visit(self, root, seen, &mut order));
        order
    }

    pub(crate) fn subterms(&self, roots: impl IntoIterator<Item = Term>) -> Vec<Term> {
        self.unseen(roots, &mut FxHashSet::default())
    }
}
