//! An X display, and the eyes and hands of a person at it.

use std::{fs, process::Command};

use tempfile::TempDir;

use crate::support::{Running, wait_until};

pub const OVERLAY: u32 = 0x7c3aed;

pub struct Screen {
    pub display: String,
    _manager: Option<Running>,
    _server: Running,
    folder: TempDir,
}

impl Screen {
    pub fn bare() -> Self {
        let folder = TempDir::new().unwrap();
        let mut command = Command::new("Xvfb");
        command.args([
            "-displayfd",
            "1",
            "-nolisten",
            "tcp",
            "-noreset",
            "-screen",
            "0",
            "1400x1000x24",
            "-fbdir",
        ]);
        let server = Running::start(command.arg(folder.path()));
        Self { display: format!(":{}", server.line()), _manager: None, _server: server, folder }
    }

    pub fn managed() -> Self {
        let screen = Self::bare();
        let manager = Running::start(Command::new("openbox").env("DISPLAY", &screen.display));
        wait_until("the window manager runs", || screen.xdotool(&["get_num_desktops"]));
        Self { _manager: Some(manager), ..screen }
    }

    pub fn xdotool(&self, args: &[&str]) -> bool {
        Command::new("xdotool").env("DISPLAY", &self.display).args(args).output().unwrap().status.success()
    }

    /// Whether more than a speck of the screen has this colour.
    pub fn shows(&self, colour: u32) -> bool {
        let dump = fs::read(self.folder.path().join("Xvfb_screen0")).unwrap();
        let pixels = dump.rchunks_exact(4).map(|pixel| u32::from_ne_bytes(pixel.try_into().unwrap()));
        pixels.filter(|pixel| pixel & 0xff_ffff == colour).nth(2000).is_some()
    }
}
