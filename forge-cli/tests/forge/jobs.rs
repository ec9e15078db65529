//! `forge serve`, on a loopback port of its own.

use std::{
    io::{BufRead, BufReader, Read, Write},
    net::TcpStream,
    process::{Child, Stdio},
    thread,
    time::Duration,
};

use serde_json::{Value, json};

use crate::{
    repair::{OPEN, filled},
    sandbox::{self, Run, Sandbox},
};

const TOKEN: &str = "a-token-for-the-tests";
/// A model that replies once the file `reply` is there.
const WAITING: &str = "command:for n in $(seq 600); do cat reply && break; sleep 0.05; done";
const SAMPLE: &str = "test-data/formats/jobs-v1/jobs.db";

struct Server {
    child: Child,
    address: String,
}

impl Server {
    fn start(sandbox: &Sandbox, arguments: &[&str]) -> Server {
        let mut command = sandbox.command("serve --listen 127.0.0.1:0");
        let mut child = command.args(arguments).env("FORGE_SERVE_TOKEN", TOKEN).stdout(Stdio::piped()).spawn().unwrap();
        let line = BufReader::new(child.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        Server { child, address: line.strip_prefix("listening on http://").unwrap().into() }
    }

    /// `None` if the server ends before it has answered.
    fn try_send(&self, line: &str, header: &str, body: &str) -> Option<(u16, Value)> {
        let (mut stream, mut response) = (TcpStream::connect(&self.address).ok()?, String::new());
        write!(stream, "{line} HTTP/1.0\r\n{header}\r\nContent-Length: {}\r\n\r\n{body}", body.len()).ok()?;
        stream.read_to_string(&mut response).ok()?;
        Some((response.get(9..12)?.parse().ok()?, serde_json::from_str(response.split_once("\r\n\r\n")?.1).ok()?))
    }

    fn send(&self, line: &str, body: &str) -> (u16, Value) {
        self.try_send(line, &format!("Authorization: Bearer {TOKEN}"), body).unwrap()
    }

    fn submit(&self, job: Value) -> Value {
        let (status, job) = self.send("POST /jobs", &job.to_string());
        assert_eq!(status, 202, "{job}");
        job
    }

    fn job(&self, id: u64) -> Value {
        self.send(&format!("GET /jobs/{id}"), "").1
    }

    /// Reads on by cursor, two at a time, until an event of this kind or the end.
    fn follow(&self, id: u64, seen: &mut Vec<Value>, kind: &str) {
        loop {
            let page = self.send(&format!("GET /jobs/{id}/events?after={}&limit=2", seen.len()), "").1;
            let events = page["events"].as_array().unwrap();
            seen.extend(events.iter().cloned());
            assert!(seen.iter().zip(1..).all(|(event, seq)| event["seq"] == seq) && page["next"] == seen.len());
            if page["finished"] == true || events.iter().any(|event| event["kind"] == kind) {
                return;
            }
            thread::sleep(Duration::from_millis(10));
        }
    }

    fn finish(&self, id: u64) -> Value {
        self.follow(id, &mut Vec::new(), "");
        self.job(id)
    }
}

impl Drop for Server {
    /// With SIGKILL.
    fn drop(&mut self) {
        self.child.kill().unwrap();
        self.child.wait().unwrap();
    }
}

fn open_job() -> Value {
    json!({ "files": { "a.th": OPEN } })
}

#[test]
fn the_token_guards_all_but_health() {
    let sandbox = Sandbox::new(&[]);
    let server = Server::start(&sandbox, &[]);
    let (cookie, wrong) = (format!("Cookie: forge_token={TOKEN}"), format!("Authorization: Bearer {TOKEN}x"));
    for line in ["GET /jobs", "POST /jobs", "GET /jobs/1", "GET /jobs/1/events", "POST /jobs/1/cancel", "GET /other"] {
        for header in ["Accept: */*", &wrong, &cookie] {
            assert_eq!(server.try_send(&format!("{line}?token={TOKEN}"), header, "{}").unwrap().0, 401, "{line}");
        }
    }
    assert_eq!(server.try_send("GET /?token=", &wrong, "").unwrap().0, 401);
    assert_eq!(server.try_send("GET /health", &wrong, "").unwrap().0, 200);
}

#[test]
fn a_job_repairs_the_package_as_it_was_within_clamped_budgets_and_writes_nothing() {
    let source = std::fs::read_to_string(sandbox::in_workspace("test-data/repair/count_up_to_limit.th")).unwrap();
    let sandbox = Sandbox::package("", &[("src/main.th", &source)]);
    let server = Server::start(&sandbox, &["--budget", "5", "--max-attempts", "4"]);
    let job =
        server.submit(json!({ "budget_seconds": 1e300, "max_attempts": 1u64 << 40, "max_tokens": 9, "parallel": 0 }));
    let clamped =
        ["budget_seconds", "max_attempts", "max_tokens", "parallel"].map(|key| job["request"][key].as_f64().unwrap());
    assert_eq!(clamped, [5.0, 4.0, 9.0, 1.0]);
    sandbox.write("src/main.th", "broken");
    let job = server.finish(1);
    assert!(
        job["state"] == "done" && job["result"]["changed"][0]["diff"].as_str().unwrap().contains("+    inv"),
        "{job}"
    );
    assert_eq!(sandbox.read("src/main.th"), "broken");

    for body in ["", "[]", r#"{"item": "f"}"#, r#"{"files": {}}"#, r#"{"task": "sort"}"#, r#"{"parallel": -1}"#] {
        let (status, answer) = server.send("POST /jobs", body);
        assert!(status == 400 && answer["error"]["message"].is_string(), "{body}: {answer}");
    }
    let statuses = ["GET /jobs/2", "GET /jobs/x", "GET /jobs/1/events?after=-1", "DELETE /jobs/1"];
    assert_eq!(statuses.map(|line| server.send(line, "").0), [404, 404, 400, 405]);
    server.submit(json!({ "files": { "a.th": OPEN }, "items": ["nxt"] }));
    assert_eq!(server.finish(2)["error"], "there is no item `nxt`; did you mean `next`?");

    let second = sandbox.forge("serve --listen 127.0.0.1:0");
    assert!(second.code == 2 && second.stderr.contains("in use by another server"), "{}", second.all());
    let Run { code, stderr, .. } = sandbox.forge("serve --listen 127.0.0.1:0 --database forge.toml");
    assert!(code == 2 && sandbox.read("forge.toml").contains("demo"), "{stderr}");
}

#[test]
fn a_job_is_cancelled_while_it_waits_or_runs() {
    let sandbox = Sandbox::new(&[]);
    let server = Server::start(&sandbox, &["--model", WAITING]);
    (0..2).for_each(|_| drop(server.submit(open_job())));
    server.follow(1, &mut Vec::new(), "asked");
    assert_eq!(server.send("POST /jobs/2/cancel", "").1["state"], "cancelled");
    assert_eq!(server.send("POST /jobs/1/cancel", "").1["cancel_requested"], true);
    let job = server.finish(1);
    assert_eq!([&job["state"], &job["result"]["items"][0]["outcome"]], ["cancelled"; 2]);
    assert_eq!(server.send("GET /jobs?before=3", "").1["jobs"][0]["starts"], 0);
}

#[test]
fn killing_the_server_loses_no_acknowledged_job_and_repeats_no_event() {
    let (sandbox, mut seen) = (Sandbox::new(&[]), Vec::new());
    let server = Server::start(&sandbox, &["--model", WAITING]);
    server.submit(open_job());
    server.follow(1, &mut seen, "asked");
    let (sender, acknowledged) = std::sync::mpsc::channel();
    let ids: Vec<u64> = thread::scope(|scope| {
        for sender in vec![sender; 3] {
            let submit =
                || server.try_send("POST /jobs", &format!("Authorization: Bearer {TOKEN}"), &open_job().to_string());
            scope.spawn(move || {
                std::iter::from_fn(submit).for_each(|(_, job)| sender.send(job["id"].as_u64().unwrap()).unwrap())
            });
        }
        let mut ids: Vec<u64> = acknowledged.iter().take(6).collect();
        rustix::process::kill_process(rustix::process::Pid::from_child(&server.child), rustix::process::Signal::KILL)
            .unwrap();
        ids.extend(&acknowledged);
        ids
    });
    drop(server);
    sandbox.write("reply", filled());
    let server = Server::start(&sandbox, &["--model", WAITING]);
    server.follow(1, &mut seen, "");
    assert_eq!(seen.iter().filter(|event| event["kind"] == "restarted").count(), 1);
    assert_eq!(server.send("GET /jobs/1/events", "").1["events"], json!(seen));
    for id in [1].into_iter().chain(ids) {
        assert_eq!(server.finish(id)["result"]["repaired"], true, "{id}");
    }
}

#[test]
fn the_sample_database_opens_whole() {
    let sandbox = Sandbox::new(&[]);
    sandbox.write("forge-jobs.db", std::fs::read(sandbox::in_workspace(SAMPLE)).unwrap());
    let (server, mut events) = (Server::start(&sandbox, &[]), Vec::new());
    server.follow(1, &mut events, "");
    assert!(server.job(1)["result"]["repaired"] == true && events.iter().any(|event| event["kind"] == "verified"));
    let interrupted = server.finish(2);
    assert_eq!((&interrupted["state"], &interrupted["starts"]), (&json!("done"), &json!(2)));
}

#[test]
fn the_page_shows_the_timeline_the_lemmas_and_the_diff_as_text() {
    let goal = "fn grow(a: u64) -> bool req true ens result == (pow2(a) != a) fx pure { true }";
    let source =
        format!("spec fn pow2(n: nat) -> nat dec n {{ if n == 0 {{ 1 }} else {{ 2 * pow2(n - 1) }} }}\n{goal}");
    let reply = |claim: &str| {
        let lemma = format!("lemma big(n: nat) req true ens {claim} dec n {{ if n > 0 {{ big(n - 1); }} }}");
        format!("<script>alert(1)</script>\n```\n{lemma}\n{}\n```", goal.replace("{ true }", "{ big(a); true }"))
    };
    let script = [json!({ "attempt": 1, "text": reply("pow2(n) < n") }), json!({ "text": reply("pow2(n) > n") })];
    let sandbox = Sandbox::new(&[("script.jsonl", &script.map(|line| line.to_string()).join("\n"))]);
    let server = Server::start(&sandbox, &["--model", "script:script.jsonl", "--critic", WAITING]);
    server.submit(json!({ "files": { "a.th": source } }));
    assert_eq!(server.finish(1)["scripted"], true);
    let visit = |id: u64| sandbox.browse(&format!("http://{}/?job={id}&token={TOKEN}", server.address));
    let Some(page) = visit(1) else { return };
    let shown = [
        "This run is scripted",
        "<span class=\"level L3\">proved</span> <code>grow</code><ul><li><span class=\"level L0\">refuted</span> <code>big</code>",
        "<span class=\"level L3\">proved</span> <code>big</code>",
        "<ins>+  big(a);</ins>",
        "the skeptic refutes it",
        "&lt;script&gt;alert(1)",
    ];
    shown.iter().for_each(|text| assert!(page.contains(text), "{text}\n{page}"));
    assert!(!page.contains("<script") && !page.contains(TOKEN) && !page.contains("http-equiv=\"refresh\""));

    server.submit(open_job());
    server.follow(2, &mut Vec::new(), "refused");
    let page = visit(2).unwrap();
    assert!(
        page.contains("Job 2: running") && page.contains("http-equiv=\"refresh\"") && page.contains("is asked"),
        "{page}"
    );
    server.send("POST /jobs/2/cancel", "");
    server.finish(2);
}
