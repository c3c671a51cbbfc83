//! `script.after` and `script.every`, through saves and updates.

use anno::runtime::Runtime;

use crate::tower::{Event, Peer, assert_has, culprits, load};

#[test]
fn timers_fire_after_the_handlers_in_the_order_in_which_they_were_set() {
    let mut peer = Peer::of(&[
        "script.every(2, game.log, 'even')
         script.on_init(function()
           script.after(4, function(...) game.log(select('#', ...) .. select(2, ...)) end, nil, 'x', nil)
           storage.third = script.every(3.0, function() game.log('third') storage.third:cancel() end)
           script.after(1, function() script.after(1, game.log, 'chained') storage.doomed:cancel() end)
           storage.doomed = script.after(1, error)
         end)",
        "script.after(2, game.log, 'b') script.on_event('tick', function() game.log('t') end)",
    ]);
    assert_eq!(peer.play(6), "t | t even b chained | t third | t even 3x | t | t even |");
}

#[test]
fn a_timer_in_a_game_without_a_tick_is_an_error() {
    let mods = crate::saves::load("a", &[("control.lua", "\nscript.after(1, print)")]);
    let mut runtime = Runtime::<crate::saves::Event, crate::saves::Bag>::new(&mods).unwrap();
    assert_has(
        runtime.start(&mut Default::default()).unwrap_err(),
        &["this game has no tick", "control.lua:2"],
    );
}

#[test]
fn each_timer_fails_alone_and_waits_while_its_mod_is_off() {
    let mods = load(&[
        "script.every(1, function() while true do end end) script.after(2, game.log, 'late')",
        "script.every(1, game.sign)",
    ]);
    let mut peer = Peer::start(&mods).unwrap();
    assert_eq!((culprits(&peer.emit(&Event::Tick).unwrap_err()), peer.take()), ("a".into(), "b".into()));
    peer.runtime.switch_off("a");
    assert_eq!(peer.play(2), "b | b |");
    let (mut joined, _) = peer.joined_by(&mods, false).unwrap();
    assert_eq!((joined.play(1), peer.play(1)), ("b |".into(), "b |".into()));
    assert_eq!(joined.checksum(), peer.checksum());

    let mended =
        load(&["script.every(1, type, 0) script.after(2, game.log, 'late')", "script.every(1, game.sign)"]);
    peer.runtime.reload((&mut peer.game, &mut peer.world), &mended).unwrap();
    assert_eq!(peer.play(2), "late b | b |");
}

#[test]
fn timers_count_in_the_checksum_and_leave_nothing_behind() {
    let [early, late] = [5, 6].map(|ticks| {
        let mut peer =
            Peer::of(&["script.on_event('wind', function(event) script.after(event.speed, type, 0) end)"]);
        peer.emit(&Event::Wind { speed: ticks as f32 }).unwrap();
        peer.checksum()
    });
    assert_ne!(early, late);

    let mut peer = Peer::of(&[
        "script.every(1, function() script.after(2, type, 0) script.on_event('wind', type):cancel() end)",
    ]);
    let [before, after] = [200, 3000].map(|ticks| {
        peer.play(ticks);
        peer.runtime.lua().gc_collect().unwrap();
        (
            peer.runtime.lua().used_memory(),
            peer.runtime.save((&peer.game, &peer.world)).unwrap().as_bytes().len(),
        )
    });
    assert!(after.0 < before.0 + 4096 && after.1 < before.1 + 32, "{before:?} has become {after:?}");
}

fn version(word: &str) -> String {
    format!(
        "local function say(state) state.count = state.count + 1 game.log('{word}' .. state.count) end
         script.after(1, game.log, 'intro')
         script.every(3, game.log, 'beat')
         local stop = script.on_event('tick', function() game.log('t') end)
         script.on_init(function()
           storage.state, storage.stop = {{count = 0}}, stop
           storage.timer = script.every(2, say, storage.state)
           script.after(6, function(handle) handle:cancel() end, storage.timer)
         end)
         script.on_event('wind', function() storage.stop:cancel() game.log('at' .. storage.state.count) end)"
    )
}

