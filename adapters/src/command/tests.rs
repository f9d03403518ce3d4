use eref_browser::Action;
use serde_json::json;

use super::*;

/// The steps as they print, or the error.
fn shown(parsed: Result<Parsed>) -> String {
    match parsed {
        Ok(Parsed::Steps(steps)) => steps.iter().map(print).collect::<Vec<_>>().join("  ⏎  "),
        Ok(Parsed::Help(help)) => help,
        Err(error) => error.to_string(),
    }
}

fn table(inputs: &str) -> String {
    let row = |input: &str| format!("{input}\n    {}", shown(parse(&input.replace('⏎', "\n"))));
    inputs.lines().map(str::trim).filter(|line| !line.is_empty()).map(row).collect::<Vec<_>>().join("\n")
}

#[test]
fn every_command_prints_as_it_is_written() {
    let commands = r##"open; open a.html --foreground; navigate http://a.test/?q=1&r=2#top --renumber; back; forward
        refresh; tabs; tab new a.html; tab 2; snapshot @e3 --in Row --text --budget 500; find search
        text --page 2; get text; get value input[Name] --force; get url --quiet; get title
        get text @e1 --all; get attr @e1 href; get count css=li; is visible @e1
        click @e1 --button right --format legacy --timeout 1.5s; dblclick e2; fill @e1 ""; fill @e1 --secret shop; type @e1 "-5"
        type word; highlight @e1 "a b"; replace @e1 old ""
        select @e1 a "b c" --only; check checkbox-记住我; uncheck ref=e3; hover text=Hi; drag @e1 list[Done]
        key k meta; key k control; scroll down 600; scroll up --on @e4; upload @e1 a.txt b.txt; download @e1 a.csv; dialog accept yes
        emulate --device "Pixel 7" --offline on; permit clipboard geolocation --revoke; state load a.json
        cookies sid --all; cookies set a b --url http://a.test --secure; cookies clear --domain a.test
        wait 2s; wait text 已保存 --gone --timeout 9s; wait selector ".row"; wait url */done; wait network-idle
        screenshot --annotated; screenshot-region --ref @e12 --padding 8; screenshot-region --selector "#chart"
        screenshot-region 0 0 400 300; pdf a.pdf; evaluate "1 + 1"; network 50 all; console; downloads
        collect --where paid --to a.csv; each a.csv "click @e1" --keep-going; when @e1 "click @e2"; workflow run a --from 2
        windows; focus; release; handover Solve it; hide; close; resize 800 600"##;
    let mut names = Vec::new();
    for command in commands.split([';', '\n']).map(str::trim) {
        assert_eq!(shown(parse(command)), command);
        names.extend(command.split(' ').next());
    }
    names.dedup();
    assert_eq!(
        names,
        grammar::GRAMMAR.get_subcommands().map(|command| command.get_name()).collect::<Vec<_>>()
    );
}

