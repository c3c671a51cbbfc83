//! Events inside calls, filters, answers, handlers that come and go, and mods' own events.

use anno::Reflect;
use anno::lua::mlua::Function;
use anno::runtime::{Play, Runtime};

use crate::tower::{Event, Peer, Purchase, assert_has, culprits, load, loader};

fn purchase() -> Event {
    Event::BeforePurchase(Purchase { buyer: "ann".into(), price: 100, refusal: None, gifts: Vec::new() })
}

fn shown(event: &Event) -> String {
    anno::json::to_string(event).unwrap().replace('"', "")
}

#[test]
fn a_function_reaches_the_world_the_prototypes_and_its_caller() {
    let mut peer = Peer::of(&[
        "script.on_event('spawned', function(event) game.sign() game.log(event.creep .. event.entity.health.points) end)
         script.on_event('before_damage', function(event) event.amount = event.amount * 2 end)",
        "script.on_event('tick', function()
           local ogre = game.spawn('ogre')
           game.sign()
           game.damage(ogre, 15)
           game.log(ogre.health.points .. ' of ' .. game.population())
           world:despawn(ogre)
           game.log(game.population() .. select(2, pcall(game.damage, ogre, 1)):match(' it is gone'))
         end)",
    ]);
    assert_eq!(peer.play(1), "a ogre100 b 70 of 1 0 it is gone |");
}

#[test]
fn a_function_for_another_runtime_is_refused_at_once() {
    #[derive(Reflect)]
    enum Other {
        Tick,
    }
    struct Game;
    #[anno::api]
    impl Game {
        fn wrong(_play: &mut Play<Other, Game>) {}
    }
    assert_has(Runtime::<Event, Game>::new(&load(&[""])).unwrap_err(), &["`game.wrong` takes a", "Other"]);
}

#[test]
fn mistakes_with_the_world_name_their_cause() {
    let in_init = |body| format!("script.on_init(function() local rat = game.spawn('rat') {body} end)");
    for (control, phrase) in [
        ("game.count()".into(), "only in a function that the game calls"),
        (in_init("world.find('health')"), "`world:find` is called with a colon"),
        (in_init("world.despawn(rat)"), "`world:despawn` is called with a colon"),
        (in_init("world:despawn(game.spot(rat, 'rat'))"), "expected an entity, found an object of type Spot"),
        (in_init("game.damage(rat.health, 1)"), "expected an entity, found a view of type Health"),
    ] {
        assert_has(Peer::start(&load(&[&control])).err().unwrap(), &[phrase, "control.lua:1"]);
    }
}

#[test]
fn a_handler_that_fails_inside_a_call_is_its_own_mods_error() {
    let mut peer = Peer::of(&[
        "script.on_event('tick', function() game.spawn('rat') game.sign() end)",
        "script.on_event('spawned', function()\nerror('mine') end)",
        "script.on_event('spawned', function() game.sign() end)",
    ]);
    let report = peer.emit(&Event::Tick).unwrap_err();
    assert_eq!((culprits(&report), peer.take()), ("b".into(), "c a".into()));
    assert_has(report, &["mine", "__b__/control.lua:2", "__a__/control.lua:1"]);
    peer.runtime.switch_off("b");
    assert_eq!(peer.play(1), "c a |");
}

#[test]
fn the_game_calls_its_own_functions_and_learns_of_all_failures_at_the_end() {
    let mut peer = Peer::of(&[
        "script.on_event('spawned', function() while true do end end) script.after(1, game.sign)",
        "script.on_event('spawned', function(event) game.damage(event.entity, 2) game.sign() end)
         script.on_event('before_damage', function(event) event.amount = event.amount * 2 end)",
    ]);
    let outcome = peer.runtime.with_play((&mut peer.game, &mut peer.world), |game, play| {
        for _ in 0..2 {
            let rat = game.spawn(play, anno::Ref::new("rat"))?;
            game.damage(play, rat, 1)?;
            game.log.push(format!(
                "{}{}",
                play.mod_name(),
                play.world().get::<&crate::tower::Health>(rat).unwrap().points
            ));
        }
        play.emit(game, &Event::Tick)?;
        Err::<(), _>("the game's own".into())
    });
    let report = outcome.unwrap_err();
    assert_eq!((report.error_count(), peer.take()), (3, "b 4 b 4 a".into()));
    assert_has(report, &["__a__/control.lua:1", "work", "the game's own"]);
    assert_eq!(peer.play(1), "|");
}

