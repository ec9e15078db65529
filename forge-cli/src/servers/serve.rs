//! `forge serve`: repairs as background jobs, over HTTP. It writes no source file.
//!
//! `routes` take requests, `jobs` says what one may ask and runs it, `store` keeps all in SQLite, and `page` shows it.

mod jobs;
mod page;
mod routes;
mod store;

use std::{
    env,
    net::SocketAddr,
    path::PathBuf,
    process::ExitCode,
    sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError},
    thread,
    time::Duration,
};

use serde::Serialize;
use thermite_db::{
    Isolation, Settings,
    repair::{Cancel, Orders},
};

use self::store::Store;
use crate::{
    commands::Effort,
    options::{self, Common},
    output::answer::{Answer, Failure, Fault, Format},
    services::models::{self, Panel},
};

const TOKEN: &str = "FORGE_SERVE_TOKEN";
const SHORTEST_TOKEN: usize = 16;

#[derive(clap::Args)]
pub struct Args {
    /// The .th file or package that a job without files is about [default: the package around the current folder]
    path: Option<PathBuf>,
    /// Where to listen. There is no TLS
    #[arg(long, value_name = "ADDRESS:PORT", default_value = "127.0.0.1:7878")]
    listen: SocketAddr,
    /// Where the jobs are kept
    #[arg(long, value_name = "FILE", default_value = "forge-jobs.db")]
    database: PathBuf,
    /// A job that runs longer is cancelled
    #[arg(long, value_name = "SECONDS", default_value_t = 3_600, value_parser = clap::value_parser!(u32).range(1..))]
    job_timeout: u32,
    #[command(flatten)]
    effort: Effort,
    #[command(flatten)]
    models: models::Args,
}

struct Server {
    token: String,
    package: Option<PathBuf>,
    /// The most that a job may ask for.
    settings: Settings,
    orders: Orders,
    job_timeout: Duration,
    isolation: Isolation,
    panel: Option<Panel>,
    state: Mutex<State>,
    submitted: Condvar,
}

struct State {
    store: Store,
    running: Option<(i64, Cancel)>,
}

impl Server {
    /// Each change to the store is one statement or one transaction, so a panic leaves none half made.
    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

#[derive(Serialize)]
struct Listening {
    schema: &'static str,
    url: String,
    /// Absent if it is the caller's own.
    token: Option<String>,
    loopback: bool,
}

pub fn run(args: &Args, common: &Common, format: Format) -> Result<ExitCode, Failure> {
    let given = env::var(TOKEN).ok().filter(|token| !token.is_empty());
    let token = given.clone().map_or_else(new_token, usable_token)?;
    let (settings, panel) = (args.effort.apply(common.settings()), args.models.panel()?);
    let package = args.path.clone().or_else(|| options::package_path(None).ok());
    package.iter().try_for_each(|path| options::load(Some(path), common, settings.clone()).map(drop))?;
    let unusable =
        |error| Failure::usage(format!("cannot listen on {}: {error}; choose another --listen", args.listen));
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().map_err(unusable)?;
    let listener = runtime.block_on(tokio::net::TcpListener::bind(args.listen)).map_err(unusable)?;
    let address = listener.local_addr().map_err(unusable)?;
    let server = Arc::new(Server {
        token: token.clone(),
        package: package.map(|path| std::path::absolute(&path).unwrap_or(path)),
        settings,
        orders: args.models.orders(),
        job_timeout: Duration::from_secs(args.job_timeout.into()),
        isolation: common.isolation()?,
        panel,
        state: Mutex::new(State { store: Store::open(&args.database)?, running: None }),
        submitted: Condvar::new(),
    });
    let worker = Arc::clone(&server);
    thread::spawn(move || jobs::work(&worker));
    let (url, loopback) = (format!("http://{address}"), address.ip().is_loopback());
    format.deliver(&Listening { schema: "thermite/serve/1", url, token: given.is_none().then_some(token), loopback });
    let served = runtime.block_on(async { axum::serve(listener, routes::all(server)).await });
    served.map(|()| ExitCode::SUCCESS).map_err(|error| Failure::toolchain(format!("the server stopped: {error}")))
}

fn new_token() -> Result<String, Failure> {
    let mut bytes = [0; 24];
    getrandom::fill(&mut bytes).map_err(|error| Failure::toolchain(format!("no token can be made: {error}")))?;
    Ok(bytes.iter().map(|byte| format!("{byte:02x}")).collect())
}

/// It must stand as it is in a header, a URL and a cookie.
fn usable_token(token: String) -> Result<String, Failure> {
    let is_plain = token.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_.".contains(&byte));
    (is_plain && token.len() >= SHORTEST_TOKEN).then_some(token).ok_or_else(|| {
        Failure::usage(format!("{TOKEN} must be {SHORTEST_TOKEN} or more letters, digits, `-`, `_` or `.`"))
    })
}

impl Answer for Listening {
    fn text(&self) -> String {
        let token = self.token.clone().unwrap_or(format!("${TOKEN}"));
        let warning =
            if self.loopback { "" } else { "warning: other machines can reach this, and nothing is encrypted\n" };
        format!("{warning}listening on {0}\ntoken: {token}\npage: {0}/?token={token}\n", self.url)
    }

    fn fault(&self) -> Option<Fault> {
        None
    }
}
