//! Reading and writing places, and the struct invariants that writes leave to be checked.

use super::{Eval, Evidence, Fault, Frame, Machine, Stop};
use crate::ir::{
    Expr, ExprKind, Int, NodeId, ObligationKind, Ty, Value,
    places::{Path, Step},
};

/// A place with its indices evaluated and in bounds.
pub(super) struct Place {
    path: Path<Subscript>,
    /// The part of the sequence at `path` that is meant, if not all.
    window: Option<(usize, usize)>,
    /// Stands for the root, when that is not a local that can be written.
    temporary: Option<Value>,
}

#[derive(Clone, PartialEq)]
pub(super) enum Subscript {
    Position(usize),
    Key(Value),
}

/// A struct that has been written to since its invariant was last checked.
pub(super) struct Broken {
    pub(super) path: Path<Subscript>,
    ty: Ty,
    write: NodeId,
}

impl<'a> Machine<'a> {
    pub(super) fn read(&mut self, frame: &mut Frame<'a>, expr: &'a Expr) -> Eval<'a> {
        let place = self.locate(frame, expr)?;
        self.read_place(frame, expr.id, &place)
    }

    pub(super) fn read_place(&mut self, frame: &mut Frame<'a>, site: NodeId, place: &Place) -> Eval<'a> {
        if place.temporary.is_none() {
            self.check_pending_invariants(frame, site, |broken| broken.is_exposed_by(&place.path))?;
        }
        let value = place.value(frame)?;
        let Some((from, to)) = place.window else { return Ok(value.clone()) };
        let elements = value.parts().get(from..to).ok_or(Stop::Halt)?.to_vec();
        self.spend(elements.len() as u64 / 8).map(|()| Value::seq(elements))
    }

    /// Evaluates the indices of a place. The value there is read afterwards, as in Rust.
    pub(super) fn locate(&mut self, frame: &mut Frame<'a>, expr: &'a Expr) -> Eval<'a, Place> {
        let rooted = |root, temporary| Ok(Place { path: Path::of(root), window: None, temporary });
        match &expr.kind {
            ExprKind::Local(local) if frame.locals[local.index()].mutable && !frame.in_spec => rooted(*local, None),
            ExprKind::Local(local) => match &frame.values[local.index()] {
                Some(Ok(value)) => rooted(*local, Some(value.clone())),
                Some(Err(unspecified)) => Err(Stop::Unspecified(*unspecified)),
                None => Err(Stop::Halt),
            },
            ExprKind::Deref(base) => self.locate(frame, base),
            ExprKind::Field(base, field) => {
                let mut place = self.locate(frame, base)?;
                place.path.steps.push(Step::Field(*field));
                Ok(place)
            }
            ExprKind::Index(map, key) if map.ty.has_keys() => {
                let (mut place, key) = (self.locate(frame, map)?, self.eval(frame, key)?);
                self.spend_on(&key)?;
                if !place.value(frame)?.entries().contains_key(&key) {
                    return self.fault(frame, expr, Fault::new(ObligationKind::Bounds, "finds no such key", []));
                }
                place.path.steps.push(Step::Index(Subscript::Key(key)));
                Ok(place)
            }
            ExprKind::Index(base, index) => {
                let mut place = self.locate(frame, base)?;
                let index = self.eval(frame, index)?;
                let (from, to) = place.bounds(frame)?;
                let index = self.index(frame, expr, index.as_int(), to - from)?;
                place.path.steps.push(Step::Index(Subscript::Position(from + index)));
                Ok(Place { window: None, ..place })
            }
            ExprKind::Slice(base, from, to) => {
                let place = self.locate(frame, base)?;
                let from = from.as_ref().map(|from| self.eval(frame, from)).transpose()?;
                let to = to.as_ref().map(|to| self.eval(frame, to)).transpose()?;
                let (start, end) = place.bounds(frame)?;
                let (from, to) = (from.unwrap_or(Value::int(0)), to.unwrap_or(Value::int(end - start)));
                let (from, to) = self.range(frame, expr, from.as_int(), to.as_int(), end - start)?;
                Ok(Place { window: Some((start + from, start + to)), ..place })
            }
            _ => rooted(crate::ir::LocalId(u32::MAX), Some(self.eval(frame, expr)?)),
        }
    }

    pub(super) fn index(&mut self, frame: &Frame<'a>, expr: &'a Expr, index: &Int, length: usize) -> Eval<'a, usize> {
        usize::try_from(index).ok().filter(|&index| index < length).map_or_else(
            || {
                let values = [("the index", index.clone()), ("the length", length.into())];
                self.fault(frame, expr, Fault::new(ObligationKind::Bounds, "is out of range", values))
            },
            Ok,
        )
    }

    pub(super) fn range(
        &mut self,
        frame: &Frame<'a>,
        expr: &'a Expr,
        from: &Int,
        to: &Int,
        length: usize,
    ) -> Eval<'a, (usize, usize)> {
        match (usize::try_from(from), usize::try_from(to)) {
            (Ok(from), Ok(to)) if from <= to && to <= length => Ok((from, to)),
            _ => {
                let values = [("the start", from.clone()), ("the end", to.clone()), ("the length", length.into())];
                self.fault(frame, expr, Fault::new(ObligationKind::Bounds, "is out of range", values))
            }
        }
    }

    pub(super) fn write(&mut self, frame: &mut Frame<'a>, site: NodeId, place: &Place, value: Value) -> Eval<'a, ()> {
        if place.temporary.is_some() {
            return Ok(());
        }
        let path = &place.path;
        self.check_pending_invariants(frame, site, |broken| broken.may_alias(path))?;
        let Some(Ok(root)) = &mut frame.values[path.root.index()] else { return Err(Stop::Halt) };
        let mut target = root;
        for step in &path.steps {
            self.spend(if target.is_shared() { target.count() as u64 / 64 } else { 0 })?;
            target = part_mut(target, step).ok_or(Stop::Halt)?;
        }
        match place.window {
            Some((from, to)) => target.parts_mut().get_mut(from..to).ok_or(Stop::Halt)?.clone_from_slice(value.parts()),
            None => *target = value,
        }
        if frame.is_subject {
            let structs = path.enclosing_structs(&frame.locals[path.root.index()].ty, self.world.definitions);
            frame.broken.retain(|old| !old.path.is_within(path) && structs.iter().all(|(new, _)| *new != old.path));
            frame.broken.extend(structs.into_iter().map(|(path, ty)| Broken { path, ty, write: site }));
        }
        Ok(())
    }

    /// Checks the invariants of the broken structs that `is_due` picks, at the node `at`.
    pub(super) fn check_pending_invariants(
        &mut self,
        frame: &mut Frame<'a>,
        at: NodeId,
        is_due: impl Fn(&Path<Subscript>) -> bool,
    ) -> Eval<'a, ()> {
        let due: Vec<Broken> = frame.broken.extract_if(.., |broken| is_due(&broken.path)).collect();
        for Broken { path, ty, write } in due {
            let value = Place { path, window: None, temporary: None }.value(frame)?.clone();
            self.check_invariant(frame, write, &ty, &value, Some(at))?;
        }
        Ok(())
    }

    /// A struct that breaks its invariant ends the run: no later step is one that the program could take.
    pub(super) fn check_invariant(
        &mut self,
        frame: &Frame<'a>,
        site: NodeId,
        ty: &Ty,
        value: &Value,
        at: Option<NodeId>,
    ) -> Eval<'a, ()> {
        let Some(invariant) = self.world.definitions.invariant_of(ty).filter(|_| frame.is_subject) else {
            return Ok(());
        };
        let mut fields = Frame::new(&invariant.locals, value.parts().to_vec());
        let verdict = self.judge(&mut fields, invariant.clause.tag, &invariant.clause.expr)?;
        let values = vec![("the value".to_owned(), ty.clone(), value.clone())];
        if fields.wrapped {
            self.violate(frame, site, ObligationKind::Overflow, Evidence { at, ..Evidence::default() });
        }
        let Err(evidence) = verdict else { return Ok(()) };
        let is_false = evidence.unspecified.is_none();
        self.violate(frame, site, ObligationKind::TypeInvariant, Evidence { at, values, ..evidence });
        if is_false { Err(Stop::Halt) } else { Ok(()) }
    }
}

