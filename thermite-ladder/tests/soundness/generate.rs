//! Seeded programs that are well typed, with clauses that are mere guesses.
//!
//! Each takes only a few [`Feature`]s, so that those meet each other often and the queries stay small.

mod expressions;
mod specs;
mod statements;

use fastrand::Rng;
use thermite_ladder::ir::IntTy;

use crate::draft::{Draft, SUBJECT};

pub const MACHINE_TYPES: [IntTy; 11] = {
    use IntTy::*;
    [U8, I8, U16, I16, U32, I32, U64, I64, U128, I128, Usize]
};

#[derive(Clone, Copy, Debug, PartialEq)]
enum Feature {
    Bits,
    Slice,
    MutSlice,
    MutInt,
    Array,
    Vec,
    Span,
    Spans,
    Shape,
    Option,
    List,
    Map,
    Set,
    Generic,
    String,
    Recursion,
    SpecFn,
}

/// Each feature, with the parameter and the local that it brings: a name, a type and a first value.
const FEATURES: [(Feature, &str, [&str; 3]); 17] = [
    (Feature::Bits, "", [""; 3]),
    (Feature::Slice, "xs: &[INT]", [""; 3]),
    (Feature::MutSlice, "out: &mut [INT]", [""; 3]),
    (Feature::MutInt, "p: &mut INT", [""; 3]),
    (Feature::Array, "", ["row", "[INT; 3]", "[a, 1, b]"]),
    (Feature::Vec, "w: &Vec<INT>", ["v", "Vec<INT>", "w.clone()"]),
    (Feature::Span, "given: SpanINT", ["span", "SpanINT", "given"]),
    (Feature::Spans, "", ["spans", "[SpanINT; 2]", "[SpanINT { lo: a.min(b), hi: b }; 2]"]),
    (Feature::Shape, "shape: ShapeINT", [""; 3]),
    (Feature::Option, "", ["maybe", "Option<INT>", "a.checked_sub(b)"]),
    (Feature::List, "l: &ListINT", ["list", "ListINT", "l.clone()"]),
    (Feature::Map, "m: &Map<u8, INT>", ["map", "Map<u8, INT>", "m.clone()"]),
    (Feature::Set, "z: &Set<u8>", ["set", "Set<u8>", "z.clone()"]),
    (Feature::Generic, "", ["pair", "Ordered<INT>", "ordered(a, b)"]),
    (Feature::String, "s: &String", ["text", "String", "s.clone()"]),
    (Feature::Recursion, "n: u8", [""; 3]),
    (Feature::SpecFn, "", [""; 3]),
];

/// Where a spec stands, which decides what it may name.
#[derive(Clone, Copy, PartialEq)]
enum Site {
    Requires,
    Ensures,
    Body,
}

struct Generator {
    random: Rng,
    /// The type of most integers, written `INT` until the end.
    ty: IntTy,
    features: Vec<Feature>,
    params: Vec<&'static str>,
    /// The mutable locals, all of which are returned.
    state: Vec<[&'static str; 3]>,
    /// The other integers in scope, of any type.
    bound: Vec<String>,
    site: Site,
    in_closure: bool,
    is_tagged: bool,
    loops: u32,
    names: u32,
    inner: Vec<String>,
}

/// The text of every item that a generated program may use.
pub fn library() -> String {
    MACHINE_TYPES.map(|ty| include_str!("library.th").replace("INT", ty.name())).concat() + include_str!("generic.th")
}

pub fn draft(seed: u64) -> Draft {
    let mut generator = Generator::new(seed);
    let is_lemma = generator.one_in(10) && !generator.has(Feature::MutInt) && !generator.has(Feature::MutSlice);
    let Draft { head, ensures, tail, inner } = if is_lemma { generator.lemma() } else { generator.function() };
    let typed = |text: String| text.replace("INT", generator.ty.name());
    Draft {
        head: typed(head),
        ensures: ensures.into_iter().map(|(tag, spec)| (tag, typed(spec))).collect(),
        tail: typed(tail),
        inner: inner.into_iter().map(typed).collect(),
    }
}

impl Generator {
    fn new(seed: u64) -> Generator {
        let mut random = Rng::with_seed(seed.wrapping_mul(0x9E37_79B9_7F4A_7C15));
        let chosen: Vec<_> = FEATURES.into_iter().filter(|_| random.u8(..8) == 0).collect();
        let params = ["a: INT", "b: INT", "flag: bool"].into_iter().chain(chosen.iter().map(|(_, param, _)| *param));
        let state = [["x", "INT", "a"], ["y", "INT", "b"]].into_iter().chain(chosen.iter().map(|(.., local)| *local));
        Generator {
            ty: MACHINE_TYPES[random.usize(..MACHINE_TYPES.len())],
            random,
            features: chosen.iter().map(|(feature, ..)| *feature).collect(),
            params: params.filter(|param| !param.is_empty()).collect(),
            state: state.filter(|[name, ..]| !name.is_empty()).collect(),
            bound: Vec::new(),
            site: Site::Requires,
            in_closure: false,
            is_tagged: false,
            loops: 0,
            names: 0,
            inner: Vec::new(),
        }
    }

