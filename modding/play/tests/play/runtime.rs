//! The runtime as a game calls it. What a modder sees is tested through `factory run`.

use std::sync::Arc;

use anno::mods::{Diagnostics, LoadedMods, Loader, Source};
use anno::runtime::{Handler, Runtime};
use anno::sandbox::Limits;
use anno::{Prototypes, Ref, Reflect};

#[derive(Debug, Reflect)]
struct Weapon {
    on_hit: Option<Handler<Hit, u8>>,
    #[anno(single_or_list)]
    on_drop: Vec<Handler<()>>,
}

#[derive(Debug, Reflect)]
struct Hit {
    force: u8,
}

#[derive(Debug, Reflect)]
struct Data {
    weapon: Prototypes<Weapon>,
}

#[derive(Reflect)]
#[anno(rename_all = "snake_case")]
enum Event {
    Ping,
    Hit(Hit),
    Fired {
        #[anno(required)]
        weapon: Ref<Weapon>,
    },
}

#[derive(Default, Reflect)]
struct Game {
    #[anno(skip)]
    log: Vec<String>,
}

#[anno::api]
impl Game {
    fn log(&mut self, text: String) {
        self.log.push(text);
    }

    fn crash(&mut self) {
        panic!("a bug in the game");
    }
}

impl Game {
    fn take(&mut self) -> String {
        std::mem::take(&mut self.log).join(" ")
    }
}

