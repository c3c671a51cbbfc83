//! What comes back from a save after a mod has changed.

use anno::mods::Diagnostics;
use anno::runtime::{Remedy, RestoreOptions, Runtime};

use crate::game::Diary;
use crate::saves::{Event, load};

type Files<'a> = &'a [(&'a str, &'a str)];

/// Plays two ticks with the old files, and one with the new. Gives that tick's notes and the report, which are the same
/// after a reload as after a restore.
fn update(old: Files<'_>, new: Files<'_>, remedy: Remedy) -> Result<(String, String), Diagnostics> {
    let (mut running, mut diary, new) =
        (Runtime::<Event, Diary>::new(&load("a", old))?, Diary::default(), load("a", new));
    running.start(&mut diary).unwrap();
    (0..2).for_each(|_| running.emit(&mut diary, &Event::Tick).unwrap());
    diary.lines.clear();
    let (save, mut joining) = (running.save(&diary).unwrap(), Runtime::<Event, Diary>::new(&new)?);
    let options = || RestoreOptions::new().when_gone(|_| remedy.clone());
    let reloaded = running.reload_with(&mut diary, &new, options());
    let mut restored = joining.restore_with(&save, options()).inspect_err(|_| assert!(reloaded.is_err()))?;
    assert!(reloaded?.iter().eq(restored.report.iter()));
    running.emit(&mut diary, &Event::Tick)?;
    joining.emit(&mut restored.game, &Event::Tick)?;
    assert_eq!(running.checksum(&diary)?, joining.checksum(&restored.game)?);
    // What has come back can be saved again, with nothing lost.
    let again = joining.restore(&running.save(&diary)?)?;
    assert_eq!((running.checksum(&diary)?, again.report.is_empty()), (joining.checksum(&again.game)?, true));
    Ok((diary.lines.join(" "), restored.report.to_string()))
}

fn update_control(old: &str, new: &str, remedy: Remedy) -> Result<(String, String), Diagnostics> {
    update(&[("control.lua", old)], &[("control.lua", new)], remedy)
}

#[track_caller]
fn assert_has(text: &str, parts: &[&str]) {
    parts.iter().for_each(|part| assert!(text.contains(part), "no {part:?} in:\n{text}"));
}

const CLASSES: &str = "local Enemy, IDLE, BUSY = {speed = 1, made = 0}, {}, {}
Enemy.__index = Enemy
function Enemy:hit() self.health = self.health - 1 return 'old ' .. self.health end
local function on_hit() return 'old' end
script.on_init(function()
  Enemy.made = Enemy.made + 1
  storage.enemy = setmetatable({health = 9, class = Enemy}, Enemy)
  storage.state, storage.on_hit, storage.seen = IDLE, on_hit, {[BUSY] = 'busy'}
end)
script.on_event('tick', function()
  local enemy = storage.enemy
  game.note(('%s %s %s %s %s %s'):format(enemy:hit(), enemy.speed, enemy.made, storage.state == IDLE, storage.on_hit(), storage.seen[BUSY]))
end)";

#[test]
fn an_old_object_gets_the_new_methods_and_constants_keep_their_identity() {
    let moved = CLASSES
        .replace("'old", "'new")
        .replace("speed = 1", "speed = 2")
        .replace("IDLE, BUSY = ", "BUSY, IDLE = ");
    let new = format!("local first = {{}}\nscript.on_event('tick', function() return first end)\n{moved}");
    let (notes, report) = update_control(CLASSES, &new, Remedy::Refuse).unwrap();
    assert_eq!((&*notes, &*report), ("new 6 2 1 true new busy", ""));
}

#[test]
fn an_item_of_a_list_is_found_by_its_content_wherever_it_has_moved() {
    let control = |list: &str| {
        format!(
            "local function step(n) return function() return n end end
             local list = {{{list}}}
             script.on_init(function() storage.it = list[2] end)
             script.on_event('tick', function()
               for index, it in pairs(list) do if it == storage.it then game.note(tostring(index)) end end
             end)"
        )
    };
    let quests = "{name = 'gears', need = 5}, {name = 'coal', need = 9}";
    let rewards = "function() return 1 end, function() return 2 end";
    for (old, new, expected) in [
        (quests, "{name = 'intro'}, {name = 'gears', need = 5}, {name = 'coal', need = 9}", Some("3")),
        (quests, "{name = 'coal', need = 1}, {name = 'gears', need = 2}, {name = 'oil'}", Some("1")),
        (quests, "{name = 'gears', need = 5}, {name = 'cole', need = 9}", Some("2")),
        (quests, "{name = 'gears', need = 5}, {name = 'oil'}, {name = 'ore'}", None),
        (quests, "{name = 'boss'}, {name = 'gears', need = 5}", None),
        ("{n = 1}, {n = 2}", "[2] = {n = 2}", Some("2")),
        (
            "setmetatable({}, {}), setmetatable({}, {})",
            "setmetatable({}, {}), setmetatable({}, {}), {}",
            None,
        ),
        ("{n = 1}, {n = 2}", "{n = 0}, {n = 1}, {n = 2}", Some("3")),
        ("{n = 1}, {n = 2}", "{n = 10}, {n = 20}, {n = 30}", Some("2")),
        ("{}, {}", "{}, {}, {}", Some("2")),
        ("step(1), step(2)", "step(0), step(1), step(2)", Some("3")),
        (rewards, "function() return 10 end, function() return 20 end", Some("2")),
        (rewards, "function() return 0 end, function() return 1 end, function() return 2 end", None),
    ] {
        match (update_control(&control(old), &control(new), Remedy::Refuse), expected) {
            (Ok((notes, _)), expected) => assert_eq!(Some(&*notes), expected, "{new}"),
            (Err(report), None) => {
                assert_has(&report.to_string(), &["storage.it", "`list[2]`", "its list has changed"])
            }
            (Err(report), _) => panic!("{new}: {report}"),
        }
    }
}

