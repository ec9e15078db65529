//! Rules that suggest a next move: the missing bound, the form that cannot overflow, an invariant that runs bear out.

use super::message::{Site, quote};
use crate::{
    interp::{Chosen, Violation},
    ir::{
        ArithOp, BinaryOp, CallableKind, CompareOp, Expr, ExprKind, LocalId, LogicOp, Loop, LoopHead, NodeId,
        ObligationKind, ShiftOp, Value, builtin::Builtin, places::loop_writes,
    },
    print::{self, COMPARED, FACTOR, Printer, TERM},
    search::{
        failure::{Mend, Origin},
        infer::range,
    },
};

/// Gives invariants for a loop that rule out the witness's state there.
type Invariants<'a> = &'a dyn Fn(NodeId) -> Vec<String>;

/// A loop that counts up: `for i in a..b`, or `while i < b`.
struct Counting<'a> {
    counter: &'a str,
    end: &'a Expr,
}

impl<'a> Site<'a> {
    pub(super) fn move_for_budget(&self) -> String {
        let is_a_lemma = self.unit.subject.contract().is_some_and(|it| it.kind == CallableKind::Lemma);
        let lemma = if is_a_lemma { "" } else { " or with a lemma" };
        format!("help the solver with an `assert` of a step on the way{lemma}, or raise `--budget`")
    }

    pub(super) fn suggested_move(
        &self,
        origin: Origin,
        violation: Option<&Violation>,
        chosen: &[Chosen],
        invariants: Invariants,
    ) -> Option<String> {
        if origin == Origin::Environment {
            let handle =
                || "I/O, the clock or a random number can give this: handle that outcome, or promise less".into();
            return self.suggested_move(Origin::Input, violation, chosen, invariants).or_else(|| Some(handle()));
        }
        let evidence = violation.map(|violation| &violation.evidence);
        if evidence.is_some_and(|evidence| evidence.unspecified.is_some()) {
            return Some("guard that part of the clause, as in `i < xs.len() ==> ..`, or state the bound that rules the case out".into());
        }
        let about_state = || if origin == Origin::Input { None } else { self.strengthening(chosen, invariants) };
        match self.obligation.kind {
            ObligationKind::Overflow => self.against_overflow(origin, violation),
            ObligationKind::Division | ObligationKind::Shift | ObligationKind::Bounds => Some(self.establish(origin, &self.missing_bound()?)),
            ObligationKind::Requires => {
                let bound = self.missing_requirement(violation);
                bound.map(|bound| self.establish(origin, &bound)).or_else(about_state)
            }
            ObligationKind::Ensures | ObligationKind::Assert | ObligationKind::InvariantStep | ObligationKind::TypeInvariant => {
                about_state().or_else(|| self.about_exact_shifts())
            }
            ObligationKind::InvariantEntry => about_state().or(Some(
                "make it true before the loop, or weaken it: it must hold before the first round, even if there is none".into(),
            )),
            ObligationKind::Decreases => about_state().or_else(|| self.better_measure()),
            ObligationKind::Law if origin == Origin::Input => None,
            ObligationKind::Law => Some("with a loop or recursion a law is proved from the contract: make `ens` determine the result".into()),
        }
    }

    pub(super) fn mends(&self, violation: Option<&Violation>) -> Vec<Mend> {
        let (rewrite, bound) = match self.obligation.kind {
            ObligationKind::Overflow => (self.safer_form(), self.overflow_bound(violation)),
            ObligationKind::Division | ObligationKind::Shift | ObligationKind::Bounds => (None, self.missing_bound()),
            ObligationKind::Requires => (None, self.missing_requirement(violation)),
            _ => (None, None),
        };
        let rewrite = rewrite.zip(self.around.last()).map(|(code, outer)| Mend::Rewrite(outer.id, code));
        rewrite.into_iter().chain(bound.filter(|_| self.mentions_only_parameters()).map(Mend::Require)).collect()
    }

    fn about_exact_shifts(&self) -> Option<String> {
        fn has_bare_shift(expr: &Expr) -> bool {
            // `1 << n` is a power of two, which nobody means to wrap.
            let mut found = matches!(&expr.kind, ExprKind::Binary(BinaryOp::Shift(ShiftOp::Left), value, _) if value.kind != ExprKind::Int(1.into()));
            expr.each_child(|part| found |= !matches!(part.kind, ExprKind::Cast(..)) && has_bare_shift(part));
            found
        }
        let advice = "in a spec `<<` loses no bits: if it should wrap, cast its result, as in `(x << 13) as u32`";
        self.expr.is_some_and(has_bare_shift).then(|| advice.into())
    }

