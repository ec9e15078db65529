//! Why a call gave no answer.

use std::{any::Any, fmt, io, path::PathBuf};

/// Why a call gave no answer. A fault in the program being checked is never one: it is a [`crate::Finding`].
#[derive(Debug)]
#[non_exhaustive]
pub enum Error {
    /// The host took a change meanwhile, or the snapshot's [`crate::Cancel`] was set. Take another snapshot.
    Cancelled,
    /// No item has this name.
    UnknownItem {
        /// The name asked for.
        name: String,
        /// The closest name that an item has.
        suggestion: Option<String>,
    },
    /// An item has no part at this address.
    UnknownAddress {
        /// The address asked for.
        address: String,
        /// The closest that exist.
        nearest: Vec<String>,
    },
    /// An edit expected a hash that the item no longer has.
    Changed {
        /// The item.
        item: String,
        /// The hash that it has.
        hash: String,
        /// Its text.
        source: String,
    },
    /// An argument makes no sense, such as a path that is neither a source file nor a package.
    Invalid(String),
    /// A path that the caller named could not be read or written.
    Io {
        /// The path.
        path: PathBuf,
        /// What the system said.
        source: io::Error,
    },
    /// The toolchain cannot work here, for want of the right solver or of threads.
    Toolchain(String),
    /// The toolchain panicked, which is a bug in it. The host stays usable.
    Bug(String),
}

impl Error {
    pub(crate) fn io(path: impl Into<PathBuf>) -> impl FnOnce(io::Error) -> Error {
        |source| Error::Io { path: path.into(), source }
    }

    pub(crate) fn from_unwind(payload: Box<dyn Any + Send>) -> Error {
        match payload.downcast_ref::<salsa::Cancelled>() {
            Some(salsa::Cancelled::PropagatedPanic) => Error::Bug("a query panicked on another thread".into()),
            Some(_) => Error::Cancelled,
            None => {
                let text = payload.downcast_ref::<String>().map(String::as_str);
                Error::Bug(text.or(payload.downcast_ref::<&str>().copied()).unwrap_or("a panic").into())
            }
        }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Error::Cancelled => f.write_str("the work was cancelled"),
            Error::UnknownItem { name, suggestion: None } => write!(f, "there is no item `{name}`"),
            Error::UnknownItem { name, suggestion: Some(other) } => {
                write!(f, "there is no item `{name}`; did you mean `{other}`?")
            }
            Error::UnknownAddress { address, nearest } if nearest.is_empty() => write!(f, "there is no `{address}`"),
            Error::UnknownAddress { address, nearest } => {
                write!(f, "there is no `{address}`; the nearest are `{}`", nearest.join("`, `"))
            }
            Error::Changed { item, hash, source } => {
                write!(f, "`{item}` has changed meanwhile; its hash is {hash}, and it reads:\n\n{source}")
            }
            Error::Invalid(message) | Error::Toolchain(message) => f.write_str(message),
            Error::Io { path, source } => write!(f, "{}: {source}", path.display()),
            Error::Bug(message) => write!(f, "this is a bug in the toolchain, not in your program: {message}"),
        }
    }
}

impl std::error::Error for Error {}
