//! What an editor asks about a place in a file. Offsets count bytes. A question waits for the proof of a fn only
//! where it says so.
//!
//! ```
//! use thermite_db::{Host, Settings};
//!
//! let source = "const LIMIT: u8 = 9; spec fn small(x: u8) -> bool { x < LIMIT }";
//! let mut host = Host::new(Settings::default())?;
//! host.set_file("a.th", source);
//!
//! let snapshot = host.snapshot();
//! let definition = snapshot.editor("a.th").definition(source.rfind("LIMIT").unwrap())?;
//! assert_eq!(definition.unwrap().range, 6..11);
//! # Ok::<(), thermite_db::Error>(())
//! ```

mod completion;
pub(crate) mod contract;
pub(crate) mod doc;
pub(crate) mod edit;
mod fixes;
mod folds;
pub(crate) mod formatting;
pub(crate) mod goal;
mod hover;
mod names;
mod rename;
pub(crate) mod scope;
mod tokens;

use std::ops::Range;

use serde::{Deserialize, Serialize};
use thermite_syntax::{AstNode, SyntaxKind, TextSize, ast};

use self::{
    goal::{Claim, Hole, Obligation},
    names::Item,
};
use crate::{
    base::{
        error::Error,
        report::{Finding, ItemKind, spelled},
    },
    driver::assemble::item_kind,
    queries::{
        db::{Database, Def, File, any_file_named},
        items::Place,
        lease::View,
        proof,
    },
};

/// A stretch of a file.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Span {
    /// As [`crate::Location::file`].
    pub file: String,
    /// In bytes.
    pub range: Range<usize>,
}

/// New text for a stretch of a file.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct TextEdit {
    /// What goes.
    pub span: Span,
    /// What comes.
    pub text: String,
}

/// A change that has been checked to mend a finding.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Fix {
    /// What it does.
    pub title: String,
    /// The change.
    pub edit: TextEdit,
}

/// An item, for an outline.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Symbol {
    /// Its name.
    pub name: String,
    /// What sort of item it is.
    pub kind: ItemKind,
    /// Its name, its parameters and its result, on one line.
    pub signature: String,
    /// The comment lines above it, as written.
    pub comment: String,
    /// All of it.
    pub span: Span,
    /// Its name's place in the same file.
    pub name_range: Range<usize>,
}

/// What stands at a place.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Hover {
    /// The token that it is about.
    pub range: Range<usize>,
    /// Thermite text: a contract, a definition, or a name with its type.
    pub code: String,
    /// The comment lines above its definition, as written.
    pub comment: String,
    /// What a built-in does.
    pub description: Option<String>,
    /// The package's item that is named, if one is.
    pub item: Option<String>,
    /// The hole, if it is one.
    pub hole: Option<Hole>,
}

/// The state of a proof at a place in a body.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ProofState {
    /// As [`Hole::given`], before the statement at that place.
    pub given: Vec<Claim>,
    /// As [`Hole::want`].
    pub want: Vec<Claim>,
}

/// A name that may stand at a place.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Completion {
    /// The name.
    pub label: String,
    /// What it names.
    pub role: Role,
    /// Its type or its signature.
    pub detail: Option<String>,
}

/// The call that a place is in.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Signature {
    /// Such as `sum(xs: &[u32]) -> u64`.
    pub label: String,
    /// Each is a part of the label.
    pub parameters: Vec<String>,
    /// The one that the place is at, from 0.
    pub active: usize,
    /// Its contract.
    pub contract: String,
}

spelled! {
    /// What a word is.
    Role {
        /// A word of the language.
        Keyword = "keyword",
        /// A fn, a spec fn or a lemma.
        Function = "function",
        /// A built-in method.
        Method = "method",
        /// A struct, an enum or a built-in type.
        Type = "type",
        /// An enum's variant.
        Variant = "variant",
        /// A field.
        Field = "field",
        /// A const.
        Const = "const",
        /// A parameter.
        Parameter = "parameter",
        /// Any other local.
        Variable = "variable",
        /// An attribute, an effect or a tag.
        Annotation = "annotation",
        /// A hole.
        Hole = "hole",
    }
}

/// One file of a snapshot. A file that is not in the package has no answers.
#[derive(Clone, Copy)]
pub struct Editor<'a> {
    db: &'a View,
    path: &'a str,
}

impl std::fmt::Debug for Editor<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Editor").field("path", &self.path).finish_non_exhaustive()
    }
}

