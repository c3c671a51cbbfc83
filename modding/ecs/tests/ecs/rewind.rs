//! What a rewind does to entities: to their handles, to what anno does not know, and to a client's own.

use anno::ecs::bevy::Restoring;
use anno::ecs::{Blueprint, ComponentSet, MovedEntities};
use anno::runtime::{Checkpoint, RestoreOptions};
use bevy_ecs::entity_disabling::Disabled;
use bevy_ecs::prelude::{Add, ChildOf, Component, Mut, On, Remove, Res, ResMut, Resource, World as Bevy};

use crate::played::*;

crate::on_both_engines!(
    survivors_and_a_clients_entities_are_left_as_they_are,
    the_game_is_told_each_new_handle_and_a_stale_one_stays_stale,
    an_entity_with_nothing_that_counts_is_rewound_if_anything_points_at_it,
    twins_keep_their_order,
    a_snapshot_from_before_a_restore_is_refused,
);

fn snapshot<W: World>(game: &Game<'_, W>) -> Checkpoint {
    let mut checkpoint = Checkpoint::new();
    game.runtime.snapshot((&game.game, &game.world), &mut checkpoint).unwrap();
    checkpoint
}

fn rewind<W: World>(game: &mut Game<'_, W>, checkpoint: &Checkpoint) -> MovedEntities {
    game.runtime.rewind((&mut game.game, &mut game.world), checkpoint).unwrap()
}

fn components<W: World>(game: &Game<'_, W>, entity: W::Entity) -> String {
    anno::json::to_string(&<Components as ComponentSet<W>>::__of_entity(&game.world, entity)).unwrap()
}

fn insert<W: World>(game: &mut Game<'_, W>, entity: W::Entity, components: &str) {
    let components: Components = anno::json::from_str(components).unwrap();
    assert!(Blueprint::new(&components).insert(&mut game.world, entity));
}

