//! `eref migrate`, the example skills, and the guide.

mod files;
mod guide;
mod habits;
mod recordings;
mod skills;
mod tools;

use std::{fs, path::Path, process::Command};

use crate::support::{Eref, Output, Running};

fn write(eref: &Eref, name: &str, content: impl AsRef<[u8]>) {
    let path = eref.cwd().join(name);
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, content).unwrap();
}

fn read(eref: &Eref, name: &str) -> String {
    fs::read_to_string(eref.cwd().join(name)).unwrap()
}

fn copy(from: &Path, to: &Path) {
    assert!(Command::new("cp").arg("-R").args([from, to]).status().unwrap().success());
}

/// The `sh` code blocks of a Markdown text, in order.
fn commands_in(markdown: &str) -> String {
    let blocks = markdown.split("```sh\n").skip(1);
    blocks.map(|block| block.split("```").next().unwrap()).collect()
}

/// Runs `script` as a reader would, with `eref` on the path. It stops at the first failure.
fn shell(mut sh: Command, script: &str) -> Output {
    Running::start(sh.args(["-ec", &format!("PATH=$(dirname \"$EREF\"):$PATH\n{script}")])).finish()
}
