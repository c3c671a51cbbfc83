//! The order of `find` during play: that no read changes it, that peers share it, and that the checksum counts it.

use anno::ecs::{ComponentSet, EntityHandle, SavedWorld, Scripts};
use anno::lua::mlua::Lua;

use crate::played::*;

crate::on_both_engines!(
    find_neither_gives_nor_counts_what_only_one_peer_has,
    a_tooltip_on_one_peer_does_not_change_what_a_tick_pays,
    reads_meshes_and_effects_on_one_peer_change_nothing,
    the_checksum_counts_the_order_and_which_places_are_settled,
    the_checksum_counts_every_wiring,
    twins_go_by_what_points_at_them_however_they_were_spawned,
    the_met_entities_of_an_old_save_come_first,
    rust_sorts_entities_as_find_gives_them,
);

/// `hover` only reads. `pay` and `tick` pay for the first body.
const SHOP: &str = "
    script.on_event('hover', function(event)
      local _ = event.child.body
      for _, body in world:find('body') do _ = body.size end
      for _ in world:find('cargo') do end
    end)
    local function pay() game.pay(select(2, world:find('body')()).size) end
    script.on_event('pay', pay)
    script.on_event('tick', pay)";

fn hover(child: impl Into<EntityHandle>) -> Event {
    Event::Hover(Birth { child: child.into() })
}

fn a_tooltip_on_one_peer_does_not_change_what_a_tick_pays<W: World>() {
    let mods = load(DATA, SHOP);
    // One of the two is spawned against the order of their content, whichever that is.
    for [first, second] in [[10, 20], [20, 10]] {
        for event in [|| Event::Tick, || Event::Pay] {
            let peers = [true, false].map(|has_tooltip| {
                let mut game = start::<W>(&mods);
                let chest = game.world.spawn_raw(body(first));
                has_tooltip.then(|| emit(&mut game, hover(chest)));
                game.world.spawn_raw(body(second));
                let before = checksum(&game);
                emit(&mut game, event());
                (before, game.game.gold, checksum(&game))
            });
            assert_eq!(peers[0], peers[1]);
            assert!([10, 20].contains(&peers[0].1));
        }
    }
}

