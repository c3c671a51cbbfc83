use anno::Reflect;

#[derive(Reflect)]
#[anno(required)] // error
#[anno(untagged)] // error
#[anno(alias = "machine")] // error
struct Machine {
    #[anno(rename_all = "kebab-case")] // error
    image: String,
    #[anno(allow_unknown)] // error
    sound: String,
}

#[derive(Reflect)]
#[anno(positional)] // error
struct Point(
    #[anno(rename = "x")] // error
    f32,
    #[anno(flatten)] // error
    f32,
);

#[derive(Reflect)]
#[anno(default)] // error
#[anno(transparent)] // error
#[anno(family)] // error
enum Source {
    #[anno(skip)] // error
    Void,
    #[anno(untagged)] // error
    Burner(u8),
    #[anno(validate = check)] // error
    Electric { drain: u8 },
}

#[derive(Reflect)]
struct Generic<#[anno(skip)] T> { // error
    inner: Option<T>,
}

fn main() {}
