//! Real games' data. The figures were computed with stock Lua and Python.

use std::{fmt::Debug, fs, process::Command};

use anno::lua::mlua::Lua;
use anno::{ProblemKind, Prototypes, Ref, Reflect, Value, checksum};
use anno_tests::cataclysm::{self, Monster, SpecialAttack, Upgrades};
use anno_tests::{corpus, freedroid};

fn freedroid() -> freedroid::Data {
    freedroid::load(&corpus()).unwrap_or_else(|error| panic!("{error}"))
}

fn cataclysm() -> cataclysm::Data {
    cataclysm::load(&corpus()).unwrap_or_else(|error| panic!("{error}"))
}

/// Counts references, checking that each is linked and leads to the prototype of its name.
fn followed<'a, T: Reflect>(kind: &Prototypes<T>, references: impl Iterator<Item = &'a Ref<T>>) -> usize {
    let check = |reference: &&Ref<T>| {
        assert!(reference.is_linked(), "{reference:?}");
        assert!(std::ptr::eq(&kind[*reference], &kind[reference.name()]));
    };
    references.inspect(check).count()
}

fn assert_survives_lua_and_json<T: Reflect + PartialEq + Debug>(data: &T) {
    let lua = Lua::new();
    let copies: [T; 3] = [
        anno::lua::from_value(&lua, &anno::lua::to_value(&lua, data).unwrap()).unwrap(),
        anno::json::from_str(&anno::json::to_string(data).unwrap()).unwrap(),
        anno::json::from_str(&anno::json::to_string_pretty(data).unwrap()).unwrap(),
    ];
    for mut copy in copies {
        assert!(copy == *data, "{:?}", anno::diff(&copy, data));
        assert_eq!(checksum::of(&copy), checksum::of(data));
        anno::link(&mut copy).unwrap();
        assert_eq!(checksum::of(&copy), checksum::of(data));
    }
}

