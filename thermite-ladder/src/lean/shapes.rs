//! Values of every type, taken apart into integers and formulas.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::logic::{Logic, Nature, Node, Symbol};
use crate::{
    ir::{CompareOp, Definitions, IntTy, Ty, Value},
    verify::term::Interval,
};

/// A quantifier over a constant range is spelt out while that makes no more than so many copies of a formula.
const MAX_COPIES: u64 = 128;
const MAX_NODES: usize = 400_000;

pub(super) const MAPS: &str = "it speaks of a `Map`";

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Shape {
    Scalar(Node),
    Data(Rc<Data>),
    Seq(Rc<Seq>),
    /// A map or a recursive value, as a number that no other value of its type has. A recursive value's parts are
    /// functions of that number.
    Numbered(Node, Ty),
}

/// A tuple, a struct or an enum.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Data {
    pub(super) tag: Node,
    /// `None` for a variant that it cannot be.
    pub(super) variants: Vec<Option<Vec<Shape>>>,
}

/// The values of `element` as `index` goes through `length` integers from `start`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Seq {
    pub(super) start: Node,
    pub(super) length: Node,
    pub(super) index: Node,
    pub(super) element: Shape,
}

impl Shape {
    pub(super) fn node(&self) -> Node {
        let Shape::Scalar(node) = self else { panic!("{self:?} is not a scalar") };
        *node
    }

    pub(super) fn seq(&self) -> &Seq {
        let Shape::Seq(seq) = self else { panic!("{self:?} is not a sequence") };
        seq
    }
}

/// How much is known of an unknown value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Trust {
    Nothing(Nature),
    /// Its integers lie in their types.
    Fits,
    /// Its lengths are possible too. Its struct invariants are for the caller to assume.
    Valid,
}

/// Gives out the symbols of one unknown value. The same family always gives the same symbols.
struct SymbolSupply {
    family: usize,
    next: usize,
    trust: Trust,
}

/// What a family of symbols stands for, if it is to be found again.
#[derive(PartialEq, Eq, Hash)]
enum Family {
    PartsOf(Ty),
    Unspecified(String, Ty, Vec<Shape>),
}

pub(super) struct Shapes<'a> {
    pub(super) logic: Logic,
    pub(super) definitions: &'a Definitions,
    symbols: Vec<Vec<usize>>,
    families: FxHashMap<Family, usize>,
    /// How many copies the open quantifiers are making of the formula in hand.
    copies: u64,
    steps: usize,
}

/// The values of a quantifier's variable.
pub(super) enum Instances {
    Each(Vec<Node>),
    Variable(Node),
}

