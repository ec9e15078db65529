//! The calls of a recursive spec fn, kept on the heap, so that no input is too long for the stack.

use alloc::{boxed::Box, rc::Rc, vec};
use core::{
    cell::Cell,
    future,
    pin::Pin,
    task::{Context, Poll, Waker},
};

use super::val::Val;

/// One activation.
pub type Call<'a> = Pin<Box<dyn Future<Output = Val<'a>> + 'a>>;

/// Passes a call from its caller to [`recurse`], and the result back.
#[derive(Clone, Default)]
pub struct Calls<'a>(Rc<Exchange<'a>>);

#[derive(Default)]
struct Exchange<'a> {
    callee: Cell<Option<Call<'a>>>,
    result: Cell<Option<Val<'a>>>,
}

impl<'a> Calls<'a> {
    pub fn make(&self, callee: Call<'a>) -> impl Future<Output = Val<'a>> {
        self.0.callee.set(Some(callee));
        future::poll_fn(|_| self.0.result.take().map_or(Poll::Pending, Poll::Ready))
    }
}

pub fn first_unspecified<'a>(args: &[Val<'a>]) -> Option<Val<'a>> {
    args.iter().find(|arg| !arg.is_specified()).cloned()
}

pub fn call<'a>(body: impl Future<Output = Val<'a>> + 'a) -> Call<'a> {
    Box::pin(body)
}

/// Runs a call, and all that it makes, to the end.
pub fn recurse<'a, const N: usize>(function: fn(Calls<'a>, [Val<'a>; N]) -> Call<'a>, args: [Val<'a>; N]) -> Val<'a> {
    let calls = Calls::default();
    let mut open = vec![function(calls.clone(), args)];
    while let Some(innermost) = open.last_mut() {
        match innermost.as_mut().poll(&mut Context::from_waker(Waker::noop())) {
            Poll::Pending => open.extend(calls.0.callee.take()),
            Poll::Ready(result) => {
                open.pop();
                calls.0.result.set(Some(result));
            }
        }
    }
    calls.0.result.take().expect("the first call has ended")
}
