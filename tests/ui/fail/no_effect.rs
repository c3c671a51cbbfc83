use anno::Reflect;

#[derive(Reflect)]
#[anno(untagged, ignore_case)] // error
enum Amount {
    #[anno(alias = "n")] // error
    Exact(u8),
    Between(u8, u8),
}

#[derive(Reflect)]
#[anno(allow_unknown)] // error
#[anno(lenient)] // error
enum Side {
    Left,
    Right,
}

#[derive(Reflect)]
#[anno(default)] // error
struct Sprite {
    #[anno(required)]
    file: String,
    #[anno(default = 32)]
    width: u16,
}

#[derive(Reflect)]
#[anno(positional)] // error
struct Cache {
    #[anno(skip)]
    hits: u32,
}

#[derive(Reflect)]
#[anno(rename_all = "camelCase")] // error
struct Child {
    #[anno(flatten)]
    parent: Cache,
}

fn main() {}
