//! The outcome of the replay.

use std::process::Command;

#[test]
fn the_peers_agree_until_the_desync_and_the_docs_show_the_run() {
    let picture = concat!(env!("CARGO_TARGET_TMPDIR"), "/platformer.svg");
    let output = Command::new(env!("CARGO_BIN_EXE_platformer")).arg(picture).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let stdout = String::from_utf8(output.stdout).unwrap();
    for expected in [
        "server and client agreed for 180 ticks",
        "enemies left: 1\n",
        "health = {hearts = 3}",
        r#"flame = {shoots = "fireball""#,
        "finished = {}",
    ] {
        assert!(stdout.contains(expected), "{expected} is not in:\n{stdout}");
    }
    let checksum_after = |phrase: &str| &stdout.split_once(phrase).unwrap().1[..16];
    assert_eq!(checksum_after("the second client ended on "), checksum_after("ending on "));
    let causes: Vec<_> = stdout.lines().filter(|line| line.starts_with("  ")).collect();
    assert_eq!(causes, ["  entity 1v1 (2v1 in the second world): health.hearts: 3 -> 4"]);

    let drawn = std::fs::read_to_string(picture).unwrap();
    let is_current = drawn.lines().eq(include_str!("../../../../docs/platformer.svg").lines());
    assert!(is_current, "run `cargo run -p platformer -- docs/platformer.svg`");
}
