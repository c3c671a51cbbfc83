use anno::Reflect;

#[derive(Reflect)]
struct Sprite {
    file: String,
}

#[derive(Reflect)]
struct Machine {
    image: Sprite, // error
    #[anno(skip)]
    cache: Sprite, // error
    category: anno::Ref<Machine>, // error
}

#[derive(Reflect)]
#[anno(default)] // error
struct Tile {
    walkable: bool,
}

fn main() {}
