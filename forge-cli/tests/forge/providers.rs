//! Both HTTP providers, against loopback servers that these tests run. No hosted model is involved.

use std::{
    io::{BufRead, BufReader, Read, Write},
    net::TcpListener,
    sync::mpsc,
    thread,
};

use serde_json::{Value, json};

use crate::{
    repair::{OPEN, filled},
    sandbox::{Run, Sandbox},
};

const KEY: &str = "sk-a-key-that-must-not-show";
const PROVIDERS: [&str; 2] = ["anthropic", "openai"];

struct Exchange {
    run: Run,
    /// The head and the body of each request.
    requests: Vec<(String, Value)>,
}

fn http(status: &str, body: &str) -> String {
    format!("HTTP/1.1 {status}\r\nConnection: close\r\nContent-Length: {}\r\n\r\n{body}", body.len())
}

fn reply(provider: &str, text: &str, is_cut: bool) -> String {
    let body = if provider == "anthropic" {
        let (content, stop) = (
            json!([{ "type": "thinking" }, { "type": "text", "text": text }]),
            if is_cut { "max_tokens" } else { "end_turn" },
        );
        json!({ "content": content, "stop_reason": stop, "usage": { "input_tokens": 7, "cache_read_input_tokens": 90, "output_tokens": 3 } })
    } else {
        let choice = json!({ "message": { "content": text }, "finish_reason": if is_cut { "length" } else { "stop" } });
        json!({ "choices": [choice], "usage": { "total_tokens": 100 } })
    };
    http("200 OK", &body.to_string())
}

/// The server gives these responses in turn; an empty one keeps the request waiting. The key must show nowhere.
fn exchange(provider: &str, responses: Vec<String>, attempts: u32) -> Exchange {
    exchange_with(provider, responses, &format!("--max-attempts {attempts} --reply-tokens 500"))
}

fn exchange_with(provider: &str, responses: Vec<String>, flags: &str) -> Exchange {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let (address, (sender, receiver)) = (listener.local_addr().unwrap(), mpsc::channel());
    thread::spawn(move || {
        for response in responses {
            let mut stream = BufReader::new(listener.accept().unwrap().0);
            let lines = stream.by_ref().lines().map(Result::unwrap).take_while(|line| !line.is_empty());
            let head = lines.collect::<Vec<_>>().join("\n").to_lowercase();
            let mut body =
                vec![0; head.lines().find_map(|it| it.strip_prefix("content-length: ")).unwrap().parse().unwrap()];
            stream.read_exact(&mut body).unwrap();
            sender.send((head, serde_json::from_slice(&body).unwrap())).unwrap();
            stream.get_mut().write_all(response.as_bytes()).unwrap();
            let _ = response.is_empty() && stream.read_to_end(&mut body).is_ok();
        }
    });
    let sandbox = Sandbox::new(&[("a.th", OPEN)]);
    let flags = format!("--parallel 1 --model-timeout 2 --events log.jsonl {flags}");
    let mut command =
        sandbox.command(&format!("repair a.th --json {flags} --model {provider}:m@http://{address}/base/"));
    let run = Run::of(command.env(format!("{}_API_KEY", provider.to_uppercase()), KEY));
    assert!(![run.all(), sandbox.read("log.jsonl")].concat().contains(KEY));
    Exchange { run, requests: receiver.try_iter().collect() }
}

#[test]
fn a_request_has_the_providers_form_and_its_reply_is_checked() {
    let forms = [
        ("post /base/v1/messages ", format!("x-api-key: {KEY}"), "/system/0/text", "/messages/0/content"),
        (
            "post /base/chat/completions ",
            format!("authorization: bearer {KEY}"),
            "/messages/0/content",
            "/messages/1/content",
        ),
    ];
    for (provider, (line, credential, system, prompt)) in PROVIDERS.into_iter().zip(forms) {
        let text = format!("Your key is {KEY}.\n```thermite\n{}```", filled());
        let Exchange { run, requests } = exchange(provider, vec![reply(provider, &text, false)], 1);
        assert_eq!(
            (run.code, &run.json()["tokens"], &run.json()["scripted"]),
            (0, &json!(100), &json!(false)),
            "{}",
            run.all()
        );
        let (head, body) = &requests[0];
        assert!(head.starts_with(line) && head.contains(&credential), "{head}");
        let text_at = |pointer| body.pointer(pointer).and_then(Value::as_str).unwrap();
        assert!(text_at(system).starts_with("# Thermite") && text_at(prompt).contains("next.?0"));
        assert_eq!((&body["model"], &body["max_tokens"]), (&json!("m"), &json!(500)));
    }
}

