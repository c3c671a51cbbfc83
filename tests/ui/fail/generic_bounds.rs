use anno::Reflect;

#[derive(Reflect)]
struct Fireball<P> {
    #[anno(flatten)]
    parent: P,
}

#[derive(Reflect)]
struct Data<P> {
    fireball: anno::Prototypes<Fireball<P>>, // error
}

#[derive(Reflect)]
struct Boxed<T> {
    value: T,
}

#[derive(Reflect)]
struct Shelf<T> {
    boxes: Vec<Boxed<T>>, // error
}

#[derive(Reflect)]
struct Game {
    fireball: Option<Fireball<u8>>, // error
}

fn main() {}
