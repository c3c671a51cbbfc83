//! A load with a cache gives what a load without one gives, whatever has changed in between.

use std::fmt::Debug;
use std::fs;
use std::path::PathBuf;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};

use anno::mods::{AssetPath, Content, Loader, Source};
use anno::{Options, Prototypes, Reflect, Value};
use indexmap::{IndexMap, IndexSet};
use tempfile::TempDir;

use crate::{Data, INFO};

/// A folder of mods, and a place for the cache.
struct Game(TempDir);

impl Game {
    fn new(data: &str) -> Self {
        let game = Self(tempfile::tempdir().unwrap());
        game.write("base/info.json", INFO);
        game.write("base/data.lua", data);
        game
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join("mods").join(name)
    }

    fn cache(&self) -> PathBuf {
        self.0.path().join("caches/mods.bin")
    }

    /// A file that exists keeps its time of change.
    fn write(&self, name: &str, text: &str) {
        let path = self.path(name);
        let time = fs::metadata(&path).and_then(|before| before.modified());
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, text).unwrap();
        if let Ok(time) = time {
            fs::File::options().write(true).open(path).unwrap().set_modified(time).unwrap();
        }
    }

    fn loader<T>(&self) -> Loader<T> {
        Loader::new().source(Source::all_in(self.path("")))
    }

    /// Checks that the first load runs the scripts, that the second does not, and that both are as one with no
    /// cache. Gives the data as JSON.
    #[track_caller]
    fn rebuilds<T: Reflect + Send + Debug>(&self, loader: &Loader<T>) -> String {
        let plain = loader.load().unwrap();
        for is_from_cache in [false, true] {
            let loaded = loader.clone().cache(self.cache(), "1").load().unwrap();
            assert_eq!(loaded.is_from_cache(), is_from_cache, "{}", loaded.warnings);
            assert_eq!(format!("{:?}", loaded.data), format!("{:?}", plain.data));
            assert_eq!(loaded.warnings, plain.warnings);
        }
        anno::json::to_string(&plain.data).unwrap()
    }

    #[track_caller]
    fn rebuilds_to_size(&self, loader: &Loader<Data>, size: u8) {
        assert_eq!(self.rebuilds(loader), format!(r#"{{"item":{{"a":{{"size":{size}}}}}}}"#));
    }
}

#[test]
fn no_script_runs_and_references_are_linked() {
    let game = Game::new("ran() data.item.a = {size = 3} data.item.b = {made_of = 'a'}");
    let runs = Arc::new(AtomicUsize::new(0));
    let counter = runs.clone();
    let loader = game.loader::<Data>().cache(game.cache(), "1").setup(move |lua| {
        let counter = counter.clone();
        let ran = lua.create_function(move |_, ()| Ok(counter.fetch_add(1, Ordering::Relaxed)))?;
        lua.globals().set("ran", ran)
    });
    loader.load().unwrap();
    let items = loader.load().unwrap().data.item;
    assert_eq!(items[items["b"].made_of.as_ref().unwrap()].size, 3);
    assert_eq!(runs.load(Ordering::Relaxed), 1);

    assert!(!loader.cache(game.cache(), "2").load().unwrap().is_from_cache());
    assert_eq!(runs.load(Ordering::Relaxed), 2);
}

#[test]
fn a_file_that_was_read_or_looked_for_makes_it_stale() {
    let game =
        Game::new("local ok, size = pcall(require, 'si' .. 'ze') data.item.a = {size = ok and size or 1}");
    let library = game.0.path().join("library");
    fs::create_dir(&library).unwrap();
    let loader = game.loader().library(&library).content(Content::new(["content/*.json"]));
    game.rebuilds_to_size(&loader, 1);

    fs::write(library.join("size.lua"), "return 2").unwrap();
    game.rebuilds_to_size(&loader, 2);
    for (file, text, size) in [
        ("base/size.lua", "return 3", 3),
        ("base/size.lua", "return 4", 4),
        ("base/data-updates.lua", "data.item.a.size = 5", 5),
        ("base/data-updates.lua", "data.item.a.size = #mods.base", 5),
        ("base/info.json", r#"{"name": "base", "version": "10.0.0"}"#, 6),
        ("more/info.json", r#"{"name": "more", "version": "1.0.0"}"#, 6),
        ("base/data-updates.lua", "", 4),
        ("more/content/a.json", r#"{"item": {"a": {"size": 7}}}"#, 7),
        ("more/content/a.json", r#"{"item": {"a": {"size": 8}}}"#, 8),
        ("mod-list.json", r#"{"mods": [{"name": "more", "enabled": false}]}"#, 4),
    ] {
        game.write(file, text);
        game.rebuilds_to_size(&loader, size);
    }
    fs::remove_file(game.path("base/size.lua")).unwrap();
    game.rebuilds_to_size(&loader, 2);
}

#[test]
fn the_order_of_mods_makes_it_stale() {
    let game = Game::new("data.item.a = {size = 1}");
    game.write("more/info.json", r#"{"name": "more", "version": "1.0.0"}"#);
    game.write("more/data.lua", "data.item.a = {size = 2}");
    game.rebuilds_to_size(&game.loader(), 2);
    game.rebuilds_to_size(&game.loader().first(["more"]), 1);
}

#[test]
fn only_a_startup_setting_makes_it_stale() {
    let game = Game::new("data.item.a = {size = settings.startup.size.value}");
    game.write(
        "base/settings.lua",
        "data['int-setting'].size = {default_value = 1}
         data['int-setting'].pace = {default_value = 1, setting_type = 'runtime-global'}",
    );
    let loader = game.loader().settings(true);
    game.rebuilds_to_size(&loader, 1);
    let loaded = loader.clone().set("pace", 9).cache(game.cache(), "1").load().unwrap();
    assert!(loaded.is_from_cache());
    assert_eq!(loaded.settings.get("pace").unwrap().value, Value::Int(9));
    game.rebuilds_to_size(&loader.set("size", 2), 2);
}

#[test]
fn the_loaders_options_make_it_stale() {
    let game = Game::new("data.item.a = {size = extra or defines.size}");
    game.write("base/last.lua", "data.item.a = {size = 5}");
    let loader = game.loader().define("size", 1);
    game.rebuilds_to_size(&loader, 1);
    game.rebuilds_to_size(&loader.clone().define("size", 2), 2);
    game.rebuilds_to_size(&loader.clone().prelude("extra = 3"), 3);
    game.rebuilds_to_size(&loader.clone().prelude("extra = 4"), 4);
    game.rebuilds_to_size(&loader.clone().stages(["last.lua"]), 5);
    game.rebuilds_to_size(&loader, 1);
    assert!(loader.cache(game.cache(), "1").read_options(Options::new().max_values(1)).load().is_err());
}

/// Each pair of types has one name and one written form, so that only their rules tell them apart.
#[test]
fn a_change_to_the_types_makes_it_stale() {
    let game = Game::new("data.item.a = {old_size = 9}");
    macro_rules! load_with {
        ($($field:tt)*) => {{
            #[derive(Debug, Reflect)]
            #[anno(allow_unknown)]
            struct Item { $($field)* }
            #[derive(Debug, Reflect)]
            struct Data { item: Prototypes<Item> }
            game.rebuilds(&game.loader::<Data>())
        }};
    }
    assert!(load_with!(#[anno(default = 1)] size: u8).contains(":1"));
    assert!(load_with!(#[anno(default = 2)] size: u8).contains(":2"));
    assert!(load_with!(#[anno(default = 2, alias = "old_size")] size: u8).contains(":9"));
    assert!(load_with!(#[anno(default = 2, alias = "old_size")] size: u16).contains(":9"));
}

#[test]
fn a_damaged_file_is_replaced() {
    let game = Game::new("data.item.a = {size = 7}");
    let loader = game.loader::<Data>().cache(game.cache(), "1");
    loader.load().unwrap();
    let whole = fs::read(game.cache()).unwrap();
    let flipped = |at: usize| {
        let mut bytes = whole.clone();
        bytes[at] ^= 1;
        bytes
    };
    // The data is last, and the binary format would read these as other values.
    let places = (0..whole.len()).step_by(37).chain(whole.len() - 4..whole.len());
    let cut = [0, 1, 16, 24, whole.len() - 1].map(|len| whole[..len].to_vec());
    for damaged in places.map(flipped).chain(cut).chain([[&whole[..], b"\n"].concat(), vec![0; whole.len()]])
    {
        fs::write(game.cache(), damaged).unwrap();
        let loaded = loader.load().unwrap();
        assert!(!loaded.is_from_cache() && loaded.warnings.is_empty());
        assert_eq!(loaded.data.item["a"].size, 7);
        assert_eq!(fs::read(game.cache()).unwrap(), whole);
    }
}

#[test]
fn a_file_that_cannot_be_written_gives_a_note() {
    let game = Game::new("data.item.a = {size = 7}");
    fs::create_dir_all(game.cache()).unwrap();
    let loaded = game.loader::<Data>().deny_warnings(true).cache(game.cache(), "1").load().unwrap();
    assert_eq!(loaded.data.item["a"].size, 7);
    assert!(loaded.warnings.to_string().contains("mods.bin` is not written"), "{}", loaded.warnings);
}

#[test]
fn a_bad_load_is_reported_and_leaves_the_file_alone() {
    let game = Game::new("data.item.a = {size = 7}");
    game.rebuilds_to_size(&game.loader(), 7);
    let cached = game.loader::<Data>().cache(game.cache(), "1");
    game.write("base/data.lua", "data.item.a = {size = 'x'}");
    assert_eq!(cached.load().unwrap_err(), game.loader::<Data>().load().unwrap_err());
    game.write("base/data.lua", "data.item.a = {size = 7}");
    assert!(cached.load().unwrap().is_from_cache());
}

#[test]
fn warnings_keep_their_lines_and_prints_are_repeated() {
    let game = Game::new("print('hello')\ndata.item.a = {sise = 7}");
    let prints = Arc::new(Mutex::new(Vec::new()));
    let kept = prints.clone();
    let loader = game.loader::<Data>().locate_warnings(true);
    let loader = loader.on_print(move |name, text| kept.lock().unwrap().push(format!("{name}: {text}")));
    game.rebuilds(&loader);
    assert_eq!(*prints.lock().unwrap(), ["base: hello"; 3]);
    let loader = loader.cache(game.cache(), "1");
    assert!(loader.load().unwrap().warnings.to_string().contains("data.lua:2"));
    assert!(loader.deny_warnings(true).load().is_err());
}

#[test]
fn rules_and_files_are_checked_again() {
    #[derive(Debug, Reflect)]
    struct Art {
        icon: Prototypes<AssetPath>,
    }

    let game = Game::new("data.icon.a = '__base__/a.png'");
    game.write("base/a.png", "first");
    game.rebuilds(&game.loader::<Art>());
    let loader = game.loader::<Art>().cache(game.cache(), "1");
    game.write("base/a.png", "second");
    let loaded = loader.load().unwrap();
    assert!(loaded.is_from_cache());
    assert_eq!(loaded.read(&loaded.data.icon["a"]).unwrap(), b"second");

    let strict = loader.clone().rule(|_, findings| findings.error(["icon", "a"], "too ugly"));
    assert!(strict.load().unwrap_err().to_string().contains("too ugly"));
    fs::remove_file(game.path("base/a.png")).unwrap();
    assert!(loader.load().is_err());
}

#[test]
fn values_come_back_exactly() {
    #[derive(Debug, Reflect)]
    #[anno(untagged)]
    enum Number {
        Whole(u8),
        Real(f64),
    }

    #[derive(Debug, Reflect)]
    struct Odd {
        set: IndexSet<String>,
        map: IndexMap<u8, f32>,
        numbers: Vec<Number>,
        free: Value,
    }

    #[derive(Debug, Reflect)]
    struct Odds {
        odd: Prototypes<Odd>,
    }

    let game = Game::new(
        "data.odd.a = {set = {'z', 'a', 'm'}, map = {[9] = -0.0, [2] = 0.1}, numbers = {1, 1.5, 300},
           free = {1, 1.0, '1', {}, {[5] = true}, 1e300}}",
    );
    game.rebuilds(&game.loader::<Odds>());
}
