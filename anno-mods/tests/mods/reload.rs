//! Hot reload.

use std::fs;
use std::time::{Duration, Instant};

use anno::mods::{Loader, Source};

use crate::{Data, INFO};

#[test]
fn a_reload_swaps_good_data_in_and_references_follow_their_names() {
    let folder = tempfile::tempdir().unwrap();
    let save = |source: &str| fs::write(folder.path().join("data.lua"), source).unwrap();
    fs::write(folder.path().join("info.json"), INFO).unwrap();
    save("data.item.b = {size = 1} data.item.c = {made_of = 'b'}");

    let loader = Loader::<Data>::new().source(Source::path(folder.path()));
    let mut watcher = loader.watch().unwrap();
    let mut loaded = loader.load().unwrap();
    let held = loaded.data.item["c"].made_of.clone().unwrap();
    let mut reload = |source: &str, loaded: &mut _| {
        save(source);
        let start = Instant::now();
        while !watcher.changed() {
            assert!(start.elapsed() < Duration::from_secs(30), "no change was noticed");
            std::thread::sleep(Duration::from_millis(10));
        }
        loader.reload(loaded)
    };

    let report = reload("data.item.b = {size = 'big'}", &mut loaded).unwrap_err();
    assert_eq!((report.error_count(), loaded.data.item[&held].size), (1, 1));

    // `a` takes the index that `b` had.
    let differences = reload("data.item.a = {size = 9} data.item.b = {size = 2}", &mut loaded).unwrap();
    let paths: Vec<_> = differences.iter().map(|difference| difference.path().to_string()).collect();
    assert_eq!(paths, ["item.a", "item.b.size", "item.c"]);
    assert_eq!(loaded.data.item[&held].size, 2);

    reload("data.item.a = {size = 9}", &mut loaded).unwrap();
    assert!(loaded.data.item.try_get(&held).unwrap_err().to_string().contains("\"b\""));
}
