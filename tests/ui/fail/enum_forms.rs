use anno::Reflect;

#[derive(Reflect)]
#[anno(content = "value")] // error
enum NoTag {
    Wait(u8),
}

#[derive(Reflect)]
#[anno(tag = "type", content = "type")] // error
enum OneKey {
    Wait(u8),
}

#[derive(Reflect)]
#[anno(tag = "type", content = "value")] // error
enum NoContent {
    Stop,
}

#[derive(Reflect)]
enum DefaultWithoutTag {
    #[anno(default)] // error
    Stop,
}

#[derive(Reflect)]
#[anno(tag = "type")]
enum Defaults {
    #[anno(default)]
    Stop,
    #[anno(default)] // error
    Go,
    #[anno(default = 1)] // error
    Wait,
}

#[derive(Reflect)]
#[anno(numbered)]
enum Numbered {
    #[anno(alias = "up")] // error
    North,
    Other(u8), // error
}

#[derive(Reflect)]
#[anno(numbered, tag = "type")] // error
enum NumberedAndTagged {
    North,
}

#[derive(Reflect)]
#[anno(numbered)]
#[repr(u64)]
enum Huge {
    Most = u64::MAX, // error
}

#[derive(Reflect)]
#[anno(rename = "burner")] // error
struct NamedForNothing {
    slots: u8,
}

#[derive(Reflect)]
#[anno(tag = "type")]
struct TagIsAField {
    r#type: u8, // error
}

#[derive(Reflect)]
struct Typed {
    r#type: u8,
}

#[derive(Reflect)]
#[anno(tag = "type")] // error
struct TagIsInherited {
    #[anno(flatten)]
    parent: Typed,
}

#[derive(Reflect)]
#[anno(tag = "type", rename = "burner")]
struct Burner {
    slots: u8,
}

#[derive(Reflect)]
#[anno(tag = "type")] // error
enum TwoNames {
    Stove(Burner),
}

fn main() {}
