//! The search for values that no pattern matches.
//!
//! Patterns form a matrix with one column for each part of the value still to be looked at. The first column's type
//! is split into cases that every pattern takes whole or not at all, and each case is searched with the rows that
//! take it. Rows and column types are stacks: the first column is the last element.

use std::collections::BTreeMap;

use thermite_ladder::ir::{FieldStyle, Int, IntTy, Ty};

use super::pattern::Pattern;
use crate::semantics::checks::{Layer, types::Types};

/// In matrix cells. The problem is NP-hard, so some inputs must be refused.
const BUDGET: usize = 4_000_000;

pub(super) struct OutOfBudget;

type Row<'p> = Vec<&'p Pattern>;

/// The text of a pattern for each column.
type Witness = Vec<String>;

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
enum Case {
    Bool(bool),
    Int(Int),
    Variant(u32),
    Length(usize),
    /// Every longer sequence, seen by this many elements at each end.
    Ends(usize, usize),
    /// The values that no pattern can name.
    Other,
}

pub(super) struct Search<'a> {
    types: &'a Types<'a>,
    layer: Layer,
    wanted: usize,
    budget: usize,
}

impl<'a> Search<'a> {
    pub(super) fn new(types: &'a Types<'a>, layer: Layer, wanted: usize) -> Search<'a> {
        Search { types, layer, wanted, budget: BUDGET }
    }

    /// Patterns for values of `ty` that none of `patterns` matches, until as many are found as are wanted.
    pub(super) fn missing(mut self, patterns: &[Pattern], ty: &Ty) -> Result<Vec<String>, OutOfBudget> {
        let rows = patterns.iter().map(|pattern| vec![pattern]).collect();
        Ok(self.search(rows, std::slice::from_ref(ty))?.into_iter().flatten().collect())
    }

    fn spend(&mut self, cells: usize) -> Result<(), OutOfBudget> {
        self.budget = self.budget.checked_sub(cells + 1).ok_or(OutOfBudget)?;
        Ok(())
    }

    fn search(&mut self, rows: Vec<Row>, columns: &[Ty]) -> Result<Vec<Witness>, OutOfBudget> {
        self.spend(columns.len())?;
        if rows.iter().any(|row| row.iter().all(|pattern| matches!(pattern, Pattern::Any))) {
            return Ok(Vec::new());
        }
        let Some((ty, later)) = columns.split_last() else { return Ok(vec![Witness::new()]) };
        let ty = ty.peeled();
        let rows = self.split_heads(rows)?;
        let heads: Vec<&Pattern> = rows.iter().map(|(head, _)| *head).collect();
        let cases = self.cases(ty, &heads);
        self.spend(cases.len())?;

        let (named, general) = group_by_case(&heads);
        let open: Vec<&Pattern> = general.iter().map(|&row| heads[row]).filter(|head| !is_any(head)).collect();
        self.spend(cases.len() * open.len())?;
        let is_named = |case: &Case| named.contains_key(case) || open.iter().any(|head| takes(head, case));
        let unnamed: Vec<&Case> = cases.iter().filter(|case| !is_named(case)).take(self.wanted).collect();

        let mut found = Vec::new();
        if !unnamed.is_empty() {
            // Only the wildcards take these cases, and they take every other case too: if they suffice here, they do
            // everywhere.
            let tails = rows.iter().filter(|(head, _)| is_any(head)).map(|(_, tail)| tail.clone()).collect();
            let witnesses = self.search(tails, later)?;
            if witnesses.is_empty() {
                return Ok(witnesses);
            }
            let shown = if named.is_empty() && open.is_empty() {
                vec!["_".to_owned()]
            } else {
                unnamed
                    .iter()
                    .map(|case| self.show(ty, case, vec!["_".to_owned(); self.parts(ty, case).len()]))
                    .collect()
            };
            for head in shown {
                found.extend(witnesses.iter().map(|tail| [tail.as_slice(), std::slice::from_ref(&head)].concat()));
            }
        }
        for case in cases.iter().filter(|case| is_named(case)) {
            if found.len() >= self.wanted {
                break;
            }
            let taking = named.get(case).into_iter().flatten().chain(&general).map(|&row| &rows[row]);
            found.extend(self.search_case(ty, case, taking.filter(|(head, _)| takes(head, case)), later)?);
        }
        found.truncate(self.wanted);
        Ok(found)
    }

    fn search_case<'r, 'p: 'r>(
        &mut self,
        ty: &Ty,
        case: &Case,
        rows: impl Iterator<Item = &'r (&'p Pattern, Row<'p>)>,
        later: &[Ty],
    ) -> Result<Vec<Witness>, OutOfBudget> {
        let parts = self.parts(ty, case);
        let columns: Vec<Ty> = later.iter().chain(parts.iter().rev()).cloned().collect();
        let mut opened = Vec::new();
        for (head, tail) in rows {
            self.spend(columns.len())?;
            opened.push(tail.iter().copied().chain(subpatterns(head, parts.len()).into_iter().rev()).collect());
        }
        let mut witnesses = self.search(opened, &columns)?;
        for witness in &mut witnesses {
            let fields = witness.drain(later.len()..).rev().collect();
            witness.push(self.show(ty, case, fields));
        }
        Ok(witnesses)
    }

    /// Takes the first column off, with one row for each alternative in it.
    fn split_heads<'p>(&mut self, rows: Vec<Row<'p>>) -> Result<Vec<(&'p Pattern, Row<'p>)>, OutOfBudget> {
        let mut split = Vec::new();
        for mut tail in rows {
            let mut heads = Vec::from_iter(tail.pop());
            while let Some(head) = heads.pop() {
                self.spend(tail.len())?;
                if let Pattern::Or(alternatives) = head {
                    heads.extend(alternatives);
                } else {
                    split.push((head, tail.clone()));
                }
            }
        }
        Ok(split)
    }

    fn cases(&self, ty: &Ty, heads: &[&Pattern]) -> Vec<Case> {
        match ty {
            Ty::Bool => vec![Case::Bool(false), Case::Bool(true)],
            Ty::Int(int) => self.integer_cases(*int, heads),
            Ty::Tuple(_) | Ty::Struct(..) | Ty::Enum(..) | Ty::Option(_) | Ty::Result(..) => {
                let count = self.types.variant_count(ty);
                count.map_or(vec![Case::Other], |count| (0..count).map(Case::Variant).collect())
            }
            Ty::Array(_, length) => {
                let (longest, front, back) = reach(heads);
                let length = usize::try_from(*length).unwrap_or(usize::MAX);
                let is_seen_whole = longest >= Some(length) || front + back >= length;
                vec![if is_seen_whole { Case::Length(length) } else { Case::Ends(front, back) }]
            }
            Ty::Slice(_) | Ty::Vec(_) | Ty::String => {
                let (longest, front, back) = reach(heads);
                let front = front.max(longest.map_or(0, |longest| longest + 1).saturating_sub(back));
                (0..front + back).map(Case::Length).chain([Case::Ends(front, back)]).collect()
            }
            Ty::Map(..) | Ty::Param(_) | Ty::Box(_) | Ty::Ref(_) => vec![Case::Other],
        }
    }

    /// The integers named, and one that is not, if there is one.
    fn integer_cases(&self, int: IntTy, heads: &[&Pattern]) -> Vec<Case> {
        let mut cases: Vec<Case> = heads.iter().filter_map(|head| only_case(head)).collect();
        cases.sort();
        cases.dedup();
        let unnamed = if self.layer == Layer::Spec {
            Some(Case::Other)
        } else {
            let nearest_zero = (0..=cases.len()).map(Int::from).chain((1..=cases.len()).map(|below| -Int::from(below)));
            nearest_zero.filter(|it| int.contains(it)).map(Case::Int).find(|case| cases.binary_search(case).is_err())
        };
        cases.extend(unnamed);
        cases
    }

    fn parts(&self, ty: &Ty, case: &Case) -> Vec<Ty> {
        let elements = |count: usize| ty.element().map_or(Vec::new(), |element| vec![element.clone(); count]);
        match case {
            Case::Bool(_) | Case::Int(_) | Case::Other => Vec::new(),
            Case::Variant(variant) => self.types.fields(ty, *variant).into_iter().map(|field| field.ty).collect(),
            Case::Length(length) => elements(*length),
            Case::Ends(front, back) => elements(front + back),
        }
    }

    fn show(&self, ty: &Ty, case: &Case, mut parts: Vec<String>) -> String {
        match case {
            Case::Bool(value) => value.to_string(),
            Case::Int(value) => value.to_string(),
            Case::Other => "_".to_owned(),
            Case::Variant(variant) => self.show_variant(ty, *variant, &parts),
            Case::Length(_) => format!("[{}]", parts.join(", ")),
            Case::Ends(front, _) => {
                parts.insert(*front, "..".to_owned());
                format!("[{}]", parts.join(", "))
            }
        }
    }

    fn show_variant(&self, ty: &Ty, variant: u32, parts: &[String]) -> String {
        let Some(variant) = self.types.variant(ty, variant) else { return "_".to_owned() };
        let name = if let Ty::Enum(owner, _) = ty { format!("{owner}::{}", variant.name) } else { variant.name.into() };
        match variant.style {
            FieldStyle::Unit => name,
            FieldStyle::Positional if name.is_empty() && parts.len() == 1 => format!("({},)", parts[0]),
            FieldStyle::Positional => format!("{name}({})", parts.join(", ")),
            FieldStyle::Named => {
                let tested = variant.fields.iter().zip(parts).filter(|(_, part)| *part != "_");
                let mut fields: Vec<String> = tested.map(|(field, part)| format!("{}: {part}", field.name)).collect();
                if fields.len() < parts.len() || fields.is_empty() {
                    fields.push("..".to_owned());
                }
                format!("{name} {{ {} }}", fields.join(", "))
            }
        }
    }
}

