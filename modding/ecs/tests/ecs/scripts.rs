//! Prototypes, and the world as Lua sees it.

use std::sync::Arc;

use anno::ecs::Blueprint;

use crate::game::{DATA, Data, Game, Position, World, load};

crate::on_both_engines!(
    a_blueprint_spawns_what_lua_would,
    components_come_and_go,
    a_mistake_is_an_error_and_changes_nothing,
    a_stale_handle_never_reaches_another_entity,
    the_world_may_change_during_a_query,
    a_repeated_query_still_skips_what_is_gone,
    a_row_that_fails_late_leaves_nothing_on_the_stack,
    systems_come_and_go_while_running,
    a_failing_system_leaves_the_others_running,
    the_world_is_out_of_reach_between_calls,
    references_follow_a_reload,
    a_swap_of_components_needs_copies,
    a_failure_begins_with_the_scripts_line,
    an_entity_and_its_components_stay_the_same_keys,
    a_removed_component_is_not_taken_for_the_next,
    frames_need_no_more_memory_as_entities_come_and_go,
);

#[test]
fn a_prototypes_components_are_checked_at_load() {
    let report = load("{entity = {imp = {positon = {}, health = {}, loot = {item = 'gem'}}}}").err().unwrap();
    let paths: Vec<_> = report.problems().iter().map(|problem| problem.path().to_string()).collect();
    assert_eq!(paths, ["entity.imp.health.points", "entity.imp.loot.item", "entity.imp.positon"]);
    assert_eq!(report.problems()[2].suggestion(), Some("position"));
}

#[test]
fn editor_definitions_list_the_components() {
    let definitions = anno::lua::definitions::of(<Data as anno::Reflect>::SHAPE);
    for expected in ["---@field position? ", "---@field score? ", "Fights the player."] {
        assert!(definitions.contains(expected), "{expected} is not in:\n{definitions}");
    }
}

#[test]
#[should_panic = "the components `from` and `to` have one type"]
fn one_type_cannot_have_two_names() {
    anno::ecs::components! {
        struct Twice { from: Position, to: Position }
    }
    Blueprint::<hecs::World>::new(&Twice::default());
}

fn a_blueprint_spawns_what_lua_would<W: World>() {
    let mut game = Game::<W>::after("");
    let goblin = Blueprint::new(&load(DATA).unwrap().entity["goblin"]);
    let entity = game.scripts.entity_to_lua(goblin.spawn(&mut game.world)).unwrap();
    assert_eq!(game.checksum(), Game::<W>::after("world:spawn(goblin)").checksum());

    game.scripts.lua().globals().set("e", &entity).unwrap();
    let components = r#" {position = {x = 1.0, y = 2.0}, health = {points = 30, flash = 0, wounds = {}}, loot = {item = "coin"}, enemy = {}}"#;
    assert!(game.text("e").ends_with(components), "{}", game.text("e"));
    let handle = game.scripts.entity_from_lua(&entity).unwrap();
    game.text("e.health = nil");
    assert!(goblin.insert(&mut game.world, handle));
    assert_eq!(game.text("local points = e.health.points world:despawn(e) return points"), "30");
    assert!(!goblin.insert(&mut game.world, handle));
}

fn components_come_and_go<W: World>() {
    let mut game = Game::<W>::after("e = world:spawn(goblin, {position = {x = 7}, score = 1})");
    for (script, expected) in [
        ("e.position", "{x = 7.0, y = 2.0}"),
        ("goblin.position.x", "1"),
        ("e.loot.item.price", "3"),
        ("e.loot.item = prototypes.item.gem return e.loot.item.name", "gem"),
        ("e.score = e.score + 1 return e.points", "2"),
        ("e.sparkle", "nil"),
        ("world:add(e, 'sparkle') return e.sparkle", "{}"),
        ("world:remove(e, 'enemy') world:remove(e, 'enemy') return e.enemy", "nil"),
        ("world:add(e, 'position', {y = 5}) return e.position", "{x = 0.0, y = 5.0}"),
        ("world:spawn{position = e.position}.position", "{x = 0.0, y = 5.0}"),
        ("local seen = {[e] = 'yes'} for found in world:find('score') do return seen[found] end", "yes"),
    ] {
        assert_eq!(game.text(script), expected, "{script}");
    }
}

