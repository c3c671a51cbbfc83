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

fn main() {}
