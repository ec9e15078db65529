//! The threads of a binary.
//!
//! A filter binds one thread. So the entry runs on a thread confined to its row, and each foreign fn with a narrower
//! row on one confined to that. The first thread only waits, and prints how the program ended: the others may not.

use std::{
    alloc::{GlobalAlloc, Layout, System},
    cell::Cell,
    ffi::{c_char, c_int},
    fs::File,
    io::{self, Write},
    mem::{self, ManuallyDrop},
    os::fd::FromRawFd,
    panic,
    sync::{
        Mutex, OnceLock,
        atomic::{AtomicU8, Ordering},
        mpsc,
    },
    thread::{self, Thread},
};

use super::{
    builtins::Text,
    outside::args,
    plan::{Confinement, Plan, Tenant},
    sandbox::Kernel,
    signals::{self, BAD_ACCESSES, DEFAULT_HANDLER, SA_ONSTACK, SIGPIPE},
};

const PROGRAM_STACK: usize = 1 << 30;
const FOREIGN_STACK: usize = 64 << 20;
const LEAST_STACK: usize = 1 << 20;

const USAGE: c_int = 2;
const NO_SANDBOX: c_int = 3;
const STOPPED: c_int = 101;

unsafe extern "C" {
    fn fcntl(descriptor: c_int, command: c_int, ...) -> c_int;
    fn open(path: *const c_char, flags: c_int, ...) -> c_int;
    safe fn _exit(code: c_int) -> !;
    #[cfg(target_env = "gnu")]
    safe fn mallopt(option: c_int, value: c_int) -> c_int;
}

/// Gives what to print, or what is wrong with the arguments.
pub type Entry = fn(&[Text]) -> Result<String, String>;

type Job = &'static mut (dyn FnMut() + Send);

/// The thread for one row, as its caller sees it.
struct Worker {
    jobs: mpsc::Sender<Job>,
    done: mpsc::Receiver<()>,
}

static SUPERVISOR: OnceLock<Thread> = OnceLock::new();
static WORKERS: OnceLock<Vec<Mutex<Worker>>> = OnceLock::new();
/// The exit code, and what to print.
static END: OnceLock<(c_int, String)> = OnceLock::new();
/// An end that cannot allocate its message: a position in `FAULTS`.
static FAULT: AtomicU8 = AtomicU8::new(u8::MAX);
const FAULTS: [&str; 2] =
    ["the program ran out of memory\n", "the stack overflowed, or foreign code touched memory that is not its own\n"];

/// The message of a panic that is unwinding.
static PANIC: OnceLock<String> = OnceLock::new();

thread_local! {
    /// Whether a panic of ours unwinds this thread before the process ends, so that each `Writer` is flushed.
    static UNWINDS: Cell<bool> = const { Cell::new(false) };
}

/// Rust opens `/dev/null` for a standard stream that is closed, which would swallow the output. This runs earlier, and
/// opens it the wrong way round, so that each use fails as it would have.
#[used]
#[cfg_attr(target_os = "linux", unsafe(link_section = ".init_array"))]
#[cfg_attr(target_os = "macos", unsafe(link_section = "__DATA,__mod_init_func,mod_init_funcs"))]
static KEEP_CLOSED_STREAMS_FAILING: extern "C" fn() = {
    extern "C" fn reopen() {
        const F_GETFD: c_int = 1;
        // SAFETY: neither call is given memory but the path. `open` takes the lowest free descriptor.
        (0..3).filter(|it| unsafe { fcntl(*it, F_GETFD) } < 0).for_each(|it| unsafe {
            open(c"/dev/null".as_ptr(), (it == 0).into());
        });
    }
    reopen
};

