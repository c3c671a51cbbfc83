-- The entities and the level. A new value here reaches the entities that are spawned from then on; R begins a new game.
require("sprites")

for number = 1, 2 do
  data.entity["hero-" .. number] = {
    sprite = "hero-" .. number,
    body = { height = 0.9 },
    velocity = {},
    legs = { speed = 0.13, jump = 0.37 },
    health = { hearts = 3 },
  }
end

data.entity.beetle = {
  sprite = "beetle",
  body = { width = 0.9, height = 0.6 },
  velocity = { x = -0.03 },
  enemy = { ticks_per_leg = 70 },
  prize = { points = 100 },
}

data.entity.fireball = {
  sprite = "fireball",
  body = { width = 0.4, height = 0.4, bounce = 0.17 },
  velocity = { x = 0.26 },
  fireball = {},
}

data.entity.coin = { sprite = "coin", body = {}, prize = { points = 10 } }
data.entity.pepper = { sprite = "pepper", body = {}, prize = { points = 50 }, flame = { throws = "fireball" } }
data.entity.flag = { sprite = "flag", body = { height = 1 }, goal = {} }
data.entity.tree = { sprite = "tree" }
data.entity.bush = { sprite = "bush" }

-- The tiles and the gravity change at once. `@` is where the heroes begin.
data.level = {
  gravity = 0.018,
  legend = { b = "beetle", o = "coin", p = "pepper", F = "flag", T = "tree", ["*"] = "bush" },
  rows = {
    "                                                                            ",
    "                                                                            ",
    "                                                                            ",
    "                                                                            ",
    "           oooo                                                             ",
    "           ====      ooo                                                    ",
    "                                o b o                     ooo               ",
    "     ooo                        =====    ooo       ooo                      ",
    "     ===         pp*         oo                                  ooo        ",
    "                #####                           *   b  T                    ",
    " T @  *   b   #######     *   b  T  b  *       ###########     *  b   T F * ",
    "#####################   #################   ##############   ###############",
    "#####################   #################   ##############   ###############",
  },
}
