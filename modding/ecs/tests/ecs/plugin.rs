//! What is particular to Bevy.

use anno::ecs::bevy::{GameData, PrototypesPlugin, Restoring, ScriptSystems};
use anno::ecs::{Blueprint, ComponentSet, ScriptError, Scripts};
use anno::lua::mlua::Lua;
use bevy_app::{App, Update};
use bevy_ecs::entity_disabling::Disabled;
use bevy_ecs::prelude::*;

use crate::game::{Components, DATA, Enemy, Position, load};

#[derive(Resource, Default)]
struct Seen {
    moves: Vec<f32>,
    errors: Vec<String>,
}

fn watch(
    moved: Query<&Position, Changed<Position>>,
    mut errors: MessageReader<ScriptError>,
    mut seen: ResMut<Seen>,
) {
    seen.moves = moved.iter().map(|position| position.x).collect();
    seen.errors = errors.read().map(|error| error.system().into()).collect();
}

fn app() -> (App, Lua) {
    let (mut app, lua, data) = (App::new(), Lua::new(), load(DATA).unwrap());
    Blueprint::new(&data.entity["goblin"]).spawn(app.world_mut());
    app.add_plugins(PrototypesPlugin::new(data))
        .insert_non_send(Scripts::<World>::new::<Components>(&lua).unwrap())
        .init_resource::<Seen>()
        .add_systems(Update, watch.after(ScriptSystems))
        .update();
    (app, lua)
}

fn tick<'a>(app: &'a mut App, lua: &Lua, body: &str) -> &'a Seen {
    let system =
        format!("world:add_system('test', function() for e, at in world:find('position') do {body} end end)");
    lua.load(system).exec().unwrap();
    app.update();
    app.world().resource()
}

#[test]
fn only_a_real_change_from_lua_is_detected() {
    let (mut app, lua) = app();
    assert_eq!(tick(&mut app, &lua, "local _ = at.x").moves.len(), 0);
    assert_eq!(tick(&mut app, &lua, "at.x = 5").moves, [5.0]);
    assert_eq!(tick(&mut app, &lua, "e.position = {x = 6}").moves, [6.0]);
    let refused = tick(&mut app, &lua, "at.x = 'far'");
    assert_eq!((&refused.moves[..], &refused.errors[..]), (&[][..], &["test".to_owned()][..]));
}

#[test]
fn scripts_see_a_new_resource() {
    let (mut app, lua) = app();
    assert_eq!(tick(&mut app, &lua, "at.x = e.loot.item.price").moves, [3.0]);
    app.insert_resource(GameData::new(load("{item = {coin = {price = 8}}}").unwrap()));
    assert_eq!(tick(&mut app, &lua, "at.x = e.loot.item.price").moves, [8.0]);
}

#[test]
fn an_observer_may_despawn_an_entity_that_is_being_spawned() {
    let mut world = World::new();
    world.add_observer(|added: On<Add<Position>>, mut commands: Commands| {
        commands.entity(added.entity).despawn()
    });
    let entity = Blueprint::new(&load(DATA).unwrap().entity["goblin"]).spawn(&mut world);
    assert!(world.get_entity(entity).is_err());
}

