//! The built-ins that touch the world outside the program.

use std::{
    collections::BTreeSet,
    ffi::OsStr,
    fs::{self, File},
    io::{self, BufRead, ErrorKind, Read, Write},
    net::{Shutdown, TcpStream, ToSocketAddrs},
    os::unix::ffi::{OsStrExt, OsStringExt},
    path::{Path, PathBuf},
    sync::{
        OnceLock,
        atomic::{AtomicU64, Ordering},
    },
    time::{Duration, SystemTime},
};

use super::builtins::Text;

/// How long a peer may stay silent.
const PATIENCE: Duration = Duration::from_secs(30);

/// Stands among a row's paths for the files that the command line names. No path is spelt so.
pub const ARGUMENTS: &str = "\0args";

pub(super) static NAMED_FILES: OnceLock<BTreeSet<Text>> = OnceLock::new();

/// Unless the entry has said otherwise: each argument, and the value of each `--option=value`.
pub(super) fn named_files() -> &'static BTreeSet<Text> {
    let value = |arg: &Text| Some(arg.strip_prefix(b"--")?.splitn(2, |byte| *byte == b'=').nth(1)?.to_vec());
    NAMED_FILES.get_or_init(|| args().into_iter().flat_map(|arg| value(&arg).into_iter().chain([arg])).collect())
}

unsafe extern "C" {
    fn getentropy(buffer: *mut u8, length: usize) -> i32;
}

/// The paths or the hosts that the calling fn's own row allows for one verb.
pub struct Row {
    pub owner: &'static str,
    /// `None` under `fx *`.
    pub allowed: Option<&'static [&'static str]>,
}

impl Row {
    fn require(&self, allows: impl Fn(&str) -> bool) -> io::Result<()> {
        if self.allowed.is_none_or(|allowed| allowed.iter().any(|each| allows(each))) {
            return Ok(());
        }
        let message = format!("permission denied: outside the effect row of `{}`", self.owner);
        Err(io::Error::new(ErrorKind::PermissionDenied, message))
    }

    /// Links are followed first, so that none leads out of the row.
    pub(super) fn admit(&self, path: &[u8]) -> io::Result<PathBuf> {
        if self.allowed.is_some_and(|allowed| allowed.contains(&ARGUMENTS)) && named_files().contains(path) {
            let path = Path::new(OsStr::from_bytes(path));
            // A pipe that a shell passes as `/dev/fd/63` has no other name.
            return if path.exists() && !path.is_file() { Ok(path.into()) } else { resolve(path) };
        }
        let names_folder = path.ends_with(b"/");
        let path = resolve(Path::new(OsStr::from_bytes(path)));
        self.require(|root| {
            root != ARGUMENTS
                && path.as_ref().is_ok_and(|path| resolve(Path::new(root)).is_ok_and(|root| path.starts_with(root)))
        })?;
        path.map(|path| if names_folder { path.join("") } else { path })
    }
}

/// The path without links, `.` and `..`. Its last parts need not exist.
pub(super) fn resolve(path: &Path) -> io::Result<PathBuf> {
    match (fs::canonicalize(path), path.parent().zip(path.file_name())) {
        (Err(error), Some((folder, name)))
            if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) =>
        {
            let folder = resolve(if folder.as_os_str().is_empty() { Path::new(".") } else { folder })?;
            match fs::read_link(path) {
                Ok(missing) => resolve(&folder.join(missing)),
                Err(_) => Ok(folder.join(name)),
            }
        }
        (outcome, _) => outcome,
    }
}

pub(super) fn explained<T>(outcome: io::Result<T>) -> Result<T, Text> {
    outcome.map_err(|error| error.to_string().into_bytes())
}

pub fn print(text: &[u8]) {
    let mut stdout = io::stdout().lock();
    stdout
        .write_all(text)
        .and_then(|()| stdout.flush())
        .unwrap_or_else(|error| panic!("cannot write to stdout: {error}"));
}

pub fn eprint(text: &[u8]) {
    io::stderr().write_all(text).unwrap_or_else(|error| panic!("cannot write to stderr: {error}"));
}

pub fn read_line() -> Option<Text> {
    let mut line = Vec::new();
    let length =
        io::stdin().lock().read_until(b'\n', &mut line).unwrap_or_else(|error| panic!("cannot read stdin: {error}"));
    line.pop_if(|last| *last == b'\n');
    (length > 0).then_some(line)
}

pub fn read_file(path: &[u8], row: &Row) -> Result<Text, Text> {
    explained(row.admit(path).and_then(fs::read))
}

pub fn write_file(path: &[u8], contents: &[u8], row: &Row) -> Result<(), Text> {
    explained(row.admit(path).and_then(|path| replace(&path, contents)))
}

/// A reader sees the old contents or the new ones, and never a part. A device or a pipe is written to as it is.
fn replace(path: &Path, contents: &[u8]) -> io::Result<()> {
    static DRAFTS: AtomicU64 = AtomicU64::new(0);
    let old = match File::options().write(true).open(path) {
        Ok(mut device) if !device.metadata()?.is_file() => return device.write_all(contents),
        Ok(file) => Some(file.metadata()?),
        Err(error) if error.kind() == ErrorKind::NotFound => None,
        Err(error) => return Err(error),
    };
    let (draft_path, mut draft) = loop {
        let name = format!(".thermite-{}-{}", std::process::id(), DRAFTS.fetch_add(1, Ordering::Relaxed));
        match File::options().write(true).create_new(true).open(path.with_file_name(&name)) {
            Err(error) if error.kind() == ErrorKind::AlreadyExists => {}
            created => break (path.with_file_name(name), created?),
        }
    };
    old.map_or(Ok(()), |old| draft.set_permissions(old.permissions()))
        .and_then(|()| draft.write_all(contents))
        .and_then(|()| draft.sync_data())
        .and_then(|()| fs::rename(&draft_path, path))
        .inspect_err(|_| _ = fs::remove_file(&draft_path))
}

pub fn tcp_exchange(host: &[u8], port: u16, request: &[u8], row: &Row) -> Result<Text, Text> {
    let name = String::from_utf8_lossy(host);
    let exchange = || {
        row.require(|allowed| {
            let is =
                |host| allowed.eq_ignore_ascii_case(host) || allowed.eq_ignore_ascii_case(&format!("{host}:{port}"));
            is(&name) || is("*")
        })?;
        let unreached = Err(io::Error::other("it has no address"));
        let addresses = (&*name, port).to_socket_addrs()?;
        let mut stream = addresses
            .fold(unreached, |so_far, next| so_far.or_else(|_| TcpStream::connect_timeout(&next, PATIENCE)))?;
        stream.set_read_timeout(Some(PATIENCE))?;
        stream.set_write_timeout(Some(PATIENCE))?;
        stream.write_all(request)?;
        stream.shutdown(Shutdown::Write)?;
        let mut answer = Vec::new();
        stream.read_to_end(&mut answer).map(|_| answer)
    };
    explained(exchange())
}

pub fn args() -> Vec<Text> {
    std::env::args_os().skip(1).map(OsStringExt::into_vec).collect()
}

pub fn now_ms() -> u64 {
    SystemTime::UNIX_EPOCH.elapsed().map_or(0, |time| time.as_millis() as u64)
}

pub fn random() -> u64 {
    let mut bytes = [0; 8];
    // SAFETY: the buffer has the length that is passed.
    let status = unsafe { getentropy(bytes.as_mut_ptr(), bytes.len()) };
    assert!(status == 0, "the system gives no random numbers: {}", io::Error::last_os_error());
    u64::from_ne_bytes(bytes)
}
