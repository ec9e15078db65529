//! Rules that suggest a next move: the missing bound, the form that cannot overflow, the invariant that `ens` implies.

use super::message::{Site, quote};
use crate::{
    ObligationKind, Origin, Value,
    builtin::Builtin,
    interp::{Chosen, Violation},
    ir::{
        ArithOp, BinaryOp, CompareOp, Domain, Expr, ExprKind, Int, LocalId, LogicOp, Loop, LoopHead, QuantifierKind,
        Stmt,
    },
    places::loop_writes,
    print::{self, COMPARED, FACTOR, Printer, TERM},
};

/// A loop that counts up: `for i in a..b`, or `while i < b`.
struct Counting<'a> {
    counter: &'a str,
    end: &'a Expr,
}

impl<'a> Site<'a> {
    pub(super) fn move_for_budget(&self) -> String {
        "help the solver with an `assert` of a step on the way or with a lemma, or raise `--budget`".to_owned()
    }

    pub(super) fn suggested_move(
        &self,
        origin: Origin,
        violation: Option<&Violation>,
        chosen: &[Chosen],
    ) -> Option<String> {
        let evidence = violation.map(|violation| &violation.evidence);
        if evidence.is_some_and(|evidence| evidence.unspecified.is_some()) {
            return Some("guard that part of the clause, as in `i < xs.len() ==> ..`, or state the bound that rules the case out".into());
        }
        let is_below = evidence.and_then(|e| e.values.first()).is_some_and(|(.., value)| *value < Value::int(0));
        let about_state = if origin == Origin::Input { None } else { self.strengthening(chosen) };
        match self.obligation.kind {
            ObligationKind::Overflow => self.against_overflow(origin, is_below),
            ObligationKind::Division | ObligationKind::Shift | ObligationKind::Bounds => Some(self.establish(origin, &self.missing_bound()?)),
            ObligationKind::Requires => {
                let bound = self.missing_requirement(violation);
                bound.map(|bound| self.establish(origin, &bound)).or(about_state)
            }
            ObligationKind::Ensures | ObligationKind::Assert | ObligationKind::InvariantStep | ObligationKind::TypeInvariant => {
                about_state.or_else(|| self.without_witness(origin))
            }
            ObligationKind::InvariantEntry => about_state.or(Some(
                "make it true before the loop, or weaken it: it must hold before the first round, even if there is none".into(),
            )),
            ObligationKind::Decreases => about_state.or_else(|| self.better_measure()),
            ObligationKind::Law if origin == Origin::Input => None,
            ObligationKind::Law => Some("with a loop or recursion a law is proved from the contract: make `ens` determine the result".into()),
        }
    }

