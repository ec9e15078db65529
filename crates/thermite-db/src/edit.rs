//! The moves of the goal loop: a change by address, made under a lock, and what it did to the verdicts.

use std::{fmt::Display, fs, ops::Range};

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use thermite_ladder::ir::Name;
use thermite_syntax::{
    Address, AstNode,
    address::{self, Part},
    edit::{self as syntax, Refusal},
};

use crate::{
    Error, Goal, Host, ItemReport, Level, Report, Rewrite, Scope, Status, check,
    db::{Db, Def, File, Inputs, file_named, is_prelude},
    digest,
    files::LockedFile,
    goal, package,
    queries::items::{self, Place},
    spelling,
};

const NEAREST: usize = 6;

/// One move.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Edit {
    /// Such as `sum`, `sum.ens#1` or `sum.?0`. A hole whose number only one item has may be named `?0`, and a file's path names its end.
    pub address: String,
    /// What to do there.
    pub change: Change,
    /// If present, the edit is refused unless the item still has this [`Goal::hash`].
    pub expect: Option<String>,
}

impl Edit {
    /// With no hash expected.
    pub fn new(address: impl Into<String>, change: Change) -> Edit {
        Edit { address: address.into(), change, expect: None }
    }
}

/// What an edit does. New code may hold new holes, and a clause may leave out its keyword.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Change {
    /// Puts an expression, or statements, in the place of a hole.
    Fill(String),
    /// Puts code of the same kind in the place of what is addressed.
    Replace(String),
    /// Adds items after an item, a clause after a clause, or statements after a statement.
    InsertAfter(String),
    /// Takes out an item, a clause or a statement.
    Remove,
}

/// What becomes of an edit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Saving {
    /// The host keeps it, and no file is touched.
    InMemory,
    /// It is made to the file as that now is on disk, under a lock, so that other processes' edits are kept.
    ToDisk,
    /// The same, but a file that a link puts outside the package's folder is refused.
    WithinPackage,
    /// It is tried, and undone.
    DryRun,
}

/// What an edit did.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Edited {
    /// The file, before and after.
    pub rewrite: Rewrite,
    /// Of the item that was changed, or the first that was added; absent if it was removed.
    pub goal: Option<Goal>,
    /// The other items whose verdict has changed, in source order.
    pub changed: Vec<Shift>,
    /// Whether the whole package now passes.
    pub passed: bool,
}

/// An item whose status, level or scope an edit of another has changed.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Shift {
    /// Its status before; absent if it is new.
    pub previous_status: Option<Status>,
    /// Its level before.
    pub previous_level: Option<Level>,
    /// Its scope before.
    pub previous_scope: Option<Scope>,
    /// Its verdict now.
    #[serde(flatten)]
    pub verdict: ItemReport,
}

/// Where an edit is made.
enum Site {
    Part(Address),
    EndOf(File),
}

impl Site {
    fn of(db: &dyn Db, edit: &Edit) -> Result<Site, Error> {
        match file_named(db, &edit.address) {
            Some(file) => Ok(Site::EndOf(file)),
            None => resolve(db, edit).map(Site::Part),
        }
    }
}

pub(crate) fn apply(host: &mut Host, edit: &Edit, saving: Saving) -> Result<Edited, Error> {
    let (site, locked) = host.snapshot().ask(|db| {
        let site = Site::of(db, edit)?;
        let file = match &site {
            Site::Part(address) => place_of(db, address, edit)?.file.path(db),
            Site::EndOf(file) => file.path(db),
        };
        let root = &Inputs::get(db).about(db).package.root;
        let locked = matches!(saving, Saving::ToDisk | Saving::WithinPackage)
            .then(|| LockedFile::open(&root.join(file)))
            .transpose()?;
        let is_outside = |file: &LockedFile| {
            !root.as_os_str().is_empty() && !fs::canonicalize(root).is_ok_and(|root| file.path().starts_with(root))
        };
        if saving == Saving::WithinPackage && locked.as_ref().is_some_and(is_outside) {
            return Err(Error::Invalid(format!(
                "{file} is a link to a file outside the package, which is not edited from here"
            )));
        }
        Ok((site, locked.map(|locked| (locked, file.clone(), package::read_member(root, file)))))
    })?;
    if let Some((_, file, text)) = &locked {
        host.set_file(file, text.as_deref().map_err(|fault| Error::Invalid(format!("{file}: {}", fault.message)))?);
    }
    let (rewrite, subject) = host.snapshot().ask(|db| match &site {
        Site::Part(address) => rewrite(db, address, edit),
        Site::EndOf(file) => append(db, *file, edit),
    })?;
    // The lock is not held while the solver runs.
    if let Some((locked, ..)) = locked.filter(|_| rewrite.after != rewrite.before) {
        locked.replace(&rewrite.after)?;
    }
    let before = host.snapshot().check();
    host.set_file(&rewrite.file, &rewrite.after);
    let snapshot = host.snapshot();
    let settings = snapshot.settings();
    let after = snapshot.ask(|db| {
        let report = check::check(db, settings, &[], &mut |_| {})?;
        Ok((subject.as_ref().map(|name| goal::goal(db, name, &report)), report))
    });
    drop(snapshot);
    if saving == Saving::DryRun {
        host.set_file(&rewrite.file, &rewrite.before);
    }
    let (before, (goal, after)) = (before?, after?);
    Ok(Edited { rewrite, goal, passed: after.passed, changed: shifts(&before, after, subject.as_deref()) })
}

