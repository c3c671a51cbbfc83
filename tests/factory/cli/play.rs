//! `run`: control scripts during play.

use crate::support::{Mods, Outcome, in_checkout, script};

fn control(source: &str) -> Mods {
    script("").file("m/control.lua", source)
}

fn play(mods: &Mods, ticks: u32) -> Outcome {
    mods.run(&["run", "--ticks", &ticks.to_string()])
}

fn on_tick(body: &str) -> Mods {
    control(&format!("script.on_event('tick', function(event)\n{body}\nend)"))
}

#[test]
fn machines_craft_from_the_store_and_the_checksum_comes_last() {
    let stdout = in_checkout(&["run", "--ticks", "300"]).good().stdout;
    let (store, checksum) = stdout.trim_end().rsplit_once('\n').unwrap();
    assert_eq!(store, "gear 10\niron-plate 80");
    assert!(checksum.len() == 16 && u64::from_str_radix(checksum, 16).is_ok(), "{checksum}");
    assert!(include_str!("../../../docs/runtime.md").contains(checksum), "runtime.md must show {checksum}");
    let with_mods = in_checkout(&["run", "--ticks", "600", "--mods", "examples/factory/mods"]).good().stdout;
    assert!(with_mods.contains("copper-plate"), "{with_mods}");
}

#[test]
fn a_script_keeps_state_and_calls_the_game() {
    let mods = control(
        "script.on_init(function() storage.made = 0 end)
         script.on_event('tick', function(event) if event.tick % 60 == 0 then game.insert('iron-ore', 5) end end)
         script.on_event('crafted', function(event)
           storage.made = storage.made + 1
           if storage.made == 2 then print(event.tick, event.machine, event.recipe, game.count('gear')) end
         end)",
    );
    let outcome = play(&mods, 120).good();
    assert!(outcome.stdout.contains("iron-ore 10\n"), "{}", outcome.stdout);
    assert_eq!(outcome.stderr, "[m] 60\tfabricator\tgear\t2\n");
}

#[test]
fn the_checksum_covers_storage() {
    let ending = |value| {
        play(&control(&format!("script.on_init(function() storage.x = {value} end)")), 1).good().stdout
    };
    assert_ne!(ending("1"), ending("2"));
    assert_ne!(ending("print"), ending("type"));
}

