-- A plugin for the Lua language server, which `.luarc.json` names. It changes no file.
--
-- The server takes `ROOT.kind.name.field = value` for the definition of a global, and so accepts any value there.
-- It does check the same statement on a local. So this lets the server see each script with a local in front.

---@param uri string
---@param text string
---@return table?
function OnSetText(uri, text)
  local is_script = not uri:find("%.d%.lua$") and not uri:find("/%.[^/]*$")
  if not is_script or not text:find("%f[%w_.]ROOT[.[]") then return nil end
  local start = text:match("^#[^\n]*\n()") or text:match("^\u{FEFF}()") or 1
  local declaration = "local ROOT = ROOT; ---@diagnostic disable-line: unused-local\n"
  return { { start = start, finish = start - 1, text = declaration } }
end