impl<'a> Editor<'a> {
    pub(crate) fn new(db: &'a View, path: &'a str) -> Editor<'a> {
        Editor { db, path }
    }

    fn ask<T: Send + Default>(
        self,
        question: impl FnOnce(&Database, File) -> Result<T, Error> + Send,
    ) -> Result<T, Error> {
        let path = self.path;
        self.db.ask(|db| any_file_named(db, path).map_or(Ok(T::default()), |file| question(db, file)))
    }

    fn ask_at<T: Send + Default>(
        self,
        offset: usize,
        question: impl FnOnce(&Item, usize) -> Result<T, Error> + Send,
    ) -> Result<T, Error> {
        self.ask(|db, file| {
            let offset = file.text(db).floor_char_boundary(offset);
            Place::at(db, file, offset).map_or(Ok(T::default()), |place| question(&Item::at(db, place), offset))
        })
    }

    /// The file's items.
    pub fn symbols(self) -> Result<Vec<Symbol>, Error> {
        self.ask(|db, file| Ok(symbols(db, file).collect()))
    }

    /// The role of each name, keyword and hole, in order.
    pub fn roles(self) -> Result<Vec<(Range<usize>, Role)>, Error> {
        self.ask(|db, file| Ok(Place::all_in(db, file).flat_map(|place| tokens::roles(&Item::at(db, place))).collect()))
    }

    /// The file in the one layout, if that differs.
    pub fn format(self) -> Result<Option<String>, Error> {
        self.ask(|db, file| Ok(Some(thermite_syntax::format(file.text(db))).filter(|text| *text != **file.text(db))))
    }

    /// What the name or the hole at an offset is.
    pub fn hover(self, offset: usize) -> Result<Option<Hover>, Error> {
        self.ask_at(offset, |item, offset| Ok(hover::hover(item, offset)))
    }

    /// Where the name at an offset is defined, unless it is built in.
    pub fn definition(self, offset: usize) -> Result<Option<Span>, Error> {
        self.ask_at(offset, |item, offset| {
            Ok(item.meaning_at(offset).and_then(|(_, meaning)| item.definition(&meaning)))
        })
    }

    /// Each place that names the same thing, its definition included.
    pub fn references(self, offset: usize) -> Result<Vec<Span>, Error> {
        self.ask_at(offset, |item, offset| Ok(rename::references(item, offset)))
    }

    /// The edits that give the thing named at an offset another name. It fails if they would change what any name means.
    pub fn rename(self, offset: usize, name: &str) -> Result<Vec<TextEdit>, Error> {
        self.ask_at(offset, |item, offset| rename::rename(item, offset, name))
    }

    /// The names that may stand at an offset, the nearest first. The word there need not be complete.
    pub fn completions(self, offset: usize) -> Result<Vec<Completion>, Error> {
        self.ask(|db, file| Ok(completion::completions(db, file, file.text(db).floor_char_boundary(offset))))
    }

    /// The call that an offset is in.
    pub fn signature(self, offset: usize) -> Result<Option<Signature>, Error> {
        self.ask_at(offset, |item, offset| Ok(completion::signature(item, offset)))
    }

    /// What is known and wanted at an offset, unless its item has an error or is blocked.
    pub fn proof_state(self, offset: usize) -> Result<Option<ProofState>, Error> {
        self.ask_at(offset, |item, offset| {
            let state = |(name, _)| goal::state_at(item.db, name, TextSize::try_from(offset - item.start()).ok()?);
            Ok(item.place.definition(item.db).and_then(state))
        })
    }

    /// Those of the item at an offset. It waits for the item's proof.
    pub fn obligations(self, offset: usize) -> Result<Vec<Obligation>, Error> {
        self.ask_at(offset, |item, _| {
            let of = |(name, _)| goal::obligations(item.db, name, proof::proof(item.db, Def::of(item.db, name)));
            Ok(item.place.definition(item.db).map(of).unwrap_or_default())
        })
    }

    /// The same at once, each of them pending.
    pub fn pending_obligations(self, offset: usize) -> Result<Vec<Obligation>, Error> {
        self.ask_at(offset, |item, _| {
            Ok(item
                .place
                .definition(item.db)
                .map(|(name, _)| goal::obligations(item.db, name, None))
                .unwrap_or_default())
        })
    }

    /// The loops of the item at an offset.
    pub fn loops(self, offset: usize) -> Result<Vec<Range<usize>>, Error> {
        self.ask_at(offset, |item, _| {
            let loops = item.parse.syntax().descendants().filter(|node| ast::AnyLoop::can_cast(node.kind()));
            Ok(loops.map(|node| item.span(node.text_range()).range).collect())
        })
    }

    /// The stretches that can be folded away: items, what brackets hold, and runs of comments.
    pub fn folds(self) -> Result<Vec<Range<usize>>, Error> {
        self.ask(|db, file| Ok(folds::folds(db, file)))
    }

    /// The changes that mend one of this snapshot's findings. Each is checked first, which takes the solver.
    pub fn fixes(self, finding: &Finding) -> Result<Vec<Fix>, Error> {
        self.ask(|db, file| Ok(fixes::fixes(db, file, finding)))
    }
}

pub(crate) fn symbols(db: &Database, file: File) -> impl Iterator<Item = Symbol> {
    Place::all_in(db, file).filter_map(move |place| {
        let ((name, kind), item) = (place.definition(db)?, Item::at(db, place));
        let name_range = item.span(crate::queries::items::name_range(item.parse)).range;
        Some(Symbol {
            name: name.to_string(),
            kind: item_kind(kind),
            signature: signature(item.parse),
            comment: place.comment(db),
            span: item.span(item.parse.syntax().text_range()),
            name_range,
        })
    })
}

fn signature(parse: &thermite_syntax::Parse) -> String {
    use SyntaxKind::{NAME, PARAM_LIST, RET_TYPE, TYPE_PARAM_LIST};
    let parts = parse.syntax().first_child().into_iter().flat_map(|item| item.children());
    let written = |part: thermite_syntax::SyntaxNode| match part.kind() {
        NAME | TYPE_PARAM_LIST => Some(part.to_string()),
        PARAM_LIST => Some(format!("({})", Vec::from_iter(part.children().map(|it| it.to_string())).join(", "))),
        RET_TYPE => Some(format!(" {part}")),
        _ => None,
    };
    parts.filter_map(written).collect::<String>().split_whitespace().collect::<Vec<_>>().join(" ")
}
