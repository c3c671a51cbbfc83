//! Writing text and values as Lua source, in which they stay text and values.

use anno_core::Value;
use anno_core::value::Key;

const KEYWORDS: &str = "and break do else elseif end false for function global goto if in local nil not or repeat \
    return then true until while";

/// LuaLS takes these for a field's visibility.
const MODIFIERS: &str = "package private protected public";

/// Whether `name` can be a variable, or follow a dot.
pub fn is_identifier(name: &str) -> bool {
    name.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
        && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
        && !KEYWORDS.split(' ').any(|keyword| keyword == name)
}

/// A string literal.
pub fn quoted(text: &str) -> String {
    let escaped = |c: char| match c {
        '"' | '\\' => format!("\\{c}"),
        '\n' => "\\n".into(),
        _ if c.is_ascii_control() => format!("\\{:03}", u32::from(c)),
        _ => c.into(),
    };
    format!("\"{}\"", text.chars().map(escaped).collect::<String>())
}

/// A key as it stands before `=` in a table, or after `@field`.
pub fn key(name: &str) -> String {
    let is_plain = is_identifier(name) && !MODIFIERS.split(' ').any(|modifier| modifier == name);
    if is_plain { name.into() } else { format!("[{}]", quoted(name)) }
}

/// A map's key, as it stands in a table constructor.
pub fn map_key(name: &Key) -> String {
    name.as_int().map_or_else(|| key(name.as_str()), |index| format!("[{index}]"))
}

/// The step from a table to one of its values: `.name` or `["name"]`.
pub fn index(name: &str) -> String {
    if is_identifier(name) { format!(".{name}") } else { key(name) }
}

/// An expression that gives `value`.
pub fn literal(value: &Value) -> String {
    let table = |parts: Vec<String>| {
        if parts.is_empty() { "{}".into() } else { format!("{{ {} }}", parts.join(", ")) }
    };
    match value {
        Value::Null => "nil".into(),
        Value::Float(f64::INFINITY) => "math.huge".into(),
        Value::Float(f64::NEG_INFINITY) => "-math.huge".into(),
        // As a literal, this is a float.
        Value::Int(number) if *number == i64::MIN.into() => "math.mininteger".into(),
        Value::String(text) => quoted(text),
        Value::List(items) => table(items.iter().map(literal).collect()),
        Value::Map(entries) => table(
            entries.iter().map(|(name, value)| format!("{} = {}", map_key(name), literal(value))).collect(),
        ),
        other => other.to_string(),
    }
}

/// Comment lines that LuaLS shows, and takes for no annotation.
pub fn comment(text: &str) -> String {
    let line = |line: &str| match line.trim_start() {
        "" => "---\n".into(),
        start if start.starts_with(['@', '|']) => format!("--- \\{start}\n"),
        _ => format!("--- {line}\n"),
    };
    text.lines().flat_map(|line| line.split('\r')).map(line).collect()
}

/// Statements that make the tables around a dotted path, and the path as Lua.
pub fn tables_on_the_way(path: &str) -> (String, String) {
    let (mut statements, mut way) = (String::new(), String::new());
    for name in path.split('.') {
        statements.extend((!way.is_empty()).then(|| format!("{way} = {{}}\n")));
        way = match way.is_empty() {
            true if is_identifier(name) => name.into(),
            true => format!("_G{}", index(name)),
            false => way + &index(name),
        };
    }
    (statements, way)
}
