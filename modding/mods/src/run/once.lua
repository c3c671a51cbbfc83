-- Runs each file once, for `require` and for the script that a stage or a mod begins with.
local host, shared = ...
local error = error
local leave = shared.raw_setmetatable({}, { __close = host.leave })

---@param globals? table the files' globals, unless those are the state's
---@return fun(script: integer, ...: string): any run_once takes the name that was required, if any
---@return table<integer, any> loaded what each file that has run returned
---@return integer[] files those files, in the order in which they ended
function host.new_runner(globals)
  local loaded, files = {}, {}
  return function(script, ...)
    if loaded[script] == nil then
      local chunk, problem = host.enter(script, globals)
      if not chunk then error(problem, 0) end
      local _ <close> = leave
      local value = chunk(...)
      loaded[script], files[#files + 1] = value == nil or value, script
    end
    return loaded[script]
  end, loaded, files
end
