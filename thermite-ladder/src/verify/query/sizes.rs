//! What ties a map's size to its keys. Each fact is a theorem about finite sets.

use indexmap::IndexSet;

use super::{Axiom, Builder};
use crate::verify::term::{Func, Sort, SortKind, Term, Terms};

const MAX_MAPS: usize = 4;
const MAX_KEYS: usize = 8;

/// The numbers of the functions whose existence these axioms claim. Each is of a map, or of two.
#[derive(Clone, Copy)]
pub(crate) enum KeyWitness {
    Least,
    Greatest,
    /// The least natural number that is no key.
    FirstAbsent,
    /// A key of the first that the second lacks, if there is one.
    Extra,
}

impl Builder<'_, '_> {
    pub(super) fn size_axioms(&mut self, map: Term) -> Vec<Axiom> {
        let [least, greatest, absent, extra] =
            [KeyWitness::Least, KeyWitness::Greatest, KeyWitness::FirstAbsent, KeyWitness::Extra]
                .map(|it| self.encoder.witness(Func::Size, it as usize));
        let terms = &mut self.encoder.terms;
        let (key_sort, other) = (terms.sorts.entry(terms.sort(map)).0, terms.variable(terms.sort(map)));
        let (size, other_size, key) = (terms.size(map), terms.size(other), terms.variable(key_sort));
        let extra = terms.apply(extra, &[map, other], key_sort);
        let [has_extra, other_has_extra, has_key, other_has_key] =
            [(map, extra), (other, extra), (map, key), (other, key)].map(|(map, key)| terms.has_key(map, key));
        let is_subset = terms.implies(has_extra, other_has_extra);
        let (is_no_larger, is_smaller, found) =
            (terms.le(size, other_size), terms.lt(size, other_size), terms.get(other, key));
        let lacks_one = [is_subset, other_has_key, terms.not(has_key)];
        let lacks_one = terms.all(lacks_one);
        let mut axioms = vec![
            self.axiom(&[&[size, other_size]], is_subset, is_no_larger),
            self.axiom(&[&[size, other_size, found]], lacks_one, is_smaller).looping(),
        ];
        if key_sort == Sort::INT {
            let terms = &mut self.encoder.terms;
            let [least, greatest, absent] = [least, greatest, absent].map(|it| terms.apply(it, &[map], Sort::INT));
            let (span, is_taken) = (terms.sub(greatest, least), terms.has_key(map, absent));
            let (span, has_any) = (terms.offset(span, 1), terms.le(Term::ONE, size));
            let within = [terms.has_key(map, least), terms.has_key(map, greatest), terms.le(size, span)];
            let has_gap = [terms.not(is_taken), terms.is_range_of(Term::ZERO, absent, size)];
            let (within, has_gap) = (terms.all(within), terms.all(has_gap));
            axioms.extend([self.axiom(&[&[size]], has_any, within), self.axiom(&[&[size]], Term::TRUE, has_gap)]);
        }
        axioms
    }
}

/// That each map whose size is mentioned holds at least the distinct keys that are looked up and found in it.
pub(super) fn by_distinct_keys(terms: &mut Terms, all: &[Term]) -> Vec<Term> {
    let operands = |func, position| -> IndexSet<Term> {
        let applications = all.iter().filter(|&&term| terms.func(term) == Some(func) && terms.is_closed(term));
        applications.map(|&term| terms.arg(term, position)).collect()
    };
    let (maps, keys, mut facts) = (operands(Func::Size, 0), operands(Func::Get, 1), Vec::new());
    for map in maps.into_iter().rev().take(MAX_MAPS) {
        let SortKind::Map(sort, _) = *terms.sorts.kind(terms.sort(map)) else { continue };
        let keys: Vec<Term> = keys.iter().copied().filter(|&key| terms.sort(key) == sort).take(MAX_KEYS).collect();
        let mut count = Term::ZERO;
        for (position, &key) in keys.iter().enumerate() {
            let repeats: Vec<Term> = keys[..position].iter().map(|&earlier| terms.equal(earlier, key)).collect();
            let repeats = terms.any(repeats);
            let counts = [terms.has_key(map, key), terms.not(repeats)];
            let counts = terms.all(counts);
            let one = terms.ite(counts, Term::ONE, Term::ZERO);
            count = terms.add(count, one);
        }
        let size = terms.size(map);
        facts.push(terms.le(count, size));
    }
    facts
}
