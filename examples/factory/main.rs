//! A small factory game's data, and the command line that its modders use.
//!
//! ```text
//! cargo run --example factory
//! cargo run --example factory -- check --mods examples/factory/mods
//! cargo run --example factory -- check --mods examples/factory/broken-mods
//! ```

mod game;

fn main() -> std::process::ExitCode {
    anno::mods::cli::run("factory", game::loader())
}
