//! For any script and any limit, a load gives the unlimited load's data or fails.

use std::time::Duration;

use anno::mods::{Loader, Source};
use fastrand::Rng;

use crate::{Data, INFO};

/// Each needs more of something as `N` grows.
const DEMANDS: [&str; 11] = [
    "string.rep('a', N * 8)",
    "string.rep('', N * 8)",
    "local t = {} for i = 1, N // 4 do t[i] = i end",
    "local s = 'x' while #s < N * 4 do s = s .. s end",
    "table.concat({('a'):rep(N), ('b'):rep(N)}, ('c'):rep(N))",
    "table.unpack({}, 1, N)",
    "string.byte(('x'):rep(N), 1, -1)",
    "table.move({}, 1, N // 2, 2)",
    "assert(load('return {' .. ('1.5,'):rep(N // 16) .. '}'))",
    "local function deep(n) return n > 0 and 1 + deep(n - 1) or 0 end deep(N // 8)",
    "require('big')",
];

/// Each tries to live through a failure of `BODY`.
const DISGUISES: [&str; 8] = [
    "pcall(function() BODY end)",
    "xpcall(function() BODY end, function() return 'other' end)",
    "coroutine.resume(coroutine.create(function() BODY end))",
    "pcall(coroutine.wrap(function() BODY end))",
    "load(function() BODY end)",
    "pcall(function() local _ <close> = closing(function(_, problem) assert(not problem) end) BODY end)",
    "pcall(function() local _ <close> = closing(function() BODY end) end)",
    "(function() local c = coroutine.create(function() local _ <close> = closing(function() BODY end) coroutine.yield() end)
       coroutine.resume(c) return coroutine.close(c) end)()",
];

fn script(rng: &mut Rng) -> String {
    let mut body = DEMANDS[rng.usize(..DEMANDS.len())].replace('N', &rng.usize(1000..400_000).to_string());
    for level in 0..rng.usize(1..4) {
        let attempt = DISGUISES[rng.usize(..DISGUISES.len())].replace("BODY", &body);
        body = format!("local ok = {attempt} data.item.level{level} = {{size = ok and 1 or 0}}");
    }
    format!("local function closing(f) return setmetatable({{}}, {{__close = f}}) end {body}")
}

#[test]
fn a_limit_fails_the_load_or_changes_nothing() {
    let (mut rng, mut failures) = (Rng::with_seed(11), 0);
    for _ in 0..100 {
        let script = script(&mut rng);
        let files = [("info.json", INFO.into()), ("data.lua", script.clone()), ("big.lua", " ".repeat(5000))];
        let loader = Loader::<Data>::new().source(Source::embedded(files));
        let unlimited = anno::checksum::of(&loader.load().unwrap().data);
        for limited in [
            loader.clone().memory_limit(rng.usize(200_000..1_000_000)),
            loader
                .clone()
                .memory_limit(rng.usize(1_000_000..4_000_000))
                .file_size_limit(rng.usize(3000..7000)),
            loader.clone().time_limit(Duration::from_micros(rng.u64(1..3000))),
        ] {
            match limited.load() {
                Ok(loaded) => assert_eq!(anno::checksum::of(&loaded.data), unlimited, "{script}"),
                Err(report) => {
                    assert!(report.to_string().contains("limit"), "{script}\n{report}");
                    failures += 1;
                }
            }
        }
    }
    assert!((60..290).contains(&failures), "{failures} of 300 loads failed");
}
