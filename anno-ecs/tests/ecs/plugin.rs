//! What is particular to Bevy.

use anno::ecs::bevy::{GameData, PrototypesPlugin, ScriptSystems};
use anno::ecs::{Blueprint, ScriptError, Scripts};
use anno::lua::mlua::Lua;
use bevy_app::{App, Update};
use bevy_ecs::prelude::*;

use crate::game::{Components, DATA, Position, load};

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
