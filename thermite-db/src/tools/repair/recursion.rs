//! Measures for a recursive fn, lemma or spec fn, guessed from its parameters and tried one by one.

use thermite_ladder::ir::{Name, Param, Ty};
use thermite_syntax::AstNode;

use super::{
    bench::{Patch, Texts},
    cascade::{range, spliced},
    session::Repairer,
};
use crate::{
    base::report::FindingKind,
    certificate::certificate,
    queries::{db::Def, items::parse_of, parts},
};

const MAX_MEASURES: usize = 40;

impl Repairer<'_> {
    /// The item on the bench with any measure, if it lacks one.
    pub(super) fn with_first_measure(&self, name: &Name) -> Option<String> {
        self.has_finding(name, FindingKind::Termination).then(|| self.with_each_measure(name).into_iter().next())?
    }

    /// The item with a measure that falls, if its own does not.
    pub(super) fn with_falling_measure(&mut self, name: &Name, base: &Texts, patch: &Patch) -> Option<String> {
        self.bench.lay(base, name, patch);
        let does_not_fall = |session: &Repairer| {
            [FindingKind::Termination, FindingKind::Decreases, FindingKind::Hole]
                .iter()
                .any(|it| session.has_finding(name, *it))
        };
        let texts = if does_not_fall(self) { self.with_each_measure(name) } else { Vec::new() };
        texts.into_iter().find(|text| {
            let mut patch = patch.clone();
            patch.insert(name.clone(), text.clone());
            self.bench.lay(base, name, &patch);
            parts::dependencies(&self.bench.db, Def::of(&self.bench.db, name)).contains(name) && !does_not_fall(self)
        })
    }

    /// One about the item's own measure, and not a loop's.
    fn has_finding(&self, name: &Name, kind: FindingKind) -> bool {
        let (db, def) = (&self.bench.db, Def::of(&self.bench.db, name));
        let own_measure = parse_of(db, def).and_then(|parse| parse.item()?.dec()).map(|it| it.syntax().text_range());
        let remarks = certificate(db, def).into_iter().flat_map(|certificate| &certificate.remarks);
        remarks.filter(|remark| remark.kind == kind).any(|remark| match kind {
            FindingKind::Hole => own_measure.is_some_and(|measure| measure.contains_range(remark.range)),
            _ => !remark.address.as_ref().is_some_and(|it| it.contains(".loop#") && it.ends_with(".dec")),
        })
    }

    fn with_each_measure(&self, name: &Name) -> Vec<String> {
        let (db, def) = (&self.bench.db, Def::of(&self.bench.db, name));
        let item = parse_of(db, def).and_then(|parse| parse.item());
        let place = item.and_then(|item| {
            let body = range(item.body()?.syntax()).start;
            Some(item.dec().map_or(body..body, |measure| range(measure.syntax())))
        });
        let Some((signature, place)) = parts::signature(db, def).zip(place) else { return Vec::new() };
        let with = |measure| spliced(&self.bench.source(name), vec![(place.clone(), format!("dec {measure} "))]);
        measures(&signature.params).into_iter().take(MAX_MEASURES).map(with).collect()
    }
}

fn measures(params: &[Param]) -> Vec<String> {
    let of =
        |wanted: fn(&Ty) -> bool| params.iter().filter(move |it| wanted(it.ty.peeled())).map(|it| it.name.as_str());
    let integers: Vec<String> = of(|ty| ty.as_int().is_some()).map(String::from).collect();
    let lengths = of(|ty| ty.element().is_some() || matches!(ty, Ty::Map(..))).map(|name| format!("{name}.len()"));
    let sizes: Vec<String> = lengths.chain(integers.clone()).collect();
    let alone: Vec<String> = of(|ty| matches!(ty, Ty::Enum(..))).map(String::from).chain(sizes.clone()).collect();
    let pairs = |firsts: &[String], seconds: &[String], join: fn(&str, &str) -> String| -> Vec<String> {
        let of_first =
            |first: &String| seconds.iter().filter(|it| *it != first).map(|it| join(first, it)).collect::<Vec<_>>();
        firsts.iter().flat_map(of_first).collect()
    };
    [
        alone.clone(),
        pairs(&sizes, &integers, |end, at| format!("{end} - {at}")),
        pairs(&alone, &alone, |first, second| format!("({first}, {second})")),
        pairs(&sizes, &integers, |end, at| format!("{end} - {at} + 1")),
        pairs(&sizes, &sizes, |a, b| format!("{a} + {b}")),
    ]
    .concat()
}