#[test]
#[ignore = "needs ANNO_CORPUS"]
fn freedroid_gives_every_figure() {
    let freedroid::Data { item, droid, bullet, blast, addon } = &freedroid();
    assert_eq!([item.len(), droid.len(), bullet.len(), blast.len(), addon.len()], [183, 47, 10, 3, 17]);
    assert_eq!(item.values().map(|item| item.base_price).sum::<u32>(), 70_503);
    assert_eq!(droid.values().map(|droid| droid.abilities.energy_max).sum::<u32>(), 18_862);

    let weapons = || item.values().flat_map(|item| &item.weapon);
    assert_eq!(followed(bullet, weapons().flat_map(|weapon| &weapon.bullet).map(|shot| &shot.r#type)), 28);
    assert_eq!(followed(item, weapons().flat_map(|weapon| &weapon.ammunition).map(|ammo| &ammo.id)), 31);
    assert_eq!(followed(blast, bullet.values().flat_map(|bullet| &bullet.blast_type)), 2);
    assert_eq!(followed(item, droid.values().flat_map(|droid| &droid.equip.weapon)), 36);
    assert_eq!(followed(item, addon.values().map(|addon| &addon.name)), 17);
    assert_eq!(followed(item, addon.values().flat_map(|addon| addon.materials.keys())), 30);
}

#[test]
#[ignore = "needs ANNO_CORPUS"]
fn cataclysm_gives_every_figure() {
    let cataclysm::Data { monster, behavior, material } = &cataclysm();
    assert_eq!([monster.len(), behavior.len(), material.len()], [569, 3, 99]);
    let all = || monster.values();
    assert_eq!(all().filter_map(|monster| monster.stats.hp).sum::<i32>(), 59_881);
    assert_eq!(all().filter_map(|monster| monster.weight).map(|mass| mass.0).sum::<u64>() / 1000, 52_268_498);

    let attacks = all().flat_map(|monster| &monster.lists.special_attacks);
    let (lists, objects): (Vec<_>, Vec<_>) = attacks.partition(|it| matches!(it, SpecialAttack::BuiltIn(..)));
    assert_eq!((lists.len(), objects.len()), (373, 143));

    fn upgrade(monster: &Monster) -> Option<&Ref<Monster>> {
        if let Some(Upgrades::Into { into, .. }) = &monster.upgrades { into.as_ref() } else { None }
    }
    assert_eq!(followed(material, all().flat_map(|monster| &monster.material)), 396);
    assert_eq!(followed(monster, all().flat_map(|monster| &monster.copy_from)), 171);
    assert_eq!(followed(monster, all().flat_map(|monster| &monster.burn_into)), 64);
    assert_eq!(followed(monster, all().flat_map(|monster| &monster.zombify_into)), 15);
    assert_eq!(followed(monster, all().filter_map(upgrade)), 128);
}

#[test]
#[ignore = "needs ANNO_CORPUS"]
fn both_games_survive_lua_and_json() {
    assert_survives_lua_and_json(&freedroid());
    assert_survives_lua_and_json(&cataclysm());
}

#[test]
#[ignore = "needs ANNO_CORPUS"]
fn only_counted_fields_change_the_checksum() {
    let mut data = freedroid();
    let before = checksum::of(&data);
    data.item.get_mut("Chainsaw").unwrap().description.push('!');
    assert_eq!(checksum::of(&data), before);
    data.item.get_mut("Chainsaw").unwrap().base_price += 1;
    assert_ne!(checksum::of(&data), before);
}

#[test]
#[ignore = "needs ANNO_CORPUS"]
fn removing_a_prototype_reports_each_reference_to_it() {
    let mut data = freedroid();
    data.item.remove("Entropy Inverter").unwrap();
    let report = anno::link(&mut data).unwrap_err();
    assert_eq!(report.problems().len(), 7, "{report}");
}

/// Each process seeds Lua's string hashes and Rust's `HashMap`s anew.
#[test]
#[ignore = "needs ANNO_CORPUS"]
fn checksums_agree_across_processes() {
    let line = format!("checksums: {} {}", checksum::of(&freedroid()), checksum::of(&cataclysm()));
    if std::env::var_os("ANNO_PRINT_CHECKSUMS").is_some() {
        return println!("{line}");
    }
    for _ in 0..3 {
        let child = Command::new(std::env::current_exe().unwrap())
            .args(["--ignored", "--nocapture", "--exact", "corpus::checksums_agree_across_processes"])
            .env("ANNO_PRINT_CHECKSUMS", "1")
            .output()
            .unwrap();
        let printed = String::from_utf8(child.stdout).unwrap();
        assert!(printed.contains(&line), "{line} is not in {printed}");
    }
}

fn same_content(ours: &Value, theirs: &serde_json::Value) -> bool {
    use serde_json::Value as Json;
    match (ours, theirs) {
        (Value::Null, Json::Null) => true,
        (Value::Bool(a), Json::Bool(b)) => a == b,
        (Value::String(a), Json::String(b)) => a == b,
        (Value::Int(a), Json::Number(b)) if !b.is_f64() => a.to_string() == b.to_string(),
        (Value::Int(_) | Value::Float(_), Json::Number(b)) => *ours == Value::Float(b.as_f64().unwrap()),
        (Value::List(a), Json::Array(b)) => {
            a.len() == b.len() && a.iter().zip(b).all(|(a, b)| same_content(a, b))
        }
        (Value::Map(a), Json::Object(b)) => {
            a.len() == b.len() && b.iter().all(|(key, b)| ours.get(key).is_some_and(|a| same_content(a, b)))
        }
        _ => false,
    }
}

#[test]
#[ignore = "needs ANNO_CORPUS"]
fn json_suite_reads_as_serde_json_reads_it() {
    let (mut accepted, mut repeated) = (0, 0);
    for entry in fs::read_dir(corpus().join("json-suite")).unwrap() {
        let path = entry.unwrap().path();
        if path.extension().is_none_or(|extension| extension != "json") {
            continue;
        }
        let bytes = fs::read(&path).unwrap();
        match anno::json::from_slice::<Value>(&bytes) {
            Ok(value) => {
                let theirs = serde_json::from_slice(&bytes).unwrap();
                assert!(same_content(&value, &theirs), "{path:?}: {value:?} is not {theirs}");
                accepted += 1;
            }
            Err(report) => {
                assert!(path.to_string_lossy().contains("duplicated_key"), "{path:?}: {report}");
                assert_eq!(report.problems()[0].kind(), ProblemKind::Repeated);
                repeated += 1;
            }
        }
    }
    assert_eq!((accepted, repeated), (93, 2));
}
