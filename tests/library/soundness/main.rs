//! The raw Lua path under pressure: memory limits, panics, finalizers, and tables that change.

mod hand_written;
mod views;

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::rc::Rc;
use std::str::FromStr;

use allocation_counter::measure;
use anno::lua::mlua::{Function, Lua, Value};
use anno::lua::view::View;
use anno::{ProblemKind, Prototypes, Reflect, StandIn};

thread_local! {
    /// What the user's code below does in the middle of a read or write.
    static MEDDLE: RefCell<Option<Box<dyn Fn()>>> = const { RefCell::new(None) };
}

fn meddle() {
    MEDDLE.with_borrow(|meddle| meddle.as_ref().map(|meddle| meddle()));
}

fn meddling<R>(action: impl Fn() + 'static, job: impl FnOnce() -> R) -> std::thread::Result<R> {
    MEDDLE.set(Some(Box::new(action)));
    let result = catch_unwind(AssertUnwindSafe(job));
    MEDDLE.set(None);
    result
}

#[derive(Reflect, Debug, PartialEq, Default)]
#[anno(text = "a")]
struct Label(String);

impl FromStr for Label {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        meddle();
        Ok(Self(text.into()))
    }
}

impl std::fmt::Display for Label {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.0)
    }
}

/// Owns memory while it is written, which a skipped destructor would leak.
#[derive(Reflect)]
#[anno(transparent)]
struct Digits(String);

impl StandIn<u32> for Digits {
    fn from_real(real: &u32) -> Self {
        Self(real.to_string())
    }

    fn into_real(self) -> Result<u32, String> {
        self.0.parse().map_err(|_| "not digits".into())
    }
}

fn validate(_: &u32) -> Result<(), String> {
    meddle();
    Ok(())
}

#[derive(Reflect, Debug, PartialEq)]
#[anno(allow_unknown)]
struct Part {
    label: Label,
    #[anno(validate = validate)]
    mass: u32,
    #[anno(with = Digits)]
    serial: u32,
    sizes: Vec<u16>,
    prices: BTreeMap<String, f32>,
}

/// Takes each way through a table: short, long, inherited, a long list and a long map.
const PARTS: &str = "
    parts = {}
    local base = {serial = '7'}
    for i = 1, 40 do
        local part = {label = ('label ' .. i):rep(9), mass = i, sizes = {}, prices = {}}
        for n = 1, i % 8 == 0 and 40 or 2 do
            part.sizes[n], part.prices['p' .. n], part['unknown' .. n] = n, n / 2, {}
        end
        parts['part-' .. i] = i % 3 == 0 and setmetatable(part, {__index = base}) or part
    end
    return parts";

fn load() -> (Lua, Value) {
    let lua = Lua::new();
    let table = lua.load(PARTS).eval().unwrap();
    (lua, table)
}

fn read(lua: &Lua, table: &Value) -> Result<Prototypes<Part>, anno::Report> {
    anno::lua::from_value(lua, table)
}

fn expected() -> Prototypes<Part> {
    let (lua, table) = load();
    let parts = read(&lua, &table).unwrap();
    assert_eq!((parts.len(), parts["part-24"].sizes.len(), parts["part-24"].serial), (40, 40, 7));
    parts
}

/// Runs `job` twice, since the first run may fill caches that live as long as the thread.
fn assert_no_leak(mut job: impl FnMut()) {
    job();
    assert_eq!(measure(job).bytes_current, 0);
}

/// Gives `job` ever more room in a new Lua state, until it has failed cleanly and then succeeded.
fn sweep(step: usize, job: impl Fn(&Lua, &Value) -> Result<Prototypes<Part>, anno::Report>) {
    let expected = expected();
    let (mut failures, mut successes, mut room) = (0, 0, 1);
    while successes < 3 {
        assert_no_leak(|| {
            let (lua, table) = load();
            lua.gc_collect().unwrap();
            lua.set_memory_limit(lua.used_memory() + room).unwrap();
            match job(&lua, &table) {
                Ok(parts) => {
                    assert_eq!(parts, expected);
                    successes += 1;
                }
                Err(report) => {
                    assert_eq!(report.problems()[0].kind(), ProblemKind::Limit, "{report}");
                    failures += 1;
                }
            }
            lua.set_memory_limit(0).unwrap();
            assert_eq!(read(&lua, &table).unwrap(), expected);
        });
        room += step;
    }
    assert!(failures > 10, "only {failures} limits were too low");
}

#[test]
fn a_read_fails_cleanly_at_every_memory_limit() {
    sweep(389, read);
}

#[test]
fn a_write_fails_cleanly_at_every_memory_limit() {
    let parts = expected();
    sweep(997, |lua, _| {
        let written = anno::lua::to_value(lua, &parts)?;
        lua.set_memory_limit(0).unwrap();
        read(lua, &written)
    });
}

#[test]
fn a_panic_in_a_users_code_reaches_the_caller_and_leaves_lua_usable() {
    let parts = expected();
    assert_no_leak(|| {
        let (lua, table) = load();
        // Unlike `panic!`, this prints nothing, which the test harness would keep in memory.
        let panic = || std::panic::resume_unwind(Box::new("from the user"));
        let reading = meddling(panic, || read(&lua, &table)).unwrap_err();
        assert_eq!(reading.downcast_ref(), Some(&"from the user"));
        assert!(meddling(panic, || anno::lua::to_value(&lua, &parts)).is_err());
        assert_eq!(read(&lua, &table).unwrap(), parts);
    });
}