fn shifts(before: &Report, after: Report, subject: Option<&str>) -> Vec<Shift> {
    let before: FxHashMap<&str, &ItemReport> = before.items.iter().map(|item| (item.item.as_str(), item)).collect();
    let shift = |verdict: ItemReport| {
        let old = before.get(verdict.item.as_str());
        let is_same =
            old.is_some_and(|old| (old.status, old.level, old.scope) == (verdict.status, verdict.level, verdict.scope));
        let (previous_status, previous_level, previous_scope) =
            (old.map(|it| it.status), old.map(|it| it.level), old.and_then(|it| it.scope));
        (!is_same).then_some(Shift { previous_status, previous_level, previous_scope, verdict })
    };
    after.items.into_iter().filter(|item| Some(item.item.as_str()) != subject).filter_map(shift).collect()
}

/// The item that a name or an address means.
pub(crate) fn find_item(db: &dyn Db, address: &str) -> Result<Name, Error> {
    let name = Name::new(address.split('.').next().unwrap_or(address));
    if !is_prelude(&name) && items::places(db, Def::of(db, &name)).next().is_some() {
        return Ok(name);
    }
    if let Some(fault) = Inputs::get(db).faults(db).first() {
        return Err(Error::Invalid(format!("the package cannot be read: {}", fault.message)));
    }
    let names = spelling::nearest(&name, items::package_names(db).iter().map(Name::to_string).collect(), NEAREST / 2);
    let whole = |other: &String| format!("{other}{}", &address[name.len()..]);
    let exists = |address: &String| address.parse().is_ok_and(|it: Address| addresses(db, &it.item).contains(&it));
    let nearest = names.into_iter().map(|other| Some(whole(&other)).filter(exists).unwrap_or(other)).collect();
    Err(Error::UnknownAddress { address: address.into(), nearest })
}

fn addresses(db: &dyn Db, name: &Name) -> Vec<Address> {
    let item = items::places(db, Def::of(db, name)).last().and_then(|place| items::parse(db, place.text(db)).item());
    item.iter().flat_map(address::all).map(|(address, _)| address).collect()
}

fn unknown(db: &dyn Db, item: &Name, edit: &Edit) -> Error {
    let mut all = addresses(db, item);
    if matches!(edit.change, Change::Fill(_)) && all.iter().any(|address| matches!(address.part, Part::Hole(_))) {
        all.retain(|address| matches!(address.part, Part::Hole(_)));
    }
    let nearest = spelling::nearest(&edit.address, all.iter().map(Address::to_string).collect(), NEAREST);
    Error::UnknownAddress { address: edit.address.clone(), nearest }
}

fn resolve(db: &dyn Db, edit: &Edit) -> Result<Address, Error> {
    if edit.address.starts_with('?') {
        let holes = items::package_names(db)
            .iter()
            .flat_map(|name| addresses(db, name))
            .filter(|it| matches!(it.part, Part::Hole(_)));
        let (mut named, others): (Vec<_>, Vec<_>) = holes.partition(|hole| hole.part.to_string()[1..] == edit.address);
        named.dedup();
        let listed = |holes: &[Address]| holes.iter().take(NEAREST).map(Address::to_string).collect::<Vec<_>>();
        return match named.len() {
            0 => Err(Error::UnknownAddress { address: edit.address.clone(), nearest: listed(&others) }),
            1 => Ok(named.remove(0)),
            _ => Err(Error::Invalid(format!(
                "several items have `{}`; write one of `{}`",
                edit.address,
                listed(&named).join("`, `")
            ))),
        };
    }
    let item = find_item(db, &edit.address)?;
    let address: Address = edit.address.parse().map_err(|_| unknown(db, &item, edit))?;
    if matches!(edit.change, Change::Fill(_)) && !matches!(address.part, Part::Hole(_)) {
        let holes = addresses(db, &item).into_iter().find(|it| matches!(it.part, Part::Hole(_)));
        let advice = holes.map_or("replace it instead".into(), |hole| format!("fill `{hole}`, or replace it instead"));
        return Err(Error::Invalid(format!("`{address}` is no hole; {advice}")));
    }
    Ok(address)
}

