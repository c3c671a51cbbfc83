//! Enums by name, with a tag, and untagged.

use std::collections::BTreeMap;

use anno::ProblemKind::{Invalid, Missing, UnknownKey, UnknownName, WrongType};
use anno_derive::Reflect;

use crate::suite::{Suite, v};

#[derive(Reflect, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[anno(rename_all = "snake_case")]
enum Order {
    #[anno(alias = "halt")]
    StandStill,
    Wait(u8),
    Move(i8, i8),
    Attack {
        #[anno(required)]
        target: String,
    },
}

#[derive(Reflect, Debug, PartialEq)]
#[anno(tag = "type", rename_all = "snake_case")]
enum EnergySource {
    Void,
    Electric {
        #[anno(required)]
        buffer: u32,
        wires: Vec<String>,
    },
    Burner(Burner),
}

#[derive(Reflect, Debug, PartialEq)]
struct Burner {
    #[anno(single_or_list)]
    fuels: Vec<String>,
}

#[derive(Reflect, Debug, PartialEq)]
#[anno(untagged, rename_all = "snake_case")]
enum Size {
    Auto,
    Pixels(u8),
    Scale(f64),
    Between {
        #[anno(required)]
        min: u8,
        #[anno(required)]
        max: u8,
    },
    Share {
        #[anno(required)]
        percent: u8,
    },
    Each(Vec<Size>),
}

pub(super) fn cases(s: &mut impl Suite) {
    s.writes("a unit variant", v!("stand_still"), Order::StandStill);
    s.reads("a variant's alias", v!("halt"), Order::StandStill);
    s.writes("a variant with a value", v!({wait: 3}), Order::Wait(3));
    s.writes("a variant with a tuple", v!({"move": [1, (-1)]}), Order::Move(1, -1));
    s.writes("a variant with fields", v!({attack: {target: "a"}}), Order::Attack { target: "a".into() });
    s.writes("a variant as a key", v!({stand_still: 1}), BTreeMap::from([(Order::StandStill, 1_u8)]));
    s.refuses::<Order>("an unknown variant", v!("stand_stil"), &[("", UnknownName)]);
    s.refuses::<Order>("an unknown variant with a value", v!({wiat: 3}), &[("wiat", UnknownName)]);
    s.refuses::<Order>("a variant without its value", v!("wait"), &[("", Invalid)]);
    s.refuses::<Order>("two variants at once", v!({wait: 3, "move": [1, 1]}), &[("", WrongType)]);
    s.refuses::<Order>("no variant at all", v!({}), &[("", WrongType)]);
    s.refuses::<Order>("a number for a variant", v!(0), &[("", WrongType)]);
    s.refuses::<Order>("a variant's missing field", v!({attack: {}}), &[("attack.target", Missing)]);

    let electric = || EnergySource::Electric { buffer: 5, wires: vec![] };
    let burner = EnergySource::Burner(Burner { fuels: vec!["coal".into()] });
    s.writes("a tag alone", v!({type: "void"}), EnergySource::Void);
    s.writes("a tag between fields", v!({buffer: 5, type: "electric", wires: []}), electric());
    s.reads("an empty table under a tag", v!({buffer: 5.0, type: "electric", wires: {}}), electric());
    s.reads("a struct under a tag", v!({fuels: "coal", type: "burner"}), burner);
    s.refuses::<EnergySource>("no tag", v!({buffer: 5}), &[("type", Missing)]);
    s.refuses::<EnergySource>("an unknown tag", v!({buffer: 5, type: "electrik"}), &[("type", UnknownName)]);
    s.refuses::<EnergySource>("a number for a tag", v!({type: 1}), &[("type", WrongType)]);
    s.refuses::<EnergySource>("a bare name for a tagged enum", v!("void"), &[("", WrongType)]);
    let problems = &[("buffer", Missing), ("fuels", UnknownKey)];
    s.refuses::<EnergySource>("another variant's field", v!({fuels: [], type: "electric"}), problems);

    s.writes("an untagged name", v!("auto"), Size::Auto);
    s.writes("the first variant that fits", v!(3), Size::Pixels(3));
    s.reads("a whole float in a union", v!(3.0), Size::Pixels(3));
    s.writes("a later variant that fits", v!(300), Size::Scale(300.0));
    s.writes("a later table that fits", v!({percent: 5}), Size::Share { percent: 5 });
    let each = Size::Each(vec![Size::Each(vec![Size::Between { min: 1, max: 2 }]), Size::Scale(0.5)]);
    s.writes("unions in unions", v!([[{min: 1, max: 2}], 0.5]), each);
    s.refuses::<Size>("no variant of that type", v!(true), &[("", WrongType)]);
    s.refuses::<Size>("a misspelt name in a union", v!("atuo"), &[("", UnknownName)]);
    s.refuses::<Size>("the closest variant", v!({min: 1, max: "x"}), &[("max", WrongType)]);
    let problems = &[("[0][0].percent", Invalid), ("[1].max", Missing)];
    s.refuses::<Size>("the closest variants inside another", v!([[{percent: 300}], {min: 1}]), problems);
}
