/*
 * The macros that make Lua's standard library pay for its loops, and ignore the locale.
 *
 * They hold for every state. The functions that a sandbox replaces are in `src/raw/library.rs`.
 */
#include <ctype.h>
#include <stdio.h>
#include <string.h>

/* A longer text is built in a userdata, and closing that is a call with a price. */
#undef LUAL_BUFFERSIZE
#define LUAL_BUFFERSIZE 512
#include "lauxlib.h"
#include "lgc.h"

/* In `src/raw/library.rs`, and only for a sandbox. */
const void *anno_address(lua_State *L, int index);
void anno_caught(lua_State *L, lua_State *thread);
void anno_wrap_handler(lua_State *L, int index);

#define lua_topointer(L, index) (anno_is_sandbox(G(L)) ? anno_address(L, index) : (lua_topointer)(L, index))

/* Whether the running function catches errors for a script in a sandbox. anno's own Lua gets them as they are. */
static inline int anno_catches_for_script(lua_State *L) {
  return anno_is_sandbox(G(L)) && !anno_is_own(L, s2v(L->ci->previous->func.p));
}

/* Gives the status of a protected call, whose error is on top of `thread`. */
static inline int anno_catch(lua_State *L, lua_State *thread, int status) {
  if (l_likely(status <= LUA_YIELD) || !anno_catches_for_script(L)) return status;
  const TValue *error = s2v(thread->top.p - 1), *below = s2v(thread->top.p - 2);
  /* A coroutine keeps a copy of its error, for `coroutine.close`. */
  int is_copied = ttisfulluserdata(error) && ttisfulluserdata(below) && gcvalue(error) == gcvalue(below);
  anno_caught(L, thread);
  if (is_copied) setobjs2s(L, thread->top.p - 2, thread->top.p - 1);
  return status;
}

/* An error in anno's own Lua, or in a function that this calls, is put down to the script that called it. */
static inline int anno_level_of_script(lua_State *L, int level) {
  const CallInfo *frame = L->ci;
  int found = 0;
  if (level < 0) return level;
  for (; frame != &L->base_ci && (found < level || anno_is_own(L, s2v(frame->func.p))); frame = frame->previous) {
    found++;
  }
  return found;
}

#if !defined(lauxlib_c)

#define anno_is_between(byte, low, high) ((unsigned)(byte) - (low) <= (unsigned)((high) - (low)))
#undef isalnum
#undef isalpha
#undef iscntrl
#undef isdigit
#undef isgraph
#undef islower
#undef ispunct
#undef isspace
#undef isupper
#undef isxdigit
#undef tolower
#undef toupper
#define isalnum(byte) (isalpha(byte) || isdigit(byte))
#define isalpha(byte) islower((byte) | 32)
#define iscntrl(byte) ((byte) < ' ' || (byte) == 127)
#define isdigit(byte) anno_is_between(byte, '0', '9')
#define isgraph(byte) anno_is_between(byte, '!', '~')
#define islower(byte) anno_is_between(byte, 'a', 'z')
#define ispunct(byte) (isgraph(byte) && !isalnum(byte))
#define isspace(byte) ((byte) == ' ' || anno_is_between(byte, '\t', '\r'))
#define isupper(byte) anno_is_between(byte, 'A', 'Z')
#define isxdigit(byte) (isdigit(byte) || anno_is_between((byte) | 32, 'a', 'f'))
#define tolower(byte) ((byte) + (isupper(byte) ? 32 : 0))
#define toupper(byte) ((byte) - (islower(byte) ? 32 : 0))

#define pay_for_bytes(L, count) anno_spend(L, 1 + (count) / BYTES_MADE_IN_A_UNIT)
#define lua_pushlstring(L, text, length) \
  (anno_spend(L, PRICE_OF_OBJECT / 2 + (length) / BYTES_MADE_IN_A_UNIT / 2), (lua_pushlstring)(L, text, length))
#define luaL_buffinit(L, buffer) (anno_owe(L, PRICE_OF_OBJECT), (luaL_buffinit)(L, buffer))
#define luaL_buffinitsize(L, buffer, size) \
  (pay_for_bytes(L, 8 * PRICE_OF_OBJECT + (size_t)(size)), (luaL_buffinitsize)(L, buffer, size))
