-- Takes away what reaches outside the state, and what would show the machine that it runs on.
local host, shared = ...
local error, load, pcall, select, tostring, type = error, load, pcall, select, tostring, type
local concat, format, pack, randomseed, sub = table.concat, string.format, table.pack, math.randomseed, string.sub
shared.raw_load, shared.randomseed, shared.caught, shared.pay = load, randomseed, host.caught, host.pay

_G.dofile, _G.loadfile, string.dump = nil, nil, nil
string.pack, string.packsize = host.packing(string.pack), host.packing(string.packsize)
string.unpack, utf8.offset = host.packing(string.unpack), host.offset(utf8.offset)

---@type table<any, integer>
local serials, last_serial = shared.raw_setmetatable({}, shared.weak_keys), 0

---Stands in for an address: values are numbered as they are first shown. A save would lose those numbers, so during
---play all are 0.
---@param value any
---@return integer
function shared.address(value)
  if host.is_for_play then return 0 end
  if not serials[value] then
    last_serial = last_serial + 1
    serials[value] = last_serial
  end
  return serials[value]
end

---@param read fun(): string?
---@return string
local function all_pieces(read)
  local pieces = {}
  repeat
    local piece = read()
    if piece ~= nil and type(piece) ~= "string" then error("reader function must return a string", 0) end
    pieces[#pieces + 1] = piece
  until piece == nil or piece == ""
  return concat(pieces)
end

---@param text string
---@param name? string
---@param ... table the environment
---@return function?, string?
local function compile(text, name, ...)
  host.pay(400 + 8 * #text)
  local compiled, problem = load(text, name, "t", ...)
  -- Compiling catches the lack of memory too, and this raises that again.
  host.pay(0)
  if not compiled then return nil, problem end
  if host.is_for_play then host.keep_text(compiled, text) end
  return shared.observer and shared.observer.compile(text, name or text, ...) or compiled
end
shared.compile = compile

---Compiles text only, under a name that cannot pass for a file's.
---@param chunk string|function
---@param name? string
---@param _ any the mode, which is ignored
---@param ... table the environment
---@return function?, string?
function _G.load(chunk, name, _, ...)
  if type(name) == "string" then name = "=(load) " .. sub(name, 1, 40) end
  if type(chunk) == "function" then
    local is_read, text = pcall(all_pieces, chunk)
    host.pay(200)
    if not is_read then return nil, host.caught(text) end
    chunk, name = text, name or "=(load)"
  elseif type(chunk) ~= "string" then
    error("bad argument #1 to 'load' (function expected, got " .. type(chunk) .. ")", 2)
  end
  return compile(chunk, name, ...)
end

---Where `tostring` would give only an address, this shows what `inspect` does.
---@param ... any
function _G.print(...)
  local values = pack(...)
  for index = 1, values.n do
    local value = values[index]
    local kind = type(value)
    local has_no_text = kind == "function" or kind == "thread" or kind == "table" and not host.text_method(value)
    values[index] = has_no_text and shared.inspect(value) or tostring(value)
  end
  local text = concat(values, "\t")
  host.pay(500 + #text)
  shared.print(text)
end
_G.warn = print

---@param ... integer
---@return integer?, integer?
---@diagnostic disable-next-line: duplicate-set-field
function math.randomseed(...)
  if select("#", ...) == 0 or ... == nil then return randomseed(0) end
  local first, second = randomseed(...)
  return first, second
end

---@param option? string
---@return integer
function _G.collectgarbage(option)
  if option == "count" or option == "isrunning" then
    error(format('collectgarbage("%s") is refused, because its answer differs between machines', option), 2)
  end
  return 0
end
