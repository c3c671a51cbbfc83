use anno::{Ref, Reflect};

#[derive(Reflect)]
struct Types {
    #[anno(len = 1..3)] // error
    count: u8,
    #[anno(len = 1..3)] // error
    corners: [u8; 2],
    #[anno(len = 3)] // error
    tags: Vec<String>,
    #[anno(truncate)] // error
    speed: f32,
    #[anno(required, empty_is_none)] // error
    next: Ref<u8>,
    #[anno(empty_is_none)] // error
    level: Option<u8>,
}

#[derive(Reflect)]
struct Both {
    #[anno(range = 1..3, len = 1..3)] // error
    tags: Vec<u8>,
}

fn main() {}