#define luaL_addlstring(buffer, text, length) \
  (pay_for_bytes((buffer)->L, length), (luaL_addlstring)(buffer, text, length))
static inline void anno_add_value(luaL_Buffer *buffer) {
  size_t before = buffer->n;
  luaL_addvalue(buffer);
  pay_for_bytes(buffer->L, buffer->n - before);
}
#define luaL_addvalue(buffer) anno_add_value(buffer)
static inline void anno_add_byte(luaL_Buffer *buffer, char byte) {
  anno_owe(buffer->L, 1);
  luaL_addchar(buffer, byte);
}
#undef luaL_addchar
#define luaL_addchar(buffer, byte) anno_add_byte(buffer, byte)
/* This is how a function makes room for many results. */
#define luaL_checkstack(L, slots, message) ((luaL_checkstack)(L, slots, message), anno_spend(L, slots))

#endif

#if defined(lauxlib_c)

#define luaL_where(first, level) WHERE_##first, level))
#define WHERE_lua_State ((luaL_where)(lua_State
#define WHERE_L (luaL_where)(L, anno_level_of_script(L

/* Tracebacks and messages. The host makes those too, for a script's error, and must not be stopped in one. */
static inline int anno_pay_for_level(lua_State *L, int level) {
  anno_owe(L, 8 + (level > 0 ? level / 2 : 0));
  return level;
}
#define lua_getstack(L, level, frame) (lua_getstack)(L, anno_pay_for_level(L, level), frame)
#define lua_next(L, table) (anno_owe(L, 4), (lua_next)(L, table))
#define lua_pushfstring(L, ...) (anno_bill(L, PRICE_OF_FLOAT_AS_TEXT), (lua_pushfstring)(L, __VA_ARGS__))

/* A long text is built outside Lua's own allocations, where a refusal would not start a collection. */
static inline void *anno_resize_text(void *thread, void *block, size_t old, size_t size) {
  lua_State *L = thread;
  void *resized = G(L)->frealloc(G(L)->ud, block, old, size);
  if (resized != NULL || size == 0) return resized;
  if (!G(L)->gcstopem) luaC_fullgc(L, 1);
  return anno_note_refusal(L, G(L)->frealloc(G(L)->ud, block, old, size));
}
#define lua_getallocf(L, data) (*(data) = L, anno_resize_text)

#elif defined(lbaselib_c)

static int luaB_next(lua_State *L), ipairsaux(lua_State *L), finishpcall(lua_State *L, int status, lua_KContext extra);
static int luaB_pcall(lua_State *L), luaB_xpcall(lua_State *L);
const lua_CFunction anno_pairs_iterator = luaB_next, anno_ipairs_iterator = ipairsaux;
const lua_CFunction anno_pcall = luaB_pcall, anno_xpcall = luaB_xpcall;

int anno_finish_pcall(lua_State *L, int status, lua_KContext extra) {
  return finishpcall(L, anno_catch(L, L, status), extra);
}
#define lua_pcallk(L, arguments, results, handler, extra, finish) \
  (anno_owe(L, PRICE_OF_CALL), (handler) && anno_catches_for_script(L) ? anno_wrap_handler(L, handler) : (void)0, \
   anno_catch(L, L, (lua_pcallk)(L, arguments, results, handler, extra, anno_finish_pcall)))

#define luaL_where(L, level) (luaL_where)(L, anno_level_of_script(L, level))
#define b_str2int(first, base, out) NUMERAL_##first, base, out))
#define NUMERAL_const ((b_str2int)(const
#define NUMERAL_s (anno_spend(L, l / 2), (b_str2int)(s

/* A script's finalizer would never run, so the script is told. */
static inline void anno_check_metatable(lua_State *L, const TValue *metatable) {
  if (anno_is_sandbox(G(L)) && ttistable(metatable) && fasttm(L, hvalue(metatable), TM_GC) != NULL) {
    luaL_error(L, "__gc is refused, because the garbage collector runs at different times on different machines");
  }
}
#define lua_setmetatable(L, index) (anno_check_metatable(L, s2v(L->top.p - 1)), (lua_setmetatable)(L, index))

