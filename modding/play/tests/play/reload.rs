//! A reload takes the path of a restore.

use std::sync::Arc;

use anno::mods::{LoadedMods, Loader, Source};
use anno::runtime::{Remedy, RestoreOptions, Runtime};
use anno::{Ref, Reflect};

use crate::saves::{Event, load};
use crate::{Data, Item};

#[derive(Debug, Default, Reflect)]
struct Shop {
    stock: Vec<Ref<Item>>,
    #[anno(skip)]
    window: u8,
}

#[anno::api]
impl Shop {
    fn order(&mut self, item: Ref<Item>) {
        self.stock.push(item);
    }
}

const CONTROL: (&str, &str) = (
    "control.lua",
    "script.on_init(function() game.order('a') game.order('b') storage.best = prototypes.item.b end)
     script.on_configuration_changed(function() storage.told = true end)",
);

fn started(mods: &LoadedMods<Arc<Data>>) -> (Runtime<Event, Shop>, Shop) {
    let (mut runtime, mut shop) = (Runtime::new(mods).unwrap(), Shop { window: 7, ..Shop::default() });
    runtime.start(&mut shop).unwrap();
    (runtime, shop)
}

fn names(shop: &Shop) -> (Vec<&str>, u8) {
    (shop.stock.iter().map(Ref::name).collect(), shop.window)
}

#[test]
fn a_reload_without_a_prototype_has_the_choices_of_a_restore() {
    let fewer = load("a z", &[CONTROL]);
    let (mut runtime, mut shop) = started(&load("a b", &[CONTROL]));
    let before = runtime.checksum(&shop).unwrap();
    let refusal = runtime.reload(&mut shop, &fewer).unwrap_err().to_string();
    for phrase in [r#"game.stock[2]: the item "b" is gone"#, "storage.best", "not reloaded"] {
        assert!(refusal.contains(phrase), "{refusal}");
    }
    assert_eq!(runtime.checksum(&shop).unwrap(), before);

    for (remedy, left) in [(Remedy::Drop, vec!["a"]), (Remedy::Replace("z".into()), vec!["a", "z"])] {
        let (mut runtime, mut shop) = started(&load("a b", &[CONTROL]));
        let options = || RestoreOptions::new().when_gone(|_| remedy.clone());
        let mut peer = Runtime::<Event, Shop>::new(&fewer).unwrap();
        let theirs = peer.restore_with(&runtime.save(&shop).unwrap(), options()).unwrap();
        assert_eq!(runtime.reload_with(&mut shop, &fewer, options()).unwrap().warning_count(), 2);
        assert_eq!(names(&shop), (left, 7));
        assert_eq!(runtime.checksum(&shop).unwrap(), peer.checksum(&theirs.game).unwrap());
        assert!(peer.restore(&runtime.save(&shop).unwrap()).unwrap().report.is_empty());
    }
}

#[test]
fn every_peer_ends_alike_after_a_reload_that_adds_migrations() {
    let files = [
        ("info.json", crate::INFO),
        ("data.lua", "data.item.a, data.item.c = {}, {}"),
        CONTROL,
        ("migrations/2.json", r#"{"item": [["b", "c"]]}"#),
        ("migrations/2.lua", "game.order(storage.best.name)"),
    ];
    let late =
        [("info.json", r#"{"name": "late", "version": "1"}"#), ("migrations/1.lua", "game.order('a')")];
    let loader = Loader::<Data>::new().source(Source::embedded(files)).source(Source::embedded(late));
    let mods = loader.load().unwrap().into_shared();

    let (mut host, mut shop) = started(&load("a b", &[CONTROL]));
    let earlier = host.save(&shop).unwrap();
    for _ in 0..2 {
        host.reload(&mut shop, &mods).unwrap();
        assert_eq!(names(&shop), (vec!["a", "c", "c", "a"], 7));
    }
    for save in [earlier, host.save(&shop).unwrap()] {
        let mut peer = Runtime::<Event, Shop>::new(&mods).unwrap();
        let theirs = peer.restore(&save).unwrap().game;
        assert_eq!(peer.checksum(&theirs).unwrap(), host.checksum(&shop).unwrap());
    }
}

#[test]
fn a_reload_whose_migration_fails_changes_nothing() {
    let ordering = ("control.lua", "script.on_event('tick', function() game.order('b') end)");
    let (mut runtime, mut shop) = started(&load("a b", &[ordering]));
    runtime.emit(&mut shop, &Event::Tick).unwrap();
    let rename = ("migrations/1.json", r#"{"item": [["b", "c"]]}"#);
    let broken = load("a c", &[ordering, rename, ("migrations/1.lua", "game.order('c') error('no')")]);
    assert!(runtime.reload(&mut shop, &broken).unwrap_err().to_string().contains("migrations/1.lua:1"));
    runtime.emit(&mut shop, &Event::Tick).unwrap();
    assert_eq!(names(&shop), (vec!["b", "b"], 7));
}

#[test]
fn a_game_that_is_not_reflected_can_reload() {
    struct Plain;

    #[anno::api]
    impl Plain {}

    let mut runtime = Runtime::<Event, Plain>::new(&load("a", &[])).unwrap();
    runtime.start(&mut Plain).unwrap();
    runtime.reload(&mut Plain, &load("", &[("control.lua", "script.on_event('tick', error)")])).unwrap();
    runtime.emit(&mut Plain, &Event::Tick).unwrap_err();
}