fn is_any(pattern: &Pattern) -> bool {
    matches!(pattern, Pattern::Any)
}

/// The case that a pattern takes, if it takes just one.
fn only_case(head: &Pattern) -> Option<Case> {
    match head {
        Pattern::Bool(value) => Some(Case::Bool(*value)),
        Pattern::Int(value) => Some(Case::Int(value.clone())),
        Pattern::Variant(variant, _) => Some(Case::Variant(*variant)),
        Pattern::Sequence { prefix, open: false, .. } => Some(Case::Length(prefix.len())),
        Pattern::Any | Pattern::Sequence { open: true, .. } | Pattern::Or(_) => None,
    }
}

/// The rows that take one case, by that case, and the other rows. This keeps a long table of arms linear.
fn group_by_case(heads: &[&Pattern]) -> (BTreeMap<Case, Vec<usize>>, Vec<usize>) {
    let (mut named, mut general) = (BTreeMap::<Case, Vec<usize>>::new(), Vec::new());
    for (row, head) in heads.iter().enumerate() {
        match only_case(head) {
            Some(case) => named.entry(case).or_default().push(row),
            None => general.push(row),
        }
    }
    (named, general)
}

fn takes(head: &Pattern, case: &Case) -> bool {
    if let Pattern::Sequence { prefix, open: true, suffix } = head {
        return !matches!(case, Case::Length(length) if *length < prefix.len() + suffix.len());
    }
    is_any(head) || only_case(head).as_ref() == Some(case)
}

/// The longest pattern of a fixed length, and the longest prefix and suffix of the others.
fn reach(heads: &[&Pattern]) -> (Option<usize>, usize, usize) {
    let (mut longest, mut front, mut back) = (None, 0, 0);
    for head in heads {
        if let Pattern::Sequence { prefix, open, suffix } = head {
            if *open {
                (front, back) = (prefix.len().max(front), suffix.len().max(back));
            } else {
                longest = longest.max(Some(prefix.len()));
            }
        }
    }
    (longest, front, back)
}

/// What a pattern asks of each part of a case that it takes.
fn subpatterns(head: &Pattern, arity: usize) -> Vec<&Pattern> {
    let mut parts = vec![&Pattern::Any; arity];
    match head {
        Pattern::Any | Pattern::Bool(_) | Pattern::Int(_) | Pattern::Or(_) => {}
        Pattern::Variant(_, fields) => fields.iter().for_each(|(position, field)| parts[*position as usize] = field),
        Pattern::Sequence { prefix, suffix, .. } => {
            parts.iter_mut().zip(prefix).for_each(|(part, pattern)| *part = pattern);
            parts.iter_mut().rev().zip(suffix.iter().rev()).for_each(|(part, pattern)| *part = pattern);
        }
    }
    parts
}
