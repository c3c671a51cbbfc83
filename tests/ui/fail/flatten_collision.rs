use anno::Reflect;

#[derive(Reflect)]
struct Entity {
    health: u32,
}

#[derive(Reflect)]
struct Unit {
    #[anno(flatten)]
    entity: Entity,
}

#[derive(Reflect)]
struct Droid {
    #[anno(flatten)] // error
    unit: Unit,
    health: u32,
}

#[derive(Reflect)]
struct Twins {
    #[anno(flatten)]
    first: Entity,
    #[anno(flatten)] // error
    second: Unit,
}

#[derive(Reflect)]
#[anno(ignore_case)]
struct AnyCase {
    #[anno(flatten)] // error
    entity: Entity,
    #[anno(alias = "HEALTH")]
    hp: u32,
}

fn main() {}
