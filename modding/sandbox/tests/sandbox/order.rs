//! `pairs`, `next` and `#`.

use anno::sandbox::{LimitReached, Limits, Sandbox};

use crate::budget::{run, with_budget};
use crate::eval;

const KEYS: &str =
    "local function keys(t) local all = {} for key in pairs(t) do all[#all + 1] = tostring(key) end
    return #t .. ': ' .. table.concat(all, ' ') end ";

#[test]
fn the_list_comes_first_and_then_the_order_of_insertion() {
    for (source, expected) in [
        ("t = {z = 1, 'x', a = 1, 'y', [0] = 1, [1.5] = 1, [true] = 1}", "2: 1 2 z a 0 1.5 true"),
        ("t = {a = 1, b = 1, c = 1} t.a = nil t.a = 1 t.b = 2", "0: b c a"),
        ("t = {} t[3], t.x = 1, 1 t[2] = 1 t[1] = 1", "3: 1 2 3 x"),
        ("t = {1, nil, 3}", "3: 1 3"),
        ("t = {nil, nil, 3, nil}", "3: 3"),
        ("t = {[2] = 'gone', [4] = 1, 1, nil, 3}", "4: 1 3 4"),
        ("t = table.pack(1, nil, 3)", "3: 1 3 n"),
        ("t = table.deepcopy{1, nil, 3, x = 1}", "3: 1 3 x"),
        ("t = {1, nil, 3} t[3] = nil", "1: 1"),
        ("t = {1, 2, 3} t[3], t[2] = nil, nil t[3] = 3", "1: 1 3"),
        ("t = {} t[2^53] = 1 t[2.0] = 1 t[1.0] = 1", "2: 1 2 9007199254740992"),
        ("t = {[{}] = 1, [print] = 1}", "0: table: 0x00000001 function: 0x00000002"),
    ] {
        assert_eq!(eval::<String>(&format!("{KEYS} {source} return keys(t)")), expected, "{source}");
    }
}

#[test]
fn weak_tables_keep_everything() {
    let sandbox = Sandbox::new(Limits::new()).unwrap();
    let lua = sandbox.lua();
    let source = "local late = {} early, later = setmetatable({{}, [{}] = 1}, {__mode = 'kv'}), setmetatable({{}}, late)
        late.__mode, late.__gc = 'v', function() finalized = true end";
    sandbox.run(|| lua.load(source).exec()).unwrap().unwrap();
    lua.gc_collect().unwrap();
    let source = "return early[1] and next(early, 1) and later[1] and not finalized";
    assert!(sandbox.run(|| lua.load(source).eval::<bool>()).unwrap().unwrap());
}

#[test]
fn a_walk_goes_on_from_a_removed_key_in_the_same_run_and_is_told_what_to_write_in_a_later_one() {
    let (sandbox, globals) = with_budget(100_000);
    let remove = "t = {1, a = 1, b = 1} t.a, t[1] = nil return next(t, 'a') .. next(t, 1)";
    assert_eq!(run(&sandbox, &globals, remove).unwrap(), "bb");
    for (key, shown) in [("'a'", "\"a\""), ("1", "1")] {
        let message = run(&sandbox, &globals, &format!("return next(t, {key})")).unwrap();
        assert!(message.contains(&format!("{shown} is not in the table")), "{message}");
        let advice = message.split('`').nth(3).unwrap();
        assert_eq!(run(&sandbox, &globals, &format!("local key = {key} return ({advice})")).unwrap(), "b");
    }
    let rename =
        "t = {a = 1, b = 1} for key in pairs(t) do if #key == 1 then t[key], t[key .. key] = nil, 1 end end";
    assert_eq!(run(&sandbox, &globals, &format!("{KEYS} {rename} return keys(t)")).unwrap(), "0: aa bb");
}

#[test]
fn no_way_of_emptying_a_table_takes_quadratic_work() {
    for key in ["i", "-i", "'k' .. i"] {
        for pattern in [
            "while next(t) do t[next(t)] = nil end",
            "for k in pairs(t) do t[k] = nil next(t) end",
            "for i = N, 1, -1 do t[KEY] = nil next(t, KEY) end",
            "for i = N + 1, 3 * N do t[KEY] = 1 t[next(t)] = nil end",
        ] {
            let (sandbox, globals) = with_budget(10_000_000);
            let source = format!("local N, t = 20000, {{}} for i = 1, N do t[KEY] = i end {pattern}")
                .replace("KEY", key);
            assert_eq!(run(&sandbox, &globals, &source), Ok::<_, LimitReached>(String::new()), "{source}");
        }
    }
}

#[test]
fn a_walk_meets_each_key_once_whatever_happens_during_it() {
    let source = "for seed = 1, 60 do
      math.randomseed(seed)
      local t, range = {}, ({8, 60, 300})[seed % 3 + 1]
      local function any() return ({math.random(range), 'k' .. math.random(range), false})[math.random(2 + seed % 2)] end
      for _ = 1, 40 do
        for _ = 1, math.random(range) do t[any()] = math.random(3) > 1 or nil end
        for _ = 1, math.random(0, 1) * 25 do next(t) end
        local due = table.deepcopy(t)
        for key in pairs(t) do
          assert(due[key], 'a key came twice')
          due[key] = nil
          local choice, other = math.random(8), any()
          if choice <= 3 then t[key] = nil end
          if choice == 4 then t[other], due[other] = nil, nil end
          if choice % 3 == 0 then next(t) end
          if choice == 1 and math.random(4) == 1 then for _ in pairs(t) do end end
        end
        assert(next(due) == nil, 'a key was missed')
      end
    end
    return true";
    assert!(eval::<bool>(source));
}

#[test]
fn tables_follow_a_simple_model() {
    let cases = std::env::var("ANNO_TABLE_CASES").map_or(150, |count| count.parse().unwrap());
    for seed in 0..cases {
        let mut random = fastrand::Rng::with_seed(seed);
        crate::model::compare(&Vec::from_iter(std::iter::repeat_with(|| random.u8(..)).take(900)));
    }
}
