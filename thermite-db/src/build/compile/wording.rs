//! The source's own words, for the messages and the doc comments of compiled code.

use std::{cell::RefCell, path::Path, rc::Rc};

use rowan::TextRange;
use rustc_hash::FxHashMap;
use thermite_ladder::{
    codegen::Wording,
    ir::{Name, NodeId},
};
use thermite_syntax::{
    SyntaxNode,
    address::{self, Address},
};

use crate::{
    certificate::address_of,
    driver::assemble::ItemStart,
    queries::{
        db::{Db, Def, Inputs},
        items::{declaration, parse_of, places},
        parts,
    },
};

const MAX_QUOTED: usize = 300;

pub(super) struct SourceWording<'db> {
    db: &'db dyn Db,
    items: RefCell<FxHashMap<Name, Rc<Item<'db>>>>,
}

pub(crate) struct Item<'db> {
    text: String,
    start: ItemStart<'db>,
    addresses: Vec<(Address, SyntaxNode)>,
}

impl<'db> SourceWording<'db> {
    pub(super) fn new(db: &'db dyn Db) -> SourceWording<'db> {
        SourceWording { db, items: RefCell::default() }
    }

    fn find(&self, name: &Name, node: NodeId) -> (Rc<Item<'db>>, TextRange) {
        let def = Def::of(self.db, name);
        let read = || {
            let parse = parse_of(self.db, def).expect("what is compiled is defined once");
            let addresses = parse.item().map(|item| address::all(&item)).unwrap_or_default();
            Rc::new(Item { text: parse.syntax().to_string(), start: ItemStart::of(self.db, name), addresses })
        };
        let range = parts::source_maps(self.db, def).last().expect("what is compiled has lowered").range(node);
        (self.items.borrow_mut().entry(name.clone()).or_insert_with(read).clone(), range)
    }
}

impl Wording for SourceWording<'_> {
    fn quote(&self, item: &Name, node: NodeId) -> String {
        let (item, range) = self.find(item, node);
        let text = &item.text[range];
        let shown = &text[..text.floor_char_boundary(MAX_QUOTED)];
        let line = shown.lines().map(str::trim).collect::<Vec<_>>().join(" ").replace(char::is_control, " ");
        if shown.len() < text.len() { line + "..." } else { line }
    }

    fn place(&self, name: &Name, node: NodeId) -> String {
        let (item, range) = self.find(name, node);
        let location = item.start.locate(range);
        let file = portable(self.db, &location.file).replace(char::is_control, " ");
        format!("{} ({file}:{})", address_of(range, name, &item.addresses), location.line)
    }

    fn declaration(&self, item: &Name) -> String {
        declaration(self.db, item)
    }

    fn comment(&self, item: &Name) -> String {
        let comment = places(self.db, Def::of(self.db, item)).next().map(|place| place.comment(self.db));
        comment.unwrap_or_default().lines().flat_map(|line| [line.trim_start_matches('/'), "\n"]).collect()
    }
}

/// A file's name as a build records it. That of a lone file must not depend on the folder from which it was named, nor
/// that of a dependency on where its checkout is kept.
pub(crate) fn portable(db: &dyn Db, file: &str) -> String {
    let mut dependencies = Inputs::get(db).dependencies(db).all.iter().filter(|(_, it)| it.folder.starts_with('/'));
    if let Some(portable) = dependencies
        .find_map(|(name, it)| Some(format!("{name}:{}", file.strip_prefix(&it.folder)?.strip_prefix('/')?)))
    {
        return portable;
    }
    let about = Inputs::get(db).about(db);
    let is_lone = about.settings_files.is_empty() && Inputs::get(db).files(db).len() == 1;
    Path::new(file).file_name().filter(|_| is_lone).map_or(file.into(), |name| name.to_string_lossy().into())
}
