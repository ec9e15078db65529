//! `forge mcp`: the Model Context Protocol over stdio, on one database that stays warm.

mod tools;

use std::{
    path::PathBuf,
    process::ExitCode,
    sync::{Arc, Mutex, PoisonError},
};

use rmcp::{
    ErrorData, RoleServer, ServerHandler, ServiceExt,
    model::{
        CallToolRequestParams, CallToolResponse, Implementation, ListToolsResult, PaginatedRequestParams,
        ServerCapabilities, ServerConfig,
    },
    service::RequestContext,
};

use self::tools::Connection;
use crate::{
    commands::Checking,
    options::{self, Common},
    output::answer::Failure,
};

const INSTRUCTIONS: &str = "Writes and proves one Thermite package. Call `skill` first: it is the guide to the language. \
    Declare a fn with its contract and the body `?0`, read its `goal`, and `fill` holes until it is certified.";

#[derive(clap::Args)]
pub struct Args {
    /// The .th file or the package that the tools are confined to [default: the package around the current folder]
    path: Option<PathBuf>,
    #[command(flatten)]
    checking: Checking,
}

pub fn run(args: &Args, common: &Common) -> Result<ExitCode, Failure> {
    let path = options::package_path(args.path.as_deref())?;
    let (host, package) = options::load(Some(&path), common, args.checking.settings(common))?;
    let server = Server(Arc::new(Mutex::new(Connection { host, package, path })));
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

struct Server(Arc<Mutex<Connection>>);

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
        let (session, arguments) = (self.0.clone(), request.arguments.unwrap_or_default());
        let call = tokio::task::spawn_blocking(move || {
            let mut session = session.lock().unwrap_or_else(PoisonError::into_inner);
            if context.ct.is_cancelled() {
                return Err(Failure::usage("the call was cancelled before it began"));
            }
            (tool.run)(&mut session, arguments)
        });
        let outcome = call.await.unwrap_or_else(|_| Err(Failure::panicked()));
        Ok(outcome.unwrap_or_else(|failure| tools::result(&failure)).into())
    }
}
