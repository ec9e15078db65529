//! `Reader` and `Writer`.
//!
//! Their contracts let no read or write fail. So a failure of a standard stream stops the program. That of a file is
//! kept for `sync` or `close` to give, and stops the program if the stream is dropped before either has.

use std::{
    cmp::Ordering,
    fmt,
    fs::File,
    hash::{Hash, Hasher},
    io::{self, ErrorKind, Read, Write},
    os::fd::FromRawFd,
    sync::atomic::{self, AtomicBool},
    thread,
};

use super::{
    builtins::Text,
    outside::{Row, explained},
    reflect::{Ready, Reflect, field},
    val::{Parts, Source, Val},
};

const BUFFER: usize = 1 << 16;
/// Proofs take a stream's length to fit a `usize`. This leaves room for what is in a buffer.
const LONGEST: u64 = i64::MAX as u64;

/// Set by a test binary, whose checks must see all that a file holds or was given.
pub static KEEPS_STREAMS: AtomicBool = AtomicBool::new(false);

/// The far end of a stream.
struct Channel<T> {
    /// Absent in memory, at the end of a source, and after a failure.
    end: Option<T>,
    /// Such as `read stdin`.
    task: String,
    is_standard: bool,
    passed: u64,
    fault: Option<io::Error>,
    is_reported: bool,
}

impl<T> Default for Channel<T> {
    fn default() -> Channel<T> {
        Channel { end: None, task: String::new(), is_standard: false, passed: 0, fault: None, is_reported: false }
    }
}

impl<T> Channel<T> {
    fn new(end: T, task: String, is_standard: bool) -> Channel<T> {
        Channel { end: Some(end), task, is_standard, passed: 0, fault: None, is_reported: false }
    }

    /// Gives how many bytes `work` has moved.
    fn transfer(&mut self, work: impl FnOnce(&mut T) -> io::Result<usize>) -> usize {
        let moved = self.end.as_mut().map_or(Ok(0), work).unwrap_or_else(|error| {
            (self.end, self.fault) = (None, Some(error));
            0
        });
        if self.is_standard {
            self.stop_on_a_fault();
        }
        moved
    }

    fn count(&mut self, more: usize) {
        self.passed += more as u64;
        assert!(self.passed < LONGEST, "cannot {}: it is too long", self.task);
    }

    fn report(&mut self) -> Result<(), Text> {
        self.is_reported = self.fault.is_some();
        self.fault.as_ref().map_or(Ok(()), |error| Err(error.to_string().into_bytes()))
    }

    fn stop_on_a_fault(&mut self) {
        if let Some(error) = self.fault.take().filter(|_| !self.is_reported && !thread::panicking()) {
            panic!("cannot {}: {error}", self.task);
        }
    }
}

impl<T> Drop for Channel<T> {
    fn drop(&mut self) {
        self.stop_on_a_fault();
    }
}

/// A buffered source of bytes. Dropping it panics if a read has failed, unless [`Reader::close`] has said so.
#[derive(Default)]
pub struct Reader {
    buffer: Vec<u8>,
    at: usize,
    /// The most that a read gives, unless it is 0.
    chunk: u8,
    channel: Channel<Box<dyn Read + Send + Sync>>,
}

impl From<Vec<u8>> for Reader {
    fn from(buffer: Vec<u8>) -> Reader {
        Reader { buffer, ..Reader::default() }
    }
}

impl Reader {
    pub fn new(source: impl Read + Send + Sync + 'static) -> Reader {
        Reader::of(source, "read a stream".into(), false)
    }

    fn of(source: impl Read + Send + Sync + 'static, task: String, is_standard: bool) -> Reader {
        Reader { channel: Channel::new(Box::new(source), task, is_standard), ..Reader::default() }
    }

    /// `Err` says that a read has failed, and so ended the stream early.
    pub fn close(mut self) -> Result<(), Text> {
        self.channel.report()
    }

    #[cold]
    fn refill(&mut self) {
        let buffer = &mut self.buffer;
        let length = self.channel.transfer(|source| {
            buffer.resize(BUFFER, 0);
            loop {
                match source.read(buffer) {
                    Err(error) if error.kind() == ErrorKind::Interrupted => {}
                    outcome => break outcome,
                }
            }
        });
        self.channel.count(length);
        // A terminal can go on after its end, which the contracts rule out.
        self.channel.end.take_if(|_| length == 0);
        self.buffer.truncate(length);
        self.at = 0;
    }
}

