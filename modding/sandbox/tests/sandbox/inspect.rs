//! `inspect` gives any value as readable Lua.

use anno::lua::view::View;
use anno::sandbox::LimitReached;
use anno::{Prototypes, Ref, Reflect};

use crate::budget::{run, with_budget};

#[track_caller]
fn shown(source: &str) -> String {
    let (sandbox, globals) = with_budget(5_000_000);
    run(&sandbox, &globals, source).unwrap()
}

#[test]
fn plain_data_is_shown_as_it_is_written() {
    for value in [
        "nil",
        "{}",
        "{1, nil, 3, x = true, [9] = 2.0, [1.5] = false}",
        r#"{["end"] = 1, ["a-b"] = {c = {}}, _ok = "é\n\t\"\\\x1B\x00"}"#,
        r#""\xFF\xC3\xA9""#,
        "{0.1, 0.30000000000000004, 1e+100, 9007199254740994.0, -0.0, math.mininteger}",
        "{math.huge, -math.huge, 0/0}",
        "{[{1}] = {2}}",
    ] {
        assert_eq!(shown(&format!("return inspect({value})")), value);
    }
}

#[test]
fn random_data_reads_back() {
    let source = "local function any(depth)
          local pick = math.random(depth < 4 and 6 or 4)
          if pick == 1 then return math.random(0) elseif pick == 2 then return math.random() * 10.0 ^ math.random(-30, 30)
          elseif pick == 3 then return string.pack('j', math.random(0)):sub(math.random(9)) elseif pick == 4 then return false end
          local t = {} for _ = 1, math.random(0, 6) do t[pick == 5 and #t + 1 or any(9)] = any(depth + 1) end
          return t
        end
        local function same(a, b)
          if type(a) ~= 'table' then return a == b and math.type(a) == math.type(b) end
          for key, value in pairs(a) do if not same(value, b[key]) then return false end end
          for key in pairs(b) do if a[key] == nil then return false end end
          return true
        end
        for _ = 1, 100 do local it = any(0) assert(same(it, load('return ' .. inspect(it))()), inspect(it)) end
        return 'all'";
    assert_eq!(shown(source), "all");
}

#[test]
fn what_is_no_plain_data_stands_in_angle_brackets() {
    assert_eq!(
        shown("local t = {a = {b = {}}} t.a.b.up, t.me, t[1] = t.a, t, {} t.again = t[1] return inspect(t)"),
        "{{}, a = {b = {up = <cycle: value.a>}}, me = <cycle: value>, again = <same as value[1]>}"
    );
    assert_eq!(
        shown("\nreturn inspect {function() end, print, coroutine.create(print)}"),
        "{<function test:2>, <function>, <coroutine, suspended>}"
    );
}

#[test]
fn a_table_gives_its_own_text_and_runs_no_other_metamethod() {
    let with = |metatable: &str| shown(&format!("return inspect {{setmetatable({{x = 1}}, {metatable})}}"));
    assert_eq!(with("{__tostring = function() return '(1)' end, __metatable = false}"), "{(1)}");
    assert_eq!(with("{__tostring = function(it) return 'Point ' .. inspect(it) end}"), "{Point {x = 1}}");
    assert_eq!(with("{__tostring = inspect}"), "{{x = 1}}");
    assert_eq!(with("{__tostring = function() error('no') end}"), "{<__tostring failed: test:1: no>}");
    assert_eq!(with("{__index = error, __len = error, __pairs = error, __eq = error}"), "{{x = 1}}");
}

#[test]
fn a_wide_table_takes_several_lines() {
    let (word, row) = ("w".repeat(60), " 100,".repeat(19));
    assert_eq!(
        shown(
            "local n = {} for i = 1, 21 do n[i] = 100 end return inspect {a = ('w'):rep(60), b = {c = 1}, n = n}"
        ),
        format!("{{\n  a = \"{word}\",\n  b = {{c = 1}},\n  n = {{\n   {row}\n    100, 100,\n  }},\n}}")
    );
}

#[test]
fn the_text_and_its_work_are_bounded() {
    assert_eq!(shown("return inspect({{{1}}, {}}, 1)"), "{{...}, {}}");
    for (make, end) in [
        ("local t = {} for i = 1, 1e5 do t[i] = i end", "...,\n}"),
        ("local t = {} for i = 1, 5e4 do t['k' .. i] = {} end", "...,\n}"),
        ("local t = ('é'):rep(1e6)", "é\"..."),
        ("local t = {} for _ = 1, 1e5 do t = {t} end", "}"),
        ("local t = {} for _ = 1, 99 do t = {[t] = t, t} end", "}"),
    ] {
        let (sandbox, globals) = with_budget(10_000_000);
        run(&sandbox, &globals, &format!("{make} big = t")).unwrap();
        let text = run(&sandbox, &globals, "return inspect(big)").unwrap();
        assert!(text.len() < 50_000 && text.ends_with(end), "{make}: {} bytes", text.len());
    }
    let (sandbox, globals) = with_budget(100_000);
    let endless = "inspect(setmetatable({}, {__tostring = function() while true do end end})) return 'on'";
    assert_eq!(run(&sandbox, &globals, endless), Err(LimitReached::Work(100_000)));
}

#[test]
fn a_view_shows_its_fields_and_names_the_prototypes_that_it_refers_to() {
    #[derive(Reflect)]
    struct Item {
        sizes: Vec<u8>,
        made_of: Option<Ref<Item>>,
    }
    #[derive(Reflect)]
    struct Data {
        item: Prototypes<Item>,
    }
    let json = r#"{"item": {"ore": {"sizes": [1, 2]}, "bar": {"made_of": "ore"}}}"#;
    let (sandbox, globals) = with_budget(1_000_000);
    globals
        .set("data", View::shared(std::sync::Arc::new(anno::json::from_str::<Data>(json).unwrap())))
        .unwrap();
    let said = |source| run(&sandbox, &globals, source).unwrap();
    assert_eq!(
        said("return inspect(data)"),
        "{item = {bar = {sizes = {}, made_of = <item.ore>}, ore = {sizes = {1, 2}}}}"
    );
    assert_eq!(
        said("return inspect(data.item.ore) .. inspect {data.item.ore}"),
        "{sizes = {1, 2}}{<item.ore>}"
    );
}
