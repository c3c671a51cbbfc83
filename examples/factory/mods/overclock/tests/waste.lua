-- `factory test --mods examples/factory/mods` runs each of these in a new game.

test("every tenth craft leaves copper behind", function()
  while storage.crafts < 9 do test.play(1) end
  assert(game.count("copper-plate") == 0, "copper has come too early")

  while storage.crafts < 10 do test.play(1) end
  assert(game.count("copper-plate") > 0, "no copper has come")
end)
