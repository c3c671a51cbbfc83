#![allow(unused)]

struct Game;
struct Stranger;

#[derive(anno::Reflect, Clone)]
#[anno(object)]
struct Tower(u32);

#[derive(anno::Reflect)]
struct Health {
    points: u32,
}

struct Host;

#[anno::api(include(Stranger))] // error
impl Game {
    fn build(&mut self) {}
}

#[anno::api(part = Again)]
impl Game {
    #[anno(rename = "build")]
    fn build_again(&mut self) {} // error
}

#[anno::api(table = "map")] // error
impl Game {}

#[anno::api(part = Spaced, table = "the map")] // error
impl Game {}

#[anno::api(part = Both, table = "map", on = Tower)] // error
impl Game {}

#[anno::api(part = Twice, part = Thrice)] // error
impl Game {}

#[anno::api(part = Misspelt, tabel = "map")] // error
impl Game {}

#[anno::api(game = Game)]
impl Tower {
    fn new() -> Self { Self(0) } // error
    fn own(&self, game: Game) {} // error
    fn two(&self, game: &Game, again: &mut Game) {} // error
    fn marked(&self, #[anno(default)] game: &Game) {} // error
    fn grow(&mut self) {} // error
}

#[anno::api(game = Game)]
impl Health {
    fn heal(&mut self, host: &mut Host) {} // error
}

#[anno::api(part = OfHealth, on = Health)]
impl Game {
    fn hurt(&mut self, points: u32) {} // error
}

#[anno::api(game = Game, table = "host")]
impl Host {
    fn greet(&self) {} // error
}

fn main() {}
