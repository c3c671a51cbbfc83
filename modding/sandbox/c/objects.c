/* What walking, rebuilding and rewinding in `src/raw/` cannot do through Lua's C API. This is compiled with `lfunc.c`. */
#include <string.h>

#include "ldo.h"
#include "lvm.h"
#include "objects.h"

int luaL_error(lua_State *L, const char *format, ...);

#include "coroutines.c"

/* The start of the state that `string.gmatch` keeps in its iterator's third upvalue. */
typedef struct MatchPlace {
  const char *next, *pattern, *end_of_last;
} MatchPlace;

#define match_place(iterator) ((MatchPlace *)getudatamem(uvalue(&(iterator)->upvalue[2])))

static int number_from(Proto *code, int number) {
  code->anno_number = number++;
  for (int index = 0; index < code->sizep; index++) {
    Proto *inner = code->p[index];
    for (Upvaldesc *up = inner->upvalues; up < inner->upvalues + inner->sizeupvalues; up++) {
      up->kind = !up->instack ? code->upvalues[up->idx].kind : code->anno_number == 0 ? cast_byte(up->idx + 2) : 0;
    }
    number = number_from(inner, number);
  }
  return number;
}

/*
 * Numbers a chunk's functions in the order of the source. Only the parser needs an upvalue's `kind`, so from now on that
 * holds its place: 1 for `_ENV`, 2 and up for the chunk's own locals, and 0 for those of its functions.
 */
void anno_number_functions(Proto *chunk) {
  if (chunk->sizeupvalues > 0) chunk->upvalues[0].kind = 1;
  number_from(chunk, 0);
}

static void set_source(lua_State *L, Proto *code, TString *source) {
  code->source = source;
  luaC_objbarrier(L, code, source);
  for (int index = 0; index < code->sizep; index++) set_source(L, code->p[index], source);
}

/* Takes a chunk from `load` and its text. The text is kept after the chunk's name and a zero byte, where a save finds it. */
int anno_keep_text(lua_State *L) {
  char name[1 + LUA_IDSIZE] = "=";
  require(L, L->top.p > L->ci->func.p + 2 && ttisLclosure(argument(1)) && ttisstring(argument(2)));
  Proto *chunk = clLvalue(argument(1))->p;
  luaO_chunkid(name + 1, getstr(chunk->source), strlen(getstr(chunk->source)));
  TString *head = luaS_newlstr(L, name, strlen(name) + 1);
  setsvalue2s(L, L->top.p, head);
  setobj2s(L, L->top.p + 1, argument(2));
  L->top.p += 2;
  luaV_concat(L, 2);
  set_source(L, chunk, tsvalue(s2v(L->top.p - 1)));
  return 0;
}

/* A save can name only the code of a mod's file, or of `load`. */
static int describe_function(LClosure *function, const Visitor *to) {
  const Proto *code = function->p;
  const char *source = getstr(code->source);
  if (strncmp(source, "@__", 3) != 0 && strlen(source) == tsslen(code->source)) return KIND_FOREIGN;
  visit_object(to, code->source);
  visit_integer(to, code->anno_number);
  visit_integer(to, code->linedefined);
  for (int index = 0; index < function->nupvalues; index++) {
    visit_object(to, function->upvals[index]);
    visit_object(to, code->upvalues[index].name);
    visit_integer(to, *source == '@' ? code->upvalues[index].kind : 0);
  }
  return KIND_FUNCTION;
}

static int describe_builtin(CClosure *closure, const Visitor *to) {
  int which, first = 0, end = closure->nupvalues;
  if (closure->f == anno_wrap_body) which = BUILTIN_WRAP;
  else if (closure->f == anno_gmatch_body) which = BUILTIN_GMATCH, end = 2;
  else if (closure->f == anno_expiring_body) which = BUILTIN_EXPIRED, end = 0;
  else if (closure->f == anno_bound_body) which = BUILTIN_BOUND;
  else if (closure->f == anno_handler_body) which = BUILTIN_HANDLER, first = 1;
  else return KIND_FOREIGN;
  visit_integer(to, which);
  for (int index = first; index < end; index++) visit(to, &closure->upvalue[index]);
  if (which == BUILTIN_GMATCH) {
    visit_integer(to, match_place(closure)->next - getstr(tsvalue(&closure->upvalue[0])));
    visit_integer(to, match_place(closure)->end_of_last != NULL);
  }
  return KIND_BUILTIN;
}

/* Visits the parts of an object that is no table, and gives its kind. It allocates nothing and cannot raise. */
int anno_describe(const TValue *object, const Visitor *to) {
  switch (ttypetag(object)) {
    case LUA_VLCL: return describe_function(clLvalue(object), to);
    case LUA_VCCL: return describe_builtin(clCvalue(object), to);
    case LUA_VUPVAL: visit(to, gco2upv(gcvalue(object))->v.p); return KIND_VARIABLE;
    case LUA_VTHREAD: {
      lua_State *thread = thvalue(object);
      if (thread == G(thread)->mainthread || (thread->status == LUA_OK && thread->ci != &thread->base_ci)) return KIND_FOREIGN;
      describe_coroutine(thread, to);
      return KIND_COROUTINE;
    }
    default: return KIND_FOREIGN;
  }
}

