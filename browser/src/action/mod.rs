//! The commands. Each has its arguments, facts and code in one file here, and a line in `facts/list.rs`.
//! The grammar, help, tool descriptions and reference derive from those.

mod capture;
mod check;
mod click;
mod collect;
mod cookies;
mod dialog;
mod download;
mod drag;
mod each;
mod edit;
mod emulate;
mod evaluate;
mod fill;
mod find;
mod get;
mod go;
mod handover;
mod history;
mod hover;
mod inspect;
mod is;
mod key;
mod pdf;
mod permit;
mod screenshot;
mod scroll;
mod select;
mod snapshot;
mod state;
mod stored;
mod tab;
mod text;
mod upload;
mod wait;
mod window;
mod workflow;

use serde::{Deserialize, Serialize};

pub use crate::facts::{
    At, Button, Chord, Effect, Facts, Modifier, Needs, On, Part, Pointing, Time, WhileReleased,
    parse_duration, parse_setting,
};
use crate::{
    Result, Target,
    facts::{Arguments, Declared, Operand, list::commands},
    stage::{Act, Approved, Output},
};

/// What the file of a command starts with.
mod prelude {
    pub(super) use clap::Args;
    pub(super) use serde::{Deserialize, Serialize};
    pub(super) use serde_json::{Value, json};

    pub(super) use super::Command;
    pub(super) use crate::{
        Code, Error, Result, Target,
        facts::{Arguments, Effect::*, Facts, Needs::*, On, Operand, Part, Time::*, WhileReleased::*},
        stage::{Act, CanBrowse, CanInput, CanRead, Found, Output},
    };
}

/// A command that takes the arguments `A`. The doc comments of their fields are its help.
trait Command<A: Arguments = Self>: Sized {
    /// What its code can do: print the page (`CanRead`), send input (`CanInput`), or have tabs and windows (`CanBrowse`).
    type Reach;
    /// Its line in the help.
    const ABOUT: &str;
    const FACTS: Facts;

    /// For a command whose facts depend on its arguments.
    fn facts(_: &A) -> Facts {
        Self::FACTS
    }

    async fn run(arguments: &A, act: Act<'_, Self::Reach>) -> Result<Output>;
}

macro_rules! action {
    // A variant as a pattern, and what that binds. A variant without arguments has `()`.
    (@pattern $variant:ident $bound:ident $args:ty) => { Action::$variant($bound) };
    (@pattern $variant:ident $bound:ident) => { Action::$variant };
    (@bound $bound:expr, $none:expr, $args:ty) => { $bound };
    (@bound $bound:expr, $none:expr,) => { $none };

    ($($group:ident { $($name:literal $(| $alias:literal)* => $variant:ident $(($args:ty))? in $file:ident,)* })*) => {
        $($(#[allow(unused_imports)] pub use $file::*;)*)*

        #[derive(Clone, Debug, PartialEq, Serialize, Deserialize, clap::Subcommand)]
        #[command(defer = true)]
        #[serde(remote = "Self")]
        pub enum Action {$($(
            #[serde(rename = $name)]
            #[command(name = $name, about = $file::$variant::ABOUT $(, visible_alias = $alias)*)]
            $variant $(($args))?,
        )*)*}

        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Group { $($group),* }

        /// Each group's commands, in the order that help lists them.
        pub const GROUPS: [(Group, &[&str]); [$(Group::$group),*].len()] = [$((Group::$group, &[$($name),*])),*];

        /// The facts of the command with this name, before its arguments refine them.
        pub fn facts_of(name: &str) -> Option<Facts> {
            match name {
                $($($name => Some($file::$variant::FACTS),)*)*
                _ => None,
            }
        }

        impl Action {
            fn listed_name(&self) -> &'static str {
                match self { $($(Action::$variant { .. } => $name,)*)* }
            }

            pub fn facts(&self) -> Facts {
                match self {$($(
                    action!(@pattern $variant args $($args)?) => $file::$variant::facts(action!(@bound args, &(), $($args)?)),
                )*)*}
            }

            pub(crate) async fn run(&self, step: Approved<'_>) -> Result<Output> {
                match self {$($(
                    action!(@pattern $variant args $($args)?) => {
                        Box::pin($file::$variant::run(action!(@bound args, &(), $($args)?), step.act().await)).await
                    }
                )*)*}
            }
        }

        impl Arguments for Action {
            fn operands(&mut self) -> Vec<Operand<'_>> {
                match self {$($(
                    action!(@pattern $variant args $($args)?) => action!(@bound args.operands(), Vec::new(), $($args)?),
                )*)*}
            }
        }
    };
}
commands!(action);

impl Action {
    /// The command's name, such as `screenshot-region`.
    pub fn name(&self) -> String {
        self.listed_name().to_owned()
    }

    pub fn only_reads(&self) -> bool {
        self.facts().only_reads()
    }

    pub fn writes_file(&self) -> bool {
        self.clone().operands().iter().any(|operand| matches!(operand, Operand::WrittenFile(_)))
    }

    /// The elements that the action names, in the order written.
    pub fn targets_mut(&mut self) -> Vec<&mut Target> {
        self.operands().into_iter().filter_map(|operand| Some(operand.into_target()?.0)).collect()
    }

    pub fn targets(&self) -> Vec<Target> {
        self.clone().targets_mut().into_iter().map(|target| target.clone()).collect()
    }

    /// Whether it has steps, rows or values that the log leaves out.
    pub fn holds_unlogged(&self) -> bool {
        self.clone().operands().iter().any(|it| matches!(it, Operand::Steps(_) | Operand::WrittenRows(_)))
    }

    /// The file of rows that it reads, if any.
    pub fn rows_file_mut(&mut self) -> Option<&mut std::path::PathBuf> {
        self.operands()
            .into_iter()
            .find_map(|it| if let Operand::Rows(file) = it { Some(file) } else { None })
    }

    /// Its arguments that are free text.
    pub fn texts_mut(&mut self) -> Vec<&mut String> {
        self.operands().into_iter().filter_map(Operand::into_text).collect()
    }

    /// Each target, with its `--in` if it can have one.
    pub fn targets_and_rows_mut(&mut self) -> Vec<(&mut Target, Option<&mut Option<String>>)> {
        self.operands().into_iter().filter_map(Operand::into_target).collect()
    }

    /// The `--at` or `--to` of each target, for the commands that take a place in an element.
    pub fn places_mut(&mut self) -> Vec<&mut Option<At>> {
        match self {
            Action::Click(Click { pointing, .. })
            | Action::Dblclick(Pointer { pointing, .. })
            | Action::Hover(Pointer { pointing, .. }) => vec![&mut pointing.at],
            Action::Drag(drag) => vec![&mut drag.pointing.at, &mut drag.to],
            _ => Vec::new(),
        }
    }
}

impl Declared for Action {
    fn name(&self) -> &'static str {
        self.listed_name()
    }

    fn facts(&self) -> Facts {
        self.facts()
    }

    fn boxed(&self) -> Box<dyn Declared> {
        Box::new(self.clone())
    }

    fn to_json(&self) -> serde_json::Value {
        serde_json::to_value(self).unwrap_or_default()
    }
}

#[cfg(test)]
mod tests {
    use clap::Subcommand;

    use super::*;

    #[test]
    fn the_grammar_is_sound() {
        Action::augment_subcommands(clap::Command::new("eref")).debug_assert();
    }
}