impl<'a> Shapes<'a> {
    pub(super) fn new(definitions: &'a Definitions) -> Shapes<'a> {
        let (symbols, families) = Default::default();
        Shapes { logic: Logic::new(), definitions, symbols, families, copies: 1, steps: 0 }
    }

    /// Counts a step. Once this holds, what is built is thrown away, so it need only be built quickly.
    pub(super) fn is_too_large(&mut self) -> bool {
        self.steps += 1;
        self.logic.count() > MAX_NODES || self.steps > 10 * MAX_NODES
    }

    /// An unknown value that may vary with `args`.
    pub(super) fn fresh(&mut self, ty: &Ty, trust: Trust, args: &[Node]) -> Shape {
        self.symbols.push(Vec::new());
        self.build(ty, &mut SymbolSupply { family: self.symbols.len() - 1, next: 0, trust }, args)
    }

    pub(super) fn beyond(&mut self, ty: &Ty, reason: &'static str) -> Shape {
        self.fresh(ty, Trust::Nothing(Nature::Beyond(reason)), &[])
    }

    pub(super) fn is_beyond(&self, shape: &Shape) -> bool {
        let is_beyond = |node: Node| self.logic.traits(node).beyond.is_some();
        match shape {
            Shape::Scalar(node) | Shape::Numbered(node, _) => is_beyond(*node),
            Shape::Data(data) => {
                is_beyond(data.tag) || data.variants.iter().flatten().flatten().any(|it| self.is_beyond(it))
            }
            Shape::Seq(seq) => is_beyond(seq.length) || self.is_beyond(&seq.element),
        }
    }

    /// What an operation gives where it is not defined: anything, but the same on the same operands.
    pub(super) fn unspecified(&mut self, operation: String, ty: &Ty, operands: &[Shape]) -> Shape {
        let (mut args, mut free, mut rest) = (Vec::new(), Vec::new(), Vec::new());
        for operand in operands {
            match operand {
                Shape::Scalar(node) if !self.logic.is_formula(*node) => args.push(*node),
                _ => {
                    self.free_in(operand, &mut free);
                    rest.push(operand.clone());
                }
            }
        }
        args.extend(free);
        let family = self.family(Family::Unspecified(operation, ty.peeled().clone(), rest));
        self.build(ty, &mut SymbolSupply { family, next: 0, trust: Trust::Nothing(Nature::Unspecified) }, &args)
    }

    fn family(&mut self, family: Family) -> usize {
        *self.families.entry(family).or_insert_with(|| {
            self.symbols.push(Vec::new());
            self.symbols.len() - 1
        })
    }

    fn free_in(&self, shape: &Shape, found: &mut Vec<Node>) {
        let mut own = |node: Node| {
            let new: Vec<Node> = self.logic.free(node).iter().copied().filter(|free| !found.contains(free)).collect();
            found.extend(new);
        };
        match shape {
            Shape::Scalar(node) | Shape::Numbered(node, _) => own(*node),
            Shape::Data(data) => {
                own(data.tag);
                data.variants.iter().flatten().flatten().for_each(|field| self.free_in(field, found));
            }
            Shape::Seq(seq) => {
                [seq.start, seq.length].into_iter().for_each(own);
                self.free_in(&seq.element, found);
                found.retain(|&variable| variable != seq.index);
            }
        }
    }

    fn leaf(&mut self, source: &mut SymbolSupply, range: Option<Interval>, args: &[Node]) -> Node {
        let family = &mut self.symbols[source.family];
        if source.next == family.len() {
            let nature = if let Trust::Nothing(nature) = source.trust { nature } else { Nature::Plain };
            family.push(self.logic.symbols.len());
            self.logic.symbols.push(Symbol { range, nature, name: None });
        }
        source.next += 1;
        self.logic.unknown(family[source.next - 1], args)
    }

    fn build(&mut self, ty: &Ty, source: &mut SymbolSupply, args: &[Node]) -> Shape {
        let (ty, trust) = (ty.peeled(), source.trust);
        match ty {
            Ty::Bool => Shape::Scalar(self.leaf(source, None, args)),
            Ty::Param(_) => Shape::Scalar(self.leaf(source, Some(Interval::ALL), args)),
            Ty::Int(int) => {
                let range = if let Trust::Nothing(_) = trust { Interval::ALL } else { Interval::of(*int) };
                Shape::Scalar(self.leaf(source, Some(range), args))
            }
            Ty::Slice(_) | Ty::Array(..) | Ty::Vec(_) | Ty::String => {
                let length = match (trust, ty) {
                    (Trust::Valid, Ty::Array(_, count)) => self.logic.int(*count),
                    (Trust::Valid, _) => self.leaf(source, Some(Interval::of(IntTy::Usize)), args),
                    _ => self.leaf(source, Some(Interval::NATURAL), args),
                };
                let index = self.logic.variable(Interval::ALL);
                let element = self.build(ty.element().expect("a sequence"), source, &[args, &[index]].concat());
                Shape::Seq(Rc::new(Seq { start: Node::ZERO, length, index, element }))
            }
            _ if matches!(ty, Ty::Map(..)) || self.definitions.is_recursive(ty) || self.is_too_large() => {
                // The parts of a numbered value are taken to be valid, so no other kind may be reasoned about.
                let reason = if let Ty::Map(..) = ty { MAPS } else { "it speaks of a recursive type" };
                if trust != Trust::Valid && !matches!(trust, Trust::Nothing(Nature::Beyond(_))) {
                    source.trust = Trust::Nothing(Nature::Beyond(reason));
                }
                let number = self.leaf(source, Some(Interval::ALL), args);
                source.trust = trust;
                Shape::Numbered(number, ty.clone())
            }
            _ => Shape::Data(self.build_data(ty, source, args)),
        }
    }

    fn build_data(&mut self, ty: &Ty, source: &mut SymbolSupply, args: &[Node]) -> Rc<Data> {
        let types = self.definitions.variants(ty);
        let tag = match types.len() {
            0 | 1 => Node::ZERO,
            2 => {
                let is_second = self.leaf(source, None, args);
                self.logic.ite(is_second, Node::ONE, Node::ZERO)
            }
            count => self.leaf(source, Some(Interval::new(0, count - 1)), args),
        };
        let variants = types.iter().map(|fields| Some(fields.iter().map(|ty| self.build(ty, source, args)).collect()));
        Rc::new(Data { tag, variants: variants.collect() })
    }

    pub(super) fn data(&mut self, shape: &Shape) -> Rc<Data> {
        match shape {
            Shape::Data(data) => data.clone(),
            Shape::Numbered(number, ty) => {
                let family = self.family(Family::PartsOf(ty.clone()));
                self.build_data(ty, &mut SymbolSupply { family, next: 0, trust: Trust::Valid }, &[*number])
            }
            Shape::Scalar(_) | Shape::Seq(_) => panic!("{shape:?} has no variants"),
        }
    }

    pub(super) fn fields(&mut self, record: &Shape) -> Vec<Shape> {
        self.data(record).variants[0].clone().expect("a tuple or a struct")
    }

    pub(super) fn is(&mut self, data: &Data, variant: u32) -> Node {
        let number = self.logic.int(variant);
        if data.variants[variant as usize].is_some() { self.logic.eq(data.tag, number) } else { Node::FALSE }
    }

    pub(super) fn construct(&mut self, ty: &Ty, variant: u32, fields: Vec<Shape>) -> Shape {
        let mut variants = vec![None; self.definitions.variants(ty).len()];
        variants[variant as usize] = Some(fields);
        Shape::Data(Rc::new(Data { tag: self.logic.int(variant), variants }))
    }

    pub(super) fn constant(&mut self, value: &Value, ty: &Ty) -> Shape {
        match value {
            Value::Bool(value) => Shape::Scalar(Logic::bool(*value)),
            Value::Int(value) => Shape::Scalar(self.logic.int(value.clone())),
            Value::Data(variant, fields) => {
                let types = self.definitions.variants(ty).swap_remove(*variant as usize);
                let fields = fields.iter().zip(&types).map(|(field, ty)| self.constant(field, ty)).collect();
                self.construct(ty, *variant, fields)
            }
            Value::Seq(elements) => {
                let ty = ty.element().expect("a sequence");
                let elements: Vec<Shape> = elements.iter().map(|element| self.constant(element, ty)).collect();
                self.literal(ty, &elements)
            }
            Value::Map(_) => self.fresh(ty, Trust::Valid, &[]),
        }
    }

    /// A sequence whose element at each index from zero is what `element` makes of it.
    pub(super) fn tabulate(&mut self, length: Node, element: impl FnOnce(&mut Self, Node) -> Shape) -> Shape {
        let index = self.logic.variable(Interval::ALL);
        Shape::Seq(Rc::new(Seq { start: Node::ZERO, length, index, element: element(self, index) }))
    }

    pub(super) fn literal(&mut self, element_ty: &Ty, elements: &[Shape]) -> Shape {
        let length = self.logic.int(elements.len());
        self.tabulate(length, |shapes, index| match elements {
            // Never read, so any valid value will do.
            [] => shapes.fresh(element_ty, Trust::Valid, &[]),
            _ => shapes.pick(index, 0, elements),
        })
    }

    fn pick(&mut self, index: Node, first: usize, elements: &[Shape]) -> Shape {
        if let [only] = elements {
            return only.clone();
        }
        let (front, back) = elements.split_at(elements.len() / 2);
        let cut = self.logic.int(first + front.len());
        let is_front = self.logic.lt(index, cut);
        let (front, back) = (self.pick(index, first, front), self.pick(index, first + front.len(), back));
        self.choose(is_front, &front, &back)
    }

    /// For use only where the index is in bounds.
    pub(super) fn element(&mut self, seq: &Seq, index: Node) -> Shape {
        let absolute = self.logic.add(seq.start, index);
        self.at(seq, absolute)
    }

    /// As `element`, counting from where the sequence was cut out of.
    pub(super) fn at(&mut self, seq: &Seq, absolute: Node) -> Shape {
        self.substitute(&seq.element, seq.index, &mut FxHashMap::from_iter([(seq.index, absolute)]))
    }

    fn substitute(&mut self, shape: &Shape, variable: Node, done: &mut FxHashMap<Node, Node>) -> Shape {
        match shape {
            _ if self.is_too_large() => shape.clone(),
            Shape::Scalar(node) => Shape::Scalar(self.logic.substitute(*node, variable, done)),
            Shape::Numbered(node, ty) => Shape::Numbered(self.logic.substitute(*node, variable, done), ty.clone()),
            Shape::Data(data) => {
                let mut replace =
                    |fields: &Vec<Shape>| fields.iter().map(|field| self.substitute(field, variable, done)).collect();
                let variants = data.variants.iter().map(|fields| fields.as_ref().map(&mut replace)).collect();
                Shape::Data(Rc::new(Data { tag: self.logic.substitute(data.tag, variable, done), variants }))
            }
            Shape::Seq(seq) => {
                let [start, length] = [seq.start, seq.length].map(|node| self.logic.substitute(node, variable, done));
                let is_shadowed = seq.index == variable;
                let element =
                    if is_shadowed { seq.element.clone() } else { self.substitute(&seq.element, variable, done) };
                Shape::Seq(Rc::new(Seq { start, length, index: seq.index, element }))
            }
        }
    }

    pub(super) fn window(&mut self, seq: &Seq, from: Node, to: Node) -> Shape {
        Shape::Seq(Rc::new(Seq {
            start: self.logic.add(seq.start, from),
            length: self.logic.sub(to, from),
            ..seq.clone()
        }))
    }

    pub(super) fn update(&mut self, seq: &Seq, position: Node, value: &Shape) -> Shape {
        self.tabulate(seq.length, |shapes, index| {
            let (is_there, old) = (shapes.logic.eq(index, position), shapes.element(seq, index));
            shapes.choose(is_there, value, &old)
        })
    }

    pub(super) fn concat(&mut self, front: &Seq, back: &Seq) -> Shape {
        if back.length == Node::ZERO {
            return Shape::Seq(front.clone().into());
        }
        let length = self.logic.add(front.length, back.length);
        self.tabulate(length, |shapes, index| {
            let (is_front, further) = (shapes.logic.lt(index, front.length), shapes.logic.sub(index, front.length));
            let (early, late) = (shapes.element(front, index), shapes.element(back, further));
            shapes.choose(is_front, &early, &late)
        })
    }

    pub(super) fn choose(&mut self, condition: Node, then: &Shape, otherwise: &Shape) -> Shape {
        match (then, otherwise) {
            _ if condition == Node::FALSE => otherwise.clone(),
            _ if condition == Node::TRUE || then == otherwise || self.is_too_large() => then.clone(),
            (Shape::Scalar(a), Shape::Scalar(b)) => Shape::Scalar(self.logic.ite(condition, *a, *b)),
            (Shape::Numbered(a, ty), Shape::Numbered(b, _)) => {
                Shape::Numbered(self.logic.ite(condition, *a, *b), ty.clone())
            }
            (Shape::Seq(a), Shape::Seq(b)) => {
                let length = self.logic.ite(condition, a.length, b.length);
                self.tabulate(length, |shapes, index| {
                    let (a, b) = (shapes.element(a, index), shapes.element(b, index));
                    shapes.choose(condition, &a, &b)
                })
            }
            _ => {
                let (a, b) = (self.data(then), self.data(otherwise));
                let variants = a.variants.iter().zip(&b.variants).map(|pair| match pair {
                    (Some(a), Some(b)) => Some(a.iter().zip(b).map(|(a, b)| self.choose(condition, a, b)).collect()),
                    (only, None) | (None, only) => only.clone(),
                });
                let variants = variants.collect();
                Shape::Data(Rc::new(Data { tag: self.logic.ite(condition, a.tag, b.tag), variants }))
            }
        }
    }

    /// Opens a quantifier, which [`Shapes::close`] must end.
    pub(super) fn open(&mut self, from: Node, to: Node) -> Instances {
        let ends = self.logic.as_int(from).cloned().zip(self.logic.as_int(to));
        let count = ends.as_ref().and_then(|(from, to)| u64::try_from((*to - from).max(0.into())).ok());
        if let (Some((first, _)), Some(count)) = (ends, count.filter(|&count| count <= MAX_COPIES / self.copies)) {
            self.copies *= count.max(1);
            return Instances::Each((0..count).map(|offset| self.logic.int(&first + offset)).collect());
        }
        let (low, high) = (self.logic.interval(from).low.clone(), self.logic.interval(to).high.clone());
        Instances::Variable(self.logic.variable(Interval { low, high }))
    }

    pub(super) fn close(&mut self, instances: &Instances, from: Node, to: Node, bodies: Vec<Node>) -> Node {
        let body = self.logic.all(bodies);
        match instances {
            Instances::Each(values) => {
                self.copies /= (values.len() as u64).max(1);
                body
            }
            Instances::Variable(variable) => self.logic.forall(*variable, from, to, body),
        }
    }

    pub(super) fn forall(&mut self, from: Node, to: Node, mut body: impl FnMut(&mut Self, Node) -> Node) -> Node {
        let instances = self.open(from, to);
        let bodies = instances.values().iter().map(|&value| body(self, value)).collect();
        self.close(&instances, from, to, bodies)
    }

    /// The absolute index of the first element, and the one after the last.
    pub(super) fn extent(&mut self, seq: &Seq) -> (Node, Node) {
        (seq.start, self.logic.add(seq.start, seq.length))
    }

    pub(super) fn for_elements(&mut self, seq: &Seq, mut test: impl FnMut(&mut Self, Node, Shape) -> Node) -> Node {
        let (from, to) = self.extent(seq);
        self.forall(from, to, |shapes, absolute| {
            let element = shapes.at(seq, absolute);
            test(shapes, absolute, element)
        })
    }

    pub(super) fn equal(&mut self, a: &Shape, b: &Shape) -> Node {
        match (a, b) {
            _ if a == b || self.is_too_large() => Node::TRUE,
            (Shape::Scalar(a), Shape::Scalar(b)) | (Shape::Numbered(a, _), Shape::Numbered(b, _)) => {
                self.logic.eq(*a, *b)
            }
            (Shape::Seq(a), Shape::Seq(b)) => self.equal_sequences(a, b),
            _ => {
                let (a, b) = (self.data(a), self.data(b));
                let mut conditions = vec![self.logic.eq(a.tag, b.tag)];
                for (variant, pair) in (0..).zip(a.variants.iter().zip(&b.variants)) {
                    if let (Some(left), Some(right)) = pair {
                        let fields: Vec<Node> = left.iter().zip(right).map(|(a, b)| self.equal(a, b)).collect();
                        let is_known = self.logic.as_int(b.tag).is_some();
                        let is_variant = self.is(if is_known { &b } else { &a }, variant);
                        let fields = self.logic.all(fields);
                        conditions.push(self.logic.implies(is_variant, fields));
                    }
                }
                self.logic.all(conditions)
            }
        }
    }

    fn equal_sequences(&mut self, a: &Seq, b: &Seq) -> Node {
        let length = if self.logic.as_int(b.length).is_some() { b.length } else { a.length };
        let agree = self.forall(Node::ZERO, length, |shapes, index| {
            let (left, right) = (shapes.element(a, index), shapes.element(b, index));
            shapes.equal(&left, &right)
        });
        let same_length = self.logic.eq(a.length, b.length);
        self.logic.all([same_length, agree])
    }

    fn less(&mut self, a: &Shape, b: &Shape) -> Node {
        match (a, b) {
            (Shape::Scalar(a), Shape::Scalar(b)) if self.logic.is_formula(*a) => self.logic.ite(*a, Node::FALSE, *b),
            (Shape::Scalar(a), Shape::Scalar(b)) => self.logic.lt(*a, *b),
            (Shape::Seq(_), _) => self.beyond(&Ty::Bool, "it orders sequences").node(),
            _ if self.data(a).variants.len() > 1 => self.beyond(&Ty::Bool, "it orders enums").node(),
            _ => {
                let pairs = self.fields(a).into_iter().zip(self.fields(b));
                pairs.rev().fold(Node::FALSE, |later, (a, b)| {
                    let (is_less, is_equal) = (self.less(&a, &b), self.equal(&a, &b));
                    let is_less_later = self.logic.all([is_equal, later]);
                    self.logic.any([is_less, is_less_later])
                })
            }
        }
    }

    pub(super) fn compare(&mut self, op: CompareOp, a: &Shape, b: &Shape) -> Node {
        let formula = match op {
            CompareOp::Eq | CompareOp::Ne => self.equal(a, b),
            CompareOp::Lt | CompareOp::Ge => self.less(a, b),
            CompareOp::Gt | CompareOp::Le => self.less(b, a),
        };
        if matches!(op, CompareOp::Eq | CompareOp::Lt | CompareOp::Gt) { formula } else { self.logic.not(formula) }
    }
}

impl Instances {
    pub(super) fn values(&self) -> &[Node] {
        match self {
            Instances::Each(values) => values,
            Instances::Variable(variable) => std::slice::from_ref(variable),
        }
    }
}