#[inline]
pub fn reader_peek(input: &mut Reader) -> &[u8] {
    if input.at >= input.buffer.len() {
        input.refill();
    }
    let rest = &input.buffer[input.at..];
    if input.chunk == 0 { rest } else { &rest[..rest.len().min(input.chunk.into())] }
}

#[inline]
pub fn reader_read(input: &mut Reader) -> &[u8] {
    let length = reader_peek(input).len();
    input.at += length;
    &input.buffer[input.at - length..input.at]
}

#[inline]
pub fn reader_read_byte(input: &mut Reader) -> Option<u8> {
    if input.at >= input.buffer.len() {
        input.refill();
    }
    input.buffer.get(input.at).copied().inspect(|_| input.at += 1)
}

#[inline]
pub fn reader_skip(input: &mut Reader, mut count: usize) {
    while count > input.buffer.len() - input.at {
        count -= input.buffer.len() - input.at;
        input.refill();
        if input.buffer.is_empty() {
            return;
        }
    }
    input.at += count;
}

pub fn reader_close(input: Reader) -> Result<(), Text> {
    input.close()
}

enum Sink {
    File(File),
    Other(Box<dyn Write + Send + Sync>),
}

/// A buffered sink of bytes. The default one keeps them in memory. Dropping it flushes it, and panics if a write has
/// failed, unless [`Writer::close`] has said so.
#[derive(Default)]
pub struct Writer {
    buffer: Vec<u8>,
    /// How much of the buffer the sink has had, if that part is kept.
    sent: usize,
    flushes_to_make_room: bool,
    channel: Channel<Sink>,
}

impl Writer {
    pub fn new(sink: impl Write + Send + Sync + 'static) -> Writer {
        Writer::of(Sink::Other(Box::new(sink)), "write to a stream".into(), false, BUFFER)
    }

    fn of(sink: Sink, task: String, is_standard: bool, room: usize) -> Writer {
        let (buffer, channel) = (Vec::with_capacity(room), Channel::new(sink, task, is_standard));
        Writer { buffer, sent: 0, flushes_to_make_room: !KEEPS_STREAMS.load(atomic::Ordering::Relaxed), channel }
    }

    /// All that one in memory was given.
    pub fn into_bytes(mut self) -> Vec<u8> {
        writer_flush(&mut self);
        std::mem::take(&mut self.buffer)
    }

    /// `Ok` says that the sink has taken all that was written.
    pub fn close(mut self) -> Result<(), Text> {
        writer_flush(&mut self);
        self.channel.report()
    }

    #[cold]
    fn overflow(&mut self, bytes: &[u8]) {
        if self.flushes_to_make_room {
            writer_flush(self);
            if bytes.len() >= self.buffer.capacity() {
                return send(&mut self.channel, bytes);
            }
        }
        self.buffer.extend_from_slice(bytes);
    }
}

fn send(channel: &mut Channel<Sink>, bytes: &[u8]) {
    // `written` grows even after a failure.
    channel.count(bytes.len());
    channel.transfer(|sink| {
        let sent = match sink {
            Sink::File(file) => file.write_all(bytes),
            Sink::Other(other) => other.write_all(bytes).and_then(|()| other.flush()),
        };
        sent.map(|()| bytes.len())
    });
}

impl Drop for Writer {
    fn drop(&mut self) {
        writer_flush(self);
    }
}

#[inline]
pub fn writer_write(out: &mut Writer, bytes: &[u8]) {
    if bytes.len() <= out.buffer.capacity() - out.buffer.len() {
        out.buffer.extend_from_slice(bytes);
    } else {
        out.overflow(bytes);
    }
}

#[inline]
pub fn writer_write_byte(out: &mut Writer, byte: u8) {
    if out.buffer.len() != out.buffer.capacity() { out.buffer.push(byte) } else { out.overflow(&[byte]) }
}

pub fn writer_flush(out: &mut Writer) {
    send(&mut out.channel, out.buffer.get(out.sent..).unwrap_or_default());
    if out.flushes_to_make_room { out.buffer.clear() } else { out.sent = out.buffer.len() }
}

pub fn writer_sync(out: &mut Writer) -> Result<(), Text> {
    writer_flush(out);
    // A pipe or a terminal has nothing to store, and says so by this error.
    let stored =
        |file: &File| file.sync_all().or_else(|it| (it.kind() == ErrorKind::InvalidInput).then_some(()).ok_or(it));
    if !out.channel.is_standard {
        out.channel.transfer(|sink| if let Sink::File(file) = sink { stored(file).map(|()| 0) } else { Ok(0) });
    }
    out.channel.report()
}

