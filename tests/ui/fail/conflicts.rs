use anno::Reflect;

#[derive(Reflect)]
struct Parent {}

#[derive(Reflect)]
struct Machine {
    #[anno(required, default = 1)] // error
    a: u8,
    #[anno(required, skip)] // error
    b: u8,
    #[anno(skip, checksum(omit))] // error
    c: u8,
    #[anno(skip, @1)] // error
    d: u8,
    #[anno(flatten, rename = "base")] // error
    e: Parent,
    #[anno(with = u8, range = 0..5)] // error
    f: u8,
}

#[derive(Reflect)]
#[anno(tag = "type", untagged)] // error
enum Source {
    Void,
    Pair(u8, u8),
}

#[derive(Reflect)]
#[anno(transparent, positional)] // error
struct Speed {
    value: f32,
}

#[derive(Reflect)]
#[anno(text = "1:2", default)] // error
struct Span(u8, u8);

fn main() {}
