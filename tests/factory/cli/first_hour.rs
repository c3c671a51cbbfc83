//! What a new modder meets: `new`, the reference's examples, the reference of a broken mod, and the game's own checks.

use std::fs;

use crate::support::{Mods, Outcome, factory, info, script};

fn docs(mods: &Mods) -> (Outcome, String) {
    let outcome = mods.run(&["docs", "--out", "mods/.docs"]).good();
    (outcome, fs::read_to_string(mods.path(".docs/index.html")).unwrap())
}

/// The file and the text of each example.
fn examples(page: &str) -> Vec<(String, String)> {
    let example = |rest: &str| {
        let (file, html) = rest.split_once("</figure>").unwrap().0.split_once("</figcaption>").unwrap();
        let text: String =
            html.split('<').map(|part| part.split_once('>').map_or(part, |(_, text)| text)).collect();
        (
            file.into(),
            text.replace("&lt;", "<").replace("&gt;", ">").replace("&quot;", "\"").replace("&amp;", "&"),
        )
    };
    page.split("<figure><figcaption>").skip(1).map(example).collect()
}

#[test]
fn new_writes_a_mod_that_adds_a_prototype_and_plays() {
    let mods = Mods::new();
    for name in ["first", "Zoë 2"] {
        let written = mods.run(&["new", &format!("mods/{name}")]).good().stdout;
        assert!(
            ["info.json", "prototypes.d.lua", ".luarc.json"].iter().all(|file| written.contains(file)),
            "{written}"
        );
    }
    let checked = mods.run(&["check", "--deny-warnings"]).good();
    assert!(checked.stdout.contains("base 1.0.0, Zoë 2 0.1.0, first 0.1.0"), "{}", checked.stdout);
    let items = &mods.dump()["item"];
    assert!(items["first-item"].is_object() && items["Zoë 2-item"].is_object(), "{items}");
    let play = |mods: &Mods| mods.run(&["run", "--ticks", "3"]).good().stdout;
    assert_ne!(play(&mods), play(&Mods::new()));
}

#[test]
fn new_takes_the_current_folder_and_passes_over_a_broken_mod() {
    let mods = script("error('no')").file("fresh/.git/HEAD", "");
    Outcome::of(factory(&mods.path("fresh"), &["new", ".", "--mods", "../m"])).good();
    assert!(
        Outcome::of(factory(&mods.path(""), &["check", "--mods", "fresh"]))
            .good()
            .stdout
            .contains("fresh 0.1.0")
    );
}

#[test]
fn new_refuses_what_would_lose_a_file_or_not_load() {
    let mods = script("-- mine").file("plain", "");
    for (folder, reason) in [
        ("mods/m", "it holds data.lua already"),
        ("mods/plain", "cannot make a mod in mods/plain"),
        ("elsewhere/m", "there is a mod named `m` already"),
        ("base", "there is a mod named `base` already"),
        ("what?", "cannot name a mod"),
        (".hidden", "begins with a dot"),
    ] {
        mods.run(&["new", folder]).bad(&[reason]);
    }
    assert_eq!(fs::read_to_string(mods.path("m/data.lua")).unwrap(), "-- mine");
    assert_eq!(fs::read_dir(mods.path("..")).unwrap().count(), 1);
}

#[test]
fn every_example_of_the_reference_loads_as_pasted_and_adds_something() {
    let (examples, plain) = (examples(&docs(&Mods::new()).1), Mods::new());
    let (description, before) =
        (&examples.iter().find(|(file, _)| file == "info.json").unwrap().1, plain.dump());
    let mut files = Vec::new();
    for (file, text) in examples.iter().filter(|(caption, _)| !caption.contains(' ')) {
        let mods = Mods::new().file("my-mod/info.json", description).file(&format!("my-mod/{file}"), text);
        let checked = mods.run(&["check", "--deny-warnings"]).good();
        match file.as_str() {
            "info.json" => assert!(checked.stdout.contains("my-mod 0.1.0")),
            "settings.lua" => _ = mods.run(&["check", "--set", "my-mod-amount=7"]).good(),
            "control.lua" => {
                let [with, without] = [&mods, &plain].map(|mods| mods.run(&["run", "--ticks", "40"]).good());
                assert!(
                    text.contains("storage") && with.stdout != without.stdout || !with.printed().is_empty(),
                    "{text}"
                );
            }
            _ if file.starts_with("migrations/") => {}
            _ => {
                let after = mods.dump();
                assert_ne!(after, before, "{text}");
                for (kind, prototypes) in before.as_object().unwrap() {
                    let is_kept = |(name, prototype): (&String, _)| &after[kind][name] == prototype;
                    assert!(prototypes.as_object().unwrap().iter().all(is_kept), "{text}");
                }
            }
        }
        files.push(file.as_str());
    }
    files.sort();
    files.dedup();
    let migrations = ["migrations/0.2.0.json", "migrations/0.2.0.lua"];
    let expected = [
        &["content/prototypes.json", "control.lua", "data.lua", "info.json"][..],
        &migrations,
        &["settings.lua"],
    ];
    assert_eq!(files, expected.concat());
}

/// The guide's files and commands, in order.
fn guide() -> Vec<(String, String)> {
    let page = docs(&Mods::new()).1;
    examples(page.split_once("<article id=\"guide\"").unwrap().1.split_once("</article>").unwrap().0)
}

/// Puts an example at the end of its file in `my-mod`, unless `new` has written it there.
fn paste(mods: &Mods, file: &str, text: &str) {
    let path = format!("my-mod/{file}");
    let before = fs::read_to_string(mods.path(&path)).unwrap_or_default();
    if !before.contains(text) {
        mods.write(&path, format!("{before}{text}\n"));
    }
}

