//! `forge mcp`: the Model Context Protocol over stdio, on one database that stays warm.

mod listing;
mod pages;
mod running;
mod session;
mod tools;

use std::{
    path::PathBuf,
    process::ExitCode,
    sync::{Arc, Mutex, PoisonError},
    time::{Duration, Instant},
};

use rmcp::{
    ErrorData, RoleServer, ServerHandler, ServiceExt,
    model::{
        CallToolRequestParams, CallToolResponse, Implementation, ListToolsResult, PaginatedRequestParams,
        ProgressNotificationParam, ServerCapabilities, ServerConfig,
    },
    service::RequestContext,
};
use thermite_db::{Activity, Cancel};

use self::session::Session;
use crate::{commands::Checking, options::Common, output::answer::Failure};

const INSTRUCTIONS: &str = "Writes, proves and runs one Thermite package. Call `skill` first: it is the guide to the \
    language. Start a package with `new`, or look around with `items`. Add a fn with `insert_after`, with its contract \
    and its body or a hole `?0`, and go on until the package passes. `repair` finds the invariants of loops.";
/// How often a running call looks for its cancellation, and how often it says how far it is.
const POLL: Duration = Duration::from_millis(20);
const BEAT: Duration = Duration::from_millis(500);

#[derive(clap::Args)]
pub struct Args {
    /// The .th file or the package that the tools are confined to, or a folder for a new package [default: the package
    /// around the current folder, else that folder]
    path: Option<PathBuf>,
    /// Let `run` and `test` start code whose row reaches files, the network, hardware or terminal control
    #[arg(long)]
    allow_effects: bool,
    #[command(flatten)]
    checking: Checking,
}

pub fn run(args: &Args, common: &Common) -> Result<ExitCode, Failure> {
    let session = Session::open(args.path.as_deref(), common, args.checking.settings(common), args.allow_effects)?;
    let server = Server { activity: session.host.snapshot().activity(), session: Arc::new(Mutex::new(session)) };
    let runtime = tokio::runtime::Builder::new_current_thread().enable_time().build();
    let runtime = runtime.map_err(|error| Failure::toolchain(format!("cannot start the server: {error}")))?;
    let outcome = runtime.block_on(async {
        let service = server.serve(rmcp::transport::stdio()).await;
        let service = service.map_err(|error| Failure::usage(format!("no MCP session began on stdin: {error}")))?;
        service.waiting().await.map_err(|_| Failure::panicked())
    });
    // A check whose client has gone is not waited for.
    runtime.shutdown_background();
    outcome.map(|_| ExitCode::SUCCESS)
}

struct Server {
    session: Arc<Mutex<Session>>,
    activity: Activity,
}

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new("forge", thermite_db::VERSION))
            .with_instructions(INSTRUCTIONS)
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        Ok(ListToolsResult::with_all_items(tools::all().into_iter().map(|tool| tool.description).collect()))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let tool = tools::all().into_iter().find(|tool| tool.description.name == request.name);
        let tool =
            tool.ok_or_else(|| ErrorData::invalid_params(format!("there is no tool `{}`", request.name), None))?;
        let (session, cancel, mut told) = (self.session.clone(), Cancel::default(), Instant::now());
        let (start, watched) = (told, cancel.clone());
        let mut call = tokio::task::spawn_blocking(move || {
            let mut session = session.lock().unwrap_or_else(PoisonError::into_inner);
            session.cancel = watched;
            tool.call(&mut session, request.arguments.unwrap_or_default())
        });
        loop {
            if let Ok(outcome) = tokio::time::timeout(POLL, &mut call).await {
                return Ok(outcome.unwrap_or_else(|_| tools::refusal(&Failure::panicked())).into());
            } else if context.ct.is_cancelled() {
                cancel.cancel();
            } else if let Some(token) = context.meta.get_progress_token().filter(|_| told.elapsed() >= BEAT) {
                told = Instant::now();
                let progress = ProgressNotificationParam::new(token, start.elapsed().as_secs_f64());
                let _ = context.peer.notify_progress(progress.with_message(self.doing())).await;
            }
        }
    }
}

impl Server {
    fn doing(&self) -> String {
        let mut items = self.activity.items();
        items.dedup();
        if items.is_empty() { "working".into() } else { format!("working on {}", items.join(", ")) }
    }
}