#[test]
fn a_new_prototype_does_not_shift_what_loading_has_made_for_each() {
    for item in ["name", "item"] {
        let control = format!(
            "local goals = {{}}
             for name, item in pairs(prototypes.item) do goals[#goals + 1] = {{have = 0, item = {item}}} end
             script.on_init(function() storage.goal = goals[2] end)
             script.on_event('tick', function()
               storage.goal.have = storage.goal.have + 1
               game.note(goals[2].have .. ' ' .. goals[3].have)
             end)"
        );
        let data = "data.item.b, data.item.c, data.item.d = {}, {}, {}";
        let files = |data| [("control.lua", &*control), ("data.lua", data)];
        let more = format!("data.item.a = {{}} {data}");
        assert_eq!(update(&files(data), &files(&more), Remedy::Refuse).unwrap().0, "0 3", "{item}");
    }
}

#[test]
fn one_of_several_locals_with_one_name_is_not_taken_for_another() {
    let block = |letter| {
        format!(
            "do local function f() game.note('{letter}') end script.on_init(function() script.on_event('tick', f) end) end\n"
        )
    };
    let old = block("a") + &block("b");
    let refusal = update_control(&old, &(block("c") + &old), Remedy::Refuse).unwrap_err().to_string();
    assert_has(&refusal, &["the function `f` is gone"]);
}

#[test]
fn what_loading_no_longer_makes_is_refused_or_dropped_with_its_path() {
    let new = "script.on_event('tick', function() for key in pairs(storage) do game.note(key) end end)";
    let refusal = update_control(CLASSES, new, Remedy::Refuse).unwrap_err().to_string();
    assert_has(
        &refusal,
        &["storage.enemy: the table `Enemy` is gone", "storage.on_hit: the function `on_hit` is gone"],
    );
    let (notes, report) = update_control(CLASSES, new, Remedy::Drop).unwrap();
    assert_eq!(notes, "seen");
    assert_has(
        &report,
        &["storage.state: this is dropped, because the table `IDLE` is gone", "storage.seen[\"(a key)\"]"],
    );
}

const TIMERS: &str = "local timers, started = {}, 0
function timers.counter()
  local n = 0
  return function() n, started = n + 1, started + 1 return n .. '/' .. started end
end
function timers.cutscene()
  return coroutine.wrap(function() for scene = 1, 9 do coroutine.yield('scene ' .. scene) end end)
end
return timers";
const USES_TIMERS: &str = "local timers = require('timers')
script.on_init(function() storage.count, storage.scene = timers.counter(), timers.cutscene() end)
script.on_event('tick', function() game.note(storage.count() .. ' ' .. storage.scene()) end)";

#[test]
fn a_closure_or_a_coroutine_from_play_comes_back_if_its_file_is_unchanged() {
    let (edited, crlf) = (format!("{USES_TIMERS} -- edited"), TIMERS.replace('\n', "\r\n"));
    let old = [("control.lua", USES_TIMERS), ("timers.lua", TIMERS)];
    let (notes, report) =
        update(&old, &[("control.lua", &edited), ("timers.lua", &crlf)], Remedy::Refuse).unwrap();
    assert_eq!(notes, "3/1 scene 3");
    assert_has(
        &report,
        &["the local `started` has changed outside `storage`", "timers.lua:1", "it is 2, and was 0"],
    );

    let new = [("control.lua", USES_TIMERS), ("timers.lua", &format!("{TIMERS} -- edited"))];
    let refusal = update(&old, &new, Remedy::Refuse).unwrap_err().to_string();
    assert_has(
        &refusal,
        &["storage.count: the function at __base__/timers.lua:4 is gone", "storage.scene: the coroutine at"],
    );
}

#[test]
fn each_variable_that_had_changed_starts_afresh_and_is_named() {
    let control = "local total, cache, same = 0, {of = {}}, {1}
        Best = 0
        local module = require('module')
        local count = (function() local hidden = 0 return function() hidden = hidden + 1 return hidden end end)()
        script.on_event('tick', function()
          total, Best, module.calls = total + same[1], Best + 1, module.calls + 1
          cache.of[total] = true
          game.note(total .. Best .. module.calls .. #cache.of .. count())
        end)";
    let (module, edited) = (("module.lua", "return {calls = 0}"), format!("{control} "));
    let (notes, report) =
        update(&[("control.lua", control), module], &[("control.lua", &edited), module], Remedy::Refuse)
            .unwrap();
    assert_eq!(notes, "11111");
    let names = [
        "local `total`",
        "global `Best`",
        "local `cache`",
        "its `of[1]` is true",
        "__base__/module.lua returns",
        "local `hidden`",
    ];
    assert_has(&report, &names);
    assert_eq!(report.matches("has changed outside").count(), 5, "{report}");
}

#[test]
fn a_table_from_loading_that_play_has_put_into_storage_keeps_its_content() {
    let old = "local list = {}
        script.on_init(function() storage.list = list end)
        script.on_event('tick', function() list[#list + 1] = {} game.note(#storage.list .. '') end)";
    assert_eq!(update_control(old, &format!("{old} "), Remedy::Refuse).unwrap(), ("3".into(), String::new()));
    let without = "script.on_event('tick', function() game.note(#storage.list .. '') end)";
    assert_eq!(update_control(old, without, Remedy::Refuse).unwrap(), ("2".into(), String::new()));
}

#[test]
fn what_a_migration_makes_can_be_saved_and_has_the_mods_own_classes() {
    let control = "local Class = require('class')
        script.on_event('tick', function() game.note(storage.new and storage.hook() .. tostring(getmetatable(storage.new) == Class) or '') end)";
    let class = ("class.lua", "return {method = function() end}");
    let migration = "storage.new = setmetatable({}, require('class')) storage.hook = function() return math.floor(1.5) end";
    let new = [("control.lua", control), class, ("migrations/1.lua", migration)];
    assert_eq!(update(&[("control.lua", control), class], &new, Remedy::Refuse).unwrap().0, "1true");
}

#[test]
fn a_table_with_weak_keys_keeps_what_it_says_of_the_objects_that_come_back() {
    let control = "local notes = setmetatable({}, {__mode = 'k'})
        script.on_init(function() storage.kept = {} notes[storage.kept], notes[{}] = {'private'}, {'unseen'} end)
        script.on_event('tick', function() for _, note in pairs(notes) do game.note(note[1]) end end)";
    assert_eq!(
        update_control(control, &format!("{control} "), Remedy::Refuse).unwrap(),
        ("private".into(), String::new())
    );
}

#[test]
fn a_long_list_of_losses_ends_with_a_count() {
    let old = "local Class = {} script.on_init(function() for i = 1, 1500 do storage[i] = setmetatable({}, Class) end end)";
    let (notes, report) = update_control(
        old,
        "script.on_event('tick', function() game.note(#storage .. '') end)",
        Remedy::Drop,
    )
    .unwrap();
    assert_eq!(notes, "0");
    assert_has(
        &report,
        &["storage[1]: this is dropped", "999 more like it", "500 more of the scripts' values are gone"],
    );
}

/// A new version of the game that offers scripts something more changes what they have after loading, as an update does.
#[test]
fn a_change_inside_a_changed_table_outlasts_an_update_of_the_game_or_the_mods() {
    use crate::tower::{Peer, load};

    let control = "local Tally = {outer = 0, inner = {count = 0}, step = function() end}
        script.on_init(function() storage.tally = Tally end)
        script.on_event('tick', function()
          Tally.outer, Tally.inner.count = Tally.outer + 1, Tally.inner.count + 1
          game.log(Tally.outer .. Tally.inner.count)
        end)";
    let mut peer = Peer::of(&[control]);
    peer.play(2);
    let save = peer.runtime.save((&peer.game, &peer.world)).unwrap();
    for controls in [&[control][..], &[control, ""]] {
        let mut newer = Peer::new(&load(controls));
        newer.runtime.lua().globals().set("novelty", true).unwrap();
        let report = newer.runtime.restore(&mut newer.world, &save).unwrap().report;
        assert_eq!((&*newer.play(1), report.warning_count()), ("33 |", 0), "{report}");
    }
}

#[test]
fn a_file_that_has_failed_in_a_coroutine_is_no_longer_running() {
    use crate::tower::{Peer, loader};

    let control = "local function try() local it = coroutine.create(require) return it, select(2, coroutine.resume(it, 'bad')) end
        local first, second, problem = try(), try()
        script.on_event('tick', function() coroutine.close(first) package.loaded.bad = 1 game.log(problem) end)";
    let mods = loader(&[control], &[("bad.lua", "error('bad', 0)")]).load().unwrap().into_shared();
    let mut peer = Peer::start(&mods).unwrap();
    for _ in 0..2 {
        let (mut joined, _) = peer.joined_by(&mods, false).unwrap();
        assert_eq!([peer.play(1), joined.play(1)], ["bad |"; 2]);
        assert_eq!(peer.checksum(), joined.checksum());
    }
}
