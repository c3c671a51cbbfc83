-- A plugin for the Lua language server, which `.luarc.json` names. It changes no file, only the text that the server sees.

---@class Insertion
---@field start integer
---@field finish integer
---@field text string

---The game's events, if it has declared them.
---@type table<string, true>?
local events = EVENTS

---@param position integer
---@param text string
---@return Insertion
local function insertion(position, text)
  return { start = position, finish = position - 1, text = text }
end

---@param uri string
---@param text string
---@return Insertion[]?
function OnSetText(uri, text)
  if uri:find("%.d%.lua$") or uri:find("/%.[^/]*$") then return nil end
  local insertions = {}

  -- The server takes `ROOT.kind.name.field = value` for the definition of a global, and so accepts any value there.
  -- It does check the same statement on a local.
  if text:find("%f[%w_.]ROOT[.[]") then
    local start = text:match("^#[^\n]*\n()") or text:match("^\u{FEFF}()") or 1
    insertions[1] = insertion(start, "local ROOT = ROOT; ---@diagnostic disable-line: unused-local\n")
  end

  -- No type means "a string with a colon", as a mod's own event is. So the definitions take any string, and a name
  -- that is neither the game's nor a mod's is given a type that they refuse.
  for start, _, name, finish in text:gmatch("%f[%w_.]script%.on_event%(%s*()([\"'])([^\"'\\:\n]*)%2()%s*,") do
    if events and not events[name] then
      insertions[#insertions + 1] = insertion(start --[[@as integer]], "(")
      insertions[#insertions + 1] = insertion(finish --[[@as integer]], ") --[==[@as anno.no_such_event]==]")
    end
  end
  return insertions[1] and insertions
end
