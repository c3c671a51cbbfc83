//! `cargo bench` runs every group, and `cargo bench -- WORD` those with that word in their name.

mod backends;
mod binary;
mod calls;
mod components;
mod control_scripts;
mod endless_loops;
mod events;
mod frame;
mod large_game;
mod mods;
mod objects;
mod profile;
mod rollback;
mod saves;
mod scaling;
#[path = "../shared/mod.rs"]
#[allow(dead_code, reason = "some of it is for `stock-lua` alone")]
mod shared;
mod spawn;
mod stock;
mod tasks;
mod views;
mod world;

use shared::machine::Machine;
use shared::wide::Wide;

fn main() {
    let groups: &[(&str, fn())] = &[
        // It comes first, since memory that another group has freed would hide the peaks.
        ("saves: memory", saves::memory),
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
        ("objects", objects::run),
        ("events", events::run),
        ("tasks", tasks::run),
        ("profile", profile::run),
        ("saves: times", saves::times),
        ("rollback", rollback::run),
        ("control-scripts", control_scripts::run),
        ("endless-loops", endless_loops::run),
    ];
    for (name, run) in groups.iter().filter(|(name, _)| anno_benches::is_wanted(name)) {
        println!("\n{name}");
        run();
    }
}
