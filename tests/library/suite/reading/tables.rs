use std::collections::{BTreeMap, BTreeSet, HashMap, VecDeque};

use anno::Value;

use super::*;

#[derive(Reflect, Debug, PartialEq, Default)]
struct Stack {
    name: String,
    #[anno(default = 1)]
    amount: u8,
}

fn stack(name: &str, amount: u8) -> Stack {
    Stack { name: name.into(), amount }
}

#[derive(Reflect, Debug, PartialEq)]
struct Loose<T> {
    #[anno(single_or_list)]
    of: Vec<T>,
}

#[derive(Reflect, Debug, PartialEq)]
struct Sparse<T> {
    #[anno(sparse)]
    of: Vec<T>,
}

#[derive(Reflect, Debug, PartialEq)]
#[anno(positional)]
struct Color {
    r: f32,
    g: f32,
    b: f32,
    #[anno(default = 1.0)]
    a: f32,
}

#[derive(Reflect, Debug, PartialEq)]
#[anno(positional)]
struct Point {
    #[anno(required)]
    x: i8,
    #[anno(required)]
    y: i8,
}

#[test]
fn an_empty_table_is_whatever_the_type_says() {
    let empty = [lua("{}"), json("{}"), json("[]")];
    reads(&empty, Vec::<Stack>::new());
    reads(&empty, BTreeMap::<String, u8>::new());
    reads(&empty, stack("", 1));
    let all = lua("{{}, {}, {}}").read::<(Vec<u8>, HashMap<String, u8>, Stack)>().unwrap();
    assert_eq!(anno::json::to_string(&all).unwrap(), r#"[[],{},{"name":"","amount":1}]"#);
}

#[test]
fn an_empty_single_or_list_has_no_items() {
    fields_read(
        &[lua("{of = {}}"), json(r#"{"of": {}}"#), json(r#"{"of": []}"#)],
        Loose::<Stack> { of: vec![] },
    );
}

#[test]
fn a_single_value_is_a_list_of_one() {
    let inputs = [
        lua("{of = 'ground'}"),
        lua("{of = {'ground'}}"),
        json(r#"{"of": "ground"}"#),
        json(r#"{"of": ["ground"]}"#),
    ];
    fields_read(&inputs, Loose { of: vec![String::from("ground")] });
    let inputs = [lua("{of = {name = 'gear'}}"), json(r#"{"of": {"name": "gear"}}"#)];
    fields_read(&inputs, Loose { of: vec![stack("gear", 1)] });
}

#[test]
fn a_single_item_may_itself_be_a_list() {
    let inputs = [
        lua("{of = {1, 2}}"),
        lua("{of = {{1, 2}}}"),
        json(r#"{"of": [1, 2]}"#),
        json(r#"{"of": [[1, 2]]}"#),
    ];
    fields_read(&inputs, Loose { of: vec![Point { x: 1, y: 2 }] });
    fields_read(&inputs, Loose { of: vec![[1_u8, 2]] });
    fields_read(&[lua("{of = {1, y = 2}}")], Loose { of: vec![Point { x: 1, y: 2 }] });
}

#[test]
fn the_list_reading_wins_where_both_fit() {
    let inputs = [lua("{of = {1, 2}}"), json(r#"{"of": [1, 2]}"#)];
    fields_read(&inputs, Loose { of: vec![Value::Int(1), Value::Int(2)] });
}

#[test]
fn a_bad_list_of_lists_is_reported_in_the_reading_that_was_meant() {
    let wrong = "expected an integer, found true";
    fields_refuse::<Loose<Point>>(&[lua("{of = {1, true}}")], &[&format!("of[2]: {wrong}")]);
    fields_refuse::<Loose<Point>>(&[lua("{of = {{1, 2}, {1, true}}}")], &[&format!("of[2][2]: {wrong}")]);
    fields_refuse::<Loose<Point>>(&[lua("{of = {1}}")], &["of.y: this required field is missing"]);
    let three = [1, 2, 3].map(|item| format!("of[{item}][2]: {wrong}"));
    let input = lua("{of = {{1, true}, {1, true}, {1, true}}}");
    fields_refuse::<Loose<Point>>(&[input], &three.each_ref().map(String::as_str));
    fields_refuse::<Loose<Point>>(&[lua("{of = {1, 2, 3}}")], &["of[3]: this list takes at most 2 items"]);
    let not_a_point = "of[2]: expected a table of named or listed fields, found true";
    fields_refuse::<Loose<Point>>(&[lua("{of = {{1, 2}, true}}")], &[not_a_point]);
}

#[test]
fn one_table_for_a_plain_list_needs_braces() {
    let message = "expected a list, found a table with named keys; for a list of one, add";
    refuses::<Vec<Stack>>(&[lua("{name = 'gear', amount = 1}")], &[&format!("{message} braces: {{ .. }}")]);
    refuses::<Vec<Stack>>(
        &[json(r#"{"name": "gear", "amount": 1}"#)],
        &[&format!("{message} brackets: [ .. ]")],
    );
    refuses::<Vec<Stack>>(&[lua("NULL"), json("null")], &["expected a list, found null"]);
}

#[test]
fn a_hole_is_an_error_unless_the_list_is_sparse() {
    let hole = "this item is missing, and a list cannot have holes";
    let inputs = [lua("{[1] = 7, [3] = 9}"), lua("{7, nil, 9}")];
    refuses::<Vec<u8>>(&inputs, &[&format!("[2]: {hole}")]);
    refuses::<[u8; 3]>(&inputs, &[&format!("[2]: {hole}")]);
    refuses::<BTreeSet<u8>>(
        &[lua("{[2] = 7, [5] = 9}")],
        &[&format!("[1]: {hole}"), &format!("[3]: {hole}")],
    );
    let inputs =
        [lua("{of = {[30] = 9, [1] = 7}}"), lua("{of = {7, NULL, 9}}"), json(r#"{"of": [7, null, 9]}"#)];
    fields_read(&inputs, Sparse { of: vec![7_u8, 9] });
    fields_refuse::<Sparse<u8>>(&[lua("{of = {[30] = true}}")], &["of[30]: expected an integer, found true"]);
}

#[test]
fn a_list_has_only_items() {
    refuses::<Vec<String>>(&[lua("{'hot', 'wet', rank = 3}")], &["rank: a list has no named keys"]);
    refuses::<(u8, u8)>(&[lua("{1, 2, rank = 3}")], &["rank: a list has no named keys"]);
    refuses::<[u8; 2]>(&[lua("{1, 2, rank = 3}")], &["rank: a list has no named keys"]);
    refuses::<VecDeque<u8>>(&[lua("{[0] = 1, 2}")], &["[0]: a list starts at [1]"]);
    fields_refuse::<Sparse<u8>>(&[lua("{of = {1, rank = 3}}")], &["of.rank: a list has no named keys"]);
}

#[test]
fn a_fixed_length_is_kept() {
    refuses::<[u8; 2]>(&[lua("{1}"), json("[1]")], &["expected a list of 2 items, found 1 item"]);
    refuses::<[u8; 2]>(
        &[lua("{1, 2, 3}"), json("[1, 2, 3]")],
        &["expected a list of 2 items, found 3 items"],
    );
    refuses::<(u8, u8)>(&[lua("{1}")], &["[2]: this required item is missing"]);
    refuses::<(u8, u8)>(&[json("[1, 2, 3]")], &["[2]: this list takes at most 2 items"]);
}

#[test]
fn a_map_may_have_integer_keys() {
    let inputs = [lua("{[2] = 'a', [5] = 'b'}"), json(r#"{"2": "a", "5": "b"}"#)];
    reads(&inputs, BTreeMap::from([(2_u8, 'a'), (5, 'b')]));
    reads(&[lua("{'a', 'b'}")], BTreeMap::from([(1_u8, 'a'), (2, 'b')]));
    let wrong = r#"["02"]: expected an integer as the key, found the string "02""#;
    refuses::<BTreeMap<u8, char>>(&[lua("{['02'] = 'a'}"), json(r#"{"02": "a"}"#)], &[wrong]);
    refuses::<BTreeMap<u8, char>>(
        &[lua("{[300] = 'a'}")],
        &["[300]: expected an integer from 0 to 255, found 300"],
    );
    refuses::<BTreeMap<String, u8>>(&[lua("{7}")], &["[1]: expected a string as the key, found 1"]);
    refuses::<BTreeMap<String, u8>>(&[json("[7]")], &["expected a table, found a list"]);
}

#[test]
fn a_key_of_any_lua_type_is_reported() {
    refuses::<Stack>(
        &[lua("{[true] = 1, [1.5] = 1}")],
        &[r#"["(1.5)"]: unknown key"#, r#"["(true)"]: unknown key"#],
    );
    let table = r#"["(a table)"]: a table cannot be a key; expected a string"#;
    refuses::<BTreeMap<String, u8>>(&[lua("{[{}] = 1}")], &[table]);
    refuses::<Value>(
        &[lua("{[print] = 1}")],
        &[r#"["(a function)"]: expected a string as the key, found a function"#],
    );
    refuses::<Stack>(
        &[lua("{'gear', amount = 1}")],
        &["[1]: this value has no key, and every field here needs one"],
    );
}

#[test]
fn positions_and_names_mix() {
    let inputs =
        [lua("{1, 1, 1, a = 0.5}"), json("[1, 1, 1, 0.5]"), json(r#"{"r": 1, "g": 1, "b": 1, "a": 0.5}"#)];
    reads(&inputs, Color { r: 1.0, g: 1.0, b: 1.0, a: 0.5 });
    refuses::<Color>(&[lua("{1, 1, 1, g = 0.5}")], &[r#"g: this is given twice, as item [2] and as "g""#]);
    refuses::<Color>(&[lua("{1, 1, 1, 1, 1}")], &["[5]: this list takes at most 4 items"]);
    refuses::<Color>(&[lua("{[0] = 1}")], &["[0]: a list starts at [1]"]);
}

#[test]
fn a_table_inherits_along_its_index_chain() {
    let chain = "local root = {name = 'gear', amount = 2}
        local base = setmetatable({amount = 3}, {__index = root})
        return setmetatable({}, {__index = base})";
    let class = "local Base = {name = 'gear'}; Base.__index = Base; return setmetatable({amount = 3}, Base)";
    fields_read(&[script(chain), script(class)], stack("gear", 3));
    reads(&[lua("setmetatable({7}, {__index = {1, 2}})")], vec![7_u8, 2]);
    reads(
        &[lua("setmetatable({a = 1}, {__index = {a = 0, b = 2}})")],
        BTreeMap::from([('a', 1_u8), ('b', 2)]),
    );
    let misspelt = lua("setmetatable({}, {__index = {amuont = 1}})");
    fields_refuse::<Stack>(&[misspelt], &[r#"amuont: unknown key; did you mean "amount"?"#]);
}

#[test]
fn a_tag_can_be_inherited() {
    let input = lua("setmetatable({amount = 2}, {__index = {variant = 'Only', name = 'gear'}})");
    let Tagged::<Stack>::Only(child) = input.read().unwrap();
    assert_eq!(child.parent.parent, stack("gear", 2));
}

#[test]
fn an_index_function_is_an_error() {
    let input = [lua("setmetatable({}, {__index = function() error('it ran') end})")];
    let message = ["this table's `__index` is not a table, so its inherited keys cannot be listed"];
    fields_refuse::<Stack>(&input, &message);
    refuses::<Vec<u8>>(&input, &message);
    refuses::<Value>(&input, &message);
}

#[test]
fn no_other_metamethod_runs() {
    let input =
        lua("setmetatable({1, 2}, {__len = error, __pairs = error, __iter = error, __tostring = error})");
    reads(&[input], vec![1_u8, 2]);
}

#[test]
fn a_shared_table_reads_as_two_copies() {
    let shared = script("local gear = {name = 'gear'}; return {gear, gear}");
    reads(&[shared], vec![stack("gear", 1), stack("gear", 1)]);
}

#[test]
fn a_table_that_holds_itself_is_an_error_with_its_path() {
    #[derive(Reflect, Debug, PartialEq)]
    struct Node {
        kids: Vec<Node>,
    }
    let input = [script("local t = {kids = {{}}}; t.kids[2] = t; return t")];
    let message = ["kids[2]: this table holds itself, so its nesting has no end"];
    fields_refuse::<Node>(
        &[script("local t = {}; t.kids = {{}, t}; return {kids = {t}}")],
        &[&format!("kids[1].{}", message[0])],
    );
    refuses::<Node>(&input, &message);
    refuses::<Value>(&input, &message);
    let circle = script("local t = {}; return setmetatable(t, {__index = t})");
    refuses::<Node>(
        &[circle],
        &["this table's `__index` chain is circular, or longer than the limit of 100"],
    );
}

#[test]
fn tables_of_every_size_read_whole_and_in_order() {
    for len in [31, 32, 33, 63, 64, 65, 500] {
        let filled =
            |entry| script(&format!("local t = {{}}; for i = {len}, 1, -1 do {entry} end; return t"));
        reads(&[filled("t[i] = i")], (1..=len).collect::<Vec<u16>>());
        reads(
            &[filled("t['k' .. i] = i")],
            (1..=len).map(|i| (format!("k{i}"), i)).collect::<HashMap<_, u16>>(),
        );
        let report = filled("t['k' .. i] = i").report::<Stack>(&Options::new());
        assert_eq!(report.error_count(), usize::from(len));
    }
}
