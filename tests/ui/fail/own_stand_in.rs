use anno::Reflect;

#[derive(Reflect)]
struct Number(u8);

#[derive(Reflect)]
#[anno(stand_in = Number)] // error
struct NoConversion(fn());

#[derive(Reflect)]
#[anno(stand_in = Itself)] // error
struct Itself(u8);

#[derive(Reflect)]
#[anno(stand_in = Number, transparent)] // error
struct TwoForms(u8);

#[derive(Reflect)]
#[anno(stand_in = Number)]
struct Inside {
    #[anno(required)] // error
    id: u8,
}

#[derive(Reflect)]
struct OnAField {
    #[anno(stand_in = Number)] // error
    id: u8,
}

fn main() {}
