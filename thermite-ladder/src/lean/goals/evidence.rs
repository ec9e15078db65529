//! What plainly holds where a spec is evaluated. It spares Lean the cases that cannot arise, such as an index out of bounds.

use super::Translator;
use crate::{
    ir::{Int, Ty},
    lean::{
        logic::{Node, Op},
        shapes::Shape,
    },
};

impl Translator<'_> {
    /// For what is used only where `condition` holds.
    pub(super) fn supposing<T>(&mut self, condition: Node, translate: impl FnOnce(&mut Self) -> T) -> T {
        let known = self.known.len();
        self.known.extend(self.shapes.logic.conjuncts(condition));
        let result = translate(self);
        self.known.truncate(known);
        result
    }

    /// The test of a branch, or its outcome if that is evident.
    pub(super) fn settled(&mut self, test: Node) -> Node {
        Some(self.unless_evident(test)).filter(|outcome| matches!(*outcome, Node::TRUE | Node::FALSE)).unwrap_or(test)
    }

    /// `value` where the operation is defined, and elsewhere an unspecified function of the operands.
    pub(super) fn where_defined(
        &mut self,
        is_defined: Node,
        value: Shape,
        op: &str,
        ty: &Ty,
        operands: &[Shape],
    ) -> Shape {
        let is_defined = self.unless_evident(is_defined);
        if is_defined == Node::TRUE {
            return value;
        }
        let anything = self.shapes.unspecified(op.to_owned(), ty, operands);
        self.shapes.choose(is_defined, &value, &anything)
    }

    /// A condition, less the conjuncts that are known or that follow from intervals. Never for a claim, which it is
    /// Lean's job to check.
    pub(super) fn unless_evident(&mut self, condition: Node) -> Node {
        let mut open = Vec::new();
        for conjunct in self.shapes.logic.conjuncts(condition) {
            let opposite = self.shapes.logic.not(conjunct);
            if self.is_evident(opposite) {
                return Node::FALSE;
            }
            open.extend((!self.is_evident(conjunct)).then_some(conjunct));
        }
        self.shapes.logic.all(open)
    }

    fn is_evident(&self, formula: Node) -> bool {
        let logic = &self.shapes.logic;
        let args = logic.args(formula);
        let gap = |low: Node, high: Node| Some(logic.interval(high).low.as_ref()? - logic.interval(low).high.as_ref()?);
        let by_shape = match logic.op(formula) {
            Op::Le => {
                let is_below = |limit: &Int| self.known_limits(args[0]).any(|most| most <= *limit);
                gap(args[0], args[1]).is_some_and(|gap| gap >= Int::ZERO) || logic.as_int(args[1]).is_some_and(is_below)
            }
            Op::Not => match (logic.op(args[0]), logic.args(args[0])) {
                (Op::Le, &[high, low]) => gap(low, high).is_some_and(|gap| gap > Int::ZERO),
                (Op::Eq, &[value, constant]) if logic.as_int(constant).is_some() => {
                    let is_another = |known: &Node| match (logic.op(*known), logic.args(*known)) {
                        (Op::Eq, &[same, other]) => same == value && other != constant && logic.as_int(other).is_some(),
                        _ => false,
                    };
                    gap(constant, value).is_some_and(|gap| gap > Int::ZERO) || self.known.iter().any(is_another)
                }
                _ => false,
            },
            _ => false,
        };
        by_shape || self.known.contains(&formula)
    }

    /// Constants that the path has shown a value not to exceed.
    fn known_limits(&self, value: Node) -> impl Iterator<Item = Int> {
        let logic = &self.shapes.logic;
        self.known.iter().filter_map(move |&known| {
            let is_denied = *logic.op(known) == Op::Not;
            let atom = if is_denied { logic.args(known)[0] } else { known };
            match (logic.op(atom), logic.args(atom), is_denied) {
                (Op::Le, &[low, high], false) if low == value => logic.as_int(high).cloned(),
                (Op::Le, &[high, low], true) if low == value => logic.as_int(high).map(|high| high - Int::ONE),
                _ => None,
            }
        })
    }
}
