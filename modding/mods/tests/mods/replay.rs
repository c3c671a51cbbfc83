//! The replay that finds lines must not change what a program means.

use std::sync::{Arc, Mutex};

use anno::lua::mlua::Variadic;
use anno::mods::{Loader, Source};

use crate::programs::program;
use crate::{Data, INFO};

const EMIT: &str = "local tostring, pack, record = tostring, table.pack, record
function emit(...) local all = pack(...) for i = 1, all.n do all[i] = tostring(all[i]) end
  record(table.unpack(all)) record(debug.traceback()) end";

#[test]
fn generated_programs_do_the_same_with_and_without_marks() {
    let (mut events, mut errors) = (0, 0);
    for seed in 0..120 {
        let source = program(seed) + "data.item.a = {made_of = 'b'}";
        let runs = Arc::new(Mutex::new(Vec::<Vec<String>>::new()));
        let shared = runs.clone();
        let loader = Loader::<Data>::new()
            .source(Source::embedded([("info.json", INFO.to_owned()), ("data.lua", source.clone())]))
            .setup(move |lua| {
                let runs = shared.clone();
                runs.lock().unwrap().push(Vec::new());
                let record = move |_: &_, words: Variadic<String>| {
                    runs.lock().unwrap().last_mut().unwrap().push(words.join(" "));
                    Ok(())
                };
                lua.globals().set("record", lua.create_function(record)?)
            })
            .prelude(EMIT);

        let report = loader.load().unwrap_err();
        let line = report.iter().next().unwrap().location().and_then(|location| location.position());
        assert_eq!(line.map(|at| at.line), Some(source.lines().count()), "seed {seed}: {report}");
        let [plain, marked] = &runs.lock().unwrap()[..] else { panic!("seed {seed}: {report}") };
        for (plain, marked) in plain.iter().zip(marked) {
            assert_eq!(plain, marked, "seed {seed}:\n{source}");
        }
        assert_eq!(plain.len(), marked.len(), "seed {seed}");
        events += plain.len();
        errors += plain.iter().filter(|event| event.starts_with("false __base__")).count();
    }
    assert!(events > 20_000 && (300..3000).contains(&errors), "{events} events, {errors} of them errors");
}

#[test]
fn a_script_that_asks_where_it_is_gets_its_blame() {
    let source = "local here, loaded = debug.getinfo(1), load('return debug.getinfo(1)')()
        if here.what == 'main' and here.lastlinedefined == 0 and loaded.what == 'main' then
          data.item.a = {made_of = 'b'}
        end";
    let report = crate::loader(source).load().unwrap_err();
    assert_eq!(report.iter().next().unwrap().location().unwrap().to_string(), "__base__/data.lua:3");
}