    fn function(&mut self) -> Draft {
        let [names, types] = [0, 1].map(|part| self.state_tuple(part));
        let head = self.head("fn", &format!(" -> {types}"));
        self.site = Site::Ensures;
        let ensures = self.ensures(|spec| format!("{{ let {names} = result; {spec} }}"));
        self.site = Site::Body;
        let locals: String =
            self.state.iter().map(|[name, ty, first]| format!("let mut {name}: {ty} = {first};\n")).collect();
        let count = self.random.u32(1..=3);
        let (measure, body) = (if self.has(Feature::Recursion) { "  dec n\n" } else { "" }, self.statements(count, 2));
        let tail = format!("  fx alloc\n{measure}{{\n{locals}{body}let end = {names};\nend\n}}\n");
        Draft { head, ensures, tail, inner: std::mem::take(&mut self.inner) }
    }

    /// Its body is empty, so the prover tries induction.
    fn lemma(&mut self) -> Draft {
        let head = self.head("lemma", "");
        Draft { head, ensures: self.ensures(|spec| spec), tail: "{\n}\n".to_owned(), inner: Vec::new() }
    }

    fn head(&mut self, keyword: &str, returns: &str) -> String {
        let spec_fn = if self.has(Feature::SpecFn) { self.spec_fn() } else { String::new() };
        let requirement = self.pick(&["true", "true", "a <= b", "a < 100 && b < 100", "b > 0", "a != b || flag"]);
        let depth = if self.has(Feature::Recursion) { " && n <= 3" } else { "" };
        format!("{spec_fn}{keyword} {SUBJECT}({}){returns}\n  req ({requirement}){depth}\n", self.params.join(", "))
    }

    fn ensures(&mut self, with_names: impl Fn(String) -> String) -> Vec<(String, String)> {
        let tags = ["@bv8", "@bv16", "@bv32", "@bv64", "@bv8(nowrap)", "@bv64(nowrap)"];
        let mut clause = |depth| {
            let tag = if self.one_in(7) { self.pick(&tags) } else { "" };
            self.is_tagged = !tag.is_empty();
            let claim = self.claim(depth);
            self.is_tagged = false;
            (tag.to_owned(), with_names(claim))
        };
        [1, 2, 2].map(&mut clause).into()
    }

    /// The names of the state, or its types.
    fn state_tuple(&self, part: usize) -> String {
        format!("({})", self.state.iter().map(|local| local[part]).collect::<Vec<_>>().join(", "))
    }

    fn has(&self, feature: Feature) -> bool {
        self.features.contains(&feature)
    }

    fn one_in(&mut self, count: u32) -> bool {
        self.random.u32(..count) == 0
    }

    fn pick<T: Clone>(&mut self, options: &[T]) -> T {
        options[self.random.usize(..options.len())].clone()
    }

    fn fresh(&mut self, stem: &str) -> String {
        self.names += 1;
        format!("{stem}{}", self.names)
    }

    /// One of the common forms, or of those that a feature of this program brings.
    fn form(&mut self, common: &[&'static str], special: &[(Feature, &[&'static str])]) -> &'static str {
        let special: Vec<_> =
            special.iter().filter(|(feature, _)| self.has(*feature)).map(|(_, forms)| *forms).collect();
        let forms = if special.is_empty() || self.random.bool() { common } else { self.pick(&special) };
        self.pick(forms)
    }

    /// Fills each `$letter` of a form, from left to right. A letter with a digit is filled once, and then repeated.
    fn fill(&mut self, form: &str, mut part: impl FnMut(&mut Self, char) -> String) -> String {
        let mut pieces = form.split('$');
        let mut text = pieces.next().unwrap().to_owned();
        let mut repeated = std::collections::BTreeMap::new();
        for piece in pieces {
            let letter = piece.chars().next().unwrap();
            if piece[1..].starts_with(|next: char| next.is_ascii_digit()) {
                text += repeated.entry(&piece[..2]).or_insert_with(|| part(self, letter)).as_str();
                text += &piece[2..];
            } else {
                text += &(part(self, letter) + &piece[1..]);
            }
        }
        text
    }

    fn literal(&mut self) -> String {
        let small = ["0", "1", "2", "3", "7", "100", "INT::MAX", "INT::MIN", "NEAR_TOP_INT", "STEPS_INT[2]"];
        let negative = ["(-1)", "(-2)", "(-7)"];
        (if self.ty.is_signed() && self.one_in(4) { self.pick(&negative) } else { self.pick(&small) }).to_owned()
    }

    /// What stands for the letters that bodies and specs share.
    fn token(&mut self, letter: char) -> String {
        match letter {
            'k' => return format!("({} as INT)", self.literal()),
            'n' => self.pick(&["0", "1", "2", "3"]),
            't' => self.pick(&MACHINE_TYPES).name(),
            'c' => self.pick(&["==", "!=", "<", "<=", ">", ">="]),
            'o' => self.pick(&["add", "sub", "mul"]),
            'w' => self.pick(&["&", "|", "^"]),
            'h' => self.pick(&["<<", ">>"]),
            'd' => self.pick(&["/", "%"]),
            'r' => self.pick(&["left", "right"]),
            'm' => self.pick(&["min", "max"]),
            _ => panic!("no part is written ${letter}"),
        }
        .to_owned()
    }
}
