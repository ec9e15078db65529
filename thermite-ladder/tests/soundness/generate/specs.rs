//! Specs. In a form, `$i` is any integer, `$v` a named one, `$j` a likely index, `$b` a `bool`, `$s` a sequence and
//! `$l` a list. `$e` is a new name, which is in scope in `$I` and `$B`, and `$F` a sequence's name.

use super::{Feature, Generator, Site};

const INTEGERS: &[&str] = &[
    "($i + $i)",
    "($i - $i)",
    "($i * $k)",
    "($v * $v)",
    "(-$i)",
    "($i $d $i)",
    "($i $d 3)",
    "($i as $t)",
    "($i as nat)",
    "($i as int).$m($i)",
    "($i as INT).wrapping_$o($k)",
    "($i as INT).saturating_$o($k)",
    "(if $b { $i } else { $i })",
    "({ let $e = $v; $I })",
    "(match $v { 0 => $i, $e => $I })",
    "halved_INT($i)",
    "first_where($j, $j, |$e| $B)",
];

const BITS: &[&str] = &[
    "($i $w $i)",
    "($v $w $k)",
    "(!$v)",
    "($v $h $j)",
    "($i as $t).rotate_$r($j)",
    "($i as $t).count_ones()",
    "($i as $t).trailing_zeros()",
    "($i as u64).bit_set($j)",
];

const MEASURES: &[&str] = &[
    "$s.len()",
    "$s[$j]",
    "$s[$j]",
    "$s.last()",
    "total_INT($s)",
    "evens_INT($s)",
    "odds_INT($s)",
    "largest_INT($s)",
    "$s.to_set().len()",
    "occurs($s, $v)",
    "count_where($s, |$e| $B)",
    "count_where($s, |$e1| $e1 == $v)",
];

const SPECIAL_INTEGERS: &[(Feature, &[&str])] = &[
    (Feature::Bits, BITS),
    (Feature::Slice, MEASURES),
    (Feature::MutSlice, MEASURES),
    (Feature::Array, MEASURES),
    (Feature::Vec, MEASURES),
    (Feature::SpecFn, &["invented($s, $v)", "invented($s, $j)"]),
    (Feature::Shape, &["(match shape { ShapeINT::Line($e) => $I, _ => $i })"]),
    (
        Feature::List,
        &["length_INT($l)", "fold($l, $j, |$e, sum| sum + $I)", "fold($l, 0, |$e, sum| (sum as int).max($I))"],
    ),
    (
        Feature::Map,
        &[
            "$M.len()",
            "$M[$j]",
            "$M.key_set().len()",
            "$M.with($j, $v).len()",
            "(match $M.without($j).get($j) { Some($e) => $I, None => $i })",
        ],
    ),
    (Feature::Set, &["$Z.len()", "$Z.union($Z).len()", "$Z.intersection($Z.with($j)).len()"]),
    (Feature::String, &["$T.len()", "$T.byte_at($j)", "parse_be($T)", "count_sep($T, 'a')"]),
];

const CLAIMS: &[&str] = &[
    "$i $c $i",
    "$i $c $i",
    "$v $c $i",
    "$v $c $v",
    "($b || $b)",
    "($b && $b)",
    "($b ==> $b)",
    "(!$b)",
    "forall_range($j, $j, |$e| $B)",
    "exists_range($j, $j, |$e| $B)",
];

const ABOUT_SEQUENCES: &[&str] = &[
    "$s == $s",
    "sorted($s)",
    "permutation_of($s, $s)",
    "disjoint($s, $s)",
    "$s.contains($v)",
    "forall_in($s, |$e| $B)",
    "exists_in($s, |$e| $B)",
    "forall_below($s, $j, |$e| $B)",
    "forall_from($s, $j, |$e| $B)",
    "forall_range(0, $F1.len(), |$e1| $F1[$e1] $c $s[$e1])",
];

const SPECIAL_CLAIMS: &[(Feature, &[&str])] = &[
    (Feature::Bits, &["($i as u64).bit_test($j)"]),
    (Feature::Slice, ABOUT_SEQUENCES),
    (Feature::MutSlice, ABOUT_SEQUENCES),
    (Feature::Array, ABOUT_SEQUENCES),
    (Feature::Vec, ABOUT_SEQUENCES),
    (
        Feature::List,
        &["for_all($l, |$e| $B)", "exists($l, |$e| $B)", "map($l, |$e| $I) == $l", "traverse($l, |$e, ok| ok != $B)"],
    ),
    (Feature::Map, &["$M.contains_key($j)", "forall_keys($M, |$e| $B)", "$M.without($j) == $M"]),
    (
        Feature::Set,
        &[
            "$Z.contains($j)",
            "forall_in($Z, |$e| $B)",
            "exists_in($Z, |$e| $B)",
            "$Z.is_subset($Z.without($j))",
            "$Z.difference($Z) == $Z",
        ],
    ),
    (Feature::String, &["$T $c $T", "all_digits($T)", "contains_sub($T, $T)", "sep_free($T, ' ')"]),
];

const SEQUENCES: &[&str] = &[
    "$F",
    "$F",
    "$F",
    "(&$s[$j..])",
    "(&$s[..$j])",
    "(&$s[$j..$j])",
    "$s.concat($s)",
    "$s.with($j, $i)",
    "$s.concat([$i])",
    "reverse($s)",
    "filter($F, |$e| $B)",
    "map($F, |$e| $I)",
    "map_range($n, $n, |$e| $I)",
];

