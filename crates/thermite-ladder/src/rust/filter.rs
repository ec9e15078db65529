//! The seccomp filters of an effect row. They are compiled here, so that the program needs no crate to install them.

use std::collections::BTreeMap;

use libc::*;
use seccompiler::{
    BpfProgram, SeccompAction, SeccompCmpArgLen, SeccompCmpOp, SeccompCondition, SeccompFilter, SeccompRule,
};

use super::Grants;

/// A test on the low 32 bits of an argument.
type Condition = (u8, SeccompCmpOp, u64);

/// Each system call with its ways to match, of which each needs all its conditions.
#[derive(Default)]
struct Calls(BTreeMap<c_long, Vec<Vec<Condition>>>);

fn is(argument: u8, value: impl TryInto<u64>) -> Condition {
    (argument, SeccompCmpOp::Eq, value.try_into().ok().expect("it is not negative"))
}

fn has_bits(argument: u8, mask: c_int, bits: c_int) -> Condition {
    (argument, SeccompCmpOp::MaskedEq(mask as u64), bits as u64)
}

/// The descriptor in this argument is none of the three standard streams.
fn is_no_stream(argument: u8) -> Condition {
    (argument, SeccompCmpOp::Gt, 2)
}

impl Calls {
    fn add(&mut self, calls: &[c_long], conditions: &[Condition]) {
        calls.iter().for_each(|call| self.0.entry(*call).or_default().push(conditions.to_vec()));
    }

    fn compile(self, on_match: SeccompAction, otherwise: SeccompAction) -> Vec<u64> {
        let condition = |(argument, op, value)| SeccompCondition::new(argument, SeccompCmpArgLen::Dword, op, value);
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
        let program: BpfProgram = filter.and_then(TryInto::try_into).expect("the rules are well formed");
        let word = |it: &seccompiler::sock_filter| {
            u64::from(it.code) | u64::from(it.jt) << 16 | u64::from(it.jf) << 24 | u64::from(it.k) << 32
        };
        program.iter().map(word).collect()
    }
}

/// In the order in which to install them; none under `fx *`.
pub(super) fn programs(grants: &Grants) -> Vec<Vec<u64>> {
    if grants.everything {
        return Vec::new();
    }
    // The C library tries these first, and does without them when they fail. A filter cannot see `clone3`'s flags.
    let probes = || {
        let mut probes = Calls::default();
        probes.add(&[SYS_clone3], &[]);
        if !grants.hosts.is_empty() {
            [AF_UNIX, AF_NETLINK].into_iter().for_each(|family| probes.add(&[SYS_socket], &[is(0, family)]));
        }
        probes
    };
    let mut allowed = probes();
    for add in [computing, streams, files, network, devices] {
        add(&mut allowed, grants);
    }
    vec![
        probes().compile(SeccompAction::Errno(ENOSYS as u32), SeccompAction::Allow),
        allowed.compile(SeccompAction::Allow, SeccompAction::KillProcess),
    ]
}

/// Memory, locks and threads, which a `pure` row allows too. A new thread inherits the filter.
fn computing(calls: &mut Calls, _: &Grants) {
    calls.add(&[SYS_brk, SYS_munmap, SYS_mremap, SYS_mprotect, SYS_madvise], &[]);
    calls.add(&[SYS_mmap], &[has_bits(3, MAP_ANONYMOUS, MAP_ANONYMOUS)]);
    calls.add(&[SYS_futex, SYS_sched_yield, SYS_sched_getaffinity, SYS_getpid, SYS_gettid, SYS_restart_syscall], &[]);
    calls.add(&[SYS_clone], &[has_bits(0, CLONE_THREAD, CLONE_THREAD)]);
    calls.add(&[SYS_set_robust_list, SYS_rseq, SYS_sigaltstack, SYS_rt_sigprocmask, SYS_rt_sigreturn, SYS_exit], &[]);
    calls.add(&[SYS_prctl], &[is(0, PR_SET_NAME)]);
}

fn streams(calls: &mut Calls, grants: &Grants) {
    let (reading, writing) = ([SYS_read, SYS_readv, SYS_fstat], [SYS_write, SYS_writev, SYS_fstat]);
    for (is_granted, stream, verbs) in
        [(grants.stdin, 0, reading), (grants.stdout, 1, writing), (grants.stderr, 2, writing)]
    {
        if is_granted {
            calls.add(&verbs, &[is(0, stream)]);
        }
    }
    if grants.stdin {
        // Rust's `read_to_end` asks how much is left.
        calls.add(&[SYS_lseek, SYS_statx], &[is(0, 0)]);
    }
    if grants.opens_files() || !grants.hosts.is_empty() {
        calls.add(&[SYS_read, SYS_readv, SYS_close, SYS_fcntl, SYS_fstat], &[is_no_stream(0)]);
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

/// A filter cannot see an address, so this allows every host.
fn network(calls: &mut Calls, grants: &Grants) {
    if grants.hosts.is_empty() {
        return;
    }
    [AF_INET, AF_INET6].into_iter().for_each(|family| calls.add(&[SYS_socket], &[is(0, family)]));
    calls.add(&[SYS_connect, SYS_bind, SYS_listen, SYS_accept4, SYS_shutdown], &[is_no_stream(0)]);
    calls.add(&[SYS_sendto, SYS_sendmsg, SYS_sendmmsg, SYS_recvfrom, SYS_recvmsg], &[is_no_stream(0)]);
    calls.add(&[SYS_getsockopt, SYS_setsockopt, SYS_getsockname, SYS_getpeername], &[is_no_stream(0)]);
    [FIONBIO, FIONREAD].into_iter().for_each(|request| calls.add(&[SYS_ioctl], &[is_no_stream(0), is(1, request)]));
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
        let requests = [
            TCGETS, TCSETS, TCSETSW, TCSETSF, TCGETS2, TCSETS2, TCSETSW2, TCSETSF2, TCSBRK, TCXONC, TCFLSH, TIOCGWINSZ,
        ];
        requests.into_iter().for_each(|request| calls.add(&[SYS_ioctl], &[is(1, request)]));
    }
    if grants.exit {
        calls.add(&[SYS_exit_group], &[]);
        calls.add(&[SYS_tgkill], &[is(2, SIGABRT)]);
    }
}
