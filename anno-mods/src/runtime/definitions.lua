
--- The mod's own state during play. Keep all that changes here.
---@type table<any, any>
storage = {}

--- The game's functions, for control scripts.
---@type table<string, function>
game = {}

--- The game's prototypes during play, read-only.
---@type table<string, any>
prototypes = {}

---@class anno.script
---@field mod_name string
---@field on_init fun(handler: fun()) Has a function called when the mod first joins a game.
---@field on_event fun(name: string, handler: fun(event: table<string, any>)) Has a function called for each such event.
---@field register fun(name: string, handler: function) Gives the function that prototypes name.
script = {}

---@class anno.remote
---@field add_interface fun(name: string, functions: table<string, function>) Offers functions to other mods.
---@field call fun(name: string, function_name: string, ...: any): ...: any Calls one. Tables are copied both ways.
---@field has fun(name: string, function_name?: string): boolean
remote = {}
