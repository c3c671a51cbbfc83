//! The reference as text: its examples, links and escaping.

use std::collections::{BTreeMap, BTreeSet};

use anno::mods::{AssetPath, Loader, Source};
use anno::{Prototypes, Reflect};
use anno_tests::{cataclysm, corpus, freedroid};

use crate::{factory, play, shapes, zoo};

/// What stands between each `start` and the next `end`.
pub fn between<'a>(page: &'a str, start: &'a str, end: &'a str) -> impl Iterator<Item = &'a str> {
    page.split(start).skip(1).map(move |rest| rest.split_once(end).unwrap().0)
}

pub fn text_of(html: &str) -> String {
    let text: String =
        html.split('<').map(|part| part.split_once('>').map_or(part, |(_, text)| text)).collect();
    text.replace("&lt;", "<").replace("&gt;", ">").replace("&quot;", "\"").replace("&amp;", "&")
}

/// The script of each example that is a `data.lua`, by the id of its place.
pub fn data_examples(page: &str) -> BTreeMap<String, String> {
    let found = between(page, "<figcaption>data.lua</figcaption><pre class=\"example\" id=\"", "</pre>");
    found
        .map(|it| it.split_once(":example\">").unwrap())
        .map(|(id, html)| (id.into(), text_of(html)))
        .collect()
}

fn kinds_among(examples: &BTreeMap<String, String>) -> Vec<String> {
    examples.keys().filter_map(|id| Some(id.strip_prefix("kind.")?.into())).collect()
}

