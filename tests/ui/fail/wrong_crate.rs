use anno::Reflect;

#[derive(Reflect)]
#[anno(crate = engine::anno)] // error
struct Machine {
    speed: f32,
}

fn main() {}
