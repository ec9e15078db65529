//! The seccomp filters of an effect row. They are compiled here, so that the program needs no crate to install them.

use std::{collections::BTreeMap, slice};

use libc::*;
use seccompiler::{
    BpfProgram, SeccompAction, SeccompCmpArgLen, SeccompCmpOp, SeccompCondition, SeccompFilter, SeccompRule,
    sock_filter,
};

use super::{
    Grants,
    entry::{MARK, Tenant},
};

const SOCKET_REQUESTS: [Ioctl; 2] = [FIONBIO, FIONREAD];
const TERMINAL_REQUESTS: [Ioctl; 12] =
    [TCGETS, TCSETS, TCSETSW, TCSETSF, TCGETS2, TCSETS2, TCSETSW2, TCSETSF2, TCSBRK, TCXONC, TCFLSH, TIOCGWINSZ];

/// A test on an argument.
type Condition = (u8, SeccompCmpArgLen, SeccompCmpOp, u64);

/// Each system call with its ways to match, of which each needs all its conditions.
#[derive(Default)]
struct Calls(BTreeMap<c_long, Vec<Vec<Condition>>>);

fn low_half(argument: u8, op: SeccompCmpOp, value: impl TryInto<u64>) -> Condition {
    (argument, SeccompCmpArgLen::Dword, op, value.try_into().ok().expect("it is not negative"))
}

fn is(argument: u8, value: impl TryInto<u64>) -> Condition {
    low_half(argument, SeccompCmpOp::Eq, value)
}

fn is_not(argument: u8, value: impl TryInto<u64>) -> Condition {
    low_half(argument, SeccompCmpOp::Ne, value)
}

fn has_bits(argument: u8, mask: c_int, bits: c_int) -> Condition {
    low_half(argument, SeccompCmpOp::MaskedEq(mask as u64), bits)
}

/// The descriptor in this argument is none of the three standard streams.
fn is_no_stream(argument: u8) -> Condition {
    low_half(argument, SeccompCmpOp::Gt, 2)
}

type Rules = fn(&mut Calls, &Grants);

impl Calls {
    fn of(rules: &[Rules], grants: &Grants) -> Calls {
        let mut calls = Calls::default();
        rules.iter().for_each(|add| add(&mut calls, grants));
        calls
    }

    fn add(&mut self, calls: &[c_long], conditions: &[Condition]) {
        calls.iter().for_each(|call| self.0.entry(*call).or_default().push(conditions.to_vec()));
    }

    fn compile(self, on_match: SeccompAction, otherwise: SeccompAction) -> BpfProgram {
        let condition = |(argument, width, op, value)| SeccompCondition::new(argument, width, op, value);
        let rule = |conditions: Vec<Condition>| {
            SeccompRule::new(conditions.into_iter().map(condition).collect::<Result<_, _>>()?)
        };
        let rules = self.0.into_iter().map(|(call, mut ways)| {
            if ways.iter().any(Vec::is_empty) {
                ways.clear();
            }
            Ok((call, ways.into_iter().map(rule).collect::<Result<_, _>>()?))
        });
        let architecture = std::env::consts::ARCH.try_into();
        let filter = rules
            .collect::<Result<_, _>>()
            .and_then(|rules| SeccompFilter::new(rules, otherwise, on_match, architecture?));
        filter.and_then(TryInto::try_into).expect("the rules are well formed")
    }

    /// A filter that leaves all other calls to the next one.
    fn answered_with(self, action: SeccompAction) -> Option<BpfProgram> {
        (!self.0.is_empty()).then(|| self.compile(action, SeccompAction::Allow))
    }
}

