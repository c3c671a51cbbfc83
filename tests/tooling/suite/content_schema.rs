//! The schema of content files, beside what the loader takes.

use std::fs;

use anno::mods::Source;
use serde_json::{Value, json};

use crate::factory;
use crate::language_server::Workspace;

#[test]
fn the_schema_gives_the_loaders_verdict_on_each_form_of_file() {
    let workspace = Workspace::new(factory::loader());
    let read =
        |name| serde_json::from_slice::<Value>(&fs::read(workspace.0.path().join(name)).unwrap()).unwrap();
    let association = &read(".vscode/settings.json")["json.schemas"][0];
    assert_eq!(association["fileMatch"][0], "**/content/**/*.json");
    let schema = read(association["url"].as_str().unwrap());
    assert!(jsonschema::meta::is_valid(&schema));
    let validator = jsonschema::validator_for(&schema).unwrap();

    let sample = include_str!("../../../examples/factory/mods/overclock/content/recipes.json")
        .replace("\"item\": \"press\"", "\"item\": \"gear\"");
    for (file, is_good) in [
        (serde_json::from_str(&sample).unwrap(), true),
        (
            json!({"$schema": "x", "//": "a", "item": {"//": "b", "nut": {"//": 1, "stack_size": 5}}, "recipe": {"plastic": null}}),
            true,
        ),
        (json!({"type": "item", "name": ["nut", "bolt"]}), true),
        (json!({"item": [{"name": "nut"}]}), true),
        (json!({"recipe": {"slow": {"parent": "gear", "relative": {"seconds": 1}}}}), true),
        (json!({"recipe": {"half": {"abstract": true, "seconds": 2}}}), true),
        (json!([]), true),
        (json!({"recipe": {"half": {"seconds": 2}}}), false),
        (json!({"item": {"nut": {"stack_size": "many"}}}), false),
        (json!({"item": {"nut": {"stack_size": 0}}}), false),
        (json!({"item": {"nut": {"stak_size": 1}}}), false),
        (json!({"item": {"nut": {"parent": 1}}}), false),
        (json!({"item": {"nut": {"parent": "gear", "icon": {"width": 1}}}}), false),
        (json!({"iten": {"nut": {}}}), false),
        (json!([{"type": "iten", "name": "nut"}]), false),
        (json!([{"type": "item", "name": "nut", "seconds": 1}]), false),
        (json!([{"name": "nut"}]), false),
        (json!({"type": "fluid", "name": "ink", "color": [255, 0, 0]}), false),
        (json!("item"), false),
    ] {
        let files = [("info.json", json!({"name": "m", "version": "1.0"})), ("content/a.json", file.clone())];
        let source = Source::embedded(files.map(|(name, value)| (name, value.to_string())));
        let loads = factory::loader().source(source).deny_warnings(true).load().is_ok();
        assert_eq!((validator.is_valid(&file), loads), (is_good, is_good), "{file}");
    }
}
