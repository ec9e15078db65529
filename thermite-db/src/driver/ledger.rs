//! The certificates of a package's last whole check, so that a new process works only on what an edit can have touched.
//!
//! Why a recalled certificate is the one that a check would give:
//!
//! 1. The ledger's key covers all that is not the text of one of the package's own items: the toolchain, the settings,
//!    the manifest, the dependencies and the Rust. It also covers whether any item is `pub`, and the text of each enum.
//! 2. Only the certificate of a certified item is kept, and not if it looks at the whole package or at the clock (see
//!    [`can_be_kept`]). What is left is a function of the item's unit, which holds only what the item names, at any depth.
//! 3. To name an item, a text must have its name or one of its variants as a word. So an item that has changed, come or
//!    gone taints each item that has such a word, and so on from there. No tainted item is recalled.
//! 4. The exception is a fn of which only the body has changed. A unit holds the body of another fn only by way of the
//!    call cycle that both are on, so that fn taints no other unless it is on such a cycle, or was.

use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};
use thermite_ladder::ir::Name;
use thermite_syntax::{AstNode, SyntaxKind, ast};

use crate::{
    base::report::{Determinacy, Status},
    certificate::{Certificate, certificate},
    queries::{
        cycles,
        db::{Db, Def, File, Inputs},
        items::{self, Place},
        packages,
    },
    semantics::lower::{DefKind, Trust},
    store::{Key, Store},
    workspace::package::Package,
};

type Digest = [u8; blake3::OUT_LEN];

#[derive(Default, Serialize, Deserialize)]
struct Stored {
    /// Of each of the package's own items, with its file.
    texts: FxHashMap<Name, Digest>,
    entries: FxHashMap<Name, Entry>,
}

#[derive(Serialize, Deserialize)]
struct Entry {
    /// Of a fn that shares no call cycle with another: all that stands before its body.
    head: Option<Digest>,
    callees: Vec<Name>,
    named: Vec<Name>,
    /// As JSON, which leaves fields out as postcard cannot.
    certificate: Option<String>,
}

/// What is known of items without a query. An empty one leaves all to the queries.
#[derive(Default)]
pub(super) struct Ledger {
    /// With the entries of only those items that are recalled.
    stored: Stored,
    certificates: FxHashMap<Name, Certificate>,
}

/// The part of the package's text that goes into the key. Its place only keeps two packages from taking turns at one ledger.
pub(super) fn outline(db: &dyn Db) -> impl Serialize {
    let enums = own_items(db).filter(|(_, _, kind)| *kind == DefKind::Enum).map(|(place, ..)| source(db, place));
    let Package { name, root, .. } = &Inputs::get(db).about(db).package;
    let folder = root.join(".").canonicalize().unwrap_or_default();
    (name, folder.into_os_string(), packages::marks(db, packages::key_of(db, "")), Vec::from_iter(enums))
}

impl Ledger {
    pub(super) fn open(db: &dyn Db, store: &Store, key: Key) -> Ledger {
        let Stored { texts: before, mut entries } = store.get_ledger(key).unwrap_or_default();
        let mut texts = FxHashMap::<Name, Digest>::default();
        for (place, name, _) in own_items(db) {
            let sum = texts.entry(name.clone()).or_default();
            *sum = digest(db, place.file, sum, source(db, place));
        }
        if !entries.is_empty() {
            let gone = before.keys().filter(|name| !texts.contains_key(*name));
            let changed = texts.iter().filter(|(name, text)| before.get(*name) != Some(text)).map(|(name, _)| name);
            let mut sources = Vec::new();
            for name in changed.chain(gone) {
                let old_head = entries.remove(name).and_then(|entry| entry.head);
                sources.extend((old_head.is_none() || old_head != head(db, name)).then(|| name.clone()));
            }
            tainted(db, sources).iter().for_each(|name| _ = entries.remove(*name));
        }
        let recall = |(name, entry): (&Name, &Entry)| {
            Some((name.clone(), serde_json::from_str(entry.certificate.as_ref()?).ok()?))
        };
        let certificates: FxHashMap<Name, Certificate> = entries.iter().filter_map(recall).collect();
        entries.retain(|name, _| certificates.contains_key(name));
        Ledger { stored: Stored { texts, entries }, certificates }
    }

