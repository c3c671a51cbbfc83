use anno::Reflect;

#[derive(Reflect)]
struct Entity {
    health: u32,
}

#[derive(Reflect)]
struct Fireball<P> {
    #[anno(flatten)]
    parent: P,
    damage: u32,
}

fn main() {
    let keys: Vec<_> = Fireball::<Entity>::SHAPE.fields().unwrap().flat().iter().map(|field| field.key()).collect();
    assert_eq!(keys, ["health", "damage"]);
}
