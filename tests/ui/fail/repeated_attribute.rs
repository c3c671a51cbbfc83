use anno::Reflect;

#[derive(Reflect)]
struct Machine {
    #[anno(required, required)] // error
    image: String,
    #[anno(rename = "a")]
    #[anno(rename = "b")] // error
    sound: String,
}

fn main() {}
