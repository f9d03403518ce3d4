//! What a target means when a model writes it as a person would say it.

use crate::{pages::visit, support::ref_of};

#[test]
fn a_name_means_what_the_agent_has_opened_but_not_what_came_unasked() {
    let page = visit(
        "<label>Owner <input id=behind></label><label>Series limit <input></label><button onclick='box.show()'>Edit</button>
        <dialog id=box><label>Owner <input id=front></label><button onclick='box.close()'>Shut</button></dialog>",
    );
    page.eref.ok(&["run", "click button[Edit]; fill input[Owner] Ada"]);
    assert_eq!(page.eref.eval("[behind.value, front.value].join()"), ",Ada");
    page.eref.fails(&["fill", "input[limit]", "5", "--timeout", "1s"], "TARGET_NOT_FOUND");
    page.eref.ok(&["click", "button[Shut]"]);
    page.eref.eval("box.show()");
    page.eref.fails(&["fill", "input[Owner]", "Grace"], "TARGET_AMBIGUOUS");
}

#[test]
fn one_character_is_no_word_of_a_label() {
    let page = visit("<label>系列限制 <input></label><label>邮件夹名称 <input id=folder></label>");
    page.eref.fails(&["fill", "input[列]", "渠道", "--timeout", "1s"], "TARGET_NOT_FOUND");
    page.eref.ok(&["fill", "input[名称]", "青岚"]);
    assert_eq!(page.eref.eval("folder.value"), "青岚");
}

