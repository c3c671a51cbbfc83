//! The reference, used as a modder would.

use serde_json::json;

use crate::chromium::{DESKTOP, PHONE, assert_seen, visit};
use crate::{factory, play, zoo};

#[test]
#[ignore = "needs chromium on PATH"]
fn a_modder_can_browse_and_search_on_a_desktop_and_on_a_phone() {
    let folder = tempfile::Builder::new().prefix("Zoë's docs ").tempdir().unwrap();
    let page = zoo::loader().reference("<b>Zoo</b>", Some(&zoo::loader().load().unwrap().data));
    std::fs::write(folder.path().join("index.html"), page).unwrap();
    for (width, is_dark, background) in
        [(DESKTOP, false, "rgb(255, 255, 255)"), (PHONE, true, "rgb(22, 24, 29)")]
    {
        let mut expected = json!({
            "background": background,
            "title": "<b>Zoo</b> modding reference",
            "atStart": ["overview"],
            "isMenuOpenAtStart": width == DESKTOP,
            "isSkipLinkHidden": true,
            "afterSkipLink": ["overview", ""],
            "hasLongMenu": true,
            "afterKindLink": ["kind.animal"],
            "isMenuOpenAfterLink": width == DESKTOP,
            "afterTypeLink": ["Heater"],
            "startsAtTheTop": true,
            "afterBack": ["kind.animal"],
            "isPlaceKept": true,
            "parents": ["2 fields from Living"],
            "inherited": ["health", "luck"],
            "afterInheritedLink": ["Living"],
            "lit": "Living.health",
            "isLitInView": true,
            "nestedExample": ["data.wing = data.wing or {}", "data.wing.cage = data.wing.cage or {}"],
            "strings": ["\"my-cage\""],
            "afterNestedPrototype": ["prototype.wing~2ecage.barn"],
            "afterReference": ["prototype.treat.apple"],
            "referrers": ["barn"],
            "oddName": "</code>\"\n ",
            "afterStaleLink": ["missing"],
            "staleText": true,
            "offered": "Gait",
        });
        let searches = json!({
            "byName": "Living.health",
            "byRank": ["Color", "animal.colors", "Color_2"],
            "byWords": "treat.favourite_of",
            "byHeir": ["Living.luck"],
            "byPlural": ["animal", "Heater", "food.energy"],
            "byDocs": ["Heater.electric"],
            "byPhrase": ["Living.health"],
            "byPrototype": ["animal.yak"],
            "byGuide": ["Load order and dependencies", "Getting started: your first mod", "Load order and dependencies"],
            "byMarkup": ["odd kind</a>.a \"key\" <b>."],
            "byScript": ["food.hay", "food.hay", "animal", "animal.yak", "defines.layer[\"all of them\"]"],
            "byVariant": ["Gait \"Walk\"", "Size (Form 3)", "Size (Form 3).min"],
            "focusAfterEnter": ["prototype.animal.eel", "prototype.animal.eel"],
            "selectedBySlash": ["search", 0, 3],
            "afterContentsLink": "#guide.add",
            "byNothing": [],
            "afterEnter": ["Color_2"],
            "afterEscape": true,
            "tooWide": [],
            "coveredCode": [],
            "eachExampleHasAButton": true,
            "foreignElements": 0,
            "requests": 0,
            "errors": [],
        });
        expected.as_object_mut().unwrap().extend(searches.as_object().unwrap().clone());
        assert_seen(&visit(folder.path(), include_str!("visit.js"), width, is_dark), &expected);
    }
}

#[test]
#[ignore = "needs chromium on PATH"]
fn a_reload_keeps_the_readers_place() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("index.html"), zoo::loader().reference("Zoo", None)).unwrap();
    for place in ["kind.animal", "kind.animal.diet"] {
        let script = include_str!("reload.js").replace("PLACE", place);
        let expected = json!({"shown": ["kind.animal"], "top": 700, "isUnfolded": false, "errors": []});
        assert_seen(&visit(folder.path(), &script, DESKTOP, false), &expected);
    }
}

#[test]
#[ignore = "needs chromium on PATH"]
fn search_takes_what_a_control_script_writes() {
    let (folder, loader) =
        (tempfile::tempdir().unwrap(), factory::loader().runtime::<play::Event, play::Game>());
    std::fs::write(
        folder.path().join("index.html"),
        loader.reference("game", Some(&loader.load().unwrap().data)),
    )
    .unwrap();
    let expected = json!({
        "data.item[\"iron-plate\"]": "item.iron-plate",
        "\"tick\"": "event \"tick\"",
        "script.on_event('crafted',": "event \"crafted\"",
        "script.on_event": "script.on_event",
        "game.insert(": "game.insert",
    });
    let script = format!(
        "seen.found = {{}}; for (const query in {expected}) seen.found[query] = searchFor(query)[0];"
    );
    assert_seen(&visit(folder.path(), &script, DESKTOP, false)["found"], &expected);
}