/// Runs the program, and ends the process.
pub fn supervise(plan: &'static Plan, entry: Entry) -> ! {
    SUPERVISOR.get_or_init(thread::current);
    route_failures(plan);
    let kernel = Kernel::prepare(plan);
    check_gaps(plan, kernel);
    WORKERS.get_or_init(|| plan.foreign.iter().map(|confinement| start_worker(kernel, confinement)).collect());
    start(PROGRAM_STACK, move || {
        confine(kernel, &plan.entry, Tenant::Thermite);
        UNWINDS.set(true);
        match panic::catch_unwind(|| entry(&args())) {
            Ok(Ok(output)) => end(0, output),
            Ok(Err(usage)) => end(USAGE, format!("error: {usage}\n")),
            Err(_) => end(STOPPED, PANIC.get().cloned().unwrap_or_default()),
        }
    });
    confine(kernel, &plan.supervisor, Tenant::Thermite);
    loop {
        match (END.get(), FAULTS.get(usize::from(FAULT.load(Ordering::Acquire)))) {
            (Some((code, text)), _) => exit(*code, text),
            (_, Some(fault)) => exit(STOPPED, fault),
            _ => thread::park(),
        }
    }
}

pub fn exit_with(code: u8) -> ! {
    end(code.into(), String::new())
}

/// Takes no lock, since a thread that has stopped may hold any.
fn exit(code: c_int, text: &str) -> ! {
    // SAFETY: the standard streams stay open, and this handle does not close them.
    let mut stream = ManuallyDrop::new(unsafe { File::from_raw_fd(if code == 0 { 1 } else { 2 }) });
    match stream.write_all(text.as_bytes()) {
        Err(error) if code == 0 => exit(STOPPED, &format!("cannot write to stdout: {error}\n")),
        _ => _exit(code),
    }
}

fn end(code: c_int, text: String) -> ! {
    if SUPERVISOR.get().is_none_or(|supervisor| supervisor.id() == thread::current().id()) {
        exit(code, &text);
    }
    END.get_or_init(|| (code, text));
    wait_for_the_end()
}

/// Safe in a signal handler, and in the allocator.
fn fault(position: u8) -> ! {
    FAULT.store(position, Ordering::Release);
    wait_for_the_end()
}

fn wait_for_the_end() -> ! {
    static NEVER: OnceLock<()> = OnceLock::new();
    SUPERVISOR.get().map_or_else(|| _exit(STOPPED), Thread::unpark);
    loop {
        NEVER.wait();
    }
}

/// Left alone, each kind of failure would write to stderr from a thread that may not, and so look like a breach.
fn route_failures(plan: &Plan) {
    extern "C" fn on_bad_access(_: c_int) -> ! {
        fault(1)
    }
    panic::set_hook(Box::new(|panic| {
        let (ours, _) = file!().rsplit_once('/').unwrap_or_default();
        let place = panic.location().filter(|place| !place.file().starts_with(ours));
        let unwinds = UNWINDS.replace(false) && place.is_none();
        let place = place.map(|place| format!("panic at {place}: ")).unwrap_or_default();
        let message = PANIC.get_or_init(|| format!("{place}{}\n", panic.payload_as_str().unwrap_or("no message")));
        if !unwinds {
            end(STOPPED, message.clone())
        }
    }));
    // SAFETY: the handler only sets a flag and waits.
    unsafe {
        BAD_ACCESSES.into_iter().for_each(|signal| signals::handle(signal, on_bad_access as *const (), SA_ONSTACK));
        if !plan.takes_streams {
            signals::handle(SIGPIPE, DEFAULT_HANDLER, 0);
        }
    }
    // To trim or to add a second arena, glibc opens files under /proc and /sys.
    #[cfg(target_env = "gnu")]
    {
        const M_ARENA_MAX: c_int = -8;
        mallopt(M_ARENA_MAX, 1);
    }
}