/// In the order in which to install them; none under `fx *`.
///
/// The kernel runs them all, and the harshest answer wins: death, then a trap, then an error. So the last one must allow
/// what the others answer.
pub(super) fn programs(grants: &Grants, tenant: Tenant) -> Vec<Vec<u64>> {
    if grants.everything {
        return Vec::new();
    }
    let filters = [
        Calls::of(&[probes], grants).answered_with(SeccompAction::Errno(ENOSYS as u32)),
        Calls::of(&[unchecked_opens], grants).answered_with(SeccompAction::Errno(EACCES as u32)),
        match tenant {
            Tenant::Thermite => None,
            Tenant::Foreign(row) => traps(grants, row),
        },
        Some(allow_list(grants, tenant)),
    ];
    let word =
        |it: sock_filter| u64::from(it.code) | u64::from(it.jt) << 16 | u64::from(it.jf) << 24 | u64::from(it.k) << 32;
    filters.into_iter().flatten().map(|filter| filter.into_iter().map(word).collect()).collect()
}

fn allow_list(grants: &Grants, tenant: Tenant) -> BpfProgram {
    const EFFECTS: [Rules; 4] = [streams, files, network, devices];
    let mut allowed = Calls::of(&[&[probes, computing][..], &EFFECTS].concat(), grants);
    if !grants.resolves_names() {
        allowed.add(&[SYS_prctl], &[is(0, PR_SET_NAME)]);
        return allowed.compile(SeccompAction::Allow, SeccompAction::KillProcess);
    }
    // A lookup loads whichever name-service modules the system has, and those may make any call. They do without one that
    // fails, unless it is one that cannot.
    allowed.add(&[SYS_getuid, SYS_geteuid, SYS_getgid, SYS_getegid], &[]);
    [GRND_NONBLOCK, GRND_INSECURE]
        .into_iter()
        .for_each(|flag| allowed.add(&[SYS_getrandom], &[has_bits(2, flag as c_int, flag as c_int)]));
    let absent = SeccompAction::Errno(ENOSYS as u32);
    match tenant {
        // The entry's row is proved, so any other call is a module's.
        Tenant::Thermite => allowed.compile(SeccompAction::Allow, absent),
        // Here a call that some effect governs still kills. seccompiler gives each call that has a rule a return of its
        // own, so those get a rule that never holds, and the last return is left to all others.
        Tenant::Foreign(_) => {
            let never = low_half(0, SeccompCmpOp::Lt, 0);
            let governed = Calls::of(&EFFECTS, &Grants::of_every_kind()).0.into_keys().chain([SYS_execve]);
            allowed.add(&Vec::from_iter(governed), &[never]);
            let mut filter = allowed.compile(SeccompAction::Allow, SeccompAction::KillProcess);
            filter.last_mut().expect("it ends in a return").k = absent.into();
            filter
        }
    }
}

/// Libraries try these first, and do without them when they fail.
fn probes(calls: &mut Calls, grants: &Grants) {
    // A filter cannot see the flags of `clone3`. A copy falls back on `read` and `write`, which the row governs.
    calls.add(&[SYS_clone3, SYS_sendfile, SYS_splice], &[]);
    if grants.write.is_empty() {
        calls.add(&[SYS_copy_file_range], &[]);
    } else {
        [0, 2].into_iter().for_each(|file| calls.add(&[SYS_copy_file_range], &[low_half(file, SeccompCmpOp::Le, 2)]));
    }
    if !grants.rand {
        // The vDSO asks for its key before it serves a hash seed, and passes the request on if it gets none.
        calls.add(&[SYS_getrandom], &[is(1, 32), is(2, 0)]);
    }
    if !grants.hosts.is_empty() {
        calls.add(&[SYS_socket], &[is_not(0, AF_INET), is_not(0, AF_INET6)]);
    }
    if grants.resolves_names() {
        let governed = [SOCKET_REQUESTS.as_slice(), &TERMINAL_REQUESTS].concat();
        calls.add(&[SYS_ioctl], &Vec::from_iter(governed.into_iter().map(|request| is_not(1, request))));
    }
}

/// Landlock asks no right for the access mode 3, and before its version 3 none to truncate a file that is opened to read.
fn unchecked_opens(calls: &mut Calls, grants: &Grants) {
    if !grants.write.is_empty() {
        calls.add(&[SYS_openat], &[has_bits(2, O_ACCMODE, O_ACCMODE)]);
        calls.add(&[SYS_openat], &[has_bits(2, O_ACCMODE | O_TRUNC, O_RDONLY | O_TRUNC)]);
    }
}