fn a_mistake_is_an_error_and_changes_nothing<W: World>() {
    let mut game = Game::<W>::after("e = world:spawn(goblin)");
    let other = Game::<W>::after("e = world:spawn(goblin)");
    let foreign = other.scripts.lua().globals().get("e").unwrap();
    assert!(game.scripts.entity_from_lua(&foreign).is_err());
    let before = game.snapshot();
    for (script, expected) in [
        ("return e.positon", r#"no component is named "positon"; did you mean "position"?"#),
        ("world:find('position', 'enemi')", r#"did you mean "enemy"?"#),
        ("world:find()", "at least one component"),
        ("world:spwan{}", r#"did you mean "spawn"?"#),
        ("world:spawn{position = {}, helth = {}}", r#"did you mean "health"?"#),
        ("world:spawn(goblin, {health = {points = 101}})", "health.points: "),
        ("world:spawn(prototypes.entity.goblim)", "expected a table"),
        ("world:spawn(prototypes.item.gem)", "price: unknown key"),
        ("world:add(e, 'health')", "health.points: this required field is missing"),
        ("world:despawn(7)", "expected an entity"),
        ("e.loot = {item = 'gme'}", r#"loot.item: no item is named "gme"; did you mean "gem"?"#),
        ("e.health.points = 101", "health.points: "),
        ("e.health.pionts = 1", r#"health.pionts: `Health` has no such field; did you mean "points"?"#),
        ("goblin.health.points = 1", "read-only"),
        ("world:remove_system('nothing')", "no system is named"),
    ] {
        game.fails(script, expected);
        assert_eq!(game.snapshot(), before, "{script}");
    }
}

fn a_stale_handle_never_reaches_another_entity<W: World>() {
    // Enough entities come and go for either engine to use the old index again.
    let mut game = Game::<W>::after(
        "old = world:spawn(goblin) at = old.position world:despawn(old)
        for _ = 1, 5 do
            for _ = 1, 300 do
                local e = world:spawn(goblin)
                if tostring(e):match('%d+') == tostring(old):match('%d+') then new = e end
            end
            for e in world:find('enemy') do if e ~= new then world:despawn(e) end end
            if new then break end
        end",
    );
    assert_eq!(game.text("world:contains(new) and not world:contains(old)"), "true");
    for script in [
        "return old.position",
        "old.enemy = nil",
        "world:add(old, 'enemy')",
        "world:despawn(old)",
        "return at.x",
        "at.x = 1",
    ] {
        game.fails(script, "no longer exists");
    }
    assert!(game.text("old").ends_with(" (despawned)"));
    game.fails(
        "at = new.position new.position = nil return at.x",
        r#"no longer has the component "position""#,
    );
}

fn the_world_may_change_during_a_query<W: World>() {
    let mut game = Game::<W>::after("all = {} for i = 1, 5 do all[i] = world:spawn(goblin, {score = i}) end");
    game.text("for e in world:find('enemy') do first = first or e end");
    let visits = "
        local visits, others = 0, {}
        for _, e in ipairs(all) do if e ~= first then table.insert(others, e) end end
        for e, position in world:find('position', 'enemy') do
            visits = visits + 1
            if e == first then world:despawn(others[1]) others[2].enemy = nil end
            world:spawn(goblin)
            world:add(e, 'sparkle')
            position.x = 9
            assert(e.position.x == 9)
        end
        return visits";
    assert_eq!(game.text(visits), "3");
}

/// Lua has every row's views from the first loop, so the second need not look at the world.
fn a_repeated_query_still_skips_what_is_gone<W: World>() {
    let start = "all = {} for i = 1, 5 do all[i] = world:spawn(goblin, {position = {x = i}}) end
        for _ in world:find('position', 'enemy') do end
        step = world:find('position', 'enemy')
        step() step()
        function rest() local xs = '' for _, at in step do xs = xs .. math.tointeger(at.x) end return xs end";
    for change in ["world:despawn(all[4])", "all[4].enemy = nil", "world:remove(all[4], 'position')"] {
        assert_eq!(Game::<W>::after(&format!("{start} {change} xs = rest()")).text("xs"), "35", "{change}");
    }
    let mut game = Game::<W>::after(start);
    game.world = W::default();
    assert_eq!(game.text("rest()"), "");
}

fn systems_come_and_go_while_running<W: World>() {
    let mut game = Game::<W>::after(
        "log = ''
        function say(word) return function(tick) log = log .. word .. tick .. ' ' end end
        world:add_system('a', say('a'))
        world:add_system('boss', function()
            world:remove_system('boss') world:remove_system('b')
            world:add_system('d', say('d')) world:add_system('a', say('A'))
        end)
        world:add_system('b', say('b'))
        world:add_system('c', say('c'))",
    );
    for tick in ["1", "2"] {
        assert_eq!(game.scripts.run_systems(&mut game.world, tick), []);
    }
    assert_eq!(game.text("log"), "a1 c1 A2 c2 d2 ");
}

fn a_failing_system_leaves_the_others_running<W: World>() {
    let mut game = Game::<W>::after(
        "world:add_system('bad', function() error('oops') end)
        world:add_system('good', function() e = world:spawn{score = 4} end)",
    );
    let errors = game.scripts.run_systems(&mut game.world, ());
    assert!(matches!(&errors[..], [only] if only.system() == "bad" && only.message().contains("oops")));
    assert_eq!(game.text("e.score"), "4");
}

fn the_world_is_out_of_reach_between_calls<W: World>() {
    let mut game = Game::<W>::after("e = world:spawn(goblin) at = e.position");
    for script in ["return at.x", "return e.position", "world:spawn{}", "world:find('enemy')"] {
        let error = game.scripts.lua().load(script).exec().unwrap_err();
        assert!(error.to_string().contains("the world cannot be used now"), "{error}");
    }
    assert_eq!(game.text("at.x == 1"), "true");
}

fn references_follow_a_reload<W: World>() {
    let mut game = Game::<W>::after("e = world:spawn(goblin)");
    game.text("loot = e.loot");
    game.scripts.set_prototypes(&Arc::new(load("{item = {axe = {}, coin = {price = 4}}}").unwrap())).unwrap();
    assert_eq!(game.text("e.loot.item.price .. loot.item.price"), "44");
    game.scripts.set_prototypes(&Arc::new(load("{item = {axe = {}}}").unwrap())).unwrap();
    game.fails("return e.loot.item", r#"loot.item: no item is named "coin""#);
}

fn a_swap_of_components_needs_copies<W: World>() {
    let mut game =
        Game::<W>::after("a, b = world:spawn{position = {x = 1}}, world:spawn{position = {x = 2}}");
    game.text("a.position, b.position = b.position(), a.position()");
    assert_eq!(game.text("a.position.x .. ' ' .. b.position.x"), "2.0 1.0");
    game.text("local at = a.position for _ = 1, 2 do at.x = at.x + 1 a.position = at end b.position = at");
    assert_eq!(game.text("b.position.x"), "4");
    game.fails("a.position, b.position = b.position, a.position", "position: this was given a new value");
}

fn a_failure_begins_with_the_scripts_line<W: World>() {
    let mut game = Game::<W>::after("e = world:spawn{position = {}}");
    let script = "local function lift() e.position.z = 1 end
        world:add_system('view', function() lift() end)
        world:add_system('plain', function() error('\\27[2J') end)";
    let load = || game.scripts.lua().load(script).set_name("@control.lua").exec();
    game.scripts.with_world(&mut game.world, load).unwrap();
    let errors = game.scripts.run_systems(&mut game.world, ());
    let view = "control.lua:1: position.z: `Position` has no such field\n  called from control.lua:2: in function <control.lua:2>";
    assert_eq!(
        Vec::from_iter(errors.iter().map(|error| error.message())),
        [view, "control.lua:3: \\u{1b}[2J"]
    );
}

fn an_entity_and_its_components_stay_the_same_keys<W: World>() {
    let mut game = Game::<W>::after(
        "old = world:spawn(goblin)
        seen = {[old] = 'old', [old.position] = 'at', [old.health.wounds] = 'wounds', [old.loot.item] = 'coin'}
        collectgarbage()",
    );
    let all = "for e, at in world:find('position') do
        return seen[e] .. seen[at] .. seen[e.health.wounds] .. seen[prototypes.item.coin]
    end";
    assert_eq!(game.text(all), "oldatwoundscoin");

    // Enough entities come and go for either engine to use the old index again.
    let old = game.scripts.entity_from_lua(&game.scripts.lua().globals().get("old").unwrap()).unwrap();
    game.text("world:despawn(old) for _ = 1, 1500 do world:despawn(world:spawn{}) end collectgarbage()");
    game.scripts.lua().globals().set("again", game.scripts.entity_to_lua(old).unwrap()).unwrap();
    assert_eq!(game.text("seen[again]"), "old");
}

fn a_removed_component_is_not_taken_for_the_next<W: World>() {
    let mut game =
        Game::<W>::after("e = world:spawn(goblin) at = e.position e.position = nil e.position = {x = 9}");
    game.fails("return at.x", "position: the value that this view showed has been removed");
    assert_eq!(game.text("e.position.x == 9"), "true");
}

fn frames_need_no_more_memory_as_entities_come_and_go<W: World>() {
    let mut game = Game::<W>::after(
        "for _ = 1, 200 do world:spawn(goblin) end
        world:add_system('churn', function()
            for e, at, health in world:find('position', 'health') do
                at.x = at.x + #health.wounds + 1
                if at.x % 4 == 0 then world:despawn(e) world:spawn(goblin) end
            end
        end)",
    );
    let mut peak_of = |frames| {
        let frame = |_| {
            assert_eq!(game.scripts.run_systems(&mut game.world, ()), []);
            game.scripts.lua().used_memory()
        };
        (0..frames).map(frame).max().unwrap()
    };
    let (early, late) = (peak_of(40), peak_of(80));
    assert!(late < early * 3 / 2, "{early} bytes, and then {late}");
}

/// A finalizer takes the last column of `b` away while its row is being made. The row of `c` must still have room.
fn a_row_that_fails_late_leaves_nothing_on_the_stack<W: World>() {
    let mut game =
        Game::<W>::after("a, b, c = world:spawn(goblin), world:spawn(goblin), world:spawn(goblin)");
    let script = "local names, met, kept = {}, 0, {c.position, c.health}
        for i = 1, 150 do names[i] = i < 150 and 'position' or 'health' end
        local rows = world:find(table.unpack(names))
        assert(rows() == a)
        collectgarbage('incremental', 100, 1000, 40)
        collectgarbage()
        setmetatable({}, {__gc = function() b.health = nil end})
        return rows() == c";
    assert_eq!(game.text(script), "true");
}
