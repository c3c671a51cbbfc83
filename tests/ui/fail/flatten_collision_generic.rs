use anno::Reflect;

#[derive(Reflect)]
struct Entity {
    damage: u32,
}

#[derive(Reflect)]
struct Fireball<P> {
    #[anno(flatten)] // error
    parent: P,
    damage: u32,
}

fn main() {
    println!("{}", Fireball::<Entity>::SHAPE.name());
}
