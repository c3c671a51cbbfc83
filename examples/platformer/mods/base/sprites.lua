-- The art. An edit here shows at once.

---Gives a function that makes a shape from its middle, its size and its color. `y` counts up from the feet.
---@param form "oval"|"block"|"peak"|"pennant"
---@return fun(x: number, y: number, width: number, height: number, color: integer, stride: number?): table
local function maker(form)
  return function(x, y, width, height, color, stride)
    return { form = form, place = { x, y, width, height }, color = color, stride = stride }
  end
end

local oval, block, peak, pennant = maker("oval"), maker("block"), maker("peak"), maker("pennant")
local INK, WHITE = 0x22304a, 0xffffff

for number, fur in ipairs({ 0xf58634, 0x7a6cf0 }) do
  data.sprite["hero-" .. number] = { layer = 2, shapes = {
    oval(-0.42, 0.36, 0.5, 0.26, fur, 0.03), oval(-0.6, 0.37, 0.2, 0.18, WHITE, 0.03),
    oval(-0.12, 0.07, 0.28, 0.15, INK, 0.16),
    oval(0, 0.36, 0.56, 0.56, fur), oval(0.08, 0.32, 0.3, 0.36, 0xfff1dc),
    oval(0.14, 0.07, 0.28, 0.15, INK, -0.16),
    peak(-0.17, 1.1, 0.28, 0.34, fur), peak(0.2, 1.1, 0.28, 0.34, fur),
    oval(0.02, 0.78, 0.72, 0.58, fur), oval(0.24, 0.68, 0.4, 0.26, 0xfff1dc), oval(0.42, 0.72, 0.11, 0.1, INK),
    oval(0.02, 0.85, 0.09, 0.15, INK), oval(0.24, 0.86, 0.09, 0.15, INK),
  } }
end

data.sprite.beetle = { layer = 1, shapes = {
  block(-0.25, 0.08, 0.08, 0.16, INK, 0.06), block(0, 0.08, 0.08, 0.16, INK, -0.06), block(0.22, 0.08, 0.08, 0.16, INK, 0.06),
  peak(0.44, 0.56, 0.12, 0.26, INK), oval(0.38, 0.3, 0.38, 0.36, INK),
  oval(0.45, 0.34, 0.14, 0.15, WHITE), oval(0.48, 0.34, 0.06, 0.08, INK),
  oval(-0.08, 0.38, 0.82, 0.56, 0xd63a4a),
  oval(-0.28, 0.4, 0.15, 0.15, INK), oval(-0.03, 0.52, 0.14, 0.14, INK), oval(0.08, 0.3, 0.15, 0.15, INK),
} }

data.sprite.fireball = { layer = 3, shapes = {
  oval(-0.24, 0.22, 0.56, 0.22, 0xff5a26, 0.06), oval(0, 0.2, 0.44, 0.44, 0xff8a1e), oval(0.04, 0.2, 0.25, 0.25, 0xffe66b),
} }

data.sprite.coin = { spins = true, shapes = {
  oval(0, 0.45, 0.6, 0.6, 0xd9920f), oval(0, 0.45, 0.48, 0.48, 0xffd43b), block(0, 0.45, 0.08, 0.26, 0xd9920f),
} }

data.sprite.pepper = { shapes = {
  block(0.08, 0.82, 0.08, 0.2, 0x2b7a34),
  oval(-0.14, 0.2, 0.3, 0.16, 0xe8262d), oval(0, 0.32, 0.3, 0.36, 0xe8262d), oval(0.06, 0.52, 0.38, 0.48, 0xe8262d),
  oval(0.07, 0.73, 0.32, 0.14, 0x3f9b45), oval(0, 0.54, 0.07, 0.16, 0xffb3a8),
} }

data.sprite.flag = { shapes = {
  pennant(0.65, 2.5, 1.2, 0.8, 0xe8262d), block(0, 1.5, 0.1, 3, WHITE), oval(0, 3.05, 0.26, 0.26, 0xffd43b),
  block(0, 0.1, 0.6, 0.2, INK),
} }

data.sprite.tree = { layer = -2, shapes = {
  block(0, 0.8, 0.32, 1.6, 0x74492f),
  oval(-0.55, 1.85, 1.3, 1.15, 0x2f8a4c), oval(0.55, 1.9, 1.3, 1.15, 0x2f8a4c), oval(0, 2.45, 1.6, 1.45, 0x3a9d56),
  oval(-0.3, 2.5, 0.18, 0.18, 0xffb84d), oval(0.6, 1.85, 0.18, 0.18, 0xffb84d), oval(-0.7, 1.75, 0.18, 0.18, 0xffb84d),
} }

data.sprite.bush = { layer = -1, shapes = {
  oval(-0.35, 0.12, 0.7, 0.65, 0x2f8a4c), oval(0.35, 0.12, 0.7, 0.6, 0x2f8a4c), oval(0, 0.25, 0.8, 0.8, 0x3a9d56),
  oval(-0.12, 0.42, 0.13, 0.13, 0xffd9ec), oval(0.36, 0.24, 0.13, 0.13, 0xffd9ec),
} }

data.sprite.heart = { shapes = {
  oval(-0.13, 0.42, 0.32, 0.32, 0xe8262d), oval(0.13, 0.42, 0.32, 0.32, 0xe8262d), peak(0, 0.19, 0.53, -0.3, 0xe8262d),
} }
