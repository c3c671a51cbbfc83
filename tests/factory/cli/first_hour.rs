//! What a new modder meets: `new`, the reference's examples, the reference of a broken mod, and the game's own checks.

use std::collections::BTreeSet;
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
    assert!(mods.run(&["test"]).good().stdout.contains("2 passed"));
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
            "client.lua" => assert_ne!(mods.run(&["run", "--ticks", "600", "--client"]).good().printed(), ""),
            _ if file.starts_with("migrations/") || file.starts_with("tests/") => {}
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
        &["client.lua", "content/prototypes.json", "control.lua", "data.lua", "info.json"][..],
        &migrations,
        &["settings.lua", "tests/count.lua"],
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
    let (mods, mut transcript, mut steps) = (Mods::new(), String::new(), guide().into_iter().peekable());
    while let Some((caption, text)) = steps.next() {
        if caption.starts_with("migrations/") {
            paste(&mods, "control.lua", "-- A new version has changed this file too.");
        }
        if caption != "in a terminal" {
            paste(&mods, &caption, &text);
            continue;
        }
        let mut command =
            factory(&mods.path(""), &text.strip_prefix("factory ").unwrap().split(' ').collect::<Vec<_>>());
        mods.write(".typed", steps.next_if(|(caption, _)| caption == "at the console").unwrap_or_default().1);
        command.stdin(fs::File::open(mods.path(".typed")).unwrap());
        let outcome = Outcome::of(command).good();
        assert!(
            !outcome.stderr.contains("warning") && !outcome.stderr.contains("error"),
            "{text}: {}",
            outcome.stderr
        );
        transcript += &format!("{text}\n{}{}", outcome.stderr, outcome.stdout);
    }
    for result in [
        "my-mod 0.1.0",
        "1 passed; 0 failed",
        "ready with\t0",
        "counted\t40",
        "recipe = ",
        "this player has seen\t600",
        "{count = 60}",
        "\n105\n",
        "control.lua:6",
    ] {
        assert!(transcript.contains(result), "no {result:?} in:\n{transcript}");
    }
    assert!(
        transcript.split_once("--load old.save").unwrap().1.contains("counted\t80"),
        "the timer is lost:\n{transcript}"
    );
    assert!(!transcript.contains("counted\t100"), "the timer is not cancelled:\n{transcript}");
}

#[test]
fn the_reference_has_each_global_that_a_script_finds_and_no_other() {
    const STOCK: &str = "_G _VERSION assert collectgarbage coroutine error getmetatable ipairs load math next pairs pcall print \
        rawequal rawget rawlen rawset select setmetatable string table tonumber tostring type utf8 warn xpcall \
        package.config package.path package.cpath";
    let listing = "test('names', function()
          for name, value in pairs(_G) do print(name) end
          for _, name in ipairs({'script', 'remote', 'debug', 'package'}) do
            for key in pairs(_G[name]) do print(name .. '.' .. key) end
          end
          for _, key in ipairs({'seconds', 'watts', 'joules'}) do print(string[key] and 'string.' .. key) end
          print(table.deepcopy and 'table.deepcopy')
          print(test and 'test')
          print(test.play and 'test.play')
          print(script.after(1, print).cancel and 'handle:cancel')
          error('a test that passes shows no output')
        end)";
    let mods = script("").file("m/control.lua", "").file("m/tests/names.lua", listing);
    let (outcome, page) = (mods.run(&["test"]), docs(&mods).1);
    let output = outcome.stdout + &outcome.stderr;
    let found: BTreeSet<_> = output.lines().filter_map(|line| line.strip_prefix("[m] ")).collect();
    let entries = ["lua", "script", "tests"].iter().flat_map(|id| {
        let starts = page.split(&*format!("<div class=\"field\" id=\"{id}.")).skip(1).collect::<Vec<_>>();
        starts.into_iter().map(|rest| rest.split('"').nth(2).unwrap())
    });
    let tables = ["script", "remote", "debug", "package", "game", "settings", "defines"];
    let known: BTreeSet<_> = entries.chain(tables).collect();
    assert_eq!(&found - &STOCK.split_whitespace().collect(), known);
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
