//! What std and the crates for randomness do. Lists are words, and a path that is in none is unresolved.

use super::{Need, modules::Namespace, resolve::is_capitalised};

/// An effect of a fn. The numbers are those of the arguments that name the resource; a receiver is the first.
pub(super) enum Rule {
    Reads(usize),
    Writes(usize),
    Connects,
    Needs(Need),
}

pub(super) const PATH: &str = "std::path::Path";

const READS: &[Rule] = &[Rule::Reads(0)];
const WRITES: &[Rule] = &[Rule::Writes(0)];
const ALLOCATES: &[Rule] = &[Rule::Needs(Need::Alloc)];
const TIME: &[Rule] = &[Rule::Needs(Need::Time)];
const RAND: &[Rule] = &[Rule::Needs(Need::Rand)];
const PURE: &[Rule] = &[];

/// A module or type, its fns, and their effects.
const FNS: &[(&str, &str, &[Rule])] = &[
    ("std::fs", "read read_to_string read_dir read_link metadata symlink_metadata canonicalize exists", READS),
    ("std::fs", "write create_dir create_dir_all remove_file remove_dir remove_dir_all set_permissions", WRITES),
    ("std::fs", "copy", &[Rule::Reads(0), Rule::Writes(1)]),
    ("std::fs", "rename", &[Rule::Writes(0), Rule::Writes(1)]),
    ("std::fs", "hard_link", &[Rule::Writes(1)]),
    ("std::os::unix::fs", "symlink", &[Rule::Writes(1)]),
    ("std::fs::File", "open", READS),
    ("std::fs::File", "create create_new", WRITES),
    ("std::fs::File", "options", PURE),
    ("std::fs::OpenOptions", "new", PURE),
    (PATH, "exists try_exists is_file is_dir is_symlink metadata symlink_metadata", READS),
    (PATH, "canonicalize read_dir read_link", READS),
    (PATH, "new display parent file_name file_stem extension components is_absolute to_str", PURE),
    ("std::net::TcpStream", "connect connect_timeout", &[Rule::Connects]),
    ("std::net::TcpListener", "bind", &[Rule::Connects]),
    ("std::net::UdpSocket", "bind", &[Rule::Connects]),
    ("std::io", "stdin", &[Rule::Needs(Need::Stdin)]),
    ("std::io", "stdout", &[Rule::Needs(Need::Stdout)]),
    ("std::io", "stderr", &[Rule::Needs(Need::Stderr)]),
    ("std::io::Cursor", "new", PURE),
    ("std::time::Instant", "now elapsed", TIME),
    ("std::time::SystemTime", "now elapsed", TIME),
    ("std::thread", "sleep", TIME),
    ("std::process::Command", "new", &[Rule::Needs(Need::Process)]),
    ("std::process", "exit abort", &[Rule::Needs(Need::Panic)]),
    ("std::panic", "panic_any", &[Rule::Needs(Need::Panic)]),
    ("std::boxed::Box", "new pin", ALLOCATES),
    ("std::rc::Rc", "new", ALLOCATES),
    ("std::sync::Arc", "new", ALLOCATES),
    ("std::string::String", "from with_capacity", ALLOCATES),
    ("std::vec::Vec", "with_capacity", ALLOCATES),
    ("std::collections::VecDeque", "with_capacity", ALLOCATES),
    ("std::collections::BinaryHeap", "with_capacity", ALLOCATES),
    ("std::collections::HashMap", "with_capacity", ALLOCATES),
    ("std::collections::HashSet", "with_capacity", ALLOCATES),
    ("std::string::String", "new from_utf8", PURE),
    ("std::vec::Vec", "new", PURE),
    ("std::collections::VecDeque", "new", PURE),
    ("std::collections::BTreeMap", "new", PURE),
    ("std::collections::BTreeSet", "new", PURE),
    ("std::sync::LazyLock", "new", PURE),
    ("std::sync::OnceLock", "new", PURE),
    ("std::sync::Mutex", "new", PURE),
    ("std::cell::Cell", "new", PURE),
    ("std::cell::RefCell", "new", PURE),
    ("std::str", "from_utf8 from_utf8_mut from_utf8_unchecked", PURE),
    ("std::convert", "identity", PURE),
    ("rand", "random random_range random_bool random_ratio random_iter fill rng thread_rng", RAND),
    ("rand::prelude", "random thread_rng", RAND),
    ("rand::rngs", "OsRng SysRng", RAND),
    ("rand::rngs::StdRng", "from_entropy from_os_rng", RAND),
    ("rand::rngs::SmallRng", "from_entropy from_os_rng", RAND),
    ("fastrand", "bool char alphabetic alphanumeric lowercase uppercase digit choice shuffle fill f32 f64", RAND),
    ("fastrand", INTEGERS, RAND),
    ("fastrand::Rng", "new", RAND),
    ("getrandom", "getrandom fill fill_uninit u32 u64", RAND),
];

