//! The files that belong to play: control scripts and migrations. This finds and checks them, and runs none.

mod migrations;
mod reach;
mod test_files;

pub use migrations::{Migration, Renames};
pub(crate) use reach::control_scripts;
pub use reach::{misplaced_migrations, syntax_errors};
pub use test_files::test_files;

pub use crate::run::CLIENT;
use crate::run::{CLIENT_FOLDER, Plan, Script};

/// The script that a mod's part in play begins with.
pub const CONTROL: &str = "control.lua";

/// Whether a file is a mod's `client.lua`, or in the folder `client` of a mod that has one. Peers may differ in those.
pub fn is_for_client(plan: &Plan, Script { package, path }: &Script) -> bool {
    (path == CLIENT || path.starts_with(CLIENT_FOLDER)) && plan.set.packages[*package].files.has(CLIENT)
}
