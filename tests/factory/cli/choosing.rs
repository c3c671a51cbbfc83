//! Which mods load: the base mod, `mod-list.json`, and two copies of one mod.

use crate::support::{Mods, info, script};

fn two() -> Mods {
    Mods::new().with("alpha", &[], "print('alpha')").with("beta", &[], "print('beta')")
}

fn listed(entries: &str) -> String {
    format!(r#"{{"mods": [{entries}]}}"#)
}

#[test]
fn the_base_mod_runs_first_whatever_a_mod_depends_on() {
    let mods = Mods::new().with("awesome", &[], "data.item.gear = {stack_size = 7}");
    assert_eq!(mods.dump()["item"]["gear"]["stack_size"], 7);
    Mods::new().file("b/info.json", info("base", "2", &[])).check().bad(&["mod `base` is installed twice"]);
}

#[test]
fn a_disabled_mod_does_not_run_even_if_it_is_broken() {
    let off = listed(r#"{"name": "alpha", "enabled": false}, {"name": "gone", "enabled": true}"#);
    assert_eq!(two().file("mod-list.json", &off).check().good().stderr, "[beta] beta\n");
    assert_eq!(
        two().file("mod-list.json", &off).file("alpha/info.json", "{").check().good().printed(),
        "beta"
    );
    let needed = two().with("gamma", &["alpha"], "").file("mod-list.json", &off);
    needed.check().bad(&["needs `alpha`, which is disabled in mod-list.json"]);
}

#[test]
fn a_mod_list_that_does_not_do_what_it_says_is_pointed_out() {
    let with = |entry| two().file("mod-list.json", listed(entry)).check();
    with(r#"{"name": "alpah", "enabled": false}"#)
        .good()
        .says(&["none of that name", "did you mean `alpha`?"]);
    with(r#"{"name": "base", "enabled": false}"#).good().says(&["`base` is a part of the game"]);
    with("\n{\"name\": \"alpha\", \"enabled\": \"no\"}").bad(&["mod-list.json:2"]);
    with(r#"{"name": "alpha", "enabled": true, "version": "3"}"#).bad(&["version 3 of mod `alpha`"]);
    two().file("Mod-List.json", "").check().good().says(&["name it exactly `mod-list.json`"]);
}

#[test]
fn of_two_versions_the_newer_loads_with_a_note() {
    let copies = || {
        let newer = [("info.json", &*info("m", "1.10.0", &[])), ("data.lua", "print('new')")];
        script("print('old')").zip("m_1.10.0.zip", &newer)
    };
    let outcome = copies().run(&["check", "--deny-warnings"]).good();
    assert_eq!(outcome.says(&["note: mod `m` is installed twice: 1.10.0 in", "1.0.0 in"]).printed(), "new");
    let held_back = listed(r#"{"name": "m", "enabled": true, "version": "1.0"}"#);
    assert_eq!(copies().file("mod-list.json", held_back).check().good().printed(), "old");
}

#[test]
fn check_warns_of_a_global_from_a_mod_that_is_no_dependency() {
    let with = |dependencies: &[&str], source| {
        let provider =
            Mods::new().with("a", &[], "require('lib')").file("a/lib.lua", "function helper() end");
        provider.with("b", &["a"], "").with("c", dependencies, source)
    };
    let careless = with(&[], "\nhelper() helper()");
    assert_eq!(careless.places(), ["- c mods/c/data.lua:2"]);
    careless.check().good().says(&["the global `helper` comes from mod `a`", "\"? a\""]);
    assert_eq!(careless.run(&["checksum", "--deny-warnings"]).good().stderr, "");
    for (dependencies, source) in [
        (&["? a"][..], "helper()"),
        (&["b"], "helper()"),
        (&[], "require('__a__/lib') helper()"),
        (&[], "function helper() end helper()"),
        (&[], "local helper = print data.item.x = {} return data.item.x.helper, helper"),
    ] {
        assert_eq!(with(dependencies, source).check().good().stderr, "", "{source}");
    }
}

#[test]
fn a_global_from_an_unordered_dependency_counts_from_the_next_stage_on() {
    let with = |stage: &str| {
        let mods = Mods::new().with("lib", &[], "function helper() end").with("m", &["~ lib"], "");
        mods.file(&format!("m/{stage}"), "helper()").check().good()
    };
    assert_eq!(with("data-updates.lua").stderr, "");
    with("data.lua").says(&["from mod `lib`, which may run later in this stage", "without `~`"]);
}

#[test]
fn a_mod_that_is_listed_both_off_and_on_is_a_warning_with_its_line() {
    let both = listed("{\"name\": \"alpha\", \"enabled\": false},\n{\"name\": \"alpha\", \"enabled\": true}");
    let outcome = two().file("mod-list.json", both).check().good();
    let outcome =
        outcome.says(&["warning: mod `alpha` is listed as both enabled and disabled", "mod-list.json:2"]);
    assert_eq!(outcome.printed(), "alpha\nbeta");
}

#[test]
fn an_archive_that_is_no_zip_file_is_a_warning() {
    for name in ["trains.7z", "trains.RAR", "trains.tar.gz"] {
        let mods = two().file(name, "packed").file("notes.txt", "");
        mods.check().good().says(&["warning:", &format!("{name}` is not a zip file")]);
        assert_eq!(mods.diagnostics().iter().filter(|it| it["level"] == "warning").count(), 1);
    }
}
