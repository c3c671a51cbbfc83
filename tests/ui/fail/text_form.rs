use anno::Reflect;

#[derive(Reflect)]
#[anno(text = "1:2")] // error
struct Span(u8, u8);

fn main() {}
