//! Saves as a game uses them, under mods and types that change. What a modder sees is tested through `factory run`.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use anno::mods::{Diagnostics, LoadedMods, Loader, Source};
use anno::runtime::{Remedy, RestoreOptions, Restored, Runtime, Save};
use anno::{Options, Ref, Reflect, UnknownKeys};

use crate::{Data, Item};

#[derive(Reflect)]
#[anno(rename_all = "snake_case")]
pub(crate) enum Event {
    Tick,
}

#[derive(Debug, Default, Reflect)]
pub(crate) struct Bag {
    hand: Option<Ref<Item>>,
    slots: Vec<Option<Ref<Item>>>,
    stacks: Vec<Stack>,
    counts: BTreeMap<Ref<Item>, u8>,
    known: BTreeSet<Ref<Item>>,
}

#[derive(Debug, Reflect)]
struct Stack {
    #[anno(required)]
    item: Ref<Item>,
    count: u8,
}

#[anno::api]
impl Bag {}

/// One mod with these items and further files.
pub(crate) fn load(items: &str, files: &[(&str, &str)]) -> LoadedMods<Arc<Data>> {
    let data = format!("for name in ('{items}'):gmatch('%w+') do data.item[name] = {{}} end");
    let all = [("info.json", crate::INFO), ("data.lua", &data)].into_iter().chain(files.iter().copied());
    let source = Source::embedded(all.map(|(path, text)| (path.to_owned(), text.to_owned())));
    Loader::new().source(source).load().unwrap().into_shared()
}

pub(crate) const BAG: &str = r#"{"hand": "b", "slots": ["b", "a"], "stacks": [{"item": "b", "count": 1}, {"item": "a", "count": 2},
    {"item": "b", "count": 3}], "counts": {"a": 4, "b": 5}, "known": ["a", "b"]}"#;

pub(crate) fn saved(control: &str) -> Save {
    let (mut runtime, mut bag) = (
        Runtime::<Event, Bag>::new(&load("a b", &[("control.lua", control)])).unwrap(),
        anno::json::from_str(BAG).unwrap(),
    );
    runtime.start(&mut bag).unwrap();
    runtime.save(&bag).unwrap()
}

fn restored(
    mods: &LoadedMods<Arc<Data>>,
    options: RestoreOptions<'_>,
) -> Result<(String, Vec<String>), Diagnostics> {
    let Restored { game, report, .. } =
        Runtime::<Event, Bag>::new(mods)?.restore_with(&saved(""), options)?;
    let lost = report.iter().filter_map(|loss| Some(loss.path()?.to_string()));
    assert!(game.counts.keys().chain(&game.known).all(Ref::is_linked));
    Ok((anno::json::to_string(&game).unwrap().replace('"', ""), lost.collect()))
}

