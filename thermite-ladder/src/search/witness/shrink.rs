//! Making values smaller while they still meet the same failure.

use dashu_int::ops::Abs;

use crate::ir::{Definitions, Int, Ty, Value};

/// Holds the smallest value so far that still fails in the same way.
pub(crate) trait Oracle {
    fn best(&self) -> Value;
    fn ty(&self) -> Ty;
    fn is_spent(&self) -> bool;
    /// Keeps a candidate if it still fails so.
    fn offer(&mut self, candidate: Value) -> bool;
}

pub(crate) fn minimize(definitions: &Definitions, oracle: &mut dyn Oracle) {
    let mut shrinker = Shrinker { definitions, oracle };
    loop {
        let before = shrinker.oracle.best();
        shrinker.everywhere_at_once();
        shrinker.part(&mut Vec::new());
        if shrinker.oracle.best() == before || shrinker.oracle.is_spent() {
            break;
        }
    }
}

struct Shrinker<'s> {
    definitions: &'s Definitions,
    oracle: &'s mut dyn Oracle,
}

impl Shrinker<'_> {
    fn offer(&mut self, candidate: Value) -> bool {
        !self.oracle.is_spent() && self.oracle.offer(candidate)
    }

    /// Values that depend on each other often shrink only together.
    fn everywhere_at_once(&mut self) {
        let mut integers = Vec::new();
        map_parts(&self.oracle.best(), &mut |part| {
            integers.extend(if let Value::Int(int) = &part { Some(int.clone()) } else { None });
            part
        });
        integers.sort_by_key(|int| std::cmp::Reverse(int.abs()));
        integers.dedup();
        let mut repeat = |change: &dyn Fn(Value) -> Value| {
            for _ in 0..70 {
                let (before, after) = (self.oracle.best(), map_parts(&self.oracle.best(), &mut |part| change(part)));
                if before == after || !self.offer(after) {
                    break;
                }
            }
        };
        let on_integers = |part: Value, change: &dyn Fn(&Int) -> Int| {
            if let Value::Int(int) = &part { Value::Int(change(int)) } else { part }
        };
        repeat(&|part| on_integers(part, &|int| int / 2));
        for int in integers.iter().take(12).filter(|int| int.abs() > Int::from(2)) {
            (0..3).for_each(|small| {
                repeat(&|part| if part == Value::Int(int.clone()) { Value::int(small) } else { part })
            });
        }
        for (from_front, lowers) in [(false, false), (true, false), (true, true), (false, true)] {
            repeat(&|part| match &part {
                Value::Seq(elements) if !elements.is_empty() => {
                    Value::seq(elements[usize::from(from_front)..elements.len() - usize::from(!from_front)].to_vec())
                }
                Value::Int(int) if lowers && *int > Int::ZERO => Value::Int(int - Int::ONE),
                _ => part,
            });
        }
        repeat(&|part| on_integers(part, &|int| int - int.signum()));
    }

    fn at(&self, path: &[usize]) -> Option<(Value, Ty)> {
        let whole = (self.oracle.best(), self.oracle.ty());
        path.iter()
            .try_fold(whole, |(value, ty), &position| parts(&value, &ty, self.definitions).into_iter().nth(position))
    }

    fn offer_at(&mut self, path: &[usize], new: Value) -> bool {
        self.at(path).is_some() && self.offer(replaced(&self.oracle.best(), path, new))
    }

    fn part(&mut self, path: &mut Vec<usize>) {
        let Some((value, ty)) = self.at(path).filter(|_| !self.oracle.is_spent()) else { return };
        if let Value::Int(int) = value {
            return self.integer(path, int);
        }
        if smaller(&value, ty.peeled(), self.definitions).into_iter().any(|new| self.offer_at(path, new)) {
            return self.part(path);
        }
        for position in 0..parts(&value, &ty, self.definitions).len() {
            path.push(position);
            self.part(path);
            path.pop();
        }
    }

    /// Finds, by halving, a value that works next to one nearer zero that does not.
    fn integer(&mut self, path: &[usize], mut works: Int) {
        let simple = [0, 1, 2].map(Int::from).into_iter().filter(|simple| *simple < (&works).abs());
        if simple.into_iter().any(|simple| self.offer_at(path, Value::Int(simple))) {
            return;
        }
        if works < Int::ZERO && self.offer_at(path, Value::Int(-&works)) {
            works = -works;
        }
        let mut fails = Int::ZERO;
        while (&works - &fails).abs() > Int::ONE {
            let middle = (&works + &fails) / 2;
            if self.offer_at(path, Value::Int(Int::clone(&middle))) { works = middle } else { fails = middle }
        }
    }
}

