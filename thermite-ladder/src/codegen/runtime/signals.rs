//! Handlers of signals, with no crate.

use std::{ffi::c_int, ptr};

pub(super) use self::abi::*;

pub(super) const SIGPIPE: c_int = 13;
pub(super) const DEFAULT_HANDLER: *const () = ptr::null();

#[cfg(target_os = "linux")]
mod abi {
    use std::ffi::c_int;

    pub const BAD_ACCESSES: [c_int; 1] = [11];
    pub const SA_ONSTACK: c_int = 0x0800_0000;

    /// C's `struct sigaction`: the handler, the mask, the flags and the restorer.
    #[repr(C)]
    pub struct Action(*const (), [u64; 16], c_int, usize);

    pub fn action(handler: *const (), flags: c_int) -> Action {
        Action(handler, [0; 16], flags, 0)
    }
}

#[cfg(target_os = "macos")]
mod abi {
    use std::ffi::c_int;

    /// A stack's guard page gives SIGBUS.
    pub const BAD_ACCESSES: [c_int; 2] = [10, 11];
    pub const SA_ONSTACK: c_int = 1;

    /// C's `struct sigaction`: the handler, the mask and the flags.
    #[repr(C)]
    pub struct Action(*const (), u32, c_int);

    pub fn action(handler: *const (), flags: c_int) -> Action {
        Action(handler, 0, flags)
    }
}

unsafe extern "C" {
    fn sigaction(signal: c_int, action: *const Action, old: *mut Action) -> c_int;
}

/// # Safety
/// The handler takes what the flags have the system pass, and may interrupt whatever raises the signal.
pub(super) unsafe fn handle(signal: c_int, handler: *const (), flags: c_int) {
    unsafe { sigaction(signal, &action(handler, flags), ptr::null_mut()) };
}
