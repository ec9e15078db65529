//! What specs do with sequences, maps and sets. Each `outside` says why a read out of range is unspecified.

use alloc::{collections::VecDeque, rc::Rc, vec::Vec};

use super::{
    numbers::int,
    val::{Source, Table, Val, specified},
};

impl<'a> Val<'a> {
    pub fn length(&self) -> Val<'a> {
        specified!(self);
        int(self.count() as i128)
    }

    /// The sequence without so many elements at its start and at its end.
    pub fn between(&self, first: usize, last: usize) -> Val<'a> {
        let Val::Seq(source, stretch) = self else { return self.clone() };
        Val::Seq(source.clone(), stretch.start + first..stretch.end - last)
    }

    fn at_index(&self, index: &Val<'a>, outside: &'static str, found: impl FnOnce(usize) -> Val<'a>) -> Val<'a> {
        specified!(self);
        index.map_int(|index| {
            index.to_index().filter(|index| *index < self.count()).map_or(Val::Unspecified(outside), found)
        })
    }

    pub fn at(&self, index: &Val<'a>, outside: &'static str) -> Val<'a> {
        self.at_index(index, outside, |index| self.part(index))
    }

    pub fn slice(&self, from: &Val<'a>, to: &Val<'a>, outside: &'static str) -> Val<'a> {
        specified!(self);
        from.map_ints(to, |from, to| match (from.to_index(), to.to_index()) {
            (Some(from), Some(to)) if from <= to && to <= self.count() => self.between(from, self.count() - to),
            _ => Val::Unspecified(outside),
        })
    }

    pub fn repeated(&self, count: usize) -> Val<'a> {
        specified!(self);
        Val::seq(core::iter::repeat_n(self.clone(), count))
    }

    /// The elements, which are taken and not copied if nothing else holds them.
    fn into_elements(mut self) -> VecDeque<Val<'a>> {
        if let Val::Seq(Source::Built(built), stretch) = &mut self
            && let Some(built) = Rc::get_mut(built).filter(|built| built.0.len() == stretch.len())
        {
            return core::mem::take(&mut built.0);
        }
        self.parts().collect()
    }

    /// The shorter joins the longer, so that a recursion which builds a sequence from either end takes linear time.
    pub fn concat(self, other: Val<'a>) -> Val<'a> {
        specified!(&self, &other);
        let count = self.count() + other.count();
        let mut elements;
        if self.count() < other.count() {
            elements = other.into_elements();
            self.parts().rev().for_each(|element| elements.push_front(element));
        } else {
            elements = self.into_elements();
            elements.extend(other.parts());
        }
        Val::Seq(Source::built(elements), 0..count)
    }

    pub fn with_element(&self, index: &Val<'a>, element: &Val<'a>, outside: &'static str) -> Val<'a> {
        specified!(element);
        let replaced =
            |index| self.parts().enumerate().map(move |(at, part)| if at == index { element.clone() } else { part });
        self.at_index(index, outside, |index| Val::seq(replaced(index)))
    }

    pub fn is_sorted(&self) -> Val<'a> {
        specified!(self);
        Val::Bool(self.parts().is_sorted_by(|a, b| a.order(b).is_le()))
    }

    fn in_order(&self) -> Vec<Val<'a>> {
        let mut elements: Vec<Val<'a>> = self.parts().collect();
        elements.sort_unstable_by(Val::order);
        elements
    }

    pub fn is_permutation_of(&self, other: &Val<'a>) -> Val<'a> {
        specified!(self, other);
        Val::seq(self.in_order()).equals(&Val::seq(other.in_order()))
    }

    pub fn is_disjoint_from(&self, other: &Val<'a>) -> Val<'a> {
        specified!(self, other);
        let theirs = other.in_order();
        Val::Bool(self.parts().all(|mine| theirs.binary_search_by(|each| each.order(&mine)).is_err()))
    }

    pub fn get(&self, key: &Val<'a>) -> Val<'a> {
        specified!(key);
        match self {
            Val::Map(Table::Viewed(entries)) => Val::option(entries.under(key)),
            Val::Map(Table::Built(entries)) => {
                let found = entries.binary_search_by(|(each, _)| each.order(key));
                Val::option(found.ok().map(|position| entries[position].1.clone()))
            }
            _ => self.clone(),
        }
    }

    pub fn entry(&self, key: &Val<'a>, absent: &'static str) -> Val<'a> {
        let found = self.get(key);
        if found.has_variant(0) { Val::Unspecified(absent) } else { found.part(0) }
    }

    pub fn reversed(&self) -> Val<'a> {
        specified!(self);
        Val::seq(self.parts().rev())
    }

    fn set(elements: impl Iterator<Item = Val<'a>>) -> Val<'a> {
        let mut entries: Vec<_> = elements.map(|element| (element, Val::data(0, []))).collect();
        entries.sort_by(|a, b| a.0.order(&b.0));
        entries.dedup_by(|a, b| a.0.order(&b.0).is_eq());
        Val::Map(Table::Built(Rc::new(entries)))
    }

    pub fn element_set(&self) -> Val<'a> {
        specified!(self);
        Val::set(self.parts())
    }

    pub fn keys_in_order(&self) -> Val<'a> {
        specified!(self);
        Val::seq(self.parts().step_by(2))
    }

    pub fn key_set(&self) -> Val<'a> {
        specified!(self);
        Val::set(self.parts().step_by(2))
    }

    pub fn union(&self, other: &Val<'a>) -> Val<'a> {
        specified!(self, other);
        Val::set(self.parts().chain(other.parts()).step_by(2))
    }

    /// The elements that are in the other set, or those that are not.
    pub fn restricted(&self, other: &Val<'a>, to_shared: bool) -> Val<'a> {
        specified!(self, other);
        Val::set(self.parts().step_by(2).filter(|element| other.get(element).has_variant(1) == to_shared))
    }

    /// The map with this value under a key, or with none.
    pub fn with_entry(&self, key: &Val<'a>, value: Option<&Val<'a>>) -> Val<'a> {
        specified!(key, value.unwrap_or(key));
        let Val::Map(table) = self else { return self.clone() };
        let mut entries = table.in_order();
        let replaced = match entries.binary_search_by(|(each, _)| each.order(key)) {
            Ok(position) => position..position + 1,
            Err(position) => position..position,
        };
        entries.splice(replaced, value.map(|value| (key.clone(), value.clone())));
        Val::Map(Table::Built(Rc::new(entries)))
    }
}
