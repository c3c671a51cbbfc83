use anno::Reflect;

#[derive(Reflect, Default)]
struct Size {
    width: u8,
}

#[derive(Reflect)]
struct Item {
    #[anno(required)]
    stack: u16,
    #[anno(skip)]
    cache: u8,
    size: Size,
    #[anno(flatten)]
    bounds: Size,
    #[anno(rest)]
    more: std::collections::BTreeMap<String, u8>,
}

macro_rules! child {
    ($name:ident, $($change:tt)*) => {
        #[derive(Reflect)]
        struct $name {
            #[anno(flatten, $($change)*)]
            item: Item,
        }
    };
}

child!(Again, required(stack)); // error
child!(Skipped, default(cache = 1)); // error
child!(Inside, default(size.width = 1)); // error
child!(Whole, required(bounds)); // error
child!(Rest, required(more)); // error

#[derive(Reflect)]
struct AnotherType {
    #[anno(flatten)] // error
    item: Item,
    stack: String,
}

fn main() {}