const char *anno_bytes_of(const TValue *string, size_t *length) {
  *length = tsslen(tsvalue(string));
  return getstr(tsvalue(string));
}

/* Gives the memory of a userdata, and its metatable or null. */
void *anno_memory_of(const TValue *userdata, const Table **metatable) {
  *metatable = uvalue(userdata)->metatable;
  return getudatamem(uvalue(userdata));
}

const TValue *anno_top_value(lua_State *L) { return s2v(L->top.p - 1); }

/* Pushes a value that a walk has met, or with null a new variable. */
void anno_push_object(lua_State *L, const TValue *object) {
  if (object && ttypetag(object) != LUA_VUPVAL) {
    setobj2s(L, L->top.p++, object);
    return;
  }
  LClosure *holder = luaF_newLclosure(L, 1);
  setclLvalue2s(L, L->top.p++, holder);
  if (object) holder->upvals[0] = gco2upv(gcvalue(object));
  else luaF_initupvals(L, holder);
}

/* Takes a list of a function's parts, in which its chunk stands for its source. Gives the function. */
int anno_make_function(lua_State *L) {
  const Table *parts = hvalue(argument(1));
  const TValue *chunk = anno_get_integer(parts, 1);
  lua_Integer number = integer_in(L, anno_get_integer(parts, 2), 0, INT_MAX);
  require(L, ttisLclosure(chunk) && !is_variable(chunk));
  Proto *code = clLvalue(chunk)->p;
  while (code->anno_number != number) {
    int index = code->sizep - 1;
    anno_spend(L, code->sizep);
    while (index >= 0 && code->p[index]->anno_number > number) index--;
    require(L, index >= 0);
    code = code->p[index];
  }
  require(L, ivalue(argument(2)) == 3 + 3 * code->sizeupvalues);
  for (int index = 0; index < code->sizeupvalues; index++) require(L, is_variable(anno_get_integer(parts, 4 + 3 * index)));
  LClosure *function = luaF_newLclosure(L, code->sizeupvalues);
  function->p = code;
  for (int index = 0; index < code->sizeupvalues; index++) {
    function->upvals[index] = variable_of(anno_get_integer(parts, 4 + 3 * index));
  }
  setclLvalue2s(L, L->top.p++, function);
  return 1;
}

/* Gives a variable, a coroutine or an iterator of `gmatch` its parts. */
void anno_fill_object(lua_State *L, const TValue *object, const TValue *parts, lua_Integer count) {
  const TValue *first = part_at(parts, count, 1);
  if (ttisthread(object)) {
    fill_coroutine(L, thvalue(object), parts, count);
  } else if (is_variable(object)) {
    UpVal *variable = variable_of(object);
    require(L, !is_variable(first));
    if (ttisnil(first)) setnilvalue(variable->v.p);
    else setobj(L, variable->v.p, first);
    luaC_barrier(L, variable, first);
  } else {
    require(L, ttisCclosure(object) && clCvalue(object)->f == anno_gmatch_body);
    const TString *text = tsvalue(&clCvalue(object)->upvalue[0]);
    MatchPlace *place = match_place(clCvalue(object));
    place->next = getstr(text) + integer_in(L, part_at(parts, count, 4), 0, (lua_Integer)tsslen(text) + 1);
    place->end_of_last = integer_in(L, part_at(parts, count, 5), 0, 1) ? place->next : NULL;
  }
}

/* The same from Lua. Takes a list that has a slot for each part, their number, and the object. */
int anno_fill(lua_State *L) {
  anno_fill_object(L, argument(3), hvalue(argument(1))->array, ivalue(argument(2)));
  return 0;
}

/* Empties the table on top of the stack, and gives it room for a list and for other entries. */
void anno_renew_table(lua_State *L, unsigned slots, unsigned nodes) {
  require(L, ttistable(s2v(L->top.p - 1)) && !(hvalue(s2v(L->top.p - 1))->flags & IS_READ_ONLY));
  anno_clear(L, hvalue(s2v(L->top.p - 1)));
  anno_reserve(L, hvalue(s2v(L->top.p - 1)), slots, nodes);
}

/* Pops a value into the list of the table below it, after `before` slots. The list grows to reach that far. */
void anno_pop_item(lua_State *L, unsigned before) {
  anno_fill_list(L, hvalue(s2v(L->top.p - 2)), before, L->top.p - 1, 1);
  L->top.p--;
}

void anno_require_value(lua_State *L) { require(L, !is_variable(s2v(L->top.p - 1))); }
