//! The reference, used as a modder would.

use serde_json::json;

use crate::chromium::{DESKTOP, PHONE, assert_seen, visit};
use crate::zoo;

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
            "referrers": ["wing.cage.barn"],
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
