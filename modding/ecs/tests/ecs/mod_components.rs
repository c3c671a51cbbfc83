//! Components that mods add, through a `rest` field.

use std::collections::BTreeMap;

use anno::Value;
use anno::ecs::{ComponentSet, Engine, Scripts};
use anno::lua::mlua::Lua;

use crate::game::Position;

anno::ecs::components! {
    struct Open {
        position: Position,
        /// What mods add.
        #[allow(unused)]
        #[anno(rest)]
        more: BTreeMap<String, Value>,
    }
}

anno::ecs::components! {
    struct Uncounted<P> {
        position: P,
        #[anno(checksum(omit), rest)]
        more: BTreeMap<String, u8>
    }
}

fn after<W: Engine + Default, C: ComponentSet<W>>(script: &str) -> W {
    let (scripts, mut world) = (Scripts::new::<C>(&Lua::new()).unwrap(), W::default());
    scripts.with_world(&mut world, || scripts.lua().load(script).exec()).unwrap();
    world
}

crate::on_both_engines!(scripts_use_them_like_any_other, each_counts_by_its_own_name);

fn scripts_use_them_like_any_other<W: Engine + Default>()
where
    Open: ComponentSet<W>,
{
    after::<W, Open>(
        r#"local wizard = world:spawn{position = {}, mana = {points = 5}}
        local rock, ghost = world:spawn{position = {}}, world:spawn{more = true}
        assert(wizard.mana.points == 5 and rock.mana == nil and ghost.more == true)
        local mana = wizard.mana
        world:add(wizard, "cursed")
        wizard.position = {x = 1}
        mana.points = mana.points + 1
        assert(tostring(wizard):find("{position = {x = 1.0, y = 0.0}, cursed = {}, mana = {points = 6}}", 1, true))

        rock.mana = {points = 1}
        local found = 0
        for e, m, at in world:find("mana", "position") do
            assert(rawequal(m, e.mana) and at == e.position)
            found = found + 1
            if e == wizard then world:despawn(rock) else wizard.mana = nil end
        end
        assert(found == 1 and not world:find("position", "more")())
        wizard.mana = nil
        wizard.mana = {points = 9}
        assert(wizard.cursed and not pcall(function() return mana.points end))
        local _, error = pcall(function() wizard.mana.points = print end)
        assert(tostring(error):find("^mana.points: "), tostring(error))"#,
    );
}

fn each_counts_by_its_own_name<W: Engine + Default>()
where
    Open: ComponentSet<W>,
    Uncounted<Position>: ComponentSet<W>,
{
    let world = after::<W, Open>;
    let (plain, five) = (world("world:spawn{position = {}}"), world("world:spawn{position = {}, mana = 5}"));
    assert_eq!(
        Open::checksum(&plain),
        Open::checksum(&world("world:spawn{position = {}, mana = 5}.mana = nil"))
    );
    for other in ["world:spawn{position = {}}", "world:spawn{position = {}, rage = 5}"] {
        assert_ne!(Open::checksum(&five), Open::checksum(&world(other)));
    }
    let desyncs = Open::snapshot(&five).diff(&Open::snapshot(&world("world:spawn{position = {}, mana = 6}")));
    assert_eq!((desyncs[0].component(), desyncs[0].values()), ("mana", [Some("5"), Some("6")]));

    let uncounted = after::<W, Uncounted<Position>>("world:spawn{position = {}, mana = 5}");
    assert_eq!(Uncounted::<Position>::checksum(&uncounted), Open::checksum(&plain));
}

#[test]
fn a_long_list_of_components_expands() {
    macro_rules! long {
        ($($name:ident)*) => {
            anno::ecs::components! { struct Long { $(#[doc = "One."] $name: u8,)* } }
        };
    }
    long!(a b c d e f g h i j k l m n o p q r s);
    anno::ecs::components! { struct Empty {} }
    assert_eq!(anno::json::from_str::<Long>(r#"{"s": 1}"#).unwrap().s, Some(1));
    assert_eq!(anno::json::to_string(&Empty::default()).unwrap(), "{}");
}

#[test]
fn one_that_is_a_letter_from_a_declared_component_is_kept_with_a_warning() {
    let loaded = anno::json::from_str_with::<Open>(r#"{"positon": {}}"#, &anno::Options::new()).unwrap();
    assert!(loaded.value.more.contains_key("positon"));
    assert_eq!(loaded.warnings.problems()[0].suggestion(), Some("position"));
}
