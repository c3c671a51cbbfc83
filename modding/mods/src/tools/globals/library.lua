
--- The version of each mod that is loaded, by name.
---@type table<string, string>
mods = {}

--- Runs another file once, such as `"lib.util"` or `"__other-mod__/util"`, and gives what that returns. During play each
--- mod has its own copy, and must require a file for the first time while its `control.lua` loads.
---@param name string
---@return unknown
function require(name) end

---@class anno.package
---@field config string
---@field path string
---@field cpath string
package = {}

--- What `require` has given, under any name that it takes.
---@type table<string, any>
package.loaded = {}

--- A function for each name, which `require` tries before it looks for a file.
---@type table<string, function>
package.preload = {}

--- Copies a table and every table inside it.
---@generic T
---@param value T
---@return T
function table.deepcopy(value) end

--- The seconds in a length of time: `("1min 30s"):seconds()` is 90.
---@param text string|number
---@return number
function string.seconds(text) end

--- The watts in a power: `("1.5kW"):watts()` is 1500.
---@param text string|number
---@return number
function string.watts(text) end

--- The joules in an energy: `("4kJ"):joules()` is 4000.
---@param text string|number
---@return number
function string.joules(text) end

--- Any value as readable Lua, down to `depth` tables. The text is the same for every player. `print` shows tables so.
---@param value any
---@param depth? integer
---@return string
function inspect(value, depth) end

---@class anno.debug
debug = {}

--- The `message`, and then the file and line of each call that is in progress. A coroutine may stand before the arguments.
---@param message? any
---@param level? integer
---@return string
---@overload fun(thread: thread, message?: any, level?: integer): string
function debug.traceback(message, level) end

--- Where a function is defined.
---@class anno.place
---@field source string
---@field short_src string
---@field what "Lua"|"main"|"C"
---@field currentline integer
---@field linedefined integer
---@field lastlinedefined integer

--- Where a function is, or the call at a level of the stack: a table with `source`, `short_src`, `what`, `currentline`,
--- `linedefined` and `lastlinedefined`. Level 1 is the caller. `fields` has no effect.
---@param which integer|function
---@param fields? string
---@return anno.place
---@overload fun(thread: thread, which: integer|function, fields?: string): anno.place
function debug.getinfo(which, fields) end
