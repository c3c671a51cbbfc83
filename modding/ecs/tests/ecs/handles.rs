//! Entity handles in components: in Lua, in the checksum and in a restored world.

use anno::Reflect;
use anno::checksum::Checksum;
use anno::ecs::{ComponentSet, Engine, EntityHandle, ModComponents, SavedWorld, Scripts, Stores};
use anno::lua::mlua::{self, Lua};
use bevy_ecs::component::Component;
use bevy_ecs::entity_disabling::Disabled;
use std::collections::BTreeMap;

crate::on_both_engines!(
    scripts_read_and_assign_handles,
    only_an_entity_is_a_handle,
    the_checksum_counts_where_handles_lead,
    handles_survive_a_restore_into_a_busy_world,
    find_goes_by_age_during_play,
);

#[derive(Component, Reflect, Clone)]
struct Hunter {
    prey: Option<EntityHandle>,
    pack: Vec<EntityHandle>,
    name: String,
}

#[derive(Component, Reflect, Clone)]
struct Size {
    kilos: u32,
}

#[derive(Component, Reflect, Clone)]
struct Spark;

type Extras = BTreeMap<String, anno::Value>;

anno::ecs::components! {
    struct Components {
        hunter: Hunter,
        size: Size,
        #[anno(checksum(omit))]
        spark: Spark,
        #[anno(rest)]
        extras: Extras,
    }
}

trait World:
    Engine + Default + Stores<Hunter> + Stores<Size> + Stores<Spark> + Stores<ModComponents<Extras>>
{
}
impl World for hecs::World {}
impl World for bevy_ecs::world::World {}

struct Game<W: World>(W, Scripts<W>);

impl<W: World> Game<W> {
    fn after(script: &str) -> Self {
        let mut game = Self(W::default(), Scripts::for_play::<Components>(&Lua::new()).unwrap());
        game.run(script).unwrap();
        game
    }

    fn run(&mut self, script: &str) -> mlua::Result<String> {
        let chunk = self.1.lua().load(script);
        self.1.with_world(&mut self.0, || chunk.eval::<mlua::Value>()?.to_string())
    }

    fn checksum(&self) -> Checksum {
        Components::checksum(&self.0)
    }

    fn differences(&self, other: &Self) -> Vec<String> {
        let found = Components::snapshot(&self.0).diff(&Components::snapshot(&other.0));
        found.iter().map(|place| format!("{}.{}", place.component(), place.field())).collect()
    }
}

const HERD: &str = "a, b, c = world:spawn{size = {kilos = 1}}, world:spawn{size = {kilos = 2}}, world:spawn{size = {kilos = 2}}
    wolf, fox = world:spawn{hunter = {name = 'wolf'}}, world:spawn{hunter = {name = 'fox'}} ";

