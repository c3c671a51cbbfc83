//! `cargo bench` runs every group, and `cargo bench -- WORD` those with that word in their name.

mod backends;
mod binary;
mod budget;
mod calls;
mod components;
mod events;
mod frame;
mod large_game;
mod machine;
mod mods;
mod scaling;
mod spawn;
mod views;
mod wide;
mod workload;
mod world;

use machine::Machine;
use wide::Wide;

fn main() {
    let groups: &[(&str, fn())] = &[
        ("machine: lua-read", backends::lua_read::<Machine>),
        ("machine: lua-write", backends::lua_write::<Machine>),
        ("machine: json-write", backends::json_write::<Machine>),
        ("machine: json-read", backends::json_read::<Machine>),
        ("machine: checksum", backends::checksum::<Machine>),
        ("wide: lua-read", backends::lua_read::<Wide>),
        ("wide: lua-write", backends::lua_write::<Wide>),
        ("wide: json-write", backends::json_write::<Wide>),
        ("wide: json-read", backends::json_read::<Wide>),
        ("wide: checksum", backends::checksum::<Wide>),
        ("machine: binary", binary::machines),
        ("entities: binary", binary::entities),
        ("scaling", scaling::run),
        ("mods", mods::run),
        ("large-game", large_game::run),
        ("spawn", spawn::run),
        ("world", world::run),
        ("views", views::run),
        ("frame", frame::run),
        ("calls", calls::run),
        ("events", events::run),
        ("budget", budget::run),
    ];
    for (name, run) in groups.iter().filter(|(name, _)| anno_benches::is_wanted(name)) {
        println!("\n{name}");
        run();
    }
}
