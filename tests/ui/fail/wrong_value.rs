use anno::Reflect;

fn wrong_argument(_: &String) -> Result<(), String> {
    Ok(())
}

fn wrong_result(_: &u8) -> bool {
    true
}

#[derive(Reflect)]
struct Machine {
    #[anno(default = "gear")] // error
    name: String,
    #[anno(default = 1)] // error
    speed: f32,
    #[anno(default = MISSING)] // error
    tier: u8,
    #[anno(range = 0..=1)] // error
    alpha: f32,
    #[anno(range = 5)] // error
    slots: u8,
    #[anno(validate = wrong_argument)] // error
    width: u8,
    #[anno(validate = wrong_result)] // error
    height: u8,
    #[anno(validate = missing)] // error
    depth: u8,
}

fn main() {}
