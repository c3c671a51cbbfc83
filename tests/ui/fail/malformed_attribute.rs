use anno::Reflect;

#[derive(Reflect)]
struct Machine {
    #[anno] // error
    a: u8,
    #[anno = "required"] // error
    b: u8,
    #[anno(required = true)] // error
    c: u8,
    #[anno(rename)] // error
    d: u8,
    #[anno(rename = key)] // error
    e: u8,
    #[anno(checksum)] // error
    f: u8,
    #[anno(checksum(skip))] // error
    g: u8,
    #[anno(validate = "check")] // error
    h: u8,
    #[anno("required")] // error
    i: u8,
    #[anno(required lenient)] // error
    j: u8,
    #[anno(@)] // error
    k: u8,
    #[anno(range(0, 5))] // error
    l: u8,
}

#[derive(Reflect)]
#[anno(rename_all = "kebab_case")] // error
struct Style {
    max_health: u8,
}

#[derive(Reflect)]
#[anno(default = 1)] // error
struct Defaulted {
    health: u8,
}

#[derive(Reflect)]
#[anno(crate = "engine::anno")] // error
struct Quoted {
    health: u8,
}

fn main() {}