/* A read-only table seems to have no metatable, so that a script's own copy of it is a plain table. */
#define is_read_only_table(value) (ttistable(value) && (hvalue(value)->flags & IS_READ_ONLY))
#define lua_getmetatable(L, index) (!is_read_only_table(s2v(L->ci->func.p + (index))) && (lua_getmetatable)(L, index))

#elif defined(lcorolib_c)

static int luaB_yield(lua_State *L), luaB_auxwrap(lua_State *L);
const lua_CFunction anno_yield = luaB_yield, anno_wrap_body = luaB_auxwrap;

#define lua_yieldk(L, results, extra, finish) (anno_check_yield(L), (lua_yieldk)(L, results, extra, finish))
#define lua_newthread(L) (anno_owe(L, 5 * PRICE_OF_OBJECT), (lua_newthread)(L))
static inline void anno_note_resume(lua_State *L, lua_State *thread) {
  anno_owe(L, PRICE_OF_OBJECT);
  if (G(L)->anno.is_for_play && thread->status <= LUA_YIELD) anno_last_run(thread) = (int)G(L)->anno.run;
}
#define lua_resume(thread, L, arguments, results) \
  (anno_note_resume(L, thread), anno_catch(L, thread, (lua_resume)(thread, L, arguments, results)))
#define lua_closethread(thread, L) (anno_owe(L, PRICE_OF_OBJECT), anno_catch(L, thread, (lua_closethread)(thread, L)))

#elif defined(lmathlib_c)

#define priced(function) (anno_owe(L, PRICE_OF_MATHS), anno_##function)
#define sin(x) priced(sin)(x)
#define cos(x) priced(cos)(x)
#define tan(x) priced(tan)(x)
#define asin(x) priced(asin)(x)
#define acos(x) priced(acos)(x)
#define atan2(y, x) priced(atan2)(y, x)
#define sinh(x) priced(sinh)(x)
#define cosh(x) priced(cosh)(x)
#define tanh(x) priced(tanh)(x)
#define exp(x) priced(exp)(x)
#define log(x) priced(log)(x)
#undef log2
#define log2(x) priced(log2)(x)
#define log10(x) priced(log10)(x)
#define pow(base, exponent) priced(pow)(base, exponent)
#define frexp(x, exponent) anno_frexp(x, exponent)
static inline double anno_remainder(lua_State *L, double dividend, double divisor) {
  anno_owe(L, anno_price_of_remainder(dividend, divisor));
  return fmod(dividend, divisor);
}
#define fmod(dividend, divisor) anno_remainder(L, dividend, divisor)

#elif defined(ltablib_c)

#define lua_geti(L, list, index) (anno_spend(L, 2), (lua_geti)(L, list, index))

/* `table.pack` fills its table from the top down, which would end the list at the first nil. */
#define lua_createtable(L, count, named) \
  (anno_spend(L, 2 * (PRICE_OF_OBJECT + count)), (lua_createtable)(L, count, named), \
   anno_fill_list(L, hvalue(s2v(L->top.p - 1)), 0, L->ci->func.p + 1, count))

#elif defined(lutf8lib_c)

#define utf8_decode(first, out, is_strict) DECODE_##first, out, is_strict))
#define DECODE_const ((utf8_decode)(const
#define DECODE_s (anno_spend(L, 1), (utf8_decode)(s
#define lua_pushfstring(L, ...) (anno_spend(L, PRICE_OF_OBJECT), (lua_pushfstring)(L, __VA_ARGS__))

/* The iterator of `utf8.codes` gets its place in this way, and then passes the rest of a character of any length. */
static inline lua_Integer anno_pay_to_pass(lua_State *L, const char *text, size_t length, lua_Integer place) {
  for (lua_Unsigned at = l_castS2U(place); at < length && (text[at] & 0xC0) == 0x80; at++) anno_spend(L, 1);
  return place;
}
#define lua_tointegerx(L, index, is_number) anno_pay_to_pass(L, s, len, (lua_tointegerx)(L, index, is_number))

#elif defined(lstrlib_c)
#include "text.h"
#endif
