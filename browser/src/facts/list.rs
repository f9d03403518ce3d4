//! The list of commands, in the order that help shows them.

/// Hands the list to the macro `$then`. A line has the command's name and aliases, its variant of `Action`
/// with the type of its arguments, and its file in `action/`. The name is also what the log stores.
macro_rules! commands {
    ($then:ident) => {
        $then! {
            Go {
                "open" => Open(Open) in go,
                "navigate" | "goto" => Navigate(Navigate) in go,
                "back" => Back in history,
                "forward" => Forward in history,
                "refresh" | "reload" => Refresh(Refresh) in history,
                "tabs" => Tabs in tab,
                "tab" => Tab(Tab) in tab,
            }
            Read {
                "snapshot" => Snapshot(Snapshot) in snapshot,
                "find" => Find(Find) in find,
                "text" => Text(Text) in text,
                "get" => Get(Get) in get,
                "is" => Is(Is) in is,
            }
            Act {
                "click" => Click(Click) in click,
                "dblclick" => Dblclick(Pointer) in click,
                "fill" => Fill(Entry) in fill,
                "type" => Type(Type) in fill,
                "highlight" => Highlight(Highlight) in edit,
                "replace" => Replace(Replace) in edit,
                "select" => Select(Select) in select,
                "check" => Check(On) in check,
                "uncheck" => Uncheck(On) in check,
                "hover" => Hover(Pointer) in hover,
                "drag" => Drag(Drag) in drag,
                "key" | "press" => Key(Key) in key,
                "scroll" => Scroll(Scroll) in scroll,
                "upload" => Upload(Upload) in upload,
                "download" => Download(Download) in download,
                "dialog" => Dialog(Dialog) in dialog,
            }
            Setup {
                "emulate" => Emulate(Emulate) in emulate,
                "permit" => Permit(Permit) in permit,
                "state" => State(State) in state,
                "cookies" => Cookies(Cookies) in cookies,
            }
            Wait {
                "wait" => Wait(Wait) in wait,
            }
            Look {
                "screenshot" => Screenshot(Screenshot) in screenshot,
                "screenshot-region" => ScreenshotRegion(ScreenshotRegion) in screenshot,
                "pdf" => Pdf(Pdf) in pdf,
            }
            Inspect {
                "evaluate" | "eval" => Evaluate(Evaluate) in evaluate,
                "network" => Network(Network) in inspect,
                "console" => Console(Console) in inspect,
                "downloads" => Downloads in inspect,
            }
            Jobs {
                "collect" => Collect(Collect) in collect,
                "each" => Each(Each) in each,
                "when" => When(When) in each,
                "workflow" => Workflow(Workflow) in workflow,
            }
            Window {
                "windows" => Windows in window,
                "focus" => Focus in window,
                "release" => Release(Release) in window,
                "handover" => Handover(Handover) in handover,
                "hide" => Hide in window,
                "close" => Close in window,
                "resize" => Resize(Resize) in window,
            }
        }
    };
}
pub(crate) use commands;

macro_rules! names {
    ($($group:ident { $($name:literal $(| $alias:literal)* => $variant:ident $(($args:ty))? in $file:ident,)* })*) => {
        /// The name of the command that `written` is a name or an alias of.
        pub(crate) fn name_of(written: &str) -> Option<&'static str> {
            match written {
                $($($name $(| $alias)* => Some($name),)*)*
                _ => None,
            }
        }
    };
}
commands!(names);
