//! A small factory game's data and its play, with the command line that its modders use.
//!
//! ```text
//! cargo run --example factory
//! cargo run --example factory -- check --mods examples/factory/mods
//! cargo run --example factory -- check --mods examples/factory/broken-mods
//! cargo run --example factory -- run --ticks 3600 --mods examples/factory/mods --save first.save
//! cargo run --example factory -- run --ticks 600 --mods examples/factory/mods --load first.save --check-sync
//! cargo run --example factory -- run --mods examples/factory/mods --console overclock --profile
//! cargo run --example factory -- test --mods examples/factory/mods
//! ```

mod game;
mod play;

fn main() -> std::process::ExitCode {
    anno::mods::cli::run_game::<play::Game>("factory", game::loader())
}
