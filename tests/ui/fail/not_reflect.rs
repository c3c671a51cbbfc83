use anno::Reflect;

struct Texture;

#[derive(Reflect)]
struct Machine {
    #[anno(required)]
    image: Texture, // error
    frames: Vec<Texture>, // error
    #[anno(required)]
    delay: std::time::Instant, // error
}

#[derive(Reflect)]
enum Source {
    Baked(Texture), // error
}

fn main() {}
