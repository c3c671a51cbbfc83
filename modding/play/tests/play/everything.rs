//! With the same scripts, a restored game goes on exactly as one that was never saved, whatever the scripts keep.

use std::sync::Arc;

use anno::mods::LoadedMods;
use anno::runtime::{Runtime, Save};
use anno::sandbox::Limits;

use crate::game::{Data, Diary, Event, measured_tick, mods, runtime, script, thing_count};

#[test]
fn a_game_that_is_saved_at_random_ticks_ends_as_one_that_never_is() {
    let cases = std::env::var("ANNO_SAVE_CASES").map_or(60, |count| count.parse().unwrap());
    for seed in 0..cases {
        let random = &mut fastrand::Rng::with_seed(seed);
        let things: Vec<_> = (0..8).map(|_| random.usize(1..=thing_count())).collect();
        let mods = mods(&script(random, things.into_iter()));
        let mut games = [(); 2].map(|()| (runtime(&mods), Diary::default()));
        games.iter_mut().for_each(|(runtime, diary)| runtime.start(diary).unwrap());
        for tick in 1..=24 {
            let [plain, (saved, diary)] = &mut games;
            match random.u8(0..6) {
                0 => saved.reload(diary, &mods).unwrap(),
                way @ (1 | 2) => {
                    let save = Save::from_bytes(saved.save(diary).unwrap().as_bytes()).unwrap();
                    if way == 1 {
                        *saved = runtime(&mods);
                    }
                    let restored =
                        saved.restore(&save).unwrap_or_else(|report| panic!("seed {seed}: {report}"));
                    assert!(restored.report.is_empty(), "seed {seed}: {}", restored.report);
                    *diary = restored.game;
                }
                3 => saved.lua().gc_collect().unwrap(),
                _ => {}
            }
            assert_eq!(
                plain.0.checksum(&plain.1).unwrap(),
                saved.checksum(diary).unwrap(),
                "seed {seed}, tick {tick}"
            );
            let [plain, saved] = games.each_mut().map(|(runtime, diary)| {
                let (outcome, work) = measured_tick(runtime, diary);
                assert_eq!(outcome.is_ok(), tick < 24, "seed {seed}, tick {tick}: {outcome:?}");
                work
            });
            assert_eq!(plain, saved, "the work of seed {seed}, tick {tick}");
            assert_eq!(games[0].1.lines, games[1].1.lines, "seed {seed}, tick {tick}");
        }
        let [plain, saved] = games.map(|(runtime, diary)| runtime.checksum(&diary).unwrap());
        assert_eq!(plain, saved, "seed {seed}");
    }
}

fn started(control: &str) -> (LoadedMods<Arc<Data>>, Runtime<Event, Diary>) {
    let mods = mods(control);
    let mut runtime = Runtime::with_limits(&mods, Limits::new().memory(48 << 20)).unwrap();
    runtime.start(&mut Diary::default()).unwrap();
    (mods, runtime)
}

#[test]
fn the_checksum_covers_each_place_that_a_script_can_keep_state_in() {
    for change in [
        "n = n + 1",
        "G = (G or 0) + 1",
        "co()",
        "words()",
        "math.random()",
        "t.a, t.b = nil, nil t.b = 1 t.a = 1",
    ] {
        let control = "local n, t, words = 0, {a = 1, b = 1}, ('a b'):gmatch('.')
            local co = coroutine.wrap(function() while true do coroutine.yield() end end)";
        let (_, mut runtime) =
            started(&format!("{control} script.on_event('tick', function() {change} end)"));
        let before = runtime.checksum(&Diary::default()).unwrap();
        runtime.emit(&mut Diary::default(), &Event::Tick).unwrap();
        assert_ne!(runtime.checksum(&Diary::default()).unwrap(), before, "{change}");
    }
}

#[test]
fn a_string_is_saved_once() {
    let (_, mut runtime) = started(
        "script.on_init(function()
          local long = ('x'):rep(1 << 20)
          for i = 1, 5000 do storage[i] = i < 9 and ('x'):rep(1 << 20) or long end
        end)",
    );
    let save = runtime.save(&Diary::default()).unwrap();
    assert!(save.as_bytes().len() < (1 << 20) + 30_000, "{}", save.as_bytes().len());
    let before = runtime.checksum(&Diary::default()).unwrap();
    let restored = runtime.restore(&save).unwrap().game;
    assert_eq!(runtime.checksum(&restored).unwrap(), before);
}

#[test]
fn a_chain_that_fills_the_memory_is_saved_and_restored_over_itself() {
    let (mods, mut full) =
        started("script.on_event('tick', function() while true do storage.last = {storage.last} end end)");
    let failure = full.emit(&mut Diary::default(), &Event::Tick).unwrap_err();
    assert!(failure.to_string().contains("memory limit"), "{failure}");
    let (save, before) = (full.save(&Diary::default()).unwrap(), full.checksum(&Diary::default()).unwrap());
    assert!(save.as_bytes().len() > 3_000_000);
    let restored = full.restore(&save).unwrap().game;
    assert_eq!(full.checksum(&restored).unwrap(), before);

    let refusal = runtime(&mods).restore(&save).map(drop).unwrap_err().to_string();
    assert!(refusal.contains("memory limit"), "{refusal}");
}

#[test]
fn a_yield_that_no_save_could_go_on_from_fails_at_its_line() {
    let (_, mut runtime) = started(
        "local lazy = setmetatable({}, {__index = function()\nreturn (coroutine.yield()) end})
        script.on_event('tick', function() coroutine.wrap(function() return lazy.x end)() end)",
    );
    let failure = runtime.emit(&mut Diary::default(), &Event::Tick).unwrap_err().to_string();
    assert!(
        failure.contains("cannot yield inside a metamethod") && failure.contains("control.lua:2"),
        "{failure}"
    );
}

#[test]
fn a_lack_of_memory_names_the_mod_that_holds_the_most() {
    let (_, mut runtime) = started(
        "script.on_init(function()
          for i = 1, 30 do remote.call('other', 'keep', ('x'):rep(1 << 20) .. i) end
        end)
        script.on_event('tick', function() local s = 'x' while true do s = s .. s end end)",
    );
    let failure = runtime.emit(&mut Diary::default(), &Event::Tick).unwrap_err().to_string();
    assert!(failure.contains("in mod `m`") && failure.contains("mod `base` holds about 31 MiB"), "{failure}");
}
