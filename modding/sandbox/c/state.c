/* The functions of `state.h`, and those through which Rust reaches a state. They are compiled with `lstate.c`. */
#include <stdio.h>

/* In `src/raw/state.rs`. Gives 0 if the run must stop. */
int anno_next_portion(lua_State *L);

const char anno_no_address = 0;

int anno_write_address(char *buffer, size_t size, const void *address) {
  return snprintf(buffer, size, "0x%08llx", address == &anno_no_address ? 0 : (unsigned long long)(uintptr_t)address);
}

void anno_refill(lua_State *L) {
  if (anno_next_portion(L)) return;
  TString *message = luaS_newliteral(L, "a limit has been reached");
  setsvalue2s(L, L->top.p, message);
  L->top.p++; /* Lua keeps a few spare slots for an error. */
  luaD_throw(L, LUA_ERRRUN);
}

int anno_is_script(lua_State *L) {
  const CallInfo *frame = L->ci;
  while (frame != &L->base_ci && anno_is_library(s2v(frame->func.p))) frame = frame->previous;
  /* A coroutine may have a library function as its body. */
  return isLua(frame) || (frame == &L->base_ci && frame != L->ci && L != G(L)->mainthread);
}

anno_State *anno_state(lua_State *L) { return &G(L)->anno; }

void anno_pay(lua_State *L, size_t units) { anno_spend(L, units); }

void anno_put_off_collection(lua_State *L, ptrdiff_t bytes) { luaE_setdebt(G(L), -bytes); }

/* Adds to the first item of the table in the running closure's upvalue, and gives the sum. */
lua_Unsigned anno_advance_generator(lua_State *L, lua_Unsigned step) {
  const Table *generator = hvalue(&clCvalue(s2v(L->ci->func.p))->upvalue[0]);
  if (generator->alimit == 0 || !ttisinteger(generator->array)) return 0;
  chgivalue(generator->array, l_castU2S(l_castS2U(ivalue(generator->array)) + step));
  return l_castS2U(ivalue(generator->array));
}

static unsigned anno_begin_state(lua_State *L) {
  const anno_State fresh = {UNLIMITED_WORK, NULL, NULL, 1, 0, 0, 0};
  const anno_Keeping no_snapshots = {NULL, NULL, 0};
  G(L)->anno = fresh;
  G(L)->anno_keeping = no_snapshots;
  /* No result depends on the seed of the hashes. */
  return point2uint(L) >> 4;
}
#define luai_makeseed(L) anno_begin_state(L)

/* Lets Rust see that this is the Lua that mlua has been linked to. */
#undef luai_userstateopen
#define luai_userstateopen(L) \
  (lua_pushlightuserdata(L, (void *)&anno_no_address), lua_setfield(L, LUA_REGISTRYINDEX, "anno.lua"))

/* Lua writes the registry's first two values straight into its list. */
#undef luaH_resize
#define luaH_resize(L, registry, length, entries) \
  (setbfvalue(s2v(L->top.p)), setbfvalue(s2v(L->top.p + 1)), anno_fill_list(L, registry, 0, L->top.p, length))