#[test]
fn a_passage_finds_its_prose_but_never_a_button() {
    let page = visit(
        "<p onclick='this.id = `hit`'>Any chance you could stay open later on Saturdays? I finish work at two.</p>
        <button>Delete all the files that are older than thirty days</button>
        <ul><li>Alder <b>cut</b><li>Birch <b onclick='this.id = `birch`'>cut</b></ul>",
    );
    page.eref.ok(&["run", r#"click "text=Any chance you could"; click 'css=li:has-text("birch") b'"#]);
    assert_eq!(
        page.eref.eval("[...document.querySelectorAll('[id]')].map((it) => it.id).join()"),
        "hit,birch"
    );
    page.eref.ok(&["run", "hover text=Any chance; hover text=cut #2"]);
    page.eref.fails(&["hover", "text=chance you", "--timeout", "1s"], "TARGET_NOT_FOUND");
    page.eref.fails(&["click", "text=Delete all the files", "--timeout", "1s"], "TARGET_NOT_FOUND");
}

#[test]
fn the_buttons_of_a_dialog_outlive_what_the_agent_enters_and_unfolds_in_it() {
    let page = visit(
        "<dialog open aria-label=Board><button aria-expanded=false onclick=\"this.ariaExpanded = true;
            section.innerHTML = `<p>Owners</p><p id=who>Ada</p><input aria-label=Add oninput='who.textContent = this.value + 1'>`\">More</button>
        <div id=section><p>Name</p><p>Sales</p></div><button onclick='this.id = `saved`'>Save</button></dialog>",
    );
    let save = ref_of(&page.eref.ok(&["snapshot"]), "button[Save]");
    page.eref.ok(&["run", &format!("click button[More]; fill input[Add] Grace; click {save}")]);
    assert_eq!(page.eref.eval("saved.textContent"), "Save");
}

#[test]
fn text_leaves_out_menus_and_keeps_the_lines_of_a_field() {
    let page = visit(
        "<nav><a href=/a>Inbox</a> <a href=/b>Contacts</a></nav><p>See <a href=/c>the bill</a>.</p>
        <div><label for=to>To</label><div><textarea id=to tabindex=-1 style='position: absolute; left: -5000px'></textarea>
        <ul><li><input></ul></div></div><textarea aria-label=Body>One\n\nTwo</textarea>",
    );
    assert_eq!(page.eref.ok(&["text"]).trim(), "See the bill.\nTo\nOne\n\nTwo");
    assert!(page.eref.ok(&["snapshot"]).contains("input[?To]"));
}

#[test]
fn an_empty_list_is_not_made_up_from_the_menus() {
    let page = visit(
        "<div class=pane><ul role=tree><li role=treeitem>Inbox<li role=treeitem>Sent</ul></div>
        <div class=pane><table><tr><th>From<th>Subject</table></div><div class=pane></div>",
    );
    page.eref.fails(&["collect"], "TARGET_NOT_FOUND");
}

#[test]
fn a_tab_outlives_its_panel_and_answers_to_words_of_its_name() {
    let page = visit(
        "<input aria-label=Text oninput=\"panel.innerHTML = `<h2>${this.value.length} blocks</h2><p>About ${Math.random()}`;
            post.ariaLabel = 'Post'; post.className = ''; block.className = 'active'\">
        <aside><ul><li><button id=post class=active aria-label='Post (selected)' onclick='this.title = `hit`'>Post</button>
        <li><button id=block>Block</button></ul><div id=panel><h2>Summary</h2><p>Public</div></aside>
        <div role=tab tabindex=0 onclick='this.id = `owners`'>Access <span>Manage owners and permissions</span></div>",
    );
    let post = ref_of(&page.eref.ok(&["snapshot"]), "button[Post (selected)]");
    page.eref.ok(&["run", &format!("fill input[Text] Rye; click {post}; click 'tab[Manage owners]'")]);
    assert_eq!(page.eref.eval("post.title + owners.role"), "hittab");
}

#[test]
fn namesakes_in_a_list_are_not_taken_for_the_buttons_of_the_list_beside_it() {
    let page = visit(
        "<div style='display: flex'><div role=tree><div role=treeitem>Work</div><div role=treeitem>Home</div></div>
        <div role=listbox><div role=option>王静</div><div role=option>王静</div></div></div>",
    );
    let shown = page.eref.ok(&["snapshot"]);
    assert!(!shown.lines().any(|line| line.contains("treeitem") && line.contains("option")), "{shown}");
}

#[test]
fn a_floating_bar_that_comes_with_a_new_view_was_not_opened() {
    let page = visit(
        "<h1>Orders</h1><p>All of them</p><a href=/a>Home</a> <button onclick=\"view.innerHTML = `<button>Delete</button>
        <div style='position: fixed; bottom: 0'><button>Delete</button><button>Archive</button></div>`\">Show</button><div id=view></div>",
    );
    page.eref.fails(&["run", "click button[Show]; click button[Delete]"], "TARGET_AMBIGUOUS");
}

#[test]
fn a_head_that_sorts_outlives_the_rows_under_it() {
    let page = visit(
        "<input aria-label=Search oninput='rows.innerHTML = `<tr><td>Cy<td>Rome<td>$70<tr><td>Di<td>Rome<td>$55`'>
        <table onclick='sorted = event.target.textContent'><thead style='cursor: default'>
        <tr><th style='cursor: pointer'>Name<th style='cursor: pointer'>City<th style='cursor: pointer'>Pay</thead>
        <tbody id=rows><tr><td>Ann<td>Oslo<td>$10<tr><td>Bo<td>Lima<td>$20<tr><td>Cy<td>Rome<td>$70</table>",
    );
    let pay = ref_of(&page.eref.ok(&["snapshot"]), "columnheader[Pay]");
    let reply = page.eref.ok(&["run", &format!("fill input[Search] Rome; click {pay}")]);
    assert_eq!(page.eref.eval("sorted"), "Pay");
    assert!(!reply.contains("columnheader"), "{reply}");
}

#[test]
fn an_editor_tells_what_is_bold() {
    let page = visit(
        "<div contenteditable role=textbox aria-label=Body><h2>Terms</h2><p>Pay <i>in full</i> before Friday</div>",
    );
    let reply = page.eref.ok(&["run", "highlight input[Body] 'before Friday'; key Control+b"]);
    assert!(reply.contains(r#" bold="before Friday" italic="in full""#), "{reply}");
}

#[test]
fn a_dialog_that_came_unasked_is_meant_once_it_is_named_or_worked_in() {
    let page = visit(
        "<button onclick='hit = `page`'>Apply</button>
        <dialog open><h2>Picture</h2><label><input type=checkbox> Rye</label><button onclick='hit = `dialog`'>Apply</button></dialog>",
    );
    page.eref.fails(&["click", "button[Apply]"], "TARGET_AMBIGUOUS");
    page.eref.ok(&["is", "enabled", "button[Apply]", "--in", "dialog"]);
    page.eref.ok(&["run", "check checkbox[Rye]; click button[Apply]"]);
    assert_eq!(page.eref.eval("hit"), "dialog");
}

#[test]
fn a_class_that_means_enabled_does_not_select() {
    let page = visit(
        "<div><button class=active>Pick</button><button disabled>Threads</button><button class=active>Options</button></div>
        <h2>Mail</h2><div><button>New</button><button>Print</button><button class=active aria-haspopup=true>More</button></div>",
    );
    let shown = page.eref.ok(&["snapshot"]);
    assert!(shown.contains("More") && !shown.contains("selected"), "{shown}");
}

#[test]
fn a_lone_field_answers_to_the_heading_of_its_box() {
    let page = visit(
        "<div><h4>Region</h4><input aria-label=FILTER-0 id=region></div>
        <div><h4>Dates</h4><input aria-label=FILTER-1><input aria-label=FILTER-2></div>",
    );
    page.eref.ok(&["fill", "input[Region]", "East"]);
    assert_eq!(page.eref.eval("region.value"), "East");
    page.eref.fails(&["fill", "input[Dates]", "May", "--timeout", "1s"], "TARGET_NOT_FOUND");
}

#[test]
fn a_popup_shows_all_its_choices_and_a_selector_needs_no_quotes() {
    let buttons = |word: &str, count| {
        (0..count).map(|n| format!("<li><button>{word} {n}</button>")).collect::<String>()
    };
    let page = visit(&format!(
        "<p><button onclick='folders.hidden = false'>Move</button><ul>{}</ul>
        <ul id=folders hidden style='position: absolute; top: 0; left: 300px'>{}</ul>",
        buttons("Tool", 60),
        buttons("Folder", 14)
    ));
    let reply = page.eref.ok(&["run", "click css=p > button"]);
    assert!(reply.contains("=button[Folder 13]"), "{reply}");
}