    fn without_witness(&self, origin: Origin) -> Option<String> {
        (origin == Origin::None).then(|| {
            "no counterexample was found, so this may be true: `assert` the instance that the proof needs, or call a lemma".into()
        })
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
            None => callee.requires.first()?,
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

    fn against_overflow(&self, origin: Origin, is_below: bool) -> Option<String> {
        let (expr, ty) = (self.expr?, self.int_type());
        let (name, whole) = (ty.name(), self.printer.at(expr, COMPARED));
        let (op, left, right) = match &expr.kind {
            ExprKind::Binary(BinaryOp::Arith(op), left, right) => (*op, left, right),
            ExprKind::Unary(_, operand) if ty.is_signed() => {
                return Some(self.establish(origin, &format!("{} != {name}::MIN", self.printer.at(operand, COMPARED))));
            }
            _ => return None,
        };
        let (a, b) = (self.printer.at(left, FACTOR), self.printer.at(right, FACTOR));
        let bound = match op {
            ArithOp::Div | ArithOp::Rem => format!("{a} != {name}::MIN || {b} != -1"),
            ArithOp::Sub if !ty.is_signed() => format!("{b} <= {}", self.printer.at(left, TERM)),
            _ if is_below => format!("{whole} >= {name}::MIN"),
            _ => format!("{whole} <= {name}::MAX"),
        };
        let rewrite = match self.around.last().map(|outer| &outer.kind) {
            Some(ExprKind::Binary(BinaryOp::Arith(ArithOp::Div), _, two))
                if op == ArithOp::Add && two.kind == ExprKind::Int(2.into()) =>
            {
                Some(format!("{a} + ({b} - {a}) / 2"))
            }
            Some(ExprKind::Cast(_, wider)) if wider.bits() > ty.bits() && (op != ArithOp::Sub || wider.is_signed()) => {
                let widen = |operand| format!("{} as {}", self.printer.at(operand, print::POSTFIX), wider.name());
                Some(format!("{} {} {}", widen(left), print::spelling(BinaryOp::Arith(op)).0, widen(right)))
            }
            _ => None,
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
        Some(match rewrite {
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
                greatest(step).filter(|most| self.int_type().highest().is_some_and(|highest| *most < highest))?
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
    fn strengthening(&self, chosen: &[Chosen]) -> Option<String> {
        let body = &self.unit.subject.body()?.expr;
        let source = chosen.iter().rev().find_map(|chosen| {
            body.path_to(chosen.choice.site)?
                .pop()
                .filter(|source| !matches!(&source.kind, ExprKind::Call(name, _) if name.contains("::")))
        })?;
        let the_loop = match &source.kind {
            ExprKind::Call(callee, _) => {
                return Some(format!(
                    "strengthen the `ens` of `{callee}`, which allows this outcome: a caller never sees the body"
                ));
            }
            ExprKind::Loop(the_loop) => the_loop,
            _ => return None,
        };
        let counting = self.counting(the_loop);
        let bound = counting.as_ref().filter(|_| matches!(the_loop.head, LoopHead::While(_)));
        let bound = bound.map(|Counting { counter, end }| format!("{counter} <= {}", self.printer.at(end, COMPARED)));
        let implied = counting.and_then(|counting| self.invariant_from_ens(&counting));
        let missing: Vec<String> = bound
            .into_iter()
            .chain(implied)
            .filter(|text| !self.has_invariant(the_loop, text))
            .map(|text| format!("`inv {text}`"))
            .collect();
        Some(match missing[..] {
            [] => {
                "strengthen the loop's invariants, which allow this state: they are all that is known of what it writes"
                    .into()
            }
            _ => format!("add {}", missing.join(" and ")),
        })
    }

    /// The failing `ens`, said of the part that the loop has done.
    fn invariant_from_ens(&self, Counting { counter, end }: &Counting) -> Option<String> {
        let (contract, clause) = (self.unit.subject.contract()?, self.expr.filter(|_| self.is_in_ens())?);
        let ExprKind::Block(statements, tail) = &self.unit.subject.body()?.expr.kind else { return None };
        let returned = tail.as_deref().or_else(|| match statements.last() {
            Some(Stmt::Expr(Expr { kind: ExprKind::Return(value), .. })) => value.as_deref(),
            _ => None,
        });
        let mentions_result = clause.any(|part| part.kind == ExprKind::Local(contract.result()));
        let returned = returned.filter(|returned| returned.place_root().is_some());
        if (mentions_result && returned.is_none())
            || clause.any(|part| matches!(part.kind, ExprKind::Match(..) | ExprKind::Block(..)))
        {
            return None;
        }
        let end_text = self.printer.expr(end);
        let sequence = end_text.strip_suffix(".len()");
        let is_it = |expr: &Expr| {
            let text = self.printer.expr(expr);
            sequence.is_some_and(|sequence| text == sequence || text == format!("old({sequence})"))
        };
        let rewrite = |part: &Expr| -> Option<(String, print::Level)> {
            let text = match &part.kind {
                ExprKind::Local(local) if *local == contract.result() => {
                    return returned.map(|value| self.printer.form(value));
                }
                ExprKind::Builtin(Builtin::Len | Builtin::StringLen, args) if is_it(&args[0]) => counter.to_string(),
                ExprKind::Index(base, _) if is_it(base) => self.printer.expr(part),
                ExprKind::Quantifier(all) if all.kind == QuantifierKind::Forall && !mentions_result => {
                    match &all.domain {
                        Domain::Elements(over) if is_it(over) => {
                            let binder = &self.unit.subject.locals()[all.binder.index()].name;
                            format!(
                                "forall_below({}, {counter}, |{binder}| {})",
                                self.printer.expr(over),
                                self.printer.expr(&all.body)
                            )
                        }
                        _ => return None,
                    }
                }
                _ if is_it(part) => {
                    return Some((format!("&{}[..{counter}]", self.printer.expr(part)), print::FACTOR + 2));
                }
                _ if self.printer.expr(part) == end_text && !matches!(part.kind, ExprKind::Int(_)) => {
                    counter.to_string()
                }
                _ => return None,
            };
            Some((text, print::POSTFIX))
        };
        // Unless it speaks of how far the loop has got, it is just the goal, and false on entry.
        let invariant = self.printer.rewriting(&rewrite).expr(clause);
        invariant.split(|c: char| !c.is_alphanumeric() && c != '_').any(|word| word == *counter).then_some(invariant)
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

/// The most that an unsigned expression can be, by the types that its parts were widened from.
fn greatest(expr: &Expr) -> Option<Int> {
    match &expr.kind {
        ExprKind::Int(value) => Some(value.clone()),
        ExprKind::Cast(narrow, _) if narrow.ty.as_int().is_some_and(|ty| !ty.is_signed()) => greatest(narrow),
        ExprKind::Binary(BinaryOp::Arith(ArithOp::Add), a, b) => Some(greatest(a)? + greatest(b)?),
        ExprKind::Binary(BinaryOp::Arith(ArithOp::Mul), a, b) => Some(greatest(a)? * greatest(b)?),
        _ => expr.ty.as_int()?.highest(),
    }
}
