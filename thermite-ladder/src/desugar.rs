//! The desugared form: specs in few shapes. Patterns, `@bv` tags, schemes and the derived built-ins get their meaning
//! here, once, for the obligations, the checks at run time and the exports. Only the interpreter reads them itself.
//!
//! # Why it is sound
//! A [`Spec`] has the value of the expression that it was made from, wherever the interpreter gives that one. Elsewhere
//! it is a function of the same operands. Besides, no operand that the interpreter evaluates is dropped or put under a
//! new condition, so [`Spec::wherever`] meets every wrap and every call that a run would.
//!
//! A *guarded* operation, such as [`Op::Element`], has no meaning outside its domain. Whoever makes one puts it under a
//! test of that domain.

mod builtins;
mod expressions;
mod form;
mod functions;
mod patterns;
mod reached;
mod shorthand;
mod tags;

use rustc_hash::FxHashMap;

pub(crate) use self::{
    form::*,
    functions::{ContractText, Frame, Function, Library, Owner},
    patterns::Bindings,
};
use crate::ir::{Definitions, IntTy, Local, LocalId, NodeId, Ty};

/// Of the specs of one item.
pub(crate) struct Desugarer<'a> {
    pub(crate) definitions: &'a Definitions,
    /// The item's own, and then those that were made up.
    pub(crate) locals: Vec<Local>,
    /// What stands for some expressions, whose values are known by other means.
    pub(crate) given: FxHashMap<Address, Spec>,
    /// The width of the `@bv` clause that is being read.
    width: Option<IntTy>,
    /// How many [`Op::Unspecified`] there are so far.
    unspecified: u32,
}

/// Names a node by where it lies in memory. An id does not say whose node it is, and made-up nodes share one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Address(usize);

impl Address {
    pub(crate) fn of<Node>(node: &Node) -> Address {
        Address(std::ptr::from_ref(node).addr())
    }
}

impl<'a> Desugarer<'a> {
    pub(crate) fn new(definitions: &'a Definitions, locals: &[Local]) -> Self {
        Desugarer { definitions, locals: locals.to_vec(), given: FxHashMap::default(), width: None, unspecified: 0 }
    }

    pub(crate) fn fresh(&mut self, name: &str, ty: &Ty) -> LocalId {
        self.locals.push(Local { name: name.into(), ty: ty.clone(), mutable: false });
        LocalId(self.locals.len() as u32 - 1)
    }

    pub(crate) fn read(&self, node: NodeId, local: LocalId) -> Spec {
        Spec::new(node, &self.locals[local.index()].ty, Form::Local(local))
    }

    /// Lets `build` use values any number of times, without copies of a large one. Each is evaluated in any case.
    fn share<const N: usize>(&mut self, values: [Spec; N], build: impl FnOnce(&mut Self, [Spec; N]) -> Spec) -> Spec {
        let is_small = |part: &Spec| match &part.form {
            Form::Op(op, _) => matches!(op, Op::Field(_) | Op::Payload(..) | Op::Wrap(_)),
            form => matches!(form, Form::Bool(_) | Form::Int(_) | Form::Const(..) | Form::Local(_) | Form::Old(_)),
        };
        let mut bindings = Vec::new();
        let names = values.map(|value| {
            if !value.any(&|part| !is_small(part)) {
                return value;
            }
            let local = self.fresh("value", &value.ty);
            let name = self.read(value.node, local);
            bindings.push((local, value));
            name
        });
        bindings.into_iter().rfold(build(self, names), |body, (local, value)| value.bind(local, body))
    }
}
