//! Getting, setting and patching by path.

mod collections;

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;
use std::time::Duration;

use anno::__private::edit::Change;
use anno::dynamic::{self};
use anno::{Catalog, Options, Path, Prototypes, Ref, Reflect, Report, StandIn, Value, json, units::Watts};

#[derive(Reflect, Debug, PartialEq, Default)]
#[anno(validate = ordered)]
struct Span {
    low: u8,
    high: u8,
}

fn ordered(span: &Span) -> Result<(), String> {
    if span.low <= span.high { Ok(()) } else { Err("low is above high".into()) }
}

fn short<T>(items: &[T]) -> Result<(), String> {
    if items.len() <= 3 { Ok(()) } else { Err("too many".into()) }
}

#[derive(Reflect)]
#[anno(transparent)]
struct Seconds(f64);

impl StandIn<Duration> for Seconds {
    fn from_real(real: &Duration) -> Self {
        Self(real.as_secs_f64())
    }

    fn into_real(self) -> Result<Duration, String> {
        Duration::try_from_secs_f64(self.0).map_err(|_| "not a duration".into())
    }
}

#[derive(Reflect, Debug, PartialEq)]
#[anno(tag = "type", rename_all = "snake_case")]
enum Source {
    Electric { drain: Watts, priority: u8 },
    Burner(Box<Span>),
    Void,
}

#[derive(Reflect, Debug, PartialEq)]
enum Order {
    Wait,
    Go { x: u8, y: u8 },
    Guard(Span),
    Say(u8, String),
}

#[derive(Reflect, Debug, PartialEq)]
#[anno(validate = affordable)]
struct Machine {
    #[anno(flatten)]
    heat: Span,
    #[anno(range = 1..=100, default = 1, alias = "hp")]
    health: u8,
    #[anno(single_or_list, validate = |spans: &Vec<Span>| short(spans))]
    spans: Vec<Span>,
    #[anno(with = Seconds)]
    delay: Duration,
    #[anno(with = Vec<Seconds>)]
    laps: Vec<Duration>,
    #[anno(lenient)]
    active: bool,
    spare: Option<Span>,
    source: Option<Source>,
    orders: Vec<Order>,
    stock: BTreeMap<String, Span>,
    slots: BTreeMap<u8, u8>,
    tags: BTreeSet<String>,
    corner: [u8; 2],
    pair: (u8, String),
    shared: Rc<Span>,
    extra: Value,
}

fn affordable(machine: &Machine) -> Result<(), String> {
    let cost = machine.stock.values().map(|span| u64::from(span.high)).sum::<u64>() + machine.delay.as_secs();
    if cost + machine.slots.len() as u64 <= 100 { Ok(()) } else { Err("too dear".into()) }
}

fn machine() -> Machine {
    let text = r#"{
        "low": 1, "high": 5, "health": 50, "spans": [{"high": 1}, {"high": 2}], "delay": 1.5, "laps": [1, 2],
        "spare": {"low": 2, "high": 3}, "source": {"type": "electric", "drain": "2kW", "priority": 7},
        "orders": ["Wait", {"Go": {"x": 1, "y": 2}}, {"Guard": {"high": 9}}, {"Say": [1, "hi"]}],
        "stock": {"iron plate": {"high": 98}}, "slots": {"4": 40}, "tags": ["b", "a"], "corner": [1, 2],
        "pair": [1, "one"], "extra": {"list": [1], "inner": {"a": 1}}
    }"#;
    json::from_str(text).unwrap()
}

fn value(text: &str) -> Value {
    json::from_str(text).unwrap()
}

fn differences(changed: &Machine) -> Vec<String> {
    anno::diff(&machine(), changed).iter().map(|difference| difference.path().to_string()).collect()
}

fn first_problem(report: &Report) -> String {
    let problem = &report.problems()[0];
    format!("{}: {} {}", problem.path(), problem.message(), problem.suggestion().unwrap_or_default())
}

