//! The commands that keep running: `watch`, and the servers under messages that no real client sends.

use std::{
    fs,
    io::{BufRead, BufReader, Write},
    process::{Child, ChildStdin, ChildStdout, Stdio},
};

use serde_json::{Value, json};

use crate::sandbox::Sandbox;

const NEXT: &str = "fn next(x: u8) -> u8 req x < 255 ens result == x + 1 fx pure { x + 1 }\n";

struct Server {
    child: Child,
    input: ChildStdin,
    output: BufReader<ChildStdout>,
}

impl Server {
    fn start(sandbox: &Sandbox, arguments: &str) -> Server {
        let mut child = sandbox.command(arguments).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let (input, output) = (child.stdin.take().unwrap(), BufReader::new(child.stdout.take().unwrap()));
        Server { child, input, output }
    }

    fn line(&mut self) -> String {
        let mut line = String::new();
        assert_ne!(self.output.read_line(&mut line).unwrap(), 0, "the server has ended");
        line
    }

    fn json_line(&mut self) -> Value {
        serde_json::from_str(&self.line()).unwrap()
    }

    fn send_frame(&mut self, body: &str) {
        write!(self.input, "Content-Length: {}\r\n\r\n{body}", body.len()).unwrap();
    }

    /// The next message that is an answer.
    fn ask(&mut self, body: &str) -> Value {
        self.send_frame(body);
        loop {
            let mut body = vec![0; self.line().trim_start_matches("Content-Length:").trim().parse().unwrap()];
            self.line();
            std::io::Read::read_exact(&mut self.output, &mut body).unwrap();
            let message: Value = serde_json::from_slice(&body).unwrap();
            if message.get("method").is_none() {
                return message;
            }
        }
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

fn request(method: &str, params: Value) -> String {
    json!({ "jsonrpc": "2.0", "id": 1, "method": method, "params": params }).to_string()
}

#[test]
fn watch_reports_each_change_and_does_again_only_what_that_calls_for() {
    let sandbox = Sandbox::package("", &[("src/main.th", NEXT)]);
    let mut watch = Server::start(&sandbox, "watch --json --no-cache");
    assert_eq!(watch.json_line()["passed"], true);
    let mut after_writing = |file: &str, text: &str| {
        sandbox.write("draft", text);
        fs::create_dir_all(sandbox.path(file).parent().unwrap()).unwrap();
        fs::rename(sandbox.path("draft"), sandbox.path(file)).unwrap();
        watch.json_line()
    };
    assert_eq!(after_writing("src/main.th", &format!("// A comment.\n{NEXT}"))["stats"]["solver_queries"], 0);
    assert_eq!(after_writing("src/more/a.th", "const C: u8 = true;")["items"][1]["status"], "error");
    assert_eq!(after_writing("forge.toml", "format = ")["findings"][0]["kind"], "package");
    fs::remove_file(sandbox.path("forge.toml")).unwrap();
    assert_eq!(watch.json_line()["error"]["kind"], "usage");
}

#[test]
fn the_language_server_outlives_malformed_messages() {
    let sandbox = Sandbox::new(&[]);
    let mut server = Server::start(&sandbox, "lsp");
    let place = json!({ "textDocument": { "uri": "untitled:a" }, "position": { "line": 0, "character": 4 } });
    assert_eq!(server.ask(&request("textDocument/hover", place.clone()))["error"]["code"], -32002);
    assert!(server.ask(&request("initialize", json!({ "capabilities": 7 })))["result"]["capabilities"].is_object());
    let notify =
        |method: &str, params| json!({ "method": format!("textDocument/{method}"), "params": params }).to_string();
    let document = json!({ "uri": "untitled:a", "languageId": "thermite", "version": 1, "text": NEXT });
    server.send_frame(&notify("didOpen", json!({ "textDocument": document })));
    server.send_frame(&notify("didChange", json!(["wrong"])));
    let backwards = json!({ "start": { "line": 9, "character": 9 }, "end": { "line": 0, "character": 999 } });
    server.send_frame(&notify(
        "didChange",
        json!({ "textDocument": document, "contentChanges": [{ "range": backwards, "text": "" }] }),
    ));
    server.input.write_all(b"Content-Length: many\r\n\r\n\xff{}Content-Length: 99999999999999\r\n\r\n").unwrap();
    let bodies = [
        "{".into(),
        "[]".into(),
        r#"{"id": {}, "method": "x"}"#.into(),
        request("x", json!(1)),
        request("textDocument/hover", json!(1)),
    ];
    assert_eq!(bodies.map(|body| server.ask(&body)["error"]["code"].clone()), [-32700, -32600, -32600, -32601, -32602]);
    assert!(server.ask(&request("textDocument/hover", place))["result"].to_string().contains("ens result == x + 1"));
    assert_eq!(server.ask(&request("shutdown", Value::Null))["result"], Value::Null);
    server.send_frame(r#"{"method": "exit"}"#);
    assert!(server.child.wait().unwrap().success());
}

#[test]
fn the_mcp_server_outlives_malformed_messages() {
    let sandbox = Sandbox::new(&[("a.th", NEXT)]);
    let mut server = Server::start(&sandbox, "mcp a.th");
    let hello = json!({ "protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": { "name": "test", "version": "1" } });
    writeln!(server.input, "no JSON\n{}", request("initialize", hello)).unwrap();
    while server.json_line()["id"] != 1 {}
    writeln!(server.input, r#"{{"jsonrpc": "2.0", "method": "notifications/initialized"}}"#).unwrap();
    server
        .input
        .write_all(b"{\n[]\n\xff\n{\"jsonrpc\": \"2.0\", \"id\": 2, \"method\": \"tools/call\", \"params\": 7}\n")
        .unwrap();
    writeln!(server.input, "{}", request("tools/call", json!({ "name": "check", "arguments": { "json": true } })))
        .unwrap();
    let answer = std::iter::repeat_with(|| server.json_line()).find(|answer| answer["id"] == 1).unwrap();
    assert_eq!(answer["result"]["structuredContent"]["level"], "L3");
}

#[test]
fn a_uri_with_raw_brackets_is_served_and_a_request_can_be_cancelled() {
    let sandbox = Sandbox::new(&[]);
    let mut server = Server::start(&sandbox, "lsp --no-cache --budget 100000");
    server.ask(&request("initialize", json!({ "capabilities": {} })));
    let cubes = "lemma cubes(x: nat, y: nat, z: nat) req x > 0 && y > 0 ens x * x * x + y * y * y != z * z * z {}";
    let text = format!("{}{cubes}", NEXT.replace("255", "256"));
    let uri = format!("file://{}", sandbox.path("a[1].th").display());
    let document = json!({ "textDocument": { "uri": uri, "languageId": "thermite", "version": 1, "text": text } });
    server.send_frame(&json!({ "method": "textDocument/didOpen", "params": document }).to_string());
    let start = json!({ "line": 0, "character": 0 });
    let first_line = json!({ "textDocument": { "uri": uri }, "range": { "start": start, "end": start } });
    assert_eq!(
        server.ask(&request("textDocument/inlayHint", first_line.clone()))["result"][0]["label"],
        "fails for x = 255"
    );
    server.send_frame(&request("textDocument/codeLens", first_line));
    let cancel = json!({ "method": "$/cancelRequest", "params": { "id": 1 } });
    assert_eq!(server.ask(&cancel.to_string())["error"]["code"], -32800);
}