/// Does what only one peer does: it reads in any way, draws, or goes on from a save.
fn meddle<W: World>(game: &mut Game<'_, W>, random: &mut fastrand::Rng, effects: &mut Vec<W::Entity>) {
    let someone = random.choice(game.world.bodies()).map(|(entity, _)| entity);
    match (random.u8(..10), someone) {
        (0..=2, Some(someone)) => emit(game, hover(someone)),
        (3 | 4, Some(someone)) => game.world.add_mesh(someone),
        (5, _) => effects.push(spawn(&mut game.world, random.choice(["{}", r#"{"spark": {}}"#]).unwrap())),
        (6, _) => effects.pop().into_iter().for_each(|effect| game.world.take_out(effect)),
        (7, _) => _ = checksum(game),
        (8, _) if random.u8(..4) == 0 => (*game, *effects) = (join(game), Vec::new()),
        _ => {}
    }
}

fn reads_meshes_and_effects_on_one_peer_change_nothing<W: World>() {
    /// Twins that only `storage` or the game's state tells apart, with despawns between them and the tick.
    fn play<W: World>(
        game: &mut Game<'_, W>,
        seed: u64,
        between: &mut dyn FnMut(&mut Game<'_, W>),
    ) -> Vec<String> {
        let (mut random, mut log) = (fastrand::Rng::with_seed(seed), Vec::new());
        for step in 0..90 {
            match random.u8(..9) {
                0 | 1 => _ = spawn(&mut game.world, &sized(random.u8(..2))),
                2 | 3 => {
                    let twin = spawn(&mut game.world, &sized(1));
                    emit(game, born(twin));
                }
                4 => game.game.leader = Some(spawn(&mut game.world, &sized(1)).into()),
                5 => _ = game.world.spawn_raw(body(1000 + step)),
                6 => {
                    let bodies = game.world.bodies().into_iter();
                    bodies.filter(|(_, body)| body.size >= 1000).for_each(|(it, _)| game.world.take_out(it));
                }
                7 => emit(game, Event::Pay),
                _ => emit(game, Event::Tick),
            }
            between(game);
            log.push(format!("step {step}: {} gold, {}", game.game.gold, checksum(game)));
        }
        log
    }
    let walk = "script.on_event('pay', function()
          local place = 0
          for entity, body in world:find('body') do
            place = place + 1
            game.pay(place * (body.size + (storage.notes[entity] and 7 or 0)))
          end
        end)";
    let mods = load(DATA, &[BUSY, SHOP.split("local function").next().unwrap(), walk].join("\n"));
    for seed in 0..4 {
        let expected = play(&mut start::<hecs::World>(&mods), seed, &mut |_| {});
        let (mut random, mut effects) = (fastrand::Rng::with_seed(!seed), Vec::new());
        let log = play(&mut start::<W>(&mods), seed, &mut |game| meddle(game, &mut random, &mut effects));
        log.iter().zip(&expected).for_each(|(ours, theirs)| assert_eq!(ours, theirs, "seed {seed}"));
    }
}

fn the_checksum_counts_the_order_and_which_places_are_settled<W: World>() {
    let mods = load(DATA, "");
    let after = |steps: [Option<i64>; 3]| {
        let mut game = start::<W>(&mods);
        for step in steps {
            match step {
                Some(size) => _ = game.world.spawn_raw(body(size)),
                None => emit(&mut game, Event::Tick),
            }
        }
        assert_eq!(checksum(&join(&game)), checksum(&game));
        (checksum(&game), Components::checksum(&game.world))
    };
    assert_eq!(after([Some(1), Some(2), None]), after([Some(2), Some(1), None]));
    let all = [
        [Some(1), None, Some(2)],
        [Some(2), None, Some(1)],
        [Some(1), Some(2), None],
        [None, Some(1), Some(2)],
    ];
    let all = all.map(after);
    for (position, (of_runtime, of_world)) in all.iter().enumerate() {
        assert!(all[..position].iter().all(|other| other.0 != *of_runtime && other.1 == *of_world));
    }
}

fn the_checksum_counts_every_wiring<W: World>() {
    let control = "local wirings = {
          rings_of_three = function(e) for i = 1, 6 do e[i].body.friend = e[(i - 1) // 3 * 3 + i % 3 + 1] end end,
          ring_of_six = function(e) for i = 1, 6 do e[i].body.friend = e[i % 6 + 1] end end,
          keeps_first = function(e) storage.one = e[1] end,
          keeps_second = function(e) storage.one = e[2] end,
          crowns_first = function(e) game.crown(e[1]) end,
          crowns_second = function(e) game.crown(e[2]) end,
          one_ghost = function(e, ghost) e[1].body.friend, storage.one = ghost[1], ghost[1] end,
          two_ghosts = function(e, ghost) e[1].body.friend, storage.one = ghost[1], ghost[2] end,
          an_empty_one = function(e) storage.one = world:spawn{} e[1].body.friend = storage.one end,
        }
        script.on_init(function()
          local e, ghost = {}, {}
          for i = 1, 6 do e[i], ghost[i] = world:spawn{body = {}}, world:spawn{} world:despawn(ghost[i]) end
          assert(wirings[next(prototypes.item()):sub(2)])(e, ghost)
        end)";
    let after = |wiring: &str| {
        let mods = load(&format!("data.item._{wiring} = 1"), control);
        let game = start::<W>(&mods);
        assert_eq!(checksum(&join(&game)), checksum(&game), "{wiring}");
        checksum(&game)
    };
    for [one, other] in [
        ["rings_of_three", "ring_of_six"],
        ["keeps_first", "keeps_second"],
        ["crowns_first", "crowns_second"],
        ["one_ghost", "two_ghosts"],
        ["one_ghost", "an_empty_one"],
    ] {
        assert_ne!(after(one), after(other), "{one}");
    }
}

fn twins_go_by_what_points_at_them_however_they_were_spawned<W: World>() {
    let mods = load(DATA, "");
    let peers = [0, 1].map(|chosen| {
        let mut game = start::<W>(&mods);
        // These two are alike as well, and differ only in their places.
        let seniors = [(); 2].map(|()| game.world.spawn_raw(body(5)));
        emit(&mut game, Event::Tick);
        let twins = [(); 2].map(|()| game.world.spawn_raw(body(1)));
        game.world.spawn_raw(Body { friend: Some(twins[chosen].into()), ..body(2) });
        for senior in [seniors[chosen], seniors[1 - chosen]] {
            game.world.spawn_raw(Body { friend: Some(senior.into()), ..body(3) });
        }
        checksum(&game)
    });
    assert_eq!(peers[0], peers[1]);
}

/// hecs does not tell which of them is older, so a peer whose storage differs may order them otherwise.
#[test]
fn raw_twins_on_hecs_agree_or_show_in_the_checksum_at_once() {
    let mods = load(DATA, "script.on_event('born', function(event) storage.kept = event.child end)");
    let after = |meddle: fn(&mut hecs::World, hecs::Entity)| {
        let mut game = start::<hecs::World>(&mods);
        let effects = [(); 3].map(|()| game.world.spawn(()));
        meddle(&mut game.world, effects[0]);
        let [first, _] = [(); 2].map(|()| game.world.spawn_raw(body(1)));
        emit(&mut game, born(first));
        assert_eq!(checksum(&join(&game)), checksum(&game));
        (checksum(&game), first, game)
    };
    let (expected, first, mut game) = after(|_, _| {});
    assert_eq!(after(|world, effect| world.despawn(effect).unwrap()).0, expected);
    game.world.add_mesh(first);
    assert_ne!(checksum(&game), expected);
}

fn rust_sorts_entities_as_find_gives_them<W: World>() {
    let control = "script.on_event('pay', function()
          local place = 0
          for _, body in world:find('body') do place = place + 1 body.size = place end
        end)";
    let mods = load(DATA, control);
    for seed in 0..8 {
        let (mut random, mut game) = (fastrand::Rng::with_seed(seed), start::<W>(&mods));
        let mut all = Vec::new();
        for number in 0..30 {
            let size = random.i64(0..3);
            all.push(if random.bool() {
                game.world.spawn_raw(body(size))
            } else {
                spawn(&mut game.world, &sized(size))
            });
            (number == 10).then(|| emit(&mut game, Event::Tick));
        }
        let stale = all[random.usize(..all.len())];
        game.world.take_out(stale);
        all.extend_from_within(20..24);
        random.shuffle(&mut all);
        game.runtime.sort(&game.world, &mut all);
        all.dedup();

        emit(&mut game, Event::Pay);
        let mut found = game.world.bodies();
        found.sort_by_key(|(_, body)| body.size);
        assert_eq!(
            all,
            Vec::from_iter(found.into_iter().map(|(entity, _)| entity).chain([stale])),
            "seed {seed}"
        );
    }
}

fn the_met_entities_of_an_old_save_come_first<W: World>() {
    let entities = [1, 2, 3].map(|it| format!(r#"{{"handle": "{it}v1", "components": {}}}"#, sized(it)));
    for (met, expected) in [(r#""3v1", "1v1""#, "312"), (r#""2v1", "2v1", "4000000000v1", "3v1""#, "231")] {
        let file = format!(r#"{{"entities": [{}], "met": [{met}]}}"#, entities.join(","));
        let (lua, mut world) = (Lua::new(), W::default());
        let scripts = Scripts::for_play::<Components>(&lua).unwrap();
        scripts.restore(&mut world, anno::json::from_str::<SavedWorld<Components>>(&file).unwrap()).unwrap();
        let list = lua.load(
            "local all = '' for _, body in world:find('body') do all = all .. body.size end return all",
        );
        assert_eq!(scripts.with_world(&mut world, || list.eval::<String>()).unwrap(), expected);
    }
}

/// The handler ends by running out of work, so the count of rounds shows what all before it has cost.
fn find_neither_gives_nor_counts_what_only_one_peer_has<W: World>() {
    let mods = load(
        DATA,
        "script.on_init(function()
          world:spawn{spark = {}}
          world:spawn{spark = {}, body = {}, mana = 1}.mana = nil
        end)
        script.on_event('pay', function()
          for _ in world:find('spark') do game.pay(1) end
          for _ in world:find('mana') do game.pay(100) end
          while true do storage.rounds = (storage.rounds or 0) + 1 end
        end)",
    );
    let mut host = start::<W>(&mods);
    let mut joined = join(&host);
    (0..50).for_each(|_| _ = spawn(&mut joined.world, r#"{"spark": {}}"#));
    for game in [&mut host, &mut joined] {
        game.runtime.emit((&mut game.game, &mut game.world), &Event::Pay).unwrap_err();
        assert_eq!(game.game.gold, 2);
    }
    assert_eq!(checksum(&host), checksum(&joined));
}
