//! The ways to ask about a claim, in their order. The most abstract come first, since they fail soonest.

use super::{
    query::{Arithmetic, Folding, Script, Tuning},
    term::Term,
};
use crate::solver::Strategy;

const DEEP_FUEL: u32 = 5;
const DEEPEST_FUEL: u32 = 14;

const OPAQUE: Tuning = Tuning { arithmetic: Arithmetic::Opaque, ..Tuning::BASIC };
const RELATED: Tuning = Tuning { arithmetic: Arithmetic::Related, ..Tuning::BASIC };
const FOLDED: Tuning = Tuning { folding: Folding::Hard, ..OPAQUE };
const WHOLES: Tuning = Tuning { algebra: true, fuel: 1, ..OPAQUE };

fn surface(claim: Term, known: Option<Term>) -> Tuning {
    Tuning { folding: Folding::Surface { claim, known }, elements: false, ..WHOLES }
}

#[derive(Clone, Copy)]
pub(super) struct Recipe {
    pub(super) tuning: Tuning,
    pub(super) strategy: Strategy,
    pub(super) reseed: u32,
    /// Whether it is given only the facts that are [relevant](super::focus).
    pub(super) is_focused: bool,
}

/// What the queries about a claim have shown of it so far.
#[derive(Clone, Copy, Default)]
pub(super) struct Traits {
    has_folded: bool,
    has_bit_functions: bool,
    has_quantifiers: bool,
    has_products: bool,
    has_recursion: bool,
    has_seams: bool,
    has_tables: bool,
    is_inexact: bool,
    pub(super) ran_out: bool,
}

impl Traits {
    pub(super) fn note(&mut self, script: &Script) {
        self.has_folded |= script.has_folded;
        self.has_bit_functions |= script.has_bit_functions;
        self.has_quantifiers |= script.has_quantifiers;
        self.has_products |= script.has_products;
        self.has_recursion |= script.has_recursion;
        self.has_seams |= script.has_seams;
        self.has_tables |= script.has_tables;
        self.is_inexact |= script.has_opaque;
    }
}

/// How many [`opening`]s there are.
pub(super) const OPENINGS: usize = 15;
/// So many are made even when nothing is left to spend.
pub(super) const PLAIN_OPENINGS: usize = 9;
/// Those that a group of goals gets.
pub(super) const GROUP_OPENINGS: [usize; 3] = [0, 4, 8];
/// Before this one, the claim is evaluated case by case if it can be.
pub(super) const EVALUATED_OPENING: usize = 5;

/// One of the first attempts, if it applies.
pub(super) fn opening(step: usize, [facts, claim]: [Term; 2], it: Traits) -> Option<Recipe> {
    let (tables, is_deep) = (it.has_tables, it.ran_out && (it.has_recursion || it.has_seams));
    let steps: [_; OPENINGS] = [
        (true, FOLDED, Strategy::Core),
        (is_deep, surface(claim, Some(facts)), Strategy::Core),
        (is_deep, surface(claim, None), Strategy::Core),
        (it.ran_out && it.has_recursion, Tuning { fuel: 1, ..FOLDED }, Strategy::Core),
        (true, FOLDED, Strategy::Core),
        // Again, since the first attempt is left out where it has nothing to leave out.
        (is_deep, surface(claim, Some(facts)), Strategy::Core),
        (is_deep, surface(claim, None), Strategy::Core),
        (it.has_folded, Tuning { folding: Folding::HardBut(claim), ..OPAQUE }, Strategy::Core),
        (it.has_folded, OPAQUE, Strategy::Core),
        (tables, Tuning { tables, ..OPAQUE }, Strategy::Core),
        (it.has_folded && it.has_quantifiers, Tuning { eager: true, ..FOLDED }, Strategy::Core),
        (it.has_products && !it.has_bit_functions, Tuning::BASIC, Strategy::Core),
        (it.is_inexact && (it.has_products || !it.has_bit_functions), RELATED, Strategy::Core),
        (it.has_bit_functions && it.has_folded, Tuning { bits: true, ..FOLDED }, Strategy::Activity),
        (it.has_bit_functions, Tuning { bits: true, tables, ..RELATED }, Strategy::Activity),
    ];
    let (applies, tuning, strategy) = steps[step];
    applies.then_some(Recipe { tuning, strategy, reseed: 0, is_focused: step == 0 || step == 3 })
}

/// What to try after the openings.
pub(super) fn others([facts, claim]: [Term; 2], it: Traits, has_cvc5: bool) -> Vec<Recipe> {
    let (native, is_hard) = (Tuning::BASIC, it.has_products || it.ran_out);
    let (eager, bits) = (Tuning { eager: true, ..OPAQUE }, Tuning { bits: true, ..native });
    let steps = [
        (it.ran_out, Tuning { folding: Folding::AllBut(claim), ..OPAQUE }, Strategy::Core, 0),
        (it.has_seams, surface(claim, Some(facts)), Strategy::Core, 0),
        (it.has_seams, surface(claim, Some(Term::TRUE)), Strategy::Core, 0),
        (it.has_seams, Tuning { elements: true, ..surface(claim, Some(facts)) }, Strategy::Core, 0),
        (it.has_seams, WHOLES, Strategy::Core, 0),
        (it.has_seams && it.has_recursion, Tuning { fuel: 2, ..surface(claim, None) }, Strategy::Core, 0),
        (it.has_bit_functions, bits, Strategy::Activity, 0),
        (it.has_bit_functions, RELATED, Strategy::Core, 0),
        (true, eager, Strategy::Core, 0),
        (is_hard, native, Strategy::Simplex, 0),
        (it.has_recursion, Tuning { fuel: 1, neighbours: true, ..OPAQUE }, Strategy::Core, 0),
        (it.has_recursion, Tuning { fuel: DEEP_FUEL, ..OPAQUE }, Strategy::Core, 0),
        (it.is_inexact, Tuning { eager: true, ..RELATED }, Strategy::Core, 0),
        (it.has_products, native, Strategy::Preprocessed, 0),
        (it.has_bit_functions, Tuning { eager: true, ..bits }, Strategy::Activity, 0),
        (it.has_products, Tuning { eager: true, ..native }, Strategy::Core, 0),
        (it.has_recursion, Tuning { fuel: 1, ..eager }, Strategy::Core, 0),
        (it.has_recursion && !it.ran_out, Tuning { fuel: DEEPEST_FUEL, ..native }, Strategy::Core, 0),
        (it.ran_out, bits, Strategy::Activity, 0),
        (it.has_products && !it.has_quantifiers, native, Strategy::Nlsat, 0),
        (is_hard, native, Strategy::Activity, 1),
        (has_cvc5 && is_hard, native, Strategy::Cvc5, 0),
    ];
    let applying = steps.into_iter().filter(|(applies, ..)| *applies);
    let all = applying.map(|(_, tuning, strategy, reseed)| Recipe { tuning, strategy, reseed, is_focused: false });
    let first = [
        (OPAQUE, Strategy::Preprocessed, true),
        (OPAQUE, Strategy::Preprocessed, false),
        (eager, Strategy::Core, true),
    ];
    let first = first.map(|(tuning, strategy, is_focused)| Recipe { tuning, strategy, reseed: 0, is_focused });
    first.into_iter().filter(|_| it.ran_out).chain(all).collect()
}
