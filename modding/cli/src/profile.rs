//! `run --profile`, as JSON.

use anno_derive::Reflect;
use anno_mods::__private::LocationKeys;
use anno_play::{Cost, HandlerCost, Profile, WorstTick};

#[derive(Reflect)]
#[anno(crate = anno_core)]
pub(crate) struct ProfileKeys {
    ticks: u64,
    mods: Vec<CostKeys>,
    handlers: Vec<HandlerKeys>,
}

#[derive(Default, Reflect)]
#[anno(crate = anno_core)]
struct CostKeys {
    r#mod: String,
    calls: u64,
    work: u64,
    seconds: f64,
    worst_tick: Option<TickKeys>,
}

#[derive(Reflect)]
#[anno(crate = anno_core)]
struct TickKeys {
    tick: u64,
    work: u64,
    seconds: f64,
}

#[derive(Reflect)]
#[anno(crate = anno_core)]
struct HandlerKeys {
    role: String,
    #[anno(flatten)]
    location: LocationKeys,
    #[anno(flatten)]
    cost: CostKeys,
}

fn keys_of(mod_name: String, Cost { calls, work, time, worst_tick, .. }: Cost) -> CostKeys {
    let of_tick = |WorstTick { tick, work, time, .. }| TickKeys { tick, work, seconds: time.as_secs_f64() };
    CostKeys {
        r#mod: mod_name,
        calls,
        work,
        seconds: time.as_secs_f64(),
        worst_tick: worst_tick.map(of_tick),
    }
}

impl From<Profile> for ProfileKeys {
    fn from(Profile { ticks, mods, handlers, .. }: Profile) -> Self {
        let of_handler = |HandlerCost { mod_name, role, location, cost, .. }| HandlerKeys {
            role,
            location: (&location).into(),
            cost: keys_of(mod_name, cost),
        };
        let mods = mods.into_iter().map(|(name, cost)| keys_of(name, cost)).collect();
        Self { ticks, mods, handlers: handlers.into_iter().map(of_handler).collect() }
    }
}
