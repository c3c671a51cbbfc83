
--- Sets a timer that calls `handler` once, `ticks` ticks from now, with the other arguments. Gives a handle. Timers fire
--- after that tick's handlers, in the order in which they were set.
---@param ticks integer
---@param handler function
---@param ... any
---@return anno.handle
function script.after(ticks, handler, ...) end

--- Sets a timer that calls `handler` every `ticks` ticks, with the other arguments. Gives a handle.
---@param ticks integer
---@param handler function
---@param ... any
---@return anno.handle
function script.every(ticks, handler, ...) end
