//! `pairs` and `next`.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use anno::lua::mlua::{HookTriggers, VmState};
use anno::sandbox::{Limits, Sandbox};

use crate::eval;

/// Hundreds of Lua's instructions.
fn work(source: &str, size: usize) -> usize {
    let (sandbox, count) = (Sandbox::new(Limits::new()).unwrap(), Arc::new(AtomicUsize::new(0)));
    let counter = count.clone();
    let lua = sandbox.lua();
    lua.set_global_hook(HookTriggers::new().every_nth_instruction(100), move |_, _| {
        counter.fetch_add(1, Ordering::Relaxed);
        Ok(VmState::Continue)
    })
    .unwrap();
    lua.load(format!("local N, t = {size}, {{}} {source}")).exec().unwrap();
    count.load(Ordering::Relaxed)
}

#[test]
fn no_pattern_is_quadratic() {
    let settle = "for i = 1, 100 do t['k' .. i] = i end for _ = 1, 30 do next(t) end";
    let fill = "for i = 1, N do t[i] = i end for _ in pairs(t) do end";
    for pattern in [
        "for k in pairs(t) do t[k] = nil end for i = 1, N do t[i] = 1 for _ in pairs(t) do end t[i] = nil end",
        "for k in pairs(t) do t[k] = nil end t[0] = 1 for i = 1, N do t[i] = 1 for _ in pairs(t) do end t[i] = nil end",
        "for i = 1, N do t[i] = 1 next(t, i) end",
        "for i = 1, N do t[-i] = 1 next(t) next(t, -i) end",
        &format!("{fill} for i = 2, N - 1 do t[i] = nil end for _ = 1, N do next(t, (next(t))) end"),
        &format!("{fill} for i = 1, N do t[i] = nil end for i = 1, N do next(t, i) end"),
        &format!("{fill} for i = N, 1, -1 do t[i] = nil next(t, i) end"),
        &format!("{fill} while next(t) do t[next(t)] = nil end"),
    ] {
        for source in [pattern.to_owned(), format!("{settle} {pattern}")] {
            let (small, large) = (work(&source, 400), work(&source, 1600));
            // Four times the size is 16 times the work if it is quadratic.
            assert!(large < 8 * small, "{small} and then {large} for: {source}");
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
fn a_settled_table_keeps_its_order_and_adds_at_the_end() {
    let source = "local t, keys = {}, {}
        for i = 10, 49 do t[i] = true end
        for _ = 1, 30 do next(t) end
        t[2], t[1] = true, true
        for key in pairs(t) do keys[#keys + 1] = key end
        return keys";
    assert_eq!(eval::<Vec<u8>>(source), (10..50).chain([1, 2]).collect::<Vec<_>>());
}

#[test]
fn a_loop_over_a_small_table_does_not_meet_the_keys_that_it_adds() {
    for (inner, walked) in [
        ("", 0),
        ("next(t)", 0),
        ("for _ in pairs(t) do break end", 0),
        ("for _ in pairs(t) do walked = walked + 1 end", 4 + 5 + 6),
        (
            "for _ in pairs(t) do end t[key .. 'y'] = 1 for _ in pairs(t) do walked = walked + 1 end",
            5 + 7 + 9,
        ),
    ] {
        let source = format!(
            "local t, met, walked = {{a = 1, b = 1, c = 1}}, '', 0
             for key in pairs(t) do t[key .. 'x'], met = 1, met .. key {inner} assert(#met < 9) end
             assert(pairs(t) == next)
             return met, walked"
        );
        assert_eq!(eval::<(String, u8)>(&source), ("abc".into(), walked), "{inner}");
    }
}

#[test]
fn a_loop_that_was_left_early_hides_no_key_from_a_later_walk() {
    for walk in [
        "for key in pairs(t) do met = met .. key end",
        "for key in next, t do met = met .. key end",
        "local key = next(t) while key do met, key = met .. key, next(t, key) end",
        "for key in pairs(t) do met = met .. (met == '' and key or '') .. (next(t, key) or '') end",
    ] {
        let source = format!(
            "local t, met = {{a = 1, c = 1}}, '' for _ in pairs(t) do break end t.b = 1 {walk} return met"
        );
        assert_eq!(eval::<String>(&source), "abc", "{walk}");
    }
}