const INTEGERS: &str = "u8 u16 u32 u64 u128 usize i8 i16 i32 i64 i128 isize";
const OTHER_PRIMITIVES: &str = "f32 f64 bool char";

/// Modules and types of std in which everything is free of effects.
const PURE_OWNERS: &str = "mem cmp ops num hint iter array ptr marker ascii time::Duration sync::atomic net::IpAddr
    net::Ipv4Addr net::Ipv6Addr net::SocketAddr net::SocketAddrV4 net::SocketAddrV6";

const PRELUDE: &str = "boxed::Box string::String vec::Vec option::Option result::Result default::Default convert::From
    convert::Into convert::TryFrom iter::Iterator mem::drop mem::size_of mem::size_of_val mem::align_of";

/// Methods that may allocate, such as `clone`, `collect` and `push`, are left out on purpose.
const PURE_METHODS: &str = "abs abs_diff all and and_then any binary_search binary_search_by by_ref bytes ceil chain
    char_indices chars chunks chunks_exact chunks_mut clamp clear cmp contains contains_key copied copy_from_slice count
    count_ones count_zeros cycle div_ceil div_euclid duration_since ends_with enumerate eq eq_ignore_ascii_case err fill
    filter filter_map find find_map first first_chunk flat_map flatten floor fold for_each from_be_bytes from_le_bytes
    get get_mut ilog10 ilog2 inspect into_bytes into_iter is_alphabetic is_alphanumeric is_char_boundary is_digit
    is_empty is_err is_finite is_nan is_negative is_none is_none_or is_numeric is_ok is_ok_and is_positive
    is_power_of_two is_some is_some_and is_whitespace iter iter_mut keys last last_mut leading_zeros len len_utf8 lines
    map map_err map_or map_or_else map_while max max_by max_by_key min min_by min_by_key ne next next_back
    next_power_of_two nth ok ok_or ok_or_else or or_else parse partial_cmp peek peekable pop position pow powf powi
    product reduce rem_euclid rev reverse reverse_bits rfind rotate_left rotate_right round rposition rsplit rsplit_once
    scan signum skip skip_while sort_unstable sort_unstable_by sort_unstable_by_key split split_at split_at_mut
    split_first split_last split_once split_whitespace splitn sqrt starts_with step_by strip_prefix strip_suffix sum
    swap swap_bytes take take_while then then_some to_be to_be_bytes to_bits to_digit to_le to_le_bytes to_ne_bytes
    trailing_zeros transpose truncate try_fold try_for_each try_into unsigned_abs unwrap_or unwrap_or_default
    unwrap_or_else values values_mut windows xor zip as_bytes as_deref as_micros as_millis as_mut as_mut_ptr
    as_mut_slice as_nanos as_ptr as_ref as_secs as_secs_f64 as_slice as_str subsec_nanos";
const PURE_METHOD_PREFIXES: &str = "checked_ wrapping_ saturating_ overflowing_ is_ascii make_ascii_ trim";

/// What a macro of std does besides evaluating its arguments.
pub(super) enum Expansion {
    Needs(Need),
    Nothing,
    /// Writes to its first argument, whatever that is.
    Writes,
    /// Its arguments run in some builds only.
    DebugOnly,
    /// Its second argument is a pattern.
    Matches,
    /// Its arguments do not run.
    Constant,
}

