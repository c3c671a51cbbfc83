use anno::Reflect;

type Tags = String;

#[derive(Reflect)]
struct Machine {
    #[anno(single_or_list)] // error
    name: String,
    #[anno(single_or_list)] // error
    tags: Tags,
    #[anno(single_or_list)] // error
    size: [u8; 2],
    #[anno(sparse)] // error
    slots: Option<u8>,
}

fn main() {}
