//! What the host can set.

use std::sync::atomic::{AtomicU8, Ordering};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use anno::lua::mlua::{self, Value};
use anno::mods::Loader;
use anno::{Options, Prototypes, Reflect};

use crate::{Data, base, loader};

fn size(loader: Loader<Data>) -> u8 {
    loader.load().unwrap().data.item["a"].size
}

#[test]
fn stages() {
    let files = [
        ("settings.lua", "size = 1"),
        ("data.lua", "error('no stage')"),
        ("items.lua", "data.item.a = {size = size}"),
    ];
    assert_eq!(size(Loader::new().source(base(&files)).stages(["settings.lua", "items.lua"])), 1);
}

#[test]
fn functions_defines_and_a_prelude() {
    let loader = loader("item('a', double(defines.sizes.small.one))")
        .define("sizes.small.one", 3)
        .setup(|lua| lua.globals().set("double", lua.create_function(|_, number: u8| Ok(number * 2))?))
        .prelude("function item(name, size) data.item[name] = {size = size} end");
    assert_eq!(size(loader), 6);
}

#[test]
fn a_prototype_that_the_host_files_still_has_its_lines() {
    let loader = loader("add{\n size = 'x'}").prelude("function add(item) data.item.a = item end");
    let report = loader.load().unwrap_err();
    assert_eq!(report.iter().next().unwrap().location().unwrap().to_string(), "__base__/data.lua:2");
}

#[test]
fn an_error_in_a_host_function_has_the_line_of_the_call() {
    let refuse = |_: &mlua::Lua, ()| Err::<(), _>(mlua::Error::runtime("refused"));
    let report = loader("\nf()")
        .setup(move |lua| lua.globals().set("f", lua.create_function(refuse)?))
        .load()
        .unwrap_err();
    let error = report.iter().next().unwrap();
    assert_eq!(
        (error.message(), error.location().unwrap().to_string().as_str()),
        ("refused", "__base__/data.lua:2")
    );
}

#[test]
fn a_broken_set_up_is_blamed_on_the_game() {
    for loader in [loader("").prelude("error('x')"), loader("").define("a", 1).define("a.b", 2)] {
        assert!(loader.load().unwrap_err().to_string().contains("the game's set-up failed"));
    }
}

#[test]
#[should_panic = "a bug in the game"]
fn a_panic_in_the_host_reaches_the_caller() {
    let bug = |_: &mlua::Lua, ()| -> mlua::Result<()> { panic!("a bug in the game") };
    _ = loader("pcall(f)").setup(move |lua| lua.globals().set("f", lua.create_function(bug)?)).load();
}

#[test]
fn libraries_come_after_the_mod_and_before_the_fallback() {
    let library = tempfile::tempdir().unwrap();
    for (name, source) in
        [("mine.lua", "return 100"), ("shared.lua", "return require('beside')"), ("beside.lua", "return 2")]
    {
        std::fs::write(library.path().join(name), source).unwrap();
    }
    let data = "assert(not pcall(require, 'unknown') and not pcall(require, '../made'))
                data.item.a = {size = require('mine') + require('shared') + require('__graphics__/made')}";
    let loader = Loader::new()
        .source(base(&[("data.lua", data), ("mine.lua", "return 1")]))
        .library(library.path())
        .require_fallback(|_, name| Ok((name != "unknown").then_some(Value::Integer(4))));
    assert_eq!(size(loader), 7);
}

#[test]
fn the_root_may_be_elsewhere_and_a_mod_may_build_it() {
    assert_eq!(
        size(
            loader("data:extend{{type = 'item', name = 'a', size = 1}} data.raw.item.a.size = 2")
                .root("data.raw")
        ),
        2
    );
    let own = "data = {raw = {}, is_demo = false}\ndata.raw.item = {a = {\nsize = SIZE}}";
    assert_eq!(size(loader(own).root("data.raw").prelude("SIZE = 3")), 3);
    let report = loader(own).root("data.raw").prelude("SIZE = -1").load().unwrap_err();
    assert!(report.to_string().contains("__base__/data.lua:3"), "{report}");
}

#[test]
fn a_type_that_declares_type_or_name_receives_them() {
    #[derive(Debug, PartialEq, Reflect)]
    #[anno(tag = "type", rename_all = "snake_case")]
    enum Thing {
        Thing { name: String },
    }
    #[derive(Reflect)]
    struct Things {
        thing: Prototypes<Thing>,
    }
    let source = base(&[("data.lua", "data:extend{{type = 'thing', name = 'a'}}")]);
    let loaded = Loader::<Things>::new().source(source).deny_warnings(true).load().unwrap();
    assert_eq!(loaded.data.thing["a"], Thing::Thing { name: "a".into() });
}

