//! Functions of `math` that give the same bits on every machine. The platform's own differ in the last one.

use anno_lua::mlua::{self, Lua, Table};

pub(super) fn replace(lua: &Lua) -> mlua::Result<()> {
    let math: Table = lua.globals().get("math")?;
    let of_one_number = [
        ("sin", libm::sin as fn(f64) -> f64),
        ("cos", libm::cos),
        ("tan", libm::tan),
        ("asin", libm::asin),
        ("acos", libm::acos),
        ("exp", libm::exp),
        ("sinh", libm::sinh),
        ("cosh", libm::cosh),
        ("tanh", libm::tanh),
        ("log10", libm::log10),
    ];
    for (name, function) in of_one_number {
        // Lua has some of these only if it was built to be compatible with 5.3.
        if math.contains_key(name)? {
            math.set(name, lua.create_function(move |_, number| Ok(function(number)))?)?;
        }
    }
    let atan = lua.create_function(|_, (y, x): (f64, Option<f64>)| Ok(libm::atan2(y, x.unwrap_or(1.0))))?;
    if math.contains_key("atan2")? {
        math.set("atan2", &atan)?;
    }
    math.set("atan", atan)?;
    math.set("log", lua.create_function(|_, (number, base)| Ok(log(number, base)))?)?;
    // The operator `^` cannot be replaced, so scripts get this in any case.
    math.set("pow", lua.create_function(|_, (base, exponent)| Ok(libm::pow(base, exponent)))?)
}

fn log(number: f64, base: Option<f64>) -> f64 {
    match base {
        None => libm::log(number),
        Some(2.0) => libm::log2(number),
        Some(10.0) => libm::log10(number),
        Some(base) => libm::log(number) / libm::log(base),
    }
}
