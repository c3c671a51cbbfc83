//! Filters, answers, timers and mods' own events, each beside the plain event or the Lua that a mod would write instead.

use std::hint::black_box;
use std::time::Duration;

use anno::mods::{Loader, Source};
use anno::runtime::Runtime;
use anno::{Prototypes, Ref, Reflect};
use anno_benches::{Goal, race, report, time};

#[derive(Reflect)]
struct Recipe {}

#[derive(Reflect)]
struct Data {
    recipe: Prototypes<Recipe>,
}

#[derive(Reflect)]
#[anno(rename_all = "snake_case")]
enum Event {
    #[anno(tick)]
    Tick,
    Crafted {
        #[anno(required)]
        recipe: Ref<Recipe>,
        count: u32,
    },
    BeforeCraft {
        #[anno(required)]
        recipe: Ref<Recipe>,
        #[anno(writable)]
        count: u32,
    },
}

struct Game;

#[anno::api]
impl Game {}

const COUNT: &str =
    "local function count(event) storage.total = (storage.total or 0) + (event and event.count or 1) end";

/// Times `rounds` events with this control script.
fn playing(control: &str, rounds: u32, event: fn(Ref<Recipe>) -> Event) -> impl FnMut() -> Duration + use<> {
    let base = Source::embedded([
        ("info.json", r#"{"name": "base", "version": "1"}"#.to_owned()),
        ("data.lua", "for n = 0, 10000 do data.recipe['recipe-' .. n] = {} end".into()),
        ("control.lua", format!("{COUNT} {control}")),
    ]);
    let loaded = Loader::<Data>::new().source(base).load().unwrap().into_shared();
    let (mut runtime, mut event) =
        (Runtime::<Event, Game>::new(&loaded).unwrap(), event(Ref::new("recipe-0")));
    runtime.start(&mut Game).unwrap();
    move || time(|| (0..rounds).for_each(|_| runtime.ask(&mut Game, black_box(&mut event)).unwrap()))
}

pub(crate) fn run() {
    let crafted = |control: &str| playing(control, 10_000, |recipe| Event::Crafted { recipe, count: 1 });
    let one_handler = || crafted("script.on_event('crafted', count)");
    for filters in [100, 10_000] {
        let control = format!(
            "for n = 1, {filters} do script.on_event('crafted', count, {{recipe = 'recipe-' .. n}}) end"
        );
        let times = race(crafted(&control), one_handler());
        report(&format!("{filters} filters that refuse"), "one handler that runs", times, Goal::Within(1.0));
    }
    let by_second =
        "for n = 1, 100 do script.on_event('crafted', count, {recipe = 'recipe-0', count = n + 1}) end";
    report(
        "100, by their second field",
        "the same",
        race(crafted(by_second), one_handler()),
        Goal::Within(1.0),
    );

    let answer = "script.on_event('before_craft', function(event) event.count = event.count % 7 + 1 end)";
    let asked = playing(answer, 10_000, |recipe| Event::BeforeCraft { recipe, count: 1 });
    report("a handler that answers", "the same", race(asked, one_handler()), Goal::Within(10.0));
    let raise = "script.on_event('base:made', count) script.on_event('crafted', function(event) script.raise('base:made', event) end)";
    report("one that raises an event", "the same", race(crafted(raise), one_handler()), Goal::Within(10.0));

    let ticks = |control: &str, rounds| playing(control, rounds, |_| Event::Tick);
    let pending =
        "script.on_init(function() for n = 1, 100000 do script.after((1 << 50) + n, count) end end)";
    for (job, handler) in
        [("100,000 timers, none due", ""), ("the same with a handler", "script.on_event('tick', count)")]
    {
        let times = race(ticks(&format!("{handler} {pending}"), 10_000), ticks(handler, 10_000));
        report(job, "a tick with none", times, Goal::Within(2.0));
    }
    let timers = "script.on_event('tick', function() for n = 1, 100 do script.after(n, count) end end)";
    let by_hand = "local due, now = {}, 0 script.on_event('tick', function()
          now = now + 1
          for n = 1, 100 do due[now + n] = due[now + n] or {} table.insert(due[now + n], {count}) end
          for _, timer in ipairs(due[now] or {}) do pcall(timer[1]) end
          due[now] = nil
        end)";
    report(
        "setting and firing a timer",
        "a list by tick, in Lua",
        race(ticks(timers, 100), ticks(by_hand, 100)),
        Goal::Within(10.0),
    );
}