fn read_while_running(script: &str) -> Result<Prototypes<Part>, anno::Report> {
    let (lua, table) = load();
    let (script, state): (Function, _) = (lua.load(script).into_function().unwrap(), lua.clone());
    let action = move || {
        script.call::<()>(()).unwrap();
        state.gc_collect().unwrap();
    };
    meddling(action, || read(&lua, &table)).unwrap()
}

#[test]
fn a_users_code_may_allocate_and_collect_during_a_read() {
    assert_eq!(read_while_running("junk = {('x'):rep(5000), {}}").unwrap(), expected());
}

#[test]
fn a_users_code_may_drop_the_tables_that_are_being_read() {
    assert_eq!(read_while_running("for name in pairs(parts) do parts[name] = nil end").unwrap(), expected());
}

#[test]
fn a_key_that_vanishes_between_bursts_is_an_error() {
    let lua = Lua::new();
    // Hash order varies, so this looks for a table in which `mass` comes before the last burst.
    let script = "repeat
            part, round = {}, (round or 0) + 1
            for n = 1, 100 do part[round .. 'unknown' .. n] = n end
            part.mass = 1
            for n = 1, round * 100 do part['more' .. n] = n end
            local place, key = 1, next(part)
            while key ~= 'mass' do place, key = place + 1, next(part, key) end
        until place < 60 + round * 100
        return part";
    let table: Value = lua.load(script).eval().unwrap();
    let empty = lua.load("for key in pairs(part) do part[key] = nil end for n = 1, 500 do part[-n] = n end");
    let empty = empty.into_function().unwrap();
    let result = meddling(move || empty.call(()).unwrap(), || anno::lua::from_value::<Part>(&lua, &table));
    assert_eq!(result.unwrap().unwrap_err().to_string(), "this table changed while it was being read");
}

#[test]
#[cfg(any(feature = "lua54", feature = "lua55"))]
fn finalizers_may_run_and_fail_during_a_write_or_a_read() {
    let (parts, lua) = (expected(), Lua::new());
    let breed = "runs = 0
        local function breed()
            setmetatable({}, {__gc = function() runs = runs + 1; breed(); junk = ('x'):rep(runs); error('in __gc') end})
        end
        for _ = 1, 20 do breed() end";
    lua.load(breed).exec().unwrap();
    let runs = || lua.globals().get::<u32>("runs").unwrap();
    let mut during_writes = 0;
    for _ in 0..20 {
        let before = runs();
        let written = anno::lua::to_value(&lua, &parts).unwrap();
        during_writes += runs() - before;
        assert_eq!(read(&lua, &written).unwrap(), parts);
    }
    assert!(during_writes > 0);
}

#[test]
#[cfg(not(feature = "luajit"))]
fn a_long_write_leaves_the_collector_as_it_found_it() {
    let (lua, long) = (Lua::new(), vec![7_u8; 60_000]);
    anno::lua::to_value(&lua, &long).unwrap();
    assert!(lua.gc_is_running());
    lua.gc_stop();
    anno::lua::to_value(&lua, &long).unwrap();
    assert!(!lua.gc_is_running());
}

#[test]
fn a_scoped_view_ends_even_if_another_destructor_panics() {
    let (lua, mut numbers) = (Lua::new(), Box::new(vec![7_u8]));
    let ended = catch_unwind(AssertUnwindSafe(|| {
        lua.scope(|scope| {
            scope.add_destructor(|| panic!("the first destructor"));
            lua.globals().set("numbers", View::scoped_mut(scope, &mut *numbers))?;
            lua.load("numbers[1] = numbers[1] + 1").exec()
        })
    }));
    assert!(ended.is_err());
    assert_eq!(*numbers, [8]);
    drop(numbers);
    let error = lua.load("return numbers[1]").exec().unwrap_err();
    assert!(error.to_string().contains("no longer exists"), "{error}");
}

#[test]
fn a_validator_cannot_reach_the_scoped_value_that_is_changing() {
    let (lua, table) = load();
    let mut parts = read(&lua, &table).unwrap();
    let script = format!("parts[{:?}] = parts[{0:?}]()", parts.names().next().unwrap());
    let refusals = Rc::new(RefCell::new(Vec::new()));
    let (inner, seen) = (lua.clone(), refusals.clone());
    let peek = move || seen.borrow_mut().extend(inner.load("return #parts").exec().err());
    lua.scope(|scope| {
        lua.globals().set("parts", View::scoped_mut(scope, &mut parts))?;
        meddling(peek, || lua.load(script).exec()).unwrap()
    })
    .unwrap();
    assert!(refusals.borrow().iter().any(|error| error.to_string().contains("using this value")));
    assert_eq!(parts, expected());
}

#[test]
fn a_successful_read_allocates_little_beyond_its_result() {
    #[derive(Reflect)]
    struct Item {
        icon: String,
        tags: [String; 2],
        size: (u8, u8),
    }

    let lua = Lua::new();
    let script = "local all = {} for i = 1, 1000 do all['item-' .. i] = {icon = 'a', tags = {'b', 'c'}, size = {1, 2}} end return all";
    let table = lua.load(script).eval().unwrap();
    let json =
        anno::json::to_string(&anno::lua::from_value::<Prototypes<Item>>(&lua, &table).unwrap()).unwrap();
    let readers: [&dyn Fn() -> Prototypes<Item>; 2] =
        [&|| anno::lua::from_value(&lua, &table).unwrap(), &|| anno::json::from_str(&json).unwrap()];
    for read in readers {
        // Each item has a name and three strings.
        let allocations = measure(|| drop(read())).count_total;
        assert!((4000..4060).contains(&allocations), "{allocations}");
    }
}
