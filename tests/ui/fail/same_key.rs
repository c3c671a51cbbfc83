use anno::Reflect;

#[derive(Reflect)]
struct Renamed {
    health: u8,
    #[anno(rename = "health")] // error
    hp: u8,
    #[anno(alias = "health")] // error
    life: u8,
}

#[derive(Reflect)]
#[anno(rename_all = "camelCase")]
struct Restyled {
    tier_2: u8,
    tier2: u8, // error
}

#[derive(Reflect)]
#[anno(ignore_case)]
struct AnyCase {
    health: u8,
    #[anno(rename = "Health")] // error
    hp: u8,
}

#[derive(Reflect)]
#[anno(rename_all = "lowercase")]
enum Variants {
    SeaBed,
    Seabed, // error
}

fn main() {}
