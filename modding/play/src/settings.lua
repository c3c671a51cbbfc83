-- The global `settings` of control scripts. A `runtime-global` value can change, so Rust has it and each read asks.
local host, shared, controls = ...
local error, next = error, next

---@param name string
---@return table
local function changing_setting(name)
  return shared.read_only_with({}, {
    "settings.global." .. name,
    __index = function(_, key) if key == "value" then return host.setting(name) end end,
    __pairs = function() return next, { value = host.setting(name) } end,
  })
end

---@param fixed {startup: table, player: table?} the settings that no call of the game changes
---@param global_names string[]
---@return table
function controls.settings(fixed, global_names)
  local global = {}
  for _, name in next, global_names do global[name] = changing_setting(name) end
  shared.read_only(global, "settings.global")
  return shared.read_only_with({ global = global, player = fixed.player, startup = fixed.startup }, {
    "settings",
    __index = function(_, key)
      if key == "player" then
        error("each player has settings of their own, so only a client.lua can read `settings.player`", 2)
      end
    end,
  })
end
