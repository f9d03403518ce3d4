//! Real code and rich text editors, judged by what each says it holds.

use super::open;
use crate::support::{Eref, Site, ref_of};

/// With a blank line, indentation, and brackets that an editor would close.
const SOURCE: &str = "job {\n  name = \"绿茶 🍵\"\n\n  every(5\n}";

struct Editor {
    eref: Eref,
    target: String,
    _site: Site,
}

impl Editor {
    fn open(query: &str) -> Self {
        let (eref, site, _) = open(&format!("editors.html?editor={query}"));
        let snapshot = eref.ok(&["run", "--timeout=1m", "wait selector #save; snapshot"]);
        assert_eq!(snapshot.matches("=input[").count(), 1, "{snapshot}");
        Self { target: ref_of(&snapshot, "input["), eref, _site: site }
    }

    /// Runs a command on the editor, which must succeed with nothing to remark.
    #[track_caller]
    fn run(&self, command: &str, texts: &[&str]) {
        let reply = self.eref.ok(&[&[command, "--timeout=1m", &self.target], texts].concat());
        assert!(!reply.contains("note: the page changed"), "{reply}");
    }

    fn model(&self) -> String {
        self.eref.json(&["evaluate", "--all", "model()"])["data"].as_str().unwrap().to_owned()
    }

    #[track_caller]
    fn holds(&self, text: &str) {
        assert_eq!(self.model(), text);
        assert_eq!(self.eref.json(&["get", "value", &self.target])["data"], text);
    }

    #[track_caller]
    fn takes_whole_texts(&self, lines: usize) {
        self.run("fill", &[SOURCE]);
        self.run("type", &[" (a\n  b"]);
        self.holds(&format!("{SOURCE} (a\n  b"));
        self.run("fill", &[""]);
        self.holds("");
        let long = (1..=lines).map(|line| format!("line {line}")).collect::<Vec<_>>().join("\n");
        self.run("fill", &[&long]);
        self.holds(&long);
    }
}

fn work_code_editor(name: &str) -> Editor {
    let editor = Editor::open(name);
    let original = editor.model();
    editor.holds(&original);
    editor.run("replace", &["retries = 3", "retries = max(5)"]);
    editor.run("highlight", &["limit200 = 1393"]);
    editor.eref.ok(&["type", "x = [1, (2"]);
    editor.eref.ok(&["key", "Backspace", "--times", "2"]);
    editor.holds(&original.replace("retries = 3", "retries = max(5)").replace("limit200 = 1393", "x = [1, "));
    editor.takes_whole_texts(5000);
    editor
}

fn work_rich_text(name: &str) {
    let editor = Editor::open(name);
    editor.run("highlight", &["before Friday"]);
    editor.eref.ok(&["key", "Control+b"]);
    editor.run("replace", &["noon", "dusk"]);
    editor.holds("The north gate is shut.\nBring your pass before Friday dusk.");
    let marked = "[...document.querySelectorAll('#editor :is(em, strong, [style*=font-])')].map(part => part.textContent).join()";
    assert_eq!(editor.eref.eval(marked), "north,before Friday");
    editor.takes_whole_texts(300);
}

#[test]
fn monaco_with_a_textarea() {
    work_code_editor("monaco-textarea");
}

#[test]
fn monaco_with_an_edit_context() {
    work_code_editor("monaco-edit-context");
}

#[test]
fn codemirror_5() {
    work_code_editor("codemirror5");
}

#[test]
fn codemirror_6() {
    work_code_editor("codemirror6");
}

#[test]
fn ace() {
    let Editor { eref, target, _site } = work_code_editor("ace");
    assert!(eref.ok(&["get", "value", &target]).contains("--all"));
    assert!(eref.ok(&["get", "value", "--all", &target]).ends_with("line 5000"));
    assert!(eref.fails(&["replace", &target, "line 499", "x"], "TARGET_AMBIGUOUS").contains("11 times"));
    eref.fails(&["highlight", &target, "line 0"], "TARGET_NOT_FOUND");
}

#[test]
fn a_read_only_editor_refuses() {
    let editor = Editor::open("codemirror5&readonly");
    let original = editor.model();
    assert_ne!(editor.eref.run(&["fill", &editor.target, "x"]).status, 0);
    editor.holds(&original);
}

#[test]
fn prosemirror() {
    work_rich_text("prosemirror");
}

#[test]
fn draft_js() {
    work_rich_text("draft");
}

#[test]
fn quill() {
    work_rich_text("quill");
}