/// Sends to `runtime::traps` the calls that it has not yet checked. The low 16 bits of a return reach the handler.
fn traps(grants: &Grants, row: u16) -> Option<BpfProgram> {
    let whole = |argument, op, value| (argument, SeccompCmpArgLen::Qword, op, value);
    let mut calls = Calls::default();
    for unmarked in [whole(0, SeccompCmpOp::Lt, MARK), whole(0, SeccompCmpOp::Ge, MARK + (1 << 32))] {
        if !grants.write.is_empty() {
            calls.add(&[SYS_fchmod, SYS_utimensat], slice::from_ref(&unmarked));
        }
        if !grants.hosts.is_empty() {
            calls.add(&[SYS_connect, SYS_bind, SYS_listen, SYS_sendmsg, SYS_sendmmsg], slice::from_ref(&unmarked));
            calls.add(&[SYS_sendto], &[unmarked, whole(4, SeccompCmpOp::Ne, 0)]);
        }
    }
    let mut filter = calls.answered_with(SeccompAction::Trap)?;
    let returns = filter.iter_mut().filter(|it| u32::from(it.code) == BPF_RET && it.k == SECCOMP_RET_TRAP);
    returns.for_each(|it| it.k |= u32::from(row));
    Some(filter)
}

/// Memory, locks and threads, which a `pure` row allows too. A new thread inherits the filter.
fn computing(calls: &mut Calls, _: &Grants) {
    calls.add(&[SYS_brk, SYS_munmap, SYS_mremap, SYS_mprotect, SYS_madvise], &[]);
    calls.add(&[SYS_mmap], &[has_bits(3, MAP_ANONYMOUS, MAP_ANONYMOUS)]);
    calls.add(&[SYS_futex, SYS_sched_yield, SYS_sched_getaffinity, SYS_getpid, SYS_gettid, SYS_restart_syscall], &[]);
    calls.add(&[SYS_clone], &[has_bits(0, CLONE_THREAD, CLONE_THREAD)]);
    calls.add(&[SYS_set_robust_list, SYS_rseq, SYS_sigaltstack, SYS_rt_sigprocmask, SYS_rt_sigreturn, SYS_exit], &[]);
    // A timed wait reads this clock, by a system call where the vDSO cannot.
    calls.add(&[SYS_clock_gettime], &[is(0, CLOCK_MONOTONIC)]);
    // Each thread draws a seed for its first `HashMap`.
    [GRND_INSECURE, GRND_NONBLOCK].into_iter().for_each(|flag| calls.add(&[SYS_getrandom], &[is(1, 16), is(2, flag)]));
}

/// The three ways to ask about an open descriptor.
fn status(calls: &mut Calls, descriptor: Condition) {
    calls.add(&[SYS_fstat], slice::from_ref(&descriptor));
    calls.add(&[SYS_statx], &[descriptor.clone(), has_bits(2, AT_EMPTY_PATH, AT_EMPTY_PATH)]);
    calls.add(&[SYS_newfstatat], &[descriptor, has_bits(3, AT_EMPTY_PATH, AT_EMPTY_PATH)]);
}

fn streams(calls: &mut Calls, grants: &Grants) {
    let (reading, writing) = ([SYS_read, SYS_readv], [SYS_write, SYS_writev]);
    for (is_granted, stream, verbs) in
        [(grants.stdin, 0, reading), (grants.stdout, 1, writing), (grants.stderr, 2, writing)]
    {
        if is_granted {
            calls.add(&verbs, &[is(0, stream)]);
            status(calls, is(0, stream));
        }
    }
    if grants.stdin {
        // Rust's `read_to_end` asks how much is left.
        calls.add(&[SYS_lseek], &[is(0, 0)]);
    }
    if grants.opens_files() || !grants.hosts.is_empty() {
        calls.add(&[SYS_read, SYS_readv, SYS_close, SYS_fcntl], &[is_no_stream(0)]);
        status(calls, is_no_stream(0));
    }
    if !grants.write.is_empty() || !grants.hosts.is_empty() {
        calls.add(&[SYS_write, SYS_writev], &[is_no_stream(0)]);
    }
}

