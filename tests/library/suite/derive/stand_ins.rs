//! Types that backends see in place of others.

use std::{marker::PhantomData, rc::Rc};

use anno::dynamic::{Dynamic, visit_fields_mut};
use anno::{Prototypes, Ref, Reflect, StandIn, context};

/// Holds less than the millisecond count that it stands in for.
#[derive(Reflect)]
struct WholeSeconds {
    seconds: u32,
    spell: Option<Ref<u8>>,
}

impl StandIn<u64> for WholeSeconds {
    fn from_real(milliseconds: &u64) -> Self {
        Self { seconds: (milliseconds / 1000) as u32, spell: None }
    }

    fn into_real(self) -> Result<u64, String> {
        Ok(u64::from(self.seconds) * 1000)
    }
}

#[derive(Reflect)]
struct Timer {
    #[anno(with = WholeSeconds)]
    left: u64,
    spells: Prototypes<u8>,
}

#[test]
fn a_lossy_stand_in_that_is_left_alone_changes_nothing() {
    let mut timer = Timer { left: 1500, spells: Prototypes::new() };
    visit_fields_mut(&mut timer, &mut |_, _| {}).unwrap();
    anno::link(&mut timer).unwrap();
    assert_eq!(timer.left, 1500);

    visit_fields_mut(&mut timer, &mut |_, value| {
        value.downcast_mut::<WholeSeconds>().into_iter().for_each(|time| time.seconds += 1);
    })
    .unwrap();
    assert_eq!(timer.left, 2000);
}

trait Effect {
    fn apply(&self, health: i32) -> i32;
    fn describe(&self) -> EffectData;
}

#[derive(Reflect, Clone)]
#[anno(tag = "type", rename_all = "snake_case")]
enum EffectData {
    Heal { amount: u8 },
    Cast { spell: Option<Ref<u8>> },
}

impl Effect for EffectData {
    fn apply(&self, health: i32) -> i32 {
        if let Self::Heal { amount } = self { health + i32::from(*amount) } else { health }
    }

    fn describe(&self) -> EffectData {
        self.clone()
    }
}

#[derive(Reflect)]
#[anno(stand_in = EffectData)]
struct AnyEffect(Box<dyn Effect>);

impl StandIn<AnyEffect> for EffectData {
    fn from_real(real: &AnyEffect) -> Self {
        real.0.describe()
    }

    fn into_real(self) -> Result<AnyEffect, String> {
        if let Self::Heal { amount: 0 } = self {
            Err("this heals nothing".into())
        } else {
            Ok(AnyEffect(Box::new(self)))
        }
    }
}

#[test]
fn a_trait_object_is_seen_as_its_stand_in_everywhere() {
    #[derive(Reflect)]
    struct Data {
        spell: Prototypes<u8>,
        effects: Vec<AnyEffect>,
    }
    let json =
        r#"{"spell":{"fire":1},"effects":[{"type":"heal","amount":5},{"type":"cast","spell":"fire"}]}"#;
    let (mut data, before): (Data, Data) =
        (anno::json::from_str(json).unwrap(), anno::json::from_str(json).unwrap());
    assert_eq!((data.effects[0].0.apply(1), &*anno::json::to_string(&data).unwrap()), (6, json));
    assert_eq!(anno::checksum::of(&data.effects[0]), anno::checksum::of(&EffectData::Heal { amount: 5 }));

    anno::link(&mut data).unwrap();
    assert!(
        matches!(data.effects[1].0.describe(), EffectData::Cast { spell: Some(spell) } if spell.is_linked())
    );

    anno::dynamic::set(&mut data, "effects[0].amount", &7).unwrap();
    let refusal = anno::dynamic::set(&mut data, "effects[0].amount", &0).unwrap_err();
    assert_eq!(refusal.to_string(), "effects[0]: this heals nothing");
    assert_eq!(anno::diff(&before, &data)[0].to_string(), "effects[0].amount: 5 -> 7");
}

#[test]
fn a_generic_type_has_a_stand_in_with_the_callers_context() {
    #[derive(Reflect)]
    #[anno(stand_in = Number)]
    struct Handle<T>(u32, PhantomData<T>);

    #[derive(Reflect)]
    #[anno(transparent)]
    struct Number(u32);

    struct FirstHandle(u32);

    impl<T: 'static> StandIn<Handle<T>> for Number {
        fn from_real(real: &Handle<T>) -> Self {
            Self(real.0 - context::get::<FirstHandle>().map_or(0, |first| first.0))
        }

        fn into_real(self) -> Result<Handle<T>, String> {
            Ok(Handle(self.0 + context::get::<FirstHandle>()?.0, PhantomData))
        }
    }

    let read = || anno::json::from_str::<Vec<Handle<fn()>>>("[2]");
    context::provide(Rc::new(FirstHandle(100)), || {
        let handles = read().unwrap();
        assert_eq!(handles[0].0, 102);
        assert_eq!(context::provide(Rc::new(FirstHandle(50)), read).unwrap()[0].0, 52);
        assert_eq!(anno::json::to_string(&handles as &dyn Dynamic).unwrap(), "[2]");
        assert_eq!(anno::checksum::of(&handles), anno::checksum::of(&vec![2_u32]));
    });
    drop(std::panic::catch_unwind(|| context::provide(Rc::new(FirstHandle(1)), || panic!("on purpose"))));
    let report = read().err().unwrap();
    assert!(
        report.problems()[0].message().ends_with("FirstHandle` from `anno::context::provide`"),
        "{report}"
    );
}