fn survivors_and_a_clients_entities_are_left_as_they_are<W: World>() {
    let change = "script.on_event('born', function(event)
          local it = event.child
          it.body.size, it.cargo, it.spark, it.mana, it.luck = 9, nil, {}, nil, 3
          world:spawn{}
          world:spawn{spark = {}}
        end)
        script.on_event('pay', function() for _ in world:find('spark') do game.pay(1) end end)";
    let mods = load(DATA, change);
    let mut game = start::<W>(&mods);
    let hero = spawn(&mut game.world, r#"{"body": {"size": 1}, "cargo": {"item": "gem"}, "mana": 5}"#);
    let [old_effect, promoted] = [(); 2].map(|()| spawn(&mut game.world, r#"{"spark": {}}"#));
    let (checkpoint, before) = (snapshot(&game), [hero, promoted].map(|it| components(&game, it)));
    let expected = checksum(&game);

    emit(&mut game, born(hero));
    game.world.add_mesh(hero);
    game.world.take_out(old_effect);
    insert(&mut game, promoted, r#"{"body": {}, "mana": 1}"#);
    let (new_effect, later) = (spawn(&mut game.world, r#"{"spark": {}}"#), game.world.spawn_raw(body(4)));
    emit(&mut game, Event::Tick);

    assert!(rewind(&mut game, &checkpoint).is_empty());
    assert_eq!((checksum(&game), [hero, promoted].map(|it| components(&game, it))), (expected, before));
    assert!(game.world.has_mesh(hero));
    assert_eq!([old_effect, new_effect, later].map(|it| game.world.has(it)), [false, true, false]);
    emit(&mut game, Event::Pay);
    assert_eq!(game.game.gold, 0, "the scripts' sparks are gone, and they do not find the client's");
}

fn an_entity_with_nothing_that_counts_is_rewound_if_anything_points_at_it<W: World>() {
    type PointAt<W> = fn(&mut Game<'_, W>, <W as anno::ecs::Engine>::Entity);
    let ways: [(&str, PointAt<W>); 5] = [
        ("storage.kept = event.child", |game, it| emit(game, born(it))),
        ("storage.kept = event.child.spark", |game, it| emit(game, born(it))),
        ("storage.kept = game.favourite()", |game, it| {
            let other = spawn(&mut game.world, &sized(1));
            game.game.leader = Some(it.into());
            emit(game, born(other));
            game.game.leader = None;
        }),
        ("", |game, it| game.game.leader = Some(it.into())),
        ("", |game, it| _ = game.world.spawn_raw(Body { friend: Some(it.into()), ..body(1) })),
    ];
    for (way, (keep, point_at)) in ways.into_iter().enumerate() {
        let mods = load(DATA, &format!("script.on_event('born', function(event) {keep} end)"));
        let mut game = start::<W>(&mods);
        let effect = spawn(&mut game.world, r#"{"spark": {}}"#);
        point_at(&mut game, effect);
        emit(&mut game, Event::Tick);
        let (checkpoint, before, expected) = (snapshot(&game), components(&game, effect), checksum(&game));

        game.world.take_out(effect);
        assert_ne!(checksum(&game), expected, "way {way}");
        let [later, clients] = [(); 2].map(|()| spawn(&mut game.world, r#"{"spark": {}}"#));
        point_at(&mut game, later);

        let effect = rewind(&mut game, &checkpoint).get(effect).map_or(effect, Into::into);
        assert_eq!((checksum(&game), components(&game, effect)), (expected, before), "way {way}");
        assert_eq!([later, clients].map(|it| game.world.has(it)), [false, true], "way {way}");
    }
}

const KEEP: &str =
    "script.on_event('born', function(event) storage.kept, storage.body = event.child, event.child.body end)
    script.on_event('pay', function()
      assert(storage.body == storage.kept.body and game.crown(storage.kept) == storage.kept)
      for _, body in world:find('body') do assert(not body.friend or body.friend == storage.kept) end
      game.pay(storage.body.size)
    end)";

/// A game in which a component, `storage` and the game's state all point at one entity.
fn with_a_king<W: World>(mods: &Mods) -> (Game<'_, W>, W::Entity) {
    let mut game = start::<W>(mods);
    let king = game.world.spawn_raw(body(7));
    game.world.spawn_raw(Body { friend: Some(king.into()), ..body(1) });
    game.game.leader = Some(king.into());
    emit(&mut game, born(king));
    (game, king)
}

fn the_game_is_told_each_new_handle_and_a_stale_one_stays_stale<W: World>() {
    let mods = load(DATA, KEEP);
    let (mut game, first) = with_a_king::<W>(&mods);
    let (checkpoint, expected) = (snapshot(&game), checksum(&game));
    let (mut king, mut stale) = (first, Vec::new());
    for _ in 0..4 {
        game.world.take_out(king);
        stale.extend([king, game.world.spawn_raw(body(2))]);
        let moved = rewind(&mut game, &checkpoint);
        let [(old, new)] = Vec::from_iter(moved.iter())[..] else { panic!("{moved:?}") };
        assert_eq!((old, moved.get(king), moved.get(first)), (king.into(), Some(new), Some(new)));
        king = new.into();
        assert!(stale.iter().all(|&entity| !game.world.has(entity)));
        assert_eq!((checksum(&game), game.game.leader), (expected, Some(new)));
        emit(&mut game, Event::Pay);
        assert_eq!(game.game.gold, 7);
    }
}

#[test]
fn hecs_gives_the_old_handle_if_no_other_entity_has_had_its_index() {
    let mods = load(DATA, KEEP);
    let (mut game, king) = with_a_king::<hecs::World>(&mods);
    let checkpoint = snapshot(&game);
    for _ in 0..2 {
        game.world.take_out(king);
        assert!(rewind(&mut game, &checkpoint).is_empty() && game.world.has(king));
        emit(&mut game, Event::Pay);
    }
    game.world.take_out(king);
    let effect = game.world.spawn(("a client's",));
    assert_eq!((effect.id(), rewind(&mut game, &checkpoint).iter().len()), (king.id(), 1));
    assert!(game.world.has(effect));
}

#[test]
fn a_rewind_undoes_hecs_clear() {
    let mods = load(DATA, KEEP);
    let (mut game, king) = with_a_king::<hecs::World>(&mods);
    let (early, expected) = (snapshot(&game), checksum(&game));
    for _ in 0..2 {
        game.world.clear();
        let usurper = game.world.spawn_raw(body(8));
        assert_eq!(usurper, king);
        game.game.leader = Some(usurper.into());
        emit(&mut game, born(usurper));
        let late = snapshot(&game);
        for (checkpoint, gold) in [(&early, 7), (&late, 8), (&early, 7)] {
            rewind(&mut game, checkpoint);
            assert!(gold != 7 || checksum(&game) == expected);
            let before = game.game.gold;
            emit(&mut game, Event::Pay);
            assert_eq!(game.game.gold - before, gold);
        }
    }
}

/// Only `storage` tells them apart, and they have no places yet at the snapshot.
fn twins_keep_their_order<W: World>() {
    let mods = load(DATA, "script.on_event('born', function(event) storage[#storage + 1] = event.child end)");
    for is_raw in [false, true] {
        let mut game = start::<W>(&mods);
        let twins = [(); 5]
            .map(|()| if is_raw { game.world.spawn_raw(body(1)) } else { spawn(&mut game.world, &sized(1)) });
        twins.into_iter().for_each(|twin| emit(&mut game, born(twin)));
        let (checkpoint, expected) = (snapshot(&game), checksum(&game));
        emit(&mut game, Event::Tick);
        [twins[0], twins[2]].into_iter().for_each(|twin| game.world.take_out(twin));
        rewind(&mut game, &checkpoint);
        assert_eq!(checksum(&game), expected);
    }
}

fn a_snapshot_from_before_a_restore_is_refused<W: World>() {
    let mods = load(DATA, KEEP);
    let (mut game, _) = with_a_king::<W>(&mods);
    let (checkpoint, save) = (snapshot(&game), game.save().unwrap());
    restore(&mut game, &save, RestoreOptions::new()).unwrap();
    game.runtime.rewind((&mut game.game, &mut game.world), &checkpoint).unwrap_err();
    emit(&mut game, Event::Pay);
}

#[test]
fn bevy_sees_only_real_changes_and_knows_that_it_is_restoring() {
    #[derive(Resource, Default)]
    struct Observed(Vec<bool>);

    let mods = load(DATA, "");
    let mut game = start::<Bevy>(&mods);
    let [still, moving, doomed] = [1, 2, 3].map(|size| game.world.spawn_raw(body(size)));
    let checkpoint = snapshot(&game);
    game.world.get_mut::<Body>(moving).unwrap().size = 9;
    game.world.take_out(doomed);
    game.world.spawn_raw(body(4));

    game.world.init_resource::<Observed>();
    game.world.add_observer(|_: On<Add<Body>>, now: Option<Res<Restoring>>, mut all: ResMut<Observed>| {
        all.0.push(now.is_some())
    });
    game.world.add_observer(|_: On<Remove<Body>>, now: Option<Res<Restoring>>, mut all: ResMut<Observed>| {
        all.0.push(now.is_some())
    });
    game.world.clear_trackers();
    rewind(&mut game, &checkpoint);
    let is_changed = |body: Mut<'_, Body>| bevy_ecs::change_detection::DetectChanges::is_changed(&body);
    assert_eq!([still, moving].map(|it| is_changed(game.world.get_mut(it).unwrap())), [false, true]);
    assert_eq!(game.world.resource::<Observed>().0, [true, true]);
    assert!(!game.world.contains_resource::<Restoring>());
}

#[test]
fn bevy_puts_back_who_is_disabled_and_no_required_component_that_was_gone() {
    #[derive(Component)]
    struct Asleep;

    let mods = load(DATA, "");
    let mut game = start::<Bevy>(&mods);
    game.world.register_disabling_component::<Asleep>();
    game.world.register_required_components_with::<Body, Spark>(|| Spark);
    let [woken, lulled, sleeper, gone] = [1, 2, 3, 4].map(|size| game.world.spawn_raw(body(size)));
    for entity in [woken, sleeper, gone] {
        game.world.entity_mut(entity).insert(Disabled).remove::<Spark>();
    }
    let (checkpoint, expected, before) = (snapshot(&game), checksum(&game), components(&game, gone));

    game.world.entity_mut(woken).remove::<Disabled>();
    game.world.entity_mut(lulled).insert(Asleep);
    insert(&mut game, sleeper, r#"{"body": {"size": 9}, "cargo": {"item": "ore"}}"#);
    game.world.take_out(gone);
    let back = rewind(&mut game, &checkpoint).get(gone).unwrap().into();
    assert_eq!((checksum(&game), components(&game, back)), (expected, before));
    assert_eq!(Vec::from_iter(game.world.bodies().into_iter().map(|(entity, _)| entity)), [lulled]);
}

#[test]
fn bevy_despawns_the_children_that_a_later_entity_was_given() {
    let mods = load(DATA, "");
    let mut game = start::<Bevy>(&mods);
    let (older, shared) = (game.world.spawn_empty().id(), spawn(&mut game.world, &sized(1)));
    let before = snapshot(&game);
    let parent = spawn(&mut game.world, &sized(2));
    let mesh = game.world.spawn(ChildOf(parent)).id();
    let detail = game.world.spawn(ChildOf(mesh)).id();
    game.world.entity_mut(parent).add_children(&[older, shared]);
    rewind(&mut game, &before);
    assert_eq!(
        [parent, mesh, detail, older, shared].map(|it| game.world.has(it)),
        [false, false, false, true, true]
    );
}
