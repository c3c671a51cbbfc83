-- What a control script finds: `script`, `remote`, `require` and `storage`.
--
-- A script may offer functions by name and require files only while it loads. A save names what loading has made.
local host, shared, controls = ...
local error, format, rawget, rawset, type = error, string.format, rawget, rawset, type
local next, xpcall = next, xpcall
local ENTRY = host.is_client and "client.lua" or "control.lua"

---@class Callback
---@field public package integer the mod
---@field body function
---@field name? string

---@alias Modules table what `host.new_modules` gives; the loader's `modules.lua` lists the fields

---@class Member a mod that has a `control.lua`
---@field root table its part of the root
---@field globals table
---@field provided table its globals before any script had run
---@field modules Modules

---@type Callback[], Callback[], Callback[]
local on_init, on_configuration_changed, registered = {}, {}, {}
controls.on_init, controls.registered = on_init, registered
controls.on_configuration_changed, controls.adopt_stand_ins = on_configuration_changed, host.adopt_stand_ins
---@type table<integer, Member>
local members = {}
---@type table<string, {package: integer, functions: table<string, function>}>
local interfaces = {}
---The mod whose `control.lua` is loading.
---@type integer?
local loading
---The migration that is running, or the test that is requiring a file. Files that its mod has not required run among its globals.
---@type {package: integer, globals: table}?
local visitor

local on_error, refuse_more = host.on_error, host.refuse_more

---@param body function
---@param ... any
---@return boolean, any
function controls.protected(body, ...)
  return xpcall(body, on_error, ...)
end

---@return boolean
local function is_loading()
  return loading ~= nil
end

---@param package integer
---@param what string
---@param name any
---@param body any
local function check_registration(package, what, name, body)
  if loading ~= package then
    error(what .. " works only while " .. ENTRY .. " loads; register there, and let a variable decide what happens", 3)
  elseif type(name) ~= "string" then
    error(format("%s takes a name first, and got a %s", what, type(name)), 3)
  elseif type(body) ~= "function" then
    error(format("%s takes a function, and got a %s", what, type(body)), 3)
  end
end

