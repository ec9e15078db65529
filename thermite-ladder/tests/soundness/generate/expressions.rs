//! The expressions of bodies. In a form, `$i` is an `INT`, `$v` one that is a plain name, `$u` a small `usize`, `$b` a
//! `bool` and `$s` a sequence. Many guards are right, and some are off by one.

use super::{Feature, Generator};

const INTEGERS: &[&str] = &[
    "$i.wrapping_$o($i)",
    "$i.saturating_$o($i)",
    "$i.$m($i)",
    "($i + $i)",
    "($i - $i)",
    "($i * $k)",
    "($i $d 2)",
    "($i $d 7)",
    "(if $v1 > 0 { $i $d $v1 } else { $i })",
    "(if $v1 != 0 { $i $d $v1 } else { $i })",
    "(if $v1 $c INT::MAX { $v1 + 1 } else { $v1 })",
    "(if $v1 >= $v2 { $v1 - $v2 } else { $v2 - $v1 })",
    "(if $b { $i } else { $i })",
    "($i as $t as INT)",
    "($b as INT)",
    "(match $i.checked_$o($i) { Some(fits) => fits, None => $i })",
    "(match $i.checked_div($i) { Some(fits) => fits, None => $i })",
    "(match $i { 0 | 2 => $i, other if other > 5 => other, _ => $i })",
    "(if $v1 $c 0 { below_INT($v1) } else { $i })",
];

const BITS: &[&str] = &[
    "($i $w $i)",
    "($i $w $k)",
    "(!$i)",
    "($i $h $n)",
    "($i $h ($i as u32 % 8))",
    "($i $h ($i as u32 % 17))",
    "$i.rotate_$r($i as u32)",
    "$i.rotate_$r($n)",
    "($i.count_ones() as INT)",
    "($i.trailing_zeros() as INT)",
    "(($i as u64).bit_set($i) as INT)",
    "(($i as u64).bit_clear($i) as INT)",
];

const READS: &[&str] = &[
    "(if $u1 < $s1.len() { $s1[$u1] } else { $i })",
    "(if $u1 $c $s1.len() { $s1[$u1] } else { $i })",
    "($s.len() as INT)",
    "(if $s1.len() > 0 { $s1.last() } else { $i })",
    "(if $s1.len() > 1 { let part = &$s1[1..]; part[$n % part.len()] } else { $i })",
    "(match &$s[..] { [] => 0 as INT, [_] => 1, [_, ..rest] => rest[0] })",
];

const SPECIAL_INTEGERS: &[(Feature, &[&str])] = &[
    (Feature::Bits, BITS),
    (Feature::Slice, READS),
    (Feature::MutSlice, READS),
    (Feature::Array, READS),
    (Feature::Vec, READS),
    (Feature::MutInt, &["(*p)"]),
    (Feature::Span, &["span.lo", "span.hi", "given.hi"]),
    (Feature::Spans, &["spans[$u % 2].lo", "spans[1].hi"]),
    (Feature::Shape, &["(match shape { ShapeINT::Line(w) | ShapeINT::Rect { w, .. } if w > 1 => w, _ => $i })"]),
    (Feature::Option, &["(if let Some(held) = maybe { held } else { $i })"]),
    (Feature::List, &["(match &list { ListINT::Cons(first, _) => *first, ListINT::Nil => $i })"]),
    (
        Feature::Map,
        &[
            "(match map.get($i as u8) { Some(held) => held, None => $i })",
            "(map.len() as INT)",
            "(if map.contains_key($v1 as u8) { map[$v1 as u8] } else { $i })",
            "map[$n]",
        ],
    ),
    (Feature::Set, &["(set.len() as INT)", "(set.difference(z).len() as INT)"]),
    (Feature::Generic, &["pair.low", "ordered($i, $i).high", "ordered(($v, $b), ($v, flag)).low.0"]),
    (Feature::String, &["(if $u1 $c text.len() as usize { text.byte_at($u1) as INT } else { $i })"]),
];

const CONDITIONS: &[&str] =
    &["($i $c $i)", "($v $c $k)", "($v $c $v)", "flag", "(!$b)", "($b && $b)", "($b || $b)", "(($v, $v) $c ($v, $v))"];

const SEARCHES: &[&str] = &["$s.contains($v)", "($s.len() $c $n)"];

const SPECIAL_CONDITIONS: &[(Feature, &[&str])] = &[
    (Feature::Bits, &["($i as u64).bit_test($i)", "($b $w $b)"]),
    (Feature::Slice, SEARCHES),
    (Feature::Vec, SEARCHES),
    (Feature::Span, &["(span == given)"]),
    (Feature::Shape, &["(shape is ShapeINT::Dot)"]),
    (Feature::Option, &["(maybe is Some)", "(maybe == Some($i))"]),
    (Feature::Map, &["map.contains_key($i as u8)"]),
    (Feature::Set, &["set.contains($i as u8)", "set.is_subset(z)", "(set == *z)"]),
    (Feature::Generic, &["(pair $c ordered($i, $i))"]),
    (Feature::String, &["text.starts_with(s)", "text.contains(s)", "(text $c *s)", "(parse_u64(&text) is Some)"]),
];

impl Generator {
    pub(super) fn body_part(&mut self, letter: char, depth: u32) -> String {
        let form = match (letter, depth) {
            ('v', _) => self.pick(&["a", "b", "x", "y"]),
            ('i', 0) if !self.bound.is_empty() && self.one_in(4) => {
                return format!("({} as INT)", self.pick(&self.bound.clone()));
            }
            ('i', 0) => self.pick(&["$v", "$v", "$v", "$k"]),
            ('i', _) if self.one_in(3) => "$i",
            ('i', _) => self.form(INTEGERS, SPECIAL_INTEGERS),
            ('b', 0) => self.pick(&CONDITIONS[1..4]),
            ('b', _) => self.form(CONDITIONS, SPECIAL_CONDITIONS),
            ('u', _) if !self.bound.is_empty() && self.random.bool() => {
                return format!("({} as usize)", self.pick(&self.bound.clone()));
            }
            ('u', _) => self.pick(&["($n as usize)", "($v as usize % 4)"]),
            ('s', _) => {
                let all =
                    [(Feature::Slice, "xs"), (Feature::MutSlice, "out"), (Feature::Array, "row"), (Feature::Vec, "v")];
                let present: Vec<_> = all.into_iter().filter(|(feature, _)| self.has(*feature)).collect();
                self.pick(&present).1
            }
            _ => return self.token(letter),
        };
        self.fill(form, |generator, letter| generator.body_part(letter, depth.saturating_sub(1)))
    }
}