fn scripts_read_and_assign_handles<W: World>() {
    let mut game = Game::<W>::after(HERD);
    for (script, expected) in [
        ("wolf.hunter.prey = b return wolf.hunter.prey == b", "true"),
        ("wolf.hunter.prey.size.kilos", "2"),
        ("wolf.hunter = {prey = a, pack = {fox, wolf}} return wolf.hunter.pack[1].hunter.name", "fox"),
        ("wolf.hunter().pack[2] == wolf", "true"),
        ("fox.hunter.pack = wolf.hunter.pack return fox.hunter.pack[2] == wolf", "true"),
        ("tostring(wolf)", r#"entity {hunter = {prey = entity, pack = {entity, entity}, name = ""}}"#),
        ("world:despawn(a) return world:contains(wolf.hunter.prey)", "false"),
        ("wolf.hunter.prey = nil return wolf.hunter.prey", "nil"),
    ] {
        assert_eq!(game.run(script).unwrap(), expected, "{script}");
    }
}

fn only_an_entity_is_a_handle<W: World>() {
    let mut game = Game::<W>::after(HERD);
    for (script, expected) in [
        ("wolf.hunter.prey = 3", "hunter.prey: expected an entity, found 3"),
        ("wolf.hunter.pack = {a, 'fox'}", "hunter.pack[2]: expected an entity"),
        ("wolf.hunter.name = a", "hunter.name: expected a string"),
        ("wolf.mana = {owner = a}", "mana.owner"),
    ] {
        let error = game.run(script).unwrap_err().to_string();
        assert!(error.contains(expected), "{script}: {error}");
    }
}

fn the_checksum_counts_where_handles_lead<W: World>() {
    let after = |script: &str| Game::<W>::after(&format!("{HERD} {script}"));
    let shared = "wolf.hunter.prey, fox.hunter.prey = b, b";
    let expected = after(shared);
    let client = format!("world:spawn{{spark = {{}}}} world:despawn(world:spawn{{}}) {HERD} {shared}");
    for same in [Game::<W>::after(&client), after("wolf.hunter.prey, fox.hunter.prey = c, c")] {
        assert_eq!((same.checksum(), same.differences(&expected)), (expected.checksum(), vec![]));
    }
    for (script, places) in [
        ("wolf.hunter.prey, fox.hunter.prey = b, a", &["hunter.prey"][..]),
        ("wolf.hunter.prey, fox.hunter.prey = b, c", &["hunter.prey"; 2]),
        ("wolf.hunter.prey = b", &["hunter.prey"]),
        (&format!("{shared} b.size.kilos = 3"), &["size.kilos"]),
    ] {
        assert_ne!(after(script).checksum(), expected.checksum(), "{script}");
        assert_eq!(after(script).differences(&expected), places, "{script}");
    }
}

fn handles_survive_a_restore_into_a_busy_world<W: World>() {
    let original = Game::<W>::after(&format!(
        "{HERD} local empty, gone = world:spawn{{}}, world:spawn{{}} b.mana = 5
        wolf.hunter = {{prey = b, pack = {{empty, gone, a, gone}}, name = 'wolf'}} world:despawn(gone) world:despawn(a)"
    ));
    let file = anno::binary::to_vec(&original.1.save::<Components>(&original.0)).unwrap();

    let mut game = Game::<W>::after("bystander, old = world:spawn{}, world:spawn{size = {}}");
    game.1.restore::<Components>(&mut game.0, anno::binary::from_slice(&file).unwrap()).unwrap();
    assert_eq!(game.checksum(), original.checksum());
    let check = "local _, wolf = world:find('hunter')() local pack = wolf.pack
        assert(world:contains(bystander) and not world:contains(old) and wolf.prey.mana == 5)
        assert(world:contains(pack[1]) and not world:contains(pack[2]) and pack[2] == pack[4] and pack[2] ~= pack[3])";
    game.run(check).unwrap();
}

fn find_goes_by_age_during_play<W: World>() {
    let mut game = Game::<W>::after(
        "local all = {} for n = 1, 200 do all[n] = world:spawn{size = {kilos = n}} end
        for n = 1, 198 do world:despawn(all[n]) end
        for n = 201, 203 do world:spawn{size = {kilos = n}} end",
    );
    let list = "local all = {} for _, size in world:find('size') do all[#all + 1] = size.kilos end return table.concat(all, ' ')";
    assert_eq!(game.run(list).unwrap(), "199 200 201 202 203");
}

#[test]
fn hecs_hands_out_the_same_handles_after_a_restore() {
    let mut world = hecs::World::new();
    let all: Vec<_> = (0..9).map(|kilos| world.spawn((Size { kilos },))).collect();
    [4, 8, 1].into_iter().for_each(|index| world.despawn(all[index]).unwrap());

    let mut restored = hecs::World::new();
    Components::restore(&mut restored, Components::save(&world)).unwrap();
    let rows = |world: &mut hecs::World| {
        (10..15).for_each(|kilos| _ = world.spawn((Size { kilos },)));
        Vec::from_iter(
            world.query_mut::<(hecs::Entity, &Size)>().into_iter().map(|(id, size)| (id, size.kilos)),
        )
    };
    assert_eq!(rows(&mut restored), rows(&mut world));
}

#[test]
fn bevy_keeps_an_entity_disabled_and_updates_handles_outside_the_world() {
    #[derive(Reflect)]
    struct Selection(#[anno(required, with = EntityHandle)] bevy_ecs::entity::Entity);

    let mut world = bevy_ecs::world::World::new();
    world.spawn(Size { kilos: 1 });
    let mut selection = Selection(world.spawn((Size { kilos: 2 }, Disabled)).id());
    let saved = Components::save(&world);
    Components::restore(&mut world, saved).unwrap().update(&mut world, &mut selection).unwrap();
    assert_eq!(world.get::<Size>(selection.0).unwrap().kilos, 2);
    assert_eq!(Vec::from_iter(world.query::<&Size>().iter(&world).map(|size| size.kilos)), [1]);
}

#[test]
fn false_handles_in_a_file_are_refused_or_harmless() {
    let read = |json: &str| anno::json::from_str::<SavedWorld<Components>>(json);
    let entity = |handle| format!(r#"{{"handle": "{handle}", "components": {{"size": {{}}}}}}"#);
    let twice = read(&format!(r#"{{"entities": [{}], "free": ["0v2"]}}"#, entity("0v1")));
    assert!(twice.err().unwrap().to_string().contains("listed twice"));
    for handle in ["4000000000v1", "0v0"] {
        let mut world = hecs::World::new();
        Components::restore(
            &mut world,
            read(&format!(r#"{{"entities": [{}], "free": []}}"#, entity(handle))).unwrap(),
        )
        .unwrap();
        assert_eq!(world.query_mut::<&Size>().into_iter().count(), 1);
    }
}
