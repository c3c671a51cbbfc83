/*
 * Takes Lua's objects apart for a save, and puts them together again. `src/heap/record.rs` lists the parts of each kind.
 *
 * The parts come from a peer, so they are checked for all that the interpreter takes on trust.
 */

/* As `Kind` and `Builtin` in `src/heap/record.rs`. */
enum { KIND_TABLE, KIND_FUNCTION, KIND_VARIABLE, KIND_COROUTINE, KIND_BUILTIN, KIND_FOREIGN };
enum { BUILTIN_WRAP, BUILTIN_GMATCH, BUILTIN_EXPIRED, BUILTIN_BOUND, BUILTIN_HANDLER };

/* Takes the parts of one object in turn. */
typedef struct Visitor {
  void (*visit)(void *context, const TValue *part);
  void *context;
} Visitor;

/* Functions of Lua's library, from `library.h` and `text.h`, and of `src/raw/closures.rs`. */
extern const lua_CFunction anno_pcall, anno_xpcall, anno_yield, anno_wrap_body, anno_gmatch_body;
int anno_bound_body(lua_State *L), anno_expiring_body(lua_State *L), anno_handler_body(lua_State *L);
int anno_finish_pcall(lua_State *L, int status, lua_KContext extra);

#define is_function(value, function) (ttislcf(value) && fvalue(value) == (function))
#define argument(position) s2v(L->ci->func.p + (position))

/* A part can be an upvalue, but a value in a Lua table cannot. There a closure with no code stands for its one upvalue. */
#define is_variable(value) (ttypetag(value) == LUA_VUPVAL || (ttisLclosure(value) && clLvalue(value)->p == NULL))
#define variable_of(value) (ttisLclosure(value) ? clLvalue(value)->upvals[0] : gco2upv(gcvalue(value)))

/* The part at `index`, from 1. */
static const TValue *part_at(const TValue *parts, lua_Integer count, lua_Integer index) {
  return 1 <= index && index <= count ? &parts[index - 1] : &anno_absent;
}

static void visit(const Visitor *to, const TValue *part) { to->visit(to->context, part); }

static void visit_integer(const Visitor *to, lua_Integer number) {
  TValue part;
  setivalue(&part, number);
  visit(to, &part);
}

/* Null gives nil. */
static void visit_object(const Visitor *to, void *object) {
  TValue part;
  val_(&part).gc = object;
  settt_(&part, object ? ctb(((GCObject *)object)->tt) : LUA_VNIL);
  visit(to, &part);
}

l_noret anno_refuse(lua_State *L) { luaG_runerror(L, "it has a value that no script can have made"); }

static void require(lua_State *L, int is_sound) {
  if (!is_sound) anno_refuse(L);
}

static lua_Integer integer_in(lua_State *L, const TValue *part, lua_Integer lowest, lua_Integer highest) {
  require(L, ttisinteger(part) && lowest <= ivalue(part) && ivalue(part) <= highest);
  return ivalue(part);
}