#[test]
fn a_failure_has_its_mod_line_and_cause() {
    for (body, message) in [
        ("game.insert('caol', 1)", r#"did you mean "coal"?"#),
        ("game.insert('coal', -1)", "argument 2 (count)"),
        ("game.insert('coal', 1000000) game.insert('coal', 1)", "too full"),
        ("prototypes.item.coal.stack_size = 1", "read-only"),
        ("settings.startup.x = 1", "read-only"),
        ("os.exit()", "global 'os'"),
        ("script.register('x', print)", "only while control.lua loads"),
        ("script.on_evnet('tick', print)", r#"did you mean "on_event"?"#),
        ("require('late')", "for the first time during play"),
        ("remote.call('nobody', 'f')", r#"no interface is named "nobody""#),
    ] {
        play(&on_tick(body).file("m/late.lua", ""), 1).bad(&[
            message,
            "in mod `m`",
            "control.lua:2",
            "the control scripts failed",
        ]);
    }
    play(&control("\nscript.on_event('tcik', print)"), 0).bad(&[r#"did you mean "tick"?"#, "control.lua:2"]);
    play(&control("\ngame.insert('coal', 1)"), 0).bad(&["game.insert", "control.lua:2"]);
    let nested = control("local function f()\nerror('deep')\nend\nscript.on_init(function()\nf()\nend)");
    play(&nested, 0).bad(&["error: deep", "control.lua:2", "called from here", "control.lua:5"]);
}

#[test]
fn a_runaway_handler_ends_the_run() {
    play(&on_tick("while true do pcall(function() while true do end end) end"), 1)
        .bad(&["in mod `m`", "control.lua:2"]);
    on_tick("local s = 'x' while true do pcall(function() s = s .. s end) end")
        .run(&["run", "--ticks", "1", "--memory-limit", "8"])
        .bad(&["memory limit", "in mod `m`"]);
}

#[test]
fn no_mod_changes_anothers_globals_libraries_or_modules() {
    let meddler = "secret, storage.x, require('__n__/shared').n = 1, 1, 1
        for _, change in ipairs{
          function() string.upper = nil end, function() getmetatable('').__index.upper = nil end,
          function() math.pi = 3 end, function() game.count = nil end, function() load('_G.leaked = 1')() end,
        } do pcall(change) end";
    let witness = "print(secret, leaked, storage.x, require('shared').n, ('a'):upper(), math.pi > 3, data, game.count ~= nil)";
    let mods = control(meddler)
        .with("n", &["m"], "")
        .file("n/control.lua", witness)
        .file("n/shared.lua", "return {}");
    assert_eq!(play(&mods, 0).good().printed(), "nil\tnil\tnil\tnil\tA\ttrue\tnil\ttrue");
}

#[test]
fn mods_offer_each_other_functions_and_share_no_table() {
    let bank = "remote.add_interface('bank', {keep = function(t) storage.kept = t t.n = 2 return t end,
                                              peek = function() return storage.kept.n end})";
    let client = "script.on_init(function()
          local mine = {n = 1}
          remote.call('bank', 'keep', mine).n = 3
          print(mine.n, remote.call('bank', 'peek'), remote.has('bank', 'rob'))
        end)";
    let mods = control(bank).with("n", &["m"], "").file("n/control.lua", client);
    assert_eq!(play(&mods, 0).good().printed(), "1\t2\tfalse");
}

#[test]
fn a_script_reads_prototypes_and_its_settings() {
    let settings = "data:extend{{type = 'int-setting', name = 'rate', setting_type = 'runtime-global', default_value = 1}}";
    let mods = control("print(prototypes.item.coal.stack_size, settings.global.rate.value, mods.base)");
    let outcome = mods.file("m/settings.lua", settings).run(&["run", "--set", "rate=4"]);
    assert_eq!(outcome.good().printed(), "50\t4\t1.0.0");
}

#[test]
fn separate_processes_agree_after_ten_thousand_ticks_of_every_function() {
    let mods = control(include_str!("every_function.lua")).file("m/library.lua", "return true");
    let endings = std::thread::scope(|scope| {
        [(); 3].map(|()| scope.spawn(|| play(&mods, 10_000).good().stdout)).map(|it| it.join().unwrap())
    });
    assert!(endings[0] == endings[1] && endings[1] == endings[2], "{endings:?}");
}

#[test]
fn the_manifest_covers_control_scripts_and_what_they_require() {
    let manifest = |library: &str, unused: &str| {
        let mods = control("require('lib')").file("m/lib.lua", library).file("m/unused.lua", unused);
        mods.run(&["manifest"]).good().stdout
    };
    let diff = |left: String, right: String| {
        Mods::new().file("../a", left).file("../b", right).run(&["diff", "a", "b"])
    };
    let differing = diff(manifest("x = 1", ""), manifest("x = 2", ""));
    assert!(
        differing.status == Some(1) && differing.stdout.contains("script __m__/lib.lua: differs"),
        "{differing:?}"
    );
    diff(manifest("x = 1\n", "a"), manifest("\u{feff}x = 1\r\n", "b")).good();
    assert_eq!(diff(manifest("require(x)", "a"), manifest("require(x)", "b")).status, Some(1));

    let renaming = |pairs: &str| {
        control("")
            .file("m/migrations/1.json", format!(r#"{{"item": [{pairs}]}}"#))
            .run(&["manifest"])
            .good()
            .stdout
    };
    assert!(diff(renaming(""), renaming(r#"["cog", "gear"]"#)).stdout.contains("migrations/1.json: differs"));

    let mut released: serde_json::Value = serde_json::from_str(&manifest("x = 1", "")).unwrap();
    released.as_object_mut().unwrap().remove("scripts").unwrap();
    diff(released.to_string(), manifest("x = 2", "")).good();
}

#[test]
fn check_starts_the_control_scripts_and_plays_no_tick() {
    assert_eq!(on_tick("error('played')").check().good().stderr, "");
    control("\nscript.on_event('tik', print)").check().bad(&["control.lua:2", r#"did you mean "tick"?"#]);
    control("script.on_init(function()\ngame.insert('cola', 1) end)").check().bad(&["control.lua:2", "coal"]);
    script("").file("m/Control.lua", "").check().good().says(&["name it exactly `control.lua`"]);
    control("require('lib')").file("m/lib.lua", "\nlocal = 1").check().bad(&["in mod `m`", "lib.lua:2"]);
}

#[test]
fn a_script_catches_an_error_of_the_games_as_text() {
    let mods = on_tick(
        "local function fail() game.insert('coal', 2000000) end
         storage.caught = {select(2, pcall(fail)), select(2, coroutine.resume(coroutine.create(fail))),
           select(2, xpcall(fail, function(problem) return problem .. '' end))}
         for _, problem in ipairs(storage.caught) do assert(problem == storage.caught[1]) end
         assert(#storage.caught == 3 and not storage.caught[1]:find('traceback'))
         print('caught ' .. select(2, pcall(function() return prototypes.item.coal.stak_size end)))",
    );
    play(&mods, 1).good().says(&["caught", "stack_size"]);
}
