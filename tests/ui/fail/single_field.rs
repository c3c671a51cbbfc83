use anno::Reflect;

#[derive(Reflect)]
#[anno(transparent)] // error
struct Pair(u8, u8);

#[derive(Reflect)]
#[anno(transparent)]
struct Speed {
    #[anno(default = 1.0)] // error
    value: f32,
}

#[derive(Reflect)]
enum Effect {
    Heal(#[anno(default = 1)] u8), // error
    Hide(#[anno(skip)] u8),        // error
}

#[derive(Reflect)]
#[anno(text = "1:2")]
struct Span {
    #[anno(range = 0..10)] // error
    min: u8,
    max: u8,
}

fn main() {}
