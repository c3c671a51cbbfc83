use anno::Reflect;

#[derive(Reflect)]
struct Item {
    stack: u16,
    icon: Option<String>,
}

#[derive(Reflect)]
struct Written {
    #[anno(default(stack = 1))] // error
    not_a_parent: u8,
    #[anno(flatten, default(stack = 1), required(stack))] // error
    clash: Item,
    #[anno(flatten, range(stack = 1..5, stack = 2..6))] // error
    twice: Item,
}

#[derive(Reflect)]
struct Malformed {
    #[anno(flatten, range(stack))] // error
    no_value: Item,
    #[anno(flatten, with(stack = u8))] // error
    another_type: Item,
}

#[derive(Reflect)]
struct Misspelt {
    #[anno(flatten, default(stak = 1))] // error
    item: Item,
}

#[derive(Reflect)]
struct AnotherType {
    #[anno(flatten, default(stack = "one"))] // error
    item: Item,
}

#[derive(Reflect)]
struct NotANumber {
    #[anno(flatten, range(icon = 1..5))] // error
    item: Item,
}

#[derive(Reflect)]
struct NoLength {
    #[anno(flatten, len(stack = 1..5))] // error
    item: Item,
}

fn main() {}
