/*
 * The levels of a stack, as `debug.getinfo` and `debug.traceback` count them. This is compiled with `ldebug.c`.
 *
 * A script's function is one level. Each unbroken run of other frames is one level too, so that nothing shows how the
 * host is built or by which way it has called the script. A frame's flags are not used, because a save does not keep them.
 */
#include <string.h>

#include "lstring.h"

/* In `src/raw/closures.rs`. It calls the message handler of an `xpcall`, which stock Lua calls directly. */
int anno_handler_body(lua_State *L);

/* anno's own Lua has chunk names in brackets. A script can come by only one such name, `[string "..."]`. */
static int is_script_function(const TValue *function) {
  if (!ttisLclosure(function) || clLvalue(function)->p->source == NULL) return 0;
  const char *source = getstr(clLvalue(function)->p->source);
  return strncmp(source, "=[", 2) != 0 || strncmp(source, "=[string ", 9) == 0;
}

/* A coroutine that an error has ended keeps its frames, and a save does not. So they show only until that run ends. */
static int shows_frames(const lua_State *thread) {
  const anno_State *state = &G(thread)->anno;
  return thread->status <= LUA_YIELD || !state->is_for_play || (uint32_t)anno_last_run(thread) == state->run;
}

/* Lua's API is not declared yet. A C function has room for the few values that these push. */
#define push(setter, value) { setter(s2v(L->top.p), value); L->top.p++; }
#define set_string(slot, text) setsvalue(L, slot, luaS_new(L, text))

static int push_false(lua_State *L) {
  setbfvalue(s2v(L->top.p));
  L->top.p++;
  return 1;
}

/* Takes a thread and a level. Gives a script's function and its line, false for the host's code, or nothing. */
int anno_level(lua_State *L) {
  StkId arguments = L->ci->func.p + 1;
  if (L->top.p < arguments + 2 || !ttisthread(s2v(arguments)) || !ttisinteger(s2v(arguments + 1))) return 0;
  const lua_State *thread = thvalue(s2v(arguments));
  lua_Integer wanted = ivalue(s2v(arguments + 1)), level = -1;
  int is_in_host = 0;
  if (wanted < 0 || !shows_frames(thread)) return 0;
  for (const CallInfo *frame = thread->ci; frame != &thread->base_ci; frame = frame->previous) {
    const TValue *function = s2v(frame->func.p);
    int is_host = !is_script_function(function);
    if (is_host && (is_in_host || (ttisCclosure(function) && clCvalue(function)->f == anno_handler_body))) continue;
    is_in_host = is_host;
    anno_owe(L, 2);
    if (++level < wanted) continue;
    if (is_host) return push_false(L);
    const Proto *code = clLvalue(function)->p;
    setobj2s(L, L->top.p, function);
    L->top.p++;
    push(setivalue, luaG_getfuncline(code, pcRel(frame->u.l.savedpc, code)));
    return 2;
  }
  /* The main thread always ends in the host, whether or not that has left a frame. */
  return thread == G(L)->mainthread && !is_in_host && level + 1 == wanted ? push_false(L) : 0;
}

/* Takes a function. If it is a script's, gives the name of its chunk, the short form of that, and its first and last line. */
int anno_definition(lua_State *L) {
  char name[1 + LUA_IDSIZE] = "=";
  if (L->top.p == L->ci->func.p + 1 || !is_script_function(s2v(L->ci->func.p + 1))) return 0;
  const Proto *code = clLvalue(s2v(L->ci->func.p + 1))->p;
  const char *source = getstr(code->source);
  luaO_chunkid(name + 1, source, tsslen(code->source));
  /* Unless a chunk is a file, its name may hold its whole text. */
  push(set_string, *source == '@' ? source : name);
  push(set_string, name + 1);
  push(setivalue, code->linedefined);
  push(setivalue, code->lastlinedefined);
  return 4;
}

/* Pops a function, and gives its chunk's name, which lives as long as it does. It is quicker than `lua_getinfo`. */
const char *anno_pop_definition(lua_State *L, int *line) {
  const TValue *function = s2v(--L->top.p);
  int has_source = is_script_function(function);
  *line = has_source ? clLvalue(function)->p->linedefined : -1;
  return has_source ? getstr(clLvalue(function)->p->source) : "";
}

#undef push
