//! `run --profile`: what each handler costs.

use serde_json::Value;

use crate::support::{Mods, script};

const CONTROL: &str = "local function spin(rounds) for _ = 1, rounds do end end
script.on_event('tick', function(event)
  script.after(1, function() end)
  if event.tick == 7 then script.raise('m:heavy') end
end)
script.on_event('m:heavy', function() spin(2e7 // 1 | 0) end)";

fn mods() -> Mods {
    script("").file("m/control.lua", CONTROL)
}

#[test]
fn the_costliest_comes_first_and_the_checksum_stays() {
    let [plain, profiled] = [&[][..], &["--profile"]]
        .map(|more| mods().run(&[&["run", "--ticks", "9"], more].concat()).good().stdout);
    assert!(profiled.ends_with(&plain), "{profiled}");
    let rows: Vec<Vec<_>> = profiled.lines().map(|line| line.split_whitespace().collect()).collect();
    assert_eq!(rows[0].join(" "), "time work calls worst tick at mod handler line");
    assert_eq!([rows[1][3], rows[1][6], rows[1][7], rows[1][9]], ["1", "7", "m", "m:heavy"], "{profiled}");
    assert!(rows[1][10].ends_with("control.lua:6"), "{profiled}");
}

#[test]
fn an_event_inside_another_counts_once_and_closures_of_one_function_count_together() {
    let stdout = mods().run(&["run", "--ticks", "9", "--profile", "--format", "json"]).good().stdout;
    let profile = &serde_json::from_str::<Value>(&stdout).unwrap()["profile"];
    let handlers = profile["handlers"].as_array().unwrap();
    let of = |role: &str| {
        let found = handlers.iter().find(|it| it["role"] == role).unwrap();
        ["line", "calls", "work"].map(|key| found[key].as_u64().unwrap())
    };
    assert!(matches!(of("event m:heavy"), [6, 1, 20_000_000..20_001_000]), "{profile}");
    assert!(matches!(of("event tick"), [2, 9, 1..20_000]), "{profile}");
    assert!(matches!(of("timer"), [3, 8, 1..2000]), "{profile}");

    let (whole, sum) =
        (&profile["mods"][0], |key: &str| handlers.iter().map(|it| it[key].as_f64().unwrap()).sum::<f64>());
    assert_eq!(
        (handlers.len(), whole["work"].as_f64(), whole["calls"].as_f64()),
        (3, Some(sum("work")), Some(18.0))
    );
    assert!((whole["seconds"].as_f64().unwrap() - sum("seconds")).abs() < 1e-6, "{profile}");
    assert!(profile["ticks"] == 9 && whole["worst_tick"]["work"].as_u64() > Some(20_000_000), "{profile}");
}
