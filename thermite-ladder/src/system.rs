//! All that the toolchain does in one way on Linux and in another on macOS.
//!
//! Besides this, only the sandbox is particular to Linux: `codegen::filter` and its half of the run-time library.

use std::{
    fs::Permissions,
    io::{self, Write},
    os::unix::fs::PermissionsExt,
    path::Path,
};

use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
use tempfile::{NamedTempFile, TempPath};

pub use self::this::*;

/// For a child between `fork` and `exec`: it makes only system calls. A limit that is lower already stays.
pub fn lower_limit(resource: Resource, most: u64) -> io::Result<()> {
    let limit = Some(getrlimit(resource).current.map_or(most, |current| current.min(most)));
    Ok(setrlimit(resource, Rlimit { current: limit, maximum: limit })?)
}

/// A program in a file of its own, which goes when this is dropped.
pub fn write_program(binary: &[u8], folder: &Path) -> io::Result<TempPath> {
    let mut file = NamedTempFile::new_in(folder)?;
    file.write_all(binary)?;
    file.as_file().set_permissions(Permissions::from_mode(0o700))?;
    Ok(file.into_temp_path())
}

#[cfg(target_os = "linux")]
mod this {
    use std::{
        env,
        fs::File,
        os::{fd::AsRawFd, unix::process::CommandExt},
        path::PathBuf,
        process::{Command, ExitStatus},
        ptr,
    };

    use rustix::process::{Signal, set_parent_process_death_signal};

    use super::*;

    /// Caps a child's memory, and has it die with the thread that started it. It is for between `fork` and `exec`.
    pub fn confine_child(max_bytes: u64) -> io::Result<()> {
        lower_limit(Resource::Data, max_bytes)?;
        lower_limit(Resource::Core, 0)?;
        Ok(set_parent_process_death_signal(Some(Signal::KILL))?)
    }

    /// The link still leads to the running program after an update has replaced its file.
    pub fn this_program() -> io::Result<PathBuf> {
        Some(PathBuf::from("/proc/self/exe")).filter(|link| link.exists()).map_or_else(env::current_exe, Ok)
    }

    /// A program that is in no folder, and so is gone however it ends.
    pub struct Transient(File);

    impl Transient {
        pub fn new(binary: &[u8], folder: &Path) -> io::Result<Transient> {
            File::open(write_program(binary, folder)?).map(Transient)
        }

        pub fn command(&self) -> Command {
            Command::new(format!("/proc/self/fd/{}", self.0.as_raw_fd()))
        }

        /// Runs it in this process's place.
        pub fn take_over(self, command: &mut Command) -> io::Result<ExitStatus> {
            Err(command.exec())
        }
    }

    /// Each query has a Z3 context of its own, of some 17 MB. Handed back to the kernel, that is faulted in again each time.
    pub fn keep_freed_memory() {
        #[cfg(target_env = "gnu")]
        for (threshold, bytes) in [(libc::M_MMAP_THRESHOLD, 32 << 20), (libc::M_TRIM_THRESHOLD, 64 << 20)] {
            // SAFETY: it only sets a number.
            unsafe { libc::mallopt(threshold, bytes) };
        }
    }

    pub fn has_seccomp() -> bool {
        let mode = libc::SECCOMP_MODE_FILTER as libc::c_ulong;
        // SAFETY: it is given no memory. A kernel that has filters finds fault with the null pointer.
        let result = unsafe { libc::prctl(libc::PR_SET_SECCOMP, mode, ptr::null::<u8>()) };
        result == -1 && io::Error::last_os_error().raw_os_error() == Some(libc::EFAULT)
    }

    pub fn landlock_version() -> Option<u32> {
        const VERSION: libc::c_ulong = 1;
        // SAFETY: it is given no memory.
        let version = unsafe { libc::syscall(libc::SYS_landlock_create_ruleset, ptr::null::<u8>(), 0usize, VERSION) };
        version.try_into().ok().filter(|version| *version > 0)
    }
}

#[cfg(not(target_os = "linux"))]
mod this {
    use std::{
        path::PathBuf,
        process::{Command, ExitStatus},
    };

    use super::*;

    /// macOS has no cap on memory that a forked child can set, and no signal at a parent's death. A solver process
    /// still has Z3's own cap, and ends when its pipe closes.
    pub fn confine_child(_max_bytes: u64) -> io::Result<()> {
        lower_limit(Resource::Core, 0)
    }

    pub fn this_program() -> io::Result<PathBuf> {
        std::env::current_exe()
    }

    /// A program that is removed once it has ended: macOS runs only a file that has a name.
    pub struct Transient(TempPath);

    impl Transient {
        pub fn new(binary: &[u8], folder: &Path) -> io::Result<Transient> {
            write_program(binary, &std::path::absolute(folder)?).map(Transient)
        }

        pub fn command(&self) -> Command {
            Command::new(&self.0)
        }

        /// Runs it on this process's streams, and waits.
        pub fn take_over(self, command: &mut Command) -> io::Result<ExitStatus> {
            command.status()
        }
    }

    pub fn keep_freed_memory() {}

    pub fn has_seccomp() -> bool {
        false
    }

    pub fn landlock_version() -> Option<u32> {
        None
    }
}