    /// `checked` are all the items that count, and each is recalled or has its certificate by now.
    pub(super) fn save(mut self, db: &dyn Db, store: &Store, key: Key, checked: &[Name]) {
        for name in checked.iter().filter(|name| !self.certificates.contains_key(*name)) {
            let kept = certificate(db, Def::of(db, name)).filter(|it| can_be_kept(it));
            let certificate = kept.map(|it| serde_json::to_string(it).expect("a certificate serializes"));
            let entry = Entry {
                head: head(db, name),
                callees: self.callees(db, name),
                named: self.named(db, name),
                certificate,
            };
            self.stored.entries.insert(name.clone(), entry);
        }
        store.put_ledger(key, &self.stored);
    }

    pub(super) fn recalls(&self, name: &Name) -> bool {
        self.certificates.contains_key(name)
    }

    pub(super) fn certificate<'a>(&'a self, db: &'a dyn Db, name: &Name) -> Option<&'a Certificate> {
        self.certificates.get(name).or_else(|| certificate(db, Def::of(db, name)))
    }

    pub(super) fn callees(&self, db: &dyn Db, name: &Name) -> Vec<Name> {
        self.stored.entries.get(name).map_or_else(|| cycles::package_callees(db, name), |entry| entry.callees.clone())
    }

    pub(super) fn named(&self, db: &dyn Db, name: &Name) -> Vec<Name> {
        self.stored.entries.get(name).map_or_else(|| packages::named(db, name), |entry| entry.named.clone())
    }
}

/// A failure's witness runs the bodies of callees, and an error's help weighs every name. Whether a second outcome is
/// let pass depends on the fn's callers. A profile and a boundary fn's advice point into other texts.
fn can_be_kept(certificate: &Certificate) -> bool {
    let determinacy = certificate.quality.as_ref().and_then(|quality| quality.summary.determinacy);
    certificate.status == Status::Certified
        && !certificate.timed_out
        && !certificate.is_degraded()
        && !matches!(certificate.trust, Trust::Boundary { .. })
        && determinacy != Some(Determinacy::Undetermined)
}

fn own_items(db: &dyn Db) -> impl Iterator<Item = (Place, &Name, DefKind)> {
    Inputs::get(db).files(db).iter().flat_map(move |file| items::defined_in(db, *file))
}

fn source(db: &dyn Db, place: Place) -> &str {
    &place.file.text(db)[place.span(db).range]
}

/// The file matters to what is opaque. `earlier` is of the same name's other definitions.
fn digest(db: &dyn Db, file: File, earlier: &Digest, text: &str) -> Digest {
    let parts = [earlier, file.path(db).as_bytes(), b"\0", text.as_bytes()];
    blake3::hash(&parts.concat()).into()
}

fn head(db: &dyn Db, name: &Name) -> Option<Digest> {
    let def = Def::of(db, name);
    let parse = items::parse_of(db, def).filter(|it| packages::is_own(name) && it.header_is_complete())?;
    let body = parse.item().filter(|item| matches!(item, ast::Item::Fn(_)))?.body()?.syntax().text_range();
    let place = items::places(db, def).next().filter(|_| !cycles::is_entangled(db, def))?;
    Some(digest(db, place.file, &Digest::default(), &source(db, place)[..body.start().into()]))
}

/// The items that have one of these words, and those that name them in turn.
fn tainted(db: &dyn Db, mut pending: Vec<Name>) -> FxHashSet<&Name> {
    /// Stands for any word, in an item whose attribute may spell a name with an escape.
    const ANY: &str = "\\";
    let (mut users, mut tainted) = (FxHashMap::<&str, Vec<(&Name, Place, DefKind)>>::default(), FxHashSet::default());
    if pending.is_empty() {
        return tainted;
    }
    for (place, name, kind) in own_items(db) {
        let text = source(db, place);
        for (token, range) in thermite_syntax::tokens(text) {
            let word = match token {
                SyntaxKind::IDENT => &text[range],
                SyntaxKind::STRING if text.starts_with('#') && text[range].contains(ANY) => ANY,
                SyntaxKind::STRING => text[range].trim_matches('"'),
                _ => continue,
            };
            let users = users.entry(word).or_default();
            users.extend(users.last().is_none_or(|last| last.1 != place).then_some((name, place, kind)));
        }
    }
    pending.push(ANY.into());
    while let Some(word) = pending.pop() {
        for (name, place, kind) in users.remove(word.as_str()).unwrap_or_default() {
            tainted.insert(name);
            pending.push(name.clone());
            pending.extend((kind == DefKind::Enum).then(|| items::variants_at(db, place)).into_iter().flatten());
        }
    }
    tainted
}
