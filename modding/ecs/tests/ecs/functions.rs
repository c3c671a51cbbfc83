//! Entities as arguments and results of reflected functions.

use anno::ecs::{EntityHandle, Scripts};
use anno::lua::api::Functions;

use crate::game::{Components, Game};

macro_rules! on_engine {
    ($test:ident, $world:ty, $entity:ty, $other_world:ty) => {
        #[test]
        fn $test() {
            struct Turret(Option<$entity>);

            #[anno::api]
            impl Turret {
                fn aim(&mut self, target: $entity) -> Option<$entity> {
                    self.0.replace(target)
                }

                fn last_first(mut targets: Vec<EntityHandle>) -> Vec<EntityHandle> {
                    targets.reverse();
                    targets
                }
            }

            let mut game = Game::<$world>::after("a, b = world:spawn(goblin), world:spawn{}");
            let (lua, functions, mut turret) =
                (game.scripts.lua().clone(), Functions::new("turret"), Turret(None));
            lua.globals().set("turret", functions.table(&lua).unwrap()).unwrap();
            functions.lend(&mut turret, || {
                assert_eq!(game.text("turret.aim(a)"), "nil");
                assert_eq!(
                    game.text("local old = turret.aim{target = b} return old == a and old.health.points"),
                    "30"
                );
                assert_eq!(game.text("turret.last_first({a, b})[1] == b"), "true");
                game.fails("turret.aim()", "argument 1 (target): expected an entity, found nil");
                game.fails("turret.aim(a.position)", "expected an entity");
                Scripts::<$world>::new::<Components>(&lua).unwrap();
                game.fails("turret.aim(a)", "belongs to another world");
                Scripts::<$other_world>::new::<Components>(&lua).unwrap();
                game.fails("turret.aim(a)", "no `Scripts` for this engine");
            });
            assert_eq!(turret.0, game.scripts.entity_from_lua(&lua.globals().get("b").unwrap()).ok());
        }
    };
}

on_engine!(an_entity_passes_on_hecs, hecs::World, hecs::Entity, bevy_ecs::world::World);
on_engine!(an_entity_passes_on_bevy, bevy_ecs::world::World, bevy_ecs::entity::Entity, hecs::World);
