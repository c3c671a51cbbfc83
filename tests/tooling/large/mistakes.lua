data.raw["kind-249"].x.energy_required = "slow" -- flagged: assign-type-mismatch
data.raw["kind-249"].x.entity_39 = "slow" -- flagged: assign-type-mismatch
data.raw["kind-249"].x.entity_39 = 2
data.raw["kind-0"].x.entity_39 = 2 -- flagged: inject-field
data.raw["kind-249"].y = { order = "a", crafter_0 = 1, look = { size = 1, inner = { inner = { size = 2 } } } }
data.raw["kind-249"].y = { order = "a", look = { inner = { inner = { size = "big" } } } } -- flagged: assign-type-mismatch
data.raw["kind-249"].z = { crafter_0 = 1 } -- flagged: missing-fields
print(data.raw.kind) -- flagged: undefined-field
data:extend({ { type = "kind-249", name = "a", order = "a", energy_required = 1 } })
data:extend({ { type = "kind-249", name = "a", order = "a", energy_required = "slow" } }) -- flagged: assign-type-mismatch
data:extend({ { type = "kind-250", name = "a", order = "a" } }) -- flagged: assign-type-mismatch

script.on_event("Built", function(event)
  print(prototypes["kind-249"][event.entity].target.entity_39)
  print(prototypes["kind-249"][event.entity].target.crafter_0) -- flagged: undefined-field
end)
