#![allow(unused)]

struct Game;

#[anno::api]
impl Game {
    fn finish(self) {} // error
    fn boxed(self: Box<Self>) {} // error
    async fn wait(&self) {} // error
    unsafe fn poke(&self) {} // error
    fn any<T>(&self, value: T) {} // error
    fn show(&self, text: impl ToString) {} // error
    fn label(&self, text: Option<&str>) {} // error
    fn place(&self, (x, y): (u8, u8)) {} // error
    fn twins(&self, a: u8, _a: u8) {} // error
    fn all(&self) -> impl Iterator<Item = u8> { 0..1 } // error
    fn one(&self) {}
    #[anno(rename = "one")]
    fn two(&self) {} // error
    #[anno(default)] // error
    fn three(&self) {}
    fn four(#[anno(required)] a: u8) {} // error
    fn five(#[anno(flatten)] a: u8) {} // error
    #[anno(skip)]
    fn helper<T>(self, _: &mut T) {}
}

#[anno::api] // error
struct Wrong;

#[anno::api]
impl Clone for Wrong { // error
    fn clone(&self) -> Self { Self }
}

fn main() {}
