/* The macros that tie Lua's interpreter, collector and C API to our tables and to the count of work. */
#include <string.h>

#include "ldebug.h"
#include "lfunc.h"
#include "lopcodes.h"

/* Lua reports a refusal of memory in many ways, some of which a script could catch. */
#if defined(lmem_c)
#undef luaM_error
#define luaM_error(L) (anno_note_refusal(L, NULL), luaD_throw(L, LUA_ERRMEM))
#elif defined(ldo_c) || defined(lstate_c)
#define luaM_realloc_(L, block, old, size) anno_note_refusal(L, (luaM_realloc_)(L, block, old, size))
#endif

#if defined(lvm_c) || defined(lapi_c)

/* A store leaves the fast path if it removes a key, may be refused, or is the first change to a loaded table. */
#define anno_is_plain_store(table, value) \
  l_likely(!ttisnil(value) && !(((table)->flags & IS_READ_ONLY) | ((table)->marked & IS_UNCHANGED)))
#undef luaV_finishfastset
#define luaV_finishfastset(L, owner, slot, value) { \
  Table *stored_in = hvalue(owner); \
  if (anno_is_plain_store(stored_in, value)) setobj(L, (TValue *)slot, value) \
  else may_raise(anno_overwrite(L, stored_in, (TValue *)slot, value)); \
  luaC_barrierback(L, obj2gco(stored_in), value); }

#undef luaV_rawequalobj
#define luaV_rawequalobj(a, b) (anno_bill_comparison(L, a), luaV_equalobj(NULL, a, b))
#define luaO_tostring(L, number) \
  (anno_bill(L, PRICE_OF_OBJECT + (ttisfloat(number) ? PRICE_OF_FLOAT_AS_TEXT : 0)), (luaO_tostring)(L, number))

static inline void anno_bill_numeral(lua_State *L, const TValue *value) {
  if (l_unlikely(ttisstring(value))) anno_bill(L, PRICE_OF_CALL + tsslen(tsvalue(value)) / 2);
}
#undef tonumber
#define tonumber(value, out) \
  (ttisfloat(value) ? (*(out) = fltvalue(value), 1) : (anno_bill_numeral(L, value), luaV_tonumber_(value, out)))

#endif

#if defined(lapi_c)

#define may_raise(call) (call)
#define luaV_tointeger(value, out, mode) (anno_bill_numeral(L, value), (luaV_tointeger)(value, out, mode))
#define luaO_str2num(text, out) (anno_bill(L, PRICE_OF_CALL + strlen(text) / 2), (luaO_str2num)(text, out))

/*
 * Lua calls this whenever it has given an object a metatable. When a finalizer runs differs between peers, so in a
 * sandbox only the host's userdata has one.
 */
#define luaC_checkfinalizer(L, object, metatable) \
  ((object)->tt == LUA_VTABLE && anno_is_sandbox(G(L)) ? (void)anno_note_change(gco2t(object)) \
                                                       : (luaC_checkfinalizer)(L, object, metatable))

/* A refusal would leave the stack at its size for errors, until a collection. */
#define luaD_growstack(L, slots, raises) \
  (L->top.p - L->stack.p <= LUAI_MAXSTACK - (slots) && (luaD_growstack)(L, slots, raises))

#elif defined(lvm_c)

#define may_raise(call) halfProtect(call)

/* A jump back pays for all the instructions that it passes, whether or not the next round runs them. */
#define pay_for_round(length) \
  (l_unlikely((G(L)->anno.work -= (length)) < 0) ? (void)halfProtect(anno_refill(L)) : (void)0)
static inline int anno_jump_of(Instruction i) { return GETARG_sJ(i); }
static inline int anno_operand_of(Instruction i) { return GETARG_Bx(i); }
#undef GETARG_sJ
#define GETARG_sJ(i) (anno_jump_of(i) < 0 ? pay_for_round(-anno_jump_of(i)) : (void)0, anno_jump_of(i))
#undef GETARG_Bx
#define GETARG_Bx(i) \
  (GET_OPCODE(i) == OP_FORLOOP || GET_OPCODE(i) == OP_TFORLOOP ? pay_for_round(anno_operand_of(i)) : (void)0, \
   anno_operand_of(i))