fn check_gaps(plan: &Plan, kernel: Kernel) {
    for gap in kernel.gaps(plan) {
        if plan.requires_sandbox {
            let remedy = "to run it all the same, build it with `require-sandbox = false` under [policy] in forge.toml";
            exit(NO_SANDBOX, &format!("error: {gap}, and this program refuses to run; {remedy}\n"));
        }
        if plan.has_foreign_code {
            let _ = writeln!(io::stderr(), "warning: {gap}");
        }
    }
}

fn confine(kernel: Kernel, confinement: &Confinement, tenant: Tenant) {
    kernel
        .confine(confinement, tenant)
        .unwrap_or_else(|error| end(NO_SANDBOX, format!("error: cannot set up the sandbox: {error}\n")));
}

/// Only the part of a stack that is used takes memory. Where address space is limited, a smaller one must do.
fn start(stack: usize, work: impl FnOnce() + Send + 'static) {
    let work: &'static Mutex<_> = Box::leak(Box::new(Mutex::new(Some(work))));
    let run = || work.lock().ok().and_then(|mut work| work.take()).into_iter().for_each(|work| work());
    let mut sizes = std::iter::successors(Some(stack), |size| Some(size / 4)).take_while(|size| *size >= LEAST_STACK);
    if !sizes.any(|size| thread::Builder::new().stack_size(size).spawn(run).is_ok()) {
        exit(NO_SANDBOX, "error: cannot start a thread\n");
    }
}

/// It confines itself at its first job, by when the program may have made the paths of its row.
fn start_worker(kernel: Kernel, confinement: &'static Confinement) -> Mutex<Worker> {
    let ((jobs, waiting), (report, done)) = (mpsc::channel::<Job>(), mpsc::channel());
    start(FOREIGN_STACK, move || {
        for (count, job) in std::iter::from_fn(|| receive(&waiting)).enumerate() {
            if count == 0 {
                confine(kernel, confinement, Tenant::Foreign);
            }
            job();
            let _ = report.send(());
        }
    });
    Mutex::new(Worker { jobs, done })
}

/// Waking a thread that sleeps takes far longer than most calls, so each side looks a few times before it sleeps.
fn receive<T>(channel: &mpsc::Receiver<T>) -> Option<T> {
    const LOOKS: usize = 100;
    (0..LOOKS)
        .find_map(|_| channel.try_recv().inspect_err(|_| thread::yield_now()).ok())
        .or_else(|| channel.recv().ok())
}

/// Calls foreign code on this thread. What it left in the buffer of stdout is written under its own row.
pub fn call_foreign<T>(call: impl FnOnce() -> T) -> T {
    let result = call();
    super::outside::print(b"");
    result
}

/// Calls foreign code on the thread for one of the plan's foreign rows.
pub fn call_confined<T: Send>(row: usize, call: impl FnOnce() -> T + Send) -> T {
    let (mut call, mut result) = (Some(call), None);
    let mut job = || result = call.take().map(call_foreign);
    // SAFETY: the job is not used once it is done, and this function does not end before that: a panic ends the process.
    let job = unsafe { mem::transmute::<&mut (dyn FnMut() + Send), Job>(&mut job) };
    if let Some(Ok(worker)) = WORKERS.get().map(|workers| workers[row].lock()) {
        let _ = worker.jobs.send(job).map(|()| receive(&worker.done));
    }
    result.expect("a worker lives as long as the process")
}

/// The system's allocator, which stops the program when it fails.
pub struct Allocator;

fn allocated(memory: *mut u8) -> *mut u8 {
    if memory.is_null() { fault(0) } else { memory }
}

// SAFETY: each call is passed on unchanged.
unsafe impl GlobalAlloc for Allocator {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        allocated(unsafe { System.alloc(layout) })
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        allocated(unsafe { System.alloc_zeroed(layout) })
    }

    unsafe fn realloc(&self, memory: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        allocated(unsafe { System.realloc(memory, layout, size) })
    }

    unsafe fn dealloc(&self, memory: *mut u8, layout: Layout) {
        unsafe { System.dealloc(memory, layout) }
    }
}
