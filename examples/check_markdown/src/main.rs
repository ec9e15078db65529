//! Proves the `thermite` blocks of Markdown files: `cargo run -p check-markdown -- FILE..`.
//!
//! The blocks of a file make one program, so a later one may use an earlier one's items.

use std::{env, error::Error, fs, process::ExitCode, time::Duration};

use pulldown_cmark::{CodeBlockKind, Event, Parser, Tag, TagEnd};
use thermite_db::{Cancel, Finding, Host, Report, Settings};

const TIME_FOR_A_FILE: Duration = Duration::from_secs(120);

fn main() -> ExitCode {
    let paths = Vec::from_iter(env::args_os().skip(1).map(|path| path.to_string_lossy().into_owned()));
    if paths.is_empty() {
        eprintln!("usage: check-markdown FILE..");
        return ExitCode::from(2);
    }
    let mut code = 0;
    for path in paths {
        match check(&path) {
            Ok(None) => println!("{path}: no Thermite blocks"),
            Ok(Some(report)) => {
                report.all_findings().for_each(|finding| println!("{}", describe(&path, finding)));
                let proved = report.items.iter().filter(|item| item.is_proved()).count();
                println!("{path}: {proved} of {} items proved", report.items.len());
                code = code.max(u8::from(!report.is_proved()));
            }
            Err(error) => {
                eprintln!("{path}: {error}");
                code = 2;
            }
        }
    }
    ExitCode::from(code)
}

fn check(path: &str) -> Result<Option<Report>, Box<dyn Error>> {
    let program = program(fs::read_to_string(path)?.trim_start_matches('\u{feff}'));
    if program.trim().is_empty() {
        return Ok(None);
    }
    let mut host = Host::new(Settings::default())?;
    host.set_file(path, program);
    Ok(Some(host.snapshot().until(&Cancel::after(TIME_FOR_A_FILE)).check()?))
}

/// The code of the blocks, with a blank line for each other line, so that a finding's line is the file's.
fn program(markdown: &str) -> String {
    let (mut program, mut is_inside, mut copied) = (String::new(), false, 0);
    for (event, range) in Parser::new(markdown).into_offset_iter() {
        match event {
            Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(info))) => {
                is_inside = info.split([' ', ',']).next() == Some("thermite");
            }
            Event::End(TagEnd::CodeBlock) => is_inside = false,
            Event::Text(code) if is_inside => {
                program.extend(markdown[copied..range.start].matches('\n'));
                program += &code;
                copied = range.end;
            }
            _ => {}
        }
    }
    program
}

fn describe(path: &str, finding: &Finding) -> String {
    let line = finding.location.as_ref().map_or(1, |location| location.line);
    let values = finding.witness.iter().flat_map(|witness| &witness.values);
    let values: String = values.map(|(name, value)| format!("\n    {name} = {value}")).collect();
    format!("{path}:{line}: {}{values}", finding.message)
}