pub fn writer_close(out: Writer) -> Result<(), Text> {
    out.close()
}

fn task(verb: &str, path: &[u8]) -> String {
    format!("{verb} {:?}", String::from_utf8_lossy(path))
}

pub fn open_file(path: &[u8], row: &Row) -> Result<Reader, Text> {
    explained(row.admit(path).and_then(File::open).and_then(|mut file| {
        if file.metadata()?.is_dir() {
            return Err(io::Error::from_raw_os_error(21));
        }
        if KEEPS_STREAMS.load(atomic::Ordering::Relaxed) {
            let mut whole = Vec::new();
            return file.read_to_end(&mut whole).map(|_| Reader::from(whole));
        }
        Ok(Reader::of(file, task("read", path), false))
    }))
}

fn file_to_write(path: &[u8], row: &Row, appends: bool) -> Result<Writer, Text> {
    let open = |path| File::options().create(true).write(true).append(appends).truncate(!appends).open(path);
    explained(row.admit(path).and_then(open))
        .map(|it| Writer::of(Sink::File(it), task("write to", path), false, BUFFER))
}

pub fn create_file(path: &[u8], row: &Row) -> Result<Writer, Text> {
    file_to_write(path, row, false)
}

pub fn append_file(path: &[u8], row: &Row) -> Result<Writer, Text> {
    file_to_write(path, row, true)
}

/// Rust's own handles would buffer a second time, and pass over a descriptor that is closed.
struct Standard(std::mem::ManuallyDrop<File>);

impl Standard {
    fn of(descriptor: i32) -> Standard {
        // SAFETY: the standard streams stay open, and this handle does not close them.
        Standard(std::mem::ManuallyDrop::new(unsafe { File::from_raw_fd(descriptor) }))
    }
}

impl Read for Standard {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read(buffer)
    }
}

impl Write for Standard {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

pub fn standard_input() -> Reader {
    Reader::of(Standard::of(0), "read stdin".into(), true)
}

pub fn standard_output() -> Writer {
    Writer::of(Sink::Other(Box::new(Standard::of(1))), "write to stdout".into(), true, BUFFER)
}

/// It has no buffer.
pub fn standard_error() -> Writer {
    Writer::of(Sink::Other(Box::new(Standard::of(2))), "write to stderr".into(), true, 0)
}

impl Parts for Reader {
    fn count(&self) -> usize {
        2
    }

    fn part(&self, position: usize) -> Val<'_> {
        if position == 0 {
            Val::Seq(Source::Viewed(&self.buffer), self.at..self.buffer.len())
        } else {
            self.chunk.view()
        }
    }
}

impl Reflect for Reader {
    fn view(&self) -> Val<'_> {
        Val::Data(0, Source::Viewed(self))
    }

    fn build(value: &Val<'_>, ready: &mut Ready) -> Option<Reader> {
        Some(Reader { buffer: field(value, 0, ready)?, chunk: field(value, 1, ready)?, ..Reader::default() })
    }
}

impl Parts for Writer {
    fn count(&self) -> usize {
        1
    }

    fn part(&self, _: usize) -> Val<'_> {
        self.buffer.view()
    }
}

impl Reflect for Writer {
    fn view(&self) -> Val<'_> {
        Val::Data(0, Source::Viewed(self))
    }

    fn build(value: &Val<'_>, ready: &mut Ready) -> Option<Writer> {
        let mut out = Writer::default();
        out.buffer = field(value, 0, ready)?;
        Some(out)
    }
}

/// A struct that holds a stream derives these, though no Thermite body may compare it.
macro_rules! all_alike {
    ($($stream:ident)*) => {$(
        impl PartialEq for $stream {
            fn eq(&self, _: &$stream) -> bool {
                true
            }
        }

        impl Eq for $stream {}

        impl PartialOrd for $stream {
            fn partial_cmp(&self, other: &$stream) -> Option<Ordering> {
                Some(self.cmp(other))
            }
        }

        impl Ord for $stream {
            fn cmp(&self, _: &$stream) -> Ordering {
                Ordering::Equal
            }
        }

        impl Hash for $stream {
            fn hash<H: Hasher>(&self, _: &mut H) {}
        }

        impl fmt::Debug for $stream {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.debug_struct(stringify!($stream)).finish_non_exhaustive()
            }
        }
    )*};
}
all_alike!(Reader Writer);
