
--- The part of the mod's state that outlasts an update of the mods.
---@type table<any, any>
storage = {}

--- How a mod's version differs from the one in the save. One that was added or removed lacks one of the two.
---@class anno.mod_change
---@field old_version? string
---@field new_version? string

--- How the mods differ from those that the save was made with.
---@class anno.configuration_changes
---@field mods table<string, anno.mod_change> # By the mod's name.
---@field settings_changed boolean

---@class anno.script
---@field mod_name string
script = {}

--- Has a function called when the mod first joins a game.
---@param handler fun()
function script.on_init(handler) end

--- Has a function called when a save is loaded with other mods, versions or settings.
---@param handler fun(changes: anno.configuration_changes)
function script.on_configuration_changed(handler) end

--- Gives the function that prototypes name.
---@param name string
---@param handler function
function script.register(name, handler) end

---@class anno.remote
---@field add_interface fun(name: string, functions: table<string, function>) Offers functions to other mods.
---@field call fun(name: string, function_name: string, ...: any): ...: any Calls one. Tables are copied both ways.
---@field has fun(name: string, function_name?: string): boolean
remote = {}
