use anno::Reflect;

#[derive(Reflect)]
struct Burner {
    r#type: String,
}

#[derive(Reflect)]
#[anno(tag = "type")]
enum Declared {
    Electric { r#type: String }, // error
    Fluid {
        #[anno(alias = "type")] // error
        kind: String,
    },
    Heat(u8, u8),                     // error
    Burner(#[anno(required)] Burner), // error
}

#[derive(Reflect)]
#[anno(tag = "type")] // error
enum Inherited {
    Burner(Burner),
}

#[derive(Reflect)]
#[anno(tag = "type")]
enum NoStruct {
    Solar(u8), // error
}

fn main() {}
