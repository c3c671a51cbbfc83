data.entity.player = {
  player = {},
  velocity = {},
  weight = { gravity = 0.06 },
  legs = { speed = 0.25, jump = 0.62 },
  health = { hearts = 3 },
  animation = { frames = 4, ticks_per_frame = 3 },
}

data.entity.beetle = {
  enemy = {},
  velocity = { x = -0.0625 },
  weight = { gravity = 0.06 },
  patrol = { ticks_per_leg = 32 },
  animation = { frames = 2, ticks_per_frame = 8 },
}

data.entity.fireball = {
  velocity = { x = 0.625 },
  -- Only a client reads `color`.
  fireball = { reach = 0.6, ticks_left = 14, color = "orangered" },
}

data.entity.pepper = {
  power_up = { grants = { shoots = "fireball", reload_ticks = 12 } },
}

data.entity.flag = { goal = {} }

data.level.meadow = {
  legend = { ["@"] = "player", b = "beetle", p = "pepper", F = "flag" },
  rows = {
    "                                                ",
    "                                                ",
    "                                                ",
    "                p                               ",
    "              #####                             ",
    " @      b     #####             b      b      F ",
    "#######################   ######################",
  },
  replay = {
    { ticks = 12, keys = "right" },
    { ticks = 1, keys = { "right", "jump" } },
    { ticks = 27, keys = "right" },
    { ticks = 1, keys = { "right", "jump" } },
    { ticks = 41, keys = "right" },
    { ticks = 1, keys = { "right", "jump" } },
    { ticks = 21, keys = "right" },
    { ticks = 36, keys = { "right", "fire" } },
    { ticks = 40, keys = "right" },
  },
}
