//! Ordinary control scripts under the budget and the clock, beside the same in stock Lua with neither.

use std::cell::Cell;

use anno::sandbox::{Limits, Sandbox};
use anno_benches::{Goal, race, report, time};
use mlua::{Function, Value};

use crate::shared::CONTROL_SCRIPTS;
use crate::stock::StockLua;

pub(crate) fn run() {
    for index in 0.. {
        let sandbox = Sandbox::for_play(Limits::new().work(50_000_000)).unwrap();
        let globals = sandbox.new_globals("bench").unwrap();
        let scripts: Vec<Value> =
            sandbox.compile(CONTROL_SCRIPTS, "=bench", &globals).unwrap().call(()).unwrap();
        let Some([name, set_up]) = scripts.chunks(2).nth(index) else { break };
        let (name, tick): (_, Function) =
            (name.to_string().unwrap(), set_up.as_function().unwrap().call(()).unwrap());
        let (mut stock, result) = (StockLua::start(&["control-script", &name]), Cell::new(0.0));
        let ours = || time(|| result.set(sandbox.run(|| tick.call::<f64>(())).unwrap().unwrap()));
        report(&name, "stock Lua", race(ours, || stock.round(&result.get().to_string())), Goal::Within(1.25));
    }
}
