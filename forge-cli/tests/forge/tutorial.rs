//! The tutorial, followed as a reader would. `UPDATE_EXPECT=1` writes the output into the page.

use std::{fmt::Write, fs, path::PathBuf, process::Command};

use expect_test::expect_file;

use crate::sandbox::{Run, Sandbox, in_workspace};

/// Without the folder, the hash of the toolchain's sources and the optional solver.
fn the_same_anywhere(output: &str, sandbox: &Sandbox) -> String {
    let output = output.replace(sandbox.path("").to_str().unwrap(), "~/");
    let Some((before, tools)) = output.split_once("Checked by\n") else { return output };
    let ((forge, _), (_, settings)) = (tools.split_once(" (").unwrap(), tools.split_once(';').unwrap());
    format!("{before}Checked by\n{forge} (..), ..;{settings}")
}

#[test]
fn the_tutorial_shows_what_its_commands_print() {
    let path = in_workspace("docs/tutorial.md");
    let (page, sandbox) = (fs::read_to_string(&path).unwrap(), Sandbox::new(&[]));
    let (mut lines, mut followed, mut folder) = (page.lines(), String::new(), PathBuf::new());
    while let Some(line) = lines.next() {
        writeln!(followed, "{line}").unwrap();
        let Some(fence) = line.strip_prefix("```") else { continue };
        let block: Vec<&str> = lines.by_ref().take_while(|line| *line != "```").collect();
        if let Some(file) = fence.strip_prefix("thermite ") {
            let text = block.join("\n") + "\n";
            sandbox.write(folder.join(file).to_str().unwrap(), &text);
            followed += &text;
        }
        for command in block.iter().filter_map(|line| line.strip_prefix("$ ")) {
            writeln!(followed, "$ {command}").unwrap();
            let words = shlex::split(command).unwrap();
            let mut process = match words[0].as_str() {
                "cd" => {
                    folder.push(&words[1]);
                    continue;
                }
                "forge" => sandbox.command(""),
                program => Command::new(sandbox.path("").join(&folder).join(program)),
            };
            let run = Run::of(process.args(&words[1..]).current_dir(sandbox.path("").join(&folder)));
            followed += &the_same_anywhere(&(run.stderr + &run.stdout), &sandbox);
        }
        followed += "```\n";
    }
    expect_file![path].assert_eq(&followed);
}
