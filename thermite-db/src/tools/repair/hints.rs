//! Writes the asserts and the lemmas that inference proposes for goals which no invariant closes.

use thermite_ladder::{Hint, Proof, ir::Name};
use thermite_syntax::{AstNode, SyntaxNode, ast};

use super::{
    bench::{Patch, Texts},
    cascade::{laid_out, range, spliced},
    session::Repairer,
};
use crate::queries::{db::Def, items::parse_of, parts, proof};

impl Repairer<'_> {
    /// The patch that is on the bench, with the first hint for each goal whose lemma is proved. `None` if there is none.
    pub(super) fn with_hints(
        &mut self,
        name: &Name,
        base: &Texts,
        patch: &Patch,
        hints: &[Vec<Hint>],
    ) -> Option<Patch> {
        let places = hints.iter().map(|rivals| self.place_for(name, rivals.first()?)).collect::<Vec<_>>();
        let (source, mut patch, mut splices) = (self.bench.source(name), patch.clone(), Vec::new());
        for (rivals, place) in hints.iter().zip(places) {
            let Some(place) = place else { continue };
            let statement = rivals.iter().find_map(|hint| self.statement_of(hint, name, base, &mut patch));
            splices.extend(statement.map(|statement| (place..place, format!("{statement}\n"))));
        }
        (!splices.is_empty()).then(|| patch.insert(name.clone(), spliced(&source, splices)))?;
        Some(patch)
    }

    /// If it calls a lemma, that must be proved, and then joins the patch under a name that is free.
    fn statement_of(&mut self, hint: &Hint, name: &Name, base: &Texts, patch: &mut Patch) -> Option<String> {
        let Some((given, text)) = &hint.lemma else { return Some(hint.statement.clone()) };
        self.bench.lay(base, name, patch);
        let numbered = (2..).map(|number| Name::from(format!("{given}{number}")));
        let free = [Name::new(given)].into_iter().chain(numbered).find(|it| !self.bench.has(it))?;
        let mut with_it = patch.clone();
        with_it.insert(free.clone(), laid_out(&text.replacen(given, &free, 1)));
        self.bench.lay(base, name, &with_it);
        proof::proof(&self.bench.db, Def::of(&self.bench.db, &free)).is_some_and(Proof::is_complete).then_some(())?;
        *patch = with_it;
        Some(hint.statement.replacen(given, &free, 1))
    }

    /// As an offset in the item.
    fn place_for(&self, name: &Name, hint: &Hint) -> Option<usize> {
        let (db, def) = (&self.bench.db, Def::of(&self.bench.db, name));
        let body = parse_of(db, def)?.item()?.body()?;
        let Some(node) = hint.before else { return Some(range(body.syntax()).end - 1) };
        let site = parts::source_map(db, def)?.range(node);
        let is_a_statement = |it: &SyntaxNode| it.parent().is_some_and(|parent| ast::Block::can_cast(parent.kind()));
        let around = body.syntax().descendants().filter(|it| it.text_range().contains_range(site));
        Some(range(&around.filter(is_a_statement).last()?).start)
    }
}