/// Of a name that is defined more than once, the last definition can be removed, and nothing else done.
fn place_of(db: &dyn Db, address: &Address, edit: &Edit) -> Result<Place, Error> {
    let places: Vec<Place> = items::places(db, Def::of(db, &address.item)).collect();
    if places.len() > 1 && (address.part != Part::Whole || edit.change != Change::Remove) {
        return Err(Error::Invalid(format!(
            "`{}` is defined more than once; removing it takes out the last",
            address.item
        )));
    }
    places.last().copied().ok_or_else(|| Error::UnknownAddress { address: edit.address.clone(), nearest: Vec::new() })
}

/// Also gives the item whose goal is the answer.
fn rewrite(db: &dyn Db, address: &Address, edit: &Edit) -> Result<(Rewrite, Option<Name>), Error> {
    let place = place_of(db, address, edit)?;
    let (before, range): (&str, Range<usize>) = (place.file.text(db), place.span(db).range.into());
    let (source, hash) = (&before[range.clone()], digest::of_source(&before[range.clone()]));
    if edit.expect.as_ref().is_some_and(|expected| !expected.trim().eq_ignore_ascii_case(&hash)) {
        return Err(Error::Changed { item: address.item.to_string(), hash, source: source.into() });
    }
    let (range, text, subject) = match address.part {
        Part::Whole => change_item(db, before, range, address, &edit.change)?,
        _ => (range, change_part(db, place, address, edit)?, Some(address.item.clone())),
    };
    splice(db, place.file, (range, text, subject))
}

/// The one move that a file's path is an address for.
fn append(db: &dyn Db, file: File, edit: &Edit) -> Result<(Rewrite, Option<Name>), Error> {
    let (Change::InsertAfter(code), None, None) = (&edit.change, &edit.expect, file.fault(db)) else {
        let why = file
            .fault(db)
            .as_ref()
            .map_or("a file can only have items inserted after it, with no hash expected", |it| &it.message);
        return Err(Error::Invalid(format!("{}: {why}", edit.address)));
    };
    let (code, names) = new_items(db, code, &edit.address, None)?;
    let text = file.text(db);
    let breaks = text[text.trim_end().len()..].matches('\n').count();
    let gap = if text.trim_start_matches('\u{feff}').trim().is_empty() { 0 } else { 2usize.saturating_sub(breaks) };
    splice(db, file, (text.len()..text.len(), format!("{}{code}\n", "\n".repeat(gap)), names.into_iter().next()))
}

fn splice(db: &dyn Db, file: File, (range, text, subject): Splice) -> Result<(Rewrite, Option<Name>), Error> {
    let before: &str = file.text(db);
    let has_crlf = before.find('\n').is_some_and(|end| before[..end].ends_with('\r'));
    let after =
        [&before[..range.start], &if has_crlf { text.replace('\n', "\r\n") } else { text }, &before[range.end..]]
            .concat();
    package::decode(file.path(db), after.as_bytes())
        .map_err(|fault| Error::Invalid(format!("with the code, {}", fault.message)))?;
    require_same_neighbours(before, &after, range)?;
    Ok((Rewrite { file: file.path(db).clone(), before: before.into(), after }, subject))
}

/// Text next to the item that does not parse might take a part of the new code for its own.
fn require_same_neighbours(before: &str, after: &str, changed: Range<usize>) -> Result<(), Error> {
    let outside = |text: &str, end: usize| {
        let spans = thermite_syntax::split(text).into_iter().map(|span| Range::<usize>::from(span.range));
        spans
            .filter(|span| span.start < changed.start || span.end > end)
            .map(|span| text[span].to_owned())
            .collect::<Vec<_>>()
    };
    let is_same = outside(before, changed.end) == outside(after, after.len() - (before.len() - changed.end));
    is_same.then_some(()).ok_or_else(|| {
        Error::Invalid("this would run together with text next to it, which does not parse; mend that first".into())
    })
}

fn refused(address: &impl Display) -> impl Fn(Refusal) -> Error {
    move |Refusal(why)| Error::Invalid(format!("the code for `{address}` {why}"))
}

