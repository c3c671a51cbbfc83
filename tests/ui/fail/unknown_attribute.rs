use anno::Reflect;

#[derive(Reflect)]
struct Machine {
    #[anno(requierd)] // error
    image: String,
    #[anno(Required)] // error
    sound: String,
    #[anno(colour = "red")] // error
    tint: String,
    #[anno(Tooltip("Power draw"))] // error
    power: f32,
    #[anno(omit)] // error
    icon: String,
}

/// A type whose derive failed causes no more errors where it is used.
#[derive(Reflect)]
struct Data {
    #[anno(required)]
    machine: Machine,
    #[anno(flatten)]
    parent: Machine,
}

fn main() {}
