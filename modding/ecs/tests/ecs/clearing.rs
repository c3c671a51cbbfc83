//! hecs's `World::clear`, after which it gives out the same handles again.

use anno::ecs::{EntityHandle, Scripts};
use anno::lua::mlua::Lua;
use anno::runtime::{Play, Runtime};

use crate::played::*;

#[test]
fn entities_stay_stale_after_hecs_is_cleared() {
    let control = "script.on_init(function() storage.old, storage.sum = {}, 0 end)
        script.on_event('tick', function()
          for _, old in ipairs(storage.old) do
            assert(not world:contains(old.entity) and not pcall(function() return old.body.size end))
          end
          for entity, body in world:find('body') do
            for _, old in ipairs(storage.old) do assert(old.entity ~= entity) end
            storage.sum = storage.sum * 7 % 1009 + body.size
          end
        end)
        script.on_event('born', function()
          for entity, body in world:find('body') do table.insert(storage.old, {entity = entity, body = body}) end
        end)";
    let mods = load(DATA, control);
    let mut game = start::<hecs::World>(&mods);
    for sizes in [vec![1, 2, 3], vec![3, 1, 2, 4], vec![2, 3, 1, 4], Vec::from_iter(0..300), vec![5]] {
        game.world.clear();
        let spawned = Vec::from_iter(sizes.iter().map(|size| spawn(&mut game.world, &sized(size))));
        let mut joiner = join(&game);
        for game in [&mut game, &mut joiner] {
            emit(game, Event::Tick);
            emit(game, born(spawned[0]));
        }
        assert_eq!((checksum(&game), game.world.len()), (checksum(&joiner), sizes.len() as u32));
    }
}

#[test]
fn a_world_that_is_not_cleared_keeps_its_entities_and_its_handles() {
    let mods = load(
        DATA,
        "script.on_event('born', function(e) storage.first = storage.first or e.child assert(storage.first.body) end)",
    );
    let (mut game, mut plain) = (start::<hecs::World>(&mods), hecs::World::new());
    let mut in_both =
        |game: &mut Game<'_, hecs::World>| (spawn(&mut game.world, r#"{"body": {}}"#), plain.spawn(()));
    for count in [1, 100, 100, 100, 100, 1000, 1000] {
        let (ours, theirs): (Vec<_>, Vec<_>) = (0..count).map(|_| in_both(&mut game)).unzip();
        assert!(count > 100 || ours == theirs);
        emit(&mut game, born(ours[0]));
    }
}

#[test]
fn an_entity_from_after_the_clearing_works_and_a_replaced_view_from_before_does_not() {
    let (lua, mut world) = (Lua::new(), hecs::World::new());
    let scripts = Scripts::for_play::<Components>(&lua).unwrap();
    let replace = lua.load("local first = world:spawn{body = {}} old = first.body first.body = {size = 1}");
    scripts.with_world(&mut world, || replace.exec()).unwrap();
    world.clear();
    spawn(&mut world, &sized(7));
    let hero = scripts.entity_to_lua(spawn(&mut world, &sized(8))).unwrap();
    let size = lua.load("assert(not pcall(function() return old.size end)) return (...).body.size");
    assert_eq!(scripts.with_world(&mut world, || size.call::<u8>(hero)).unwrap(), 8);
}

#[test]
fn a_function_of_the_game_may_clear_the_world_under_a_script() {
    struct Levels;

    #[anno::api]
    impl Levels {
        fn next_level(&mut self, play: &mut Play<Event, Levels, hecs::World>) -> EntityHandle {
            let world = play.world_mut(self);
            world.clear();
            spawn(world, &sized(8)).into()
        }
    }

    let control = "script.on_init(function()
          local old = world:spawn{body = {size = 1}}
          for _ = 1, 3 do
            local new = game.next_level()
            assert(new ~= old and not world:contains(old) and new.body.size == 8 and world:find('body')() == new)
            old = new
          end
        end)";
    let mut runtime =
        Runtime::<Event, Levels, hecs::World>::with_world::<Components>(&load(DATA, control)).unwrap();
    runtime.start((&mut Levels, &mut hecs::World::new())).unwrap_or_else(|report| panic!("{report}"));
}
