use anno::Reflect;

struct Texture;

#[derive(Reflect)]
struct Machine {
    #[anno(required)]
    image: Texture, // error
    frames: Vec<Texture>, // error
    delay: std::time::Duration, // error
}

#[derive(Reflect)]
enum Source {
    Baked(Texture), // error
}

fn main() {}
