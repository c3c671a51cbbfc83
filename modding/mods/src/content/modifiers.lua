-- `relative`, `proportional`, `extend` and `delete`, which change a value in place of replacing it.
local host, shared, content = ...
local abs, concat, format, math_type, tointeger = math.abs, table.concat, string.format, math.type, math.tointeger
local rawequal, tonumber, type, next = rawequal, tonumber, type, next
local describe, is_list, joined, NULL = content.describe, content.is_list, content.joined, host.null

---What the game's type says of a field, or of a map's entry.
---@class Field
---@field names string[] the key and its aliases; an entry of a map has none
---@field place? integer where it stands if its struct is written as a list
---@field default any
---@field is_integer boolean
---@field may_be_list boolean
---@field is_single_or_list boolean

---One modifier on its way into a prototype.
---@class Change
---@field modifier string
---@field entry Entry
---@field prototype table

---One key of a modifier, and what it changes.
---@class Target
---@field holder table the table of the prototype that has the value
---@field key any the value's key there, in the spelling that the holder uses
---@field old any the value, or else the field's default
---@field field? Field
---@field path string[] the keys from the root of the data to the value
---@field operands table the table of the modifier that has the operand
---@field keys string[] the keys from the modifier to the operand

---Assigns a value, which is put down to `from[from_key]` in a content file.
---@param t table
---@param key any
---@param value any
---@param from table
---@param from_key any
local function set(t, key, value, from, from_key)
  local token = shared.observer and shared.observer.before(t)
  t[key] = value
  if token then shared.observer.taken_from(t, key, from, from_key) end
end
content.set = set

---@param a any
---@param b any
---@param depth integer a script's table may hold itself
---@return boolean
local function equal(a, b, depth)
  if rawequal(a, b) then return true end
  if type(a) ~= "table" or type(b) ~= "table" or depth > 100 then return false end
  for key, value in next, a do
    if not equal(value, b[key], depth + 1) then return false end
  end
  for key in next, b do
    if a[key] == nil then return false end
  end
  return true
end

---@param modifier "relative"|"proportional"
---@param old number
---@param operand number
---@param field? Field
---@return number
local function calculate(modifier, old, operand, field)
  local rough = modifier == "relative" and old + 0.0 + operand or old * 1.0 * operand
  -- Lua's integers wrap around, where a float gets the reader's error.
  if math_type(old) == "integer" and math_type(operand) == "integer" and abs(rough) < 2 ^ 63 then
    return modifier == "relative" and old + operand or old * operand
  end
  -- 100 * 1.1 is not quite 110 in binary, which an integer field would refuse.
  if not (field and field.is_integer) then return rough end
  local rounded = tonumber(format("%.15g", rough)) or rough
  return tointeger(rounded) or rounded
end

---Warns that a modifier, or the part of it under `keys`, has no effect.
---@param change Change
---@param keys any[]
---@param message string
---@param choices? string[] the names from which to suggest one in place of `wrong`
---@param wrong? string
local function warn(change, keys, message, choices, wrong)
  local path = joined(change.entry.path, change.modifier)
  for index = 1, #keys do path[#path + 1] = keys[index] end
  host.report(change.entry.script, path, true, message, choices, wrong)
end

