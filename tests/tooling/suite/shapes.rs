//! Overrides, `rest`, tags, numbered enums, lengths and tolerant fields, in each of the three tools.

use std::collections::BTreeMap;

use anno::mods::{Loader, Source};
use anno::{Prototypes, Ref, Reflect};
use serde_json::json;

use crate::{reference, schema};

#[derive(Reflect)]
#[anno(allow_unknown("sound"))]
pub struct Data {
    #[anno(len = ..=9)]
    tool: Prototypes<Tool>,
    fluid: Prototypes<u8>,
}

#[derive(Reflect)]
struct Item {
    #[anno(required, range = 1..=100)]
    stack: u8,
    label: Option<String>,
}

#[derive(Reflect)]
struct Tool {
    #[anno(flatten, default(stack = 1), range(stack = 1..=5), required(label), len(label = 5..=6))]
    item: Item,
    #[anno(required)]
    facing: Facing,
    #[anno(required, single_or_list, len = 2..=3)]
    orders: Vec<Order>,
    power: Option<Power>,
    burner: Option<Burner>,
    #[anno(truncate, range = 1..=5)]
    ticks: Option<u8>,
    #[anno(empty_is_none)]
    makes: Option<Product>,
    /// How well it does each job.
    #[anno(rest)]
    skills: BTreeMap<char, bool>,
}

#[derive(Reflect)]
#[anno(numbered)]
enum Facing {
    North,
    South = 6,
}

#[derive(Reflect)]
#[anno(tag = "act", content = "with")]
enum Order {
    Wait(u8),
    Follow(Option<bool>),
    Stop,
}

#[derive(Reflect)]
#[anno(tag = "type")]
enum Power {
    #[anno(default)]
    Burner(Burner),
    Void,
}

#[derive(Reflect)]
#[anno(tag = "type", positional)]
struct Burner {
    slots: u8,
}

#[derive(Reflect)]
#[anno(untagged)]
enum Product {
    Tool(Ref<Tool>),
    Fluid(Ref<u8>),
}

pub const SCRIPT: &str = "data.fluid.oil = 1
data.tool.drill = {
  label = 'drill', facing = 6, orders = {{act = 'Wait', with = 1}, {act = 'Stop'}},
  power = {slots = 2}, burner = {type = 'Burner', slots = 1}, ticks = 2.5, makes = 'oil', x = true,
}
";

pub fn loader() -> Loader<Data> {
    Loader::new().source(Source::embedded([
        ("info.json", r#"{"name": "base", "version": "1.0"}"#),
        ("data.lua", SCRIPT),
    ]))
}

#[test]
fn the_schema_gives_the_readers_verdict_on_every_small_change() {
    let pool = json!([null, true, 0, 0.5, 1, 5, 5.9, 6, -1, "", "x", "sixsix", "Burner", "Void", "Follow", "Stop", [], [1], {}, {"act": "Stop"}]);
    let seed = json!({"sound": 1, "tool": {"drill": {
        "label": "drill", "stack": 2, "facing": 6, "orders": [{"act": "Wait", "with": 1}, {"act": "Follow"}, {"act": "Stop"}],
        "power": {"type": "Burner", "slots": 2}, "burner": {"type": "Burner", "slots": 1}, "ticks": 2.5, "makes": "oil", "x": true,
    }}});
    let (validator, mut verdicts) = (schema::validator(Data::SHAPE), [0, 0]);
    for input in schema::mutations(&seed, pool.as_array().unwrap()) {
        let read = anno::json::from_str::<Data>(&input.to_string()).map(drop);
        verdicts[usize::from(read.is_ok())] += 1;
        assert_eq!(validator.is_valid(&input), read.is_ok(), "{input}: {read:?}");
    }
    assert!(verdicts.iter().all(|&count| count > 100), "{verdicts:?}");
}

#[test]
fn the_definitions_describe_each() {
    let definitions = anno::lua::definitions::of(Data::SHAPE);
    for expected in [
        "--- An integer from 1 to 5. Default: `1`.\n---@field stack? integer\n",
        "--- Must have 5 to 6 characters.\n---@field label string\n",
        "---@alias Facing\n---| 0 # North.\n---| 6 # South.\n",
        "---@class Order.Wait\n---@field act \"Wait\"\n--- An integer from 0 to 255.\n---@field with integer\n",
        "---@class Power.Burner\n---@field type? \"Burner\"\n",
        "---@class Burner\n---@field type? \"Burner\"\n",
        "A fraction is cut off, toward zero.\n---@field ticks? integer|number\n",
        "--- An empty string is the same as none.\n---@field makes? Product|\"\"\n",
        "---@field [string] boolean\n",
        "---@field sound? any\n",
    ] {
        assert!(definitions.contains(expected), "{expected}\nis not in\n{definitions}");
    }
}

#[test]
fn the_reference_describes_each_and_its_examples_load() {
    let page = loader().reference("game", Some(&loader().load().unwrap().data));
    reference::assert_links_lead_somewhere(&page);
    let text = reference::text_of(&page);
    for expected in [
        "Must have 2 to 3 items.",
        "Must have at most 9 prototypes.",
        "One of 0 (North), 6 (South).",
        "Without \"type\", it is \"Burner\".",
        "A fraction is cut off, toward zero.",
        "An empty string is the same as none.",
        "A name means the first of these kinds that has it.",
        "any other keyfrom string to boolean",
        "How well it does each job.",
        "These keys are allowed and ignored: \"sound\".",
    ] {
        assert!(text.contains(expected), "{expected}");
    }
    reference::assert_examples_add_something(&loader(), 2);
    assert_eq!(reference::invented_kinds::<Data>(), ["fluid", "tool"]);
}
