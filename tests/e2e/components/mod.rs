//! Controls that are more than a native field: real editors, real component libraries, and small pages like them.

mod aria;
mod editors;
mod fields;
mod kits;
mod orders;

use crate::support::{Eref, Site, npm_package, play_cases, repository};

/// Opens a page of `tests/pages/components`, and gives its snapshot once it has a button.
fn open(page: &str) -> (Eref, Site, String) {
    let packages = npm_package("vue").parent().unwrap().to_owned();
    let site = Site::new().folder("/npm/", packages).folder("/pages/", repository("tests/pages/components"));
    let eref = Eref::shared();
    let steps = format!("open '{}'; wait selector button", site.url(&format!("/pages/{page}")));
    let snapshot = eref.ok(&["run", "--timeout=1m", &steps]);
    (eref, site, snapshot)
}

#[test]
fn every_widget_case_is_right() {
    play_cases("widgets");
}
