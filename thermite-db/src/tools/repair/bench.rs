//! A copy of the package, on which changes are tried.

use std::{collections::BTreeMap, ops::Range, sync::Arc};

use indexmap::IndexMap;
use salsa::Setter;
use thermite_ladder::ir::Name;

use crate::{
    base::{
        error::Error,
        report::{Finding, Report},
        settings::Settings,
        sha256,
    },
    certificate::address_of,
    driver::{self, assemble::finding_in},
    findings::remark::Remark,
    ide::formatting::Rewrite,
    queries::{
        db::{Database, Def, Inputs, file_named},
        items::{self, parse_of},
        parts, proof,
    },
    store::{Store, solver::Services},
};

/// Whole items by name: new texts for some, and new items.
pub(super) type Patch = IndexMap<Name, String>;

/// The text of each file.
pub(super) type Texts = BTreeMap<String, Arc<str>>;

pub(super) struct Bench {
    pub(super) db: Database,
    settings: Settings,
    /// What a check covers, with what that depends on. If empty, all.
    pub(super) scope: Vec<Name>,
}

impl Bench {
    /// It aims at a proof and runs the battery, whatever the caller's settings say.
    pub(super) fn new(original: &Database, services: Services, settings: &Settings) -> Bench {
        let mut db = original.copy(services);
        let inputs = Inputs::get(&db);
        let proving = thermite_ladder::Settings { aims_at_bounded: false, ..inputs.proving(&db).clone() };
        inputs.set_proving(&mut db).to(proving);
        inputs.set_battery(&mut db).to(true);
        Bench { db, settings: settings.clone(), scope: Vec::new() }
    }

    /// Only a model reads the witnesses of a failed attempt.
    pub(super) fn do_without_witnesses(&mut self) {
        Inputs::get(&self.db).set_explains(&mut self.db).to(false);
    }

    /// The whole package, with nothing remembered of it in memory or on disk, but for what `rehearsed` holds.
    pub(super) fn uncached(&self, services: Services, rehearsed: Option<Arc<Store>>) -> Bench {
        Bench::new(&self.db, Services { store: rehearsed, is_forgetful: true, ..services }, &self.settings)
    }

    pub(super) fn has_a_spare_core(&self) -> bool {
        self.settings.threads() > 1
    }

    /// On one core.
    pub(super) fn check_alone(&self, name: &Name) -> Result<Report, Error> {
        let settings = Settings { jobs: Some(std::num::NonZeroUsize::MIN), ..self.settings.clone() };
        driver::check(&self.db, &settings, &[name], &mut |_| {})
    }

    pub(super) fn texts(&self) -> Texts {
        self.db.texts()
    }

    pub(super) fn restore(&mut self, texts: &Texts) {
        self.db.set_texts(texts);
    }

    /// Makes the package `base` with a patch. New items go after `subject`.
    pub(super) fn lay(&mut self, base: &Texts, subject: &Name, patch: &Patch) {
        self.restore(base);
        let (mut texts, mut splices) = (base.clone(), Vec::new());
        for (name, code) in patch {
            splices.extend(match self.span(name) {
                Some((file, range)) => Some((file, range, code.clone())),
                None => self.span(subject).map(|(file, range)| {
                    let end = end_of_line(&base[&file], range.end);
                    (file, end..end, format!("\n\n{code}"))
                }),
            });
        }
        splices.sort_by_key(|(_, range, _)| range.start);
        for (file, range, code) in splices.into_iter().rev() {
            let text = &texts[&file];
            let text = [&text[..range.start], &with_line_ends_of(text, &code), &text[range.end..]].concat();
            texts.insert(file, text.into());
        }
        self.restore(&texts);
    }

    fn span(&self, name: &Name) -> Option<(String, Range<usize>)> {
        let place = items::places(&self.db, Def::of(&self.db, name)).next()?;
        Some((place.file.path(&self.db).clone(), place.span(&self.db).range.into()))
    }

    pub(super) fn has(&self, name: &Name) -> bool {
        self.span(name).is_some()
    }

    pub(super) fn source(&self, name: &Name) -> String {
        let text =
            |(file, range): (String, Range<usize>)| Some(file_named(&self.db, &file)?.text(&self.db)[range].into());
        self.span(name).and_then(text).unwrap_or_default()
    }

    pub(super) fn check(&self) -> Result<Report, Error> {
        driver::check(&self.db, &self.settings, &Vec::from_iter(self.scope.iter().map(Name::as_str)), &mut |_| {})
    }

    /// A real input on which an item fails, whatever its annotations say.
    pub(super) fn counterexample(&self, name: &Name) -> Option<Finding> {
        let (db, def) = (&self.db, Def::of(&self.db, name));
        let mut remark = Remark::failure(&proof::refutation(db, def)?, parts::source_map(db, def)?);
        remark.address =
            Some(address_of(remark.range, name, &thermite_syntax::address::all(&parse_of(db, def)?.item()?)));
        Some(finding_in(db, name, &remark))
    }

    pub(super) fn digest(&self) -> String {
        sha256::of_bytes(
            self.texts().iter().map(|(path, text)| format!("{path}\0{text}\0")).collect::<String>().as_bytes(),
        )
    }

    pub(super) fn rewrites_of(&self, original: &Texts) -> Vec<Rewrite> {
        let changed = self.texts().into_iter().filter(|(file, text)| original.get(file) != Some(text));
        let rewrite = |(file, after): (String, Arc<str>)| {
            let before = original.get(&file).map_or_else(String::new, ToString::to_string);
            Rewrite { file, before, after: after.to_string() }
        };
        changed.map(rewrite).collect()
    }
}

pub(super) fn with_line_ends_of(file: &str, code: &str) -> String {
    let has_crlf = file.find('\n').is_some_and(|end| file[..end].ends_with('\r'));
    if has_crlf { code.replace("\r\n", "\n").replace('\n', "\r\n") } else { code.into() }
}

/// Past a comment that ends the line, which belongs to what stands before it.
fn end_of_line(text: &str, offset: usize) -> usize {
    let line = text[offset..].split(['\r', '\n']).next().unwrap_or_default();
    offset + if line.trim_start().starts_with("//") { line.len() } else { 0 }
}
