//! From one body edit to its verdict through `forge lsp`, in packages of three shapes; and a server's memory over many edits.

use std::{
    fs,
    io::BufReader,
    path::Path,
    process::{Child, ChildStdin, ChildStdout, Command, Stdio},
    time::{Duration, Instant},
};

use lsp_server::{Message, Notification, Request};
use serde_json::{Value, json};

use super::{Bench, median, programs, report};
use crate::Result;

const FUNCTIONS: usize = 10_000;
const EDITS: usize = 41;
const MANY_EDITS: usize = 10_000;
/// Every package has this same function, which is the one that is edited.
const SUBJECT: &str = "search5";

pub(super) fn run(bench: &Bench) -> Result<()> {
    let mut editors = Vec::new();
    for (name, count, to_a_file) in [("small", 10, 10), ("files", FUNCTIONS, 100), ("file", FUNCTIONS, FUNCTIONS)] {
        // The subject comes to lie in the middle.
        let (package, mut functions) = (bench.folder.join(name), programs::functions(0..count));
        functions.rotate_right(count / 2);
        programs::write_package(&package, &functions, to_a_file)?;
        editors.push(Editor::open(bench, &package.join(programs::file_name(count / 2 / to_a_file)))?);
    }
    let mut times = [const { Vec::new() }; 3];
    for edit in 0..EDITS {
        for (index, editor) in editors.iter_mut().enumerate() {
            times[index].push(editor.edit_to_verdict(10 + 3 * edit + index)?);
            editor.wait_for_the_package()?;
        }
    }
    let [small, files, file] = times.map(median);
    report("an edit among 10,000 functions in 100 files, against 10", [files, small]);
    report("an edit among 10,000 functions in one file, against 10", [file, small]);

    let mut sizes = Vec::new();
    for edit in 1..=MANY_EDITS {
        editors[0].edit_to_verdict(1_000 + edit)?;
        if edit % (MANY_EDITS / 5) == 0 {
            sizes.push(format!("{} after {edit}", editors[0].memory()?));
        }
    }
    println!("the memory of a server whose every edit is new: {}", sizes.join(", "));
    Ok(())
}

struct Editor {
    server: Child,
    input: ChildStdin,
    output: BufReader<ChildStdout>,
    document: Value,
    /// Of the subject's name, and of its line that is replaced.
    lines: [usize; 2],
    messages: i32,
    is_checked: bool,
}

impl Editor {
    fn open(bench: &Bench, file: &Path) -> Result<Editor> {
        let mut command = Command::new(&bench.forge);
        command.args(["lsp", "--no-battery", "--cache-dir"]).arg(bench.folder.join("cache"));
        let mut server = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
        let (input, output) =
            server.stdin.take().zip(server.stdout.take().map(BufReader::new)).expect("they are piped");
        let (text, uri) = (fs::read_to_string(file)?, format!("file://{}", file.display()));
        let find = |from: usize, words: &str| {
            text.lines().skip(from).position(|line| line.contains(words)).map(|at| from + at)
        };
        let name = find(0, &format!("fn {SUBJECT}(")).expect("it is generated");
        let lines = [name, find(name, "let mid").expect("it is a search")];
        let mut editor =
            Editor { server, input, output, document: json!({ "uri": uri }), lines, messages: 0, is_checked: false };
        editor.ask("initialize", json!({ "capabilities": { "experimental": { "thermiteProofs": true } } }))?;
        editor.tell(
            "didOpen",
            json!({ "textDocument": { "uri": uri, "languageId": "thermite", "version": 0, "text": text } }),
        )?;
        editor.wait_for_the_package()?;
        Ok(editor)
    }

    fn tell(&mut self, method: &str, params: Value) -> Result<()> {
        self.is_checked = false;
        Ok(Message::from(Notification::new(format!("textDocument/{method}"), params)).write(&mut self.input)?)
    }

    fn ask(&mut self, method: &str, params: Value) -> Result<Value> {
        self.messages += 1;
        Message::from(Request::new(self.messages.into(), method.into(), params)).write(&mut self.input)?;
        loop {
            if let Message::Response(response) = self.read()? {
                return Ok(response.response_result.map_err(|error| error.message)?);
            }
        }
    }

    fn read(&mut self) -> Result<Message> {
        let message = Message::read(&mut self.output)?.ok_or("the server has ended")?;
        self.is_checked |= matches!(&message, Message::Notification(it) if it.params["finished"] == true);
        Ok(message)
    }

    fn wait_for_the_package(&mut self) -> Result<()> {
        while !self.is_checked {
            self.read()?;
        }
        Ok(())
    }

    /// No two edits give the same query. A hover waits for the verdict of the item that it is on.
    fn edit_to_verdict(&mut self, divisor: usize) -> Result<Duration> {
        let (start, [name, line]) = (Instant::now(), self.lines);
        let range = json!({ "start": { "line": line, "character": 0 }, "end": { "line": line + 1, "character": 0 } });
        let change = json!({ "range": range, "text": format!("    let mid = lo + (hi - lo) / {divisor};\n") });
        let versioned = json!({ "uri": self.document["uri"], "version": self.messages });
        self.tell("didChange", json!({ "textDocument": versioned, "contentChanges": [change] }))?;
        loop {
            let place = json!({ "textDocument": self.document, "position": { "line": name, "character": 4 } });
            match self.ask("textDocument/hover", place)?["contents"]["value"]
                .as_str()
                .and_then(|text| text.lines().last())
            {
                Some(verdict) if verdict.starts_with("`L3") => return Ok(start.elapsed()),
                Some("`checking…`") => {}
                other => return Err(format!("the verdict is {other:?}").into()),
            }
        }
    }

    fn memory(&self) -> Result<String> {
        let status = fs::read_to_string(format!("/proc/{}/status", self.server.id()))?;
        let kilobytes = status
            .lines()
            .find_map(|line| line.strip_prefix("VmRSS:")?.trim().strip_suffix(" kB")?.parse::<u64>().ok());
        Ok(format!("{} MB", kilobytes.ok_or("the kernel does not tell")? * 1024 / 1_000_000))
    }
}

impl Drop for Editor {
    fn drop(&mut self) {
        let _ = self.server.kill();
        let _ = self.server.wait();
    }
}
