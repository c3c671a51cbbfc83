//! Loading with mlua alone, followed by the same read as the loader's.

use anno::{Options, Reflect, UnknownKeys};
use mlua::Lua;

/// What bare mlua needs for one script to run.
pub(crate) const FOR_ONE_SCRIPT: &str = "
data = {machine = {}, recipe_category = {}}
function extend(list)
  for _, prototype in ipairs(list) do
    data[prototype.type][prototype.name] = prototype
    prototype.type, prototype.name = nil, nil
  end
end";

/// Runs mods. It takes their folder and their names.
pub(crate) const FOR_MODS: &str = r#"
local folder, mods = ...
local loaded = {}
function require(name)
  loaded[name] = loaded[name] or dofile(folder .. name:gsub("^__(.-)__", "/%1") .. ".lua") or true
  return loaded[name]
end
local kinds = {item = {}, recipe = {}, entity = {}}
local function extend(_, list)
  for _, prototype in ipairs(list) do
    kinds[prototype.type][prototype.name] = prototype
    prototype.type, prototype.name = nil, nil
  end
end
data = setmetatable(kinds, {__index = {extend = extend}})
for _, stage in ipairs {"data", "data-updates"} do
  for _, mod in ipairs(mods) do
    local script = loadfile(folder .. "/" .. mod .. "/" .. stage .. ".lua")
    if script then script() end
  end
end
setmetatable(data, nil)"#;

/// Reads and links the global `data` as the loader does. At its best, the peer collects no garbage, and its state is
/// given back so that closing it is not timed.
pub(crate) fn load<T: Reflect>(is_at_its_best: bool, run_scripts: &dyn Fn(&Lua)) -> (T, Option<Lua>) {
    let lua = Lua::new();
    if is_at_its_best {
        lua.gc_stop();
    }
    run_scripts(&lua);
    let options = Options::new().unknown_keys(UnknownKeys::Warn).link(true);
    let loaded = anno::lua::from_value_with(&lua, &lua.globals().get("data").unwrap(), &options);
    (loaded.unwrap().value, is_at_its_best.then_some(lua))
}
