//! A flattened enum in each of the three tools.

use anno::mods::{Loader, Source};
use anno::{Prototypes, Reflect};
use serde_json::json;

use crate::{reference, schema};

#[derive(Reflect)]
struct Data {
    body: Prototypes<Body>,
}

#[derive(Reflect)]
struct Body {
    mass: u8,
    #[anno(flatten)]
    outline: Outline,
    #[anno(flatten)]
    touch: Touch,
}

#[derive(Reflect)]
#[anno(tag = "form")]
enum Outline {
    Point,
    Circle {
        /// In tiles.
        #[anno(required)]
        radius: u8,
    },
}

#[derive(Reflect)]
#[anno(tag = "act", content = "with")]
enum Touch {
    #[anno(default)]
    Nothing,
    Hurt(u8),
}

#[test]
fn the_schema_gives_the_readers_verdict_on_every_small_change() {
    let pool = json!([null, 1, -1, "Point", "Circle", "Hurt", "Nothing", [], {}]);
    let seed = json!({"body": {"a": {"mass": 1, "form": "Circle", "radius": 2, "act": "Hurt", "with": 3}, "b": {"form": "Point"}}});
    let (validator, mut verdicts) = (schema::validator(Data::SHAPE), [0, 0]);
    for input in schema::mutations(&seed, pool.as_array().unwrap()) {
        let read = anno::json::from_str::<Data>(&input.to_string()).map(drop);
        verdicts[usize::from(read.is_ok())] += 1;
        assert_eq!(validator.is_valid(&input), read.is_ok(), "{input}: {read:?}");
    }
    assert!(verdicts.iter().all(|&count| count > 5), "{verdicts:?}");
}

#[test]
fn the_definitions_and_the_reference_have_the_keys_of_each_variant() {
    let definitions = anno::lua::definitions::of(Data::SHAPE);
    let (_, class) = definitions.split_once("---@class Body.Circle.Hurt\n").expect(&definitions);
    let fields: Vec<_> = class
        .lines()
        .take_while(|line| !line.is_empty())
        .filter_map(|line| line.strip_prefix("---@field "))
        .collect();
    assert_eq!(
        fields,
        ["mass? integer", "form \"Circle\"", "radius integer", "act \"Hurt\"", "with integer"]
    );

    let base = Source::embedded([
        ("info.json", r#"{"name": "base", "version": "1.0"}"#),
        ("data.lua", "data.body.ball = {form = 'Circle', radius = 2}"),
    ]);
    let loader = Loader::<Data>::new().source(base);
    let page = loader.reference("game", Some(&loader.load().unwrap().data));
    reference::assert_links_lead_somewhere(&page);
    assert!(page.contains("data-title=\"body.Circle.Hurt.radius\""));
    reference::assert_examples_add_something(&loader, 1);
}
