//! The contract of each row of [`Builtin`], as terms.

use super::{Encoder, Meaning, Unspecified, machine_type};
use crate::{
    ir::{ArithOp, Expr, Int, IntTy, ObligationKind, Ty, Value, builtin::Builtin, width},
    verify::term::{Func, Interval, Sort, Term},
};

pub(crate) struct Applied {
    /// What a body must prove. The rest is for use only where it holds.
    pub(crate) needs: Option<(ObligationKind, Term)>,
    pub(crate) result: Term,
    /// The receiver afterwards, if it is written.
    pub(crate) receiver: Option<Term>,
}

impl Encoder<'_> {
    pub(super) fn spec_builtin(
        &mut self,
        builtin: Builtin,
        call: &Expr,
        exprs: &[Expr],
        args: &[Term],
        tag: Option<IntTy>,
    ) -> Term {
        match builtin {
            Builtin::ByteAt => self.terms.read(args[0], args[1]),
            Builtin::Last => {
                let length = self.terms.len(args[0]);
                let last = self.terms.offset(length, -1);
                self.terms.read(args[0], last)
            }
            Builtin::Contains => {
                let ty = &exprs[1].ty;
                let wanted = self.reduce(args[1], ty, tag);
                self.contains(args[0], |encoder, element| {
                    let element = encoder.reduce(element, ty, tag);
                    encoder.terms.equal(element, wanted)
                })
            }
            _ => {
                let Applied { needs, result, .. } = self.builtin(builtin, call, exprs, args);
                needs.map_or(result, |(_, defined)| self.partial(defined, result, Unspecified::With, args))
            }
        }
    }

    pub(crate) fn builtin(&mut self, builtin: Builtin, call: &Expr, exprs: &[Expr], args: &[Term]) -> Applied {
        use Builtin::*;
        let receiver = exprs.first().map_or(&call.ty, |receiver| &receiver.ty).peeled();
        let ty = machine_type(receiver);
        let result = match builtin {
            Min => self.terms.min(args[0], args[1]),
            Max => self.terms.max(args[0], args[1]),
            WrappingAdd => self.wrapping(ArithOp::Add, args, ty),
            WrappingSub => self.wrapping(ArithOp::Sub, args, ty),
            WrappingMul => self.wrapping(ArithOp::Mul, args, ty),
            SaturatingAdd => self.saturating(ArithOp::Add, args, ty),
            SaturatingSub => self.saturating(ArithOp::Sub, args, ty),
            SaturatingMul => self.saturating(ArithOp::Mul, args, ty),
            CheckedAdd => self.checked(ArithOp::Add, args, ty),
            CheckedSub => self.checked(ArithOp::Sub, args, ty),
            CheckedMul => self.checked(ArithOp::Mul, args, ty),
            CheckedDiv => self.checked(ArithOp::Div, args, ty),
            RotateLeft => self.terms.rotate_left(args[0], args[1], ty),
            RotateRight => {
                let backwards = self.terms.scale(args[1], -1);
                self.terms.rotate_left(args[0], backwards, ty)
            }
            CountOnes => self.terms.apply(Func::CountOnes(width(ty)), args, Sort::INT),
            TrailingZeros => self.terms.apply(Func::TrailingZeros(width(ty)), args, Sort::INT),
            BitTest => self.terms.apply(Func::BitTest, args, Sort::BOOL),
            BitSet | BitClear => {
                // A spec's receiver may have more bits, which stay.
                let low =
                    self.terms.apply(if builtin == BitSet { Func::BitSet } else { Func::BitClear }, args, Sort::INT);
                let (is_a_word, word) =
                    (self.terms.lies_in(args[0], &Interval::of(IntTy::U64)), self.terms.wrap(args[0], IntTy::U64));
                let whole = self.terms.sum([(Int::ONE, low), (Int::ONE, args[0]), (Int::NEG_ONE, word)]);
                self.terms.ite(is_a_word, low, whole)
            }
            Clone | BoxNew => args[0],
            ToString => self.text(args[0], receiver),
            Len | StringLen => self.terms.len(args[0]),
            Contains => self.contains(args[0], |encoder, element| encoder.terms.equal(element, args[1])),
            Sorted => self.sorted(args[0]),
            Disjoint => self.disjoint(args[0], args[1]),
            PermutationOf => {
                let permutation = self.func(Meaning::Permutation(self.terms.sort(args[0])));
                self.apply_defined(permutation, args, Sort::BOOL)
            }
            Concat | StringConcat => self.terms.concat(args[0], args[1]),
            VecNew | StringNew => self.array(&call.ty, &[]),
            StringFromByte | PushByte => {
                let (byte, end) = (args[args.len() - 1], self.terms.int(256));
                let needs = Some((ObligationKind::Requires, self.terms.between(Term::ZERO, byte, end)));
                let result =
                    if builtin == PushByte { self.terms.push(args[0], byte) } else { self.array(&call.ty, &[byte]) };
                return Applied { needs, result, receiver: None };
            }
            ByteAt | StringSlice | With | Last | Swap | Push | Insert | Pop | Remove => {
                return self.sequence_builtin(builtin, args[0], &args[1..]);
            }
            MapNew => self.value(&Value::Map(Default::default()), &call.ty),
            MapLen => self.terms.size(args[0]),
            MapKeys => {
                let sort = self.sort(&call.ty);
                self.terms.apply(Func::Keys, args, sort)
            }
            MapContainsKey => self.terms.has_key(args[0], args[1]),
            MapGet => self.terms.get(args[0], args[1]),
            MapWith => self.terms.put(args[0], args[1], args[2]),
            MapWithout => self.terms.apply(Func::Delete, args, self.terms.sort(args[0])),
            MapInsert => {
                let receiver = Some(self.terms.put(args[0], args[1], args[2]));
                return Applied { needs: None, result: self.terms.unit(), receiver };
            }
            MapRemove => {
                let receiver = Some(self.terms.apply(Func::Delete, args, self.terms.sort(args[0])));
                return Applied { needs: None, result: self.terms.get(args[0], args[1]), receiver };
            }
            Panic => panic!("`panic` has no value"),
        };
        Applied { needs: None, result, receiver: None }
    }

    fn sequence_builtin(&mut self, builtin: Builtin, sequence: Term, args: &[Term]) -> Applied {
        let terms = &mut self.terms;
        let (length, unit) = (terms.len(sequence), terms.unit());
        let (last, has_any) = (terms.offset(length, -1), terms.le(Term::ONE, length));
        let bounds = |in_bounds| Some((ObligationKind::Bounds, in_bounds));
        let (needs, result, receiver) = match builtin {
            Builtin::ByteAt => (bounds(terms.is_index(sequence, args[0])), terms.element(sequence, args[0]), None),
            Builtin::StringSlice => {
                (bounds(terms.is_range(args[0], args[1], length)), terms.window(sequence, args[0], args[1]), None)
            }
            Builtin::With => {
                (bounds(terms.is_index(sequence, args[0])), terms.update(sequence, args[0], args[1]), None)
            }
            Builtin::Push => (None, unit, Some(terms.push(sequence, args[0]))),
            Builtin::Swap => {
                let in_bounds = [terms.is_index(sequence, args[0]), terms.is_index(sequence, args[1])];
                let (first, second) = (terms.element(sequence, args[0]), terms.element(sequence, args[1]));
                let halfway = terms.update(sequence, args[0], second);
                (bounds(terms.all(in_bounds)), unit, Some(terms.update(halfway, args[1], first)))
            }
            Builtin::Insert => {
                let one = terms.literal(terms.sort(args[1]), &args[1..]);
                (
                    bounds(terms.is_range(args[0], args[0], length)),
                    unit,
                    Some(terms.splice(sequence, args[0], args[0], one)),
                )
            }
            Builtin::Remove => {
                let (removed, next) = (terms.element(sequence, args[0]), terms.offset(args[0], 1));
                let nothing = terms.literal(terms.sort(removed), &[]);
                (
                    bounds(terms.is_index(sequence, args[0])),
                    removed,
                    Some(terms.splice(sequence, args[0], next, nothing)),
                )
            }
            Builtin::Pop => {
                let (popped, rest) = (terms.element(sequence, last), terms.window(sequence, Term::ZERO, last));
                (None, terms.option(has_any, popped), Some(terms.ite(has_any, rest, sequence)))
            }
            _ => (Some((ObligationKind::Requires, has_any)), terms.element(sequence, last), None),
        };
        Applied { needs, result, receiver }
    }

    fn wrapping(&mut self, op: ArithOp, args: &[Term], ty: IntTy) -> Term {
        let exact = self.arithmetic(op, args[0], args[1]);
        self.terms.wrap(exact, ty)
    }

    fn saturating(&mut self, op: ArithOp, args: &[Term], ty: IntTy) -> Term {
        let exact = self.arithmetic(op, args[0], args[1]);
        let [lowest, highest] = [ty.lowest(), ty.highest()].map(|end| self.terms.int(end.expect("a machine type")));
        let raised = self.terms.max(exact, lowest);
        self.terms.min(raised, highest)
    }

    fn checked(&mut self, op: ArithOp, args: &[Term], ty: IntTy) -> Term {
        let (is_defined, right) = if op == ArithOp::Div { self.divisor(args[1]) } else { (Term::TRUE, args[1]) };
        let exact = self.arithmetic(op, args[0], right);
        let fits = self.terms.lies_in(exact, &Interval::of(ty));
        let is_some = self.terms.and(is_defined, fits);
        self.terms.option(is_some, exact)
    }

    fn text(&mut self, value: Term, ty: &Ty) -> Term {
        match ty {
            Ty::String => value,
            Ty::Bool => {
                let [yes, no] = ["true", "false"].map(|word| self.value(&Value::string(word.as_bytes()), &Ty::String));
                self.terms.ite(value, yes, no)
            }
            _ => {
                let string = self.sort(&Ty::String);
                self.unspecified(Unspecified::Text(ty.clone()), &[value], string)
            }
        }
    }
}
