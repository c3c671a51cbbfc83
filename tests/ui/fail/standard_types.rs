use std::num::{NonZeroU8, Wrapping};
use std::ops::{Range, RangeInclusive};
use std::time::{Duration, Instant};

use anno::Reflect;

#[derive(Reflect)]
struct NoDefault {
    count: NonZeroU8,           // error
    damage: RangeInclusive<u8>, // error
    outcome: Result<u8, u8>,    // error
}

#[derive(Reflect)]
struct WrongAttribute {
    #[anno(range = 1..5)] // error
    cooldown: Duration,
    #[anno(lenient)] // error
    delay: Duration,
    #[anno(single_or_list)] // error
    levels: Range<u8>,
    #[anno(range = 0.0..1.0)] // error
    phase: Wrapping<u8>,
}

#[derive(Reflect)]
struct NotReflected {
    #[anno(required)]
    window: Range<Instant>, // error
}

fn main() {}
