//! The built-ins, each declared once.
//!
//! Those that are generic, or that the prover knows by heart, are the rows of [`Builtin`]; the interpreter and the
//! encoder match on it exhaustively. The rest are written in Thermite, in [`PRELUDE`]: their text is the contract that
//! callers are proved against.

/// String specs, and the contracts of the string and I/O built-ins. The front end lowers it like any file, but in a
/// namespace of its own, and lets its fns go without a body. A comment line above an item describes it.
pub const PRELUDE: &str = include_str!("prelude.th");

/// Stands before the name of a prelude item in the core form, so that a program's own item may reuse the name.
pub const PRELUDE_PREFIX: &str = "builtin::";
pub const PRELUDE_PACKAGE: &str = "builtin";

/// The prelude's fn `string_x` is the method `x` of `String`, and likewise for the streams.
pub const METHOD_PREFIXES: [(&str, &str); 3] = [("String", "string_"), ("Reader", "reader_"), ("Writer", "writer_")];

/// The method that a name in the prelude stands for, if any. Programs cannot call such a fn by its name.
pub fn method_name(name: &str) -> Option<&str> {
    let own = METHOD_PREFIXES.iter().find_map(|(_, prefix)| name.strip_prefix(prefix));
    own.or(name.ends_with("_to_string").then_some("to_string"))
}

/// Whether a name in the prelude is for `std` alone.
pub fn is_for_std(name: &str) -> bool {
    name.starts_with("std_")
}

/// What a built-in is called on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Owner {
    /// A method of every integer type.
    Integer,
    U64,
    /// A method of every type.
    Any,
    /// A method of slices, arrays and `Vec`s; in a spec, of `String`s too.
    Sequence,
    Vec,
    Map,
    Set,
    /// A method of maps and sets.
    Keyed,
    String,
    /// `Type::name(..)`.
    Path(&'static str),
    /// `name(..)`.
    Free,
    /// No program names it.
    Nobody,
}

