//! Statements. Besides the letters of expressions, `$x` is an assignable `INT`, `$B` a block, and `$A` a clause.

use super::{Feature, Generator};
use crate::draft::{SLOT, SUBJECT};

const SIMPLE: &[&str] = &[
    "$x = $i;",
    "$x = $i;",
    "$x = $i;",
    "scramble_INT(&mut $x, a);",
    "bump_INT(&mut $x);",
    "x = x.wrapping_add({ x = $i; x });",
    "assert $A;",
    "assert $A by { if $v1 $c 0 { halving_shrinks_INT($v1); } }",
    "{ let mut tally = TallyINT { real: x, exact: x }; tally.exact = tally.exact + y; tally.real = x.wrapping_add(y); $x = tally.real; }",
    "if $v1 $c 0 { halving_shrinks_INT($v1); }",
];

const SPECIAL: &[(Feature, &[&str])] = &[
    (Feature::MutInt, &["*p = $i;", "bump_INT(p);"]),
    (
        Feature::MutSlice,
        &[
            "if $u1 < out.len() { out[$u1] = $i; }",
            "if $u1 < out.len() { out.swap(0, $u1); }",
            "mark_INT(out, a);",
            "if out.len() $c 1 { mark_INT(&mut out[1..], b); }",
        ],
    ),
    (Feature::Array, &["row[$u % 3] = $i;", "row.swap($u, 1);", "mark_INT(&mut row, a);", "row = [$i; 3];"]),
    (
        Feature::Vec,
        &[
            "{ let new = $i; v.push(new); }",
            "if let Some(last) = v.pop() { $x = last; }",
            "if $u1 <= v.len() { v.insert($u1, $v); }",
            "if $u1 < v.len() { $x = v.remove($u1); }",
            "if $u1 < v.len() { v[$u1] = $i; }",
            "if $u1 < v.len() { v.swap($u1, 0); }",
            "grow_INT(&mut v, $v);",
            "v.truncate($u);",
            "v.extend_from_slice(w);",
            "if v.len() $c w.len() { v.copy_from_slice(w); }",
            "mark_INT(&mut v, $v);",
        ],
    ),
    (
        Feature::Span,
        &[
            "span.lo = $i;",
            "span.hi = $i;",
            "span.lo = span.lo.min($i);",
            "span.lo = $v1; span.hi = $v1;",
            "bump_INT(&mut span.hi);",
            "collapse_INT(&mut span);",
            "span = SpanINT { lo: $i, ..span };",
        ],
    ),
    (Feature::Spans, &["spans[$u % 2].lo = $i;", "spans[0].hi = $v1; spans[$u % 2].lo = $v1;", "spans.swap(0, 1);"]),
    (Feature::Option, &["maybe = Some($i);", "maybe = None;", "maybe = $i.checked_$o($i);"]),
    (
        Feature::Set,
        &[
            "set.insert($v as u8);",
            "if set.remove($v as u8) { $x = $i; }",
            "set = set.union(z);",
            "set = [$v as u8, 1].to_set();",
        ],
    ),
    (Feature::Generic, &["pair.low = $i;", "pair = ordered($i, $i);", "x = exchange(&mut y, $k);"]),
    (Feature::List, &["list = ListINT::Cons($v, Box::new(list));", "list = ListINT::Nil;"]),
    (
        Feature::Map,
        &[
            "map.insert($v as u8, $v);",
            "if map.contains_key($v1 as u8) { map[$v1 as u8] = $i; }",
            "if map.contains_key(1) { bump_INT(&mut map[1]); }",
            "map.remove($v as u8);",
            "if map.len() > 0 { $x = map.keys()[0] as INT; }",
        ],
    ),
    (
        Feature::String,
        &[
            "text = text.push_byte($i as u8);",
            "text = text.concat(s);",
            "if text.len() $c 1 { text = text.slice(1, text.len()); }",
            "text = text.trim();",
            "text = $v.to_string();",
        ],
    ),
];

const BRANCHES: &[&str] = &[
    "if $b $B",
    "if $b $B else $B",
    "match $i { 0 => $B, 1 | 3 if $b => $B, _ => $B }",
    "if $b && bump_INT(&mut $x) $B",
    "if $b { return $R; }",
];

