//! The Lua reader never panics on any graph of tables, and gives one result in any hash order.
#![no_main]

use anno::lua::mlua::{Lua, Table, Value};
use anno_fuzz::{Everything, check, options};

const TABLES: usize = 12;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    thread_local!(static STATES: [Lua; 2] = [Lua::new(), Lua::new()]);
    let options = options(bytes.len() as u8);
    // Tables of another size have another hash order.
    let [first, second] = STATES.with(|states| {
        [(&states[0], 0), (&states[1], 64)].map(|(lua, room)| {
            let root = build(lua, bytes, room);
            check(&anno::lua::from_value_with::<anno::Value>(lua, &root, &options));
            let result = anno::lua::from_value_with::<Everything>(lua, &root, &options);
            check(&result);
            result.map(|loaded| (anno::checksum::of(&loaded.value), loaded.warnings))
        })
    });
    assert_eq!(first, second);
});

/// Each three bytes set one key of one table.
fn build(lua: &Lua, bytes: &[u8], room: usize) -> Value {
    let tables: Vec<Table> = (0..TABLES).map(|_| lua.create_table_with_capacity(0, room).unwrap()).collect();
    let text = |bytes: &[u8]| Value::String(lua.create_string(bytes).unwrap());
    let value = |byte: u8| match byte {
        0..48 => Value::Integer(i64::from(byte) - 2),
        b'A'..=b'Z' | b'a'..=b'z' | b'0'..=b'9' | 0xFF => text(&[byte]),
        128..192 => Value::Table(tables[usize::from(byte) % TABLES].clone()),
        192..200 => {
            Value::Number([0.5, 2.0, -0.0, 1e300, f64::INFINITY, 9e15, 1e19, 1e-60][usize::from(byte % 8)])
        }
        200 => Value::NULL,
        201 => Value::Integer(i64::MAX),
        202 => Value::Integer(i64::MIN),
        203 => text(b"1.5kW"),
        _ => Value::Boolean(byte.is_multiple_of(2)),
    };
    for &[table, key, item] in bytes.as_chunks().0 {
        let table = &tables[usize::from(table) % TABLES];
        match key {
            250 => {
                table.set_metatable(Some(lua.create_table_from([("__index", value(item))]).unwrap())).unwrap()
            }
            251 => (1..40).for_each(|index| table.raw_set(index, value(item)).unwrap()),
            252 => table.raw_set("y", f64::NAN).unwrap(),
            _ => table.raw_set(value(key), value(item)).unwrap(),
        }
    }
    Value::Table(tables[0].clone())
}
