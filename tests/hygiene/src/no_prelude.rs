//! Every attribute, where no standard name means what it should.
#![no_implicit_prelude]
#![allow(dead_code, non_camel_case_types, unused_macros, missing_docs)]

use ::alloc::{string::String as Text, vec::Vec as List};
use ::core::primitive::u8 as Byte;
use ::reflection::Reflect;

macro_rules! shadow {
    ($($name:ident)*) => { $(struct $name;)* };
}
shadow!(Option Some None Result Ok Err Box Vec String Default Any Sized Send Sync Fn usize bool str u8 i128);
shadow!(Shape Field Fields Visitor Reader V T);
mod core {}
mod std {}
mod alloc {}
mod anno {}
macro_rules! stringify {
    () => {};
}
macro_rules! panic {
    () => {};
}

struct Tooltip(&'static ::core::primitive::str);
struct Slider;
impl ::reflection::annotation::Restricted for Slider {}
impl ::reflection::annotation::AppliesTo<f32> for Slider {}

#[allow(clippy::unnecessary_wraps, reason = "a validator gives a `Result`")]
const fn accept<A>(_: &A) -> ::core::result::Result<(), Text> {
    ::core::result::Result::Ok(())
}

/// A private type in a public one.
#[derive(Reflect, ::core::default::Default)]
#[anno(crate = ::reflection, default, family, ignore_name_case, validate = accept)]
struct Base {
    #[anno(name, alias = "id")]
    label: Text,
    #[anno(default = 3)]
    tier: Byte,
}

#[derive(Reflect)]
#[anno(crate = crate::engine::reflect, rename_all = "camelCase", ignore_case, allow_unknown, lenient)]
#[anno(@Tooltip("A machine"), @7)]
pub struct Machine {
    #[anno(flatten, checksum(omit))]
    base: Base,
    #[anno(required, single_or_list, sparse, lenient, rename = "in")]
    inputs: List<Byte>,
    #[anno(default = 0.5, range = 0.0..=1.0, validate = accept, @Slider, @Tooltip("Speed"))]
    r#type: f32,
    #[anno(with = Level, default = Foreign(1), validate = |_| accept(&()))]
    max_level: Foreign,
    #[anno(skip)]
    cache: Byte,
    #[anno(skip, default = Foreign(2))]
    handle: Foreign,
}

struct Foreign(Byte);

#[derive(Reflect)]
#[anno(crate = ::reflection, transparent)]
struct Level(Byte);

impl ::reflection::StandIn<Foreign> for Level {
    fn from_real(real: &Foreign) -> Self {
        Self(real.0)
    }

    fn into_real(self) -> ::core::result::Result<Foreign, Text> {
        ::core::result::Result::Ok(Foreign(self.0))
    }
}

#[derive(Reflect)]
#[anno(crate = ::reflection, text = "7")]
pub struct Digits(Byte);

impl ::core::str::FromStr for Digits {
    type Err = ::core::num::ParseIntError;

    fn from_str(text: &::core::primitive::str) -> ::core::result::Result<Self, Self::Err> {
        text.parse().map(Self)
    }
}

impl ::core::fmt::Display for Digits {
    fn fmt(&self, f: &mut ::core::fmt::Formatter<'_>) -> ::core::fmt::Result {
        ::core::write!(f, "{}", self.0)
    }
}

#[derive(Reflect)]
#[anno(crate = ::reflection)]
pub struct Marker;

#[derive(Reflect)]
#[anno(crate = ::reflection)]
pub struct Pair(Byte, #[anno(skip)] Byte, #[anno(default = 1)] Byte);

#[derive(Reflect)]
#[anno(crate = ::reflection)]
pub enum ByName {
    #[anno(@Tooltip("Nothing"))]
    None,
    Some(Digits),
    r#Box(Byte, Byte),
    #[anno(positional)]
    Ok {
        r#fn: Byte,
    },
    Empty {},
}

#[derive(Reflect)]
#[anno(crate = ::reflection, tag = "kind")]
pub enum Tagged {
    Only(Machine),
}

#[derive(Reflect)]
#[anno(crate = ::reflection, untagged)]
pub enum Untagged {
    Auto,
    Exact(#[anno(range = 1..)] Byte),
}

#[derive(Reflect)]
#[anno(crate = ::reflection)]
pub enum Aging {
    #[deprecated]
    Old,
    New {
        #[deprecated]
        size: Byte,
    },
}

#[derive(Reflect)]
#[anno(crate = ::reflection)]
#[deprecated]
pub struct Retired {
    size: Byte,
}

#[cfg(test)]
#[::core::prelude::v1::test]
fn reads_and_writes() -> ::core::result::Result<(), ::reflection::Report> {
    let base = <Base as ::core::default::Default>::default();
    let (inputs, max_level, handle) = (::alloc::vec![1], Foreign(4), Foreign(0));
    let machine = Tagged::Only(Machine { base, inputs, r#type: 1.0, max_level, cache: 0, handle });
    ::core::assert_eq!(
        crate::written(&(
            machine,
            ByName::Some(Digits(7)),
            ByName::Ok { r#fn: 1 },
            Pair(1, 2, 3),
            Untagged::Auto
        ))?,
        r#"[{"in": [1], "kind": "Only", "label": "", "maxLevel": 4, "tier": 0, "type": 1.0}, {"Some": "7"}, {"Ok": {"fn": 1}}, [1, 3], "Auto"]"#
    );
    ::core::result::Result::Ok(())
}

#[derive(Reflect)]
#[anno(crate = ::reflection, rename_all = "camelCase")]
struct Stock<A> {
    #[anno(required)]
    held_item: A,
    #[anno(truncate, range = 1..9, validate = accept)]
    count: Byte,
    #[anno(len = 1..)]
    label: Text,
    #[anno(empty_is_none)]
    next: ::core::option::Option<::reflection::Ref<Byte>>,
    #[anno(rest)]
    more: ::alloc::collections::BTreeMap<Text, Byte>,
}

#[derive(Reflect)]
#[anno(crate = ::reflection, tag = "type", rename = "shelf", allow_unknown("note"))]
struct Shelf<A> {
    #[anno(flatten, default(count = 2, next), range(count = 2..), required(label), len(label = ..4))]
    stock: Stock<A>,
}

#[derive(Reflect)]
#[anno(crate = ::reflection, tag = "type", content = "value")]
enum Order {
    #[anno(default)]
    Turn(Facing),
    Store(Shelf<Byte>),
}

#[derive(Reflect, ::core::clone::Clone, ::core::marker::Copy)]
#[anno(crate = ::reflection, numbered)]
enum Facing {
    North,
    South = 8,
}

#[derive(Reflect)]
#[anno(crate = ::reflection, stand_in = Facing, validate = accept)]
enum Compass {
    Points(Facing, fn()),
}

impl ::reflection::StandIn<Compass> for Facing {
    fn from_real(Compass::Points(facing, _): &Compass) -> Self {
        *facing
    }

    fn into_real(self) -> ::core::result::Result<Compass, Text> {
        ::core::result::Result::Ok(Compass::Points(self, || {}))
    }
}