#[test]
fn timers_keep_their_time_through_an_update() {
    let mut peer = Peer::of(&[&version("old")]);
    assert_eq!(peer.play(2), "t intro | t old1 |");
    let (mut added, _) = peer.joined_by(&load(&[&version("old"), ""]), false).unwrap();
    added.emit(&Event::Wind { speed: 0.0 }).unwrap();
    assert_eq!(added.play(6), "at1 beat | old2 | | beat old3 | | |");

    // One timer's function was made during play, in the file that has been edited.
    let edited = load(&[&version("new")]);
    assert_has(
        peer.joined_by(&edited, false).err().unwrap(),
        &["(a timer or a handler)", "__a__/control.lua:8", "is gone"],
    );
    let (mut joined, _) = peer.joined_by(&edited, true).unwrap();
    joined.emit(&Event::Wind { speed: 0.0 }).unwrap();
    assert_eq!(joined.play(6), "at1 beat | new2 | | beat new3 | | new4 |");

    let (mut again, _) = joined.joined_by(&load(&[&version("newer")]), false).unwrap();
    again.emit(&Event::Wind { speed: 0.0 }).unwrap();
    assert_eq!(again.play(2), "at4 beat | newer5 |");
}

#[test]
fn what_cannot_go_on_after_an_update_is_reported() {
    let mut peer = Peer::of(&[
        "script.after(1, function() game.log('v') end)",
        "script.on_init(function() script.after(9, game.sign) end)",
    ]);
    peer.play(1);
    let two = load(&["script.after(1, game.log, 'w') script.after(1, game.log, 'x')"]);
    let (mut joined, report) = peer.joined_by(&two, false).unwrap();
    assert_has(
        report,
        &["more or fewer calls of `script.after` for 1", "a timer is dropped, because no such mod"],
    );
    assert_eq!(joined.play(9), "w x | | | | | | | | |");
}

#[test]
fn a_task_from_loading_is_recognised_wherever_an_update_moves_it() {
    let [first, second] = [
        "local intro = script.on_event('tick', function() game.log('intro') end)\n",
        "script.on_event('tick', function()\n game.log('t')\n end)\n",
    ];
    let gift =
        |ticks| format!("script.after({ticks}, function() game.log('gift') intro:cancel() end) -- {ticks}\n");
    let mut peer = Peer::of(&[&[first, second, &gift(1)].concat()]);
    assert_eq!(peer.play(2), "intro t gift | t |");

    let new = "script.after(1, function() game.log('new') end)\n";
    for (update, expected) in [
        ([&second.replace("\n", "\r\n    "), first, new, &gift(1)].concat(), "t new | t | t |"),
        ([first, second, &gift(2)].concat(), "t | t | t |"),
        ([first, second, &gift(1)].concat().replace("log('", "log('x"), "xt | xt | xt |"),
    ] {
        let (mut joined, report) = peer.joined_by(&load(&[&update]), false).unwrap();
        assert_eq!((&*joined.play(3), &*report), (expected, ""), "{update}");
    }
}

#[test]
fn timers_with_one_function_are_told_apart_by_their_arguments() {
    let give = "local function give(gift) game.log(gift.name) end\n";
    let timer = |ticks, name| format!("script.after({ticks}, give, {{name = '{name}'}})\n");
    let mut peer = Peer::of(&[&[give, &timer(1, "sword")].concat()]);
    assert_eq!(peer.play(1), "sword |");
    for ticks in [1, 2] {
        let update = [give, &timer(1, "shield"), &timer(ticks, "sword")].concat();
        assert_eq!(peer.joined_by(&load(&[&update]), false).unwrap().0.play(2), "shield | |");
    }
}
