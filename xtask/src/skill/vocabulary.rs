//! Effects, attributes and combinators. The toolchain lists them, and each must have its line here.

use thermite_db::vocabulary;
use thermite_ladder::ir::Law;
use thermite_syntax::ast::EffectKind;

use crate::Result;

/// One list gives both the order and an exhaustive match, so a new effect breaks the build until it is described.
macro_rules! effects {
    ($($kind:ident => $text:literal,)*) => {
        [$(EffectKind::$kind),*].map(|kind| match kind { $(EffectKind::$kind => $text),* })
    };
}

pub(super) fn effect_list() -> Vec<String> {
    let effects = effects! {
        Read => "`read(R)`, `R` being a quoted path or a name such as `stdin`",
        Write => "`write(R)`, likewise",
        Net => "`net(R)`, a quoted host or a name",
        Platform => "`platform(R)`, a kind of hardware access",
        Alloc => "`alloc`, heap allocation, which a string literal is too",
        Time => "`time`, the clock",
        Rand => "`rand`, random numbers",
        Panic => "`panic`, stopping by `panic(\"why\")`",
        Diverge => "`diverge`, may not terminate, so `dec` is optional and unchecked",
        Term => "`term`, terminal control",
    };
    effects.iter().map(|effect| format!("- {effect}")).collect()
}

pub(super) fn attribute_list() -> Result<Vec<String>> {
    let laws = Law::ALL.map(Law::name).join(", ");
    let line = |name| {
        let (arguments, meaning) = match name {
            "slag" => (
                r#"(reason = "..", owner = "..", review = "..")] fn"#.to_owned(),
                "the body is not proved, so the fn is L1 and its callers are `to_boundary`. No text may be blank. The \
                 contract is still required, and types, ownership and effects are still checked",
            ),
            "boundary" => (
                r#"("crate::path")] fn .. ;"#.to_owned(),
                "a Rust function, with a contract and `;` for a body. L1, like slag",
            ),
            "loose" => (r#"(reason = "..")] fn"#.to_owned(), "allows several outcomes; add `same`"),
            "law" => (format!("({laws})] fn"), "any of these, on a pure fn; each is proved"),
            "sealed" => (
                "] struct".to_owned(),
                "no literal and no write to a field, so values come only from boundary fns; `#[sealed(\"f\")]` lets \
                 the fn `f` build it",
            ),
            "opaque" => (
                "] struct".to_owned(),
                "no literal and no field access outside its file. On a `spec fn`: proofs outside its file do not see its definition",
            ),
            _ => return Err(format!("the attribute `{name}` is not described").into()),
        };
        Ok(format!("- `#[{name}{arguments}`: {meaning}."))
    };
    vocabulary::attributes().map(line).collect()
}

pub(super) fn combinator_list() -> Result<Vec<String>> {
    let mut groups: Vec<(&str, Vec<String>)> = Vec::new();
    for (name, params) in vocabulary::combinators() {
        let domain = match name {
            "forall_in" | "exists_in" | "count_where" => "the elements of a sequence; the first two also of a set",
            "filter" => "a sequence, giving the elements that pass; `map(s, |x| ..)` gives the closure's values",
            "map_range" | "first_where" => {
                "`lo <= i < hi`: the closure's values; the least `i` that passes, or else `lo.max(hi)`"
            }
            "forall_below" | "forall_from" => "the elements at indices `< n`, and `>= n`",
            "forall_range" | "exists_range" => "the integers `lo <= i < hi`",
            "forall_keys" => "a map's keys",
            "fold" | "traverse" | "map" | "for_all" | "exists" => {
                "an enum shaped `Nil, Cons(T, Box<Self>)`; folds run from the right, `traverse` from `true`"
            }
            _ => return Err(format!("the combinator `{name}` is not described").into()),
        };
        let call = format!("`{name}({})`", params.join(", "));
        match groups.last_mut() {
            Some((last, calls)) if *last == domain => calls.push(call),
            _ => groups.push((domain, vec![call])),
        }
    }
    Ok(groups.into_iter().map(|(domain, calls)| format!("- {}: over {domain}", calls.join(", "))).collect())
}
