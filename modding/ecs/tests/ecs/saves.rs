//! Whole games that are saved and restored as they play.

use anno::ecs::Scripts;
use anno::runtime::{Remedy, RestoreOptions, Runtime, Save, check_sync};

use crate::played::*;

crate::on_both_engines!(
    a_game_that_is_restored_at_random_ticks_ends_like_one_that_never_was,
    views_and_entities_in_storage_come_back,
    the_check_finds_a_component_that_follows_unsaved_state,
    a_refused_save_leaves_the_world_alone,
    locals_and_coroutines_keep_entities_and_a_loop_ends_with_its_call,
);

fn a_game_that_is_restored_at_random_ticks_ends_like_one_that_never_was<W: World>() {
    let mods = load(DATA, BUSY);
    let mut steady = start::<hecs::World>(&mods);
    let expected: Vec<_> = (0..80).map(|_| steady.tick().map(|()| checksum(&steady)).unwrap()).collect();
    for seed in 0..3 {
        let (mut random, mut game) = (fastrand::Rng::with_seed(seed), start::<W>(&mods));
        for (tick, expected) in expected.iter().enumerate() {
            let save = Save::from_bytes(game.save().unwrap().as_bytes()).unwrap();
            match random.u8(..12) {
                0 => game = join(&game),
                1 => _ = restore(&mut game, &save, RestoreOptions::new()).unwrap(),
                2 if seed > 0 => _ = spawn(&mut game.world, r#"{"spark": {}}"#),
                3 if seed > 1 => _ = spawn(&mut game.world, "{}"),
                _ => {}
            }
            game.tick().unwrap();
            assert_eq!(checksum(&game), *expected, "seed {seed}, tick {tick}");
        }
    }
    assert!(check_sync(&mut start::<W>(&mods), 20).unwrap().is_empty());
}

fn views_and_entities_in_storage_come_back<W: World>() {
    let mods = load(
        DATA,
        "script.on_init(function()
          local a, b = world:spawn{body = {size = 4}}, world:spawn{body = {size = 5}, cargo = {item = 'ore'}}
          storage.a, storage.body, storage.lost, storage.pick = a, a.body, b.cargo, prototypes.tool.pick
          storage.seen = {[a.body] = 'body', [prototypes.tool.pick] = 'pick'}
          b.cargo = nil
          b.cargo = {item = 'gem'}
        end)
        script.on_event('tick', function()
          assert(storage.body == storage.a.body and storage.body.size == 4 and storage.pick.name == 'pick')
          assert(storage.seen[storage.a.body] == 'body' and storage.seen[prototypes.tool.pick] == 'pick')
          assert(not pcall(function() return storage.lost.item end))
        end)",
    );
    check_sync(&mut start::<W>(&mods), 2).unwrap();
}

fn locals_and_coroutines_keep_entities_and_a_loop_ends_with_its_call<W: World>() {
    let control = "local last, spawn
        local walker = coroutine.wrap(function() while true do local seen = last coroutine.yield() seen.body.size = 9 end end)
        script.on_event('born', function(event) event.child.body.friend, last, spawn = last, event.child, world.spawn walker() end)
        world:add_system('counts', (function() local calls = 0 return function() calls = calls + 1 end end)())
        script.on_event('tick', function()
          assert(not storage.rows or select(2, pcall(storage.rows)):find('began in an earlier call'))
          storage.rows = world:find('body')
          assert(storage.rows() and spawn(world, {}))
        end)";
    let mods = load(DATA, control);
    let mut game = start::<W>(&mods);
    game.runtime.run_systems((&mut game.game, &mut game.world), ()).unwrap();
    let report = check_sync(&mut game, 5).unwrap().to_string();
    assert!(["the local `last`", "the local `calls`"].iter().all(|it| report.contains(it)), "{report}");
}

fn the_check_finds_a_component_that_follows_unsaved_state<W: World>() {
    let control = "script.on_event('born', function(event) event.child.body.size = game.count_unsaved() end)";
    let report = check_sync(&mut start::<W>(&load(DATA, control)), 9).unwrap_err().to_string();
    for phrase in ["at tick 2", "body.size"] {
        assert!(report.contains(phrase), "no {phrase:?} in:\n{report}");
    }
}

fn a_refused_save_leaves_the_world_alone<W: World>() {
    let (old_mods, mods) = (load(DATA, ""), load("data.item.ore = 1", ""));
    let (mut old, mut game) = (start::<W>(&old_mods), start::<W>(&mods));
    old.tick().unwrap();
    spawn(&mut game.world, r#"{"cargo": {"item": "ore"}}"#);
    let (save, before) = (old.save().unwrap(), checksum(&game));
    let report = restore(&mut game, &save, RestoreOptions::new()).unwrap_err().to_string();
    assert!(report.contains(r#"components.cargo.item: the item "gem" is gone"#), "{report}");
    assert_eq!(checksum(&game), before);

    let report = restore(&mut game, &save, RestoreOptions::new().when_gone(|_| Remedy::Drop)).unwrap();
    let lost: Vec<_> = report.iter().map(|loss| loss.path().unwrap().to_string()).collect();
    assert_eq!(lost, ["world.entities[4].components.cargo"]);
}

#[test]
fn scripts_made_by_hand_are_refused_with_the_upgrade_step() {
    let mods = load(DATA, "");
    let (plain, game) = (Runtime::<Event, State>::new(&mods).unwrap(), start::<hecs::World>(&mods));
    for lua in [plain.lua(), game.runtime.lua()] {
        for open in [Scripts::<hecs::World>::new::<Components>, Scripts::for_play::<Components>] {
            let refusal = open(lua).unwrap_err().to_string();
            assert!(refusal.contains("`Runtime::with_world::<Components>(&loaded)`"), "{refusal}");
        }
    }
}
