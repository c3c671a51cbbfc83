use anno::Reflect;

#[derive(Reflect)]
struct Machine {
    #[anno(range = 0..=5)] // error
    name: String,
    #[anno(range = 0..=5)] // error
    sizes: Vec<u8>,
    #[anno(lenient)] // error
    label: Option<String>,
    #[anno(name)] // error
    id: u32,
}

#[derive(Reflect)]
#[anno(lenient)] // error
struct Label {
    text: String,
}

#[derive(Reflect)]
enum Sign {
    #[anno(lenient)] // error
    Written { label: Option<Label> },
    #[anno(lenient)]
    Numbered { label: String, number: Option<u8>, note: String },
}

fn main() {}
