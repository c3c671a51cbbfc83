//! The time limit holds even where the sandbox cannot stop a script.

use std::sync::{Arc, Barrier};
use std::time::Duration;

use anno::mods::{Loader, Source};
use anno::{Prototypes, Reflect};

#[derive(Debug, Reflect)]
struct Data {
    item: Prototypes<u8>,
}

#[test]
fn a_load_gives_up_on_a_function_of_the_games_that_does_not_return() {
    let files = [("info.json", r#"{"name": "base", "version": "1.0.0"}"#), ("data.lua", "wait()")];
    let release = Arc::new(Barrier::new(2));
    let held = release.clone();
    let loader = Loader::<Data>::new().source(Source::embedded(files)).time_limit(Duration::from_secs(1));
    let loader = loader.setup(move |lua| {
        let held = held.clone();
        lua.globals().set("wait", lua.create_function(move |_, ()| Ok(held.wait().is_leader()))?)
    });
    let report = loader.load().unwrap_err().to_string();
    assert!(report.contains("time limit of 1s") && report.contains("cannot be interrupted"), "{report}");
    release.wait();
}
