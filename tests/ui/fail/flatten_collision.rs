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

#[derive(Reflect)]
struct TwoCases {
    health: u32,
    #[anno(rename = "HEALTH")]
    hp: u32,
}

#[derive(Reflect)]
#[anno(ignore_case)]
struct BlursItsParent {
    #[anno(flatten)] // error
    parent: TwoCases,
}

#[derive(Reflect)]
#[anno(ignore_case)]
struct Loose {
    health: u32,
}

#[derive(Reflect)]
struct ShadowsItsParent {
    #[anno(flatten)] // error
    parent: Loose,
    #[anno(rename = "Health")]
    hp: u32,
}

fn main() {}
