//! The roles that a target can name.

/// Roles that eref prints in place of ARIA's, or where ARIA has none.
const OWN: [&str; 6] = ["input", "select", "file", "clickable", "scrollable", "fold"];

/// Other tools' words for a text field.
const TEXT_ENTRY_WORDS: [&str; 2] = ["textarea", "textfield"];

/// What `field[Name]` finds: whatever a form's label can belong to.
const FIELDS: &str = "input select file checkbox radio switch slider spinbutton combobox listbox";

const ARIA: &str = "alert alertdialog article banner button cell checkbox columnheader combobox complementary \
    contentinfo dialog figure form generic grid gridcell group heading iframe img link list listbox listitem main \
    menu menubar menuitem menuitemcheckbox menuitemradio navigation option paragraph progressbar radio radiogroup \
    region row rowheader search searchbox slider spinbutton status switch tab table tablist tabpanel textbox \
    toolbar tooltip tree treegrid treeitem";

pub fn is_known(role: &str) -> bool {
    role == "field"
        || OWN.contains(&role)
        || TEXT_ENTRY_WORDS.contains(&role)
        || ARIA.split(' ').any(|known| known == role)
}

/// Whether a target that asks for `asked` means an element printed as `shown`, whose ARIA role is `aria`.
pub(crate) fn answers_to(asked: &str, shown: &str, aria: &str, takes_text: bool) -> bool {
    let asks_for_text_entry = asked == "input" || asked == "textbox" || TEXT_ENTRY_WORDS.contains(&asked);
    asked == shown
        || asked == aria
        || (asks_for_text_entry && takes_text)
        || (asked == "field" && (takes_text || FIELDS.split(' ').any(|field| field == shown)))
        || (asked == "select" && matches!(shown, "combobox" | "listbox"))
}
