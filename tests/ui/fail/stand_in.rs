use anno::Reflect;

#[derive(Reflect)]
struct Seconds(f64);

#[derive(Reflect)]
struct Spell {
    #[anno(with = Seconds)] // error
    cooldown: std::time::Duration,
    #[anno(with = Minutes)] // error
    duration: std::time::Duration,
}

fn main() {}
