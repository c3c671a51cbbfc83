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

#[test]
fn an_edit_to_a_content_file_is_a_change_whatever_its_extension() {
    for name in ["items.jsonc", "items.txt"] {
        let folder = tempfile::tempdir().unwrap();
        let file = folder.path().join("base/content").join(name);
        std::fs::create_dir_all(file.parent().unwrap()).unwrap();
        std::fs::write(folder.path().join("base/info.json"), crate::INFO).unwrap();
        std::fs::write(&file, r#"{"item": {"a": {"size": 1}}}"#).unwrap();
        let loader =
            anno::mods::Loader::<crate::Data>::new().source(anno::mods::Source::all_in(folder.path()));
        let loader = loader.content(anno::mods::Content::new(["content/*"]));
        let (mut watcher, mut loaded) = (loader.watch().unwrap(), loader.load().unwrap());

        std::fs::write(&file, r#"{"item": {"a": {"size": 2}}}"#).unwrap();
        let mut waits = (0..3000).inspect(|_| std::thread::sleep(std::time::Duration::from_millis(10)));
        assert!(waits.any(|_| watcher.changed()), "{name}");
        assert_eq!(loader.reload(&mut loaded).unwrap()[0].to_string(), "item.a.size: 1 -> 2");
    }
}
