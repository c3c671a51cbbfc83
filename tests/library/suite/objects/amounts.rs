//! Computing with vectors and units.

use std::cell::RefCell;
use std::rc::Rc;
use std::time::Duration;

use anno::Reflect;
use anno::lua::api::Functions;
use anno::lua::mlua::Lua;
use anno::lua::view::View;
use anno::units::{Joules, Watts};
use glam::{IVec2, Quat, Vec2, Vec3};

#[derive(Reflect, Default)]
struct Drone {
    at: Vec2,
    turn: Quat,
    power: Watts,
    charge: Joules,
    pause: Duration,
}

#[derive(Reflect)]
#[anno(untagged)]
enum Delay {
    Time(Duration),
    Ticks(u32),
}

struct Game;

#[anno::api]
impl Game {
    fn point(x: f32, y: f32) -> Vec2 {
        Vec2::new(x, y)
    }

    fn up() -> Vec3 {
        Vec3::Y
    }

    fn cell(cell: IVec2) -> IVec2 {
        cell
    }

    fn is_in_ticks(delay: Delay) -> bool {
        matches!(delay, Delay::Ticks(_))
    }
}

fn eval(script: &str) -> (Result<String, String>, Drone) {
    let (lua, functions) = (Lua::new(), Functions::new("game"));
    let drone = Drone {
        at: Vec2::new(3.0, 4.0),
        turn: Quat::IDENTITY,
        power: Watts(1100.0),
        charge: Joules(4e6),
        pause: Duration::from_millis(1100),
    };
    let drone = Rc::new(RefCell::new(drone));
    lua.globals().set("game", functions.table(&lua).unwrap()).unwrap();
    lua.globals().set("drone", View::mutable(&drone)).unwrap();
    lua.load("v = game.point(3, 4) function xy(v) return string.format('%g %g', v.x, v.y) end")
        .exec()
        .unwrap();
    (super::eval(&lua, &functions, &mut Game, script), drone.take())
}

#[test]
fn vectors_and_their_views_have_arithmetic() {
    for (script, expected) in [
        ("xy(v + v), xy(v - {1, 1}), xy({x = 1, y = 2} * v)", "6 8 2 3 3 8"),
        ("xy(2 * v), xy(v / 2), xy(-v)", "6 8 1.5 2 -3 -4"),
        ("xy(drone.at + v), xy(v - drone.at), xy(-drone.at * 2)", "6 8 0 0 -6 -8"),
        (
            "v:length() == 5, drone.at:length() == 5, v:distance{0, 8} == 5, v:dot(drone.at) == 25",
            "true true true true",
        ),
        ("xy(drone.at:normalized()), xy((v * 0):normalized())", "0.6 0.8 0 0"),
        ("(game.up() * 2).y == 2, (game.up() + game.up()).z == 0", "true true"),
        ("xy(game.cell(game.cell{1, 2} * 3 - {1, 1}))", "2 5"),
        // What scripts could do with a plain table.
        ("type(v), v.z, v == game.point(3, 4), xy(game.point(v))", "table nil false 3 4"),
        ("v.x = 5 setmetatable(v, nil); xy(v)", "5 4"),
    ] {
        assert_eq!(eval(script).0.as_deref(), Ok(expected), "{script}");
    }
    if cfg!(any(feature = "lua54", feature = "lua55")) {
        let whole = eval(
            "local c = game.cell{-7, 7}; (c // 2).x, (c // 2).y, (c // -2).y, (c + 1).x, (c / 7).x, (c // 0).x",
        );
        assert_eq!(whole.0.as_deref(), Ok("-4 3 -4 -6 -1.0 -inf"));
    }
    assert_eq!(eval("drone.at = drone.at + v * 0.5;").1.at, Vec2::new(4.5, 6.0));
    for (script, expected) in [
        ("v + game.up()", "these two vectors have different numbers of parts"),
        ("v + {x = 1}", "this needs vectors, such as {x = 1, y = 2} or {1, 2}, or a vector and a number"),
        (
            "drone.turn * drone.turn",
            "this needs vectors, such as {x = 1, y = 2} or {1, 2}, or a vector and a number",
        ),
        ("v:dot()", "this needs vectors, such as {x = 1, y = 2} or {1, 2}, or a vector and a number"),
        ("v.length()", "call this on a vector, with a colon and not with a dot"),
    ] {
        assert_eq!(eval(script).0, Err(format!("control.lua:2: {expected}")), "{script}");
    }
}

#[test]
fn a_unit_is_text_that_gives_and_takes_numbers() {
    let read = "drone.power, drone.power:watts() == 1100, drone.charge:joules() == 4e6, drone.pause:seconds() == 1.1";
    assert_eq!(eval(read).0.as_deref(), Ok("1.1kW true true true"));
    let (_, drone) = eval("drone.power = drone.power:watts() * 2 drone.charge = 5 drone.pause = 0.1 + 0.2;");
    assert_eq!(
        (drone.power, drone.charge, drone.pause),
        (Watts(2200.0), Joules(5.0), Duration::from_millis(300))
    );
    assert_eq!(eval("game.is_in_ticks(60), game.is_in_ticks('1s')").0.as_deref(), Ok("true false"));
    for (script, phrase) in [
        ("drone.pause = -1;", "pause: a duration cannot be negative"),
        ("drone.power = 0 / 0;", "power: expected a string such as \"125kW\""),
        (
            "drone.power:seconds()",
            "control.lua:2: string.seconds: expected a string such as \"1.5s\", found \"1.1kW\"",
        ),
    ] {
        let error = eval(script).0.unwrap_err();
        assert!(error.contains(phrase), "{script}: {error}");
    }
    assert!(anno::json::from_str::<Watts>("100").is_err());
}

#[cfg(feature = "lua54")]
#[test]
fn a_vector_keeps_its_arithmetic_in_copies_and_saves() {
    use anno::mods::{Loader, Source};
    use anno::runtime::Runtime;

    #[derive(Reflect)]
    enum Event {
        Moved { to: Vec2 },
    }

    #[derive(Reflect)]
    struct Empty {}

    #[anno::api]
    impl Empty {}

    let control = "
        remote.add_interface('m', {twice = function(v) return v * 2 end})
        script.on_event('Moved', function(event)
            if storage.at then
                assert(storage.length(remote.call('m', 'twice', table.deepcopy(storage.at)) - event.to) == 5)
                assert(not pcall(function() getmetatable(event.to).__add = print end))
                assert(('2min'):seconds() == 120)
                error('all is well')
            end
            storage.at, storage.length = event.to, event.to.length
        end)";
    let files = [("info.json", r#"{"name": "m", "version": "1.0.0"}"#), ("control.lua", control)];
    let mods = Loader::<Empty>::new().source(Source::embedded(files)).load().unwrap().into_shared();
    let [mut host, mut guest] = [(); 2].map(|()| Runtime::<Event, Empty>::new(&mods).unwrap());
    let moved = Event::Moved { to: Vec2::new(3.0, 4.0) };
    host.start(&mut Empty {}).unwrap();
    host.emit(&mut Empty {}, &moved).unwrap();
    let mut game = guest.restore(&host.save(&Empty {}).unwrap()).unwrap().game;
    let report = guest.emit(&mut game, &moved).unwrap_err().to_string();
    assert!(report.contains("error: all is well"), "{report}");
}
