#![allow(unused)]

use anno::Reflect;

#[derive(Reflect)]
#[anno(object)] // error
struct NoClone(u32);

#[derive(Reflect, Clone)]
#[anno(object)]
struct Cached {
    id: u32,
    #[anno(skip)] // error
    cache: u32,
    #[anno(checksum(omit))] // error
    tint: u32,
}

#[derive(Reflect)]
enum TwoTicks {
    #[anno(tick)]
    Tick,
    #[anno(tick)] // error
    Tock,
}

#[derive(Reflect)]
#[anno(tick)] // error
struct Clock {}

#[derive(Reflect)]
enum Unnamed {
    Hit(#[anno(writable)] u32, u32), // error
}

#[derive(Reflect)]
enum Hidden {
    Hit {
        #[anno(skip, writable)] // error
        damage: u32,
        #[anno(flatten, writable)] // error
        clock: Clock,
    },
}

fn main() {}
