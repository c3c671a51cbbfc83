-- What a control script finds: `script`, `remote`, `require` and `storage`.
--
-- A script may register functions and require files only while it loads. What it did later would not be in
-- `storage`, so a player who joins would not have it.
local host, shared, controls = ...
local error, format, rawget, type = error, string.format, rawget, type
local next, xpcall = next, xpcall

---@class Callback
---@field public package integer the mod
---@field body function
---@field event? integer the index of the variant
---@field name? string

---@type Callback[]
local on_event, on_init, on_configuration_changed, registered, offered_functions = {}, {}, {}, {}, {}
controls.on_event, controls.on_init, controls.registered = on_event, on_init, registered
controls.on_configuration_changed = on_configuration_changed
---For each mod, what the files that it has required returned.
---@type table<integer, table<integer, any>>
local modules = {}
---@type table<string, {package: integer, functions: table<string, function>}>
local interfaces = {}
---The mod whose `control.lua` is loading.
---@type integer?
local loading
---The mod whose migration is running.
---@type integer?
local migrating

local on_error = host.on_error
controls.on_error = on_error

---@param package integer
---@param what string
---@param name any
---@param body any
local function check_registration(package, what, name, body)
  if loading ~= package then
    error(what .. " works only while control.lua loads; register there, and let `storage` decide what happens", 3)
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
  function script.on_init(body)
    check_registration(package, "script.on_init", "", body)
    on_init[#on_init + 1] = { package = package, body = body }
  end

  ---@param body fun(changes: table)
  function script.on_configuration_changed(body)
    check_registration(package, "script.on_configuration_changed", "", body)
    on_configuration_changed[#on_configuration_changed + 1] = { package = package, body = body }
  end

  ---@param name string
  ---@param body fun(event: table)
  function script.on_event(name, body)
    check_registration(package, "script.on_event", name, body)
    local event = host.events[name] or error(host.no_such("event", name, host.events), 2)
    on_event[#on_event + 1] = { package = package, body = body, event = event }
  end

  ---@param name string
  ---@param body function
  function script.register(name, body)
    check_registration(package, "script.register", name, body)
    if own_names[name] then error(format("this mod has registered %q already", name), 2) end
    own_names[name] = true
    registered[#registered + 1] = { package = package, body = body, name = name }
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
  function remote.add_interface(name, functions)
    check_registration(package, "remote.add_interface", name, error)
    if type(functions) ~= "table" then error("remote.add_interface takes a table of functions after the name", 2) end
    if interfaces[name] then
      error(format("mod `%s` has the interface %q already", host.mod_names[interfaces[name].package + 1], name), 2)
    end
    local offered = {}
    for key, body in next, functions do
      check_registration(package, "remote.add_interface", key, body)
      offered[key] = body
      offered_functions[#offered_functions + 1] = { package = package, body = body }
    end
    interfaces[name] = { package = package, functions = offered }
  end

  ---@param name string
  ---@param function_name? string
  ---@return boolean
  function remote.has(name, function_name)
    local interface = interfaces[name]
    return interface ~= nil and (function_name == nil or interface.functions[function_name] ~= nil)
  end

  ---@param name string
  ---@param function_name string
  ---@param ... any
  ---@return any ...
  remote.call = host.gate(function(name, function_name, ...)
    local interface = interfaces[name] or error(host.no_such("interface", name, interfaces), 3)
    local body = interface.functions[function_name]
      or error(host.no_such(format("function of %q", name), function_name, interface.functions), 3)
    return host.call_across(package, interface.package, body, ...)
  end)

  return remote
end

---A file runs once for each mod that requires it, among that mod's globals.
---@param package integer
---@param globals table
---@return fun(script: integer, ...: string): any run_once
---@return table<integer, any> loaded
---@return fun(name: string): any require
local function new_require(package, globals)
  local run_once, loaded = host.new_runner(globals)
  return run_once, loaded, function(name)
    if type(name) ~= "string" then
      error("bad argument #1 to 'require' (string expected, got " .. type(name) .. ")", 2)
    end
    local script, problem = host.resolve(name)
    if not script then error(problem, 2) end
    if loading ~= package and migrating ~= package and loaded[script] == nil then
      error(format("cannot require %q for the first time during play; require it at the top of control.lua", name), 2)
    end
    return (run_once(script, name))
  end
end

---Gives a script's globals all that belongs to play.
---@param package integer
---@param globals table
---@param provided table<string, any> what the game gives every mod
---@return fun(script: integer): any run_once
---@return table<integer, any> loaded
local function furnish(package, globals, provided)
  for name, value in next, provided do
    if rawget(globals, name) == nil then globals[name] = shared.is_read_only[value] and value or shared.copy(value) end
  end
  local run_once, loaded, require = new_require(package, globals)
  globals.script, globals.remote, globals.require = new_script(package), new_remote(package), require
  return run_once, loaded
end

---Gives the function that runs a mod's `control.lua`.
---@param package integer
---@param script integer
---@param globals table
---@param provided table<string, any>
---@return fun(): boolean, any
function controls.prepare(package, script, globals, provided)
  local run_once, loaded = furnish(package, globals, provided)
  modules[package] = loaded
  return function()
    loading = package
    local is_ok, problem = xpcall(run_once, on_error, script)
    loading = nil
    return is_ok, problem
  end
end

---Gives the function that runs a migration, which can require files but register nothing.
---@param package integer
---@param script integer
---@param globals table
---@param provided table<string, any>
---@return fun(): boolean, any
function controls.prepare_migration(package, script, globals, provided)
  local run_once = furnish(package, globals, provided)
  return function()
    migrating = package
    local is_ok, problem = xpcall(run_once, on_error, script)
    migrating = nil
    return is_ok, problem
  end
end

---Where a mod can keep a value, apart from its globals. The functions are in the same order in every state.
---@param package integer
---@return {modules: table<integer, any>, functions: function[]}
function controls.roots_of(package)
  local functions = {}
  for _, list in next, { on_event, registered, on_init, on_configuration_changed, offered_functions } do
    for index = 1, #list do
      if list[index].package == package then functions[#functions + 1] = list[index].body end
    end
  end
  return { modules = modules[package], functions = functions }
end

---@param package integer
function controls.switch_off(package)
  for name, interface in next, interfaces do
    if interface.package == package then interfaces[name] = nil end
  end
end
