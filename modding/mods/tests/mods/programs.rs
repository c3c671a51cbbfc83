//! Makes up Lua programs that use the whole grammar, and that `emit` everything that they can observe.

use fastrand::Rng;

/// Values of every sort, whose metamethods show each access and its order.
const START: &str = r#"
local function spy(name)
  local inner = {}
  local function says(event, result) return function(...) emit(name, event, ...) return result end end
  return setmetatable({}, {
    __index = function(_, key) emit(name, "get", key) return inner end,
    __newindex = function(_, key, value) emit(name, "set", key, value) if value == 2 then error("two", 2) end end,
    __call = says("call", inner), __len = says("len", 1), __eq = says("eq", true), __add = says("add", 3),
    __concat = says("concat", "c"), __close = says("close"),
  })
end
local function tree(depth) return depth > 0 and {x = tree(depth - 1), y = tree(depth - 1), tree(depth - 1)} or {} end
local a, b, s, n = tree(3), tree(2), spy("s"), 1
local key <const> = "x"
g, h = tree(3), setmetatable(tree(1), {__newindex = b, __index = a})
local function f(...) emit("f", ...) return ... end
local function swap() a, b, n, g = b, a, 3 - (tonumber(n) or 1), h return b end
local function try(body) emit(pcall(body, a, 2)) end
"#;

/// Shows what the program has built.
const END: &str = "
local seen = {}
local function show(t)
  if type(t) ~= 'table' or seen[t] then return end
  seen[t] = true
  for _, k in ipairs{'x', 'y', 'a b', 1, 2, 3, true} do emit(k, rawget(t, k)) show(rawget(t, k)) end
end
show(a) show(b) show(g) show(h)
";

/// In a template, a capital letter stands for a part: Block, Expression, Table, Prefix, Variable, Key, Call.
const STATEMENTS: [&str; 36] = [
    "V = E",
    "V = E",
    "V = T",
    "V , V = E , E",
    "V , n , V = C",
    "a . x , a = E , b",
    "b [ n ] , n = E , 2",
    "C",
    "; ( P ) . x = E",
    "local t = { } ( f ) ( t )",
    "local t ( a ) . y = t",
    "local a , _anno <const> = T , E",
    "local _ <close> = s",
    "local function r ( p , ... ) B return p , ... end emit ( r ( E , E ) )",
    "function g . x . y ( ... ) B end",
    "function a : y ( ... ) self . x = ... end a : y ( E )",
    "function s . x ( ) end",
    "function fresh ( ... ) return T end emit ( fresh ( ) )",
    "function missing . x ( ) end",
    "do B end",
    "do local _ENV = setmetatable ( { } , { __index = _ENV , __newindex = a } ) x = E function y ( ) end end",
    "if E then B elseif E then B else B end",
    "for i = 1 , 2 do B a [ i ] = i end",
    "for k , v in ipairs { a , b } do v [ k ] = E B end",
    "while E do B break end",
    "repeat local t = T until t",
    "do goto skip V = E :: skip :: end",
    "do for _ = 1 , 2 do if E then goto continue end V = E :: continue :: end end",
    "table . insert ( P , E )",
    "emit ( table . remove ( P , 1 ) , table . move ( P , 1 , 2 , 2 ) )",
    "rawset ( P , K , E )",
    "emit ( setmetatable ( T , E ) , table . deepcopy ( b ) )",
    "load ( 'local t = ... t.x.y = {} g.y = t' ) ( P )",
    "local c = coroutine . wrap ( function ( ... ) V = coroutine . yield ( T ) end ) c ( ) V = E c ( E )",
    "emit ( ( function ( ... ) return C end ) ( E ) )",
    "do return T ; end",
];
const EXPRESSIONS: [&str; 24] = [
    "nil",
    "true",
    "1",
    "2",
    "0x1p+1",
    "1e-0",
    ".5",
    "'x'",
    "\"\\\"{\\z\n\"",
    "[==[\n]]{]==]",
    "...",
    "T",
    "T",
    "P",
    "P",
    "C",
    "swap ( )",
    "function ( ... ) B end",
    "E and E",
    "E or E",
    "not E",
    "# P",
    "E == E",
    "( - n ^ 2 // 1 % 3 << 1 >> 1 & ~ n | 1 ~ 2 ) * 1 / 1 + s .. 'a' <= 'b'",
];
const TABLES: [&str; 6] = [
    "{ }",
    "{ x = E , y = T ; E }",
    "{ [ K ] = E , C }",
    "{ ... }",
    "{ { x = { } } , [ 'a b' ] = E , }",
    "{ [ T ] = 1 }",
];
const PREFIXES: [&str; 15] = [
    "a",
    "a",
    "b",
    "s",
    "g",
    "h",
    "missing",
    "P . x",
    "P . y",
    "P [ K ]",
    "( P )",
    "( a or b )",
    "f ( P )",
    "f T",
    "( T )",
];
const VARIABLES: [&str; 6] = ["P . x", "P . y", "P [ K ]", "P [ K ]", "fresh", "a . x . y"];
const KEYS: [&str; 11] =
    ["1", "300", "'x'", "[[\ny]]", "n", "key", "( n )", "f ( n , 2 )", "swap ( ) and 1", "nil", "E"];
const CALLS: [&str; 7] = ["f ( )", "f ( E , E )", "f T", "f 'x'", "s : x T", "s T T", "( f ) ( C )"];
const GAPS: [&str; 8] = [" ", " ", " ", " ", " ", "\n", " -- x = {\n", " --[[ } ]] "];

pub(crate) fn program(seed: u64) -> String {
    let mut writer = Writer { rng: Rng::with_seed(seed), text: START.into(), last: "" };
    for _ in 0..25 {
        writer.write("try ( function ( ... ) B end )", 5);
    }
    writer.text + END
}

struct Writer {
    rng: Rng,
    text: String,
    last: &'static str,
}

/// Splits a template at the spaces that are outside its quotes.
fn words(template: &'static str) -> impl Iterator<Item = &'static str> {
    let mut is_quoted = false;
    template.split(move |c| {
        is_quoted ^= c == '\'';
        c == ' ' && !is_quoted
    })
}

impl Writer {
    fn write(&mut self, template: &'static str, depth: usize) {
        for word in words(template) {
            let (choices, last_resort): (&[_], _) = match word {
                "B" => (&STATEMENTS, ";"),
                "E" => (&EXPRESSIONS, "n"),
                "T" => (&TABLES, "{ }"),
                "P" => (&PREFIXES, "a"),
                "V" => (&VARIABLES, "b . x"),
                "K" => (&KEYS, "1"),
                "C" => (&CALLS, "f ( )"),
                _ => {
                    self.token(word);
                    continue;
                }
            };
            for _ in 0..if word == "B" { self.rng.usize(1..3) } else { 1 } {
                let choice = if depth == 0 { last_resort } else { choices[self.rng.usize(..choices.len())] };
                // Without this, a statement that begins with a bracket would continue the one before.
                self.text += if word == "B" && (choice.starts_with(['V', 'C']) || self.rng.bool()) {
                    " ;"
                } else {
                    ""
                };
                self.write(choice, depth.saturating_sub(1));
            }
        }
    }

    fn token(&mut self, word: &'static str) {
        let is_bracket = |word: &str| ["(", ")", "{", "}", ","].contains(&word);
        let may_touch = is_bracket(self.last) || is_bracket(word);
        self.text += if may_touch && self.rng.bool() { "" } else { GAPS[self.rng.usize(..GAPS.len())] };
        self.text += word;
        self.last = word;
    }
}