impl Place {
    /// Lets go of a whole local that is about to be written, so that its value can be changed without a copy.
    pub(super) fn vacate(&self, frame: &mut Frame) {
        if self.temporary.is_none() && self.window.is_none() && self.path.steps.is_empty() {
            frame.values[self.path.root.index()] = Some(Ok(Value::Bool(false)));
        }
    }

    /// The whole value at the path, whatever the window.
    fn value<'v, 'a>(&'v self, frame: &'v Frame<'a>) -> Eval<'a, &'v Value> {
        let root = match &self.temporary {
            Some(value) => value,
            None => frame.values[self.path.root.index()].iter().flatten().next().ok_or(Stop::Halt)?,
        };
        self.path.steps.iter().try_fold(root, |value, step| part(value, step).ok_or(Stop::Halt))
    }

    fn bounds<'a>(&self, frame: &Frame<'a>) -> Eval<'a, (usize, usize)> {
        self.window.map_or_else(|| Ok((0, self.value(frame)?.parts().len())), Ok)
    }
}

fn part<'v>(whole: &'v Value, step: &Step<Subscript>) -> Option<&'v Value> {
    match step {
        Step::Field(field) => whole.parts().get(*field as usize),
        Step::Index(Subscript::Position(index)) => whole.parts().get(*index),
        Step::Index(Subscript::Key(key)) => whole.entries().get(key),
    }
}

fn part_mut<'v>(whole: &'v mut Value, step: &Step<Subscript>) -> Option<&'v mut Value> {
    match step {
        Step::Field(field) => whole.parts_mut().get_mut(*field as usize),
        Step::Index(Subscript::Position(index)) => whole.parts_mut().get_mut(*index),
        Step::Index(Subscript::Key(key)) => whole.entries_mut().get_mut(key),
    }
}