const JUMPS: &[&str] = &["if $b { break; }", "if $b { continue; }", "if $b { $x = $i; break; }"];

/// `$I` is the counter, `$E` its end and `$L` the statements. What comes after shows how far the counter got.
const LOOPS: &[&str] = &[
    "for $I1 in 0..$E1 inv $A inv $A { $L }",
    "for $I1 in $n..$E1 inv $A { $L }",
    "let mut $I1: usize = 0; while $I1 < $E1 inv $I1 <= $E1 inv $A dec $E1 - $I1 { $I1 = $I1 + 1; $L } $x = $I1 as INT;",
    "let mut $I1: usize = 0; while $I1 < $E1 inv $I1 <= $E1 inv $A dec $E1 - $I1 { $L $I1 = $I1 + 1; } $x = $I1 as INT;",
    "let mut $I1 = $E1; while $I1 > 0 && bump_INT(&mut $x) inv $A dec $I1 { $I1 = $I1 - 1; $L }",
    "let mut $I1 = $E1; loop inv $A dec $I1 { if $I1 $c 0 { break; } $I1 = $I1 - 1; $L }",
    "let mut $I1 = $E1; loop inv $A inv $A dec $I1 { $L if $I1 == 0 { break; } $I1 = $I1 - 1; } $x = $I1 as INT;",
];

impl Generator {
    pub(super) fn statements(&mut self, count: u32, depth: u32) -> String {
        (0..count).map(|_| self.statement(depth) + "\n").collect()
    }

    fn statement(&mut self, depth: u32) -> String {
        let form = match self.random.u8(..12) {
            0..=3 if depth > 0 && (self.loops == 0 || self.one_in(3)) => return self.a_loop(depth),
            4 | 5 if depth > 0 => self.pick(BRANCHES),
            6..=8 if self.loops > 0 => self.pick(JUMPS),
            9..=11 if self.has(Feature::Recursion) && self.random.bool() => return self.recursive_call(),
            _ => self.form(SIMPLE, SPECIAL),
        };
        self.fill(form, |generator, letter| generator.statement_part(letter, depth))
    }

    fn statement_part(&mut self, letter: char, depth: u32) -> String {
        match letter {
            'x' => self.pick(&["x", "y"]).to_owned(),
            'R' => self.state_tuple(0),
            'B' => format!("{{\n{}}}", self.statements(1, depth - 1)),
            'A' => {
                let claim = self.claim(1);
                self.inner.push(claim);
                SLOT.to_string()
            }
            _ => self.body_part(letter, if self.loops == 0 { 2 } else { 1 }),
        }
    }

    fn a_loop(&mut self, depth: u32) -> String {
        let (counter, end, rounds) = (self.fresh("i"), self.fresh("end"), self.body_part('u', 0));
        // Every clause of a loop has a slot, those that keep its counter in range too.
        let form = self.pick(LOOPS).replace("inv $I1 <= $E1", "inv $K");
        let outer = self.bound.len();
        let text = self.fill(&form, |generator, letter| match letter {
            'I' => {
                generator.bound.push(counter.clone());
                counter.clone()
            }
            'E' => end.clone(),
            'K' => {
                generator.inner.push(format!("{counter} <= {end}"));
                SLOT.to_string()
            }
            'L' => {
                generator.loops += 1;
                let count = generator.random.u32(1..=3);
                let body = generator.statements(count, depth - 1);
                generator.loops -= 1;
                format!("\n{body}")
            }
            _ => generator.statement_part(letter, depth),
        });
        self.bound.truncate(outer);
        format!("let {end} = {rounds};\n{text}")
    }

    fn recursive_call(&mut self) -> String {
        let names = self.params.iter().map(|param| param.split(':').next().unwrap());
        let args = names.map(|name| match name {
            "a" | "b" => "$v",
            "n" => "$N",
            name => name,
        });
        let form = format!("if n > 0 {{ $x = {SUBJECT}({}).0; }}", args.collect::<Vec<_>>().join(", "));
        self.fill(&form, |generator, letter| match letter {
            'N' => generator.pick(&["n - 1", "n - 1", "n / 2", "n % 3"]).to_owned(),
            _ => generator.statement_part(letter, 0),
        })
    }
}