/// The mods `a`, `b` and so on, with these control scripts. The first has this `data.lua`.
fn load(data: &str, controls: &[&str]) -> LoadedMods<Arc<Data>> {
    let source = |(name, control): (char, &&str)| {
        let info = format!(r#"{{"name": "{name}", "version": "1"}}"#);
        let data = if name == 'a' { data } else { "" };
        Source::embedded([("info.json", info), ("data.lua", data.into()), ("control.lua", (*control).into())])
    };
    ('a'..).zip(controls).map(source).fold(Loader::new(), Loader::source).load().unwrap().into_shared()
}

fn started(loaded: &LoadedMods<Arc<Data>>) -> Result<(Runtime<Event, Game>, Game), Diagnostics> {
    let (mut runtime, mut game) =
        (Runtime::with_limits(loaded, Limits::new().work(200_000))?, Game::default());
    runtime.start(&mut game).map(|()| (runtime, game))
}

fn places(report: &Diagnostics) -> Vec<String> {
    report.iter().map(|it| format!("{} {}", it.mod_name().unwrap(), it.location().unwrap())).collect()
}

#[test]
fn each_handler_gets_the_events_fields_in_a_table_of_its_own() {
    let control =
        "script.on_event('ping', function(event) game.log(script.mod_name .. tostring(next(event))) end)
        script.on_event('hit', function(event) game.log('' .. event.force) event.force = 0 end)
        script.on_event('fired', function(event) game.log(event.weapon) end)";
    let (mut runtime, mut game) = started(&load("", &[control, control])).unwrap();
    for event in [Event::Ping, Event::Hit(Hit { force: 3 }), Event::Fired { weapon: Ref::new("bow") }] {
        runtime.emit(&mut game, &event).unwrap();
    }
    assert_eq!(game.take(), "anil bnil 3 3 bow bow");
}

#[test]
fn a_tagged_enum_of_events_works_too() {
    #[derive(Reflect)]
    #[anno(tag = "name")]
    enum Tagged {
        Hit { force: u8 },
    }
    let loaded =
        load("", &["script.on_event('Hit', function(event) game.log(event.name .. event.force) end)"]);
    let (mut runtime, mut game) = (Runtime::<Tagged, Game>::new(&loaded).unwrap(), Game::default());
    assert!(
        runtime
            .emit(&mut game, &Tagged::Hit { force: 1 })
            .unwrap_err()
            .to_string()
            .contains("not been started")
    );
    runtime.start(&mut game).unwrap();
    runtime.emit(&mut game, &Tagged::Hit { force: 1 }).unwrap();
    assert_eq!(game.take(), "Hit1");
    assert!(Runtime::<Hit, Game>::new(&loaded).unwrap_err().to_string().contains("must be an enum"));
}

#[test]
fn events_of_every_shape_follow_the_writing_rules() {
    #[derive(Reflect)]
    struct Tuning {
        pitch: u8,
    }

    #[derive(Reflect)]
    enum Varied {
        Plain {
            text: String,
            #[anno(rename = "on")]
            is_on: bool,
            #[anno(skip)]
            _secret: u8,
            size: f64,
            count: u64,
        },
        Mixed {
            text: String,
            maybe: Option<u8>,
            #[anno(flatten)]
            tuning: Tuning,
            map: std::collections::BTreeMap<String, String>,
        },
    }
    let control = "local function show(value)
            if type(value) ~= 'table' then return tostring(value) end
            local text = '' for key, part in pairs(value) do text = text .. key .. '=' .. show(part) .. ';' end
            return text
        end
        for _, name in ipairs{'Plain', 'Mixed'} do script.on_event(name, function(event) game.log(show(event)) end) end";
    let (mut runtime, mut game) =
        (Runtime::<Varied, Game>::new(&load("", &[control])).unwrap(), Game::default());
    runtime.start(&mut game).unwrap();
    let mut emit =
        |event| runtime.emit(&mut game, &event).map_or_else(|report| report.to_string(), |()| game.take());
    let plain = |size, count| Varied::Plain { text: "a".into(), is_on: true, _secret: 1, size, count };
    for _ in 0..2 {
        assert_eq!(emit(plain(0.5, 2)), "text=a;on=true;size=0.5;count=2;");
        let (tuning, map) = (Tuning { pitch: 3 }, [("k".into(), "v".into())].into());
        assert_eq!(
            emit(Varied::Mixed { text: "b".into(), maybe: None, tuning, map }),
            "text=b;pitch=3;map=k=v;;"
        );
        assert_eq!(emit(plain(f64::INFINITY, 2)), "text=a;on=true;size=inf;count=2;");
        assert!(emit(plain(f64::NAN, 2)).contains("size: NaN"));
        assert!(emit(plain(0.5, u64::MAX)).contains("count: this Lua cannot hold"));
    }
}

#[test]
fn a_game_can_switch_a_failing_mod_off_and_go_on() {
    for failure in ["error('no')", "while true do end", "game.crash()"] {
        let failing =
            format!("remote.add_interface('a', {{}}) script.on_event('ping', function()\n{failure}\nend)");
        let healthy = "script.on_event('ping', function() game.log(tostring(remote.has('a'))) end)";
        let (mut runtime, mut game) = started(&load("", &[&failing, healthy])).unwrap();
        assert_eq!(places(&runtime.emit(&mut game, &Event::Ping).unwrap_err()), ["a __a__/control.lua:2"]);
        runtime.switch_off("a");
        runtime.emit(&mut game, &Event::Ping).unwrap();
        assert_eq!(game.take(), "true false");
    }
}

#[test]
fn each_call_has_a_budget_of_its_own() {
    let control = "script.on_event('ping', function() for _ = 1, 10000 do end end)";
    let (mut runtime, mut game) = started(&load("", &[control, control])).unwrap();
    (0..50).for_each(|_| runtime.emit(&mut game, &Event::Ping).unwrap());
}

#[test]
fn a_prototype_names_its_handler() {
    let data = "data.weapon.bow = {on_hit = 'pierce', on_drop = 'thud'}";
    let control = "script.register('thud', function() game.log('thud') return 'ignored' end)
        script.register('pierce', function(hit) return hit.force * 2 end)";
    let loaded = load(data, &[control]);
    let ((mut runtime, mut game), bow) = (started(&loaded).unwrap(), &loaded.data.weapon["bow"]);
    let on_hit = bow.on_hit.as_ref().unwrap();
    assert_eq!(runtime.call(&mut game, on_hit, &Hit { force: 4 }).unwrap(), Some(8));
    assert_eq!(
        (runtime.call(&mut game, &bow.on_drop[0], &()).unwrap(), game.take()),
        (Some(()), "thud".into())
    );

    let too_much = runtime.call(&mut game, on_hit, &Hit { force: 200 }).unwrap_err();
    assert_eq!(places(&too_much), ["a __a__/control.lua:2"]);
    runtime.switch_off("a");
    assert_eq!(runtime.call(&mut game, on_hit, &Hit { force: 4 }).unwrap(), None);
    assert_eq!(anno::json::to_string(on_hit).unwrap(), r#""pierce""#);
}

#[test]
fn a_handler_that_no_script_registers_is_reported_at_the_start() {
    let data = "data.weapon.bow = {\non_hit = 'peirce',\non_drop = {'pierce',\n'thud'}}";
    let report = started(&load(data, &["script.register('pierce', print)"])).err().unwrap();
    assert_eq!(places(&report), ["a __a__/data.lua:2", "a __a__/data.lua:4"]);
    assert!(report.to_string().contains("did you mean `pierce`?"), "{report}");
}

#[test]
fn a_reload_keeps_storage_and_a_broken_one_keeps_the_old_scripts() {
    let counting = |step: u8| {
        format!(
            "script.on_init(function() storage.deep = {{n = 0}} game.log('init') end)
             script.on_event('ping', function() storage.deep.n = storage.deep.n + {step} game.log('' .. storage.deep.n) end)"
        )
    };
    let (mut runtime, mut game) = started(&load("", &[&counting(1)])).unwrap();
    runtime.emit(&mut game, &Event::Ping).unwrap();
    let before = runtime.checksum(&game).unwrap();
    for broken in ["script.on_event(", "storage.deep, storage.more = 99, {} error('no')"] {
        assert_eq!(
            places(&runtime.reload(&mut game, &load("", &[broken])).unwrap_err()),
            ["a __a__/control.lua:1"]
        );
        assert_eq!(runtime.checksum(&game).unwrap(), before);
    }
    runtime.emit(&mut game, &Event::Ping).unwrap();
    runtime.reload(&mut game, &load("", &[&counting(10), &counting(100)])).unwrap();
    runtime.emit(&mut game, &Event::Ping).unwrap();
    assert_eq!(game.take(), "init 1 2 init 12 100");
}

#[test]
fn each_mod_gets_its_own_copy_of_the_games_globals() {
    let loaded = load("", &["rules.lives = 9", "script.on_init(function() game.log('' .. rules.lives) end)"]);
    let (mut runtime, mut game) = (Runtime::<Event, Game>::new(&loaded).unwrap(), Game::default());
    runtime.lua().load("rules = {lives = 3}").exec().unwrap();
    runtime.start(&mut game).unwrap();
    assert_eq!(game.take(), "3");
}

#[test]
fn the_checksum_tells_shared_tables_from_equal_ones_and_one_order_from_another() {
    let checksum = |body: &str| {
        started(&load("", &[&format!("script.on_init(function() {body} end)")]))
            .unwrap()
            .0
            .checksum(&Game::default())
    };
    let shared = checksum("storage.a = {} storage.b = storage.a storage.all = storage").unwrap();
    assert_eq!(
        checksum("storage.x = 1 storage.a = {} storage.b = storage.a storage.all, storage.x = storage")
            .unwrap(),
        shared
    );
    assert_ne!(checksum("storage.all = storage storage.b = {} storage.a = storage.b").unwrap(), shared);
    assert_ne!(checksum("storage.t = {1, nil, 3}").unwrap(), checksum("storage.t = {1, [3] = 3}").unwrap());
    assert_ne!(checksum("storage.a = {} storage.b = {} storage.all = storage").unwrap(), shared);
    assert_ne!(checksum("storage.f = print").unwrap(), checksum("storage.f = type").unwrap());
}

#[test]
fn dropping_the_runtime_frees_its_state() {
    let (runtime, _) = started(&load("", &["script.on_event('ping', print)"])).unwrap();
    let held = Arc::new(());
    runtime.lua().set_app_data(held.clone());
    drop(runtime);
    assert_eq!(Arc::strong_count(&held), 1);
}

#[test]
fn a_missing_handler_from_a_script_that_cannot_be_traced_says_why_it_has_no_line() {
    let names = |letter: char, count| (0..count).map(|n| format!("{letter}{n}")).collect::<Vec<_>>();
    let (outer, inner) = (names('a', 150), names('b', 104));
    let data = format!(
        "local {} local function f() local {} return function() data.weapon.bow = {{on_hit = 'gone'}} return {} end end pcall(f())",
        outer.join(","),
        inner.join(","),
        [outer.clone(), inner.clone()].concat().join("+"),
    );
    let report = started(&load(&data, &[""])).err().unwrap().to_string();
    assert!(report.contains("no control script registers the handler \"gone\""), "{report}");
    assert!(report.contains("data.lua` is too close to Lua's limits"), "{report}");
}

#[test]
fn a_player_who_joins_after_a_reload_sees_what_the_host_does() {
    let control = "local drawn = math.random(1000)
        script.on_init(function() storage.bow = prototypes.weapon.bow end)
        script.on_event('ping', function()
          game.log(drawn .. ' ' .. math.random(1000) .. ' ' .. #storage.bow.on_drop)
          assert(storage.bow == prototypes.weapon.bow)
        end)
        script.register('fall', print)";
    let (mut host, mut game) = started(&load("data.weapon.bow = {}", &[control])).unwrap();
    host.emit(&mut game, &Event::Ping).unwrap();
    let edited = load("data.weapon.bow = {on_drop = 'fall'}", &[control]);
    host.reload(&mut game, &edited).unwrap();
    let mut guest = Runtime::<Event, Game>::new(&edited).unwrap();
    guest.restore(&host.save(&game).unwrap()).unwrap();
    game.take();
    let [ours, theirs] = [host, guest].map(|mut runtime| {
        runtime.emit(&mut game, &Event::Ping).unwrap();
        game.take()
    });
    assert!(ours == theirs && ours.ends_with(" 1"), "{ours} and {theirs}");
}

#[test]
fn a_reload_keeps_what_no_save_could_and_loses_no_storage() {
    let control = "script.on_init(function() storage.kept = {function() return 'kept' end, mods} end)
        script.on_event('ping', function() game.log(storage.kept[1]() .. tostring(next(storage.kept[2]))) end)";
    let (mut runtime, mut game) = started(&load("", &["", control, ""])).unwrap();
    runtime.reload(&mut game, &load("", &["", control])).unwrap();
    let refusal = runtime.reload(&mut game, &load("", &[""])).unwrap_err().to_string();
    assert!(refusal.contains("`b` has no control.lua any more"), "{refusal}");
    runtime.emit(&mut game, &Event::Ping).unwrap();
    assert_eq!(game.take(), "kepta");

    let mods = load("", &["script.on_init(function() storage.own = make() end)"]);
    let (mut runtime, mut game) = (Runtime::<Event, Game>::new(&mods).unwrap(), Game::default());
    let make = runtime.lua().create_function(|lua, ()| lua.create_any_userdata(7_u8)).unwrap();
    runtime.lua().globals().set("make", make).unwrap();
    runtime.start(&mut game).unwrap();
    runtime.reload(&mut game, &mods).unwrap();
    let refusal = runtime.save(&game).unwrap_err().to_string();
    assert!(refusal.contains("storage.own: this userdata of the game's cannot be saved"), "{refusal}");
}

#[test]
fn a_reload_gives_no_module_its_old_functions_back() {
    let control = |word: &str| {
        format!(
            "local Class = {{say = function() return '{word}' end}}
             storage.object = setmetatable({{}}, {{__index = Class}})
             script.on_event('ping', function() game.log(Class.say()) end)"
        )
    };
    let (mut runtime, mut game) = started(&load("", &[&control("old")])).unwrap();
    runtime.reload(&mut game, &load("", &[&control("new")])).unwrap();
    runtime.emit(&mut game, &Event::Ping).unwrap();
    assert_eq!(game.take(), "new");
}

#[test]
fn a_game_can_tell_a_failure_of_this_peer_from_one_of_all() {
    let is_local = |limits: Limits, body: &str| {
        let loaded = load("", &[&format!("script.on_init(function() {body} end)")]);
        let mut runtime = Runtime::<Event, Game>::with_limits(&loaded, limits).unwrap();
        runtime.start(&mut Game::default()).unwrap_err().iter().any(|error| error.is_local())
    };
    let limits = Limits::new().memory(4 << 20);
    assert!(
        !is_local(limits, "error('not enough memory')")
            && !is_local(limits.work(10_000), "while true do end")
    );
    assert!(is_local(limits, "local s = 'x' while true do s = s .. s end"));
    assert!(is_local(limits.time(std::time::Duration::from_millis(200)), "while true do end"));
}