/// Which files is left to Landlock.
fn files(calls: &mut Calls, grants: &Grants) {
    if grants.opens_files() {
        calls.add(&[SYS_openat], &[has_bits(2, O_ACCMODE | O_CREAT | O_TRUNC, O_RDONLY)]);
        calls.add(&[SYS_pread64, SYS_lseek, SYS_getdents64, SYS_flock, SYS_fadvise64], &[is_no_stream(0)]);
        calls.add(&[SYS_mmap], &[is_no_stream(4)]);
        calls.add(&[SYS_statx, SYS_newfstatat, SYS_readlinkat, SYS_faccessat, SYS_faccessat2, SYS_getcwd], &[]);
        #[cfg(target_arch = "x86_64")]
        calls.add(&[SYS_stat, SYS_lstat, SYS_readlink, SYS_access], &[]);
    }
    if !grants.write.is_empty() {
        calls.add(&[SYS_openat, SYS_mkdirat, SYS_unlinkat, SYS_renameat2], &[]);
        calls.add(
            &[SYS_pwrite64, SYS_ftruncate, SYS_fallocate, SYS_fsync, SYS_fdatasync, SYS_fchmod],
            &[is_no_stream(0)],
        );
        // Without a path, it sets the times of an open file.
        calls.add(&[SYS_utimensat], &[is_no_stream(0), is(1, 0)]);
        calls.add(&[SYS_copy_file_range], &[is_no_stream(0), is_no_stream(2)]);
        #[cfg(target_arch = "x86_64")]
        calls.add(&[SYS_mkdir, SYS_rmdir, SYS_unlink, SYS_rename, SYS_renameat], &[]);
    }
}

/// Which hosts is left to the built-ins, and to `traps`.
fn network(calls: &mut Calls, grants: &Grants) {
    if grants.hosts.is_empty() {
        return;
    }
    [AF_INET, AF_INET6].into_iter().for_each(|family| calls.add(&[SYS_socket], &[is(0, family)]));
    calls.add(&[SYS_connect, SYS_bind, SYS_listen, SYS_accept4, SYS_shutdown], &[is_no_stream(0)]);
    calls.add(&[SYS_sendto, SYS_sendmsg, SYS_sendmmsg, SYS_recvfrom, SYS_recvmsg], &[is_no_stream(0)]);
    calls.add(&[SYS_getsockopt, SYS_setsockopt, SYS_getsockname, SYS_getpeername], &[is_no_stream(0)]);
    SOCKET_REQUESTS.into_iter().for_each(|request| calls.add(&[SYS_ioctl], &[is_no_stream(0), is(1, request)]));
    calls.add(&[SYS_ppoll, SYS_epoll_create1, SYS_epoll_ctl, SYS_epoll_pwait, SYS_eventfd2, SYS_uname], &[]);
    // Timeouts read the clock.
    calls.add(&[SYS_clock_gettime], &[]);
    #[cfg(target_arch = "x86_64")]
    calls.add(&[SYS_poll, SYS_epoll_wait], &[]);
}

fn devices(calls: &mut Calls, grants: &Grants) {
    if grants.time {
        calls.add(&[SYS_clock_gettime, SYS_clock_getres, SYS_gettimeofday, SYS_nanosleep, SYS_clock_nanosleep], &[]);
    }
    if grants.rand {
        calls.add(&[SYS_getrandom], &[]);
    }
    if grants.term {
        TERMINAL_REQUESTS.into_iter().for_each(|request| calls.add(&[SYS_ioctl], &[is(1, request)]));
    }
    if grants.exit {
        calls.add(&[SYS_exit_group], &[]);
        calls.add(&[SYS_tgkill], &[is(2, SIGABRT)]);
    }
}
