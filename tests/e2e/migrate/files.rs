//! What migrate does to files, without a browser.

use std::{
    fs::{self, Permissions},
    os::unix::fs::{PermissionsExt, symlink},
};

use super::{read, write};
use crate::support::Eref;

const SCRIPT: &str = "#!/bin/sh\neref click button-提交\neref click @e3\n";

#[test]
fn a_preview_and_a_check_change_nothing() {
    let eref = Eref::shared();
    write(&eref, "skill/run", SCRIPT);
    write(&eref, "skill/SKILL.md", "Use a `link-local` address.\n");
    write(&eref, "skill/node_modules/other/a.eref", "click button-x\n");
    let [preview, check] =
        [&["migrate", "skill"][..], &["migrate", "--check", "skill"]].map(|args| eref.run(args));
    assert_eq!(read(&eref, "skill/run"), SCRIPT);
    let written = eref.run(&["migrate", "--write", "skill", "skill/run"]);
    let check_again = eref.run(&["migrate", "--check", "skill"]);
    insta::assert_snapshot!(format!("{preview}----\n{check}----\n{written}----\n{check_again}"));
    assert_eq!(read(&eref, "skill/run"), SCRIPT.replace("button-提交", "'button[提交]'"));
}

#[test]
fn a_check_fails_on_what_must_be_converted_by_hand() {
    let eref = Eref::shared();
    write(&eref, "a.sh", "\neref click \"button-$NAME\"\n");
    let reply = eref.json(&["migrate", "--check", "a.sh"]);
    assert_eq!(reply["error"]["code"], "CHECK_FAILED");
    insta::assert_json_snapshot!(reply["data"]);
}

#[test]
fn encodings_marks_and_line_ends_stay() {
    let eref = Eref::shared();
    let utf16 = |text: &str| text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>();
    let files = [
        (
            "bom.eref",
            "\u{FEFF}click button-提交\r\nback\n".into(),
            "\u{FEFF}click button[提交]\r\nback\n".into(),
        ),
        ("utf16.json", utf16("\u{FEFF}[\"click button-提交\"]"), utf16("\u{FEFF}[\"click button[提交]\"]")),
        (
            "gbk.txt",
            b"click button-\xCC\xE1\xBD\xBB\r\n".into(),
            b"click button[\xCC\xE1\xBD\xBB]\r\n".into(),
        ),
    ];
    for (name, before, after) in files {
        write(&eref, name, &before);
        eref.ok(&["migrate", "--write", name]);
        assert_eq!(fs::read(eref.cwd().join(name)).unwrap(), after, "{name}");
        eref.ok(&["migrate", "--write", "--to", "legacy", name]);
        assert_eq!(fs::read(eref.cwd().join(name)).unwrap(), before, "{name}");
    }
}

#[test]
fn a_broken_file_is_skipped_and_the_rest_are_done() {
    let eref = Eref::shared();
    let broken: [(&str, &[u8]); 3] = [
        ("s/curly.json", "{“ref”: “button-提交”}".as_bytes()),
        ("s/binary.md", b"`click button-a`\0\0"),
        ("s/locked.eref", b"click button-a"),
    ];
    broken.iter().for_each(|(name, bytes)| write(&eref, name, bytes));
    fs::set_permissions(eref.cwd().join("s/locked.eref"), Permissions::from_mode(0o444)).unwrap();
    write(&eref, "s/sound.eref", "click button-a");
    insta::assert_snapshot!(eref.run(&["migrate", "--write", "s"]));
    assert_eq!(read(&eref, "s/sound.eref"), "click button[a]");
    for (name, bytes) in broken {
        assert_eq!(fs::read(eref.cwd().join(name)).unwrap(), bytes);
    }
    assert_eq!(fs::read_dir(eref.cwd().join("s")).unwrap().count(), 4);
}

#[test]
fn permissions_and_links_stay() {
    let eref = Eref::shared();
    write(&eref, "outside.sh", SCRIPT);
    write(&eref, "skill/SKILL.md", "");
    let (script, link) = (eref.cwd().join("outside.sh"), eref.cwd().join("skill/run.sh"));
    fs::set_permissions(&script, Permissions::from_mode(0o750)).unwrap();
    symlink(&script, &link).unwrap();
    symlink(".", eref.cwd().join("skill/loop")).unwrap();
    assert!(eref.ok(&["migrate", "--write", "skill"]).contains("skill/run.sh: a link, not followed"));
    assert_eq!(read(&eref, "outside.sh"), SCRIPT);
    eref.ok(&["migrate", "--write", "skill/run.sh"]);
    assert!(link.is_symlink() && read(&eref, "outside.sh").contains("button[提交]"));
    assert_eq!(fs::metadata(&script).unwrap().permissions().mode() & 0o777, 0o750);
}

#[test]
fn a_mistake_is_refused_before_anything_is_written() {
    let eref = Eref::shared();
    write(&eref, "a.sh", SCRIPT);
    eref.fails(&["migrate", "--write", "a.sh", "missing"], "FILE_FAILED");
    eref.fails(&["migrate", "--write", "--check", "a.sh"], "USAGE");
    eref.fails(&["migrate", "--check", "--to", "numeric", "a.sh"], "USAGE");
    assert_eq!(read(&eref, "a.sh"), SCRIPT);
}