#[test]
fn get_reads_what_json_would_write() {
    for (path, expected) in [
        ("high", "5"),
        ("hp", "50"),
        ("spans[1].high", "2"),
        ("delay", "1.5"),
        ("laps[1]", "2"),
        ("spare", r#"{"low": 2, "high": 3}"#),
        ("source.type", r#""electric""#),
        ("source.drain", r#""2kW""#),
        ("orders[0]", r#""Wait""#),
        ("orders[1].Go", r#"{"x": 1, "y": 2}"#),
        ("orders[2].Guard.high", "9"),
        ("orders[3].Say[1]", r#""hi""#),
        (r#"stock["iron plate"].high"#, "98"),
        ("slots[4]", "40"),
        ("tags[0]", r#""a""#),
        ("pair[1]", r#""one""#),
        ("shared.low", "0"),
        ("extra.inner.a", "1"),
    ] {
        assert_eq!(dynamic::get::<Value>(&machine(), path), Ok(value(expected)), "{path}");
    }
}

#[test]
fn get_names_the_step_that_is_wrong() {
    for (path, expected) in [
        ("helth", "helth: `Machine` has no such field health"),
        ("spans[2].high", "spans[2]: there is no such item in this list of 2 items"),
        ("spans[-1]", "spans[-1]: there is no such item"),
        ("spans.high", "spans.high: a list has no named keys"),
        ("health.x", "health.x: a `u8` has no parts"),
        (r#"stock["iron plat"]"#, "there is no such entry iron plate"),
        ("orders[1].Guard", r#"orders[1].Guard: this is a "Go""#),
        ("spans[", "is not a path"),
        ("spare", "spare: expected an integer"),
    ] {
        let problem = first_problem(&dynamic::get::<u8>(&machine(), path).unwrap_err());
        assert!(problem.contains(expected), "{problem}");
    }
}

#[test]
fn set_changes_one_place() {
    for (path, new) in [
        ("low", "5"),
        ("health", "100"),
        ("spans[0].high", "7"),
        ("spans[2]", r#"{"low": 1, "high": 1}"#),
        ("delay", "0.25"),
        ("laps[0]", "9"),
        ("laps[2]", "3"),
        ("spare", "null"),
        ("source.priority", "1"),
        ("source", r#"{"type": "void"}"#),
        ("orders[1].Go.y", "9"),
        ("orders[2].Guard.low", "9"),
        ("orders[3].Say[0]", "9"),
        ("stock.wire", r#"{"low": 0, "high": 0}"#),
        ("slots[4]", "1"),
        ("corner[1]", "9"),
        ("pair[1]", r#""uno""#),
        ("shared.high", "9"),
        ("extra.list[1]", "true"),
        ("extra.inner.b", "2"),
    ] {
        let mut machine = machine();
        dynamic::set(&mut machine, path, &value(new)).unwrap();
        assert_eq!(dynamic::get::<Value>(&machine, path), Ok(value(new)), "{path}");
        assert_eq!(differences(&machine), [path]);
    }
}

#[test]
fn set_follows_the_fields_attributes() {
    let mut machine = machine();
    dynamic::set(&mut machine, "spans", &Span { low: 3, high: 4 }).unwrap();
    dynamic::set(&mut machine, "active", &1).unwrap();
    assert_eq!((machine.spans, machine.active), (vec![Span { low: 3, high: 4 }], true));
}

#[test]
fn a_refused_set_changes_nothing() {
    for (path, new, expected) in [
        ("health", "0", "health: "),
        ("health", "1.5", "health: expected an integer"),
        ("health", "null", "health: expected an integer"),
        ("helth", "1", "helth: `Machine` has no such field health"),
        ("low", "6", ": low is above high"),
        ("spans[0].low", "9", "spans[0]: low is above high"),
        ("spans[3]", "{}", "spans[3]: this would leave a hole"),
        ("spans", "[{}, {}, {}, {}]", "spans: too many"),
        ("delay", "-1", "delay: not a duration"),
        ("delay", "50", ": too dear"),
        ("laps[1]", "-1", "laps: not a duration"),
        ("spare.low", "4", "spare: low is above high"),
        ("source.type", r#""void""#, "source.type: the tag cannot change alone"),
        ("source.drain", r#""2kw""#, "source.drain: "),
        ("orders[2].Guard.low", "10", "orders[2].Guard: low is above high"),
        ("orders[1].Guard", "{}", r#"orders[1].Guard: this is a "Go""#),
        ("stock.wire", r#"{"high": 9}"#, ": too dear"),
        ("stock.wire.high", "0", "stock.wire: there is no such entry"),
        ("slots[5]", "0", ": too dear"),
        ("slots[300]", "0", "slots[300]: expected an integer"),
        ("tags[0]", r#""z""#, "tags[0]: single items cannot"),
        ("corner[2]", "0", "corner[2]: single items cannot"),
        ("pair[2]", "0", "pair[2]: "),
        ("shared.low", "1", "shared: low is above high"),
    ] {
        let mut changed = machine();
        let problem = first_problem(&dynamic::set(&mut changed, path, &value(new)).unwrap_err());
        assert!(problem.starts_with(expected), "{path}: {problem}");
        assert_eq!(changed, machine(), "{path}");
    }
}

#[test]
fn a_lists_validator_takes_back_an_added_item() {
    let mut machine = machine();
    dynamic::set(&mut machine, "spans[2]", &Span::default()).unwrap();
    assert!(dynamic::set(&mut machine, "spans[3]", &Span::default()).is_err());
    assert_eq!(machine.spans.len(), 3);
}

#[test]
fn a_shared_value_is_only_replaced_whole() {
    let mut machine = machine();
    let other_owner = machine.shared.clone();
    assert!(dynamic::set(&mut machine, "shared.high", &1).unwrap_err().to_string().contains("is shared"));
    dynamic::set(&mut machine, "shared", &Span { low: 0, high: 1 }).unwrap();
    assert_eq!((machine.shared.high, other_owner.high), (1, 0));
}

#[test]
fn clear_removes_entries_and_last_items() {
    let clear = |path: &str| {
        let (mut machine, path) = (machine(), path.parse::<Path>().unwrap());
        let path: Vec<_> = path.segments().collect();
        let is_ok =
            anno::__private::edit::edit(&mut machine, &path, 0, Change::Clear, &Options::new()).is_ok();
        (is_ok, differences(&machine))
    };
    for path in ["spare", "spans[1]", "slots[4]", "laps[1]", "extra.inner"] {
        assert_eq!(clear(path), (true, vec![path.into()]));
    }
    for (path, is_ok) in [("spans[5]", true), ("stock.wire", true), ("spans[0]", false), ("health", false)] {
        assert_eq!(clear(path), (is_ok, vec![]), "{path}");
    }
}

#[test]
fn patch_changes_only_what_it_names() {
    for (patch, expected) in [
        ("{}", &[][..]),
        (r#"{"low": 8, "high": 9}"#, &["low", "high"]),
        (r#"{"spare": {"high": 9}}"#, &["spare.high"]),
        (r#"{"spare": null, "source": null}"#, &["spare", "source"]),
        (r#"{"source": {"priority": 1}}"#, &["source.priority"]),
        (r#"{"source": {"priority": 1, "type": "electric"}}"#, &["source.priority"]),
        (r#"{"source": {"type": "burner", "high": 1}}"#, &["source"]),
        (r#"{"spans": {"high": 1}}"#, &["spans[1]"]),
        (
            r#"{"stock": {"iron plate": {"low": 1}, "wire": {}}}"#,
            &[r#"stock["iron plate"].low"#, "stock.wire"],
        ),
        (r#"{"slots": {"4": 1}, "delay": 1}"#, &["delay", "slots[4]"]),
        (r#"{"extra": {"inner": {"b": 1}}}"#, &["extra.inner.b"]),
    ] {
        let mut machine = machine();
        json::patch(&mut machine, patch).unwrap_or_else(|report| panic!("{patch}: {report}"));
        assert_eq!(differences(&machine), expected, "{patch}");
    }
}

#[test]
fn patch_merges_into_the_same_named_variant() {
    for (before, patch, after) in [
        (Order::Go { x: 1, y: 2 }, r#"{"Go": {"x": 5}}"#, Some(Order::Go { x: 5, y: 2 })),
        (Order::Go { x: 1, y: 2 }, r#""Wait""#, Some(Order::Wait)),
        (Order::Go { x: 1, y: 2 }, r#"{"Guard": {}}"#, Some(Order::Guard(Span::default()))),
        (
            Order::Guard(Span { low: 1, high: 4 }),
            r#"{"Guard": {"low": 2}}"#,
            Some(Order::Guard(Span { low: 2, high: 4 })),
        ),
        (Order::Guard(Span { low: 1, high: 4 }), r#"{"Guard": {"low": 5}}"#, None),
        (Order::Go { x: 1, y: 2 }, r#"{"Go": {"x": 5}, "Guard": {}}"#, None),
        (Order::Go { x: 1, y: 2 }, r#"{"Go": {"x": 5, "y": -1}}"#, None),
    ] {
        let (was, mut order) = (format!("{before:?}"), before);
        assert_eq!(json::patch(&mut order, patch).is_ok(), after.is_some(), "{patch}");
        assert_eq!(format!("{order:?}"), after.map_or(was, |after| format!("{after:?}")));
    }
}

#[test]
fn a_refused_patch_takes_back_all_of_its_changes() {
    let good = r#""health": 9, "delay": 0.5, "laps": [], "spare": null, "source": {"priority": 0}, "orders": [],
        "stock": {"wire": {}, "iron plate": {"low": 5}}, "extra": {"inner": {"a": 2}, "new": 1}"#;
    json::patch(&mut machine(), &format!("{{{good}}}")).unwrap();
    for (bad, expected) in [
        (r#""corner": [1]}"#, "corner"),
        (r#""low": 6}"#, ": low is above high"),
        (r#""slots": {"1": 1, "2": 2, "3": 3}}"#, ": too dear"),
        (r#""slots": {"1": 1, "1": 2}}"#, "slots"),
        (r#""activ": true}"#, "activ: "),
        (r#""hp": 8}"#, "h"),
        (r#""active": true} trailing"#, ": "),
        (r#""slots": {"1": 1"#, ""),
    ] {
        let mut changed = machine();
        let problem = first_problem(&json::patch(&mut changed, &format!("{{{good}, {bad}")).unwrap_err());
        assert!(problem.starts_with(expected), "{bad}: {problem}");
        assert_eq!(changed, machine(), "{bad}");
    }
}

#[test]
fn a_catalog_checks_and_links_new_references() {
    let items: Prototypes<u8> = json::from_str(r#"{"gear": 1, "wire": 2}"#).unwrap();
    let options = Options::new().catalog(Catalog::of(&items));
    let mut swaps = BTreeMap::<Ref<u8>, Ref<u8>>::new();
    let mut set = |key, name| {
        let mut name = anno::read::Token::Str(name);
        anno::__private::edit::edit(
            &mut swaps,
            &[anno::Segment::Name(key)],
            0,
            Change::Set(&mut name),
            &options,
        )
    };
    assert_eq!(set("gear", "wier").unwrap_err().problems()[0].suggestion(), Some("wire"));
    assert_eq!(set("gaer", "wire").unwrap_err().problems()[0].suggestion(), Some("gear"));
    set("gear", "wire").unwrap();
    assert_eq!(Vec::from_iter(swaps.values().map(|to| (to.is_linked(), items[to]))), [(true, 2)]);
}
