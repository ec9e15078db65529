//! Confines a thread to an effect row: seccomp for the kinds of system call, and Landlock for the paths.

use std::{
    collections::BTreeSet,
    ffi::{OsStr, c_int, c_long, c_ulong},
    fs::{self, File},
    io,
    os::{
        fd::{AsRawFd, FromRawFd, OwnedFd},
        unix::{ffi::OsStrExt, fs::OpenOptionsExt},
    },
    path::{Path, PathBuf},
    ptr,
};

use super::{
    outside::{ARGUMENTS, named_files, resolve},
    plan::{Confinement, Paths, Plan, Tenant},
    traps,
};

unsafe extern "C" {
    fn prctl(option: c_int, ...) -> c_int;
    fn syscall(number: c_long, ...) -> c_long;
}

const PR_SET_SECCOMP: c_int = 22;
const PR_SET_NO_NEW_PRIVS: c_int = 38;
const SECCOMP_MODE_FILTER: c_ulong = 2;
const EFAULT: i32 = 14;
const O_PATH: i32 = 0o10000000;
const NOTHING: c_ulong = 0;

const LANDLOCK_CREATE_RULESET: c_long = 444;
const LANDLOCK_ADD_RULE: c_long = 445;
const LANDLOCK_RESTRICT_SELF: c_long = 446;
const LANDLOCK_VERSION: c_ulong = 1;
const LANDLOCK_PATH_BENEATH: c_ulong = 1;

/// Landlock's rights: to read files and list folders; to write, truncate, make, remove and move files and folders.
const READING: u64 = 1 << 2 | 1 << 3;
const WRITING: u64 = 1 << 1 | 1 << 4 | 1 << 5 | 1 << 7 | 1 << 8 | 1 << 13 | 1 << 14;
const RIGHTS_ON_FILES: u64 = 1 << 1 | 1 << 2 | 1 << 14;

/// What the running kernel offers.
#[derive(Clone, Copy)]
pub(super) struct Kernel {
    has_seccomp: bool,
    /// Every right that its Landlock knows, if it has one.
    landlock_rights: Option<u64>,
}

impl Kernel {
    pub(super) fn prepare(plan: &Plan) -> Kernel {
        traps::route(plan);
        // SAFETY: neither call is given memory. A kernel that has filters finds fault with the null pointer.
        let (filtered, error, version) = unsafe {
            let filtered = prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, ptr::null::<u8>());
            let error = io::Error::last_os_error().raw_os_error();
            (filtered, error, syscall(LANDLOCK_CREATE_RULESET, ptr::null::<u8>(), NOTHING, LANDLOCK_VERSION))
        };
        let landlock_rights = (version > 0).then(|| (1 << (12 + version.min(3))) - 1);
        Kernel { has_seccomp: filtered == -1 && error == Some(EFAULT), landlock_rights }
    }

    /// What the plan needs, and this kernel lacks.
    pub(super) fn gaps(self, plan: &Plan) -> Vec<&'static str> {
        // Without Landlock the built-ins still keep to their paths.
        let needs_landlock = plan.foreign.iter().any(|confinement| confinement.paths.is_some());
        let gaps = [
            (!self.has_seccomp, "this system has no seccomp, so effect rows are not enforced"),
            (
                needs_landlock && self.landlock_rights.is_none(),
                "this system has no Landlock, so foreign code is not kept to its paths",
            ),
        ];
        gaps.into_iter().filter_map(|(applies, gap)| applies.then_some(gap)).collect()
    }

    /// Confines the calling thread, and all that it starts, for good.
    pub(super) fn confine(self, confinement: &Confinement, tenant: Tenant) -> io::Result<()> {
        let landlock = confinement.paths.as_ref().zip(self.landlock_rights);
        let filters = if self.has_seccomp { confinement.filters } else { &[] };
        if landlock.is_some() || !filters.is_empty() {
            // SAFETY: it is given no memory.
            succeeded(unsafe { prctl(PR_SET_NO_NEW_PRIVS, 1 as c_ulong, NOTHING, NOTHING, NOTHING) }.into())?;
        }
        if let Some((paths, rights)) = landlock {
            restrict_paths(paths, rights, tenant)?;
        }
        filters.iter().try_for_each(|filter| install(filter))
    }
}

