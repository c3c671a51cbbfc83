
---@class anno.world
world = {}

--- Makes an entity from a table of components or from a prototype. `changes` is a patch that is applied to those first.
---@param components anno.components
---@param changes? table
---@return anno.entity
function world:spawn(components, changes) end

--- Removes an entity.
---@param entity anno.entity
function world:despawn(entity) end

--- Whether an entity still exists.
---@param entity anno.entity
---@return boolean
function world:contains(entity) end

--- Adds or replaces a component, as `entity.name = value` does. A label needs no value.
---@param entity anno.entity
---@param name anno.component_name
---@param value? any
function world:add(entity, name, value) end

--- Removes a component, as `entity.name = nil` does.
---@param entity anno.entity
---@param name anno.component_name
function world:remove(entity, name) end

--- Loops over the entities that have all these components, and gives each with those:
--- `for entity, a, b in world:find("a", "b") do`.
---@generic C1, C2, C3, C4, C5, C6
---@param name anno.component.`C1`
---@param name2? anno.component.`C2`
---@param name3? anno.component.`C3`
---@param name4? anno.component.`C4`
---@param name5? anno.component.`C5`
---@param name6? anno.component.`C6`
---@param ... anno.component_name
---@return fun(): anno.entity, C1, C2, C3, C4, C5, C6, ...
function world:find(name, name2, name3, name4, name5, name6, ...) end

--- Adds a function that is called whenever the game runs its systems, or replaces the one of that name where it stands. Call
--- this while `control.lua` loads.
---@param name string
---@param system function
function world:add_system(name, system) end

--- Removes such a function. Call this while `control.lua` loads.
---@param name string
function world:remove_system(name) end