/* One step of a generic `for`. Over a table, Lua's own two iterators need no call. */
static inline void anno_step(lua_State *L, StkId call, int wanted) {
  const TValue *iterator = s2v(call), *state = s2v(call + 1), *key = s2v(call + 2);
  if (ttislcf(iterator) && ttistable(state) && wanted <= 2 && !L->hookmask) {
    Table *table = hvalue(state);
    if (fvalue(iterator) == anno_pairs_iterator) {
      setobj2s(L, call, key);
      if (!anno_next(L, table, call)) setnilvalue(s2v(call));
      return;
    }
    if (fvalue(iterator) == anno_ipairs_iterator && ttisinteger(key) && l_castS2U(ivalue(key)) < table->alimit &&
        !isempty(&table->array[ivalue(key)])) {
      setivalue(s2v(call), ivalue(key) + 1);
      setobj2s(L, call + 1, &table->array[ivalue(key)]);
      return;
    }
  }
  luaD_call(L, call, wanted);
}
#define luaD_call(L, call, wanted) anno_step(L, call, wanted)

/* A script keeps its frame when it tail-calls anno's own Lua, as it does for a C function. Reports need its line. */
static inline int anno_tail_call(lua_State *L, CallInfo *ci, StkId call, int count, int delta) {
  if (l_likely(!anno_is_own(L, s2v(call)) || anno_is_own(L, s2v(ci->func.p)))) {
    return luaD_pretailcall(L, ci, call, count, delta);
  }
  ptrdiff_t results = savestack(L, call);
  (luaD_call)(L, call, LUA_MULTRET);
  return cast_int(L->top.p - restorestack(L, results));
}
#define luaD_pretailcall(L, ci, call, count, delta) anno_tail_call(L, ci, call, count, delta)

/* The end of a chain of `__newindex` tables. A constructor's list goes to `anno_fill_list`, and leaves Lua none. */
#undef setobj2t
#define setobj2t(L, slot, value) anno_overwrite(L, (Table *)h, slot, value)
#undef luaH_realasize
#define luaH_realasize(table) 0
#define luaH_resizearray(L, table, end) \
  (savepc(L), anno_owe(L, n), anno_fill_list(L, table, (end) - n, ra + 1, n), n = 0)

static inline int anno_compare_strings(lua_State *L, const TString *a, const TString *b) {
  size_t shared = tsslen(a) < tsslen(b) ? tsslen(a) : tsslen(b);
  int order = memcmp(getstr(a), getstr(b), shared);
  anno_bill(L, 1 + shared / BYTES_COMPARED_IN_A_UNIT);
  return order != 0 ? order : (tsslen(a) > shared) - (tsslen(b) > shared);
}
#define l_strcmp(first, second) COMPARE_##first, second))
#define COMPARE_const ((l_strcmp)(const
#define COMPARE_tsvalue ((void)l_strcmp, anno_compare_strings(L, tsvalue

/* What takes longer than one instruction. */
#undef luaH_new
#define luaH_new(L) (anno_owe(L, PRICE_OF_OBJECT + (b ? PRICE_OF_KEY : 0) + (b + c) / 4), anno_new_table(L))
#define luaF_newLclosure(L, upvalues) \
  (anno_owe(L, PRICE_OF_OBJECT + PRICE_OF_KEY * (upvalues)), (luaF_newLclosure)(L, upvalues))
#define luaS_newlstr(L, text, length) (anno_bill(L, PRICE_OF_OBJECT), (luaS_newlstr)(L, text, length))
#define luaS_createlngstrobj(L, length) \
  (anno_bill(L, PRICE_OF_OBJECT + (length) / BYTES_MADE_IN_A_UNIT / 2), (luaS_createlngstrobj)(L, length))
#define luaS_eqlngstr(a, b) (L ? anno_bill_comparison(L, t1) : (void)0, (luaS_eqlngstr)(a, b))
#define luaD_poscall(L, ci, results) (anno_owe(L, (results) / VALUES_MOVED_IN_A_UNIT), (luaD_poscall)(L, ci, results))
#define luaT_getvarargs(L, ci, to, wanted) \
  (anno_owe(L, (wanted) < 0 ? ci->u.l.nextraargs / VALUES_MOVED_IN_A_UNIT : 0), (luaT_getvarargs)(L, ci, to, wanted))
#undef fmod
#define fmod(dividend, divisor) (anno_bill(L, anno_price_of_remainder(dividend, divisor)), (fmod)(dividend, divisor))
/* Lua asks this once for each link of an `__index` or `__newindex` chain. */
#undef ttisfunction
#define ttisfunction(handler) (loop > 0 ? anno_bill(L, 1) : (void)0, checktype(handler, LUA_TFUNCTION))
#define forlimit(first, start, limit, out, step) FORLIMIT_##first, start, limit, out, step))
#define FORLIMIT_lua_State ((forlimit)(lua_State
#define FORLIMIT_L (anno_bill_numeral(L, plimit), (forlimit)(L

