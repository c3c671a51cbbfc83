//! The world as a second Lua state sees it, such as that of client scripts.

use std::sync::Arc;

use anno::ecs::__private::WorldCheckpoint;
use anno::ecs::{ComponentSet, Scripts};
use anno::lua::mlua::{Lua, Value};
use anno::lua::view::View;

use crate::game::{Components, DATA, World, load};

crate::on_both_engines!(a_second_state_reads_all_and_changes_nothing);

fn a_second_state_reads_all_and_changes_nothing<W: World>() {
    let (lua, client, mut world) = (Lua::new(), Lua::new(), W::default());
    let (data, mut checkpoint) = (Arc::new(load(DATA).unwrap()), WorldCheckpoint::default());
    let (scripts, played) = Scripts::<W>::__for_runtime::<Components>(&lua).unwrap();
    scripts.set_prototypes(&data).unwrap();
    played.open_read_only(&client, &View::shared(data)).unwrap();
    let run = |lua: &Lua, script: &str| lua.load(script).eval::<Value>()?.to_string();
    let spawn = "for x = 3, 1, -1 do world:spawn(prototypes.entity.goblin, {position = {x = x}, health = {wounds = {1}}}) end";
    scripts
        .with_world(&mut world, || {
            run(&lua, spawn).and_then(|_| played.fill_checkpoint(&lua, &(), &mut checkpoint))
        })
        .unwrap();

    let list = "local all = ''
        for e, at in world:find('position', 'enemy') do all, last, view = all .. at.x .. ':' .. e.loot.item.price .. ' ', e, at end
        return all .. tostring(last.score)";
    assert_eq!(
        scripts.__show_world(&world, || run(&client, list)).unwrap().unwrap(),
        "3.0:3 2.0:3 1.0:3 nil"
    );

    let before = Components::snapshot(&world);
    for change in [
        "world:spawn{}",
        "world:despawn(last)",
        "world:add(last, 'sparkle')",
        "world:remove(last, 'enemy')",
        "last.enemy = nil",
        "last.score = 1",
        "view.x = 9",
        "last.health.wounds[1] = 9",
        "table.insert(last.health.wounds, 9)",
    ] {
        let error = scripts.with_world(&mut world, || run(&client, change)).unwrap_err().to_string();
        assert!(error.contains("can only read the world"), "{change}: {error}");
    }
    assert_eq!(Components::snapshot(&world), before);

    // The spawn takes a freed index, so that an entity needs a new handle on hecs too.
    let upheaval = "for e in world:find('position') do world:despawn(e) end world:spawn{}";
    let moved = scripts
        .with_world(&mut world, || run(&lua, upheaval).and_then(|_| played.rewind(&lua, &(), &checkpoint)));
    assert!(!moved.unwrap().is_empty());
    let again = format!("local old = last assert(view.x == 1); (function() {list} end)() return old == last");
    assert_eq!(scripts.__show_world(&world, || run(&client, &again)).unwrap().unwrap(), "true");

    let saved = scripts.save::<Components>(&world);
    scripts.restore(&mut world, saved).unwrap();
    assert_eq!(scripts.with_world(&mut world, || run(&client, "world:contains(last)")).unwrap(), "false");
}
