//! Files that were written before their types changed.

use std::collections::{BTreeMap, BTreeSet};

use anno::{Flags, Options, Reflect, UnknownKeys, Value, binary};

use crate::convert;

#[derive(Reflect)]
struct Old {
    hp: u8,
    at: (f32, i8),
    job: Option<OldJob>,
    note: Option<String>,
}

#[derive(Reflect)]
enum OldJob {
    Idle,
    Dig { depth: u16 },
}

fn old() -> Vec<Old> {
    vec![
        Old { hp: 200, at: (0.1, -1), job: Some(OldJob::Dig { depth: 300 }), note: None },
        Old { hp: 7, at: (2.0, 0), job: Some(OldJob::Idle), note: None },
    ]
}

#[derive(Reflect, Debug, PartialEq, Default)]
struct Body {
    #[anno(alias = "hp")]
    health: Option<i32>,
}

#[derive(Reflect, Debug, PartialEq)]
struct New {
    #[anno(default = Some("new".into()))]
    note: Option<String>,
    job: Option<Job>,
    #[anno(default = 3)]
    speed: u8,
    at: (f64, i64, bool),
    #[anno(flatten)]
    body: Body,
}

#[derive(Reflect, Debug, PartialEq)]
enum Job {
    Haul,
    #[anno(alias = "Dig")]
    Mine {
        tool: String,
        depth: u64,
    },
    Idle,
}

#[test]
fn fields_and_variants_can_be_added_moved_renamed_and_widened() {
    #[derive(Reflect, Debug, PartialEq)]
    struct Later {
        #[anno(default = Some("new".into()))]
        note: Option<String>,
        job: Option<Job>,
        #[anno(default = 3)]
        speed: u8,
        at: (f64, i64),
        #[anno(flatten)]
        body: Body,
    }
    let later = |health, at, job| Later {
        note: None,
        job: Some(job),
        speed: 3,
        at,
        body: Body { health: Some(health) },
    };
    let expected = [
        later(200, (f64::from(0.1_f32), -1), Job::Mine { tool: String::new(), depth: 300 }),
        later(7, (2.0, 0), Job::Idle),
    ];
    assert_eq!(convert::<Vec<Later>>(&old()).unwrap(), expected);

    // A `rest` map has no quick way, so this takes the same values through the rules.
    #[derive(Reflect)]
    struct ByRules {
        #[anno(flatten)]
        later: Later,
        #[anno(rest)]
        others: BTreeMap<String, Value>,
    }
    assert_eq!(
        Vec::from_iter(convert::<Vec<ByRules>>(&old()).unwrap().into_iter().map(|it| it.later)),
        expected
    );
}

#[test]
fn a_field_that_is_gone_is_reported_under_the_usual_options() {
    #[derive(Reflect, Debug)]
    struct Less {
        hp: u8,
        at: (f32, i8),
        job: Value,
    }
    let bytes = binary::to_vec(&old()).unwrap();
    let paths =
        |report: anno::Report| Vec::from_iter(report.problems().iter().map(|it| it.path().to_string()));
    assert_eq!(paths(binary::from_slice::<Vec<Less>>(&bytes).unwrap_err()), ["[0].note", "[1].note"]);
    let loaded =
        binary::from_slice_with::<Vec<Less>>(&bytes, &Options::new().unknown_keys(UnknownKeys::Warn))
            .unwrap();
    assert_eq!((paths(loaded.warnings).len(), loaded.value[1].hp), (2, 7));
}

#[test]
fn every_value_that_no_longer_fits_is_reported_with_its_path() {
    #[derive(Reflect, Debug)]
    struct Stricter {
        #[anno(range = 10..)]
        hp: i8,
        at: (f32, u8),
        job: Option<OnlyIdle>,
        note: Option<String>,
    }
    #[derive(Reflect, Debug)]
    enum OnlyIdle {
        Idle,
    }
    let expected = r#"found 4 errors:
  error: [0].at[1]: expected an integer from 0 to 255, found -1
  error: [0].hp: expected an integer from -128 to 127, found 200
  error: [0].job.Dig: unknown name "Dig"; expected "Idle"
  error: [1].hp: expected a number of at least 10, found 7"#;
    assert_eq!(convert::<Vec<Stricter>>(&old()).unwrap_err(), expected);
    assert!(convert::<Vec<New>>(&old()).unwrap_err().contains("[0].at[2]: this required item is missing"));
}

#[test]
fn each_check_holds_though_the_type_has_not_changed() {
    fn refusal<T: Reflect + std::fmt::Debug>(value: T) -> String {
        convert::<T>(&value).unwrap_err()
    }
    fn even(value: &Counted) -> Result<(), &'static str> {
        if value.n.is_multiple_of(2) { Ok(()) } else { Err("odd") }
    }
    #[derive(Reflect, Debug, Default)]
    #[anno(default, validate = even)]
    struct Counted {
        #[anno(range = ..10)]
        n: u8,
    }
    #[derive(Reflect, Debug)]
    struct Child {
        #[anno(flatten, range(n = ..5))]
        parent: Counted,
        #[anno(len = ..2)]
        list: Vec<u8>,
    }
    #[derive(Reflect, Debug)]
    #[anno(transparent)]
    struct Percent(#[anno(range = ..=100)] u8);

    assert_eq!(refusal(Counted { n: 1 }), "odd");
    assert_eq!(refusal(Counted { n: 12 }), "n: expected a number below 10, found 12");
    assert_eq!(refusal(Child { parent: Counted { n: 1 }, list: vec![] }), "odd");
    assert_eq!(
        refusal(Child { parent: Counted { n: 6 }, list: vec![] }),
        "n: expected a number below 5, found 6"
    );
    assert!(refusal(Child { parent: Counted { n: 2 }, list: vec![1, 2] }).starts_with("list: "));
    assert_eq!(refusal([Percent(101)]), "[0]: expected a number of at most 100, found 101");
    assert_eq!(convert::<BTreeSet<u8>>(&vec![1_u8, 1]).unwrap_err(), "[1]: this item is already in the set");
}

#[test]
fn flags_are_kept_by_name() {
    bitflags::bitflags! {
        struct Before: u8 { const GROUND = 1; const AIR = 2; const _ = 0x80; }
        #[derive(Debug, PartialEq)]
        struct After: u8 { const AIR = 1; const WATER = 2; const GROUND = 4; }
    }
    assert_eq!(convert(&Flags(Before::AIR)), Ok(Flags(After::AIR)));
    assert_eq!(convert(&Flags(Before::from_bits_retain(0x81))), Ok(Value::Int(0x81)));
}

#[test]
fn bits_that_are_no_flag_are_kept_where_broken_values_are() {
    bitflags::bitflags! {
        #[derive(Debug, PartialEq)]
        struct Layers: u8 { const GROUND = 1; }
    }
    let (odd, options) = (Flags(Layers::from_bits_retain(0x41)), Options::new().keep_broken_values());
    let bytes = binary::to_vec_with(&odd, &options).unwrap();
    let loaded = binary::from_slice_with::<Flags<Layers>>(&bytes, &options).unwrap();
    assert!(binary::to_vec(&odd).is_err() && binary::from_slice::<Flags<Layers>>(&bytes).is_err());
    assert_eq!((loaded.value, loaded.warnings.warning_count()), (odd, 1));
}
