-- What one player sees over the level. It can read the game, and nothing that it does reaches another peer.

local GOLD = 0xffd43b
local HELP = { "arrows: run, jump, throw", "W, A, S, D: join in" }

---Points that float up from where they were won.
---@type {points: integer, x: number, y: number, tick: integer}[]
local floating = {}
---@type {text: string, ends: integer}?
local banner

script.on_event("base:scored", function(event)
  event.tick = game.tick
  table.insert(floating, event)
end)

script.on_event("base:won", function(event)
  banner = { text = ("Player %d wins the race!"):format(event.player.number), ends = game.tick + 180 }
end)

---@param player Player
---@param left number
local function draw_score(player, left)
  local hero = player.hero
  game.draw_sprite { sprite = "hero-" .. player.number, x = left + 30, y = 62 }
  game.draw_text { text = ("%05d"):format(player.score), x = left + 62, y = 34 }
  for heart = 1, hero and hero.health.hearts or 0 do
    game.draw_sprite { sprite = "heart", x = left + 48 + 26 * heart, y = 66 }
  end
  if hero and hero.flame then game.draw_sprite { sprite = "pepper", x = left + 158, y = 54 } end
  if player.score == 0 then game.draw_text { text = HELP[player.number], x = left + 6, y = 82, size = 16 } end
end

script.on_event("draw", function()
  draw_score(game.players[1], 12)
  draw_score(game.players[2], 776)

  while floating[1] and game.tick - floating[1].tick > 40 do table.remove(floating, 1) end
  for _, score in ipairs(floating) do
    local x, y = game.to_screen(score.x, score.y - 1 - (game.tick - score.tick) / 30)
    game.draw_text { text = "+" .. score.points, x = x, y = y, is_centered = true, color = GOLD }
  end

  if banner and game.tick < banner.ends then
    game.draw_text { text = banner.text, x = 480, y = 200, size = 64, is_centered = true, color = GOLD }
  end
end)
