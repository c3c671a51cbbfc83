//! `run --save`, `--load`, `--check-sync` and `--rollback`.

use std::fs;

use crate::support::{Mods, Outcome, info, script};

const LUCKY: &str = "
    script.on_init(function() storage.log = {} storage.log.all = storage storage.same = storage.log end)
    script.on_event('crafted', function(event)
      table.insert(storage.log, event.recipe .. math.random(1000))
      game.insert('iron-plate', #storage.same % 3)
    end)";

fn run(mods: &Mods, arguments: &str) -> Outcome {
    mods.run(&Vec::from_iter(["run"].into_iter().chain(arguments.split(' '))))
}

/// A game with five of an item of its own, saved as `old.save`.
fn saved_with_cog() -> Mods {
    let mods = script("data.item.cog = table.deepcopy(data.item.gear)")
        .file("m/control.lua", "script.on_init(function() game.insert('cog', 5) storage.old = 3 end)");
    run(&mods, "--save old.save").good();
    mods
}

#[test]
fn a_game_that_is_saved_at_random_ticks_ends_like_one_that_never_was() {
    let mods = script("").file("m/control.lua", LUCKY);
    let expected = run(&mods, "--ticks 900").good().stdout;
    for seed in 0..2 {
        let (mut random, mut left) = (fastrand::Rng::with_seed(seed), 900);
        let mut outcome = run(&mods, "--save game.save").good();
        while left > 0 {
            let ticks = random.u32(1..400).min(left);
            outcome = run(&mods, &format!("--load game.save --ticks {ticks} --save game.save")).good();
            left -= ticks;
        }
        assert_eq!((outcome.stdout, outcome.stderr), (expected.clone(), String::new()));
    }
    assert_eq!(run(&mods, "--ticks 70 --check-sync").good().stdout, run(&mods, "--ticks 70").stdout);
}

#[test]
fn each_migration_runs_once_and_mods_are_told() {
    let mods = saved_with_cog()
        .file("m/info.json", info("m", "1.1.0", &["base"]))
        .file("m/data.lua", "data.item.wheel = table.deepcopy(data.item.gear)")
        .file("m/migrations/1.1.json", r#"{"item": [["cog", "wheel"]]}"#)
        .file("m/migrations/1.1.lua", "storage.new = require('double')(storage.old) game.insert('wheel', storage.new)")
        .file("m/double.lua", "return function(n) return n * 2 end")
        .file(
            "m/control.lua",
            "script.on_configuration_changed(function(changes)
               print(storage.new, changes.mods.m.old_version, changes.mods.m.new_version, changes.mods.n.old_version)
             end)",
        )
        .with("n", &[], "")
        .file("n/control.lua", "script.on_init(function() print('joins') end)");
    let first =
        run(&mods, "--load old.save --save new.save").good().says(&["`m` was 1.0.0", "1.1.lua has run"]);
    assert!(first.stdout.contains("wheel 11\n"), "{}", first.stdout);
    assert_eq!(first.printed(), "joins\n6\t1.0.0\t1.1.0\tnil");
    let second = run(&mods, "--load new.save").good();
    assert_eq!((second.stdout, second.stderr), (first.stdout, String::new()));

    // A new game needs none of them.
    run(&mods, "--save fresh.save").good();
    assert_eq!(run(&mods, "--load fresh.save").good().stderr, "");
}

#[test]
fn two_items_that_become_one_add_up() {
    let mods = saved_with_cog()
        .file("m/data.lua", "")
        .file("m/migrations/a.json", r#"{"item": [["cog", "iron-plate"]]}"#);
    assert!(run(&mods, "--load old.save").good().stdout.starts_with("iron-plate 105\n"));
}

#[test]
fn a_removed_mod_is_refused_or_listed() {
    let mods = saved_with_cog();
    fs::remove_dir_all(mods.path("m")).unwrap();
    run(&mods, "--load old.save").bad(&[r#"the item "cog" is gone"#, "migrations/*.json", "not restored"]);
    let outcome =
        run(&mods, "--load old.save --drop-gone").good().says(&["game.store[1]", "`storage` of the mod `m`"]);
    assert!(outcome.stdout.starts_with("iron-plate 100\n"), "{}", outcome.stdout);
}

#[test]
fn a_wrong_migration_has_its_line() {
    for (file, text, phrases) in [
        ("a.json", "{\n\"item\": [[\"cog\"]]}", &["a.json:2", "item[0]"][..]),
        ("a.json", "{\"item\": [[\"cog\", \"a\"],\n[\"cog\", \"b\"]]}", &["a.json:2", "two new names"]),
        ("a.lua", "\nstorage.old.x = 1", &["a.lua:2", "attempt to index a number"]),
        ("a.lua", "\nscript.register('x', print)", &["a.lua:2", "only while control.lua loads"]),
        ("a.lua", "\nwhile true do end", &["a.lua:2", "work"]),
    ] {
        run(&saved_with_cog().file(&format!("m/migrations/{file}"), text), "--load old.save")
            .bad(phrases)
            .says(&["mod `m`"]);
    }
    for (pairs, note) in [
        (r#"["cgo", "wheel"], ["pipe", "wheel"]"#, r#"but one renames "cgo""#),
        (r#"["ro\u0308r", "wheel"]"#, r#"but one renames "ro\u{308}r""#),
    ] {
        let mods = saved_with_cog().file("m/migrations/a.json", format!(r#"{{"item": [{pairs}]}}"#));
        run(&mods.file("m/data.lua", ""), "--load old.save").bad(&["is gone", note]);
    }
    let mods = saved_with_cog().file("m/migrations/a.json", "{\"item\": [\n[\"cog\", \"gaer\"]]}");
    run(&mods, "--load old.save").bad(&[
        r#"renames the item "cog" to "gaer""#,
        "a.json:2",
        "did you mean `gear`?",
    ]);
    script("").file("m/migrations/a.lua", "if then").check().bad(&["a.lua:1"]);
    let misspelt = script("").file("m/migrations/a.json", r#"{"itme": []}"#);
    misspelt.check().good().says(&[r#"no kind is named "itme""#, "did you mean `item`?"]);
}

#[test]
fn a_bad_file_is_a_report_and_a_failed_run_keeps_the_old_one() {
    let mods = saved_with_cog();
    let (path, whole) = (mods.path("../old.save"), fs::read(mods.path("../old.save")).unwrap());
    mods.write("m/control.lua", "script.on_event('tick', function()\n error('jammed') end)");
    run(&mods, "--ticks 1 --save old.save").bad(&["jammed", "control.lua:2"]);
    assert_eq!(fs::read(&path).unwrap(), whole);

    run(&mods, "--save nowhere/new.save").bad(&["cannot write the file", "new.save"]);
    run(&mods, "--load none.save").bad(&["cannot read the file", "none.save"]);
    fs::write(&path, &whole[..200]).unwrap();
    run(&mods, "--load old.save").bad(&["cut short: it has only 200 bytes", "old.save"]);
}

/// The kernel kills the process in the middle of the write, once the file reaches this limit on its size.
#[cfg(unix)]
#[test]
fn a_process_that_is_killed_while_it_saves_leaves_the_old_file_whole() {
    use std::os::unix::process::ExitStatusExt;

    let mods = saved_with_cog()
        .file("m/control.lua", "script.on_event('tick', function() storage.s = ('x'):rep(1e6) end)");
    let before = run(&mods, "--load old.save").good().stdout;
    let saving = mods.command(&["run", "--load", "old.save", "--ticks", "1", "--save", "old.save"]);
    let mut limited = std::process::Command::new("sh");
    limited
        .args(["-c", r#"ulimit -c 0; ulimit -f 100; exec "$@""#, "sh"])
        .arg(saving.get_program())
        .args(saving.get_args());
    assert!(
        limited.current_dir(saving.get_current_dir().unwrap()).output().unwrap().status.signal().is_some()
    );
    assert_eq!(run(&mods, "--load old.save").good().stdout, before);
}

#[test]
fn the_check_passes_state_outside_storage_and_names_what_an_update_would_reset() {
    let on_tick = |top: &str, body: &str| {
        format!("-- A mod.\n{top}\nscript.on_event('tick', function(event)\n{body}\nend)")
    };
    for (control, phrases) in [
        (
            on_tick(
                "local other, count = 1, 0",
                "count = count + 1 if count == 3 then game.insert('gear', other) end",
            ),
            &["the local `count`", "control.lua:2", "it is 9, and was 0"][..],
        ),
        (
            on_tick("", "total = (total or 0) + 1 storage.best = {total}"),
            &["the global `total`", "control.lua:4"],
        ),
        (
            on_tick(
                "local waits = false",
                "if waits then storage.at = event.tick end waits = event.tick >= 4",
            ),
            &["the local `waits`", "it is true"],
        ),
        (
            on_tick("local queue = require('queue')", "storage.size = queue.push(1)"),
            &["the local `items`", "queue.lua:1", "its `[1]` is 1"],
        ),
        (
            on_tick("local list script.on_init(function() list = {} end)", "list[1] = 1"),
            &["the local `list`", "it is a table, and was nil"],
        ),
        (on_tick("", "if not seen then seen = math.random() end"), &["the global `seen`"]),
    ] {
        let queue =
            "local items = {}\nreturn {push = function(item) items[#items + 1] = item return #items end}";
        let mods = script("").file("m/control.lua", control).file("m/queue.lua", queue);
        let outcome = run(&mods, "--check-sync --ticks 9").good().says(phrases).says(&["in mod `m`"]);
        assert_eq!(outcome.stderr.matches("has changed outside").count(), 1, "{}", outcome.stderr);
    }
}

#[test]
fn a_harmless_cache_is_only_a_warning_and_the_twin_prints_nothing() {
    let control = "print('loads') local squares = {}
        script.on_event('tick', function(event) squares[3] = squares[3] or 9 storage.x = squares[3] print(event.tick) end)";
    let outcome = run(&script("").file("m/control.lua", control), "--check-sync --ticks 2")
        .good()
        .says(&["warning", "`squares`"]);
    assert_eq!(outcome.printed(), "loads\n1\n2");
}

#[test]
fn a_loss_is_an_error_when_warnings_are_denied() {
    let mods = script("").file("m/control.lua", "storage.kept = 1");
    run(&mods, "--save old.save").good();
    fs::remove_file(mods.path("m/control.lua")).unwrap();
    run(&mods, "--load old.save --save old.save --deny-warnings").bad(&["is dropped"]);
    run(&mods, "--load old.save").good().says(&["is dropped"]);
}

#[test]
fn a_restored_game_checks_references_as_a_new_one_does() {
    let mods =
        script("").file("m/control.lua", "script.on_event('tick', function() game.insert('nope', 1) end)");
    run(&mods, "--save old.save").good();
    for arguments in ["--ticks 1", "--load old.save --ticks 1"] {
        run(&mods, arguments).bad(&[r#"no item is named "nope""#, "control.lua:1"]);
    }
}

#[test]
fn migrations_run_in_the_order_of_versions() {
    let names =
        "1.0.9 1.1.0-alpha 1.1.0-beta.2 1.1.0-beta.11 1.1 1.1.0 1.1.1 1.10.0 my-mod_2.0.0-rc.1 my-mod_2.0.0";
    let mods = saved_with_cog();
    names
        .split(' ')
        .for_each(|name| mods.write(&format!("m/migrations/{name}.lua"), format!("print('{name}')")));
    assert_eq!(run(&mods, "--load old.save").good().printed(), names.replace(' ', "\n"));
}

#[test]
fn a_migration_in_a_folder_gets_a_warning_unless_it_is_required() {
    let mods = saved_with_cog()
        .file("m/migrations/1.lua", "require('migrations.lib.helper')")
        .file("m/migrations/lib/helper.lua", "")
        .file("m/migrations/1.1/fix.lua", "")
        .file("m/migrations/1.1/names.json", "{}");
    for outcome in [mods.check(), run(&mods, "--load old.save")] {
        let outcome = outcome.good().says(&["fix.lua", "names.json"]);
        assert_eq!(outcome.stderr.matches("so it never runs").count(), 2, "{}", outcome.stderr);
    }
}

#[test]
fn a_rename_in_a_file_that_has_run_needs_a_new_file() {
    let mods = saved_with_cog().file("m/migrations/1.json", "{}");
    run(&mods, "--load old.save --save old.save").good();
    let mods = mods.file("m/data.lua", "").file("m/migrations/1.json", "{\"item\": [\n[\"cog\", \"gear\"]]}");
    run(&mods, "--load old.save").bad(&["1.json:2", "has already run", "a file with a new name"]);
    fs::rename(mods.path("m/migrations/1.json"), mods.path("m/migrations/2.json")).unwrap();
    assert!(run(&mods, "--load old.save").good().stdout.contains("gear 5"));
}

#[test]
fn a_run_that_rolls_back_ends_and_prints_like_a_plain_one() {
    let control = format!(
        "{LUCKY} script.every(7, function() script.after(math.random(9), print, 'timer', math.random(99)) end)"
    );
    let mods = script("").file("m/control.lua", &control);
    for (ticks, depth) in [(200, 1), (200, 8), (20, u64::MAX)] {
        let plain = run(&mods, &format!("--ticks {ticks}")).good().says(&["timer"]);
        let rolled = run(&mods, &format!("--ticks {ticks} --rollback {depth}")).good();
        assert_eq!((&rolled.stdout, &rolled.stderr), (&plain.stdout, &plain.stderr), "{depth}");
    }
}
