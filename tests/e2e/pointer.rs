//! The pointer at a chosen place, with keys held, and as a finger.

use crate::pages::visit;

/// Shows each event of these types that reaches `#map`, with its place and its keys.
const MAP: &str = r#"<body style="margin:0"><output id=out style="position:fixed;right:0"></output>
    <script>const show = (event) => out.value = [event.type, event.offsetX, event.offsetY, event.shiftKey && 'shift', event.altKey && 'alt'].filter(part => part !== false).join(' ')</script>"#;

#[test]
fn a_place_is_hit_by_pixels_percent_or_a_point_and_the_reply_names_it() {
    let page = visit(&format!(
        r#"{MAP}<div id=map role=button aria-label=Map style="width:400px;height:2000px" onclick="show(event)" ondblclick="show(event)" onmousemove="event.altKey && show(event)"></div>
        <div style="position:absolute;left:300px;top:0;width:100px;height:50px;background:red">Banner</div>
        <iframe style="position:absolute;left:500px;top:100px;border:0" srcdoc="<body style='margin:0'><button style='width:99px;height:99px' onclick='parent.out.value = event.clientX'>Inner</button>"></iframe>"#
    ));
    insta::assert_snapshot!(page.transcript(
        "click @e1 --at 12,40
         click @e1 --at 50%,5% --with shift,alt
         click point=30,60
         dblclick @e1 --at 0,0
         hover @e1 --at 7,9 --with alt
         click point=520,110
         click @e1 --at 350,20
         click @e1 --at 401,0
         click point=5000,10
         click point=900,600
         click point=1,1 --at 2,2
         click @e1 --at 100%,100%
         click @e1 --at 120%,0"
    ));
}

#[test]
fn a_drag_goes_from_one_place_to_another_and_leaves_nothing_held() {
    let page = visit(&format!(
        r#"{MAP}<svg id=map width=400 height=200 aria-label=Board onmouseup="show(event)"><g id=node role=button aria-label=Node>
        <rect width=100 height=40 /><rect class=port x=90 y=10 width=20 height=20 /></g></svg>
        <button onclick="out.value = `${{event.shiftKey}}`; event.shiftKey && alert('Held')">Ask</button>"#
    ));
    insta::assert_snapshot!(page.transcript(
        "drag css=#node css=#map --at 95%,50% --to 300,150 --with shift
         drag point=20,20 point=200,100
         drag css=#node css=#map --at 100%,0
         click button[Ask] --with shift
         dialog accept
         click button[Ask]"
    ));
}

#[test]
fn a_scroll_to_the_end_of_a_feed_answers_with_what_it_loads() {
    let page = visit(
        r#"<div id=feed><p style="height:1500px">Old</p></div><hr id=end><script>
        new IntersectionObserver(([{isIntersecting}]) => isIntersecting && setTimeout(() => feed.insertAdjacentHTML('beforeend', '<button>New</button>'), 900)).observe(end)</script>"#,
    );
    let reply = page.eref.ok(&["scroll", "bottom"]);
    assert!(reply.contains("=button[New]"), "{reply}");
    page.eref.ok(&["run", "scroll top; scroll into-view --on button[New]#1"]);
    assert_eq!(page.eref.eval("scrollY > 700"), true);
}

#[test]
fn on_a_phone_a_click_is_one_tap_and_a_drag_is_a_swipe() {
    let page = visit(
        r#"<body style="margin:0"><div id=pad role=button aria-label=Pad style="width:600px;height:300px;touch-action:none"></div><script>
        const heard = [];
        for (const type of ['touchstart', 'touchend', 'click']) pad.addEventListener(type, (event) => {
          const { clientX, clientY } = event.changedTouches?.[0] ?? event;
          heard.push(`${type} ${Math.round(clientX / 10)},${Math.round(clientY / 10)}`);
        })</script>"#,
    );
    page.eref.ok(&["emulate", "--device", "Pixel 7"]);
    let heard = |command: &str| {
        page.eref.ok(&["run", command]);
        page.eref.eval("heard.splice(0).join('; ')")
    };
    assert_eq!(heard("click button[Pad]"), "touchstart 30,15; touchend 30,15; click 30,15");
    assert_eq!(
        heard("drag button[Pad] button[Pad] --at 100,100 --to 500,200"),
        "touchstart 10,10; touchend 50,20"
    );
    // The page has no viewport of its own, so its 980 px are shown in the phone's 412.
    assert_eq!(heard("click point=206,42"), "touchstart 49,10; touchend 49,10; click 49,10");
}
