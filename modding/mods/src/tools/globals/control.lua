
--- The part of your mod's state that outlasts an update of the mods. It holds any value. A class or a function is then found
--- again by its name. One that has been renamed is lost, and so is a closure or a coroutine from play whose file has been
--- edited. The game may refuse a save for that.
---@type table<any, any>
storage = {}

--- Every prototype by kind and name, read-only. Defaults are filled in, and a reference leads to its prototype, whose
--- `name` is the string. An event has only that string. These are no tables: to get one, call a value, as in `value()`.
---@type anno.prototypes
prototypes = nil

---@class anno.script
script = {}

--- Your mod's name.
---@type string
script.mod_name = nil

--- Has `handler` called when your mod first joins a game. Call this while `control.lua` loads.
---@param handler fun()
function script.on_init(handler) end

--- How a mod's version differs from the one in the save. One that was added or removed lacks one of the two.
---@class anno.mod_change
---@field old_version? string
---@field new_version? string

--- How the mods differ from those that the save was made with.
---@class anno.configuration_changes
---@field mods table<string, anno.mod_change> # By the mod's name.
---@field settings_changed boolean

--- Has `handler` called when a save is loaded with other mods or settings. It gets a table in which `mods[name]` has the
--- `old_version` and the `new_version` of each mod that differs, and `settings_changed` is a boolean. Call this while
--- `control.lua` loads.
---@param handler fun(changes: anno.configuration_changes)
function script.on_configuration_changed(handler) end

--- Has `handler` called for each such event, with a table of its fields, and gives a handle. `name` is one of the game's
--- events, or a mod's own, such as `"other-mod:ready"`. With a `filter`, the handler gets only the events whose fields
--- have those values. You can call this during play too.
---@param name anno.event_name|string
---@param handler fun(event: table<any, any>)
---@param filter? table
---@return anno.handle
---@overload EVENTS
function script.on_event(name, handler, filter) end

--- A setting that has changed during play.
---@class anno.setting_change
---@field name string
---@field value any
---@field old_value any

--- Has `handler` called when a setting in `settings.global` changes, with a table of its `name`, its `value` and its
--- `old_value`. Gives a handle.
---@param handler fun(event: anno.setting_change)
---@return anno.handle
function script.on_setting_changed(handler) end

--- Sends an event of your own, whose name is your mod's, a colon and a word: `"my-mod:ready"`. Each handler gets a copy of
--- `data`, before this returns. It does not work while `control.lua` loads.
---@param name string
---@param data? table
function script.raise(name, data) end

do
---@class anno.handle
local handle = {}
--- Ends the handler or the timer that gave this handle. You can keep a handle in `storage`.
function handle:cancel() end
end

--- Gives the function that a prototype names in a handler field. Call this while `control.lua` loads.
---@param name string
---@param handler function
function script.register(name, handler) end

---@class anno.remote
remote = {}

--- Offers a table of functions to other mods. Call this while `control.lua` loads.
---@param name string
---@param functions table<string, function>
function remote.add_interface(name, functions) end

--- Calls another mod's function. Tables are copied both ways, without their metatables. A function can be passed, and a
--- coroutine cannot.
---@param name string
---@param function_name string
---@param ... any
---@return any ...
function remote.call(name, function_name, ...) end

--- Whether that interface, or that function of it, is there.
---@param name string
---@param function_name? string
---@return boolean
function remote.has(name, function_name) end
