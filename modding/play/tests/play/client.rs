//! `client.lua`, which sees the game and cannot change it.

use std::sync::{Arc, Mutex};

use anno::mods::{Diagnostics, LoadedMods};
use anno::runtime::Checkpoint;
use anno::sandbox::Limits;

use crate::tower::{Data, Event, Peer, Screen, assert_has, culprits, loader};

const SETTINGS: &str = "data:extend{
    {type = 'int-setting', name = 'rate', setting_type = 'runtime-global', default_value = 1},
    {type = 'int-setting', name = 'zoom', setting_type = 'runtime-per-user', default_value = 3},
  }";

fn mods(control: &str, client: &str) -> LoadedMods<Arc<Data>> {
    let files = [("client.lua", client), ("settings.lua", SETTINGS), ("shared.lua", "return {}")];
    loader(&[control], &files).on_print(|_, _| {}).load().unwrap().into_shared()
}

fn watching(mods: &LoadedMods<Arc<Data>>) -> Peer {
    let mut peer = Peer::new(mods);
    peer.runtime.start_client().unwrap();
    peer.runtime.start((&mut peer.game, &mut peer.world)).unwrap();
    peer
}

fn frame(peer: &mut Peer) -> Result<String, Diagnostics> {
    let mut screen = Screen::default();
    peer.runtime.run_client((&peer.game, &peer.world), &mut screen).map(|()| screen.0.join(" "))
}

#[test]
fn it_gets_the_events_and_reads_the_game() {
    let control = "script.on_init(function() storage.rat = game.spawn('rat') end)
        script.on_event('before_damage', function(event) event.amount = 4 end)
        script.on_event('tick', function()
          game.damage(storage.rat, 1)
          local data = {who = storage.rat, kind = prototypes.creep.rat, run = print}
          data.again = data
          script.raise('a:hurt', data)
        end)";
    let client = "script.on_init(function() game.draw('zoom' .. settings.player.zoom.value) end)
        script.on_event('spawned', function(event) game.draw(event.creep .. game.population()) end, {creep = 'rat'})
        script.on_event('spawned', error, {creep = 'ogre'})
        script.on_event('before_damage', function(event) game.draw('hit' .. event.amount) end)
        script.on_event('a:hurt', function(data)
          assert(data.again == data and data.run == nil and data.who == world:find('health')())
          game.draw(data.who.health.points .. '/' .. data.kind.health)
        end)
        script.on_event('wind', function() game.draw('rate' .. settings.global.rate.value) end)
        script.on_setting_changed(function(event) game.draw(event.name) end)
        script.after(2, game.draw, 'timer')";
    let mut peer = watching(&mods(control, client));
    assert_eq!(frame(&mut peer).unwrap(), "a:zoom3 a:rat1");
    peer.play(1);
    assert_eq!(frame(&mut peer).unwrap(), "a:hit4 a:6/10");
    peer.play(1);
    peer.runtime.set_setting((&mut peer.game, &mut peer.world), "rate", 2).unwrap();
    let mut screen = Screen::default();
    peer.runtime.emit_to_client((&peer.game, &peer.world), &mut screen, &Event::Wind { speed: 0.0 }).unwrap();
    assert_eq!(screen.0.join(" "), "a:timer a:hit4 a:2/10 a:rate a:rate2");

    peer.runtime.switch_off("a");
    peer.emit(&Event::Wind { speed: 0.0 }).unwrap();
    assert_eq!(frame(&mut peer).unwrap(), "");
    assert_has(
        peer.runtime.run_client((&peer.game, &peer.world), &mut 0_u8).unwrap_err(),
        &["`game.draw` takes a", "`u8`", "`Simulation::show`"],
    );
}

