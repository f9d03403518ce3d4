//! The command line itself: help, wrong usage, batches, and the examples in the docs.

mod recipes;

use std::{fs, io::Write, process::Stdio};

use serde_json::json;

use crate::support::{Eref, Running, Site, repository};

#[test]
fn the_example_logs_in_twice() {
    let eref = Eref::new();
    let output = Running::start(&mut eref.program(repository("examples/login.sh"))).finish();
    assert_eq!(output.status, 0, "{output}");
    for line in ["e1=input[用户名]", "e5=button[提交]", "! 欢迎，ada（华东）", "! 欢迎，lin（华南）"]
    {
        assert!(output.stdout.contains(line), "no {line} in:\n{output}");
    }
}

#[test]
fn help_lists_the_commands_in_groups() {
    let eref = Eref::new();
    let help = eref.ok(&["--help"]);
    let headings: Vec<_> = help.lines().filter_map(|line| line.strip_suffix(':')).collect();
    assert_eq!(
        headings,
        [
            "Go",
            "Read",
            "Act",
            "Setup",
            "Wait",
            "Look",
            "Inspect",
            "Jobs",
            "Window",
            "Shell only",
            "Global flags"
        ]
    );
    assert!(eref.ok(&["fill", "--help"]).contains("Usage: eref fill"));
    assert_eq!(eref.ok(&["--version"]), concat!("eref ", env!("CARGO_PKG_VERSION")));

    let bare = eref.run(&[]);
    assert_eq!((bare.status, bare.stderr.trim_end()), (2, help.as_str()));
}

#[test]
fn wrong_usage_is_one_line_and_starts_no_daemon() {
    let eref = Eref::new();
    let mistakes: [&[&str]; 14] = [
        &["clik", "@e1"],
        &["frobnicate"],
        &["click"],
        &["click", "Save"],
        &["click", "@e1", "--forse"],
        &["fill", "@e1", "two", "words"],
        &["get"],
        &["snapshot", "--format", "yaml"],
        &["snapshot", "--timeout", "soon"],
        &["--cdp", "http://127.0.0.1:1", "open", "--extension"],
        &["run", "fill @e1 'open"],
        &["run", "back; shutdown"],
        &["run", "fill @e1 ${NAME}"],
        &["mcp", "--http", "everywhere"],
    ];
    let lines = mistakes.map(|args| format!("{args:?}\n  {}", eref.fails(args, "USAGE")));
    insta::assert_snapshot!(lines.join("\n"));
    assert_eq!(
        eref.json(&["click"]),
        json!({
            "ok": false,
            "text": "error USAGE: missing TARGET. See `eref click --help`.",
            "data": null,
            "error": {"code": "USAGE", "message": "missing TARGET", "hint": "See `eref click --help`"},
        })
    );
    assert!(!eref.home().join("run").exists());
}

#[test]
fn bad_input_leaves_every_session_as_it_was() {
    let (eref, other, site) = (Eref::shared(), Eref::shared(), Site::html("<title>Here</title>"));
    other.ok(&["open", &site.url("/")]);
    eref.ok(&["open", &site.url("/")]);
    let dead =
        format!("http://{}/", std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap());
    for (args, code) in [(["click", "@e99"], "REF_UNKNOWN"), (["navigate", &dead], "NAVIGATION_FAILED")] {
        let error = eref.fails(&args, code);
        assert_eq!(error.lines().count(), 1, "{error}");
    }
    assert_eq!(other.ok(&["get", "title"]), "Here");
    assert!(eref.ok(&["navigate", &site.url("/")]).starts_with("Here"));
}

#[test]
fn a_batch_comes_from_a_file_or_standard_input_with_variables() {
    let (eref, site) = (Eref::shared(), Site::html("<input aria-label=姓名>"));
    let steps = "open ${URL}\r\nfill input[姓名] ${NAME}\r\n";
    let utf16: Vec<_> = format!("\u{FEFF}{steps}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    fs::write(eref.cwd().join("steps.txt"), utf16).unwrap();
    eref.ok(&[
        "run",
        "--file",
        "steps.txt",
        "--var",
        &format!("URL={}", site.url("/")),
        "--var",
        "NAME=林; close",
    ]);

    let mut piped = eref.spawn(&["run", "--file", "-"]);
    piped.stdin().write_all("get value input[姓名]\n".as_bytes()).unwrap();
    assert_eq!(piped.finish().stdout, "林; close\n");

    fs::write(eref.cwd().join("steps.json"), r#"[{"command": "get value input-姓名"}]"#).unwrap();
    assert_eq!(eref.ok(&["run", "--file", "steps.json"]), "林; close");
    eref.fails(&["run", "--file", "/dev/zero"], "INPUT_TOO_LARGE");
    assert!(eref.fails(&["run", "--file", "absent.txt"], "FILE_FAILED").contains("absent.txt"));
}

#[test]
fn completions_complete_in_bash() {
    let script = r#"eval "$("$EREF" completions bash)"; COMP_WORDS=(eref scr); COMP_CWORD=1
        _eref eref scr eref; echo "${COMPREPLY[@]}""#;
    let eref = Eref::new();
    let output = Running::start(eref.program("bash").args(["-c", script])).finish();
    assert_eq!(output.stdout, "scroll screenshot screenshot-region\n", "{output}");
    assert!(eref.ok(&["completions", "zsh"]).starts_with("#compdef eref"));
}

#[test]
fn a_closed_pipe_ends_quietly() {
    let eref = Eref::new();
    // The script is larger than a pipe's buffer, so the write meets the closed end whenever it starts.
    let mut child =
        eref.command(&["completions", "zsh"]).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    drop(child.stdout.take());
    let output = child.wait_with_output().unwrap();
    assert!(output.status.success() && output.stderr.is_empty(), "{output:?}");
}
