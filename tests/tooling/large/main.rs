//! The reference and the editor definitions of a game as large as Factorio, whose types `generate.rs` writes.
//! It needs `chromium` and `lua-language-server` on the `PATH`.

#[path = "../tools/chromium.rs"]
mod chromium;
#[path = "../tools/language_server.rs"]
mod language_server;

use std::fs;
use std::process::ExitCode;

use anno::mods::{Loader, Source, cli};
use anno::{Prototypes, Ref, Reflect};
use language_server::Workspace;
use serde_json::json;

include!(concat!(env!("OUT_DIR"), "/large.rs"));

#[derive(Reflect)]
enum Event {
    Built {
        #[anno(required)]
        entity: Ref<Entity>,
    },
}

struct Game;

#[anno::api]
impl Game {}

const SCRIPT: &str = r#"
for kind = 0, 249 do
  for number = 1, 20 do
    data.raw["kind-" .. kind][("thing-%d-%d"):format(kind, number)] = { order = "a", energy_required = number }
  end
end
data.raw["kind-7"]["thing-7-1"].target = "thing-249-20"
"#;

fn loader() -> Loader<Data> {
    let base =
        Source::embedded([("info.json", r#"{"name": "base", "version": "2.0.0"}"#), ("data.lua", SCRIPT)]);
    Loader::new().source(base).root("data.raw").runtime::<Event, Game>()
}

#[test]
fn the_language_server_reads_all_the_definitions_and_finds_mistakes() {
    let workspace = Workspace::new(loader());
    let sizes =
        fs::read_dir(workspace.0.path()).unwrap().map(|entry| entry.unwrap().metadata().unwrap().len());
    assert!(sizes.sum::<u64>() > 2_000_000, "the generated types are too small to show anything");
    workspace.assert_flags(include_str!("mistakes.lua"));
}

#[test]
fn the_reference_is_small_and_loads_prototypes_on_demand() {
    let folder = tempfile::tempdir().unwrap();
    assert_eq!(
        cli::run_with("large", loader(), ["docs", "--out", folder.path().to_str().unwrap()]),
        ExitCode::SUCCESS
    );
    let page = fs::read_to_string(folder.path().join("index.html")).unwrap();
    assert!(page.len() < 5_000_000, "{}", page.len());
    assert_eq!((page.matches("](").count(), page.matches("About Entity 39,").count()), (0, 1));
    fs::remove_file(folder.path().join("prototypes/3.js")).unwrap();

    let expected = json!({
        "scriptsAtStart": [],
        "parents": ["20 fields from Crafter", "8 fields from Owned", "20 fields from Sturdy", "40 fields from Entity",
            "9 fields from Prototyperequired: order"],
        "inherited": 97,
        "afterDocLink": ["Part249"],
        "afterFamilyLink": ["Entity"],
        "kindsOfTheFamily": 200,
        "index": ["entity_0", "entity_1", "entity_2"],
        "found": "kind-7.thing-7-1",
        "afterSearch": ["prototype.kind-7.thing-7-1"],
        "afterReference": ["prototype.kind-249.thing-249-20"],
        "referrers": ["thing-7-1"],
        "scripts": ["prototypes/7.js", "prototypes/249.js"],
        "withoutItsScript": ["missing"],
        "saysWhy": true,
        "errors": [],
    });
    for width in [chromium::DESKTOP, chromium::PHONE] {
        chromium::assert_seen(
            &chromium::visit(folder.path(), include_str!("visit.js"), width, false),
            &expected,
        );
    }
}
