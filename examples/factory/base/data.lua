require("prototypes.machines")
require("prototypes.materials")
require("prototypes.recipes")
