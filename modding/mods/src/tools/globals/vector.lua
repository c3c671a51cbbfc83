
do
---@class VECTOR
---@operator add: VECTOR
---@operator sub: VECTOR
---@operator mul: VECTOR
---@operator div: VECTOR
---@operator idiv: VECTOR
---@operator unm: VECTOR
local vector = {}
--- Its length.
---@return number
function vector:length() end
--- How far it is from another vector.
---@param other table
---@return number
function vector:distance(other) end
--- Its dot product with another vector.
---@param other table
---@return number
function vector:dot(other) end
--- A vector in the same direction, with a length of 1.
---@return VECTOR
function vector:normalized() end
end