#[test]
fn each_side_is_told_what_belongs_to_the_other() {
    let control = "script.on_init(function() game.spawn('rat') end)";
    for (body, phrase) in [
        ("game.spawn('rat')", "game.spawn"),
        ("world:spawn{}", "client"),
        ("for _, health in world:find('health') do health.points = 0 end", "client"),
        ("script.raise('a:x')", "a client script cannot"),
        ("print(storage.x)", "storage"),
    ] {
        let mut peer = watching(&mods(control, &format!("script.on_init(function()\n{body} end)")));
        assert_has(frame(&mut peer).unwrap_err(), &[phrase, "__a__/client.lua:2"]);
    }
    for (body, phrase) in [
        ("script.on_init(function() game.draw('x') end)", "client"),
        ("require('client')", "only client scripts"),
    ] {
        assert_has(Peer::start(&mods(body, "")).err().unwrap(), &[phrase, "__a__/control.lua:1"]);
    }
    assert_has(frame(&mut Peer::start(&mods("", "")).unwrap()).unwrap_err(), &["call `start_client`"]);
}

#[test]
fn one_that_fails_to_load_stops_no_other_and_a_reload_mends_it() {
    let other = [
        ("info.json", r#"{"name": "z", "version": "1"}"#),
        ("client.lua", "script.every(1, game.draw, 'ok')"),
    ];
    let load = |client| {
        let loader = loader(&[""], &[("client.lua", client)]).source(anno::mods::Source::embedded(other));
        loader.load().unwrap().into_shared()
    };
    let mut peer =
        Peer::start(&load("script.every(1, game.draw, 'half') script.register('x', print)")).unwrap();
    peer.runtime.start_client().unwrap();
    assert_eq!(culprits(&frame(&mut peer).unwrap_err()), "a");
    peer.play(1);
    assert_eq!(frame(&mut peer).unwrap(), "z:ok");
    peer.runtime
        .reload((&mut peer.game, &mut peer.world), &load("script.every(1, game.draw, 'new')"))
        .unwrap();
    peer.play(1);
    assert_eq!(frame(&mut peer).unwrap(), "a:new z:ok");
}

#[test]
fn a_tick_that_is_played_again_is_neither_shown_nor_printed_again() {
    let control = "script.on_event('tick', function() storage.n = (storage.n or 0) + 1 print(storage.n) script.raise('a:n', storage) end)";
    let client = "local seen = 0
        script.on_event('a:n', function(data) seen = seen + 1 game.draw(data.n .. '#' .. seen) end)
        script.on_event('wind', function() game.draw('wind') end)";
    let printed = Arc::new(Mutex::new(String::new()));
    let sink = printed.clone();
    let loader =
        loader(&[control], &[("client.lua", client)]).on_print(move |_, text| *sink.lock().unwrap() += text);
    let (mut peer, mut ring) =
        (watching(&loader.load().unwrap().into_shared()), <[Checkpoint; 4]>::default());
    // The player's input comes before the tick, and some gusts after it.
    let step = |peer: &mut Peer, checkpoint: &mut Checkpoint, gusts| {
        peer.runtime.snapshot((&peer.game, &peer.world), checkpoint).unwrap();
        peer.emit(&Event::Wind { speed: 0.0 }).unwrap();
        peer.play(1);
        (0..gusts).for_each(|_| peer.emit(&Event::Wind { speed: 0.0 }).unwrap());
    };
    ring[..3].iter_mut().for_each(|checkpoint| step(&mut peer, checkpoint, 1));
    assert_eq!(frame(&mut peer).unwrap(), "a:wind a:1#1 a:wind a:wind a:2#2 a:wind a:wind a:3#3 a:wind");
    peer.runtime.rewind((&mut peer.game, &mut peer.world), &ring[1]).unwrap();
    ring[1..].iter_mut().for_each(|checkpoint| step(&mut peer, checkpoint, 0));
    assert_eq!(frame(&mut peer).unwrap(), "a:wind a:4#4");
    assert_eq!(*printed.lock().unwrap(), "1234");
}

/// Each tick ends by running out of work, so the count of rounds shows what all before it has cost.
const BUSY: &str = "local shared = require('shared')
    script.on_init(function() storage.all = {} end)
    script.on_event('tick', function()
      storage.all[#storage.all + 1] = game.spawn(math.random(2) == 1 and 'rat' or 'ogre')
      for entity, health in world:find('health') do
        game.damage(entity, #storage.all + #shared + #('x'):rep(2))
        if health.points == 0 then world:despawn(entity) end
      end
      script.raise('a:state', storage)
      game.log(tostring(prototypes.creep.rat.health + settings.global.rate.value))
      while true do storage.rounds = (storage.rounds or 0) + 1 end
    end)";

const DEEDS: [&str; 22] = [
    "for entity, health in world:find('health') do kept[entity] = health end",
    "for entity in world:find('health') do game.draw(tostring(entity)) end",
    "for _, health in world:find('health') do health.points = 1 end",
    "for entity in world:find('health') do world:despawn(entity) end",
    "for entity in world:find('health') do entity.health = nil end",
    "world:spawn{health = {}}",
    "world:add_system('mine', print)",
    "game.spawn('rat')",
    "game.log('x')",
    "game.population()",
    "event.amount, event.all, event[1] = 0, nil, event",
    "math.randomseed(7) math.random()",
    "string.rep, table.insert, game.damage = nil",
    "require('shared')[1] = true",
    "prototypes.creep.rat.health = 0",
    "settings.global.rate.value = 0",
    "script.raise('a:state', {})",
    "script.every(1, error) script.on_event('before_damage', error)",
    "while true do end",
    "kept[1] = 'x' while true do kept[#kept + 1] = kept[#kept] .. kept[#kept] end",
    "local function deep() return 1 + deep() end deep()",
    "error(setmetatable({}, {__tostring = error}))",
];

#[test]
fn whatever_it_does_the_shared_game_stays_the_same() {
    let plain_mods = loader(&[BUSY], &[("settings.lua", SETTINGS), ("shared.lua", "return {}")])
        .load()
        .unwrap()
        .into_shared();
    let mut plain = Peer::start(&plain_mods).unwrap();
    let tick = |peer: &mut Peer| {
        assert_eq!(peer.emit(&Event::Tick).unwrap_err().error_count(), 1);
        // The game spawns too, and tells no script.
        peer.world.spawn((crate::tower::Health { points: 7 },));
    };
    let state = |peer: &Peer| {
        (peer.checksum(), peer.runtime.save((&peer.game, &peer.world)).unwrap().as_bytes().to_vec())
    };
    let expected = [(); 5].map(|()| (tick(&mut plain), state(&plain)).1);

    let (mut random, mut failed_frames) = (fastrand::Rng::with_seed(27), 0);
    for case in 0..DEEDS.len() * 2 {
        let mut client = String::from("local kept = {}\n");
        for deed in [DEEDS[case % DEEDS.len()], random.choice(DEEDS).unwrap(), random.choice(DEEDS).unwrap()]
        {
            client +=
                &match random.choice(["", "tick", "spawned", "before_damage", "a:state", "wind"]).unwrap() {
                    "" if case >= DEEDS.len() => format!("pcall(function(event) {deed} end, {{}})\n"),
                    "" => format!("script.on_init(function(event) {deed} end)\n"),
                    event => format!("script.on_event('{event}', function(event) {deed} end)\n"),
                };
        }
        let mods = mods(BUSY, &client);
        assert_eq!(mods.manifest(), plain_mods.manifest());
        let mut peer = watching(&mods);
        for expected in &expected {
            tick(&mut peer);
            if random.u8(..4) > 0 {
                let drawn = peer.runtime.emit_to_client(
                    (&peer.game, &peer.world),
                    &mut Screen::default(),
                    &Event::Wind { speed: 0.0 },
                );
                failed_frames += usize::from(drawn.is_err());
            }
            assert!(state(&peer) == *expected, "this has changed the game:\n{client}");
        }
    }
    assert!(failed_frames > DEEDS.len(), "the client scripts have hardly run");
}

#[test]
fn a_computed_require_does_not_bring_client_scripts_into_the_manifest() {
    let manifest = |client| {
        let files = [("client.lua", client), ("client/hud.lua", client), ("shared.lua", "")];
        loader(&["local name = 'shared' require(name)"], &files).load().unwrap().manifest()
    };
    assert_eq!(manifest("print(1)"), manifest("print(2)"));
}

#[test]
fn a_shared_script_cannot_tell_which_client_scripts_there_are() {
    let probe = "script.on_init(function()
          for _, name in ipairs{'client', 'client.hud', 'clients', 'clients.hud'} do game.log(select(2, pcall(require, name))) end
        end)";
    let log = |files| Peer::start(&loader(&[probe], files).load().unwrap().into_shared()).unwrap().take();
    let files = [
        ("client.lua", "require('client.hud')"),
        ("client/hud.lua", "script.on_init(function() game.draw('hud') end)"),
    ];
    assert_eq!(log(&files), log(&[]));
    assert_eq!(frame(&mut watching(&loader(&[""], &files).load().unwrap().into_shared())).unwrap(), "a:hud");
}

#[test]
fn one_that_fills_its_memory_while_it_loads_stops_neither_the_game_nor_another() {
    let other = [
        ("info.json", r#"{"name": "z", "version": "1"}"#),
        ("client.lua", "local text = ('x'):rep(1e6) script.every(1, game.draw, 'ok')"),
    ];
    let hog = "local text = ('x'):rep(1000) for i = 1, 1e9 do kept = {kept, text .. i} end";
    let mods = loader(&[""], &[("client.lua", hog)]).source(anno::mods::Source::embedded(other));
    let mut peer = Peer::within(&mods.load().unwrap().into_shared(), Limits::new().memory(8 << 20));
    peer.runtime.start_client().unwrap();
    peer.runtime.start((&mut peer.game, &mut peer.world)).unwrap();
    let report = frame(&mut peer).unwrap_err();
    assert_eq!(culprits(&report), "a");
    assert_has(report, &["memory"]);
    peer.play(1);
    assert_eq!(frame(&mut peer).unwrap(), "z:ok");
}

#[test]
fn a_waiting_event_goes_to_the_handlers_that_it_had_and_that_are_left() {
    let control =
        "script.on_event('tick', function() script.raise('a:n', {n = 1}) script.raise('a:n', {n = 2}) end)";
    let client = "local later
        script.on_event('a:n', function()
          later:cancel()
          script.on_event('a:n', function(data) game.draw('new' .. data.n) end, {n = 2})
          game.draw('one')
        end, {n = 1})
        later = script.on_event('a:n', error)";
    let mut peer = watching(&mods(control, client));
    for expected in ["a:one", "a:one a:new2"] {
        peer.play(1);
        assert_eq!(frame(&mut peer).unwrap(), expected);
    }
}

#[test]
fn a_timer_goes_on_when_a_rewind_has_switched_its_mod_on_again() {
    let (mut peer, mut before) =
        (watching(&mods("", "script.every(1, game.draw, 'beat')")), Checkpoint::new());
    peer.runtime.snapshot((&peer.game, &peer.world), &mut before).unwrap();
    peer.runtime.switch_off("a");
    peer.play(1);
    assert_eq!(frame(&mut peer).unwrap(), "");
    peer.runtime.rewind((&mut peer.game, &mut peer.world), &before).unwrap();
    peer.play(2);
    assert_eq!(frame(&mut peer).unwrap(), "a:beat");
}

#[test]
fn a_filter_follows_an_entity_that_a_rewind_has_brought_back() {
    let control = "script.on_init(function() storage.rat = game.spawn('rat') end)
        script.on_event('wind', function() game.damage(storage.rat, 1) end)";
    let client = "script.on_init(function()
          script.on_event('before_damage', function() game.draw('ouch') end, {target = world:find('health')()})
        end)";
    let (mut peer, mut before) = (watching(&mods(control, client)), Checkpoint::new());
    frame(&mut peer).unwrap();
    peer.runtime.snapshot((&peer.game, &peer.world), &mut before).unwrap();
    let rat = peer.world.iter().next().unwrap().entity();
    peer.world.despawn(rat).unwrap();
    peer.world.spawn((0_u8,));
    assert!(!peer.runtime.rewind((&mut peer.game, &mut peer.world), &before).unwrap().is_empty());
    peer.emit(&Event::Wind { speed: 0.0 }).unwrap();
    assert_eq!(frame(&mut peer).unwrap(), "a:ouch");
}

#[test]
fn a_vector_in_a_mods_event_keeps_its_arithmetic() {
    let control = "script.on_event('tick', function() script.raise('a:at', {at = game.exit()}) end)";
    let mut peer = watching(&mods(
        control,
        "script.on_event('a:at', function(it) game.draw(tostring((it.at * 2).y)) end)",
    ));
    peer.play(1);
    assert_eq!(frame(&mut peer).unwrap(), "a:8");
}
