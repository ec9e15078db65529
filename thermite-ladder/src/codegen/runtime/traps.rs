//! Checks the system calls of foreign code that neither seccomp nor Landlock can judge.
//!
//! A filter cannot read the address of a `connect`, and Landlock does not govern a file's times and permissions. So the
//! filter traps those calls, with the number of the row. The handler here holds the arguments against that row, and then
//! makes the call again with a mark that the filter lets through. The mark is no secret: only `unsafe` code can set it.

use std::{
    ffi::{c_int, c_long},
    fs, io,
    mem::ManuallyDrop,
    net::UdpSocket,
    os::fd::FromRawFd,
    sync::OnceLock,
};

use super::{
    hosts::{may_listen, may_reach, socket_address},
    plan::{Confinement, Plan},
    signals,
};

unsafe extern "C" {
    fn syscall(number: c_long, ...) -> c_long;
    fn fcntl(descriptor: c_int, command: c_int, ...) -> c_int;
}

/// The words of `ucontext_t` that hold a call's arguments and its result, and the numbers of the calls.
#[cfg(target_arch = "x86_64")]
mod abi {
    pub const ARGUMENTS: [usize; 6] = [13, 14, 17, 7, 5, 6];
    pub const RESULT: usize = 18;
    pub const CALLS: [i32; 8] = [91, 280, 42, 49, 50, 44, 46, 307];
}
#[cfg(target_arch = "aarch64")]
mod abi {
    pub const ARGUMENTS: [usize; 6] = [23, 24, 25, 26, 27, 28];
    pub const RESULT: usize = 23;
    pub const CALLS: [i32; 8] = [52, 88, 203, 200, 201, 206, 211, 269];
}
const FCHMOD: i32 = abi::CALLS[0];
const UTIMENSAT: i32 = abi::CALLS[1];
const CONNECT: i32 = abi::CALLS[2];
const BIND: i32 = abi::CALLS[3];
const LISTEN: i32 = abi::CALLS[4];
const SENDTO: i32 = abi::CALLS[5];
const SENDMSG: i32 = abi::CALLS[6];
const SENDMMSG: i32 = abi::CALLS[7];

const SIGSYS: c_int = 31;
const SA_SIGINFO: c_int = 4;
const SYS_SECCOMP: c_int = 1;
const EACCES: i32 = 13;
const F_GETFL: c_int = 3;
const O_ACCMODE: c_int = 3;
const O_WRONLY: c_int = 1;
const O_RDWR: c_int = 2;

/// The start of C's `siginfo_t`, as seccomp fills it in.
#[repr(C)]
struct Trap {
    signal: c_int,
    row: c_int,
    cause: c_int,
    instruction: usize,
    call: c_int,
}

/// C's `struct mmsghdr`, which starts with a `struct msghdr`, which starts with an address and its length.
type Message = [c_long; 8];

/// The foreign rows, and the mark.
static ROWS: OnceLock<(&[Confinement], c_long)> = OnceLock::new();

pub(super) fn route(plan: &Plan) {
    if !plan.foreign.is_empty() {
        ROWS.get_or_init(|| (plan.foreign, plan.mark));
        // SAFETY: the handler takes what `SA_SIGINFO` passes.
        unsafe { signals::handle(SIGSYS, on_trap as *const (), SA_SIGINFO) };
    }
}

/// The handler of SIGSYS. It interrupts only the calls above, never the allocator, and so it may allocate.
extern "C" fn on_trap(_: c_int, trap: &Trap, context: &mut [c_long; 29]) {
    let (SYS_SECCOMP, Some((rows, mark))) = (trap.cause, ROWS.get()) else { return };
    let arguments @ [first, second, third, fourth, fifth, sixth] = abi::ARGUMENTS.map(|word| context[word]);
    // SAFETY: these are the arguments of a call that the interrupted code has made.
    let outcome = unsafe {
        match rows.get(trap.row as usize).filter(|row| allows(row, trap.call, arguments)) {
            Some(_) => {
                match syscall(trap.call.into(), c_long::from(first as u32) | mark, second, third, fourth, fifth, sixth)
                {
                    -1 => Err(io::Error::last_os_error().raw_os_error().unwrap_or(EACCES)),
                    result => Ok(result),
                }
            }
            None => Err(EACCES),
        }
    };
    context[abi::RESULT] = outcome.unwrap_or_else(|error| -c_long::from(error));
}

/// # Safety
/// The arguments are valid for the call.
unsafe fn allows(row: &Confinement, call: c_int, [first, second, third, _, fifth, sixth]: [c_long; 6]) -> bool {
    let (descriptor, hosts) = (first as c_int, row.hosts);
    unsafe {
        let address = |pointer: c_long, length: c_long| socket_address(pointer as *const u8, length as u32);
        let is_server = || {
            let socket = ManuallyDrop::new(UdpSocket::from_raw_fd(descriptor));
            socket.local_addr().is_ok_and(|own| may_listen(hosts, own))
        };
        // A server may answer whoever has written to it.
        let may_send = |to, length| address(to, length).is_none_or(|to| may_reach(hosts, to) || is_server());
        let may_send_message = |position: usize| {
            let header = (second as *const Message).add(position).cast::<c_long>();
            may_send(header.read(), header.add(1).cast::<u32>().read().into())
        };
        match call {
            FCHMOD | UTIMENSAT => may_change(row, descriptor),
            CONNECT => address(second, third).is_none_or(|peer| may_reach(hosts, peer)),
            // A client binds to port 0, and `listen` is checked in its turn.
            BIND => address(second, third).is_none_or(|own| own.port() == 0 || may_listen(hosts, own)),
            LISTEN => is_server(),
            SENDTO => may_send(fifth, sixth),
            SENDMSG => may_send_message(0),
            SENDMMSG => (0..third as u32 as usize).all(may_send_message),
            _ => false,
        }
    }
}

/// Whether the file is open for writing, which Landlock has allowed, or lies under a path that the row may write.
fn may_change(row: &Confinement, descriptor: c_int) -> bool {
    // SAFETY: it is given no memory.
    let mode = unsafe { fcntl(descriptor, F_GETFL) } & O_ACCMODE;
    let roots = row.paths.iter().flat_map(|paths| paths.write).flat_map(fs::canonicalize);
    matches!(mode, O_WRONLY | O_RDWR)
        || fs::read_link(format!("/proc/self/fd/{descriptor}"))
            .is_ok_and(|file| roots.into_iter().any(|root| file.starts_with(root)))
}
