//! The tools. Each gives the answer of the command of its name, as text and as JSON. None takes a path.

use std::{
    fs,
    mem::ManuallyDrop,
    path::{Path, PathBuf},
};

use rmcp::model::{CallToolResult, ContentBlock, JsonObject, ToolAnnotations};
use schemars::JsonSchema;
use serde::{Deserialize, de::DeserializeOwned};
use thermite_db::{Change, Edit, Host, Package, Saving, Target, repair::Orders};

use crate::{
    commands::{Built, GoalState, Scores, skill},
    output::{
        answer::{Answer, Failure, Fault},
        render::{self, Repairs},
    },
};

pub(super) struct Connection {
    pub(super) host: ManuallyDrop<Host>,
    pub(super) package: Package,
    pub(super) path: PathBuf,
}

type Run = Box<dyn Fn(&mut Connection, JsonObject) -> Result<CallToolResult, Failure> + Send>;

pub(super) struct Tool {
    pub(super) description: rmcp::model::Tool,
    pub(super) run: Run,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Nothing {}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Items {
    /// Names of items. Leave it out for the whole package.
    items: Option<Vec<String>>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Item {
    /// The item's name.
    item: String,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Move {
    /// Such as `sum`, `sum.ens#1`, `sum.loop#1.inv#2` or `sum.?0`. A goal lists an item's addresses.
    address: String,
    /// Thermite text. It may hold new holes.
    code: String,
    /// Refuse the move unless the item still has this hash, which its goal gives.
    expect: Option<String>,
    /// Answer as if the move were made, and write nothing.
    dry_run: Option<bool>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Removal {
    /// An item, a clause or a statement.
    address: String,
    /// Refuse the move unless the item still has this hash, which its goal gives.
    expect: Option<String>,
    /// Answer as if the move were made, and write nothing.
    dry_run: Option<bool>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Mending {
    /// Names of items. Leave it out for all that are not proved.
    items: Option<Vec<String>>,
    /// Give the diff, and write nothing.
    dry_run: Option<bool>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Product {
    /// What is built. The default is a binary.
    kind: Option<Kind>,
    /// The fn that a binary runs. The default is `main`, or else the only fn.
    entry: Option<String>,
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[schemars(inline)]
enum Kind {
    #[default]
    Binary,
    Library,
    Kernel,
}

impl Product {
    fn target(self) -> Result<Target, Failure> {
        match (self.kind.unwrap_or_default(), self.entry) {
            (Kind::Binary, entry) => Ok(Target::Binary { entry }),
            (_, Some(_)) => Err(Failure::usage("only a binary has an `entry`")),
            (Kind::Library, None) => Ok(Target::Library),
            (Kind::Kernel, None) => Ok(Target::Kernel),
        }
    }
}

pub(super) fn all() -> Vec<Tool> {
    let reading = [
        tool("skill", "The guide to the Thermite language. Read it before writing code.", |_, Nothing {}| Ok(skill())),
        tool(
            "check",
            "Proves items against their contracts. Gives each verdict, with counterexamples.",
            |it, Items { items }| it.check(&items.unwrap_or_default()),
        ),
        tool(
            "goal",
            "An item's source, what is given and wanted at each hole, and the state of each obligation.",
            |it, Item { item }| GoalState::of(&it.host, &item),
        ),
        tool("battery", "Shows each change to a body that its contract does not catch.", |it, Items { items }| {
            let items = items.unwrap_or_default();
            Ok(Scores::new(it.check(&items)?, &items))
        }),
        tool(
            "audit",
            "The trust statement: what is proved, what is trusted, and what is enforced.",
            |it, product: Product| Ok(it.host.snapshot().audit(&product.target()?)?),
        ),
    ];
    let writing = [
        tool("fill", "Puts an expression or statements in the place of a hole. Gives the new goal.", |it, the_move| {
            it.make(the_move, Change::Fill)
        }),
        tool(
            "edit",
            "Replaces an item, a clause, a body or a statement with code of the same kind. Gives the new goal.",
            |it, the_move| it.make(the_move, Change::Replace),
        ),
        tool(
            "insert_after",
            "Adds items after an item, or at the end of a file such as `src/main.th`, which may be new; a clause after a clause; or statements \
             after a statement. Gives the new goal.",
            |it, the_move| it.make(the_move, Change::InsertAfter),
        ),
        tool("remove", "Takes out an item, a clause or a statement.", |it, Removal { address, expect, dry_run }| {
            it.make(Move { address, code: String::new(), expect, dry_run }, |_| Change::Remove)
        }),
        tool(
            "repair",
            "Looks for the loop invariants and measures that items lack, with no model, and writes those that prove them.",
            Connection::repair,
        ),
        tool(
            "build",
            "Compiles a package that passes, with its manifest, into its `target` folder.",
            Connection::build,
        ),
    ];
    let annotated = |is_read_only| {
        move |tool: Tool| {
            let annotations = ToolAnnotations::new().read_only(is_read_only).open_world(false);
            Tool { description: tool.description.with_annotations(annotations), ..tool }
        }
    };
    reading.into_iter().map(annotated(true)).chain(writing.into_iter().map(annotated(false))).collect()
}

/// Each call reads the package again, since the agent and others may write its files too.
fn tool<P: DeserializeOwned + JsonSchema + 'static, A: Answer + 'static>(
    name: &'static str,
    description: &'static str,
    answer: fn(&mut Connection, P) -> Result<A, Failure>,
) -> Tool {
    let run = move |session: &mut Connection, arguments: JsonObject| {
        let arguments = serde_json::from_value(arguments.into())
            .map_err(|error| Failure::usage(format!("the arguments of `{name}` are wrong: {error}")))?;
        session.package = session.host.load(&session.path)?;
        Ok(result(&answer(session, arguments)?))
    };
    Tool {
        description: rmcp::model::Tool::new(name, description, JsonObject::new()).with_input_schema::<P>(),
        run: Box::new(run),
    }
}

/// A program that is at fault is an answer like any other.
pub(super) fn result(answer: &impl Answer) -> CallToolResult {
    let content = vec![ContentBlock::text(render::plain(&answer.text()))];
    let mut result = match answer.fault() {
        None | Some(Fault::Program) => CallToolResult::success(content),
        Some(Fault::Usage | Fault::Toolchain) => CallToolResult::error(content),
    };
    result.structured_content = serde_json::to_value(answer).ok();
    result
}

impl Connection {
    fn check(&self, items: &[String]) -> Result<thermite_db::Report, Failure> {
        Ok(self.host.snapshot().check_items(&items.iter().map(String::as_str).collect::<Vec<_>>(), |_| {})?)
    }

    fn make(&mut self, the_move: Move, change: fn(String) -> Change) -> Result<GoalState, Failure> {
        let mut edit = Edit::new(the_move.address, change(the_move.code));
        edit.expect = the_move.expect;
        GoalState::after(
            &mut self.host,
            &edit,
            if the_move.dry_run == Some(true) { Saving::DryRun } else { Saving::WithinPackage },
        )
    }

    fn repair(&mut self, Mending { items, dry_run }: Mending) -> Result<Repairs, Failure> {
        let mut orders = Orders::default();
        orders.items = items.unwrap_or_default();
        let repair = self.host.snapshot().repair(&orders, None, |_| {})?;
        if dry_run == Some(true) {
            return Ok(Repairs::new(repair));
        }
        // A lone file is the one that the server was started on.
        for rewrite in repair.rewrites.iter().filter(|_| !self.package.root.as_os_str().is_empty()) {
            self.require_inside(Path::new(&rewrite.file), "repair")?;
        }
        Repairs::written_under(&self.package.root, repair)
    }

    fn build(&mut self, product: Product) -> Result<Built, Failure> {
        Built::write(self.host.snapshot().build(&product.target()?)?, |default| {
            self.require_inside(&default, "build").map(|()| self.package.root.join(default))
        })
    }

    fn require_inside(&self, path: &Path, command: &str) -> Result<(), Failure> {
        let root = PathBuf::from(".").join(&self.package.root);
        let nearest = root.join(path).ancestors().find_map(|path| fs::canonicalize(path).ok());
        match nearest.zip(fs::canonicalize(&root).ok()) {
            Some((nearest, root)) if nearest.starts_with(&root) => Ok(()),
            _ => Err(Failure::usage(format!(
                "a link puts {} outside the package; use `forge {command}`",
                path.display()
            ))),
        }
    }
}