#[test]
fn an_endless_handler_inside_a_call_gets_the_blame() {
    for send in ["game.spawn('rat')", "script.raise('a:go')"] {
        let endless = "local function spin()\nwhile true do end end script.on_event('spawned', spin) script.on_event('a:go', spin)";
        let first =
            format!("script.on_event('tick', function() pcall(function() {send} end) game.log('on') end)");
        let mut peer = Peer::of(&[&first, endless, "script.on_event('tick', function() game.sign() end)"]);
        let report = peer.emit(&Event::Tick).unwrap_err();
        assert_eq!((culprits(&report), peer.take()), ("b".into(), "c".into()));
        assert_has(report, &["__b__/control.lua:2", "work"]);
    }
}

#[test]
fn events_nest_sixteen_deep() {
    for (name, send) in [("spawned", "game.spawn('rat')"), ("a:go", "script.raise('a:go')")] {
        let mut peer = Peer::of(&[&format!(
            "script.on_event('{name}', function() game.log('x') {send} end) script.on_event('tick', function() {send} end)"
        )]);
        for _ in 0..2 {
            let report = peer.emit(&Event::Tick).unwrap_err();
            assert_eq!((report.error_count(), peer.take().matches('x').count()), (1, 16));
            assert_has(report, &["only 16 deep"]);
        }
    }
}

#[test]
fn handlers_answer_in_turn() {
    let mut peer = Peer::of(&[
        "script.on_event('before_purchase', function(event) event.price = event.price // 2 event.refusal = 'no' end)",
        "script.on_event('before_purchase', function(event) event.price = event.price + 1 end, {price = 100})
         script.on_event('before_purchase', function(event) event.price = event.price - 5.0 end, {price = 50})
         script.on_event('before_purchase', function(event) table.insert(event.gifts, prototypes.creep.rat) end)
         script.on_event('before_purchase', function(event) game.log(event.refusal) event.refusal = nil return {price = 1} end)",
    ]);
    let mut event = purchase();
    peer.ask(&mut event).unwrap();
    assert_eq!(
        (shown(&event), peer.take()),
        ("{before_purchase:{buyer:ann,price:45,gifts:[rat]}}".into(), "no".into())
    );
    assert_has(peer.emit(&purchase()).unwrap_err(), &["send it with `ask`"]);
}

#[test]
fn a_wrong_answer_is_that_mods_error_and_changes_nothing() {
    for (change, phrase) in [
        ("event.price = 'free'", "before_purchase.price: expected an integer"),
        ("event.price = 1001", "from 0 to 1000"),
        ("event.price = nil", "before_purchase.price"),
        ("event.price = 0/0", "before_purchase.price"),
        ("event.gifts[1] = 'rats'", "did you mean \"rat\"?"),
        ("event.gifts[1] = event.gifts", "before_purchase.gifts[1]"),
        ("event.prize = 1", "did you mean `price`?"),
        ("event[1] = 1", "has no such field"),
        ("event.buyer = 'bob'", "read-only"),
        ("event.price = 1 error('late')", "late"),
        ("return false", "handlers can change `price`, `refusal`, `gifts`"),
    ] {
        let wrong =
            format!("\nscript.on_event('before_purchase', function(event) event.refusal = 'x' {change} end)");
        let mut peer =
            Peer::of(&[&wrong, "script.on_event('before_purchase', function(e) e.price = e.price + 1 end)"]);
        let mut event = purchase();
        let report = peer.ask(&mut event).unwrap_err();
        assert_eq!(
            (culprits(&report), shown(&event)),
            ("a".into(), "{before_purchase:{buyer:ann,price:101,gifts:[]}}".into())
        );
        assert_has(report, &[phrase, "__a__/control.lua:2"]);
    }
}

