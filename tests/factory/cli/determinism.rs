//! The same result in every process.

use std::collections::BTreeSet;

use crate::support::{printed, script};

#[test]
fn twenty_processes_agree() {
    let mods = script(include_str!("unsteady.lua"));
    let checksums: BTreeSet<_> = (0..20).map(|_| mods.checksum()).collect();
    assert_eq!(checksums.len(), 1);
    assert_ne!(checksums.first(), Some(&script("").checksum()));
}

const KEYS: &str =
    "local function keys(...) local all = {} for key in ... do all[#all + 1] = tostring(key) end
                    return table.concat(all, ' ') end ";

#[test]
fn keys_come_in_the_order_in_which_they_were_added() {
    let source = "local t = {b = 1, [true] = 1, [10] = 1, a = 1, B = 1, [false] = 1, [-1.5] = 1, [2] = 1}
                  print(keys(pairs(t))) print(keys(next, t))
                  t.aa, t[2] = 1, nil print(keys(pairs(t)), next({}))";
    let (before, after) = ("b true 10 a B false -1.5 2", "b true 10 a B false -1.5 aa");
    assert_eq!(printed(&format!("{KEYS}{source}")), format!("{before}\n{before}\n{after}\tnil"));
}

#[test]
fn loops_may_nest_and_clear_keys() {
    let source = "for _, size in ipairs{5, 100} do
        local t, pairings, cleared = {}, 0, 0
        for i = 1, size do t['k' .. i] = i end
        for _ in pairs(t) do for _ in next, t do pairings = pairings + 1 end end
        for key in pairs(t) do t[key] = nil next(t) next(t, key) cleared = cleared + 1 end
        print(pairings, cleared, next(t))
    end
    print(keys(pairs(setmetatable({}, {__pairs = function() return ipairs{7, 8} end}))))";
    assert_eq!(printed(&format!("{KEYS}{source}")), "25\t5\tnil\n10000\t100\tnil\n1 2");
}

/// If these loops were quadratic they would need 400 million steps, and pass the time limit.
#[test]
fn no_loop_around_next_is_quadratic() {
    let source = "local N, t, count = 20000, {}, 0
        for i = 1, N do t['k' .. i] = i assert(next(t)) end
        for _ in next, t do count = count + 1 assert(next(t)) end
        for _ = 1, N do for _ in pairs(t) do break end end
        while next(t) do
          local key, value = next(t)
          t[key], count = nil, count + 1
          if value > 0 then t[-value] = 0 end
        end
        print(count)";
    assert_eq!(printed(source), "60000");
}

#[test]
fn next_visits_each_key_once_whatever_went_before() {
    let source = "local t, size = {}, 0
        for round = 1, 3000 do
          local key = math.random(2) == 1 and math.random(150) or 'k' .. math.random(150)
          size = size + (t[key] and -1 or 1)
          t[key] = not t[key] or nil
          assert((next(t) == nil) == (size == 0))
          if round % 100 == 0 then
            local seen, count = {}, 0
            for found in pairs(t) do
              assert(t[found] and not seen[found] and next(t))
              seen[found], count = true, count + 1
            end
            assert(count == size)
          end
        end
        print(size > 100)";
    assert_eq!(printed(source), "true");
}

#[test]
fn sorting_keeps_ties_in_order() {
    let source = "for size = 0, 70 do
          local list = {}
          for i = 1, size do list[i] = {rank = math.random(4), place = i} end
          table.sort(list, function(a, b) return a.rank < b.rank end)
          for i = 2, size do
            local a, b = list[i - 1], list[i]
            assert(a.rank < b.rank or a.rank == b.rank and a.place < b.place)
          end
        end
        local words = {'b', 'c', 'a'} table.sort(words) print(table.concat(words))";
    assert_eq!(printed(source), "abc");
}

#[test]
fn addresses_are_numbered_and_nan_has_no_sign() {
    let source = "local t, named = {}, setmetatable({}, {__tostring = function() return 'named' end})
        print(tostring(t), tostring(print), tostring(t), named, 0/0, -(0/0))
        print(('%s %p %5.1f %% %s %s %d'):format(t, t, 0/0, named, nil, 7))";
    assert_eq!(
        printed(source),
        "table: 0x00000001\tfunction: 0x00000002\ttable: 0x00000001\tnamed\tnan\tnan\n\
         table: 0x00000001 0x00000001   nan % named nil 7"
    );
}

#[test]
fn one_mod_does_not_change_the_random_numbers_of_another() {
    let source = "print(math.random(1 << 40))";
    let crowded = script(source).with("a", &[], "math.random()");
    assert_eq!(crowded.check().good().printed(), printed(source));
}

#[test]
fn what_cannot_be_made_steady_is_refused() {
    for (source, message) in
        [("setmetatable({}, {__gc = true})", "__gc is refused"), ("collectgarbage('count')", "is refused")]
    {
        script(source).check().bad(&[message, "in mod `m`"]);
    }
}

#[test]
fn the_iterators_of_pairs_do_not_show_the_hashing() {
    let source = "for i = 1, 24 do
          local x, speed = 'x' .. i, 'speed' .. i
          assert(pairs({[x] = 1, [speed] = 1}) == pairs({[speed] = 1, [x] = 1}))
        end
        print(pairs({a = 1})({b = 2}))";
    assert_eq!(printed(source), "b\t2");
}

#[test]
fn mods_and_defines_are_ordinary_tables_that_refuse_every_change() {
    let source =
        "print(next(mods), rawget(mods, 'm'), getmetatable(defines), table.deepcopy(defines).collision.water)
        for _, change in ipairs {
          function() mods.m = '2' end, function() mods.m = nil end, function() mods.new = '1' end,
          function() rawset(mods, 'm', '2') end, function() table.insert(mods, 1) end,
          function() setmetatable({}, {__newindex = mods}).m = '2' end,
        } do
          assert(select(2, pcall(change)):find('mods is read%-only'))
        end
        assert(not pcall(setmetatable, mods, {}) and mods.m == '1.0.0')";
    assert_eq!(printed(source), "base\t1.0.0\tnil\t2");
}
