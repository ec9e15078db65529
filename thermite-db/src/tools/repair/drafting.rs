//! From a task in words to a contract that says something, with a hole for its body.

use thermite_ladder::ir::Name;
use thermite_syntax::{AstNode, ItemKind, SyntaxKind};

use super::{
    Role, Step, Task,
    acceptance::{self, in_words},
    bench::with_line_ends_of,
    cascade::{range, spliced},
    dialogue::Setback,
    pins, prompts,
    session::Repairer,
};
use crate::{
    base::{error::Error, report::Status},
    queries::{
        db::{Def, Inputs},
        items::{self, declaration},
        proof,
    },
    workspace::package,
};

const DRAFTS: usize = 4;
const MAX_TASK_BYTES: usize = 20_000;

impl Repairer<'_> {
    /// Adds the drafted items to the package. Gives their text and the fns among them, or why there is no draft.
    pub(super) fn draft(&mut self, task: &Task) -> Result<Result<(String, Vec<Name>), String>, Error> {
        if task.text.trim().is_empty() || task.text.len() > MAX_TASK_BYTES {
            return Err(Error::Invalid(format!("say what is wanted, in at most {MAX_TASK_BYTES} bytes")));
        }
        if let Some(file) = task.file.as_ref().filter(|file| !self.base.contains_key(*file) && !self.may_create(file)) {
            return Err(Error::Invalid(format!("{file} can be no source file here; a package's are `src/NAME.th`")));
        }
        let db = &self.bench.db;
        let declarations: Vec<String> = items::package_names(db).iter().map(|name| declaration(db, name)).collect();
        let mut setbacks = Vec::new();
        for _ in 0..DRAFTS {
            let prompt = prompts::draft(&task.text, &declarations, &setbacks);
            let Some(reply) = self.ask(Role::Planner, "", prompt) else { continue };
            match self.vet(task, &reply)? {
                Ok((code, names)) => {
                    self.log("", Step::Drafted { code: code.clone() });
                    return Ok(Ok((code, names)));
                }
                Err(why) => {
                    self.log("", Step::Refused { why: why.clone() });
                    setbacks.push(Setback::unchecked(&reply, why, String::new()));
                }
            }
        }
        let last = setbacks.last().map(|setback| setback.why.clone());
        Ok(Err(self.counsel.closed.iter().cloned().chain(last).collect::<Vec<_>>().join("; ")))
    }

    fn vet(&mut self, task: &Task, reply: &str) -> Result<Result<(String, Vec<Name>), String>, Error> {
        self.bench.restore(&self.base);
        let items = match self.declared_in(reply) {
            Ok(items) => items,
            Err(why) => return Ok(Err(format!("the draft {why}"))),
        };
        let fns: Vec<Name> = items.iter().filter(|it| it.1 == ItemKind::Fn).map(|it| it.0.clone()).collect();
        let Some(first) = fns.first() else { return Ok(Err("the draft has no fn".into())) };
        let code = items.iter().map(|(.., code)| code.as_str()).collect::<Vec<_>>().join("\n\n");
        let (mut texts, before) = (self.base.clone(), pins::of_package(&self.bench.db));
        let file = texts.entry(task.file.clone().unwrap_or_else(|| self.file_for(first))).or_default();
        let gap = if file.trim().is_empty() {
            ""
        } else if file.ends_with('\n') {
            "\n"
        } else {
            "\n\n"
        };
        *file = format!("{file}{}", with_line_ends_of(file, &format!("{gap}{code}\n"))).into();
        self.bench.restore(&texts);
        if let Err(why) = pins::require_kept(&self.bench.db, &before) {
            return Ok(Err(format!("the draft {why}")));
        }
        let report = self.bench.check()?;
        let fault = |(name, kind, _): &(Name, ItemKind, String)| {
            let wanted = if *kind == ItemKind::Fn { Status::Open } else { Status::Certified };
            let invalid = report.item(name).filter(|item| item.status != wanted).map(in_words);
            let refusal = || proof::vetting(&self.bench.db, Def::of(&self.bench.db, name));
            let effects = report.item(name).into_iter().flat_map(|item| &item.effects);
            let escape = effects.map(String::as_str).find(|effect| ["panic", "diverge"].contains(effect));
            let escape = escape
                .map(|it| format!("the draft gives `{name}` the effect `{it}`, with which a body need not return"));
            invalid
                .or(escape)
                .or_else(|| refusal().map(|refusal| format!("the battery rejects `{name}`: {}", refusal.message)))
        };
        if let Some(why) = items.iter().find_map(fault).or_else(|| acceptance::regression(&self.report, &report)) {
            return Ok(Err(why));
        }
        (self.base, self.report) = (texts, report);
        Ok(Ok((code, fns)))
    }

    /// The new items of a reply. Any body of a fn is dropped, so that nothing is written before the contract is pinned.
    fn declared_in(&self, reply: &str) -> Result<Vec<(Name, ItemKind, String)>, String> {
        let mut items = pins::items_in(reply)?;
        for (name, kind, code) in &mut items {
            if self.bench.has(name) {
                return Err(format!("defines `{name}`, which the package has"));
            }
            pins::require_plain(&self.bench.db, name, code, None)?;
            let item = thermite_syntax::parse_item(code).item();
            let body = item.and_then(|item| item.body()).filter(|_| *kind == ItemKind::Fn).map(|it| range(it.syntax()));
            let is_in_body = |at: usize| body.as_ref().is_some_and(|body| body.contains(&at));
            if thermite_syntax::tokens(code)
                .any(|(kind, at)| kind == SyntaxKind::HOLE && !is_in_body(at.start().into()))
            {
                return Err(format!("has a hole in the declaration of `{name}`"));
            }
            *code = spliced(code, Vec::from_iter(body.map(|body| (body, "{ ?0 }".into()))));
        }
        Ok(items)
    }

    fn is_a_package(&self) -> bool {
        !Inputs::get(&self.bench.db).about(&self.bench.db).settings_files.is_empty()
    }

    fn may_create(&self, file: &str) -> bool {
        if self.is_a_package() { package::is_source_name(file) } else { file.ends_with(".th") }
    }

    /// A lone file has nowhere else for new items.
    fn file_for(&self, name: &Name) -> String {
        match self.base.keys().next() {
            _ if self.is_a_package() => format!("src/{name}.th"),
            Some(lone) => lone.clone(),
            None => format!("{name}.th"),
        }
    }
}
