//! The files that belong to play: control scripts and migrations. This finds and checks them, and runs none.

mod migrations;
mod reach;

pub use migrations::{Migration, Renames};
pub(crate) use reach::control_scripts;
pub use reach::{misplaced_migrations, syntax_errors};

/// The script that a mod's part in play begins with.
pub const CONTROL: &str = "control.lua";
