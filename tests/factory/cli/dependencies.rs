//! `info.json`, and the order of mods and stages.

use crate::support::{Mods, info};

fn order(mods: &[(&str, &[&str])]) -> String {
    let add = |all: Mods, (name, dependencies): &(&str, &[&str])| {
        all.with(name, dependencies, &format!("print('{name}')"))
    };
    mods.iter().fold(Mods::new(), add).check().good().printed().replace('\n', " ")
}

#[test]
fn order_follows_dependencies_then_name() {
    assert_eq!(order(&[("c", &[]), ("a", &[]), ("b", &[])]), "a b c");
    for prefix in ["", "? ", "(?) ", "+ "] {
        assert_eq!(order(&[("a", &[&format!("{prefix}c >= 1")]), ("b", &[]), ("c", &[])]), "b c a");
    }
    assert_eq!(order(&[("a", &["~ b"]), ("b", &["a"])]), "a b");
    assert_eq!(order(&[("a", &["? x", "(?) y", "+ z", "! w", "base >= 1", "base < 2"])]), "a");
}

#[test]
fn a_mod_that_lists_no_dependencies_follows_base() {
    let mods = Mods::new()
        .file("a/info.json", r#"{"name": "a", "version": "1", "author": "anyone"}"#)
        .file("a/data.lua", "print(data.machine.fabricator.energy_usage)");
    assert_eq!(mods.check().good().printed(), "125kW");
}

#[test]
fn each_stage_runs_for_all_mods_before_the_next() {
    let mut mods = Mods::new().with("a", &[], "print('a1')").with("b", &[], "print('b1')");
    for name in ["a", "b"] {
        mods = mods
            .file(&format!("{name}/data-updates.lua"), format!("print('{name}2')"))
            .file(&format!("{name}/data-final-fixes.lua"), format!("print('{name}3')"));
    }
    assert_eq!(mods.check().good().printed(), "a1\nb1\na2\nb2\na3\nb3");
}

#[test]
fn unmet_dependencies_name_the_mods() {
    for (dependencies, message) in [
        (&["bas"][..], "mod `a` needs `bas`, which is missing"),
        (&["bas"], "did you mean `base`?"),
        (&["~ x"], "mod `a` needs `x`, which is missing"),
        (&["base >= 1.2"], "mod `a` needs `base` >= 1.2, but version 1.0.0 is installed"),
        (&["? base > 1"], "mod `a` needs `base` > 1, but version 1.0.0 is installed"),
        (&["! base"], "mod `a` is incompatible with `base`"),
        (&["base", "? base"], "mod `a` lists `base` twice"),
        (&["a"], "circular: `a` -> `a`"),
        (&["base => 1"], r#""base => 1" is not a dependency"#),
    ] {
        Mods::new().with("a", dependencies, "").check().bad(&[message, "info.json:1"]);
    }
}

#[test]
fn a_circle_names_only_the_mods_in_it() {
    let mods =
        Mods::new().with("a", &["b"], "").with("b", &["c"], "").with("c", &["? d"], "").with("d", &["b"], "");
    mods.check().bad(&["circular: `b` -> `c` -> `d` -> `b`"]);
}

#[test]
fn one_run_gives_every_unmet_dependency() {
    Mods::new()
        .with("a", &["x", "y"], "")
        .with("b", &["z"], "")
        .check()
        .bad(&["`x`", "`y`", "`z`", "3 errors"]);
}

#[test]
fn a_mod_installed_twice_in_one_version_names_both_copies() {
    let mods = Mods::new().with("a", &[], "").zip("a_1.zip", &[("info.json", &info("a", "1.0", &[]))]);
    mods.check().bad(&["mod `a` is installed twice", "1.0.0 in", "1.0 in", "a_1.zip"]);
}

#[test]
fn a_bad_info_file_gets_its_line() {
    for (text, message, line) in [
        ("{\n\"name\": \"a\"\n\"version\": \"1\"}", "expected", 3),
        ("{\"name\": \"a\"}", "version", 1),
        ("{\"name\": \"a\",\n\"version\": 1.5}", "version", 2),
        ("{\"name\": \"a\",\n\"version\": \"1.0-beta\"}", "is not a version", 2),
        ("{\"name\": \"../a\",\n\"version\": \"1\"}", "cannot name a mod", 1),
    ] {
        Mods::new().file("a/info.json", text).check().bad(&[message, &format!("info.json:{line}")]);
    }
}

#[test]
fn a_pre_release_comes_before_its_release() {
    let with =
        |bound| Mods::new().file("a/info.json", info("a", "1.0.0-beta.1", &[])).with("b", &[bound], "");
    assert!(with("a < 1.0.0").check().good().stdout.contains("a 1.0.0-beta.1"));
    with("a >= 1.0.0").check().bad(&["version 1.0.0-beta.1 is installed"]);
}
