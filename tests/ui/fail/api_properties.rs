#![allow(unused)]

struct Game;
struct Host;

#[anno::api]
impl Game {
    #[anno(get)]
    fn level(&self, of: u8) -> u8 { 0 } // error
    #[anno(get)]
    fn nothing(&self) {} // error
    #[anno(get)]
    fn next(&mut self) -> u8 { 0 } // error
    #[anno(set)]
    fn set_size(&mut self, width: u8, height: u8) {} // error
    #[anno(get, several)] // error
    fn both(&self) -> (u8, u8) { (0, 0) }
    #[anno(client)]
    fn cheat(&mut self) {} // error
    fn hosts(&self, first: &mut Host, second: &mut Host) {} // error
}

#[anno::api(part = Lone)]
impl Game {
    #[anno(set)]
    fn set_speed(&mut self, speed: u8) {} // error
}

#[anno::api(part = Types)]
impl Game {
    #[anno(get)]
    fn pace(&self) -> u8 { 0 }
    #[anno(set)]
    fn set_pace(&mut self, pace: u8) -> u8 { 0 } // error
    #[anno(several)]
    fn one(&self) -> u8 { 0 } // error
}

fn main() {}
