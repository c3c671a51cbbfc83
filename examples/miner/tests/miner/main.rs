//! The outcomes of scripted games.

use std::process::{Command, Output};

fn run(arguments: &[&str]) -> Output {
    Command::new(env!("CARGO_BIN_EXE_miner")).args(arguments).output().unwrap()
}

/// The log of a game, without the checksum at its end.
fn play(arguments: &[&str]) -> String {
    let output = run(arguments);
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap().split_once("world checksum").unwrap().0.replace('\n', "; ")
}

#[test]
fn ore_is_sold_at_the_surface() {
    // Two coal make 20 credits, and the fuel costs 8.
    assert_eq!(
        play(&["down 4, up 4"]),
        "credits: 0; dug coal at depth 2; dug coal at depth 4; credits: 12; "
    );
}

#[test]
fn an_upgrade_takes_credits_and_opens_harder_ore() {
    assert!(play(&["buy steel-drill"]).contains("steel-drill costs 40 credits"));
    assert!(play(&["down 10"]).contains("the gold at depth 10 is too hard"));
    let upgraded = play(&["down 9, up 9, buy steel-drill, down 10"]);
    assert!(
        upgraded.ends_with("credits: 69; bought steel-drill; credits: 29; dug gold at depth 10; "),
        "{upgraded}"
    );
}

#[test]
fn fuel_and_hull_are_limits() {
    assert!(play(&["down 9, up 8, down 8"]).ends_with("game over: out of fuel at depth 4; "));
    let through_brimstone = "down 9, up 9, buy large-tank, down 7, right 7, down 1, left 1, down 1, left 1";
    let log = play(&[through_brimstone]);
    assert!(log.ends_with("game over: the hull broke at depth 9; "), "{log}");
}

#[test]
fn dynamite_goes_off_after_its_fuse_and_clears_hard_ore() {
    let log = play(&["down 9, dynamite, up 2, down 3"]);
    assert!(log.ends_with("dug iron at depth 9; the blast at depth 9 destroys 3 ore; "), "{log}");
    let too_slow = play(&["down 9, dynamite, up 1, down 1"]);
    assert!(too_slow.ends_with("game over: the hull broke at depth 9; "), "{too_slow}");
}

#[test]
fn plating_softens_digging_and_blasts() {
    let through_brimstone = "down 7, right 7, down 1, left 1, down 1, left 1";
    let (earn, two_blasts) = ("down 9, up 9", "dynamite, dynamite, right 1, left 1");
    assert!(play(&[&format!("{earn}, down 1, {two_blasts}")]).contains("the hull broke"));
    for risk in [through_brimstone, &format!("down 1, {two_blasts}")] {
        let log = play(&[&format!("{earn}, buy plating, {risk}")]);
        assert!(log.contains("bought plating") && !log.contains("game over"), "{log}");
    }
}

#[test]
fn a_mod_adds_an_ore_and_an_upgrade() {
    let (plain, modded) = (play(&[]), play(&["--mods", concat!(env!("CARGO_MANIFEST_DIR"), "/mods")]));
    assert!(plain.contains("the depot sells no diamond-drill") && !plain.contains("mithril"), "{plain}");
    assert!(
        modded.ends_with("bought diamond-drill; credits: 85; dug mithril at depth 13; credits: 559; "),
        "{modded}"
    );
}

#[test]
fn a_misspelt_component_in_a_mod_is_reported_with_its_line() {
    let folder = concat!(env!("CARGO_TARGET_TMPDIR"), "/misspelt");
    std::fs::create_dir_all(folder).unwrap();
    std::fs::write(format!("{folder}/info.json"), r#"{"name": "misspelt", "version": "1.0.0"}"#).unwrap();
    std::fs::write(format!("{folder}/data.lua"), "data.upgrade.x = {price = 1, installs = {dril = {}}}")
        .unwrap();
    let output = run(&["--mods", folder]);
    let report = String::from_utf8(output.stderr).unwrap();
    assert!(
        !output.status.success() && report.contains("data.lua:1") && report.contains("`drill`"),
        "{report}"
    );
}

#[test]
fn a_wrong_step_is_refused() {
    let output = run(&["dig 3"]);
    assert!(!output.status.success() && String::from_utf8_lossy(&output.stderr).contains("is not a step"));
}
