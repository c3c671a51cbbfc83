use anno::{Reflect, Value};

type Map = std::collections::BTreeMap<String, Value>;

#[derive(Reflect)]
struct NotAMap {
    #[anno(rest)] // error
    more: Vec<Value>,
}

#[derive(Reflect)]
#[anno(allow_unknown)] // error
struct Twice {
    #[anno(rest, rename = "x")] // error
    more: Map,
    #[anno(rest)] // error
    again: Map,
}

#[derive(Reflect)]
struct Open {
    #[anno(rest)]
    more: Map,
}

#[derive(Reflect)]
struct ThroughAParent {
    #[anno(flatten)] // error
    open: Open,
    #[anno(rest)]
    again: Map,
}

#[derive(Reflect)]
struct Tuple(#[anno(rest)] Map); // error

#[derive(Reflect)]
#[anno(allow_unknown("sound", "port"))] // error
struct PassesOverAField {
    port: u16,
}

fn main() {}