---@param target Target
---@param value any
local function assign(target, value)
  set(target.holder, target.key, value, target.operands, target.keys[#target.keys])
end

---How many places inside `within` hold the table `wanted`.
---@param wanted table
---@param within table
---@return integer
local function count_uses(wanted, within)
  local uses, seen, pending = 0, { [within] = true }, { within }
  while #pending > 0 do
    local outer = pending[#pending]
    pending[#pending] = nil
    for _, value in next, outer do
      if rawequal(value, wanted) then uses = uses + 1 end
      if type(value) == "table" and not seen[value] then seen[value], pending[#pending + 1] = true, value end
    end
  end
  return uses
end

---Puts a table in the target's place, to be changed there. A script may have used one table for two fields, and
---then the target gets a copy.
---@param change Change
---@param target Target
---@param value table
---@return table
local function place(change, target, value)
  if rawequal(target.holder[target.key], value) then
    if count_uses(value, change.prototype) < 2 then return value end
    value = shared.copy(value)
  end
  assign(target, value)
  return value
end

---Applies `relative` or `proportional`, or says why it cannot.
---@param change Change
---@param target Target
---@param operand any
---@return string?
local function change_number(change, target, operand)
  local old, is_relative = target.old, change.modifier == "relative"
  if old == nil then return "the field has no value and no default" end
  if type(old) == "string" and (is_relative or type(operand) == "number") then
    local more = type(operand) == "string" and operand or nil
    local new, obstacle = host.calculate(target.path, old, not is_relative and operand or nil, more)
    if new then return assign(target, new) end
    if obstacle then return obstacle end
  end
  if type(operand) ~= "number" then return "it needs a number, and has " .. describe(operand) end
  if type(old) ~= "number" then return format("the field is %s, not a number", describe(old)) end
  assign(target, calculate(change.modifier, old, operand, target.field))
end

---Takes each item of `operand` out of `list`, however the two spell it.
---@param change Change
---@param target Target
---@param list any[]
---@param operand any
local function delete(change, target, list, operand)
  local items, meanings, names, is_deleted = is_list(operand) and operand or { operand }, {}, {}, {}
  for at = 1, #list do
    meanings[at] = host.canonical_item(target.path, list[at])
    if type(list[at]) == "string" then names[#names + 1] = list[at] end
  end
  for index = 1, #items do
    local meaning, is_found = host.canonical_item(target.path, items[index]), false
    for at = 1, #list do
      if equal(meanings[at], meaning, 0) then is_deleted[at], is_found = true, true end
    end
    if not is_found then
      local message = format("`delete` finds no such item in `%s` of `%s`", concat(target.keys, "."), change.entry.name)
      local keys = rawequal(items, operand) and joined(target.keys, index) or target.keys
      warn(change, keys, message, names, type(items[index]) == "string" and items[index] or nil)
    end
  end
  if next(is_deleted) == nil then return end

  list = place(change, target, list)
  local kept, length = 0, #list
  if shared.observer then shared.observer.before(list) end
  for at = 1, length do
    if not is_deleted[at] then list[kept + 1], kept = list[at], kept + 1 end
  end
  for at = length, kept + 1, -1 do set(list, at, nil, target.operands, target.keys[#target.keys]) end
end

---Applies `extend` or `delete`, or says why it cannot.
---@param change Change
---@param target Target
---@param operand any
---@return string?
local function change_list(change, target, operand)
  local old, field = target.old, target.field
  if old == nil and not (field and field.may_be_list) then return "the field is not a list" end
  local list = old or {}
  if old ~= nil and not is_list(old) then
    if not (field and field.is_single_or_list) then return format("the field is %s, not a list", describe(old)) end
    list = { old }
  end
  if change.modifier == "delete" then return delete(change, target, list, operand) end
  list = place(change, target, list)
  if not is_list(operand) then
    return set(list, #list + 1, shared.copy(operand), target.operands, target.keys[#target.keys])
  end
  for index = 1, #operand do set(list, #list + 1, shared.copy(operand[index]), operand, index) end
end

---Whether an operand is an object that names fields inside the target, and no operand for the target itself.
---@param is_numeric boolean whether the modifier is `relative` or `proportional`
---@param target Target
---@param operand any
---@return boolean
local function leads_inside(is_numeric, target, operand)
  if type(operand) ~= "table" or is_list(operand) or type(target.old) ~= "table" then return false end
  if is_numeric then return true end
  for _, inner in next, operand do
    if type(inner) ~= "table" then return false end
  end
  -- For a list, such an object is one item.
  local field = target.field
  return not (field and (field.is_single_or_list or field.may_be_list and is_list(target.old)))
end

---What the operand under the last of `keys` changes in `holder`.
---@param holder table
---@param path string[] the keys from the root of the data to `holder`
---@param operands table
---@param keys string[]
---@return Target
local function find_target(holder, path, operands, keys)
  local key = keys[#keys]
  local field = host.field(path, key)
  ---@type string|number
  local own_key = key
  -- A content file has a map's integer key as its digits.
  local number = field and field.place or tonumber(key)
  if number and holder[key] == nil and holder[number] ~= nil then own_key = number end
  for index = 1, field and #field.names or 0 do
    if holder[field.names[index]] ~= nil then own_key = field.names[index] end
  end
  local old = holder[own_key]
  if old == nil or old == NULL then old = field and field.default end
  return {
    holder = holder, key = own_key, old = old, field = field,
    path = joined(path, key), operands = operands, keys = keys,
  }
end

---Applies each of a modifier's `operands` to its field of `holder`.
---@param change Change
---@param holder table
---@param path string[] the keys from the root of the data to `holder`
---@param operands table
---@param outer_keys string[] the keys from the modifier to `operands`
local function apply(change, holder, path, operands, outer_keys)
  local is_numeric = change.modifier == "relative" or change.modifier == "proportional"
  for key, operand in next, operands do
    local target, obstacle = find_target(holder, path, operands, joined(outer_keys, key)), nil
    if target.old == nil and not target.field then
      obstacle = "there is no such field"
    elseif leads_inside(is_numeric, target, operand) then
      apply(change, place(change, target, target.old), target.path, operand, target.keys)
    else
      obstacle = (is_numeric and change_number or change_list)(change, target, operand)
    end
    if obstacle then
      local field = concat(target.keys, ".")
      local message = format("`%s` cannot change `%s` of `%s`: %s", change.modifier, field, change.entry.name, obstacle)
      local is_declared = target.field and #target.field.names > 0
      warn(change, target.keys, message, not is_declared and host.keys(path) or nil, key .. "")
    end
  end
end

---@param entry Entry
---@param prototype table
function content.modify(entry, prototype)
  for index = 1, #host.config.modifiers do
    local modifier = host.config.modifiers[index]
    if entry.modifiers[modifier] then
      local change = { modifier = modifier, entry = entry, prototype = prototype }
      apply(change, prototype, joined(entry.kind.path, entry.name), entry.modifiers[modifier], {})
    end
  end
end