pub(super) fn expansion(path: &str) -> Option<Expansion> {
    Some(match path.strip_prefix("std::")? {
        "print" | "println" => Expansion::Needs(Need::Stdout),
        "eprint" | "eprintln" | "dbg" => Expansion::Needs(Need::Stderr),
        "panic" | "assert" | "assert_eq" | "assert_ne" | "unreachable" | "todo" | "unimplemented" => {
            Expansion::Needs(Need::Panic)
        }
        "vec" | "format" => Expansion::Needs(Need::Alloc),
        "format_args" => Expansion::Nothing,
        "write" | "writeln" => Expansion::Writes,
        "debug_assert" | "debug_assert_eq" | "debug_assert_ne" => Expansion::DebugOnly,
        "matches" => Expansion::Matches,
        "cfg" | "column" | "concat" | "env" | "file" | "include_bytes" | "include_str" | "line" | "module_path"
        | "option_env" | "stringify" => Expansion::Constant,
        _ => return None,
    })
}

/// The effects of the fn or const at `path`, if they are known.
pub(super) fn rules(path: &str) -> Option<&'static [Rule]> {
    let (owner, name) = path.rsplit_once("::")?;
    if let Some((.., rules)) = FNS.iter().find(|(known, names, _)| *known == owner && has(names, name)) {
        return Some(rules);
    }
    let owner = owner.strip_prefix("std::")?;
    if is_capitalised(name) {
        return Some(PURE);
    }
    let is_pure_owner = is_primitive(owner) || PURE_OWNERS.split_whitespace().any(|pure| is_within(owner, pure));
    let has_pure_methods = has("str option::Option result::Result string::String vec::Vec", owner);
    let is_pure = (is_pure_owner && name != "to_string") || (has_pure_methods && is_pure_method(name));
    is_pure.then_some(PURE)
}

pub(super) fn is_pure_method(name: &str) -> bool {
    has(PURE_METHODS, name) || PURE_METHOD_PREFIXES.split_whitespace().any(|prefix| name.starts_with(prefix))
}

pub(super) fn is_allocating_method(name: &str) -> bool {
    has("to_string to_vec", name)
}

/// Whether a glob can be trusted to bring this path in.
pub(super) fn exists(path: &str) -> bool {
    let (parent, name) = path.rsplit_once("::").unwrap_or_default();
    FNS.iter().any(|(owner, names, _)| is_within(owner, path) || (*owner == parent && has(names, name)))
}

/// The path of `name` in `owner`, unless std is known to have no such name in the namespace.
pub(super) fn child(owner: &str, name: &str, namespace: Namespace) -> Option<String> {
    let path = format!("{owner}::{name}");
    let is_possible = match namespace {
        Namespace::Type => true,
        Namespace::Value => owner != "std",
        Namespace::Macro => !is_std(owner) || expansion(&path).is_some(),
    };
    is_possible.then_some(path)
}

pub(super) fn prelude(name: &str, namespace: Namespace) -> Option<String> {
    let path = match namespace {
        Namespace::Macro => name,
        Namespace::Type if is_primitive(name) || name == "str" => name,
        Namespace::Type | Namespace::Value => {
            PRELUDE.split_whitespace().find(|path| path.rsplit("::").next() == Some(name))?
        }
    };
    Some(format!("std::{path}")).filter(|path| namespace != Namespace::Macro || expansion(path).is_some())
}

pub(super) fn crate_name(name: &str) -> &str {
    if has("core alloc", name) { "std" } else { name }
}

pub(super) fn is_std(path: &str) -> bool {
    is_within(path, "std")
}

fn is_primitive(name: &str) -> bool {
    has(INTEGERS, name) || has(OTHER_PRIMITIVES, name)
}

fn is_within(path: &str, owner: &str) -> bool {
    path.strip_prefix(owner).is_some_and(|rest| rest.is_empty() || rest.starts_with("::"))
}

fn has(words: &str, word: &str) -> bool {
    words.split_whitespace().any(|known| known == word)
}