#[test]
fn renames_of_one_file_happen_at_once_and_files_in_natural_order() {
    let files = [
        ("migrations/1.10.json", r#"{"item": [["b", "c"]]}"#),
        ("migrations/1.9.json", r#"{"item": [["a", "b"], ["b", "a"]]}"#),
    ];
    let (bag, lost) = restored(&load("a c", &files), RestoreOptions::new()).unwrap();
    let stacks = "[{item:a,count:1},{item:c,count:2},{item:a,count:3}]";
    assert_eq!(bag, format!("{{hand:a,slots:[a,c],stacks:{stacks},counts:{{a:5,c:4}},known:[a,c]}}"));
    assert_eq!(lost, [""; 0]);
}

#[test]
fn a_prototype_that_is_gone_is_refused_dropped_or_replaced() {
    let mods = load("a z", &[]);
    let refusal = restored(&mods, RestoreOptions::new()).unwrap_err();
    assert_eq!(refusal.error_count(), 6);
    assert!(refusal.to_string().contains(r#"game.stacks[3].item: the item "b" is gone"#), "{refusal}");

    let mut asked = Vec::new();
    let dropping = RestoreOptions::new().when_gone(|gone| {
        asked.push(format!("{:?} {}", gone.kinds(), gone.name()));
        Remedy::Drop
    });
    let (bag, lost) = restored(&mods, dropping).unwrap();
    assert_eq!(bag, "{slots:[null,a],stacks:[{item:a,count:2}],counts:{a:4},known:[a]}");
    assert_eq!(
        lost,
        ["game.counts.b", "game.hand", "game.known[2]", "game.slots[1]", "game.stacks[1]", "game.stacks[3]"]
    );
    assert_eq!(asked, [r#"["item"] b"#]);

    let replacing =
        |name: &'static str| RestoreOptions::new().when_gone(move |_| Remedy::Replace(name.into()));
    let (bag, lost) = restored(&mods, replacing("z")).unwrap();
    assert!(bag.contains("counts:{a:4,z:5}") && !bag.contains('b') && lost.len() == 6, "{bag} {lost:?}");
    assert!(restored(&mods, replacing("y")).unwrap_err().to_string().contains(r#"and so is "y""#));
}

#[test]
fn two_keys_that_become_one_are_a_loss() {
    let mods = load("b", &[("migrations/merge.json", r#"{"item": [["a", "b"]]}"#)]);
    let refusal = restored(&mods, RestoreOptions::new()).unwrap_err().to_string();
    assert!(refusal.contains("game.counts.a: this and game.counts.b now have one key"), "{refusal}");
    let (bag, lost) = restored(&mods, RestoreOptions::new().when_gone(|_| Remedy::Refuse)).unwrap();
    assert!(bag.contains("counts:{b:5}") && lost == ["game.counts.a"], "{bag} {lost:?}");
}

#[test]
fn a_save_outlives_its_type() {
    #[derive(Debug, Reflect)]
    struct NewBag {
        #[anno(default = 9)]
        room: u8,
        #[anno(alias = "counts")]
        totals: BTreeMap<Ref<Item>, u64>,
    }
    #[anno::api]
    impl NewBag {}

    let mut runtime = Runtime::<Event, NewBag>::new(&load("a b", &[])).unwrap();
    assert!(runtime.restore(&saved("")).unwrap_err().to_string().contains("game.hand"));
    let lenient = RestoreOptions::new().read_options(Options::new().unknown_keys(UnknownKeys::Warn));
    let Restored { game, report, .. } = runtime.restore_with(&saved(""), lenient).unwrap();
    assert_eq!((game.room, game.totals[&Ref::new("b")], report.warning_count()), (9, 5, 4));
}

#[test]
fn storage_comes_back_exactly() {
    let control = r#"
        storage.list = storage.list or {}
        storage.loads = 0
        local list = storage.list
        script.on_init(function()
          local shared = setmetatable({}, {__index = {colour = 'red'}})
          list[1], storage.loads, storage.all, storage[shared], storage[true], storage[0.5] = shared, 7, storage, 'key', shared, -0.0
          storage.odd = {0 / 0, 1 / 0, 2.0, 2, math.mininteger, '\xff\0', ''}
          storage.item = prototypes.item.b
        end)
        script.on_event('tick', function()
          local odd = storage.odd
          assert(list == storage.list and storage.all == storage and storage.loads == 7 and 1 / storage[0.5] < 0)
          assert(list[1] == storage[true] and storage[list[1]] == 'key' and list[1].colour == 'red')
          assert(odd[1] ~= odd[1] and odd[2] == math.huge and math.type(odd[3]) == 'float' and math.type(odd[4]) == 'integer')
          assert(odd[5] == math.mininteger and odd[6] == '\xff\0' and odd[7] == '' and storage.item == prototypes.item.c)
        end)"#;
    let mods = load("a c", &[("control.lua", control), ("migrations/c.json", r#"{"item": [["b", "c"]]}"#)]);
    let mut runtime = Runtime::<Event, Bag>::new(&mods).unwrap();
    let mut bag = runtime.restore(&saved(control)).unwrap().game;
    runtime.emit(&mut bag, &Event::Tick).unwrap();
}

#[test]
fn a_failed_restore_leaves_the_running_game_as_it_was() {
    let control = "script.on_event('tick', function() storage.n = (storage.n or 0) + math.random(9) end)";
    let mods = load("a b", &[("control.lua", control), ("migrations/bad.lua", "storage.n = -1 error('no')")]);
    let play = |tries_to_restore| {
        let (mut runtime, mut bag) = (Runtime::<Event, Bag>::new(&mods).unwrap(), Bag::default());
        runtime.start(&mut bag).unwrap();
        if tries_to_restore {
            assert!(
                runtime.restore(&saved(control)).unwrap_err().to_string().contains("migrations/bad.lua:1")
            );
        }
        runtime.emit(&mut bag, &Event::Tick).unwrap();
        runtime.save(&bag).unwrap().as_bytes().to_vec()
    };
    assert_eq!(play(true), play(false));
}

#[test]
fn a_mod_that_is_switched_off_stays_so_for_a_player_who_joins() {
    let mods = load("a b", &[("control.lua", "script.on_event('tick', function() error('still on') end)")]);
    let (mut runtime, mut bag) = (Runtime::<Event, Bag>::new(&mods).unwrap(), Bag::default());
    runtime.start(&mut bag).unwrap();
    runtime.switch_off("base");
    let mut joined = Runtime::<Event, Bag>::new(&mods).unwrap();
    joined.restore(&runtime.save(&bag).unwrap()).unwrap();
    joined.emit(&mut bag, &Event::Tick).unwrap();
}

/// Restores the save of a game that had the script `old`, and has `new` check it in a tick.
fn check_restored(old: &str, new: &str) {
    let mut runtime = Runtime::<Event, Bag>::new(&load("a b", &[("control.lua", new)])).unwrap();
    let mut bag = runtime.restore(&saved(old)).unwrap().game;
    runtime.emit(&mut bag, &Event::Tick).unwrap();
}

#[test]
fn a_local_means_the_same_table_wherever_play_has_moved_it() {
    let control = "
        local DEFAULTS, first, second = {rate = 1}, {'a'}, setmetatable({'b'}, {})
        storage.config, storage.pair, storage.spent = DEFAULTS, {first, second}, true
        script.on_init(function()
          storage.config, storage.pair, storage.spent = {rate = 50}, {second, first}, nil
          first[2] = 'more'
        end)
        script.on_event('tick', function()
          assert(DEFAULTS.rate == 1 and storage.config.rate == 50 and storage.spent == nil)
          assert(storage.pair[1] == second and storage.pair[2] == first and first[2] == 'more' and second[1] == 'b')
        end)";
    check_restored(control, control);
}

#[test]
fn what_a_newer_script_sets_on_loading_stays_unless_the_save_has_it() {
    check_restored(
        "script.on_init(function() storage.queue, storage.n = {}, 5 end)",
        "storage.queue, storage.n, storage.new = storage.queue or {1, size = 1}, storage.n or 0, storage.new or {7}
         local queue, new = storage.queue, storage.new
         script.on_event('tick', function()
           assert(queue == storage.queue and next(queue) == nil and storage.n == 5 and storage.new == new and new[1] == 7)
         end)",
    );
}

#[test]
fn two_keys_in_storage_that_become_one_are_a_loss() {
    let control =
        "script.on_init(function() storage.counts = {[prototypes.item.a] = 1, [prototypes.item.b] = 2} end)
        script.on_event('tick', function() assert(storage.counts[prototypes.item.b] == 2) end)";
    let mods = load("b", &[("control.lua", control), ("migrations/merge.json", r#"{"item": [["a", "b"]]}"#)]);
    let (mut runtime, save) = (Runtime::<Event, Bag>::new(&mods).unwrap(), saved(control));
    let loss = "storage.counts: its keys prototypes.item.a and prototypes.item.b now have one key";
    assert!(runtime.restore(&save).unwrap_err().to_string().contains(&format!("error: {loss}")));
    let mut restored =
        runtime.restore_with(&save, RestoreOptions::new().when_gone(|_| Remedy::Drop)).unwrap();
    assert!(restored.report.to_string().contains(&format!("warning: {loss}")));
    runtime.emit(&mut restored.game, &Event::Tick).unwrap();
}

#[test]
fn a_local_means_the_same_metatable() {
    let control = "
        local KIND, base, locked = {name = 'queue'}, {}, setmetatable({}, {__metatable = 'locked'})
        storage.queue, storage.config, storage.locked = setmetatable({}, KIND), setmetatable({}, {__index = base}), locked
        script.on_event('tick', function()
          base.rate = 3
          assert(getmetatable(storage.queue) == KIND and storage.config.rate == 3 and storage.locked == locked)
        end)";
    check_restored(control, control);
}