/// Recursions on `s`, about which the prover guesses facts. `$R` combines `here` and `rest`.
const RECURSIONS: &[&str] = &[
    "if s.len() == 0 { $n } else { let here = s[0]; let rest = invented(&s[1..], k); $R }",
    "if s.len() == 0 { $n } else { let here = s.last(); let rest = invented(&s[..s.len() - 1], k); $R }",
    "if s.len() <= 1 { s[0] } else { let here = s[0]; let rest = invented(&s[1..], k); $R }",
    "if s.len() == 0 { k } else { let here = s[0]; let rest = k; invented(&s[1..], $R) }",
];

const COMBINATIONS: &[&str] = &[
    "here + rest",
    "here - rest",
    "rest.$m(here)",
    "(here + rest) % 7",
    "rest + (here $c k) as int",
    "if here $c 2 { $n } else { rest + 1 }",
];

impl Generator {
    pub(super) fn claim(&mut self, depth: u32) -> String {
        self.spec_part('b', depth)
    }

    pub(super) fn spec_fn(&mut self) -> String {
        let form = self.pick(RECURSIONS).replace("$R", self.pick(COMBINATIONS));
        format!("spec fn invented(s: &[INT], k: int) -> int\n  dec s.len()\n{{ {} }}\n", self.fill(&form, Self::token))
    }

    fn spec_part(&mut self, letter: char, depth: u32) -> String {
        let form = match (letter, depth) {
            ('v', _) => return self.integer_name(),
            ('F', _) => return self.sequence_name(),
            ('l', _) => self.either("l", "list"),
            ('M', _) => self.either("m", "map"),
            ('Z', _) => self.either("z", "set"),
            ('T', _) => self.either("(*s)", "text"),
            ('j', _) => self.pick(&["$n", "$n", "$n", "$v"]),
            ('i', 0) => self.pick(&["$v", "$v", "$v", "$k"]),
            ('i', _) => self.caged(INTEGERS, SPECIAL_INTEGERS),
            ('b', 0) => self.pick(&["$v $c $v", "$v $c $k"]),
            ('b', _) => self.caged(CLAIMS, SPECIAL_CLAIMS),
            ('s', _) => self.caged(SEQUENCES, &[]),
            _ => return self.token(letter),
        };
        let (outer, was_in_closure) = (self.bound.len(), self.in_closure);
        self.in_closure |= form.contains("|$e");
        // A comparison costs no depth, so that the shallowest claims still compare more than names.
        let depth = if form.contains(" $c $i") { depth } else { depth.saturating_sub(1) };
        let mut binder = String::new();
        let text = self.fill(form, |generator, part| match part {
            'e' => {
                binder = generator.fresh("e");
                binder.clone()
            }
            'I' | 'B' => {
                generator.bound.extend([binder.clone(), binder.clone(), binder.clone()]);
                let inner = generator.spec_part(part.to_ascii_lowercase(), depth);
                generator.bound.truncate(outer);
                inner
            }
            's' if letter == 's' && depth == 0 => generator.sequence_name(),
            _ => generator.spec_part(part, depth),
        });
        self.in_closure = was_in_closure;
        if letter == 'b' { format!("({text})") } else { text }
    }

    /// A closure holds no combinator, and a tagged clause compares no collections.
    fn caged(&mut self, common: &[&'static str], special: &[(Feature, &[&'static str])]) -> &'static str {
        loop {
            let form = self.form(common, special);
            let has = |marks: &[&str]| marks.iter().any(|mark| form.contains(mark));
            let is_about_order = has(&["sorted", "permutation_of", "disjoint"]);
            let is_caged = self.in_closure && (is_about_order || has(&["|$e"]));
            let compares_collections = is_about_order || has(&["== $s", "== $l", "== $M", "== $Z", "$c $T"]);
            if !(is_caged || (self.is_tagged && compares_collections)) {
                return form;
            }
        }
    }

    fn either(&mut self, param: &'static str, local: &'static str) -> &'static str {
        if self.site == Site::Requires || self.random.bool() { param } else { local }
    }

    fn integer_name(&mut self) -> String {
        if !self.bound.is_empty() && self.random.bool() {
            return self.pick(&self.bound.clone());
        }
        let now = if self.site == Site::Ensures { "final(p)" } else { "p" };
        let special: &[(Feature, &[&str])] = &[
            (Feature::MutInt, &["old(p)", now]),
            (Feature::Generic, &["pair.low", "pair.high"]),
            (Feature::Span, &["span.lo", "span.hi", "given.lo"]),
            (Feature::Spans, &["spans[0].lo", "spans[0].hi", "spans[1].hi"]),
        ];
        (if self.site == Site::Requires { self.pick(&["a", "b"]) } else { self.form(&["a", "b", "x", "y"], special) })
            .to_owned()
    }

    fn sequence_name(&mut self) -> String {
        let now = if self.site == Site::Ensures { "final(out)" } else { "out" };
        let all = [
            (Feature::Slice, "xs"),
            (Feature::Vec, "w"),
            (Feature::Vec, "v"),
            (Feature::Array, "row"),
            (Feature::MutSlice, "old(out)"),
            (Feature::MutSlice, now),
        ];
        let visible = &all[..if self.site == Site::Requires { 2 } else { all.len() }];
        let names: Vec<_> = visible.iter().filter(|(feature, _)| self.has(*feature)).map(|(_, name)| *name).collect();
        (if names.is_empty() { "[a, 1, b]" } else { self.pick(&names) }).to_owned()
    }
}
