//! The files that belong to play: control scripts and migrations. This finds and checks them, and runs none.

mod migrations;
mod reach;
mod test_files;

pub use migrations::{Migration, Renames};
pub(crate) use reach::control_scripts;
pub use reach::{misplaced_migrations, syntax_errors};
pub use test_files::test_files;

pub use crate::run::CLIENT;

/// The script that a mod's part in play begins with.
pub const CONTROL: &str = "control.lua";