fn change_part(db: &dyn Db, place: Place, address: &Address, edit: &Edit) -> Result<String, Error> {
    let parse = items::parse(db, place.text(db));
    let nodes: Vec<_> =
        parse.item().iter().flat_map(address::all).filter(|(each, _)| each == address).map(|(_, node)| node).collect();
    let outcome = match (nodes.first(), &edit.change) {
        (None, _) => Err(unknown(db, &address.item, edit)),
        (Some(node), Change::Fill(code) | Change::Replace(code)) => {
            syntax::replace(node, address.part, code).map_err(refused(address))
        }
        (Some(node), Change::InsertAfter(code)) => syntax::insert_after(node, code).map_err(refused(address)),
        (Some(node), Change::Remove) => syntax::remove(node)
            .map_err(|Refusal(why)| Error::Invalid(format!("`{address}` cannot be removed, since {why}"))),
    };
    let (item, is_whole) = (
        &address.item,
        parse.item().is_some_and(|item| item.syntax().text_range().len() == place.span(db).range.len()),
    );
    match parse.errors().first().filter(|_| outcome.is_err() || !is_whole) {
        Some(error) => Err(Error::Invalid(format!("`{item}` does not parse ({}), so replace it whole", error.message))),
        None => outcome,
    }
}

/// The code in the one layout, and the names that it defines.
fn new_items(
    db: &dyn Db,
    code: &str,
    address: &impl Display,
    replaced: Option<&Name>,
) -> Result<(String, Vec<Name>), Error> {
    let (code, names) = syntax::items(code.trim_start_matches('\u{feff}')).map_err(refused(address))?;
    if names.len() > 1 && replaced.is_some() {
        let why = format!("is {} items, not one; add the others with insert-after", names.len());
        return Err(refused(address)(Refusal(why)));
    }
    let is_defined = |name: &Name| items::places(db, Def::of(db, name)).next().is_some() && Some(name) != replaced;
    match names.iter().enumerate().find(|(at, name)| is_defined(name) || names[..*at].contains(name)) {
        Some((_, taken)) => Err(refused(address)(Refusal(format!("defines `{taken}`, which is defined already")))),
        None => Ok((code, names)),
    }
}

/// The range to replace, the new text, and the item whose goal is the answer.
type Splice = (Range<usize>, String, Option<Name>);

fn change_item(
    db: &dyn Db,
    text: &str,
    item: Range<usize>,
    address: &Address,
    change: &Change,
) -> Result<Splice, Error> {
    let (Change::Fill(code) | Change::Replace(code) | Change::InsertAfter(code)) = change else {
        return Ok((with_its_lines(text, item), String::new(), None));
    };
    let is_inserted = matches!(change, Change::InsertAfter(_));
    let (code, names) = new_items(db, code, address, Some(&address.item).filter(|_| !is_inserted))?;
    let line = text[item.end..].split(['\r', '\n']).next().unwrap_or_default();
    let is_last_on_its_line = line.trim().is_empty() || line.trim_start().starts_with("//");
    let has_comment_at_end =
        thermite_syntax::tokens(&code).last().is_some_and(|(_, last)| usize::from(last.end()) < code.len());
    let ending =
        if has_comment_at_end && !line.trim().is_empty() && !(is_inserted && is_last_on_its_line) { "\n" } else { "" };
    let subject = names.into_iter().next();
    if !is_inserted {
        return Ok((item, code + ending, subject));
    }
    let at = item.end + if is_last_on_its_line { line.len() } else { 0 };
    Ok((at..at, format!("\n\n{code}{ending}"), subject))
}

/// An item's range, with the line break and the blank line that would be left over.
fn with_its_lines(text: &str, item: Range<usize>) -> Range<usize> {
    let (before, after) = (&text[..item.start], &text[item.end..]);
    let past_a_break = |rest: &str| rest.trim_start_matches([' ', '\t', '\r']).strip_prefix('\n').map(str::len);
    let (true, Some(rest)) = (before.is_empty() || before.ends_with(['\n', '\u{feff}']), past_a_break(after)) else {
        return item;
    };
    let is_after_a_gap = before.trim_start_matches('\u{feff}').is_empty() || before.replace('\r', "").ends_with("\n\n");
    match past_a_break(&text[text.len() - rest..]) {
        Some(rest) if is_after_a_gap => item.start..text.len() - rest,
        None if rest == 0 && is_after_a_gap => {
            before.strip_suffix('\n').map_or(item.start, |it| it.trim_end_matches('\r').len())..text.len()
        }
        _ => item.start..text.len() - rest,
    }
}