fn succeeded(result: c_long) -> io::Result<c_long> {
    if result < 0 { Err(io::Error::last_os_error()) } else { Ok(result) }
}

fn install(filter: &[u64]) -> io::Result<()> {
    #[repr(C)]
    struct Program(u16, *const u64);
    let program = Program(filter.len() as u16, filter.as_ptr());
    // SAFETY: `Program` is the kernel's `sock_fprog`, and outlives the call.
    succeeded(unsafe { prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &raw const program) }.into()).map(drop)
}

fn restrict_paths(paths: &Paths, known_rights: u64, tenant: Tenant) -> io::Result<()> {
    #[repr(C, packed)]
    struct Rule(u64, c_int);
    // SAFETY: the first field of `landlock_ruleset_attr` may stand alone, and the call gives a new descriptor.
    let ruleset = unsafe {
        let size = size_of::<u64>();
        OwnedFd::from_raw_fd(
            succeeded(syscall(LANDLOCK_CREATE_RULESET, &raw const known_rights, size, NOTHING))? as c_int
        )
    };
    let descriptor = ruleset.as_raw_fd() as c_ulong;
    let read = paths.read.iter().flat_map(|path| anchors(path, tenant, anchor)).map(|path| (path, READING));
    let resolver = paths.resolver.iter().map(|path| (PathBuf::from(path), READING));
    let write = paths.write.iter().flat_map(|path| anchors(path, tenant, writable_anchor)).map(|path| (path, WRITING));
    // What the row may write is made first, so that a right to read it has something to hold on to.
    for (path, rights) in write.chain(read).chain(resolver) {
        // What cannot be opened gets no rule, and so stays out of reach.
        let Ok(anchor) = File::options().read(true).custom_flags(O_PATH).open(&path) else { continue };
        let applicable = if path.is_dir() { known_rights } else { known_rights & RIGHTS_ON_FILES };
        let rule = Rule(rights & applicable, anchor.as_raw_fd());
        // SAFETY: `Rule` is the kernel's `landlock_path_beneath_attr`, and outlives the call.
        succeeded(unsafe { syscall(LANDLOCK_ADD_RULE, descriptor, LANDLOCK_PATH_BENEATH, &raw const rule, NOTHING) })?;
    }
    // SAFETY: it is given no memory.
    succeeded(unsafe { syscall(LANDLOCK_RESTRICT_SELF, descriptor, NOTHING) }).map(drop)
}

/// An argument may be no path at all, so none is created, and a folder among them opens nothing to foreign code.
fn anchors(path: &str, tenant: Tenant, of_one: fn(&Path, Tenant) -> PathBuf) -> Vec<PathBuf> {
    if path != ARGUMENTS {
        return vec![of_one(Path::new(path), tenant)];
    }
    let named = named_files().iter().map(|name| anchor(Path::new(OsStr::from_bytes(name)), tenant));
    BTreeSet::from_iter(named.filter(|path| tenant == Tenant::Thermite || !path.is_dir())).into_iter().collect()
}

/// What to hang a path's rule on. A rule holds on to a file, and is lost when that is replaced.
fn anchor(path: &Path, tenant: Tenant) -> PathBuf {
    let resolved = resolve(path).ok().filter(|_| tenant == Tenant::Thermite);
    let folder = resolved.as_deref().and_then(|path| path.ancestors().find(|folder| folder.is_dir()));
    folder.unwrap_or(path).into()
}

/// Foreign code gets no right on the folder around a path, so what it could not create is created for it.
fn writable_anchor(path: &Path, tenant: Tenant) -> PathBuf {
    if tenant == Tenant::Foreign {
        let is_folder = path.as_os_str().as_bytes().ends_with(b"/");
        let _ = if is_folder { fs::create_dir_all(path) } else { File::create_new(path).map(drop) };
    }
    anchor(path, tenant)
}
