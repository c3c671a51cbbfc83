//! What the program prints.

use std::process::Command;

#[track_caller]
fn output_of(arguments: &str) -> String {
    let output = Command::new(env!("CARGO_BIN_EXE_platformer")).args(arguments.split(' ')).output().unwrap();
    let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    assert!(output.status.success(), "{stdout}{stderr}");
    stdout
}

#[test]
fn peers_in_lockstep_agree_until_one_cheats_and_the_diff_names_that() {
    let output = output_of("lockstep");
    assert!(output.contains("the server and 2 clients agreed for 800 ticks"), "{output}");
    let causes: Vec<_> = output.lines().filter(|line| line.starts_with("  ")).collect();
    assert!(matches!(causes[..], [cause] if cause.ends_with(": health.hearts: 3 -> 4")), "{output}");
}

#[test]
fn the_mod_passes_its_own_tests() {
    let output = output_of("test --deny-warnings");
    assert!(output.contains("3 passed"), "{output}");
}

#[test]
fn its_client_script_draws_without_a_window_and_changes_nothing() {
    assert_eq!(output_of("run --ticks 30 --client --deny-warnings"), output_of("run --ticks 30"));
}
