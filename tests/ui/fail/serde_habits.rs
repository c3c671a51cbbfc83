use anno::Reflect;

#[derive(Reflect)]
#[anno(deny_unknown_fields)] // error
struct Machine {
    #[anno(skip_serializing_if = "Option::is_none")] // error
    icon: Option<String>,
    #[anno(deserialize_with = "seconds")] // error
    time: f32,
    #[anno(with = "seconds")] // error
    delay: f32,
    #[anno(rename(serialize = "a"))] // error
    speed: f32,
    #[anno(skip_serializing)] // error
    cache: u32,
}

#[derive(Reflect)]
#[anno(from = "u8")] // error
enum Source {
    Electric,
    #[anno(other)] // error
    Unknown,
}

#[derive(Reflect)]
#[anno(bound = "T: Clone")] // error
struct Wrapper<T> {
    inner: Option<T>,
}

fn main() {}
