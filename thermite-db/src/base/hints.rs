//! Advice for names that do not exist: near misses, and what to write for the parts of Rust that Thermite lacks.

use rowan::TextRange;
use serde::{Deserialize, Serialize};

use super::spelling;

/// Advice in words, and as an edit where it is one.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Help {
    pub(crate) text: String,
    pub(crate) mend: Option<Mend>,
}

/// A change to an item that may mend a finding. Nothing has checked it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Mend {
    /// Of a word within the finding.
    Respell {
        from: String,
        to: String,
    },
    Row(String),
    Require(String),
    Ensure(String),
    Rewrite(TextRange, String),
    /// The clauses that a fn or a lemma lacks.
    Skeleton,
}

impl<T: Into<String>> From<T> for Help {
    fn from(text: T) -> Help {
        Help { text: text.into(), mend: None }
    }
}

pub(crate) fn did_you_mean<S: AsRef<str>>(name: &str, candidates: impl IntoIterator<Item = S>) -> Option<Help> {
    let candidates: Vec<S> = candidates.into_iter().collect();
    let others = candidates.iter().map(AsRef::as_ref).filter(|candidate| *candidate != name);
    spelling::closest(name, others).map(|nearest| Help {
        text: format!("did you mean `{nearest}`?"),
        mend: Some(Mend::Respell { from: name.into(), to: nearest.into() }),
    })
}

/// A cheap test that most names of a large package fail, and that a likely misspelling passes.
pub(crate) fn has_similar_letters(a: &str, b: &str) -> bool {
    let letters = |name: &str| name.bytes().fold(0u128, |set, byte| set | 1 << (byte.to_ascii_lowercase() % 128));
    a.len().abs_diff(b.len()) <= 3 && (letters(a) ^ letters(b)).count_ones() <= 3
}

/// A near miss, or else the first few of all that there is.
pub(crate) fn choices<S: AsRef<str>>(name: &str, plural: &str, candidates: &[S]) -> Option<Help> {
    const SHOWN: usize = 8;
    did_you_mean(name, candidates).or_else(|| {
        let shown: Vec<_> = candidates.iter().take(SHOWN).map(|each| format!("`{}`", each.as_ref())).collect();
        let more = if candidates.len() > SHOWN { ", ..." } else { "" };
        (!shown.is_empty()).then(|| format!("the {plural} are {}{more}", shown.join(", ")).into())
    })
}

pub(crate) fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

pub(crate) fn for_method(name: &str) -> Option<&'static str> {
    Some(match name {
        "unwrap" | "expect" | "unwrap_or" | "unwrap_or_else" | "unwrap_or_default" | "ok" | "ok_or" | "and_then"
        | "map_err" => "take the value apart with `match` or `if let`",
        "is_some" => "write `x is Some`",
        "is_none" => "write `x is None`",
        "is_ok" => "write `x is Ok`",
        "is_err" => "write `x is Err`",
        "is_empty" => "write `x.len() == 0`",
        "iter" | "iter_mut" | "into_iter" | "enumerate" | "map" | "filter" | "sum" | "fold" | "rev" | "zip" => {
            "there are no iterators: loop with `for i in 0..xs.len()`, and in a spec use a combinator or a spec fn"
        }
        "all" => "in a spec write `forall_in(xs, |x| ..)`; in a body, a loop",
        "any" => "in a spec write `exists_in(xs, |x| ..)`; in a body, a loop",
        "chars" | "bytes" | "as_bytes" => "a `String` is bytes: read one with `s.byte_at(i)`",
        "abs" | "unsigned_abs" => "write `if x < 0 { -x } else { x }`",
        "abs_diff" => "write `a.max(b) - a.min(b)`",
        "clamp" => "write `x.max(low).min(high)`",
        "pow" => "multiply in a loop, or shift for a power of two; in a spec, write a recursive spec fn",
        "first" => "write `xs[0]`",
        "get" | "get_mut" => "write `xs[i]` for an index below `xs.len()`, or `m[k]` for a key that `m` contains",
        "as_slice" => "write `&xs[..]`",
        "as_ref" | "as_str" => "borrow with `&`",
        "to_vec" | "extend" | "append" => "call `extend_from_slice` on a `Vec`",
        "to_owned" | "copied" | "cloned" => "write `x.clone()`, or `*x` for a value that is copied",
        "push_str" => "write `s = s.concat(t);`",
        "clear" => "assign a new, empty value",
        "sort" | "sort_unstable" => "write `std::sort(&mut xs)`",
        "sort_by_key" => "write `std::sort_by_key(&mut items, &keys)`",
        "binary_search" => "write `std::binary_search(&xs, &key)`",
        "read_line" | "lines" => "call `std::next_line(input)` until it gives `None`",
        "read_to_end" | "read_to_string" => "write `std::read_all(input)`",
        "write_all" => "write `out.write(bytes)`",
        "reverse" => "a spec says `reverse(s)`; in a body, write a loop with `swap`",
        "into" | "try_into" => "convert integers with `as`",
        "cmp" | "partial_cmp" | "eq" => "compare with `<`, `==` and `>`",
        "parse" => "write `parse_u64(&s)`",
        "values" | "entry" => "use `keys()`, `m[k]` and `insert(k, v)`",
        _ => return None,
    })
}

pub(crate) fn for_function(name: &str) -> Option<&'static str> {
    Some(match name {
        "min" | "max" => "it is a method: write `a.min(b)` or `a.max(b)`",
        "len" => "it is a method: write `xs.len()`",
        "abs" | "pow" => return for_method(name),
        "assume" => "there is no `assume`: put the fact in `req`, or prove it with a lemma",
        "println" => "write `print(&s)`",
        "drop" => "write `let unused = value;`",
        "from" | "try_from" => "convert integers with `as`; a string literal is a `String` already",
        "default" => "write `new()`",
        _ => return None,
    })
}

pub(crate) fn for_type(name: &str) -> Option<&'static str> {
    Some(match name {
        "str" => "write `String`",
        "char" => "a character is an integer: write `u8`",
        "isize" => "write `i64`",
        "f32" | "f64" => "there is no floating point: scale to an integer",
        "BTreeMap" => "write `Map<K, V>`",
        "HashMap" => "`Map<K, V>` is built in, and keeps its keys in order",
        "BinaryHeap" => "write `std::Heap<T>`, which gives the least first",
        "VecDeque" => "write `std::Deque<T>`",
        "HashSet" | "BTreeSet" => "write `Set<T>`",
        "Seq" => "write `&[T]`",
        "Self" | "_" => "write the type out",
        _ => return None,
    })
}
