//! An existing game's scripts and files, unchanged, through the mod loader.

use std::collections::BTreeMap;

use anno::mods::{Content, Description, Loader, Source};
use anno::{Prototypes, Ref, Reflect, Value, checksum};
use anno_tests::{corpus, freedroid};

const PRELUDE: &str = "
function _(text) return text end
for kind, key in pairs{item = 'id', droid = 'name', bullet = 'name', blast = 'name', addon = 'name'} do
  local function add(prototype) data[kind][prototype[key]] = prototype end
  _G[kind] = add
  _G[kind .. '_list'] = function(list) for _, prototype in ipairs(list) do add(prototype) end end
end";

fn loader() -> Loader<freedroid::Data> {
    let base = Source::embedded([
        ("info.json", r#"{"name": "base", "version": "1.0"}"#),
        ("data.lua", "for kind in pairs(data) do require(kind .. '_specs') end"),
    ]);
    Loader::new().source(base).library(corpus().join("freedroid")).prelude(PRELUDE).deny_warnings(true)
}

#[test]
#[ignore = "needs ANNO_CORPUS"]
fn freedroid_loads_as_it_does_in_bare_lua() {
    let (loaded, bare) = (loader().load().unwrap().data, freedroid::load(&corpus()).unwrap());
    assert_eq!((loaded.item.len(), loaded.droid.len()), (183, 47));
    assert_eq!(anno::diff(&loaded, &bare), []);
    assert_eq!(checksum::of(&loaded), checksum::of(&bare));
}

#[test]
#[ignore = "needs ANNO_CORPUS"]
fn removing_freedroids_bullets_points_at_each_line_that_names_one() {
    let remover = Source::embedded([
        ("info.json", r#"{"name": "peace", "version": "1.0"}"#),
        ("data.lua", "for name in pairs(data.bullet) do data.bullet[name] = nil end"),
    ]);
    let report = loader().source(remover).load().unwrap_err();
    assert_eq!(report.error_count(), 28);

    let items = std::fs::read_to_string(corpus().join("freedroid/item_specs.lua")).unwrap();
    let lines: Vec<_> = items.lines().collect();
    for error in &report {
        let (position, bullet) =
            (error.location().unwrap().position().unwrap(), error.message().split('"').nth(1).unwrap());
        let field: String = lines[position.line - 1].chars().skip(position.column - 1).collect();
        assert!(field.starts_with("type") && field.contains(bullet), "{field}");
        assert!(error.related().any(|(label, _)| label.starts_with("mod `peace` removed")));
    }
}

#[test]
#[ignore = "needs ANNO_CORPUS"]
fn cataclysms_monsters_load_as_a_mod_with_their_templates() {
    #[derive(Reflect)]
    struct Monster {
        hp: f64,
        speed: f64,
        flags: Vec<String>,
        material: Vec<Ref<Material>>,
        #[anno(rest)]
        others: BTreeMap<String, Value>,
    }
    #[derive(Reflect)]
    #[anno(allow_unknown)]
    struct Material {}
    #[derive(Reflect)]
    #[anno(allow_unknown("behavior"))]
    struct Data {
        #[anno(rename = "MONSTER")]
        monster: Prototypes<Monster>,
        material: Prototypes<Material>,
    }

    let loaded = Loader::<Data>::new()
        .source(Source::path(corpus().join("cataclysm")).described(Description::new("dda")))
        .content(Content::new(["**/*.json"]).name_key("id").parent_key("copy-from").modifiers(true))
        .load()
        .unwrap();
    let monsters = &loaded.data.monster;
    let sum =
        |field: fn(&Monster) -> f64| (monsters.values().map(field).sum::<f64>() * 1000.0).round() / 1000.0;
    assert_eq!((monsters.len(), sum(|it| it.hp), sum(|it| it.speed)), (567, 71_026.1, 60_813.875));
    assert_eq!(sum(|it| it.flags.len() as f64), 4841.0);

    for (modifier, field) in [("proportional", "volume"), ("proportional", "weigth"), ("delete", "upgrades")]
    {
        let start = format!("`{modifier}` cannot change `{field}`");
        let warning = loaded.warnings.iter().find(|warning| warning.message().starts_with(&start)).unwrap();
        let location = warning.location().unwrap();
        let text = std::fs::read_to_string(location.file()).unwrap();
        assert!(text.lines().nth(location.position().unwrap().line - 1).unwrap().contains(field));
    }
}