/// A map's parts are its keys and values, in turn.
fn parts(value: &Value, ty: &Ty, definitions: &Definitions) -> Vec<(Value, Ty)> {
    match value {
        Value::Bool(_) | Value::Int(_) => Vec::new(),
        Value::Data(variant, fields) => {
            fields.iter().cloned().zip(definitions.variants(ty).swap_remove(*variant as usize)).collect()
        }
        Value::Seq(elements) => {
            elements.iter().take(400).cloned().zip(ty.element().into_iter().cycle().cloned()).collect()
        }
        Value::Map(entries) => {
            let types = ty.peeled().arguments().into_iter().cycle().cloned();
            entries.iter().flat_map(|(key, value)| [key.clone(), value.clone()]).zip(types).collect()
        }
    }
}

fn replaced(value: &Value, path: &[usize], new: Value) -> Value {
    let Some((&position, deeper)) = path.split_first() else { return new };
    let mut value = value.clone();
    if let Value::Map(entries) = &value {
        let mut entries: Vec<[Value; 2]> = entries.iter().map(|(key, value)| [key.clone(), value.clone()]).collect();
        entries[position / 2][position % 2] = replaced(&entries[position / 2][position % 2], deeper, new);
        return Value::Map(std::sync::Arc::new(entries.into_iter().map(|[key, value]| (key, value)).collect()));
    }
    value.parts_mut()[position] = replaced(&value.parts()[position], deeper, new);
    value
}

/// Changes every part, innermost first. Maps are left as they are.
fn map_parts(value: &Value, change: &mut dyn FnMut(Value) -> Value) -> Value {
    let mut value = value.clone();
    if let Value::Data(..) | Value::Seq(_) = value {
        value.parts_mut().iter_mut().for_each(|part| *part = map_parts(part, change));
    }
    change(value)
}

/// Values of the same type with fewer parts.
fn smaller(value: &Value, ty: &Ty, definitions: &Definitions) -> Vec<Value> {
    match (value, ty) {
        (Value::Bool(true), _) => vec![Value::Bool(false)],
        (Value::Bool(false) | Value::Int(_), _) | (_, Ty::Array(..)) => Vec::new(),
        (Value::Seq(elements), _) => {
            let chunks =
                std::iter::successors(Some(elements.len()), |chunk| Some(chunk / 2)).take_while(|&chunk| chunk > 0);
            let cuts = chunks
                .flat_map(|chunk| (0..=elements.len() - chunk).step_by(chunk).map(move |start| (start, start + chunk)));
            cuts.take(64).map(|(start, end)| Value::seq([&elements[..start], &elements[end..]].concat())).collect()
        }
        (Value::Map(entries), _) => {
            let without = |key| {
                let mut map = value.clone();
                map.entries_mut().remove(key);
                map
            };
            entries.keys().map(without).collect()
        }
        (Value::Data(_, fields), _) if !fields.is_empty() => {
            let bare = (0..)
                .zip(definitions.variants(ty))
                .filter(|(_, types)| types.is_empty())
                .map(|(variant, _)| Value::data(variant, Vec::new()));
            let inner =
                parts(value, ty, definitions).into_iter().filter(|(_, part)| part.peeled() == ty).map(|(part, _)| part);
            bare.take(3).chain(inner).collect()
        }
        (Value::Data(..), _) => Vec::new(),
    }
}
