//! The tools and their arguments. None takes a path outside the package's sources.

use std::{sync::Arc, time::Duration};

use rmcp::model::{CallToolResult, ContentBlock, JsonObject, ToolAnnotations};
use schemars::JsonSchema;
use serde::{Deserialize, de::DeserializeOwned};
use serde_json::{Value, json};
use thermite_db::{Change, Edit, Target, trials::Trials};

use super::{listing::Listing, session::Session};
use crate::{
    commands::{GoalState, Scores, skill},
    output::{
        answer::{Answer, Failure, Fault},
        render,
    },
};

const SECONDS_OF_A_RUN: f64 = 10.0;

type Run = Box<dyn Fn(&mut Session, JsonObject, Form) -> Result<Reply, Failure> + Send>;

pub(super) struct Tool {
    pub(super) description: rmcp::model::Tool,
    run: Run,
    is_paged: bool,
}

/// The arguments that say how to answer.
#[derive(Clone, Copy, Default, Deserialize)]
struct Form {
    json: Option<bool>,
    verbose: Option<bool>,
}

struct Reply {
    text: String,
    json: Option<Value>,
    fault: Option<Fault>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Nothing {}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Naming {
    /// Letters, digits, `_` and `-`.
    name: String,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Search {
    /// Words that an item's signature, comment or file must hold.
    matching: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Reading {
    /// Names of items, or of files such as `src/main.th`.
    items: Vec<String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Lookup {
    /// `std`, `builtin` or a dependency's name. Leave it out for this package.
    package: Option<String>,
    /// Only this item.
    item: Option<String>,
    /// Words that an item's name or comment must hold.
    matching: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Launch {
    /// The fn to run. The default is `main`, or else the only fn.
    entry: Option<String>,
    /// The entry's parameters as Thermite literals, or else what `args()` gives.
    arguments: Option<Vec<String>>,
    /// Its standard input.
    stdin: Option<String>,
    /// How long it may run. The default is 10.
    seconds: Option<f64>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Testing {
    /// Names of fns. Leave it out for all that have no effect on the world.
    items: Option<Vec<String>>,
    /// How many inputs to try for each. The default is 64.
    cases: Option<u32>,
    /// Run the one named fn on these Thermite literals, and on no generated input.
    inputs: Option<Vec<String>>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Since {
    /// A git revision. Leave it out for the package as the server found it.
    revision: Option<String>,
}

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

impl Move {
    fn make(self, session: &mut Session, change: fn(String) -> Change) -> Result<GoalState, Failure> {
        let mut edit = Edit::new(self.address, change(self.code));
        edit.expect = self.expect;
        session.make(&edit, self.dry_run == Some(true))
    }
}

pub(super) fn all() -> Vec<Tool> {
    let annotated = |tools: Vec<Tool>, is_read_only, is_open| {
        let annotations = ToolAnnotations::new().read_only(is_read_only).open_world(is_open);
        tools
            .into_iter()
            .map(move |tool| Tool { description: tool.description.with_annotations(annotations.clone()), ..tool })
    };
    annotated(reading(), true, false)
        .chain(annotated(writing(), false, false))
        .chain(annotated(compiling(), false, true))
        .collect()
}

fn reading() -> Vec<Tool> {
    let more = |session: &mut Session, _, _| {
        let text = session.pages.next().ok_or_else(|| Failure::usage("the last answer has no more"))?;
        Ok(Reply { text, json: None, fault: None })
    };
    let description = describe::<Nothing>("more", "The next part of the last answer, if that said there was more.");
    let guide = tool("skill", "The guide to the Thermite language. Read it before writing code.", |_, Nothing {}| {
        Ok(skill::guide())
    });
    vec![
        Tool { is_paged: false, ..guide },
        Tool { description, run: Box::new(more), is_paged: false },
        tool(
            "items",
            "Lists the package's items, each with the first line of its comment.",
            |it, Search { matching }| Listing::matching(&it.snapshot()?, &matching.unwrap_or_default()),
        ),
        tool("read", "The source of items, with their comments.", |it, Reading { items }| {
            Listing::read(&it.snapshot()?, &items)
        }),
        tool(
            "doc",
            "The public contracts of `std`, of the built-ins, of a dependency or of this package.",
            |it, asked: Lookup| {
                it.contracts(asked.package.as_deref(), asked.item.as_deref(), &asked.matching.unwrap_or_default())
            },
        ),
        tool(
            "check",
            "Proves items against their contracts. Gives what is wrong, with counterexamples, and counts the rest.",
            |it, Items { items }| it.check(&items.unwrap_or_default()),
        )
        .with_verbose(),
        tool(
            "goal",
            "An item's source, what is given and wanted at each hole, and the state of each obligation.",
            |it, Item { item }| GoalState::of(&it.snapshot()?, &item),
        ),
        tool("battery", "Shows each change to a body that its contract does not catch.", |it, Items { items }| {
            let items = items.unwrap_or_default();
            Ok(Scores::new(it.check(&items)?, &items))
        })
        .with_verbose(),
        tool(
            "diff",
            "Which contracts are stronger or weaker than they were, with inputs that show it.",
            |it, Since { revision }| it.diff(revision.as_deref()),
        )
        .with_verbose(),
        tool(
            "audit",
            "The trust statement: what is proved, what is trusted, and what is enforced.",
            |it, product: Product| Ok(it.snapshot()?.audit(&product.target()?)?),
        ),
    ]
}

fn writing() -> Vec<Tool> {
    let moves = [
        tool(
            "fill",
            "Puts an expression or statements in the place of a hole. Gives the verdict and the next goal.",
            |it, the_move: Move| the_move.make(it, Change::Fill),
        ),
        tool(
            "edit",
            "Replaces an item, a clause, a body or a statement with code of the same kind.",
            |it, the_move: Move| the_move.make(it, Change::Replace),
        ),
        tool(
            "insert_after",
            "Adds items after an item, or at the end of a file such as `src/main.th`, which may be new; a clause after a \
             clause; an `inv` or a `dec` to a loop; or statements after a statement.",
            |it, the_move: Move| the_move.make(it, Change::InsertAfter),
        ),
        tool("remove", "Takes out an item, a clause or a statement.", |it, Removal { address, expect, dry_run }| {
            Move { address, code: String::new(), expect, dry_run }.make(it, |_| Change::Remove)
        }),
    ];
    let others = [
        tool("new", "Starts a package with no item in the server's folder.", |it, Naming { name }| it.create(&name)),
        tool(
            "repair",
            "Looks for the loop invariants and measures that items lack, with no model, and writes those that prove them.",
            |it, Mending { items, dry_run }| it.repair(items.unwrap_or_default(), dry_run == Some(true)),
        ).with_verbose(),
    ];
    moves.map(Tool::with_verbose).into_iter().chain(others).collect()
}

/// These run cargo, which fetches crates.
fn compiling() -> Vec<Tool> {
    vec![
        tool(
            "build",
            "Compiles a package that passes, with its manifest, into its `target` folder.",
            |it, product: Product| it.build(&product.target()?),
        ),
        tool(
            "run",
            "Builds a package that passes, and runs it. Gives its exit code and its output.",
            |it, launch: Launch| {
                let time = Duration::try_from_secs_f64(launch.seconds.unwrap_or(SECONDS_OF_A_RUN));
                let time = time.map_err(|_| Failure::usage("`seconds` must be a number above zero"))?;
                it.run(launch.entry, &launch.arguments.unwrap_or_default(), &launch.stdin.unwrap_or_default(), time)
            },
        ),
        tool(
            "test",
            "Runs compiled fns on generated inputs, proved or not, and checks their contracts.",
            |it, testing: Testing| {
                let mut trials = Trials::default();
                (trials.items, trials.inputs) = (testing.items.unwrap_or_default(), testing.inputs);
                trials.cases = testing.cases.unwrap_or(trials.cases);
                it.test(&trials)
            },
        )
        .with_verbose(),
    ]
}

fn tool<P: DeserializeOwned + JsonSchema + 'static, A: Answer + 'static>(
    name: &'static str,
    description: &'static str,
    answer: fn(&mut Session, P) -> Result<A, Failure>,
) -> Tool {
    let run = move |session: &mut Session, arguments, form| Ok(Reply::new(&answer(session, read(arguments)?)?, form));
    let tool = Tool { description: describe::<P>(name, description), run: Box::new(run), is_paged: true };
    tool.with_switch("json", "Also give the command's JSON, which may be very long.")
}

fn describe<P: JsonSchema + 'static>(name: &'static str, description: &'static str) -> rmcp::model::Tool {
    let mut tool = rmcp::model::Tool::new(name, description, JsonObject::new()).with_input_schema::<P>();
    // Some hosts refuse a schema that lacks it.
    Arc::make_mut(&mut tool.input_schema).entry("properties").or_insert(json!({}));
    tool
}

fn read<P: DeserializeOwned>(arguments: JsonObject) -> Result<P, Failure> {
    serde_json::from_value(arguments.into())
        .map_err(|error| Failure::usage(format!("the arguments are wrong: {error}")))
}

impl Tool {
    fn with_switch(mut self, name: &str, description: &str) -> Tool {
        let schema = Arc::make_mut(&mut self.description.input_schema);
        schema["properties"][name] = json!({ "type": "boolean", "description": description });
        self
    }

    fn with_verbose(self) -> Tool {
        self.with_switch("verbose", "Also give all that the answer would only count.")
    }

    pub(super) fn call(&self, session: &mut Session, mut arguments: JsonObject) -> CallToolResult {
        let form = read::<Form>(["json", "verbose"].iter().filter_map(|name| arguments.remove_entry(*name)).collect());
        let mut reply = match form {
            Ok(form) if session.cancel.is_cancelled() => {
                Reply::new(&Failure::from(thermite_db::Error::Cancelled), form)
            }
            Ok(form) => (self.run)(session, arguments, form).unwrap_or_else(|failure| Reply::new(&failure, form)),
            Err(failure) => Reply::new(&failure, Form::default()),
        };
        if self.is_paged {
            reply.text = session.pages.first(reply.text);
        }
        reply.into()
    }
}

pub(super) fn refusal(failure: &Failure) -> CallToolResult {
    Reply::new(failure, Form::default()).into()
}

impl Reply {
    fn new(answer: &impl Answer, Form { json, verbose }: Form) -> Reply {
        let text = render::plain(&if verbose == Some(true) { answer.full_text() } else { answer.text() });
        Reply { text, json: (json == Some(true)).then(|| json!(answer)), fault: answer.fault() }
    }
}

/// A program that is at fault is an answer like any other.
impl From<Reply> for CallToolResult {
    fn from(Reply { text, json, fault }: Reply) -> CallToolResult {
        let content = vec![ContentBlock::text(text)];
        let mut result = match fault {
            None | Some(Fault::Program) => CallToolResult::success(content),
            Some(Fault::Usage | Fault::Toolchain) => CallToolResult::error(content),
        };
        result.structured_content = json;
        result
    }
}