/// A loader whose scripts see how often they have run as `ATTEMPT`, which no host should do.
fn counting(data: &'static str) -> (Loader<Data>, Arc<AtomicU8>) {
    let attempts = Arc::new(AtomicU8::new(0));
    let counter = attempts.clone();
    (
        loader(data)
            .setup(move |lua| lua.globals().set("ATTEMPT", counter.fetch_add(1, Ordering::Relaxed) + 1)),
        attempts,
    )
}

#[test]
fn warnings_run_the_scripts_again_only_on_request() {
    for (data, locate, runs) in
        [("", true, 1), ("data.item.a = {x = 1}", false, 1), ("data.item.a = {x = 1}", true, 2)]
    {
        let (loader, attempts) = counting(data);
        let warnings = loader.locate_warnings(locate).load().unwrap().warnings;
        assert_eq!(attempts.load(Ordering::Relaxed), runs);
        assert_eq!(warnings.iter().any(|warning| warning.location().is_some()), runs == 2);
    }
}

#[test]
fn a_replay_that_diverges_or_runs_long_reports_without_lines() {
    for (data, reason) in [
        ("data.item.a = {size = -ATTEMPT}", "another result"),
        ("data.item.a = {size = -1} while ATTEMPT == 2 do end", "time limit"),
    ] {
        let report = counting(data).0.time_limit(Duration::from_secs(1)).load().unwrap_err();
        let error = report.iter().next().unwrap();
        assert!(error.message().contains("-1") && error.location().is_none(), "{report}");
        assert!(report.to_string().contains(reason), "{report}");
    }
}

#[test]
fn a_loop_that_is_stopped_gives_back_its_state_after_showing_progress() {
    let (held, activities) = (Arc::new(()), Arc::new(Mutex::new(Vec::new())));
    let (in_lua, seen) = (held.clone(), activities.clone());
    let loader = loader("while true do pcall(function() while true do end end) end")
        .time_limit(Duration::from_secs(1))
        .setup(move |lua| {
            lua.set_app_data(in_lua.clone());
            Ok(())
        })
        .on_progress(move |progress| seen.lock().unwrap().push(progress.activity.clone()));
    assert!(loader.load().unwrap_err().to_string().contains("time limit"));
    drop(loader);
    assert!(activities.lock().unwrap().contains(&"running __base__/data.lua".to_owned()));
    // On a busy machine the thread may end just after the load has given up on it.
    let is_freed = |_| {
        std::thread::sleep(Duration::from_millis(10));
        Arc::strong_count(&held) == 1
    };
    assert!((0..1000).any(is_freed));
}

#[test]
fn prints_and_read_limits_are_the_hosts() {
    let printed = Arc::new(Mutex::new(String::new()));
    let sink = printed.clone();
    let loader = loader("print(1, nil) for i = 1, 100 do data.item['i' .. i] = {} end")
        .on_print(move |name, text| *sink.lock().unwrap() += &format!("{name}: {text}"))
        .read_options(Options::new().max_values(50));
    assert!(loader.load().unwrap_err().to_string().contains("max_values"));
    assert_eq!(*printed.lock().unwrap(), "base: 1\tnil");
}

#[test]
fn large_data_past_a_readers_limit_is_reported_without_a_replay() {
    let report = |script| {
        let loader = loader(script).memory_limit(16 << 20).read_options(Options::new().max_values(2));
        loader.load().unwrap_err().to_string()
    };
    let small = report("data.item.a = {size = 1}");
    assert!(small.contains("(max_values)") && small.contains("data.lua:1"), "{small}");
    let large = report("data.item.a = {size = 1} kept = ('x'):rep(5 << 20)");
    assert!(large.contains("(max_values)") && large.contains("because the data is so large"), "{large}");
}

#[test]
fn a_game_can_read_tables_raw() {
    let loader = loader("data.item.a = setmetatable({}, {__index = {size = 7}})");
    assert_eq!(size(loader.clone()), 7);
    assert_eq!(size(loader.read_options(Options::new().raw_tables(true))), 0);
}

#[test]
fn the_constants_of_define_and_of_a_prelude_both_count() {
    let game = loader("data.item.a = {size = defines.layer.ground + defines.layer.air + defines.speed}");
    let game = game.define("layer.ground", 1);
    let both = game.clone().prelude("defines = {layer = {ground = 1, air = 2}, speed = 4}");
    assert_eq!(both.load().unwrap().data.item["a"].size, 7);
    let report = game.prelude("defines = {layer = {ground = 5}}").load().unwrap_err();
    let error = report.iter().next().unwrap();
    assert!(
        error.message().starts_with("the game's set-up failed: it sets `defines.layer.ground`"),
        "{report}"
    );
    assert_eq!(error.mod_name(), None);
}
