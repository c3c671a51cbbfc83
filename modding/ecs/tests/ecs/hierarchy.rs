//! Parents and children on Bevy, where despawning one despawns the other.

use anno::runtime::Checkpoint;
use bevy_ecs::prelude::{ChildOf, Entity, World as Bevy};

use crate::played::*;

const KILL: &str = "script.on_event('born', function(event) world:despawn(event.child) end)";

/// A tank of size 9 with a gun, and with another on a pivot that only this peer has.
fn spawn_tank(world: &mut Bevy) -> [Entity; 3] {
    let tank = world.spawn(body(9)).id();
    let pivot = world.spawn(ChildOf(tank)).id();
    [tank, world.spawn((body(1), ChildOf(tank))).id(), world.spawn((body(2), ChildOf(pivot))).id()]
}

fn kill_the_tank(game: &mut Game<'_, Bevy>) -> usize {
    let tank = game.world.bodies().into_iter().find(|(_, body)| body.size == 9).unwrap().0;
    emit(game, born(tank));
    game.world.bodies().len()
}

#[test]
fn children_go_with_their_parent_after_a_restore() {
    let mods = load(DATA, KILL);
    let mut host = start::<Bevy>(&mods);
    spawn_tank(&mut host.world);
    let mut guest = join(&host);
    assert_eq!(checksum(&guest), checksum(&host));
    assert_eq!([kill_the_tank(&mut host), kill_the_tank(&mut guest)], [0, 0]);
}

#[test]
fn a_parent_with_no_component_keeps_its_children_if_the_game_holds_it() {
    let mods = load(DATA, KILL);
    let mut host = start::<Bevy>(&mods);
    host.game.leader = Some(host.world.spawn_empty().with_child(body(1)).id().into());
    let mut guest = join(&host);
    assert_eq!(guest.world.bodies().len(), 1);
    let squad = guest.game.leader.unwrap();
    emit(&mut guest, born(squad));
    assert_eq!(guest.world.bodies().len(), 0);
}

#[test]
fn a_parent_counts_in_the_checksum_and_is_rewound() {
    let mods = load(DATA, KILL);
    let (mut game, mut checkpoint) = (start::<Bevy>(&mods), Checkpoint::new());
    let [_, gun, _] = spawn_tank(&mut game.world);
    let truck = game.world.spawn(body(5)).id();
    game.runtime.snapshot((&game.game, &game.world), &mut checkpoint).unwrap();
    let expected = checksum(&game);
    for (child, parent) in [(gun, truck), (truck, gun)] {
        game.world.entity_mut(child).insert(ChildOf(parent));
        assert_ne!(checksum(&game), expected);
        game.runtime.rewind((&mut game.game, &mut game.world), &checkpoint).unwrap();
        assert_eq!(checksum(&game), expected);
    }
    for _ in 0..2 {
        assert_eq!(kill_the_tank(&mut game), 1);
        game.runtime.rewind((&mut game.game, &mut game.world), &checkpoint).unwrap();
        assert_eq!(checksum(&game), expected);
    }
}

#[test]
fn equal_children_may_be_spawned_in_any_order() {
    let mods = load(DATA, "");
    let [first, second] = [[0, 1], [1, 0]].map(|order| {
        let mut game = start::<Bevy>(&mods);
        let tanks = [8, 9].map(|size| game.world.spawn(body(size)).id());
        order.into_iter().for_each(|tank| _ = game.world.spawn((body(1), ChildOf(tanks[tank]))));
        emit(&mut game, Event::Tick);
        checksum(&game)
    });
    assert_eq!(first, second);
}

#[test]
fn children_go_at_once_in_a_migration_and_are_back_if_it_fails() {
    let migration = |end: &str| {
        let script = format!(
            "for entity, body in world:find('body') do if body.size == 9 then world:despawn(entity) end end
             assert(not world:find('body')(), 'a gun is left') {end}"
        );
        load_with(DATA, KILL, &[("migrations/2.lua".into(), script)])
    };
    let mods = load(DATA, KILL);
    let mut game = start::<Bevy>(&mods);
    let (all, expected) = (spawn_tank(&mut game.world), checksum(&game));
    assert!(reload(&mut game, &migration("error('late')")).unwrap_err().to_string().contains("error: late"));
    assert_eq!((checksum(&game), all.map(|it| game.world.has(it))), (expected, [true; 3]));
    reload(&mut game, &migration("")).unwrap();
    assert_eq!(all.map(|it| game.world.has(it)), [false; 3]);
}