    fn loops_around(&self) -> impl Iterator<Item = &'a Loop> {
        self.around
            .iter()
            .rev()
            .filter_map(|outer| if let ExprKind::Loop(the_loop) = &outer.kind { Some(&**the_loop) } else { None })
    }

    fn mentions_only_parameters(&self) -> bool {
        let params = self.unit.subject.params().len();
        // A `req` cannot call a fn either.
        let is_foreign = |part: &Expr| match part.kind {
            ExprKind::Local(local) => local.index() >= params,
            ExprKind::Call(..) => self.expr.is_some_and(|whole| whole.id != part.id),
            _ => false,
        };
        self.unit.subject.contract().is_some() && self.expr.is_some_and(|expr| !expr.any(is_foreign))
    }

    /// Where to state a condition that the site needs.
    fn establish(&self, origin: Origin, condition: &str) -> String {
        let condition = quote(condition);
        match (origin, self.loops_around().next()) {
            (Origin::State, Some(_)) => format!("add an invariant from which {condition} follows"),
            (Origin::State, None) => {
                format!("strengthen the invariant or the callee's `ens` before this, so that {condition} follows")
            }
            _ if self.mentions_only_parameters() => format!("add {condition} to req, or test it first"),
            _ => format!("test {condition} first, or rule the case out in req"),
        }
    }

    fn missing_bound(&self) -> Option<String> {
        let (compared, receiver) =
            (|expr| self.printer.at(expr, COMPARED), |expr| self.printer.at(expr, print::POSTFIX));
        let below_length = |index, sequence, op: &str| format!("{} {op} {}.len()", compared(index), receiver(sequence));
        let range = |sequence, from: Option<&'a Expr>, to: Option<&'a Expr>| match (from, to) {
            (Some(from), Some(to)) => {
                Some(format!("{} <= {} && {}", compared(from), compared(to), below_length(to, sequence, "<=")))
            }
            (Some(end), None) | (None, Some(end)) => Some(below_length(end, sequence, "<=")),
            (None, None) => None,
        };
        Some(match &self.expr?.kind {
            ExprKind::Binary(BinaryOp::Arith(_), _, divisor) => format!("{} != 0", compared(divisor)),
            ExprKind::Binary(BinaryOp::Shift(_), _, amount) => {
                let is_signed = amount.ty.as_int().is_some_and(|ty| ty.is_signed());
                let lower = if is_signed { format!("0 <= {} && ", compared(amount)) } else { String::new() };
                format!("{lower}{} < {}", compared(amount), self.int_type().bits()?)
            }
            ExprKind::Index(map, key) if map.ty.has_keys() => {
                format!("{}.contains_key({})", receiver(map), self.printer.expr(key))
            }
            ExprKind::Index(sequence, index) => below_length(index, sequence, "<"),
            ExprKind::Slice(sequence, from, to) => range(sequence, from.as_deref(), to.as_deref())?,
            ExprKind::Builtin(Builtin::StringSlice, args) => range(&args[0], Some(&args[1]), Some(&args[2]))?,
            ExprKind::Builtin(Builtin::Insert, args) => below_length(&args[1], &args[0], "<="),
            ExprKind::Builtin(_, args) => {
                args[1..].iter().map(|index| below_length(index, &args[0], "<")).collect::<Vec<_>>().join(" && ")
            }
            _ => return None,
        })
    }

    /// The callee's failing `req`, in the caller's terms.
    fn missing_requirement(&self, violation: Option<&Violation>) -> Option<String> {
        let (callee, args) = match &self.expr?.kind {
            ExprKind::Builtin(Builtin::PushByte | Builtin::StringFromByte, args) => {
                let byte = args.last()?;
                let (is_signed, byte) = (byte.ty.as_int()?.is_signed(), self.printer.at(byte, COMPARED));
                return Some(if is_signed {
                    format!("0 <= {byte} && {byte} <= 255")
                } else {
                    format!("{byte} <= 255")
                });
            }
            ExprKind::Builtin(Builtin::Erased, _) => return None,
            ExprKind::Builtin(Builtin::CopyFrom, args) => {
                let [to, from] = [0, 1].map(|at| self.printer.at(args[at].peeled(), print::POSTFIX));
                return Some(format!("{from}.len() == {to}.len()"));
            }
            ExprKind::Builtin(_, args) => {
                return Some(format!("{}.len() > 0", self.printer.at(&args[0], print::POSTFIX)));
            }
            ExprKind::Call(callee, args) | ExprKind::LemmaCall(callee, args) => {
                (&self.definitions.contracts[callee], args)
            }
            _ => return None,
        };
        let requirement = match violation {
            Some(violation) => violation.evidence.culprit.filter(|culprit| *culprit.locals == *callee.locals)?.expr,
            None => callee.requires.iter().find(|it| it.kind != ExprKind::Bool(true))?,
        };
        let as_argument = |part: &Expr| {
            if let ExprKind::Local(local) = part.kind {
                args.get(local.index()).map(|arg| self.printer.form(arg))
            } else {
                None
            }
        };
        Some(Printer::new(self.definitions, &callee.locals).rewriting(&as_argument).expr(requirement))
    }

    fn overflow_bound(&self, violation: Option<&Violation>) -> Option<String> {
        let (expr, ty) = (self.expr?, self.int_type());
        let (name, whole) = (ty.name(), self.printer.at(expr, COMPARED));
        let is_below = violation.and_then(|it| it.evidence.values.first()).is_some_and(|it| it.2 < Value::int(0));
        Some(match &expr.kind {
            ExprKind::Unary(_, operand) if ty.is_signed() => {
                format!("{} != {name}::MIN", self.printer.at(operand, COMPARED))
            }
            ExprKind::Binary(BinaryOp::Arith(ArithOp::Div | ArithOp::Rem), left, right) => {
                format!("{} != {name}::MIN || {} != -1", self.printer.at(left, FACTOR), self.printer.at(right, FACTOR))
            }
            ExprKind::Binary(BinaryOp::Arith(ArithOp::Sub), left, right) if !ty.is_signed() => {
                format!("{} <= {}", self.printer.at(right, FACTOR), self.printer.at(left, TERM))
            }
            ExprKind::Binary(BinaryOp::Arith(_), ..) if is_below => format!("{whole} >= {name}::MIN"),
            ExprKind::Binary(BinaryOp::Arith(_), ..) => format!("{whole} <= {name}::MAX"),
            _ => return None,
        })
    }

    /// Of the expression around the site, one that overflows less readily.
    fn safer_form(&self) -> Option<String> {
        let ExprKind::Binary(BinaryOp::Arith(op), left, right) = &self.expr?.kind else { return None };
        match &self.around.last()?.kind {
            ExprKind::Binary(BinaryOp::Arith(ArithOp::Div), _, two)
                if *op == ArithOp::Add && two.kind == ExprKind::Int(2.into()) =>
            {
                let (a, b) = (self.printer.at(left, FACTOR), self.printer.at(right, FACTOR));
                Some(format!("{a} + ({b} - {a}) / 2"))
            }
            ExprKind::Cast(_, wider)
                if wider.bits() > self.int_type().bits() && (*op != ArithOp::Sub || wider.is_signed()) =>
            {
                let widen = |operand| format!("{} as {}", self.printer.at(operand, print::POSTFIX), wider.name());
                Some(format!("{} {} {}", widen(left), print::spelling(BinaryOp::Arith(*op)).0, widen(right)))
            }
            _ => None,
        }
    }

    fn against_overflow(&self, origin: Origin, violation: Option<&Violation>) -> Option<String> {
        let bound = self.overflow_bound(violation)?;
        let &ExprKind::Binary(BinaryOp::Arith(op), ref left, ref right) = &self.expr?.kind else {
            return Some(self.establish(origin, &bound));
        };
        if let Some(advice) =
            (origin != Origin::Input && op == ArithOp::Add).then(|| self.bound_on_total(left, right)).flatten()
        {
            return Some(advice);
        }
        let stem = match op {
            ArithOp::Add => "add",
            ArithOp::Sub => "sub",
            ArithOp::Mul => "mul",
            ArithOp::Div | ArithOp::Rem => "div",
        };
        Some(match self.safer_form() {
            Some(rewrite) => format!(
                "write `{rewrite}`, or {}",
                self.establish(origin, &bound).trim_end_matches(", or test it first")
            ),
            None if origin == Origin::State => self.establish(origin, &bound),
            None if self.mentions_only_parameters() => format!("add {} to req, or use `checked_{stem}`", quote(&bound)),
            None => format!("make sure that {}, or use `checked_{stem}`", quote(&bound)),
        })
    }

    /// For `total + step` in a counting loop that writes `total`.
    fn bound_on_total(&self, total: &Expr, step: &Expr) -> Option<String> {
        let the_loop = self.loops_around().next()?;
        let Counting { counter, end } = self.counting(the_loop)?;
        loop_writes(the_loop, self.unit.subject.locals(), self.definitions).get(&total.place_root()?)?;
        let most = match &step.kind {
            ExprKind::Int(one) if one.is_one() => String::new(),
            ExprKind::Int(_) | ExprKind::Const(..) => format!(" * {}", self.printer.expr(step)),
            ExprKind::Cast(narrow, _) => format!(" * {}::MAX", narrow.ty.as_int()?.name()),
            _ => format!(
                " * {}",
                range(step, None)
                    .map(|(_, most)| most)
                    .filter(|most| self.int_type().highest().is_some_and(|highest| *most < highest))?
            ),
        };
        let invariant = format!("{} <= {counter}{most}", self.printer.expr(total));
        let limit = quote(&format!("{}{most} <= {}::MAX", self.printer.at(end, FACTOR), self.int_type().name()));
        Some(match (self.has_invariant(the_loop, &invariant), most.is_empty()) {
            _ if self.printer.expr(total) == counter => return None,
            (true, _) => format!("bound the number of rounds in req, so that {limit}"),
            (false, true) => format!("add `inv {invariant}`"),
            (false, false) => format!("add `inv {invariant}`, and see that req gives {limit}"),
        })
    }

    fn counting(&self, the_loop: &'a Loop) -> Option<Counting<'a>> {
        let name = |local: LocalId| self.unit.subject.locals()[local.index()].name.as_str();
        let mut condition = match &the_loop.head {
            LoopHead::For { counter, to, .. } => return Some(Counting { counter: name(*counter), end: to }),
            LoopHead::While(condition) => condition,
            LoopHead::Forever => return None,
        };
        while let ExprKind::Binary(BinaryOp::Logic(LogicOp::And), first, _) = &condition.kind {
            condition = first;
        }
        let ExprKind::Binary(BinaryOp::Compare(CompareOp::Lt | CompareOp::Ne), counter, end) = &condition.kind else {
            return None;
        };
        let ExprKind::Local(counter) = counter.kind else { return None };
        Some(Counting { counter: name(counter), end })
    }

    fn has_invariant(&self, the_loop: &Loop, text: &str) -> bool {
        the_loop.invariants.iter().any(|invariant| self.printer.expr(&invariant.expr).contains(text))
    }

    /// What to add to the last annotation that the witness went through.
    fn strengthening(&self, chosen: &[Chosen], invariants: Invariants) -> Option<String> {
        let body = &self.unit.subject.body()?.expr;
        let source = chosen.iter().rev().find_map(|chosen| {
            body.path_to(chosen.choice.site)?
                .pop()
                .filter(|source| !matches!(&source.kind, ExprKind::Call(name, _) if name.contains("::")))
        })?;
        if let ExprKind::Call(callee, _) = &source.kind {
            return Some(format!(
                "strengthen the `ens` of `{callee}`, which allows this outcome: a caller never sees the body"
            ));
        }
        Some(add_invariants(&invariants(source.id)).unwrap_or_else(|| {
            "strengthen the loop's invariants, which allow this state: they are all that is known of what it writes"
                .into()
        }))
    }

    fn better_measure(&self) -> Option<String> {
        if !self.is_loop_measure() {
            return Some("guard the call, or choose a `dec` that every recursive call makes smaller; a tuple is compared part by part".into());
        }
        let Counting { counter, end } = self.counting(self.loops_around().next()?)?;
        let gap = format!("{} - {counter}", self.printer.at(end, TERM));
        Some(if self.printer.expr(self.expr?) == gap {
            format!("see that every round, `continue` included, advances `{counter}`")
        } else {
            format!("write `dec {gap}`")
        })
    }
}

fn add_invariants(invariants: &[String]) -> Option<String> {
    let clauses: Vec<String> = invariants.iter().map(|text| format!("`inv {text}`")).collect();
    (!clauses.is_empty()).then(|| format!("add {}", clauses.join(" and ")))
}