#[test]
fn a_busy_server_is_tried_again_and_a_truncated_reply_is_never_used() {
    for provider in PROVIDERS {
        let busy = [http("429 Slow Down\r\nRetry-After: 0", "{}"), http("503 Away", "")];
        let replies = [true, false].map(|is_cut| reply(provider, &filled(), is_cut));
        let Exchange { run, requests } = exchange(provider, [busy, replies].concat(), 2);
        assert_eq!((run.code, &run.json()["requests"], requests.len()), (0, &json!(2), 4), "{}", run.all());
    }
}

#[test]
fn an_error_ends_the_item_with_the_servers_words_and_without_the_key() {
    let refused = http("401 No", &json!({ "error": { "message": format!("{KEY} is not valid") } }).to_string());
    let faults = [
        (vec![refused], "HTTP 401: [key] is not valid"),
        (vec![http("429 Slow Down\r\nRetry-After: 0", "later"); 5], "HTTP 429, after 5 tries: later"),
        (vec![http("307 Moved\r\nLocation: /elsewhere", "")], "HTTP 307"),
        (vec![http("200 OK", "<html>")], "not JSON"),
        (vec![http("200 OK", "{}")], "the reply has no"),
        (vec![http("200 OK", r#"{"error": {"message": "upstream is down"}}"#)], "upstream is down"),
        (vec![http("503 Away\r\nx-should-retry: false", "for good")], "HTTP 503: for good"),
        (vec![String::new()], "no reply came in 2 s"),
    ];
    for provider in PROVIDERS {
        for (responses, why) in faults.clone() {
            let (count, Exchange { run, requests }) = (responses.len(), exchange(provider, responses, 9));
            let item = &run.json()["items"][0];
            assert!(item["outcome"] == "exhausted" && item["reason"].as_str().unwrap().contains(why), "{item}");
            assert_eq!((run.code, requests.len()), (1, count));
        }
    }
}

#[test]
fn a_model_that_wants_the_newer_name_of_the_limit_gets_it() {
    let [wrong, right] = ["no code".into(), filled()].map(|text| reply("openai", &text, false));
    let Exchange { run, requests } =
        exchange("openai", vec![http("400 No", "use max_completion_tokens"), wrong, right], 2);
    let limits = Vec::from_iter(requests.iter().map(|(_, body)| body["max_completion_tokens"].as_u64()));
    assert_eq!((run.code, &limits[..]), (0, &[None, Some(500), Some(500)][..]));
}

#[test]
fn a_connection_that_is_dropped_and_a_passing_fault_are_tried_again() {
    let dropped = http("200 OK", "{\"content\": 1}").replace(": 1}", "");
    let [late, clashing] = ["408 Late", "409 Clash"].map(|status| http(&format!("{status}\r\nRetry-After: 0"), ""));
    let Exchange { run, requests } =
        exchange("anthropic", vec![dropped, late, clashing, reply("anthropic", &filled(), false)], 1);
    assert_eq!((run.code, requests.len()), (0, 4), "{}", run.all());
}

#[test]
fn a_cut_reply_raises_the_cap_or_else_names_it() {
    for provider in PROVIDERS {
        let Exchange { run, requests } =
            exchange_with(provider, [true, false].map(|is_cut| reply(provider, &filled(), is_cut)).into(), "");
        let caps = Vec::from_iter(requests.iter().filter_map(|(_, body)| body["max_tokens"].as_u64()));
        assert_eq!((run.code, &caps[..], &run.json()["tokens"]), (0, &[8_192, 32_768][..], &json!(200)));

        let Exchange { run, requests } = exchange(provider, vec![reply(provider, "", true); 9], 9);
        assert!(requests.len() == 2 && run.all().contains("--reply-tokens"), "{}", run.all());
    }
}

#[test]
fn a_refusal_and_a_prompt_that_was_cut_end_the_item_at_once() {
    let of_openai = |message, usage| json!({ "choices": [{ "message": message }], "usage": usage });
    for (provider, body, why) in [
        ("anthropic", json!({ "content": [], "stop_reason": "refusal" }), "the model refused"),
        (
            "openai",
            of_openai(json!({ "content": null, "refusal": "not that" }), json!({})),
            "refused the request: not that",
        ),
        ("openai", of_openai(json!({ "content": filled() }), json!({ "prompt_tokens": 4096 })), "read only 4096 of"),
    ] {
        let Exchange { run, requests } = exchange(provider, vec![http("200 OK", &body.to_string()); 9], 9);
        assert!(requests.len() == 1 && run.all().contains(why), "{}", run.all());
    }
    let parts =
        of_openai(json!({ "content": [{ "type": "thinking" }, { "type": "text", "text": filled() }] }), json!({}));
    assert_eq!(exchange("openai", vec![http("200 OK", &parts.to_string())], 1).run.code, 0);
}
