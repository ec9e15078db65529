//! The effects of local Rust code, inferred from its text alone.
//!
//! A detection becomes an error, so it must be all but certain; whatever is in doubt is only reported as unresolved.
//! Finding nothing proves nothing: operators, indexing, drops and formatting impls are not followed.

mod calls;
mod catalog;
mod cfg;
mod collect;
mod macros;
mod modules;
mod parse;
mod resolve;
#[cfg(test)]
mod tests;
mod walk;

use std::{
    collections::{BTreeMap, BTreeSet, VecDeque, btree_map::Entry},
    ops::Range,
    sync::Arc,
};

use self::{
    modules::{BodyId, Code, Program, Target},
    parse::Files,
    walk::Finding,
};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Sources {
    /// By `/`-separated path, relative to the package.
    pub files: BTreeMap<String, Arc<str>>,
    /// The file of each shim, by module name.
    pub shims: BTreeMap<String, String>,
    /// Indices into `crates`, by the name that the shims use.
    pub dependencies: BTreeMap<String, usize>,
    pub crates: Vec<LocalCrate>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct LocalCrate {
    pub root: String,
    /// Only the local ones.
    pub dependencies: BTreeMap<String, usize>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Site {
    pub file: String,
    /// In bytes of the text as given, a byte order mark included.
    pub range: Range<usize>,
}

/// A path, `host` or `host:port` is known only when it comes from a string literal.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Need {
    Read(Option<String>),
    Write(Option<String>),
    Net(Option<String>),
    Stdin,
    Stdout,
    Stderr,
    Alloc,
    Time,
    Rand,
    Panic,
    /// Runs another program.
    Process,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Detected {
    pub need: Need,
    pub what: String,
    pub site: Site,
    /// The local fns, consts and statics on the way, from the boundary's own fn to the one that holds `site`.
    pub through: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Unresolved {
    pub what: String,
    pub site: Site,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Inferred {
    /// The first segment names neither a shim nor a local crate.
    NotLocal,
    /// Local, but no such fn was found, or its file does not parse.
    NotFound,
    /// The fn's name, the nearest site of each distinct need, and that of each distinct unresolved `what`.
    Found { site: Site, detected: Vec<Detected>, unresolved: Vec<Unresolved> },
}

/// One answer for each path. No `proc_macro2::Span` made on this thread before the call may be used after it.
pub(crate) fn infer(sources: &Sources, paths: &[&str]) -> Vec<Inferred> {
    let files = Files::new(sources);
    let program = Program::new(sources, &files);
    let mut findings = BTreeMap::new();
    let inferred = paths.iter().map(|path| infer_one(&program, path, &mut findings)).collect();
    // Otherwise the thread keeps a copy of every text it ever parsed.
    proc_macro2::extra::invalidate_current_thread_spans();
    inferred
}

fn infer_one(program: &Program, path: &str, findings: &mut BTreeMap<BodyId, Vec<Finding>>) -> Inferred {
    let Some(resolved) = program.resolve_boundary(path) else { return Inferred::NotLocal };
    let Target::Body(root) = resolved.target else { return Inferred::NotFound };
    let body = &program.bodies[root];
    let Code::Fn(signature, _) = body.code else { return Inferred::NotFound };
    let site = program.site(body.scope, signature.ident.span(), signature.ident.span());
    let (detected, unresolved) = if resolved.is_certain {
        search(program, root, findings)
    } else {
        (Vec::new(), vec![Unresolved { what: body.label.clone(), site: site.clone() }])
    };
    Inferred::Found { site, detected, unresolved }
}

/// Breadth first, so that the first site of a need is the nearest.
fn search(
    program: &Program,
    root: BodyId,
    findings: &mut BTreeMap<BodyId, Vec<Finding>>,
) -> (Vec<Detected>, Vec<Unresolved>) {
    let (mut detected, mut unresolved) = (Vec::<Detected>::new(), Vec::new());
    let mut reported = BTreeSet::new();
    let mut callers = BTreeMap::from([(root, None)]);
    let mut queue = VecDeque::from([root]);
    while let Some(body) = queue.pop_front() {
        for finding in findings.entry(body).or_insert_with(|| walk::findings(program, body)).iter() {
            match finding {
                Finding::Reaches(callee) => {
                    if let Entry::Vacant(entry) = callers.entry(*callee) {
                        entry.insert(Some(body));
                        queue.push_back(*callee);
                    }
                }
                Finding::Needs(need, what, site) if detected.iter().all(|known| known.need != *need) => {
                    let way = std::iter::successors(Some(body), |callee| callers[callee]);
                    let mut through: Vec<String> = way.map(|id| program.bodies[id].label.clone()).collect();
                    through.reverse();
                    detected.push(Detected { need: need.clone(), what: what.clone(), site: site.clone(), through });
                }
                Finding::Unresolved(unknown) if reported.insert(unknown.what.clone()) => {
                    unresolved.push(unknown.clone());
                }
                Finding::Needs(..) | Finding::Unresolved(_) => {}
            }
        }
    }
    (detected, unresolved)
}
