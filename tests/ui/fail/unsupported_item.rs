use anno::Reflect;

#[derive(Reflect)]
union Bits { // error
    int: u32,
    float: f32,
}

#[derive(Reflect)]
enum Never {} // error

#[derive(Reflect)]
struct Borrowed<'a> { // error
    name: &'a str,
}

fn main() {}
