
--- Declares a test, in a file of the folder `tests`. `body` runs in a new game, after every `on_init`, and fails if it
--- raises an error.
---@class anno.test
---@overload fun(name: string, body: fun())
test = {}

--- Moves the test's game on by some ticks, or by one.
---@param ticks? integer
function test.play(ticks) end
