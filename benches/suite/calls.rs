//! 10,000 calls from a script into the game: a reflected function beside mlua's `create_function`.

use std::cell::RefCell;
use std::rc::Rc;

use anno::lua::api::Functions;
use anno_benches::{Goal, race, report, time};
use mlua::{BorrowedStr, Lua, Table};

#[derive(Default, Debug, PartialEq)]
struct Game {
    total: f64,
}

#[anno::api]
impl Game {
    fn push(&mut self, id: u32, force: f32, is_wet: bool) -> f64 {
        self.total += f64::from(id) + f64::from(force) + f64::from(u8::from(is_wet));
        self.total
    }

    fn say(&mut self, text: &str, id: u32, seconds: f32) -> f64 {
        self.push(id, seconds, text.len() > 3)
    }

    fn limited(
        &mut self,
        #[anno(range = 1..)] id: u32,
        #[anno(range = 0.0..)] force: f32,
        is_wet: bool,
    ) -> f64 {
        self.push(id, force, is_wet)
    }
}

fn by_hand(lua: &Lua, game: &Rc<RefCell<Game>>) -> mlua::Result<Table> {
    let [for_push, for_say, for_limited] = [(); 3].map(|()| game.clone());
    let push = move |_: &Lua, (id, force, is_wet)| Ok(for_push.borrow_mut().push(id, force, is_wet));
    let say = move |_: &Lua, (text, id, seconds): (BorrowedStr, _, _)| {
        Ok(for_say.borrow_mut().say(&text, id, seconds))
    };
    let limited = move |_: &Lua, (id, force, is_wet)| match (id, force) {
        (1.., 0.0..) => Ok(for_limited.borrow_mut().limited(id, force, is_wet)),
        _ => Err(mlua::Error::runtime("out of range")),
    };
    lua.create_table_from([
        ("push", lua.create_function(push)?),
        ("say", lua.create_function(say)?),
        ("limited", lua.create_function(limited)?),
    ])
}

pub(crate) fn run() {
    let (lua, functions) = (Lua::new(), Functions::<Game>::new("game"));
    let (mut ours, theirs) = (Game::default(), Rc::default());
    let (our_table, their_table) = (functions.table(&lua).unwrap(), by_hand(&lua, &theirs).unwrap());
    for (job, call) in [
        ("two numbers and a boolean", "push(i, 0.5, true)"),
        ("a string and two numbers", "say('hello', i, 0.5)"),
        ("the first, with two ranges", "limited(i, 0.5, true)"),
    ] {
        let script = format!("local game, last = ... for i = 1, 10000 do last = game.{call} end return last");
        let script = lua.load(script).into_function().unwrap();
        let our_run = |game: &mut Game| functions.lend(game, || script.call::<f64>(&our_table).unwrap());
        let their_run = || script.call::<f64>(&their_table).unwrap();
        assert_eq!(our_run(&mut ours), their_run());
        let times = race(|| time(|| our_run(&mut ours)), || time(their_run));
        report(job, "mlua's create_function", times, Goal::Faster(1.0));
    }
}
