//! Rust can set what no file or script could. Such a game is saved and restored as it is, and the report says where.

use std::collections::BTreeMap;
use std::rc::Rc;

use anno::api::Api;
use anno::mods::Diagnostics;
use anno::runtime::{Remedy, RestoreOptions, Restored, Runtime, Save};
use anno::units::Watts;
use anno::{Ref, Reflect, StandIn, Value, context};

use crate::Item;
use crate::saves::{Event, load};

#[derive(Reflect)]
struct Holder<T> {
    #[anno(required)]
    held: T,
}

#[anno::api]
impl<T: Reflect> Holder<T> {}

fn save<T: Reflect>(held: T) -> Result<Save, Diagnostics> {
    let (mut runtime, mut game) = (Runtime::<Event, Holder<T>>::new(&load("a", &[]))?, Holder { held });
    runtime.start(&mut game)?;
    runtime.save(&game)
}

fn restore<G: Api + Reflect>(save: &Save, options: RestoreOptions<'_>) -> Result<Restored<G>, Diagnostics> {
    Runtime::<Event, G>::new(&load("a", &[]))?.restore_with(save, options)
}

fn paths(report: &Diagnostics) -> Vec<String> {
    report.iter().map(|it| it.path().unwrap().to_string()).collect()
}

/// `held` comes back with a warning at each of `expected`, and a strict restore has an error at each.
#[track_caller]
fn comes_back<T: Reflect + std::fmt::Debug>(held: T, expected: &[&str]) {
    let (before, save) = (format!("{held:?}"), save(held).unwrap());
    let Restored { game, report, .. } = restore::<Holder<T>>(&save, RestoreOptions::new()).unwrap();
    assert_eq!(format!("{:?}", game.held), before);
    assert_eq!(paths(&report), expected, "{report}");
    assert_eq!(report.warning_count(), expected.len());
    save.to_value().unwrap();
    let strict = restore::<Holder<T>>(&save, RestoreOptions::new().refuse_broken_rules());
    assert_eq!(strict.err().as_ref().map(paths).unwrap_or_default(), expected);
}

#[derive(Debug, Reflect)]
#[anno(validate = Self::starts_with_its_charge)]
struct Battery {
    #[anno(range = 0..=100)]
    charge: u8,
    #[anno(len = 1..=2)]
    history: Vec<u8>,
}

impl Battery {
    fn starts_with_its_charge(&self) -> Result<(), String> {
        if self.history[0] == self.charge { Ok(()) } else { Err("the history is wrong".into()) }
    }
}

#[test]
fn ranges_lengths_and_validators_are_warnings_in_a_save() {
    let battery = |charge, history: &[u8]| Battery { charge, history: history.into() };
    comes_back(battery(100, &[100]), &[]);
    let report = restore::<Holder<Battery>>(&save(battery(120, &[120])).unwrap(), RestoreOptions::new())
        .unwrap()
        .report;
    assert_eq!(report.iter().next().unwrap().message(), "expected a number from 0 to 100, found 120");
    comes_back(battery(120, &[120]), &["game.held.charge"]);
    comes_back(battery(120, &[1, 2, 3]), &["game.held", "game.held.charge", "game.held.history"]);
    // The validator relies on the length.
    comes_back(battery(1, &[]), &["game.held", "game.held.history"]);
}

#[test]
fn a_broken_value_keeps_its_variant() {
    #[derive(Debug, Reflect)]
    #[anno(untagged)]
    enum Size {
        Small(#[anno(range = 0..=9)] u32),
        Large(u32),
    }
    comes_back(Size::Small(50), &["game.held"]);
    comes_back(Size::Large(5), &[]);
}

#[test]
fn nan_is_saved_wherever_it_stands() {
    comes_back(f32::NAN, &["game.held"]);
    comes_back(BTreeMap::from([("x".to_owned(), Some(f64::NAN))]), &["game.held.x"]);
    comes_back(Value::Float(f64::NAN), &["game.held"]);
    comes_back(Watts(f64::NEG_INFINITY), &["game.held"]);
    let restored = restore::<Holder<Watts>>(&save(Watts(f64::NAN)).unwrap(), RestoreOptions::new()).unwrap();
    assert!(restored.game.held.0.is_nan());
}

#[test]
fn what_a_text_format_could_not_tell_apart_is_kept() {
    #[derive(Debug, Reflect)]
    struct Orders {
        next: Option<Option<u8>>,
        note: Option<Value>,
        #[anno(empty_is_none)]
        name: Option<Ref<Item>>,
    }
    comes_back(
        Orders { next: Some(None), note: Some(Value::Null), name: Some(Ref::new("")) },
        &["game.held.name"],
    );
    comes_back(Orders { next: None, note: None, name: None }, &[]);
    comes_back(indexmap::IndexMap::<u8, u8>::from([(3, 0), (1, 0), (2, 0)]), &[]);
}

#[test]
fn a_value_deeper_than_a_file_may_be_is_kept() {
    #[derive(Debug, Reflect)]
    struct Wagon {
        next: Option<Box<Wagon>>,
    }
    let train = |len| (0..len).fold(Wagon { next: None }, |next, _| Wagon { next: Some(next.into()) });
    comes_back(train(150), &[&format!("game.held{}", ".next".repeat(99))]);
}

#[test]
fn a_name_that_never_led_anywhere_is_kept_and_one_that_is_gone_is_not() {
    comes_back(vec![Ref::<Item>::new("a"), Ref::new("nope")], &["game.held[2]"]);
    let save = save(Some(Ref::<Item>::new("nope"))).unwrap();
    let dropping = RestoreOptions::new().when_gone(|_| Remedy::Drop);
    assert!(restore::<Holder<Option<Ref<Item>>>>(&save, dropping).unwrap().game.held.is_some());
}

#[test]
fn what_cannot_be_restored_is_refused_when_it_is_saved() {
    #[derive(Reflect)]
    #[anno(stand_in = Count)]
    struct Even(u8);

    #[derive(Reflect)]
    #[anno(transparent)]
    struct Count(u8);

    struct Allowed;

    impl StandIn<Even> for Count {
        fn from_real(real: &Even) -> Self {
            Self(real.0)
        }

        fn into_real(self) -> Result<Even, String> {
            match self.0 {
                1 => Err("this is odd".into()),
                3 => context::get::<Allowed>().map(|_| Even(3)),
                other => Ok(Even(other)),
            }
        }
    }
    assert!(save(Even(1)).unwrap_err().to_string().contains("game.held: this is odd"));
    let needs_context = save(Even(3)).unwrap();
    context::provide(Rc::new(Allowed), || restore::<Holder<Even>>(&needs_context, RestoreOptions::new()))
        .unwrap();
}

#[test]
fn a_free_key_close_to_a_field_is_no_flaw_of_a_save() {
    #[derive(Debug, Reflect)]
    struct Wizard {
        health: u8,
        #[anno(rest)]
        more: BTreeMap<String, u8>,
    }
    comes_back(Wizard { health: 1, more: [("wealth".into(), 2)].into() }, &[]);
}