#elif defined(ldo_c)

/* The host may check, hash or copy each string that it is given. */
static inline size_t anno_price_of_host_call(const lua_State *L, StkId call) {
  size_t price = PRICE_OF_HOST_CALL;
  while (++call < L->top.p) price += ttislngstring(s2v(call)) ? tsvalue(s2v(call))->u.lnglen / BYTES_MADE_IN_A_UNIT : 0;
  return price;
}

/* Every call makes room on the stack. A Lua function pays for all its instructions then. */
static inline StkId anno_enter(lua_State *L, int slots, StkId call) {
  const TValue *callee = s2v(call);
  size_t arguments = (size_t)(L->top.p - call) / VALUES_MOVED_IN_A_UNIT;
  if (ttisLclosure(callee)) {
    anno_spend(L, PRICE_OF_CALL + arguments + clLvalue(callee)->p->sizecode);
  } else if (isLua(L->ci) || anno_is_script(L)) {
    anno_spend(L, arguments + (anno_is_library(callee) ? PRICE_OF_CALL : anno_price_of_host_call(L, call)));
  }
  checkstackGCp(L, slots, call);
  return call;
}
#undef checkstackGCp
#define checkstackGCp(L, slots, call) call = anno_enter(L, slots, call)

#define luaF_initupvals(L, chunk) \
  (G(L)->anno.is_for_play ? anno_number_functions((chunk)->p) : (void)0, (luaF_initupvals)(L, chunk))

/* After an overflow Lua frees the whole stack, and the next deep recursion builds it again. */
#define luaG_runerror(L, ...) \
  (anno_owe(L, stacksize(L) > LUAI_MAXSTACK ? 4 * LUAI_MAXSTACK : 0), (luaG_runerror)(L, __VA_ARGS__))

#elif defined(lfunc_c)

/* During play, a script's `__close` gets an error from Rust as `pcall` would give it. Gives the handler's slot. */
void anno_caught(lua_State *L, lua_State *thread);
static inline StkId anno_prepare_close(lua_State *L) {
  const TValue *handler = s2v(L->top.p - 3), *error = s2v(L->top.p - 1);
  if (G(L)->anno.is_for_play && ttisfulluserdata(error) && !ttisCclosure(handler) && !anno_is_own(L, handler)) {
    anno_caught(L, L);
  }
  return L->top.p - 3;
}
#include "ldo.h"
#define luaD_call(L, call, wanted) (luaD_call)(L, anno_prepare_close(L), wanted)
#define luaD_callnoyield(L, call, wanted) (luaD_callnoyield)(L, anno_prepare_close(L), wanted)

#elif defined(lgc_c)

#undef sizenode
#define sizenode(table) used_nodes(table)

/* A recent tombstone keeps its key alive. Or else the same string, made again, would be found only by chance. */
#undef isempty
#define isempty(value) (ttisnil(value) && !anno_is_recent(g, h, value))
#undef setempty
#define setempty(value) (void)anno_remove(g, h, value, LUA_VEMPTY)

/* In a sandbox, a table is weak only if its metatable begins with an address, which no script can make. */
static inline const TValue *anno_handler(global_State *g, Table *metatable, TMS event) {
  const TValue *handler = gfasttm(g, metatable, event);
  if (handler == NULL || event != TM_MODE || !anno_is_sandbox(g)) return handler;
  const TValue *mark = anno_get_integer(metatable, 1);
  return ttislightuserdata(mark) && pvalue(mark) != NULL ? handler : NULL;
}
#undef gfasttm
#define gfasttm(g, metatable, event) anno_handler(g, metatable, event)

/* A finalizer runs at a time of the collector's choosing. So it is free, and no limit stops it. */
static inline int anno_finalize(lua_State *L, Pfunc call, void *data, ptrdiff_t top, ptrdiff_t handler) {
  int64_t work = G(L)->anno.work;
  G(L)->anno.work = UNLIMITED_WORK;
  int status = luaD_pcall(L, call, data, top, handler);
  G(L)->anno.work = G(L)->anno.is_short_of_memory ? -1 : work;
  return status;
}
#define luaD_pcall(L, call, data, top, handler) anno_finalize(L, call, data, top, handler)

/* A stack that has overflowed shrinks when the error is caught, which is at the same point for every peer. */
#define luaD_shrinkstack(thread) (stacksize(thread) > LUAI_MAXSTACK ? (void)0 : (luaD_shrinkstack)(thread))

#endif
