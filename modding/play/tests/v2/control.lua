local things, at_load = require("things"), {}
for index, make in ipairs(things) do at_load[index] = make() end

script.on_init(function()
  for index, make in ipairs(things) do storage[index] = make() end
end)

script.on_event("tick", function()
  for index in ipairs(things) do game.note(tostring((at_load[index]())) .. " " .. tostring((storage[index]()))) end
end)