fn as_mod(script: &str) -> Source {
    Source::embedded([
        ("info.json", r#"{"name": "zzz", "version": "1.0"}"#.to_owned()),
        ("data.lua", script.into()),
    ])
}

/// Each example, pasted into a mod of its own, must load, add a prototype and change none.
fn assert_each_adds<T: Reflect + Send>(loader: &Loader<T>, before: &T, examples: &BTreeMap<String, String>) {
    for script in examples.values() {
        let loaded = loader.clone().source(as_mod(script)).deny_warnings(true).load();
        let differences =
            anno::diff(before, &loaded.unwrap_or_else(|report| panic!("{script}\n{report}")).data);
        let are_additions = differences.iter().all(|it| it.to_string().contains(": (absent) -> "));
        assert!(!differences.is_empty() && are_additions, "{script}\n{differences:?}");
    }
}

/// Gives the id of each example's place.
pub fn assert_examples_add_something<T: Reflect + Send>(loader: &Loader<T>, kinds: usize) -> Vec<String> {
    let data = loader.load().unwrap().data;
    let examples = data_examples(&loader.reference("game", Some(&data)));
    assert_eq!(kinds_among(&examples).len(), kinds, "{:?}", examples.keys());
    assert_each_adds(loader, &data, &examples);
    examples.into_keys().collect()
}

/// Gives the kinds that have a made-up example. Every example loads with no other mod.
pub fn invented_kinds<T: Reflect + Send>() -> Vec<String> {
    let loader = Loader::<T>::new();
    let examples = data_examples(&loader.reference("game", None));
    assert_each_adds(&loader, &loader.load().unwrap().data, &examples);
    kinds_among(&examples)
}

pub fn assert_links_lead_somewhere(page: &str) {
    let ids: Vec<_> = between(page, " id=\"", "\"").collect();
    let distinct = BTreeSet::from_iter(ids.iter().copied());
    assert_eq!(distinct.len(), ids.len(), "an id is repeated");
    // The pages of the prototypes are strings in the script.
    let prototypes = BTreeSet::from_iter(between(page, "\n\"prototype.", "\""));
    let is_there = |id: &str| {
        distinct.contains(id) || id.strip_prefix("prototype.").is_some_and(|it| prototypes.contains(it))
    };
    let in_the_page = between(page.split("<script>").next().unwrap(), " href=\"", "\"");
    for link in in_the_page.chain(between(page, " href=\\\"", "\\\"")) {
        assert!(link.strip_prefix('#').is_some_and(is_there), "{link}");
    }
}

fn zoo_page() -> String {
    zoo::loader().reference("<b>Zoo</b>", Some(&zoo::loader().load().unwrap().data))
}

#[test]
fn examples_from_the_data_load() {
    let places = assert_examples_add_something(&factory::loader(), 5);
    for place in
        ["guide.add", "guide.change", "Sprite", "Sprite4Way", "Collision", "Stack", "Watts", "Intensity"]
    {
        assert!(places.iter().any(|it| it == place), "{place} is not among {places:?}");
    }
    let places = assert_examples_add_something(&zoo::loader(), 8);
    for place in ["Gait", "Color", "Color_2", "Heater", "Size", "Notes", "Level"] {
        assert!(places.iter().any(|it| it == place), "{place} is not among {places:?}");
    }
}

#[test]
fn made_up_examples_load_or_are_left_out() {
    assert_eq!(invented_kinds::<factory::Data>(), ["fluid", "item", "machine", "recipe", "recipe_category"]);
    let all_but_trick = ["animal", "food", "odd~20kind~3c~2fa~3e", "price", "sound", "treat", "wing~2ecage"];
    assert_eq!(invented_kinds::<zoo::Data>(), all_but_trick);
}

#[test]
fn an_example_that_a_rule_a_limit_or_a_missing_file_would_refuse_is_left_out() {
    #[derive(Reflect)]
    struct Flag {
        #[anno(required)]
        picture: AssetPath,
    }

    #[derive(Reflect)]
    struct Data {
        #[anno(len = ..=1)]
        king: Prototypes<u8>,
        price: Prototypes<u8>,
        coin: Prototypes<u8>,
        flag: Prototypes<Flag>,
    }

    let loader = |script: &str| {
        let info = r#"{"name": "base", "version": "1.0"}"#;
        let base = Source::embedded([
            ("info.json", info.to_owned()),
            ("data.lua", script.into()),
            ("a.png", String::new()),
        ]);
        Loader::<Data>::new().source(base).rule(|data, findings| {
            for name in data.price.names().filter(|name| data.coin.get(name).is_none()) {
                findings.error(["price", name], "it has no coin");
            }
        })
    };
    assert_eq!(assert_examples_add_something(&loader("data.king.a = 1"), 1), ["guide.add", "kind.coin"]);
    let places = assert_examples_add_something(&loader("data.flag.a = {picture = '__base__/a.png'}"), 3);
    assert_eq!(places, ["AssetPath", "guide.add", "kind.coin", "kind.flag", "kind.king"]);
}

#[test]
fn a_long_example_loses_optional_fields_and_a_made_up_one_has_its_own_name() {
    #[derive(Default, Reflect)]
    struct Look {
        #[anno(required)]
        file: String,
        frames: Vec<u32>,
    }

    #[derive(Reflect)]
    struct Tower {
        r#type: String,
        name: String,
        #[anno(required)]
        look: Look,
        height: u8,
    }

    #[derive(Reflect)]
    struct Data {
        tower: Prototypes<Tower>,
    }

    let script = "local frames = {} for i = 1, 999 do frames[i] = i end \
                  data.tower.tall = {look = {file = 'a.png', frames = frames}, height = 9}";
    let base = [("info.json", r#"{"name": "base", "version": "1.0"}"#), ("data.lua", script)];
    let loader = Loader::<Data>::new().source(Source::embedded(base));
    assert_examples_add_something(&loader, 1);
    let examples = data_examples(&loader.reference("game", Some(&loader.load().unwrap().data)));
    assert_eq!(
        examples["kind.tower"],
        r#"data.tower["my-tower"] = { look = { file = "a.png" }, height = 9 }"#
    );
    assert!(examples["Look"].starts_with("local look = { file = \"a.png\" }"), "{}", examples["Look"]);

    let made_up = &data_examples(&Loader::<Data>::new().reference("game", None))["kind.tower"];
    assert!(made_up.contains(r#"type = "tower""#) && made_up.contains(r#"name = "my-tower""#), "{made_up}");
}

#[test]
fn an_example_takes_no_name_that_is_there() {
    let taken = zoo::with_script(
        zoo::loader(),
        "pasted",
        "1.0",
        "data.price['my-price'] = 1 data.food['My-Food'] = {}",
    );
    assert_examples_add_something(&taken, 8);
}

#[test]
fn an_example_needs_none_but_the_base_mods() {
    let script = "data.recipe_category.extra = {} data.fluid.extra = {} data.item.extra = {stack_size = 3}
        for _, recipe in pairs(data.recipe) do recipe.category, recipe.results = 'extra', {item = 'extra'} end
        for _, machine in pairs(data.machine) do machine.recipe_categories = {'extra'} end
        data.item['my-item'] = {}";
    let loader = factory::loader().source(as_mod(script));
    let examples = data_examples(&loader.reference("game", Some(&loader.load().unwrap().data)));
    assert_eq!(kinds_among(&examples).len(), 5);
    assert!(examples["kind.item"].contains("my-item-2"));
    assert_each_adds(&factory::loader(), &factory::loader().load().unwrap().data, &examples);
}

/// The HTML of a prototype's page.
fn prototype_page(page: &str, id: &str) -> String {
    serde_json::from_str(between(page, &format!("\n\"prototype.{id}\": "), ",\n").next().unwrap()).unwrap()
}

#[track_caller]
pub fn assert_says(html: &str, phrases: &[&str]) {
    let text = text_of(html);
    phrases.iter().for_each(|phrase| assert!(text.contains(phrase), "no {phrase:?} in:\n{text}"));
}

#[test]
fn a_prototype_has_its_values_and_its_mod() {
    let script = "data.animal.cow = {diet = 'APPLE'} data.animal.yak.hp = 30
        data.animal.hare.old_style = {mass = 1, notes = {skipped = print}}";
    let loader = zoo::with_script(zoo::loader().first(["base"]), "farm", "2.1.0", script);
    let page = loader.reference("zoo", Some(&loader.load().unwrap().data));
    assert_links_lead_somewhere(&page);
    for (id, phrases) in [
        ("animal.cow", &["added by the mod farm", "{ diet = \"APPLE\" }", "diet = { \"apple\" }"][..]),
        ("animal.yak", &["added by the mod base", "hp = 30", "health = 30", "gait = \"stroll\""]),
        ("animal.hare", &["data.animal.hare is as", "{ diet = \"hay\""]),
        ("treat.apple", &["{ type = \"treat\", name = \"apple\", energy = 3,"]),
        ("wing~2ecage.barn", &["added by the mod base", "data.wing.cage.barn is as"]),
    ] {
        assert_says(&prototype_page(&page, id), phrases);
    }
    assert!(prototype_page(&page, "animal.yak").contains("eats = <a href=\"#prototype.food.hay\">"));
    assert_says(&page, &["base1.0.0Part of the game. Adds 10 prototypes.\nfarm2.1.0Adds 1 prototype."]);
}

#[test]
fn a_prototypes_page_shows_exactly_what_a_data_script_finds() {
    const SAME: &str = "local function same(a, b)
          if type(a) ~= 'table' or type(b) ~= 'table' then return a == b and math.type(a) == math.type(b) end
          for key, value in pairs(a) do if not same(value, b[key]) then return false end end
          for key in pairs(b) do if a[key] == nil then return false end end
          return true
        end\n";
    fn check<T: Reflect + Send>(loader: Loader<T>) {
        let page = loader.reference("game", Some(&loader.load().unwrap().data));
        let comparisons = between(&page, "\n\"prototype.", "\"").map(|id| {
            let html = prototype_page(&page, id);
            let mut code = between(&html, "<code>", "</code>").map(text_of);
            let (place, value) = (code.next().unwrap(), code.nth(1).unwrap());
            format!("assert(same({place}, {value}), {id:?})\n")
        });
        let comparisons: Vec<_> = comparisons.collect();
        assert!(comparisons.len() >= 10);
        loader
            .source(as_mod(&(SAME.to_owned() + &comparisons.concat())))
            .load()
            .unwrap_or_else(|it| panic!("{it}"));
    }
    check(factory::loader());
    check(zoo::with_script(
        zoo::loader(),
        "listed",
        "1.0",
        "data.animal[1] = {id = 'ox', diet = {}, reach = 2.0}",
    ));

    let loader = factory::loader().runtime::<play::Event, play::Game>();
    let gear = prototype_page(&loader.reference("game", Some(&loader.load().unwrap().data)), "recipe.gear");
    let (written, read) = gear.split_once("In a control script").unwrap();
    assert_says(written, &["data.recipe.gear", "ingredients = { item = \"iron-plate\", amount = 2 }"]);
    assert_says(written, &["ingredients or results may be a list in one prototype"]);
    assert_says(read, &["prototypes.recipe.gear", "ingredients = { { item = \"iron-plate\", amount = 2 } }"]);
}

#[test]
fn what_refers_to_a_prototype_is_grouped_by_field_and_counted() {
    let script = "for _, n in ipairs({10, 9, 100}) do
          data.recipe['mix-' .. n] = {category = 'fabricator', results = {{item = 'gear'}, {item = 'gear'}}}
        end";
    let loader = factory::loader().source(as_mod(script));
    let page = loader.reference("game", Some(&loader.load().unwrap().data));
    assert_links_lead_somewhere(&page);
    let groups = "1 prototype of the kind recipe, in ingredients.itemfabricator\n\
        4 prototypes of the kind recipe, in results.itemgearmix-9mix-10mix-100\n";
    assert_says(&prototype_page(&page, "item.gear"), &[groups]);
    assert_says(&page, &["mix-9mix-10mix-100", "Referred to by\nStack (Form 1).item\n"]);
}

#[test]
fn a_setting_shows_its_type_and_its_mod() {
    let declarations = "data:extend({
          {type = 'double-setting', name = 'speed', default_value = 2},
          {type = 'int-setting', name = 'size', default_value = 2, setting_type = 'runtime-global'},
        })";
    let tuner = [("info.json", r#"{"name": "tuner", "version": "1.0"}"#), ("settings.lua", declarations)];
    let page = factory::loader().source(Source::embedded(tuner)).reference("game", None);
    assert_says(
        &page,
        &[
            "speednumberstartupdefault 2.0From the mod tuner.",
            "sizeintegerglobaldefault 2From the mod tuner.",
        ],
    );
}

#[test]
fn an_inherited_field_is_linked_unless_the_child_changes_it() {
    let page = zoo_page();
    assert_eq!(page.matches("Hit points.").count(), 1);
    assert!(page.contains("data-owner=\"kind.animal\" data-from=\"Living\""));
    let page = shapes::loader().reference("game", None);
    let stack = text_of(between(&page, " id=\"kind.tool.stack\"", "</div>").next().unwrap());
    assert!(stack.contains("default 1") && stack.contains("from 1 to 5"), "{stack}");
}

#[test]
fn an_untagged_variant_shows_no_name() {
    let page = zoo_page();
    let size = text_of(between(&page, "<article id=\"Size\"", "</article>").next().unwrap());
    assert!(size.contains("\"Auto\"") && size.contains("Form 3table") && !size.contains("Range"), "{size}");
}

#[test]
fn each_field_says_what_a_modder_needs() {
    let page = zoo_page();
    assert_links_lead_somewhere(&page);
    for (field, phrases) in [
        (
            "Living.health",
            &["integer", "default 10", "Hit points.", "from 1 to 99", "Also read as \"hp\""][..],
        ),
        ("kind.animal.diet", &["food / treat name or list of food / treat name", "required"]),
        ("kind.animal.colors", &["Color or list of Color", "not in checksum"]),
        ("Living.luck", &["optional", "a number from 0.0 to 1.0"]),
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
        assert_examples_add_something(&loader, kinds);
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