#[test]
fn the_guide_can_be_followed_from_top_to_bottom() {
    let (mods, mut commands) = (Mods::new(), Vec::new());
    for (caption, text) in guide() {
        if caption != "in a terminal" {
            paste(&mods, &caption, &text);
            continue;
        }
        let arguments: Vec<_> = text.strip_prefix("factory ").unwrap().split(' ').collect();
        let outcome = Outcome::of(factory(&mods.path(""), &arguments)).good();
        assert!(!outcome.stderr.contains("warning"), "{text}: {}", outcome.stderr);
        commands.push(text);
    }
    for wanted in ["new ", "check ", "--save", "--load"] {
        assert!(commands.iter().any(|command| command.contains(wanted)), "no {wanted} in {commands:?}");
    }
}

#[test]
fn the_guides_migrations_bring_an_old_save_up_to_date() {
    let old = "script.on_init(function() storage.total = 1000 game.insert('my-mod-old-name', 7) end)";
    let mods = Mods::new()
        .with("my-mod", &["base"], "data.item['my-mod-old-name'] = {}")
        .file("my-mod/control.lua", old);
    mods.run(&["run", "--save", "old.save"]).good();
    fs::remove_dir_all(mods.path("my-mod")).unwrap();
    guide()
        .iter()
        .filter(|(caption, _)| !caption.contains(' '))
        .for_each(|(file, text)| paste(&mods, file, text));
    paste(&mods, "control.lua", "script.on_event('tick', function() print('count', storage.count) end)");
    let outcome = mods.run(&["run", "--load", "old.save", "--ticks", "2"]).good();
    assert!(
        outcome.stdout.contains("my-mod-item 7") && outcome.printed().contains("count\t1002"),
        "{outcome:?}"
    );
}

#[test]
fn a_wrong_setting_on_the_command_line_is_no_fault_of_the_mods() {
    let declaration = "data:extend({{type = 'int-setting', name = 'size', default_value = 5}})";
    let mods =
        script("data.item.coal.stack_size = settings.startup.size.value").file("m/settings.lua", declaration);
    for (choice, reason) in
        [("sise=7", "did you mean"), ("size=big", "setting `size`"), ("size=0", "stack_size")]
    {
        mods.run(&["docs", "--out", "mods/.docs", "--set", choice]).bad(&[reason]);
        assert!(!mods.path(".docs").exists());
    }
    // The setting may well be right, if its mod is broken.
    mods.write("m/settings.lua", "error('no')");
    mods.run(&["docs", "--out", "mods/.docs", "--set", "size=7"]).good().says(&["without `m`"]);
}

#[test]
fn a_broken_mod_leaves_the_reference_with_all_the_others() {
    for (file, text) in [
        ("data.lua", "data.item.copper-plate = {}".to_owned()),
        ("data.lua", "error('<b>no')".into()),
        ("data.lua", "data.item.coal.stack_size = 'many'".into()),
        // The report blames the base mod's recipe for this one.
        ("data.lua", "data.item.coal = nil".into()),
        ("settings.lua", "error('no')".into()),
        ("content/a.json", "{".into()),
        ("info.json", "{".into()),
        ("info.json", info("broken", "1.0.0", &["absent"])),
    ] {
        let mods = Mods::new().with("a", &["base"], "data.item.early = {}").with(
            "z",
            &["base"],
            "data.item.late = {}",
        );
        let mods = mods
            .with("broken", &["base"], "")
            .with("needy", &["broken"], "")
            .file(&format!("broken/{file}"), &text);
        let (outcome, page) = docs(&mods);
        outcome.says(&["error", "without `broken`, `needy`"]);
        let has = |name| page.contains(&format!("href=\"#prototype.item.{name}\""));
        assert!(["coal", "early", "late"].into_iter().all(has) && !page.contains("<b>"), "{text}");
        assert!(page.contains("leaves out <code>broken</code>, <code>needy</code>"), "{text}");
    }
    let (outcome, page) = docs(&script("").file("mod-list.json", "{"));
    assert!(outcome.stderr.contains("mod-list.json") && page.contains("#prototype.item.coal"));
}

#[test]
fn many_prototypes_go_into_scripts_beside_the_page() {
    let mods = script("for i = 1, 2000 do data.item['part-' .. i] = {} end");
    assert!(!docs(&mods).1.contains("\"prototype.item.part-7\": "));
    assert!(
        fs::read_to_string(mods.path(".docs/prototypes/2.js"))
            .unwrap()
            .contains("\"prototype.item.part-7\": ")
    );
    mods.write("m/data.lua", "");
    docs(&mods);
    assert_eq!(fs::read_dir(mods.path(".docs/prototypes")).unwrap().count(), 0);
}

#[test]
fn the_game_refuses_amounts_that_make_no_sense() {
    for (line, problem) in [
        ("data.fluid.water.color = {255, 0, 0}", "fluid.water.color[1]"),
        ("data.fluid.water.temperature = -300", "fluid.water.temperature"),
        ("data.recipe.gear.seconds = -1", "recipe.gear.seconds"),
        ("data.recipe.gear.results = {fluid = 'oil', litres = -1}", "litres"),
        ("data.machine.fabricator.energy_usage = '-5kW'", "energy_usage: it cannot be negative"),
        ("data.item.coal.fuel_value = '-1J'", "fuel_value: it cannot be negative"),
    ] {
        script(line).check().bad(&[problem, "data.lua:1"]);
    }
}
