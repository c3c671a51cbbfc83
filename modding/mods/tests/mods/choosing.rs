//! Listing, choosing and ordering mods.

use std::fs;

use anno::mods::{Description, Loader, ModOrder, Source};

use crate::Data;

fn named(name: &str, dependencies: &[&str]) -> Source {
    let script = [("data.lua", "assert(not never)")];
    Source::embedded(script)
        .described(Description::new(name).version("1").dependencies(dependencies.to_vec()))
}

fn order(loader: &Loader<Data>) -> String {
    loader.load().unwrap().mods.iter().map(|found| found.name()).collect::<Vec<_>>().join(" ")
}

#[test]
fn factorios_order_is_a_choice() {
    let mods = [
        named("pack10", &[]),
        named("pack2", &[]),
        named("Zoo", &[]),
        named("a", &["Zoo"]),
        named("Q", &["a"]),
    ];
    let loader = mods.into_iter().fold(Loader::new(), Loader::source);
    assert_eq!(order(&loader), "Zoo a Q pack10 pack2");
    assert_eq!(order(&loader.clone().order(ModOrder::Factorio)), "pack2 pack10 Zoo a Q");
    assert_eq!(
        order(&loader.clone().first(["pack10", "Zoo"]).order(ModOrder::Factorio)),
        "pack10 Zoo pack2 a Q"
    );
    assert!(loader.clone().first(["a"]).load().unwrap_err().to_string().contains("depends on `Zoo`"));
    assert!(loader.first(["core"]).load().unwrap_err().to_string().contains("own mod `core` is missing"));
}

#[test]
fn only_the_games_own_mod_needs_no_version() {
    let loader = Loader::<Data>::new()
        .source(Source::embedded([("info.json", r#"{"name": "core"}"#)]))
        .source(named("base", &[]));
    assert!(loader.load().unwrap_err().to_string().contains("has no version"));
    assert_eq!(order(&loader.first(["core"])), "core base");
}

#[test]
fn a_game_lists_broken_mods_with_their_reasons_and_leaves_them_out() {
    let folder = tempfile::tempdir().unwrap();
    for (path, text) in [
        ("fine/info.json", r#"{"name": "fine", "version": "1"}"#),
        ("needy/info.json", r#"{"name": "needy", "version": "1", "dependencies": ["absent"]}"#),
        ("off/info.json", r#"{"name": "off", "version": "1"}"#),
        ("off/data.lua", "error('it ran')"),
        ("torn_1.2.0.zip", "<html>"),
        ("mod-list.json", r#"{"mods": [{"name": "off", "enabled": false}]}"#),
    ] {
        let path = folder.path().join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }
    let loader = Loader::<Data>::new().source(Source::all_in(folder.path()));
    let installed = loader.clone().setup(|_| panic!("nothing may run")).installed().unwrap();
    let rows = installed
        .iter()
        .map(|it| (it.name(), it.is_enabled(), it.info().is_some(), it.problems().error_count()));
    assert_eq!(
        rows.collect::<Vec<_>>(),
        [
            ("fine", true, true, 0),
            ("needy", true, true, 1),
            ("off", false, true, 0),
            ("torn", true, false, 1)
        ]
    );
    assert!(installed[3].problems().to_string().contains("as a zip file") && loader.load().is_err());
    assert_eq!(order(&loader.choose(|found| found.info().is_some() && found.name() != "needy")), "fine");
}

#[test]
fn a_games_own_description_file_has_lines_too() {
    let loader = Loader::<Data>::new().describe_with("about.json", |bytes| {
        Ok(Description::new(anno::json::from_slice::<Vec<String>>(bytes)?.pop().ok_or("it is empty")?))
    });
    let report = |text| {
        loader.clone().source(Source::embedded([("about.json", text)])).load().unwrap_err().to_string()
    };
    assert!(report("[\n7]").contains("about.json:2"));
    assert!(report("[]").contains("it is empty"));
}

#[test]
fn base_runs_first_in_a_game_that_does_not_say_so() {
    for (info, order) in [
        (r#"{"name": "awesome", "version": "1", "dependencies": []}"#, anno::mods::ModOrder::ByName),
        (r#"{"name": "awesome", "version": "1", "dependencies": ["? other"]}"#, anno::mods::ModOrder::ByName),
        (r#"{"name": "awesome", "version": "1", "dependencies": []}"#, anno::mods::ModOrder::Factorio),
    ] {
        let awesome = Source::embedded([("info.json", info), ("data.lua", "data.item.a = {size = 2}")]);
        let loaded = crate::loader("data.item.a = {size = 1}").source(awesome).order(order).load().unwrap();
        assert_eq!(loaded.data.item["a"].size, 2);
    }
}
