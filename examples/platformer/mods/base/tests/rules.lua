-- `cargo run -p platformer -- test` runs these. The game's autopilot holds the keys.

test("a hero who is hurt is safe from enemies for a while", function()
  local hero = game.players[1].hero
  hero:hurt("enemy")
  hero:hurt("enemy")
  assert(hero.health.hearts == 2)
  test.play(120)
  hero:hurt("enemy")
  assert(hero.health.hearts == 1)
end)

test("a hero who falls comes back after a second, shield or not", function()
  local player = game.players[1]
  player.hero.shield = {}
  player.hero.position.y = 20
  test.play(60)
  assert(player.hero == nil)
  test.play(1)
  assert(player.hero.health.hearts == 3)
end)

test("the flag can be reached, and a new round begins", function()
  test.play(650)
  assert(storage.winner == game.players[1])
  test.play(180)
  assert(storage.winner == nil and game.players[1].hero.position.x < 30)
end)
