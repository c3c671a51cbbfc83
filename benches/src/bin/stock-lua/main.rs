//! The peers that need stock Lua. It takes a job as its arguments, and does one round for each line of its input.
//! Each answer is the nanoseconds and the result.

// The workloads are written against the facade, which would link the sandbox's Lua.
extern crate self as anno;

#[path = "../../../shared/mod.rs"]
mod shared;

use std::collections::BTreeMap;
use std::fmt::Display;
use std::io;
use std::time::Duration;

use anno_benches::time;
use anno_core::*;
use anno_derive::Reflect;
use anno_lua as lua;
use mlua::{FromLua, Function, Lua, LuaSerdeExt, ObjectLike, Table, Value};
use shared::workload::{COUNT, Workload};
use shared::{bare_loads, large_game, one_script};

fn main() {
    let is_ours = Lua::new().named_registry_value::<Value>("anno.lua").unwrap() != Value::Nil;
    assert!(!is_ours, "this program has been linked to the sandbox's Lua");
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    match arguments.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["read", "machine", reader] => read::<shared::machine::Machine>(reader),
        ["read", "wide", reader] => read::<shared::wide::Wide>(reader),
        ["control-script", name] => control_script(name),
        ["deep-copy", records] => deep_copy(records.parse().unwrap()),
        ["one-script", manner, name] => {
            let (_, script) = one_script::scripts().into_iter().find(|(known, _)| *known == name).unwrap();
            let run =
                |lua: &Lua| [bare_loads::FOR_ONE_SCRIPT, &script].map(|it| lua.load(it).exec().unwrap());
            load::<one_script::Data>(manner, &|lua| _ = run(lua));
        }
        ["large-game", manner, folder, ref mods @ ..] => {
            load::<large_game::Data>(manner, &|lua| {
                lua.load(bare_loads::FOR_MODS).call((folder, mods)).unwrap()
            });
        }
        _ => panic!("`cargo bench` runs this program"),
    }
}

/// `summary` is not timed.
fn serve<R, S: Display>(job: impl Fn() -> R, summary: impl Fn(&R) -> S) {
    println!("ready");
    for _ in io::stdin().lines() {
        let mut result = None;
        let elapsed: Duration = time(|| result = Some(job()));
        let shown = summary(&result.expect("the job has run"));
        // Freeing the result is settled here, and not in the next round.
        time(|| ());
        println!("{} {shown}", elapsed.as_nanos());
    }
}

fn read<T: Workload>(reader: &str) {
    let lua = Lua::new();
    let table = T::table(&lua, COUNT);
    let job = || match reader {
        "serde" => lua.from_value::<BTreeMap<String, T>>(table.clone()).unwrap(),
        _ => BTreeMap::from_lua(table.clone(), &lua).unwrap(),
    };
    serve(job, anno_checksum::of);
}

fn control_script(name: &str) {
    let lua = Lua::new();
    let scripts: Vec<Value> = lua.load(shared::CONTROL_SCRIPTS).eval().unwrap();
    let script = scripts.chunks(2).find(|script| script[0].to_string().unwrap() == name).unwrap();
    let tick: Function = script[1].as_function().unwrap().call(()).unwrap();
    serve(|| tick.call::<f64>(()).unwrap(), |result| *result);
}

/// The collector is stopped while it copies, which is its best case.
fn deep_copy(records: u32) {
    let lua = Lua::new();
    let module: Table = lua.load(shared::DEEP_COPY).eval().unwrap();
    let all: Table = module.call_function("records", records).unwrap();
    lua.gc_stop();
    let copy =
        || module.call_function::<Table>("copy", (&all, lua.create_table().unwrap())).unwrap().raw_len();
    serve(copy, |length| lua.gc_collect().map(|()| *length).unwrap());
}

fn load<T: Reflect>(manner: &str, run_scripts: &dyn Fn(&Lua)) {
    serve(|| bare_loads::load::<T>(manner == "best", run_scripts), |(data, _)| anno_checksum::of(data));
}
