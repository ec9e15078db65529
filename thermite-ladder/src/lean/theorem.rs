//! Theorems, and the Lean files that hold them. All their text is ours: unknowns are numbered, and no name or string
//! of the program goes into them.

use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};

use super::Route;

const DEFINITIONS: &str = include_str!("Integers.lean");
const TRANSFER: &str = include_str!("Transfer.lean");
/// `omega` ends by computing an equality of `Bool`s, which must therefore keep its own instance.
const CLASSICAL: &str = "attribute [local instance 2000] Classical.propDecidable in
attribute [local instance 3000] instDecidableEqBool in
";

/// The axioms of Lean's own library. `sorryAx` is not among them.
pub const STANDARD_AXIOMS: [&str; 3] = ["propext", "Classical.choice", "Quot.sound"];
/// How the axiom that `bv_decide` adds for each theorem is reported.
pub const BV_DECIDE_AXIOM: &str = "bv_decide";

pub(super) struct Statement {
    /// Each with its type.
    pub(super) variables: Vec<(String, String)>,
    /// Over the integers: the symbol that each variable stands for.
    #[cfg_attr(
        not(feature = "testing"),
        expect(dead_code, reason = "only the comparison with the interpreter reads it")
    )]
    pub(super) unknowns: Vec<usize>,
    pub(super) proposition: String,
    /// Whether it needs `Integers.lean`.
    pub(super) uses_definitions: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Theorem {
    pub route: Route,
    /// All that follows the name: the variables, the statement and the proof.
    pub(crate) text: String,
    pub(crate) uses_definitions: bool,
    /// Whether it is about bit-vectors, and proved by `bv_decide`.
    pub(crate) uses_sat: bool,
    /// In Lean's heartbeats, which count work and not time.
    pub(crate) effort: u64,
}

/// What Lean made of a theorem.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Ruling {
    /// It checked, and rests on these axioms, all of them allowed.
    Accepted(Vec<String>),
    /// The tactics found no proof.
    Unproved,
    /// It rests on an axiom that is not allowed.
    Refused(String),
    /// Lean hung, crashed or could not be started. Never to be cached.
    Stopped(String),
}

pub trait Checker {
    /// A ruling for each theorem.
    fn check(&self, theorems: &[Theorem]) -> Vec<Ruling>;
}

impl Theorem {
    /// `premise` is one more hypothesis, with its name.
    pub(super) fn new(route: Route, statement: &Statement, premise: &str, proof: &str, effort: u64) -> Theorem {
        let variables: String = statement.variables.iter().map(|(name, sort)| format!(" ({name} : {sort})")).collect();
        let text = format!("{variables}{premise} :\n    {} := by\n  {proof}", statement.proposition);
        Theorem { route, text, uses_definitions: statement.uses_definitions, uses_sat: false, effort }
    }

    /// Shows whether Lean works at all. It takes next to no effort, so a Lean that hangs is soon given up.
    pub(crate) fn probe(route: Route) -> Theorem {
        Theorem { effort: 1_000, ..Theorem::unchecked(route, &format!(" : {0} = {0} := rfl", route as u8)) }
    }

    /// For tests of the audit: any text at all.
    #[doc(hidden)]
    pub fn unchecked(route: Route, text: &str) -> Theorem {
        Theorem {
            route,
            text: text.to_owned(),
            uses_definitions: false,
            uses_sat: route == Route::BitVector,
            effort: 200_000,
        }
    }

    pub fn name(&self) -> String {
        format!("t_{}", &blake3::hash(self.text.as_bytes()).to_hex()[..24])
    }

    /// The ruling on what `#print axioms` said. Anything but its two sentences about this theorem is refused.
    pub(crate) fn audit(&self, message: &str) -> Ruling {
        let (name, message) = (self.name(), message.split_whitespace().collect::<Vec<_>>().join(" "));
        let said = message.strip_prefix(&format!("'Thermite.{name}' ")).unwrap_or_default();
        let list = said.strip_prefix("depends on axioms: [").and_then(|list| list.strip_suffix(']'));
        let Some(list) = list.or((said == "does not depend on any axioms").then_some("")) else {
            return Ruling::Stopped("Lean's list of axioms could not be read".into());
        };
        let is_own = |axiom: &str| {
            let number = axiom.trim_start_matches("Thermite.").strip_prefix(&format!("{name}._native.bv_decide.ax_"));
            self.uses_sat && number.is_some_and(|it| it.chars().all(|c| c.is_ascii_digit() || c == '_'))
        };
        let mut axioms = Vec::new();
        for axiom in list.split(", ").filter(|axiom| !axiom.is_empty()) {
            axioms.push(match axiom {
                _ if STANDARD_AXIOMS.contains(&axiom) => axiom.to_owned(),
                _ if is_own(axiom) => BV_DECIDE_AXIOM.to_owned(),
                _ => return Ruling::Refused(axiom.to_owned()),
            });
        }
        axioms.sort();
        axioms.dedup();
        Ruling::Accepted(axioms)
    }
}

/// A file that Lean checks with nothing else.
pub struct Script {
    pub text: String,
    /// The lines of each theorem, from 1. The last asks for its axioms.
    pub(crate) lines: Vec<RangeInclusive<usize>>,
}

impl Script {
    /// What Lean prints when it gets to the theorems.
    pub(crate) const READY: &str = "The axioms of each theorem follow.";

    /// The theorems must differ. Each comes with comments, which may hold anything.
    pub fn new<'a>(theorems: impl IntoIterator<Item = (&'a Theorem, Vec<String>)>) -> Script {
        let theorems = Vec::from_iter(theorems);
        let any = |test: fn(&Theorem) -> bool| theorems.iter().any(|(theorem, _)| test(theorem));
        let mut script = Script { text: String::new(), lines: Vec::new() };
        let parts = [
            (any(|theorem| theorem.uses_sat), "import Std.Tactic.BVDecide\n"),
            (true, "set_option autoImplicit false\nset_option linter.all false\nset_option Elab.async false"),
            (true, "set_option maxRecDepth 100000\nnamespace Thermite\n"),
            (any(|theorem| theorem.uses_definitions), DEFINITIONS),
            (any(|theorem| theorem.route == Route::Relax), TRANSFER),
        ];
        script.text.extend(parts.iter().filter(|(is_wanted, _)| *is_wanted).map(|(_, part)| format!("{part}\n")));
        script.text += &format!("#print {:?}\n", Script::READY);
        let mut written = script.text.lines().count();
        for (theorem, comments) in theorems {
            let comments: String = comments.iter().map(|text| comment(text)).collect();
            let Theorem { text, effort, .. } = theorem;
            let name = theorem.name();
            // `bv_decide` needs the equality that computes; elsewhere, looking for one only takes time.
            let classical = if theorem.uses_sat { "" } else { CLASSICAL };
            let part = format!(
                "\n{comments}{classical}set_option maxHeartbeats {effort} in\ntheorem {name}{text}\n#print axioms {name}\n"
            );
            let last = written + part.lines().count();
            script.lines.push(written + 1..=last);
            script.text += &part;
            written = last;
        }
        script
    }
}

/// One line, whatever the text holds.
pub fn comment(text: &str) -> String {
    format!("-- {}\n", text.replace(|c: char| c.is_control(), " "))
}
