-- `require` and `package`, and the running of the script that a stage or a mod begins with.
--
-- `package.loaded` is the record of what has run, so a save keeps it like any table. A name means different files in
-- different places, and a file has many names. So a file's key is its full name, such as `__base__/util.lua`, and the
-- table's metamethods lead from any other name to that.
local host, shared = ...
local error, next, rawget, rawset, select, type = error, next, rawget, rawset, select, type
local setmetatable, status, this_thread = shared.raw_setmetatable, coroutine.status, coroutine.running

local LIBRARIES = { "_G", "coroutine", "debug", "math", "string", "table", "utf8" }
---Finding the file that a name means.
local PRICE_OF_SEARCH = 300

---@class Modules
---@field package package table
---@field loaded table<any, any> the first `package.loaded`, which `require` goes on using
---@field preload table<any, function> likewise
---@field require fun(name: string): any
---@field run fun(script: integer, globals: table?, ...: string): any takes the name that was required, if any
---@field run_once fun(script: integer): any
---@field files integer[] the files that have run among the first globals, in the order in which they ended
---@field forget_others fun(): table forgets the files that have run among other globals, and gives their values
---@field recall_others fun(forgotten: table) undoes that

---@class ModuleRules
---@field globals_for? fun(name: string): table raises an error if no file may run now
---@field fallback? fun(name: string): any the value of a name that has no file

---@param globals table
---@param rules ModuleRules
---@return Modules
function host.new_modules(globals, rules)
  local loaded, preload, files, others = {}, {}, {}, {}
  -- Libraries split and join these three without looking. They have no effect.
  local package = { loaded = loaded, preload = preload, config = "/\n;\n?\n!\n-\n", path = "?.lua", cpath = "" }
  -- These are no keys of `loaded`, because a mod's own `table.lua` comes first.
  local libraries = { package = package }
  for _, name in next, LIBRARIES do libraries[name] = globals[name] end

  ---The files that are running, innermost first. Each knows itself by the name under which it was required.
  ---@type {script: integer, name: string?, thread: thread, outer: table?}?
  local running

  ---An error that ends a coroutine closes no variables, so the files that it was running are still listed.
  local function leave_failed_files()
    while running and status(running.thread) == "dead" do
      running = running.outer
      host.leave()
    end
  end

  local leaving = { __close = function(file)
    leave_failed_files()
    if running == file then
      running = running.outer
      host.leave()
    end
  end }

  ---A file that only some peers may have goes by its full name only once it has run. Until then, neither the key nor the
  ---work shows whether it is there.
  ---@param name string
  ---@return string key
  ---@return integer? script
  ---@return boolean is_absent the name is allowed, and has no file
  local function find(name)
    shared.pay(PRICE_OF_SEARCH)
    leave_failed_files()
    -- Finding the closest name takes a while, and may be needless.
    local script, _, is_absent, full_name, is_personal = host.resolve(name, true)
    local has_run = rawget(loaded, full_name or name) ~= nil
    return (has_run or not is_personal) and full_name or name, script, is_absent
  end

  ---@param name any
  ---@return any
  local function key_of(name)
    if type(name) ~= "string" then return name end
    leave_failed_files()
    return running and running.name == name and host.name_of(running.script) or (find(name))
  end

  setmetatable(loaded, {
    __index = function(_, name)
      local key = key_of(name)
      if key == name then return libraries[name] end
      return rawget(loaded, key)
    end,
    __newindex = function(own, name, value) rawset(own, key_of(name), value) end,
  })

  ---A module that returns nothing may have put itself into `package.loaded`.
  ---@param key string
  ---@param value any
  ---@return any
  local function keep(key, value)
    if value == nil then value = rawget(loaded, key) end
    if value == nil then value = true end
    rawset(loaded, key, value)
    return value
  end

  ---@param script integer
  ---@param among table
  ---@param ... string
  ---@return any
  local function run(script, among, ...)
    local chunk, problem = host.enter(script, among)
    if not chunk then error(problem, 0) end
    running = setmetatable({ script = script, name = ..., thread = this_thread(), outer = running }, leaving)
    local _ <close> = running
    local key = host.name_of(script)
    if among ~= globals and rawget(loaded, key) == nil then others[#others + 1] = key end
    local value = keep(key, (chunk(...)))
    if among == globals then files[#files + 1] = script end
    return value
  end

  ---@param name string
  ---@return any
  local function require(name)
    if type(name) ~= "string" then
      error("bad argument #1 to 'require' (string expected, got " .. type(name) .. ")", 2)
    end
    local key, script, is_absent = find(name)
    local value, loader = rawget(loaded, key), rawget(preload, name)
    if value ~= nil then return value end
    if loader then return keep(key, (loader(name, ":preload:"))) end
    if script then return run(script, rules.globals_for and rules.globals_for(name) or globals, name) end
    if is_absent and rules.fallback then value = rules.fallback(name) end
    if value ~= nil then return keep(key, value) end
    if libraries[name] then return libraries[name] end
    shared.pay(10 * PRICE_OF_SEARCH)
    error((select(2, host.resolve(name))), 2)
  end

  return {
    package = package, loaded = loaded, preload = preload, require = require, run = run, files = files,
    run_once = function(script)
      if rawget(loaded, host.name_of(script)) == nil then run(script, globals) end
    end,
    forget_others = function()
      local forgotten = {}
      for _, key in next, others do
        forgotten[key] = rawget(loaded, key)
        rawset(loaded, key, nil)
      end
      others = {}
      return forgotten
    end,
    recall_others = function(forgotten)
      for key, value in next, forgotten do
        if rawget(loaded, key) == nil then others[#others + 1] = key rawset(loaded, key, value) end
      end
    end,
  }
end