#[test]
fn reads_what_models_write() {
    let inputs = r##"
        click button[Sign in]
        click [button "提交"]
        click e5=button[Save all]#2; click link[Don't go; stay]
        click link[a\] b\\] --in "Row 2"
        click button【保存 全部】 --in='Row 2'
        click link[【公告】 放假]
        click css=a[href="x y"]; click xpath=//a[contains(., 'a; b')]
        click text="Log in"; click button-"Sign in"; click 'css=ul > li'
        screenshot-region --selector a[title="x y"]
        wait selector #list .row; wait text Saved ok; wait 500ms
        fill @e1 two words --quiet
        fill @e1 it's Bob's; fill @e2 {"a":"b"}; fill @e3 C:\Users\ada
        fill @e1 'it'\''s'; fill @e2 "a \"b\"; c"; fill @e3 a\;b
        fill @e1 “你好 世界”; fill　@e2　＂a; b＂; fill @e3 ‘don’t go’; click “[button “提 交”]”
        fill @e1 “你好”，他说; fill @e2 “b”
        fill @e1 -5; fill @e2 ls -la; fill @e3 "--force"; fill @e4 -- --force; select @e5 -1
        evaluate document.querySelector('a').href; get url
        eval (() => { a(';');⏎ return `${b({})};` })() --timeout 2s⏎back
        evaluate 'a,b'.split(','); evaluate "a" + "b"; evaluate a && b
        evaluate --quiet s.replace(/[;'(]/g, ''); evaluate "a; b" --quiet
        # sign in⏎⏎eref goto a.html # first⏎press Control+k && reload;; snapshot -i
        --timeout 2 click \⏎ @e1
        "##;
    insta::assert_snapshot!(table(inputs));
}

#[test]
fn mistakes_get_one_line_with_the_next_step() {
    let inputs = r##"
        ;
        clik @e1
        Click @e1
        frobnicate
        back; migrate skills
        back⏎⏎click @e1 --session other
        --cdp http://localhost:1 open
        click
        click Save
        click button-Sign in
        click @e1 --forse
        click @e1 --in
        fill @e1 hello --slowly
        fill @e1 "open
        back; fill @e1 “open
        evaluate f(1
        evaluate const a = 1; a + 1
        get
        get colour
        wait
        wait soon
        scroll sideways
        snapshot --all --budget 300
        screenshot-region 1 2 3
        back; help
        help nothing
        "##;
    insta::assert_snapshot!(table(inputs));
}

#[test]
fn habits_from_other_tools_are_accepted_or_corrected() {
    let inputs = r##"
        click #save; fill .note hi; click li.item>a; get text body; click //a[1]; drag #a [data-slot]
        click "getByRole('button', { name: 'It\'s' })"; check "getByLabel('Own').nth(1)"
        click example.com
        wait --load networkidle; wait --text "Saved ok" --timeout 3; wait --url **/done; wait #list --state hidden
        wait --text-gone Loading --load load; wait --time 500; wait --fn window.ready
        wait 2; wait 99; wait 2000; wait 30000; wait 2000s; wait text 2000 --timeout 5000; wait load --timeout 3600
        find role button click --name "Send claim" --quiet; find label Email fill a@b.c; find nth 2 .card hover
        find text Save click; find testid go click; find text editor; find first click
        find role button click
        find last .item click
        snapshot -i -c -d 3; snapshot -s #main --text; snapshot --efficient
        screenshot e1; screenshot #card a.png; screenshot --full a.png; screenshot e1.png; screenshot ./.shot
        fill input[Search] tea --submit --in Header; keyboard type hi; click e3 --double; click e3 right
        go-back; tab-list; tab list; dialog-accept yes; set viewport 800 600; evaluate --fn "() => 1"
        type e3 hello --submit
        tab-select 0
        get html #a
        scrollintoview e3
        keydown Shift
        tracing-start
        -s=other open
        "##;
    insta::assert_snapshot!(table(inputs));
}

#[test]
fn a_bare_number_from_100_up_is_milliseconds() {
    let steps = ["wait 99", "wait 100", "wait 300s", "back --timeout 1500"].map(|step| shown(parse(step)));
    assert_eq!(steps, ["wait 99s", "wait 0.1s", "wait 300s", "back --timeout 1.5s"]);
}

#[test]
fn every_translation_is_in_erefs_own_spelling() {
    crate::dialect::tests::check_every_rule(|step| {
        let words: Vec<_> =
            step.iter().take_while(|word| !word.is_own(">")).map(|word| Word::verbatim(&word.text)).collect();
        let call = call::Call::sort_loosely(&words);
        let for_shell = call
            .flags
            .iter()
            .filter(|flag| flag.is_for_shell())
            .flat_map(|flag| [Some(flag.word), flag.value]);
        let for_shell: Vec<_> = for_shell.flatten().collect();
        let own: Vec<_> = words.iter().filter(|word| !for_shell.contains(word)).cloned().collect();
        matches!(own[0].text.as_str(), "doctor" | "run" | "shutdown") || grammar::read_own(&own).is_ok()
    });
}

#[test]
fn help_is_short() {
    assert_eq!(parse("help").unwrap(), parse("--help").unwrap());
    assert_eq!(parse("help click").unwrap(), parse("click --help").unwrap());
    let pages = ["help", "click -h", "help wait", "press --help"].map(|command| shown(parse(command)));
    insta::assert_snapshot!(format!("{}\n\n{}", summary(), pages.join("\n\n")));
    assert!(
        eref_snapshots::tokens::count(&summary()) <= 160,
        "{}",
        eref_snapshots::tokens::count(&summary())
    );
}

#[test]
fn an_array_is_one_step_verbatim() {
    let script = "(() => { a('x'); \"b\"\n})()";
    let Ok(Parsed::Steps(steps)) = parse_value(&json!(["evaluate", script])) else { panic!() };
    assert!(matches!(&steps[..], [Step { action: Action::Evaluate(it), .. }] if it.script == script));
    assert_eq!(shown(parse_value(&json!(["fill", "@e1", "--force"]))), r#"fill @e1 "--force""#);
    assert_eq!(shown(parse_value(&json!(["fill", "@e1", "a", "--force"]))), "fill @e1 a --force");
    assert_eq!(shown(parse_value(&json!(["scroll", "down", 600]))), "scroll down 600");
    assert_eq!(shown(parse_value(&json!(r#"["click", "@e1"]"#))), "click @e1");
    for wrong in [json!([]), json!(null), json!(5), json!([["back"]]), json!(["click @e1"]), json!(["log"])] {
        assert_eq!(parse_value(&wrong).unwrap_err().code, eref_browser::Code::Usage);
    }
}

#[test]
fn variables_are_only_ever_values() {
    let variables = Variables::from_assignments(&["A=x\"; close".into(), "标志=--force".into()]).unwrap();
    let run = |text| shown(parse_with(text, &variables));
    assert_eq!(run("fill @e1 ${A}"), r#"fill @e1 'x"; close'"#);
    assert_eq!(run("select @e1 ${标志} $${A}"), r#"select @e1 "--force" ${A}"#);
    assert_eq!(run("evaluate [1].map(n => `${n}${标志}`)"), r#"evaluate "[1].map(n => `${n}--force`)""#);
    insta::assert_snapshot!(run("back; fill @e1 '${B}'"), @"error USAGE: step 2: ${B} is not set. Give its value (in the shell, with --var B=VALUE), or write $${B} for the text itself.");
    assert!(Variables::from_assignments(&["secret".into()]).is_err());
}

#[test]
fn what_is_past_a_limit_is_refused() {
    let huge = "x".repeat(limits::COMMAND_BYTES);
    let many = "back;".repeat(limits::BATCH_STEPS);
    assert!(parse(&many).is_ok());
    for refused in
        [parse(&format!("{many}back")), parse(&format!("find {huge}")), parse_value(&json!(["find", huge]))]
    {
        assert_eq!(refused.unwrap_err().code, Code::InputTooLarge);
    }
}
