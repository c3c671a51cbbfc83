-- Try `--set overclock-boost=2`.
data:extend({
  {
    type = "double-setting",
    name = "overclock-boost",
    setting_type = "startup",
    default_value = 1.25,
    minimum_value = 1,
    maximum_value = 10,
  },
})