#[test]
fn a_filter_is_read_as_its_fields_are() {
    let mut peer = Peer::of(&["
        local function say(text) return function() game.log(text) end end
        local filter = {creep = 'rat'}
        script.on_event('spawned', say('rat'), filter)
        filter.creep = 'ogre'
        script.on_event('spawned', say('any'), {})
        script.on_event('spawned', say('ogre'), {creep = prototypes.creep.ogre})
        script.on_event('wind', say('tenth'), {speed = 0.1})
        script.on_event('wind', say('calm'), {speed = 0})
        script.on_event('before_damage', say('fire'), {element = 'fire'})
        script.on_init(function()
          local rat, ogre = game.spawn('rat'), game.spawn('ogre')
          script.on_event('before_damage', say('hard'), {target = ogre, amount = 9, element = 'steel'})
          game.damage(rat, 9) game.damage(ogre, 8) game.damage(ogre, 9)
        end)"]);
    [0.1, 0.2, -0.0].into_iter().for_each(|speed| peer.emit(&Event::Wind { speed }).unwrap());
    assert_eq!(peer.take(), "rat any any ogre hard tenth calm");
}

#[test]
fn no_function_of_script_ignores_an_argument() {
    for (call, phrase) in [
        (
            "script.on_event('spawned', print, {creep = 'rats'})",
            "creep: no creep is named \"rats\"; did you mean \"rat\"?",
        ),
        ("script.on_event('spawned', print, {creeb = 'rat'})", "did you mean \"creep\"?"),
        ("script.on_event('spawned', print, {{creep = 'rat'}})", "the filter does not fit"),
        ("script.on_event('before_purchase', print, {price = 2000})", "from 0 to 1000"),
        ("script.on_event('spawned', print, 'rat')", "as its filter, and got a string"),
        ("script.on_event('tick', print, {tick = 1})", "has no fields"),
        ("script.on_event('b:sold', print, {at = {1}})", "has a table for at"),
        ("script.on_event('tick', print, nil, 1)", "takes 3 arguments, but was given 4"),
        ("script.on_event(':setting_changed', print)", "no event is named"),
        ("script.on_init(print, 1)", "takes 1 argument, but was given 2"),
        ("script.on_configuration_changed(print, nil, 1)", "takes 1 argument, but was given 3"),
        ("script.on_setting_changed(print, 'name')", "takes 1 argument"),
        ("script.register('x', print, 1)", "takes 2 arguments"),
        ("script.on_init(function() script.raise('a:x', {}, 1) end)", "takes 2 arguments"),
        ("script.on_init(function() script.raise('a:x', 1) end)", "takes a table"),
        ("script.on_init(function() script.raise('b:x') end)", "must be like \"a:name\""),
        ("script.on_init(function() script.raise('tick') end)", "must be like \"a:name\""),
        ("script.raise('a:x')", "while control.lua loads"),
        ("script.after(0, print)", "1 or more, and got 0"),
        ("script.every(1.5, print)", "and got 1.5"),
        ("script.after(print, 5)", "and got a function"),
        ("script.every(5)", "takes a function, and got a nil"),
    ] {
        let report =
            Peer::start(&load(&[&format!("\n{call}")])).err().unwrap_or_else(|| panic!("{call} passes"));
        assert_has(report, &[phrase, "__a__/control.lua:2"]);
    }
}

#[test]
fn handlers_come_and_go_while_an_event_runs() {
    let mut peer = Peer::of(&[
        "local once, second
         once = script.on_event('tick', function()
           game.log('once') once:cancel() once:cancel() second:cancel()
           script.on_event('tick', function() game.log('added') end)
         end)
         second = script.on_event('tick', function() game.log('never') end)
         script.on_event('tick', error):cancel()
         script.on_event('tick', function() game.log('third') end)",
        "script.on_event('tick', function() game.sign() end)",
    ]);
    assert_eq!(peer.play(2), "once third b | third added b |");
}

#[test]
fn a_mods_own_event_gives_each_handler_a_copy() {
    let mut peer = Peer::of(&[
        "script.on_event('b:sold', function(data) data.list[1] = 'mine' error('a fails') end)
         script.on_event('b:sold', function() game.log('never') end, {price = 4})
         script.on_event('absent:sold', error)",
        "script.on_event('b:sold', function(data) game.log(data.list[1] .. data.who.health.points) end, {price = 3})
         script.on_event('tick', function()
           local data = {price = 3, list = {'kept'}, who = game.spawn('rat')}
           script.raise('b:sold', data)
           script.raise('b:unheard')
           game.sign()
           game.log(data.list[1])
         end)",
    ]);
    assert_eq!(culprits(&peer.emit(&Event::Tick).unwrap_err()), "a");
    assert_eq!(peer.take(), "kept10 b kept");
}

const WATCHER: &str = "script.on_init(function()
    storage.rat, storage.other = game.spawn('rat'), game.spawn('rat')
    storage.watch = script.on_event('before_damage', function(event) event.amount = 0 game.log('saved') end, {target = storage.rat})
    script.on_event('spawned', function() game.log('ogre') end, {creep = 'ogre'})
    script.on_event('a:ping', function() game.log('ping') end)
  end)
  script.on_event('tick', function()
    game.damage(storage.other, 1) game.damage(storage.rat, 1) script.raise('a:ping')
    for name in pairs(prototypes.creep) do game.spawn(name) end
    storage.watch:cancel()
  end)";

#[test]
fn handlers_from_play_outlast_a_save_and_an_update() {
    let mut peer = Peer::of(&[WATCHER]);
    let (mut same, report) = peer.joined_by(&load(&[WATCHER]), false).unwrap();
    assert_eq!((same.checksum(), report), (peer.checksum(), String::new()));
    let (mut updated, _) = peer.joined_by(&load(&[WATCHER, ""]), false).unwrap();
    for peer in [&mut same, &mut updated, &mut peer] {
        assert_eq!(peer.play(2), "saved ping ogre | ping ogre |");
    }
    assert_eq!(same.checksum(), peer.checksum());
}

#[test]
fn a_filter_follows_a_rename_and_is_never_widened() {
    let (peer, troll) = (Peer::of(&[WATCHER]), ("data.lua", "data.creep.rat, data.creep.troll = {}, {}"));
    let renamed = loader(&[WATCHER], &[troll, ("migrations/1.json", r#"{"creep": [["ogre", "troll"]]}"#)]);
    let (mut joined, _) = peer.joined_by(&renamed.load().unwrap().into_shared(), false).unwrap();
    assert_eq!(joined.play(1), "saved ping ogre |");

    let gone = loader(&[WATCHER], &[troll]).load().unwrap().into_shared();
    assert_has(peer.joined_by(&gone, false).err().unwrap(), &["ogre", "filter.creep"]);
    let (mut joined, report) = peer.joined_by(&gone, true).unwrap();
    assert_eq!(joined.play(1), "saved ping |");
    assert_has(report, &["a value of its filter is gone"]);
}

/// Each tick ends by running out of work, so the count of rounds shows what all before it has cost.
#[test]
fn a_peer_that_has_joined_spends_the_same_work() {
    let busy = "local function hit(event) event.amount = event.amount + 1 end
        script.on_event('a:noise', function() end)
        script.on_event('tick', function()
          local rat = game.spawn('rat')
          for _, handle in ipairs(storage) do if math.random(3) == 1 then handle:cancel() end end
          storage[#storage + 1] = script.on_event('before_damage', hit, {target = rat})
          storage[#storage + 1] = script.on_event('spawned', type)
          storage[#storage + 1] = script.every(math.random(3), game.damage, rat, 1)
          game.damage(rat, 1)
          script.raise('a:noise', {rat = rat})
          while true do storage.rounds = (storage.rounds or 0) + 1 end
        end)";
    let mods = load(&[busy]);
    let mut peer = Peer::start(&mods).unwrap();
    for _ in 0..12 {
        let (mut twin, _) = peer.joined_by(&mods, false).unwrap();
        for it in [&mut peer, &mut twin] {
            assert_eq!(it.emit(&Event::Tick).unwrap_err().error_count(), 1);
        }
        assert_eq!(peer.checksum(), twin.checksum());
    }
}

#[test]
fn filters_and_answers_reach_every_sort_of_field() {
    #[derive(Reflect)]
    struct Place {
        #[anno(writable, required)]
        floor: u8,
    }
    #[derive(Default, Reflect)]
    #[anno(default)]
    struct Knock {
        #[anno(writable)]
        times: u8,
    }
    #[derive(Reflect)]
    #[anno(tag = "type")]
    enum Tagged {
        Call {
            #[anno(flatten)]
            place: Place,
            #[anno(with = anno::Text<std::net::Ipv4Addr>, required)]
            from: std::net::Ipv4Addr,
            wait: std::time::Duration,
            #[anno(rest)]
            more: std::collections::BTreeMap<String, u8>,
        },
        Knock(Box<Knock>),
    }
    struct Game;
    #[anno::api]
    impl Game {}

    let mods = load(&["local function up(event) event.floor = event.floor + 1 end
        script.on_event('Call', up, {floor = 1, from = '1.2.3.4', wait = '2000ms'})
        script.on_event('Call', up, {from = '4.3.2.1'})
        script.on_event('Call', up, {wait = '3s'})
        script.on_event('Knock', function(event) event.times = 9 end, {times = 2})
        assert(select(2, pcall(script.on_event, 'Call', up, {other = 1})):find('only the fields that every'))"]);
    let mut runtime = Runtime::<Tagged, Game>::new(&mods).unwrap();
    runtime.start(&mut Game).unwrap();
    for (event, answer) in [
        (r#"{"type": "Call", "floor": 1, "from": "1.2.3.4", "wait": "2s"}"#, r#""floor":2"#),
        (r#"{"type": "Knock", "times": 2}"#, r#""times":9"#),
        (r#"{"type": "Knock", "times": 3}"#, r#""times":3"#),
    ] {
        let mut event: Tagged = anno::json::from_str(event).unwrap();
        runtime.ask(&mut Game, &mut event).unwrap();
        assert_has(anno::json::to_string(&event).unwrap(), &[answer]);
    }
}

#[test]
fn a_filter_of_a_mods_own_event_compares_as_rawequal_and_runs_no_lua() {
    let mut peer = Peer::of(&["script.on_init(function()
          storage.values = {1, 1.5, '1', ('x'):rep(999), true, false, game.spawn('rat'), prototypes.creep.rat}
          for index, value in ipairs(storage.values) do
            script.on_event('a:it', function() game.log(tostring(index)) end, {value = value, kind = 'k'})
          end
        end)
        script.on_event('tick', function()
          for _, value in ipairs(storage.values) do script.raise('a:it', {value = value, kind = 'k'}) end
          for _, value in ipairs{1.0, 2, 0/0, {}, ('x'):rep(998), game.spawn('rat'), prototypes.creep.ogre} do
            script.raise('a:it', {value = value, kind = 'k'})
          end
          script.raise('a:it', {value = 1})
        end)"]);
    peer.runtime.set_profiling(true);
    assert_eq!(peer.play(1), "1 2 3 4 5 6 7 8 1 |");
    assert_eq!(peer.runtime.profile().handlers.iter().map(|it| it.cost.calls).sum::<u64>(), 10);

    for (arguments, phrase) in [
        ("'a:x', print, {'gear'}", "keys are the names of fields"),
        ("'a:x', print, {n = 0/0}", "has a NaN for n"),
        ("'a:' .. ('x'):rep(199), print", "up to 200 bytes, and got one of 201"),
        ("script, 'tick', print", "with a dot, and not a colon"),
    ] {
        let report = Peer::start(&load(&[&format!("script.on_event({arguments})")])).err().unwrap();
        assert_has(report, &[phrase, "control.lua:1"]);
    }
}

#[test]
fn a_filter_of_a_mods_own_event_is_never_widened() {
    let control =
        "script.on_init(function() script.on_event('a:it', game.sign, {creep = prototypes.creep.ogre}) end)
        script.on_event('tick', function() script.raise('a:it', {creep = prototypes.creep.rat}) end)";
    let gone = loader(&[control], &[("data.lua", "data.creep.rat = {}")]).load().unwrap().into_shared();
    let (mut joined, report) = Peer::of(&[control]).joined_by(&gone, true).unwrap();
    assert_has(report, &["(a timer or a handler)", "a value of its filter is gone"]);
    assert_eq!(joined.play(1), "|");
}

#[test]
fn a_filter_does_not_take_the_entity_that_has_its_handle_after_the_world_was_cleared() {
    let mut peer = Peer::of(&["script.on_init(function()
          script.on_event('before_damage', function() game.log('wrong') end, {target = game.spawn('rat')})
        end)
        script.on_event('tick', function() game.damage(game.spawn('ogre'), 1) end)"]);
    peer.world.clear();
    assert_eq!(peer.play(1), "|");
}

#[test]
fn an_error_that_has_ended_a_coroutine_does_not_count_for_a_later_one() {
    let mods = load(&[
        "script.on_event('wind', function()
          storage.ended = coroutine.create(remote.call)
          coroutine.resume(storage.ended, 'b', 'f')
        end)",
        "remote.add_interface('b', {f = function() error('not ready', 0) end})",
        "script.on_event('tick', function() error('not ready', 0) end)",
    ]);
    let mut peer = Peer::start(&mods).unwrap();
    peer.emit(&Event::Wind { speed: 0.0 }).unwrap();
    let (mut joined, _) = peer.joined_by(&mods, false).unwrap();
    let [first, second] = [&mut peer, &mut joined].map(|it| it.emit(&Event::Tick).unwrap_err());
    assert_eq!((culprits(&first), first.to_string()), ("c".into(), second.to_string()));
}

#[test]
fn a_table_that_is_raised_as_an_error_shows_what_it_has() {
    let report = Peer::start(&load(&["error{code = 7, why = 'late', more = {}}"])).err().unwrap();
    assert_has(report, &[r#"a table value as an error, with code = 7, with why = "late""#]);
}

#[test]
fn the_game_can_call_a_function_that_it_was_given_under_the_limits() {
    let mut peer = Peer::new(&load(&["keep(function() game.log('called') while true do end end)"]));
    let lua = peer.runtime.lua().clone();
    let keep = lua.create_function(|lua, given: Function| lua.set_named_registry_value("kept", given));
    lua.globals().set("keep", keep.unwrap()).unwrap();
    peer.runtime.start((&mut peer.game, &mut peer.world)).unwrap();
    let call = || lua.named_registry_value::<Function>("kept")?.call::<()>(());
    assert_has(peer.runtime.run((&mut peer.game, &mut peer.world), call).unwrap_err(), &["budget"]);
    assert_eq!(peer.take(), "called");
}
