use anno::Reflect;

#[derive(Reflect)]
struct Entity {
    health: u32,
}

#[derive(Reflect)]
enum Side {
    Left,
}

#[derive(Reflect)]
struct Point(f32, f32);

#[derive(Reflect)]
struct Machine {
    #[anno(flatten)]
    number: u32, // error
    #[anno(flatten)]
    optional: Option<Entity>, // error
    #[anno(flatten)]
    rest: std::collections::BTreeMap<String, u32>, // error
    #[anno(flatten)]
    side: Side, // error
    #[anno(flatten)]
    point: Point, // error
}

fn main() {}
