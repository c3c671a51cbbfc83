-- Runs one line of the console among a mod's globals.
local shared, on_error, console = ...
local pack, xpcall = table.pack, xpcall

---@param chunk function
---@return string[]
local function texts_of_results(chunk)
  local results, texts = pack(chunk()), {}
  for index = 1, results.n do texts[index] = shared.inspect(results[index]) end
  return texts
end

---The chunk keeps its text as one from `load` does, so a save can hold the functions that it makes.
---@param line string an expression, or else statements
---@param name string the chunk's
---@param globals table
---@return boolean, string[]|any
function console.run_line(line, name, globals)
  local chunk, problem = shared.compile("return " .. line, name, globals)
  if not chunk then chunk, problem = shared.compile(line, name, globals) end
  if not chunk then return false, problem end
  return xpcall(texts_of_results, on_error, chunk)
end