/// The type of an argument or a result, in terms of the receiver's. Without a receiver, `Element`, `Key` and `Value`
/// are inferred.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    Unit,
    Bool,
    U32,
    U64,
    Usize,
    AnyInteger,
    Receiver,
    Element,
    Key,
    Value,
    String,
    /// Any sequence of `Element`.
    Sequence,
    Option(&'static Shape),
    Vec(&'static Shape),
    Box(&'static Shape),
    Set(&'static Shape),
    /// A `Map` from `Key` to `Value`.
    Map,
    /// An argument that is only read: it may be written with or without `&`, and is not moved.
    Read(&'static Shape),
    /// A string literal, which is not allocated.
    Message,
    /// The call does not return.
    Never,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Usage {
    Body,
    /// In a body only, with a receiver that is written to.
    Mutating,
    Spec,
    Both,
}

/// What a body's `fx` must hold for a call.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Needs {
    Nothing,
    Alloc,
    /// `alloc` if the receiver has a heap part.
    AllocForHeap,
    Panic,
}

#[derive(Clone, Copy, Debug)]
pub struct Row {
    pub owner: Owner,
    pub name: &'static str,
    /// Besides the receiver, which is read and never moved.
    pub params: &'static [(&'static str, Shape)],
    pub returns: Shape,
    pub usage: Usage,
    pub needs: Needs,
    /// For the reference. The receiver is `a` (an integer), `s` (a sequence or a set), `m` (a map) or `x`.
    pub contract: &'static str,
}

macro_rules! builtins {
    ($($id:ident: $owner:expr, $name:literal($($param:ident: $shape:expr),*) -> $returns:expr,
        $usage:ident, $needs:ident, $contract:literal;)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
        pub enum Builtin { $($id),* }

        impl Builtin {
            pub const ALL: &[Builtin] = &[$(Builtin::$id),*];

            pub fn row(self) -> &'static Row {
                use Shape::*;
                match self {
                    $(Builtin::$id => &Row {
                        owner: $owner,
                        name: $name,
                        params: &[$((stringify!($param), $shape)),*],
                        returns: $returns,
                        usage: Usage::$usage,
                        needs: Needs::$needs,
                        contract: $contract,
                    }),*
                }
            }
        }
    };
}

builtins! {
    Min: Owner::Integer, "min"(b: Receiver) -> Receiver, Both, Nothing, "the smaller of `a` and `b`";
    Max: Owner::Integer, "max"(b: Receiver) -> Receiver, Both, Nothing, "the larger of `a` and `b`";
    WrappingAdd: Owner::Integer, "wrapping_add"(b: Receiver) -> Receiver, Both, Nothing, "`(a + b) as T`";
    WrappingSub: Owner::Integer, "wrapping_sub"(b: Receiver) -> Receiver, Both, Nothing, "`(a - b) as T`";
    WrappingMul: Owner::Integer, "wrapping_mul"(b: Receiver) -> Receiver, Both, Nothing, "`(a * b) as T`";
    SaturatingAdd: Owner::Integer, "saturating_add"(b: Receiver) -> Receiver, Both, Nothing,
        "`(a + b).max(T::MIN).min(T::MAX)`";
    SaturatingSub: Owner::Integer, "saturating_sub"(b: Receiver) -> Receiver, Both, Nothing,
        "`(a - b).max(T::MIN).min(T::MAX)`";
    SaturatingMul: Owner::Integer, "saturating_mul"(b: Receiver) -> Receiver, Both, Nothing,
        "`(a * b).max(T::MIN).min(T::MAX)`";
    CheckedAdd: Owner::Integer, "checked_add"(b: Receiver) -> Option(&Receiver), Both, Nothing,
        "`Some(a + b)` if that fits `T`, else `None`";
    CheckedSub: Owner::Integer, "checked_sub"(b: Receiver) -> Option(&Receiver), Both, Nothing,
        "`Some(a - b)` if that fits `T`, else `None`";
    CheckedMul: Owner::Integer, "checked_mul"(b: Receiver) -> Option(&Receiver), Both, Nothing,
        "`Some(a * b)` if that fits `T`, else `None`";
    CheckedDiv: Owner::Integer, "checked_div"(b: Receiver) -> Option(&Receiver), Both, Nothing,
        "`Some(a / b)` if `b != 0` and that fits `T`, else `None`";
    RotateLeft: Owner::Integer, "rotate_left"(n: U32) -> Receiver, Both, Nothing,
        "the bits of `a`, rotated up by `n` modulo the width";
    RotateRight: Owner::Integer, "rotate_right"(n: U32) -> Receiver, Both, Nothing,
        "the bits of `a`, rotated down by `n` modulo the width";
    CountOnes: Owner::Integer, "count_ones"() -> U32, Both, Nothing, "how many bits of `a` are set";
    CountZeros: Owner::Integer, "count_zeros"() -> U32, Both, Nothing, "how many bits of `a` are clear";
    LeadingZeros: Owner::Integer, "leading_zeros"() -> U32, Both, Nothing,
        "how many bits lie above the highest set bit; the width if `a == 0`";
    LeadingOnes: Owner::Integer, "leading_ones"() -> U32, Both, Nothing, "`(!a).leading_zeros()`";
    TrailingOnes: Owner::Integer, "trailing_ones"() -> U32, Both, Nothing, "`(!a).trailing_zeros()`";
    TrailingZeros: Owner::Integer, "trailing_zeros"() -> U32, Both, Nothing,
        "the position of the lowest set bit; the width if `a == 0`";
    BitTest: Owner::U64, "bit_test"(i: AnyInteger) -> Bool, Both, Nothing, "`0 <= i && i < 64 && (a >> i) & 1 == 1`";
    BitSet: Owner::U64, "bit_set"(i: AnyInteger) -> U64, Both, Nothing, "`a` with bit `i` set; `a` unless `0 <= i < 64`";
    BitClear: Owner::U64, "bit_clear"(i: AnyInteger) -> U64, Both, Nothing,
        "`a` with bit `i` cleared; `a` unless `0 <= i < 64`";

    Clone: Owner::Any, "clone"() -> Receiver, Body, AllocForHeap, "a value equal to `x`";
    ToString: Owner::Any, "to_string"() -> String, Body, Alloc,
        "an integer in decimal, a `bool` as its word, a `String` as it is, and any other value as a Thermite \
         expression, of which a proof knows only that equal values give equal text";

    Len: Owner::Sequence, "len"() -> Usize, Both, Nothing, "the number of elements";
    Contains: Owner::Sequence, "contains"(x: Read(&Element)) -> Bool, Both, Nothing, "`exists_in(s, |e| e == x)`";
    Swap: Owner::Sequence, "swap"(i: Usize, j: Usize) -> Unit, Mutating, Nothing,
        "needs `i < s.len() && j < s.len()`; `s` becomes `s.with(i, s[j]).with(j, s[i])`";
    Concat: Owner::Sequence, "concat"(t: Sequence) -> Sequence, Spec, Nothing, "the elements of `s`, then those of `t`";
    With: Owner::Sequence, "with"(i: AnyInteger, x: Element) -> Sequence, Spec, Nothing,
        "`s` with `x` at index `i`; unspecified if `i` is out of range";
    ToSet: Owner::Sequence, "to_set"() -> Set(&Element), Both, Alloc, "the set of the elements of `s`";
    Reverse: Owner::Free, "reverse"(s: Sequence) -> Sequence, Spec, Nothing, "the elements of `s`, last first";
    Sorted: Owner::Free, "sorted"(s: Sequence) -> Bool, Spec, Nothing, "`s[i] <= s[j]` wherever `i < j`";
    PermutationOf: Owner::Free, "permutation_of"(s: Sequence, t: Sequence) -> Bool, Spec, Nothing,
        "every value occurs as often in `s` as in `t`";
    Disjoint: Owner::Free, "disjoint"(s: Sequence, t: Sequence) -> Bool, Spec, Nothing, "no value occurs in both";

    VecNew: Owner::Path("Vec"), "new"() -> Vec(&Element), Body, Alloc, "`[]`";
    Push: Owner::Vec, "push"(x: Element) -> Unit, Mutating, Alloc, "`s` becomes `s.concat([x])`";
    Insert: Owner::Vec, "insert"(i: Usize, x: Element) -> Unit, Mutating, Alloc,
        "needs `i <= s.len()`; `s` becomes `s[..i].concat([x]).concat(s[i..])`";
    Pop: Owner::Vec, "pop"() -> Option(&Element), Mutating, Nothing,
        "`None` if `s` is empty; else `Some(s.last())`, and `s` becomes `s[..s.len() - 1]`";
    Remove: Owner::Vec, "remove"(i: Usize) -> Element, Mutating, Nothing,
        "needs `i < s.len()`; gives `s[i]`, and `s` becomes `s[..i].concat(s[i + 1..])`";
    WithCapacity: Owner::Path("Vec"), "with_capacity"(n: Usize) -> Vec(&Element), Body, Alloc,
        "`[]`, with room for `n` elements if that can be had";
    Extend: Owner::Vec, "extend_from_slice"(t: Read(&Sequence)) -> Unit, Mutating, Alloc, "`s` becomes `s.concat(t)`";
    Truncate: Owner::Vec, "truncate"(n: Usize) -> Unit, Mutating, Nothing, "`s` becomes `s[..n.min(s.len())]`";
    Clear: Owner::Vec, "clear"() -> Unit, Mutating, Nothing, "`s` becomes `[]`";
    CopyFrom: Owner::Sequence, "copy_from_slice"(t: Read(&Sequence)) -> Unit, Mutating, Nothing,
        "needs `t.len() == s.len()`; `s` becomes `t`";
    Last: Owner::Sequence, "last"() -> Element, Both, AllocForHeap, "needs `s.len() > 0`; a copy of `s[s.len() - 1]`";

    BoxNew: Owner::Path("Box"), "new"(x: Element) -> Box(&Element), Both, Alloc, "a box `b` with `*b == x`";

    MapNew: Owner::Path("Map"), "new"() -> Map, Body, Alloc, "the map with no key";
    MapEmpty: Owner::Path("Map"), "new"() -> Map, Spec, Nothing, "the map with no key";
    MapInsert: Owner::Map, "insert"(k: Key, v: Value) -> Unit, Mutating, Alloc, "`m` becomes `m.with(k, v)`";
    MapRemove: Owner::Map, "remove"(k: Read(&Key)) -> Option(&Value), Mutating, Nothing,
        "gives `m.get(k)`, and `m` becomes `m.without(k)`";
    MapKeys: Owner::Map, "keys"() -> Vec(&Key), Body, Alloc, "every key once, in ascending order";
    KeysInOrder: Owner::Map, "keys"() -> Vec(&Key), Spec, Nothing, "every key once, in ascending order";
    MapLen: Owner::Keyed, "len"() -> Usize, Both, Nothing, "the number of a map's keys, or of a set's elements";
    KeySet: Owner::Map, "key_set"() -> Set(&Key), Both, Alloc, "the set of the keys";
    MapContainsKey: Owner::Map, "contains_key"(k: Read(&Key)) -> Bool, Both, Nothing, "`m.get(k) is Some`";
    MapGet: Owner::Map, "get"(k: Read(&Key)) -> Option(&Value), Both, AllocForHeap,
        "a copy of the value under `k`, if any";
    MapWith: Owner::Map, "with"(k: Key, v: Value) -> Map, Spec, Nothing, "`m` with `v` under `k`, replacing any other";
    MapWithout: Owner::Map, "without"(k: Key) -> Map, Spec, Nothing, "`m` with nothing under `k`";

    SetNew: Owner::Path("Set"), "new"() -> Set(&Element), Both, Alloc, "the set with no element";
    SetInsert: Owner::Set, "insert"(x: Element) -> Bool, Mutating, Alloc,
        "gives `!s.contains(x)`, and `s` becomes `s.with(x)`";
    SetRemove: Owner::Set, "remove"(x: Read(&Element)) -> Bool, Mutating, Nothing,
        "gives `s.contains(x)`, and `s` becomes `s.without(x)`";
    SetToVec: Owner::Set, "to_vec"() -> Vec(&Element), Body, Alloc, "every element once, in ascending order";
    SetContains: Owner::Set, "contains"(x: Read(&Element)) -> Bool, Both, Nothing, "whether `x` is an element";
    IsSubset: Owner::Set, "is_subset"(t: Read(&Set(&Element))) -> Bool, Both, Nothing,
        "`forall_in(s, |x| t.contains(x))`";
    Union: Owner::Set, "union"(t: Read(&Set(&Element))) -> Set(&Element), Both, Alloc, "what is in `s` or in `t`";
    Intersection: Owner::Set, "intersection"(t: Read(&Set(&Element))) -> Set(&Element), Both, Alloc,
        "what is in `s` and in `t`";
    Difference: Owner::Set, "difference"(t: Read(&Set(&Element))) -> Set(&Element), Both, Alloc,
        "what is in `s` and not in `t`";
    SetWith: Owner::Set, "with"(x: Element) -> Set(&Element), Spec, Nothing, "`s` and `x`";
    SetWithout: Owner::Set, "without"(x: Element) -> Set(&Element), Spec, Nothing, "`s` less `x`";

    StringNew: Owner::Path("String"), "new"() -> String, Body, Alloc, "`\"\"`";
    StringFromByte: Owner::Path("String"), "from_byte"(b: AnyInteger) -> String, Body, Alloc, "needs `0 <= b <= 255`; `[b]`";
    StringLen: Owner::String, "len"() -> U64, Both, Nothing, "the number of bytes";
    ByteAt: Owner::String, "byte_at"(i: AnyInteger) -> U64, Both, Nothing, "needs `0 <= i < s.len()`; the byte there";
    PushByte: Owner::String, "push_byte"(b: AnyInteger) -> String, Body, Alloc,
        "needs `0 <= b <= 255`; `s.concat([b])`";
    StringConcat: Owner::String, "concat"(t: Read(&String)) -> String, Body, Alloc, "the bytes of `s`, then those of `t`";
    StringSlice: Owner::String, "slice"(from: AnyInteger, to: AnyInteger) -> String, Body, Alloc,
        "needs `0 <= from <= to <= s.len()`; `s[from..to]`";

    Erased: Owner::Nobody, "spec"(x: Element) -> Element, Body, Nothing,
        "the value of a `spec let`, which must fit the type of the `spec` field that it is given to";
    Panic: Owner::Free, "panic"(why: Message) -> Never, Body, Panic, "stops the program";
}

impl Builtin {
    /// Whether the printers for other verifiers know it, given that they know its types.
    pub(crate) fn is_exported(self) -> bool {
        use Builtin::*;
        !matches!(self, WithCapacity | Extend | Truncate | Clear | CopyFrom | Reverse | MapEmpty | KeysInOrder)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum SetOp {
    Union,
    Intersection,
    Difference,
}

impl Owner {
    /// What stands before the name in a call. The contracts use the same letters.
    pub fn prefix(self) -> String {
        match self {
            Owner::Integer | Owner::U64 => "a.".to_owned(),
            Owner::Any => "x.".to_owned(),
            Owner::Sequence | Owner::Vec | Owner::Set | Owner::String => "s.".to_owned(),
            Owner::Map | Owner::Keyed => "m.".to_owned(),
            Owner::Path(owner) => format!("{owner}::"),
            Owner::Free | Owner::Nobody => String::new(),
        }
    }
}

impl Shape {
    pub fn name(self) -> String {
        let name = match self {
            Shape::Unit => "()",
            Shape::Bool => "bool",
            Shape::U32 => "u32",
            Shape::U64 => "u64",
            Shape::Usize => "usize",
            Shape::AnyInteger => "integer",
            Shape::Receiver => "T",
            Shape::Element => "E",
            Shape::Key => "K",
            Shape::Value => "V",
            Shape::String => "String",
            Shape::Sequence => "[E]",
            Shape::Map => "Map<K, V>",
            Shape::Message => "literal",
            Shape::Never => "!",
            Shape::Option(inner) => return format!("Option<{}>", inner.name()),
            Shape::Vec(inner) => return format!("Vec<{}>", inner.name()),
            Shape::Box(inner) => return format!("Box<{}>", inner.name()),
            Shape::Set(inner) => return format!("Set<{}>", inner.name()),
            Shape::Read(inner) => return format!("&{}", inner.name()),
        };
        name.to_owned()
    }
}

impl Row {
    /// Such as `a.min(b: T) -> T`.
    pub fn signature(&self) -> String {
        let params: Vec<String> = self.params.iter().map(|(name, shape)| format!("{name}: {}", shape.name())).collect();
        format!("{}{}({}) -> {}", self.owner.prefix(), self.name, params.join(", "), self.returns.name())
    }
}
