//! The reference as text: its examples, links and escaping.

use std::collections::{BTreeMap, BTreeSet};

use anno::mods::{Loader, Source};
use anno::{Reflect, checksum};
use anno_tests::{cataclysm, corpus, freedroid};

use crate::{factory, zoo};

/// What stands between each `start` and the next `end`.
fn between<'a>(page: &'a str, start: &'a str, end: &'a str) -> impl Iterator<Item = &'a str> {
    page.split(start).skip(1).map(move |rest| rest.split_once(end).unwrap().0)
}

pub fn text_of(html: &str) -> String {
    let text: String =
        html.split('<').map(|part| part.split_once('>').map_or(part, |(_, text)| text)).collect();
    text.replace("&lt;", "<").replace("&gt;", ">").replace("&quot;", "\"").replace("&amp;", "&")
}

fn examples(page: &str) -> BTreeMap<String, String> {
    let found = between(page, "<pre class=\"example\" id=\"", "</pre>")
        .map(|it| it.split_once(":example\">").unwrap());
    found.map(|(id, html)| (id.into(), text_of(html))).collect()
}

pub fn kind_examples(page: &str) -> BTreeMap<String, String> {
    examples(page).into_iter().filter(|(id, _)| id.starts_with("kind.")).collect()
}

fn as_mod(script: &str) -> Source {
    Source::embedded([
        ("info.json", r#"{"name": "zzz", "version": "1.0"}"#.to_owned()),
        ("data.lua", script.into()),
    ])
}

/// Each example from the data must load, and give the very prototype that it came from.
pub fn assert_examples_change_nothing<T: Reflect + Send>(loader: &Loader<T>, kinds: usize) {
    let data = loader.load().unwrap().data;
    let scripts = kind_examples(&loader.reference("game", Some(&data)));
    assert_eq!(scripts.len(), kinds);
    for script in scripts.values() {
        let loaded = loader.clone().source(as_mod(script)).deny_warnings(true).load().unwrap();
        assert_eq!(anno::diff(&data, &loaded.data), [], "{script}");
    }
}

/// Gives the kinds that have a made-up example, each of which loads with no other mod.
pub fn invented_kinds<T: Reflect + Send>() -> Vec<String> {
    let loader = Loader::<T>::new().deny_warnings(true);
    let (scripts, empty) = (kind_examples(&loader.reference("game", None)), loader.load().unwrap().data);
    for script in scripts.values() {
        let loaded = loader
            .clone()
            .source(as_mod(script))
            .load()
            .unwrap_or_else(|report| panic!("{script}\n{report}"));
        assert_ne!(anno::diff(&empty, &loaded.data), [], "{script}");
    }
    scripts.into_keys().map(|id| id["kind.".len()..].into()).collect()
}

pub fn assert_links_lead_somewhere(page: &str) {
    let ids: Vec<_> = between(page, " id=\"", "\"").collect();
    let distinct = BTreeSet::from_iter(ids.iter().copied());
    assert_eq!(distinct.len(), ids.len(), "an id is repeated");
    for link in between(page.split("<script>").next().unwrap(), " href=\"", "\"") {
        assert!(link.strip_prefix('#').is_some_and(|id| distinct.contains(id)), "{link}");
    }
}

fn zoo_page() -> String {
    zoo::loader().reference("<b>Zoo</b>", Some(&zoo::loader().load().unwrap().data))
}

#[test]
fn examples_from_the_data_load() {
    assert_examples_change_nothing(&factory::loader(), 5);
    assert_examples_change_nothing(&zoo::loader(), 8);
}

#[test]
fn made_up_examples_load_or_are_left_out() {
    assert_eq!(invented_kinds::<factory::Data>(), ["fluid", "item", "machine", "recipe", "recipe_category"]);
    let all_but_trick = ["animal", "food", "odd~20kind~3c~2fa~3e", "price", "sound", "treat", "wing~2ecage"];
    assert_eq!(invented_kinds::<zoo::Data>(), all_but_trick);
}

#[test]
fn a_types_example_loads_in_a_field_of_that_type() {
    for page in [zoo_page(), zoo::loader().reference("zoo", None)] {
        let examples = examples(&page);
        let fields = [
            ("gait", "Gait"),
            ("colors", "Color"),
            ("heater", "Heater"),
            ("size", "Size"),
            ("twin", "Color_2"),
        ];
        let script =
            fields.map(|(field, ty)| format!("data.animal.yak.{field} = {}", examples[ty])).join("\n");
        let before = checksum::of(&zoo::loader().load().unwrap().data);
        let after = zoo::loader().source(as_mod(&(script + "\ndata.keepers = 9"))).load().unwrap();
        assert_ne!(checksum::of(&after.data), before);
    }
}

#[test]
fn each_field_says_what_a_modder_needs() {
    let page = zoo_page();
    assert_links_lead_somewhere(&page);
    for (field, phrases) in [
        (
            "kind.animal.health",
            &["integer", "default 10", "Hit points.", "from 1 to 99", "Also read as \"hp\""][..],
        ),
        ("kind.animal.diet", &["food / treat name or list of food / treat name", "required"]),
        ("kind.animal.colors", &["Color or list of Color", "not in checksum"]),
        ("kind.animal.luck", &["optional", "a number from 0.0 to 1.0"]),
        ("kind.animal.slots", &["may have holes"]),
        ("kind.animal.reach", &["default math.huge"]),
        ("kind.animal.layers", &["\"WATER\" (2)"]),
        ("kind.trick.word", &["The game checks this value further."]),
        ("Heater.electric.drain", &["Watts", "such as \"125kW\""]),
        ("OldStyle.mass", &["any letter case"]),
    ] {
        let start = format!(" id=\"{field}\"");
        let text = text_of(between(&page, &start, "</div>").next().unwrap());
        assert!(phrases.iter().all(|phrase| text.contains(phrase)), "{field}: {text}");
    }
}

#[test]
fn docs_names_and_values_stay_text() {
    let page = zoo_page();
    assert_eq!(
        (page.matches("<script").count(), page.matches("<img").count(), page.matches("<b>").count()),
        (1, 0, 0)
    );
    assert_eq!(page.matches("<article").count(), page.matches("</article>").count());
    assert!(text_of(&page).contains(r#"<script>document.title = "injected"</script> &"#));
}

#[test]
#[ignore = "needs ANNO_CORPUS"]
fn real_games_have_references_whose_examples_load() {
    /// A loader whose one mod builds `data`.
    fn check<T: Reflect + Send>(data: T, kinds: usize) {
        let json = anno::json::to_string(&data).unwrap();
        let loader = Loader::<T>::new().setup(move |lua| {
            lua.globals()
                .set("data", anno::lua::to_value(lua, &anno::json::from_str::<T>(&json).unwrap()).unwrap())
        });
        assert_examples_change_nothing(&loader, kinds);
        assert_links_lead_somewhere(&loader.reference("game", Some(&data)));
        assert_eq!(invented_kinds::<T>().len(), kinds);
    }
    check::<freedroid::Data>(freedroid::load(&corpus()).unwrap(), 5);
    check::<cataclysm::Data>(cataclysm::load(&corpus()).unwrap(), 3);
}

#[test]
fn any_type_can_be_the_root_even_one_that_only_holds_itself() {
    #[derive(Reflect)]
    #[anno(transparent)]
    struct Loop(Option<Box<Loop>>);

    #[derive(Reflect)]
    #[anno(untagged)]
    enum Knot {
        Again(Box<Knot>),
    }

    #[derive(Reflect)]
    struct Nest {
        kinds: anno::Prototypes<Knot>,
        by_loop: BTreeMap<u8, Loop>,
        inner: Option<Box<Nest>>,
    }

    fn check<T: Reflect + Send>() {
        let loader = Loader::<T>::new();
        assert_links_lead_somewhere(&loader.reference("game", None));
        anno::lua::mlua::Lua::new().load(loader.definitions()).exec().unwrap();
        assert!(jsonschema::meta::is_valid(&serde_json::from_str(&anno::json::schema(T::SHAPE)).unwrap()));
    }
    check::<Loop>();
    check::<Knot>();
    check::<Nest>();
    check::<()>();
    check::<anno::Prototypes<zoo::Animal>>();
    check::<Vec<cataclysm::Object>>();
}