#[test]
fn an_observer_sees_the_prototypes_value_of_a_required_component() {
    #[derive(Component, anno::Reflect, Clone)]
    #[require(Hull)]
    struct Ship;

    #[derive(Component, anno::Reflect, Clone, Default)]
    struct Hull {
        name: String,
    }

    anno::ecs::components! {
        struct Parts { ship: Ship, hull: Hull }
    }

    #[derive(Resource, Default)]
    struct Hulls(Vec<String>);

    let mut world = World::new();
    world.init_resource::<Hulls>();
    world.add_observer(|added: On<Add<Hull>>, hulls: Query<&Hull>, mut seen: ResMut<Hulls>| {
        seen.0.push(hulls.get(added.entity).unwrap().name.clone());
    });
    let blueprint = |text| Blueprint::new(&anno::json::from_str::<Parts>(text).unwrap());
    let oak = blueprint(r#"{"ship": {}, "hull": {"name": "oak"}}"#);
    oak.spawn(&mut world);
    let bare = blueprint("{}").spawn(&mut world);
    assert!(oak.insert(&mut world, bare));
    blueprint(r#"{"ship": {}}"#).spawn(&mut world);
    assert_eq!(world.resource::<Hulls>().0, ["oak", "oak", ""]);
}

#[test]
fn a_blueprint_with_large_and_aligned_components_serves_several_worlds() {
    #[derive(Component, anno::Reflect, Clone)]
    #[anno(transparent)]
    struct Flag(u8);

    #[derive(Component, anno::Reflect, Clone)]
    #[repr(align(1024))]
    struct Hold {
        cargo: String,
    }

    anno::ecs::components! {
        struct Parts { flag: Flag, hold: Hold }
    }

    let parts: Parts = anno::json::from_str(r#"{"flag": 7, "hold": {"cargo": "tea"}}"#).unwrap();
    let (blueprint, mut worlds) = (Blueprint::new(&parts), [World::new(), World::new()]);
    // The second world then numbers the components in another way.
    worlds[1].register_component::<Hold>();
    for turn in 0..4 {
        let world = &mut worlds[turn % 2];
        let entity = blueprint.spawn(world);
        assert_eq!(world.get::<Flag>(entity).unwrap().0, 7);
        assert_eq!(world.get::<Hold>(entity).unwrap().cargo, "tea");
    }
}

#[test]
fn a_disabled_entity_counts_stays_disabled_and_is_not_found() {
    #[derive(Component)]
    struct Asleep;

    fn world(x: f32, marker: impl Bundle) -> World {
        let mut world = World::new();
        world.register_disabling_component::<Asleep>();
        world.spawn((Position { x, y: 0.0 }, marker));
        world
    }

    let enabled = world(1.0, ());
    for (mut same, other) in
        [(world(1.0, Disabled), world(2.0, Disabled)), (world(1.0, Asleep), world(2.0, Asleep))]
    {
        let (saved, before) = (Components::save(&same), Components::checksum(&same));
        assert_ne!(before, Components::checksum(&enabled));
        assert!(
            Components::snapshot(&same).diff(&Components::snapshot(&enabled))[0]
                .to_string()
                .contains("disabled")
        );
        Components::restore(&mut same, saved).unwrap();
        assert_eq!(Components::checksum(&same), before);
        assert_ne!(Components::checksum(&same), Components::checksum(&other));
        assert_eq!(Components::snapshot(&same).diff(&Components::snapshot(&other))[0].field(), "x");
        let scripts = Scripts::<World>::new::<Components>(&Lua::new()).unwrap();
        scripts
            .with_world(&mut same, || scripts.lua().load("assert(not world:find('position')())").exec())
            .unwrap();
    }
}

#[test]
fn one_type_derives_both_reflects() {
    use anno::Reflect as _;
    use bevy_reflect::{GetPath, Reflect};

    #[derive(Component, Reflect, anno::Reflect)]
    struct Shield {
        #[anno(range = 0..=10)]
        charge: u8,
    }

    let mut shield: Shield = anno::json::from_str(r#"{"charge": 3}"#).unwrap();
    *shield.path_mut::<u8>("charge").unwrap() += 1;
    assert_eq!(anno::json::to_string(&shield).unwrap(), r#"{"charge":4}"#);
    assert_eq!((Shield::SHAPE.name(), shield.as_any().is::<Shield>()), ("Shield", true));
}

#[test]
fn a_disabling_component_that_is_saved_comes_back_as_itself() {
    let mut world = World::new();
    world.register_disabling_component::<Enemy>();
    world.spawn((Position { x: 1.0, y: 0.0 }, Enemy));
    let saved = Components::save(&world);
    Components::restore(&mut world, saved).unwrap();
    assert_eq!(world.query::<&Position>().iter(&world).count(), 0);
    let entity = world.query_filtered::<Entity, With<Enemy>>().single(&world).unwrap();
    world.entity_mut(entity).remove::<Enemy>();
    assert_eq!(world.query::<&Position>().iter(&world).count(), 1);
}

#[test]
fn restoring_leaves_unsaved_children_and_tells_observers() {
    #[derive(Component)]
    #[relationship(relationship_target = Crew)]
    struct Aboard(Entity);

    #[derive(Component)]
    #[relationship_target(relationship = Aboard, linked_spawn)]
    struct Crew(Vec<Entity>);

    let mut world = World::new();
    world.add_observer(|_: On<Remove<Position>>, restoring: Option<Res<Restoring>>| {
        assert!(restoring.is_some())
    });
    world.add_observer(|_: On<Add<Position>>, restoring: Option<Res<Restoring>>, mut commands: Commands| {
        if restoring.is_none() {
            commands.spawn(Enemy);
        }
    });
    let parent = world.spawn(Position { x: 1.0, y: 0.0 }).id();
    let unsaved = [world.spawn(ChildOf(parent)).id(), world.spawn(Aboard(parent)).id()];
    let (saved, before) = (Components::save(&world), Components::checksum(&world));
    Components::restore(&mut world, saved).unwrap();
    assert!(world.get_entity(unsaved).is_ok() && world.get_entity(parent).is_err());
    assert_eq!((Components::checksum(&world), world.contains_resource::<Restoring>()), (before, false));
}

#[test]
fn a_spawn_after_an_observer_has_panicked_has_its_components() {
    let (mut world, goblin) = (World::new(), Blueprint::new(&load(DATA).unwrap().entity["goblin"]));
    let observer = world.add_observer(|_: On<Add<Position>>| panic!("a bug in the game")).id();
    std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| goblin.spawn(&mut world))).unwrap_err();
    world.despawn(observer);
    let entity = goblin.spawn(&mut world);
    assert_eq!(world.get::<Position>(entity), Some(&Position { x: 1.0, y: 2.0 }));
}
