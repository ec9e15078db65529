//! Seeded sets of spec fns, and closed terms over them.
//!
//! In a form, `$i` stands for an expression of the kind `i`, and `#i` for a name of that kind, which is in scope in the
//! rest of the form. `@` is an `int` that is reached only by a value outside its type, and may then never end.

use fastrand::Rng;

/// A kind's letter, its type, its closed leaves, and its forms. Some leaves lie outside the type.
struct Kind(char, &'static str, &'static [&'static str], &'static [&'static str]);

const KINDS: [Kind; 11] = [
    Kind(
        'i',
        "int",
        &["0", "1", "2", "5", "(-1)", "(-3)", "(-7)", "200", "256", "LOW", "PAIR[1]", "UNIT.hi"],
        &[
            "($i + $i)",
            "($i - $i)",
            "($i * 3)",
            "($i / 2)",
            "($i % 2)",
            "($i % $i)",
            "($i as u8)",
            "($i as i8)",
            "($i as nat)",
            "($i << 3)",
            "($i >> 1)",
            "($i << $n)",
            "(($i as int) & ($i as int))",
            "(($i as u8) ^ ($i as int))",
            "(($i as int) | 6)",
            "($b as int)",
            "$s.len()",
            "$s[$n]",
            "$p.lo",
            "(if $b { $i } else { $i })",
            "(if $g { $c } else { $i })",
            "$c",
            "$f",
            "$f",
            "$f",
            "(match $i { ZERO | LOW => $i, 1 | 2 => $i, #i => $i })",
            "(match $h { Shape::Dot => $i, Shape::Line(#i) | Shape::Rect(_, #=) => $i })",
            "(match $h { Shape::Rect(#i, 0) | Shape::Rect(_, #=) if $b => $i, _ => $i })",
            "(match $a { PAIR => $i, [#i, _] => $i })",
            "(match $s { [] => $i, [#i, ..#s] => $i })",
            "(match $t { SET => $i, CLEAR => @ })",
            "(match $t { [true] => $i, [false] => @ })",
            "(match $o { None => $i, SOME_SET => $i, SOME_CLEAR => @ })",
            "(match $r { Ok([#i]) => $i, Err([_]) => @ })",
            "({ let #i = $i; $i })",
            "({ let [#i, _] = $a; $i })",
            "({ let Span { lo: #i, .. } = $p; $i })",
            "({ let Ok([#i]) | Err([#=]) = $r; $i })",
            "({ let Ok([#i]) | Err([#=]) = $r; #= })",
            "@",
        ],
    ),
    Kind('c', "", &[], &["count_where($s, |#i| $b)", "count_where($s, |#i| $m)", "fold($l, $i, |#i, #i| $i)"]),
    Kind(
        'b',
        "bool",
        &["true", "false"],
        &[
            "($i == $i)",
            "($i <= $i)",
            "($f == $n)",
            "$g",
            "$m",
            "(!$b)",
            "($b && $b)",
            "($b || $b)",
            "($b ==> $b)",
            "($s == $s)",
            "($r == $r)",
            "($h is Line)",
            "$q",
        ],
    ),
    Kind(
        'q',
        "",
        &[],
        &["forall_in($s, |#i| $b)", "exists_in($s, |#i| $b)", "forall_range(0, $n, |#i| $b)", "for_all($l, |#i| $b)"],
    ),
    Kind(
        's',
        "&[i8]",
        &["[5]", "[-1]", "[-3, 1]", "[0, 2, -7]", "PAIR", "[1, 200]"],
        &["[$i]", "[$i, $i]", "$s.concat($s)", "$s[1..]", "$s.with(0, $i)", "$a"],
    ),
    Kind('a', "[i8; 2]", &["PAIR", "[0, -1]", "[4]", "[1, -2, 3]"], &["[$i, $i]", "$s"]),
    Kind('t', "[bool; 1]", &["SET", "[false]", "[true, true]", "[false, true]"], &["[$b]", "[$b, $b]"]),
    Kind('o', "Option<[bool; 1]>", &["SOME_SET", "Some([false])", "Some([true, false])"], &["Some($t)"]),
    Kind(
        'r',
        "Result<[i8; 1], [i8; 1]>",
        &["ok([1])", "err([2])", "err([-3])", "ok([4, 5])", "ok([0][1..])", "err([1, 2])"],
        &["ok($s)", "err($s)", "(if $b { $r } else { $r })"],
    ),
    Kind('p', "Span", &["UNIT", "(Span { lo: 3, hi: -1 })"], &["(Span { lo: $i, hi: $i })"]),
    Kind(
        'h',
        "Shape",
        &["Shape::Dot", "Shape::Line(-1)", "Shape::Rect(2, 0)"],
        &["Shape::Line($i)", "Shape::Rect($i, $i)", "(if $b { $h } else { $h })"],
    ),
];

const LISTS: [&str; 3] = [
    "List::Nil",
    "List::Cons(-1, Box::new(List::Nil))",
    "List::Cons(2, Box::new(List::Cons(-7, Box::new(List::Nil))))",
];

/// For each kind: what its type says of a value `_`, and a spec may not rely on.
const TYPE_FACTS: [(char, &str); 5] = [
    ('a', "_.len() == 2"),
    ('t', "_.len() == 1"),
    ('p', "_.lo <= _.hi"),
    ('o', "(match _ { Some(inner) => inner.len() == 1, None => true })"),
    ('r', "(match _ { Ok(inner) | Err(inner) => inner.len() == 1 })"),
];

fn kind(letter: char) -> &'static Kind {
    KINDS.iter().find(|kind| kind.0 == letter).expect("a kind")
}

/// Each spec fn takes a `nat`, by which it may recurse, and then values of these kinds.
#[derive(Clone)]
struct Signature {
    name: String,
    params: Vec<char>,
}

pub struct Theory {
    random: Rng,
    pub source: String,
    callable: Vec<Signature>,
    scope: Vec<(char, String)>,
    in_closure: bool,
    names: u32,
}

impl Theory {
    pub fn new(seed: u64) -> Theory {
        let random = Rng::with_seed(seed.wrapping_mul(0x9E37_79B9_7F4A_7C15));
        let (source, callable, scope, in_closure, names) = Default::default();
        let mut theory = Theory { random, source, callable, scope, in_closure, names };
        (0..3).for_each(|_| theory.add_group());
        theory
    }

    /// A closed call of a spec fn, with nothing in its arguments that needs working out.
    pub fn call(&mut self) -> String {
        self.expand("$f", 0)
    }

    pub fn term(&mut self) -> String {
        let form = self.pick(&["$f", "count_where($s, |#i| $f == $n)", "fold($l, 0, |#i, #i| $f)", "$i"]);
        self.expand(form, 1)
    }

    /// Two calls whose arguments are written differently, and are equal if the variable `c` is true.
    pub fn equal_calls(&mut self) -> [String; 2] {
        let Signature { name, params } = self.pick(&self.callable.clone());
        let real: Vec<String> = params.iter().map(|&letter| self.leaf(letter)).collect();
        let fuel = self.random.u8(..3);
        [(); 2].map(|()| {
            let mut disguised = |(real, &letter): (&String, &char)| {
                // The helpers would hide the variants from the simplifier.
                format!("if c {{ {real} }} else {{ {} }}", self.leaf(letter))
                    .replace("ok(", "Ok(")
                    .replace("err(", "Err(")
            };
            format!("{name}({fuel}, {})", real.iter().zip(&params).map(&mut disguised).collect::<Vec<_>>().join(", "))
        })
    }

    fn add_group(&mut self) {
        let is_recursive = self.random.u8(..3) == 0;
        let members: Vec<_> =
            (0..self.random.usize(1..=1 + usize::from(is_recursive))).map(|_| self.signature()).collect();
        for Signature { name, params } in &members {
            self.scope = params.iter().map(|&letter| (letter, self.fresh())).collect();
            let declared: String = self.scope.iter().map(|(it, name)| format!(", {name}: {}", kind(*it).1)).collect();
            let mut body = self.body(params[1]);
            if is_recursive {
                let callee = self.pick(&members);
                let (call, less) = (self.call_of(&callee, "", 1), self.pick(&["1", "1", "1", "2", "0"]));
                body =
                    format!("if n == 0 {{ {body} }} else {{ {} + 1 }}", call.replacen('(', &format!("(n - {less}"), 1));
            }
            if self.random.u8(..40) == 0 {
                body = format!("if n > 1 {{ ?0 }} else {{ {body} }}");
            }
            let arguments: String = self.scope.iter().map(|(_, name)| format!(", {name}")).collect();
            let body = body.replace("SELF", &format!("{name}(n{arguments})"));
            self.source += &format!("spec fn {name}(n: nat{declared}) -> int\n  dec n\n{{\n  {body}\n}}\n");
        }
        self.callable.extend(members);
        self.scope.clear();
    }

    /// Most often it looks into the parameter of this kind.
    fn body(&mut self, letter: char) -> String {
        let opens = |form: &&str| [" = $", "match $"].iter().any(|start| form.contains(&format!("{start}{letter}")));
        let mut forms: Vec<&str> = kind('i').3.iter().copied().filter(opens).collect();
        forms.extend(if letter == 's' { &["(if $g { $c } else { $i })"; 4][..] } else { &["$i"] });
        let form = self.pick(&forms);
        self.expand(form, 2)
    }

    fn signature(&mut self) -> Signature {
        let name = self.fresh().replace('v', "f");
        Signature { name, params: vec!['i', self.pick(&['s', 's', 's', 'a', 't', 'o', 'r', 'r', 'p', 'h'])] }
    }

    fn call_of(&mut self, callee: &Signature, fuel: &str, depth: u32) -> String {
        let arguments: String = callee.params.iter().map(|&it| format!(", {}", self.expression(it, depth))).collect();
        format!("{}({fuel}{arguments})", callee.name)
    }

    fn expand(&mut self, form: &str, depth: u32) -> String {
        let (outer, was_in_closure, mut text) = (self.scope.len(), self.in_closure, String::new());
        let mut rest = form.chars();
        while let Some(next) = rest.next() {
            match next {
                '$' if text.ends_with("match ") => text += &self.scrutinee(rest.next().unwrap(), depth),
                '$' => text += &self.expression(rest.next().unwrap(), depth),
                '@' => text += &self.beyond_a_type(depth),
                '#' => {
                    let letter = rest.next().unwrap();
                    self.in_closure |= text.ends_with('|');
                    if letter != '=' {
                        let name = self.fresh();
                        self.scope.push((letter, name));
                    }
                    text += &self.scope.last().unwrap().1;
                }
                _ => text.push(next),
            }
            // A `let` binds its names only after its value, and an arm's end with it.
            if text.ends_with(" = ") {
                let bound = self.scope.split_off(outer);
                text += &self.scrutinee(rest.nth(1).unwrap(), depth);
                self.scope.extend(bound);
            } else if matches!(next, '$' | '@') && rest.as_str().starts_with(", ") && form.starts_with("(match") {
                self.scope.truncate(outer);
            }
        }
        self.scope.truncate(outer);
        self.in_closure = was_in_closure;
        text
    }

    fn expression(&mut self, letter: char, depth: u32) -> String {
        let below = depth.saturating_sub(1);
        match letter {
            'n' => self.random.u8(..3).to_string(),
            'l' => self.pick(&LISTS).into(),
            'g' => format!("({} >= 0)", self.innermost_integer()),
            'm' => {
                format!("({} {})", self.innermost_integer(), self.pick(&["% 2 == 1", "/ 2 == -1", "% 3 < 0", ">= 0"]))
            }
            // A combinator cannot stand directly in a closure.
            'c' if self.in_closure => self.expression('f', depth),
            'q' if self.in_closure => self.expression('m', depth),
            'f' if self.callable.is_empty() => self.leaf('i'),
            'f' => {
                let (callee, fuel) = (self.pick(&self.callable.clone()), self.random.u8(..3));
                self.call_of(&callee, &fuel.to_string(), below)
            }
            'c' | 'q' => {
                let form = self.pick(kind(letter).3);
                self.expand(form, below)
            }
            _ if depth == 0 || self.random.u8(..5) < if "ib".contains(letter) { 1 } else { 4 } => self.leaf(letter),
            _ => {
                let form = self.pick(kind(letter).3);
                self.expand(form, below)
            }
        }
    }

    /// Patterns are checked against the declared type, which a literal of another length lacks.
    fn scrutinee(&mut self, letter: char, depth: u32) -> String {
        let value = self.expression(letter, depth);
        let is_a_name = self.scope.iter().any(|(of, name)| *of == letter && *name == value);
        if is_a_name { value } else { format!("({{ let it: {} = {value}; it }})", kind(letter).1) }
    }

    fn leaf(&mut self, letter: char) -> String {
        let names: Vec<String> = self.scope.iter().filter(|it| it.0 == letter).map(|it| it.1.clone()).collect();
        if names.is_empty() || self.random.u8(..5) == 0 { self.pick(kind(letter).2).into() } else { self.pick(&names) }
    }

    fn innermost_integer(&mut self) -> String {
        let innermost = self.scope.iter().rfind(|(letter, _)| *letter == 'i');
        innermost.map(|(_, name)| name.clone()).unwrap_or_else(|| self.leaf('i'))
    }

    fn beyond_a_type(&mut self, depth: u32) -> String {
        let fact = |(letter, name): &(char, String)| {
            TYPE_FACTS.iter().find(|(of, _)| of == letter).map(|(_, fact)| fact.replace('_', name))
        };
        let (fact, value) = (self.scope.iter().find_map(fact), self.expression('i', depth.saturating_sub(1)));
        match fact.filter(|_| !self.in_closure && self.random.bool()) {
            Some(fact) => format!("(if {fact} {{ {value} }} else {{ SELF + 1 }})"),
            None => value,
        }
    }

    fn pick<T: Clone>(&mut self, options: &[T]) -> T {
        options[self.random.usize(..options.len())].clone()
    }

    fn fresh(&mut self) -> String {
        self.names += 1;
        format!("v{}", self.names)
    }
}
