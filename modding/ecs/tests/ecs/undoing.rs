//! A start, a reload or a restore that fails undoes what the game's own functions have done to the world.

use anno::Reflect;
use anno::ecs::EntityHandle;
use anno::runtime::{Play, Runtime};
use bevy_ecs::prelude::{ChildOf, Entity, World};

use crate::played::{Body, Components, DATA, Event, body, load, load_with};

#[derive(Default, Reflect)]
struct Army {
    newest: Option<EntityHandle>,
}

#[anno::api]
impl Army {
    fn recruit(&mut self, play: &mut Play<Event, Army, World>) -> Entity {
        let tank = play.world_mut(self).spawn(body(9)).with_child(body(1)).id();
        self.newest = Some(tank.into());
        tank
    }

    fn dismiss(&mut self, play: &mut Play<Event, Army, World>, tank: Entity) {
        play.world_mut(self).despawn(tank);
    }

    fn newest(&self) -> Option<EntityHandle> {
        self.newest
    }
}

#[test]
fn spawns_are_gone_and_what_was_despawned_is_back() {
    let control = "script.on_init(function() storage.tank = game.recruit() end)
        script.on_event('tick', function() assert(storage.tank == game.newest() and storage.tank.body.size == 9) end)";
    let migration = "game.dismiss(storage.tank) game.recruit() game.recruit() error('late')";
    let (mods, broken) =
        (load(DATA, control), load_with(DATA, control, &[("migrations/2.lua".into(), migration.into())]));
    let (mut army, mut world) = (Army::default(), World::new());
    let count = |world: &mut World| {
        [world.query::<&Body>().iter(world).count(), world.query::<&ChildOf>().iter(world).count()]
    };

    let failing = load(DATA, "script.on_init(function() game.recruit() error('late') end)");
    let mut runtime = Runtime::<Event, Army, World>::with_world::<Components>(&failing).unwrap();
    runtime.start((&mut army, &mut world)).unwrap_err();
    assert_eq!(count(&mut world), [0, 0]);

    runtime.reload((&mut army, &mut world), &mods).unwrap();
    let (save, expected) =
        (runtime.save((&army, &world)).unwrap(), runtime.checksum((&army, &world)).unwrap());
    assert!(
        runtime.reload((&mut army, &mut world), &broken).unwrap_err().to_string().contains("error: late")
    );
    assert_eq!((count(&mut world), runtime.checksum((&army, &world)).unwrap()), ([2, 1], expected));

    let mut joining = Runtime::<Event, Army, World>::with_world::<Components>(&broken).unwrap();
    assert!(joining.restore(&mut world, &save).err().unwrap().to_string().contains("error: late"));
    assert_eq!((count(&mut world), runtime.checksum((&army, &world)).unwrap()), ([2, 1], expected));
    runtime.emit((&mut army, &mut world), &Event::Tick).unwrap();
}