---@param package integer
---@return table
local function new_script(package)
  local script, own_names = { mod_name = host.mod_names[package + 1] }, {}

  ---@param body fun()
  ---@param ... nil
  function script.on_init(body, ...)
    check_registration(package, "script.on_init", "", body)
    refuse_more("script.on_init", 1, ...)
    on_init[#on_init + 1] = { package = package, body = body }
  end

  ---@param body fun(changes: table)
  ---@param ... nil
  function script.on_configuration_changed(body, ...)
    check_registration(package, "script.on_configuration_changed", "", body)
    refuse_more("script.on_configuration_changed", 1, ...)
    on_configuration_changed[#on_configuration_changed + 1] = { package = package, body = body }
  end

  ---@param name string
  ---@param body function
  ---@param ... nil
  function script.register(name, body, ...)
    check_registration(package, "script.register", name, body)
    refuse_more("script.register", 2, ...)
    if own_names[name] then error(format("this mod has registered %q already", name), 2) end
    own_names[name] = true
    registered[#registered + 1] = { package = package, body = body, name = name }
  end

  host.add_task_functions(script, package, is_loading)
  for _, name in next, host.is_client and { "on_configuration_changed", "raise", "register" } or {} do
    script[name] = function() error(format("a client script cannot use script.%s, which belongs in control.lua", name), 2) end
  end
  return shared.raw_setmetatable(script, {
    __index = function(_, key) error(host.no_such("function of `script`", key, script), 2) end,
  })
end

---@param package integer
---@return table
local function new_remote(package)
  local remote = {}

  ---@param name string
  ---@param functions table<string, function>
  ---@param ... nil
  function remote.add_interface(name, functions, ...)
    check_registration(package, "remote.add_interface", name, error)
    refuse_more("remote.add_interface", 2, ...)
    if type(functions) ~= "table" then error("remote.add_interface takes a table of functions after the name", 2) end
    if interfaces[name] then
      error(format("mod `%s` has the interface %q already", host.mod_names[interfaces[name].package + 1], name), 2)
    end
    local offered = {}
    for key, body in next, functions do
      check_registration(package, "remote.add_interface", key, body)
      offered[key] = body
    end
    interfaces[name] = { package = package, functions = offered }
  end

  ---@param name string
  ---@param function_name? string
  ---@param ... nil
  ---@return boolean
  function remote.has(name, function_name, ...)
    refuse_more("remote.has", 2, ...)
    local interface = interfaces[name]
    if not interface or host.is_off(interface.package) then return false end
    return function_name == nil or interface.functions[function_name] ~= nil
  end

  ---@param name string
  ---@param function_name string
  ---@param ... any
  ---@return any ...
  remote.call = shared.bind(function(name, function_name, ...)
    local interface = interfaces[name] or error(host.no_such("interface", name, interfaces), 3)
    if host.is_off(interface.package) then error(format("the mod of the interface %q is switched off", name), 3) end
    local body = interface.functions[function_name]
      or error(host.no_such(format("function of %q", name), function_name, interface.functions), 3)
    return host.call_across(package, interface.package, body, ...)
  end)

  return remote
end

---A file runs once for each mod that requires it, among that mod's globals.
---@param package integer
---@param globals table
---@return Modules
local function new_modules(package, globals)
  return host.new_modules(globals, { globals_for = function(name)
    if loading == package then return globals end
    if visitor and visitor.package == package then return visitor.globals end
    error(format("cannot require %q for the first time during play; require it at the top of %s", name, ENTRY), 2)
  end })
end

---The globals that a game's own of the same name replace.
local GIVE_WAY = { debug = true, inspect = true }

---Gives a script's globals all that belongs to play.
---@param package integer
---@param globals table
---@param provided table<string, any> what the game gives every mod
---@return Modules
local function furnish(package, globals, provided)
  for name, value in next, provided do
    if rawget(globals, name) == nil or GIVE_WAY[name] then
      globals[name] = shared.is_read_only[value] and value or shared.copy(value)
    end
  end
  local modules = new_modules(package, globals)
  globals.script, globals.remote, globals.require = new_script(package), new_remote(package), modules.require
  globals.package = globals.package or modules.package
  return modules
end

---@param from table
---@return table
local function shallow_copy(from)
  local copy = {}
  for name, value in next, from do copy[name] = value end
  -- These two are the script's to change.
  copy._G, copy.storage = nil, nil
  return copy
end

---Gives the function that runs a mod's `control.lua`.
---@param package integer
---@param script integer
---@param globals table
---@param provided table<string, any>
---@return fun(): boolean, any
---@return table root the mod's part of the root
function controls.prepare(package, script, globals, provided)
  local modules = furnish(package, globals, provided)
  members[package] = { root = {}, globals = globals, provided = shallow_copy(globals), modules = modules }
  return function()
    loading = package
    local is_ok, problem = xpcall(modules.run_once, on_error, script)
    loading = nil
    return is_ok, problem
  end, members[package].root
end

---Calls `body` in protected mode, as a script that is no part of its mod's loading and may still require files.
---@param package integer
---@param globals table
---@param modules Modules
---@param body function
---@param ... any
---@return boolean, any
local function visit(package, globals, modules, body, ...)
  visitor = { package = package, globals = globals }
  local is_ok, result = xpcall(body, on_error, ...)
  visitor = nil
  modules.forget_others()
  return is_ok, result
end

---Gives the function that runs a migration, which can require files but offer no function by name, and its globals.
---@param package integer
---@param script integer
---@param globals? table new globals, for a mod that has no `control.lua`
---@param provided? table<string, any>
---@return fun(): boolean, any
---@return table globals
function controls.prepare_migration(package, script, globals, provided)
  local modules = globals and furnish(package, globals, provided or {}) or members[package].modules
  if not globals then
    globals = shallow_copy(members[package].provided)
    globals._G, globals.storage = globals, rawget(members[package].globals, "storage")
  end
  return function() return visit(package, globals, modules, modules.run, script, globals) end, globals
end

---Gives the function that runs the top level of a file of tests.
---@param package integer
---@param script integer
---@param test table the global of that name, which the mod's own scripts do not see
---@param globals? table new globals, for a mod that has no `control.lua`
---@param provided? table<string, any>
---@return fun(): boolean, any
function controls.prepare_test(package, script, test, globals, provided)
  local modules = globals and furnish(package, globals, provided or {}) or members[package].modules
  globals = globals or members[package].globals
  local with_test, required = shared.raw_setmetatable({ test = test }, { __index = globals, __newindex = globals }), {}
  local leaving = shared.raw_setmetatable({}, { __close = function() visitor, required = nil, modules.forget_others() end })

  ---Only the test may require a file during play, and the mod's own functions do not find what it has required.
  ---@param name string
  ---@return any
  local function require(name)
    if visitor then return modules.require(name) end
    modules.recall_others(required)
    visitor = { package = package, globals = with_test }
    local _ <close> = leaving
    return (modules.require(name))
  end
  rawset(with_test, "require", require)
  return function() return xpcall(modules.run, on_error, script, with_test) end
end

---Fills in a mod's part of the root.
---@param member Member
---@return table
local function root_of(member)
  local modules, provided, by_source = member.modules, shallow_copy(member.provided), {}
  for _, script in next, modules.files do
    local name = host.name_of(script)
    by_source["@" .. name] = rawget(modules.loaded, name)
  end
  -- A module goes by its file, and not by its place in `package.loaded`.
  provided.package = nil
  local own = member.root
  own.provided, own.modules, own.globals, own.functions = provided, by_source, member.globals, {}
  own.package = { modules.package, modules.loaded, modules.preload, member.provided.package }
  return own
end

---The table from which all that scripts have can be reached. Its keys are the names by which a save finds things again.
---@param tasks [integer, string, Payload][] the mod, the group and the payload of each handler and timer
---@param systems [string, string, function][] the mod, the name and the function of each
---@param world_methods table<string, function>
---@param game_methods table<string, function> those of objects, views and entities
---@return table
function controls.root(tasks, systems, world_methods, game_methods)
  local root = { library = shared.whole_library(), mods = {} }
  root.library.game, root.library.leaving = game_methods, host.leaving
  root.library.world, root.library.call_stand_in, root.library.cancel = world_methods, host.call_stand_in, host.cancel
  for package, name in next, host.mod_names do
    if members[package - 1] then root.mods[name] = root_of(members[package - 1]) end
  end
  ---@param package integer
  ---@param key string
  ---@param value any
  local function add(package, key, value)
    local functions = members[package].root.functions
    functions[key] = functions[key] or {}
    functions[key][#functions[key] + 1] = value
  end
  for _, task in next, tasks do
    add(task[1], task[2], task[3].body)
    if task[3].n then add(task[1], "arguments of " .. task[2], task[3]) end
  end
  for way, list in next, { on_init = on_init, on_change = on_configuration_changed, register = registered } do
    for _, callback in next, list do add(callback.package, way .. " " .. (callback.name or ""), callback.body) end
  end
  for name, interface in next, interfaces do
    root.mods[host.mod_names[interface.package + 1]].functions["interface " .. name] = shared.copy(interface.functions)
  end
  for _, system in next, systems do root.mods[system[1]].functions["system " .. system[2]] = system[3] end
  return root
end

---The files that a mod has run, in the order in which they ended.
---@param package integer
---@return integer[]
function controls.files_of(package)
  return members[package].modules.files
end
