//! A clean load of 10,000 prototypes, beside the same script in bare mlua and the same read.

use std::time::Duration;

use anno::mods::{Loader, Source};
use anno_benches::{Goal, race, report, time};

use crate::shared::one_script::{Data, scripts};
use crate::stock::StockLua;

/// The names of the two peers, and what `stock-lua` calls them.
pub(crate) const BARE: [(&str, &str); 2] = [("bare mlua", "plain"), ("bare mlua at its best", "best")];

/// Times a load, and then waits. The loader closes its state on another thread, which must not slow the next round.
pub(crate) fn time_load<R>(load: impl FnOnce() -> R) -> Duration {
    let elapsed = time(load);
    std::thread::sleep(elapsed / 4);
    elapsed
}

pub(crate) fn run() {
    for (name, script) in scripts() {
        let info = r#"{"name": "base", "version": "1"}"#.to_owned();
        let loader =
            Loader::<Data>::new().source(Source::embedded([("info.json", info), ("data.lua", script)]));
        let loaded = loader.load().unwrap();
        assert!(loaded.warnings.is_empty());
        for (peer, manner) in BARE {
            let mut stock = StockLua::start(&["one-script", manner, name]);
            let result = anno::checksum::of(&loaded.data).to_string();
            let times = race(|| time_load(|| loader.load()), || stock.round(&result));
            report(name, peer, times, Goal::Within(1.2));
        }
    }
}
