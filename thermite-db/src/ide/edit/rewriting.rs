//! A file's text after a move. Nothing is written here.

use std::{fmt::Display, ops::Range};

use thermite_ladder::ir::Name;
use thermite_syntax::{
    Address, AstNode,
    address::{self, Part},
    edit::{self as syntax, Refusal},
};

use super::{
    Change, Edit,
    addressing::{place_of, unknown},
};
use crate::{
    base::error::Error,
    driver::digest,
    ide::formatting::Rewrite,
    queries::{
        db::{Db, Def, File},
        items::{self, Place},
    },
    workspace::package,
};

/// Also gives the item whose goal is the answer.
pub(crate) fn rewrite(db: &dyn Db, address: &Address, edit: &Edit) -> Result<(Rewrite, Option<Name>), Error> {
    let place = place_of(db, address, edit)?;
    let (before, range): (&str, Range<usize>) = (place.file.text(db), place.span(db).range.into());
    let (source, hash) = (&before[range.clone()], digest::of_source(&before[range.clone()]));
    if edit.expect.as_ref().is_some_and(|expected| !expected.trim().eq_ignore_ascii_case(&hash)) {
        return Err(Error::Changed { item: address.item.to_string(), hash, source: source.into() });
    }
    let invariant = |code: &str| syntax::add_invariant(items::parse(db, place.text(db)).item()?.syntax(), code);
    let (range, text, subject) = match address.part {
        Part::Whole
            if let Change::InsertAfter(code) = &edit.change
                && let Some(outcome) = invariant(code) =>
        {
            (range, outcome.map_err(refused(address))?, Some(address.item.clone()))
        }
        Part::Whole => change_item(db, before, (place.comment_start(db), range), address, &edit.change)?,
        _ => (range, change_part(db, place, address, edit)?, Some(address.item.clone())),
    };
    splice(db, place.file, (range, text, subject))
}

/// The one move that a file's path is an address for.
pub(crate) fn append(db: &dyn Db, file: File, edit: &Edit) -> Result<(Rewrite, Option<Name>), Error> {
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
    match parse.fatal_error().filter(|_| outcome.is_err() || !is_whole) {
        Some(error) => Err(Error::Invalid(format!("`{item}` does not parse ({}), so replace it whole", error.message))),
        None => outcome,
    }
}

/// The code in the one layout, and the names that it defines.
pub(crate) fn new_items(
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
    (comment, item): (usize, Range<usize>),
    address: &Address,
    change: &Change,
) -> Result<Splice, Error> {
    let (Change::Fill(code) | Change::Replace(code) | Change::InsertAfter(code)) = change else {
        // At the top of a file it may well be about the file.
        let comment = if text[..comment].trim_start_matches('\u{feff}').is_empty() { item.start } else { comment };
        return Ok((with_its_lines(text, comment..item.end), String::new(), None));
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
        let start = if code.starts_with("//") { comment } else { item.start };
        return Ok((start..item.end, code + ending, subject));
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
