/*
 * Keeps the objects of snapshots alive. This is compiled with `lgc.c`, and `src/raw/keeper.rs` has the rest.
 *
 * Snapshots are marked in the collector's atomic phase, so they need no barriers. They come after all that scripts
 * can reach, so whatever is marked then is kept by snapshots alone, and its size is added up. They come before weak
 * tables are cleared, so the host's caches still know each entity and view that a rewind can bring back.
 */

/* In `src/raw/keeper.rs`. It calls `anno_keep` for each object, and gives the number of snapshots. */
size_t anno_mark_snapshots(lua_State *L, const void *keeper);
void anno_allow_for_snapshots(const void *keeper, size_t snapshots, size_t bytes);

static void reallymarkobject(global_State *g, GCObject *object), convergeephemerons(global_State *g);
static lu_mem propagateall(global_State *g);

static size_t anno_size_of_code(const Proto *code) {
  return sizeof(Proto) + code->sizecode * sizeof(Instruction) + code->sizep * sizeof(Proto *) +
         code->sizek * sizeof(TValue) + code->sizelineinfo + code->sizeabslineinfo * sizeof(AbsLineInfo) +
         code->sizelocvars * sizeof(LocVar) + code->sizeupvalues * sizeof(Upvaldesc);
}

static size_t anno_size_of(GCObject *object) {
  switch (object->tt) {
    case LUA_VTABLE: return anno_size_of_table(gco2t(object));
    case LUA_VSHRSTR: case LUA_VLNGSTR: return sizelstring(tsslen(gco2ts(object)));
    case LUA_VLCL: return sizeLclosure(gco2lcl(object)->nupvalues);
    case LUA_VCCL: return sizeCclosure(gco2ccl(object)->nupvalues);
    case LUA_VUPVAL: return sizeof(UpVal);
    case LUA_VUSERDATA: return sizeudata(gco2u(object)->nuvalue, gco2u(object)->len);
    case LUA_VPROTO: return anno_size_of_code(gco2p(object));
    default: return LUA_EXTRASPACE + sizeof(lua_State) + gco2th(object)->nci * sizeof(CallInfo) +
                    (stacksize(gco2th(object)) + EXTRA_STACK) * sizeof(StackValue);
  }
}

static inline void anno_mark(global_State *g, GCObject *object) {
  if (l_unlikely(g->anno_keeping.bytes != NULL)) *g->anno_keeping.bytes += anno_size_of(object);
  reallymarkobject(g, object);
}

void anno_set_keeper(lua_State *L, const void *keeper) { G(L)->anno_keeping.keeper = keeper; }

/*
 * Keeps one object. If scripts have let go of it and `is_refilled`, a rewind will replace what it holds now. So that
 * is dropped, or a script could hide any amount of memory in the tables of an old snapshot.
 */
void anno_keep(lua_State *L, const TValue *value, int is_refilled) {
  if (!iscollectable(value) || !iswhite(gcvalue(value))) return;
  GCObject *object = gcvalue(value);
  if (is_refilled) {
    if (ttistable(value) && !(gco2t(object)->flags & IS_READ_ONLY)) anno_clear(L, gco2t(object));
    else if (ttisthread(value)) anno_empty_coroutine(gco2th(object));
    else if (object->tt == LUA_VUPVAL) setnilvalue(gco2upv(object)->v.p);
  }
  anno_mark(G(L), object);
}

/* Marks all that the kept objects hold. */
void anno_keep_their_parts(lua_State *L) {
  propagateall(G(L));
  convergeephemerons(G(L));
}

/* The atomic phase calls this twice. The first call ends the marking of what scripts can reach. */
static void anno_converge(lua_State *L, global_State *g) {
  anno_Keeping *keeping = &g->anno_keeping;
  size_t bytes = 0;
  convergeephemerons(g);
  keeping->is_done = !keeping->is_done;
  /* The keeper is freed while the state closes. */
  if (!keeping->is_done || keeping->keeper == NULL || (g->gcstp & GCSTPCLS)) return;
  keeping->bytes = &bytes;
  size_t snapshots = anno_mark_snapshots(L, keeping->keeper);
  keeping->bytes = NULL;
  anno_allow_for_snapshots(keeping->keeper, snapshots, bytes);
}

#define reallymarkobject(first, object) MARK_##first, object)
#define MARK_global_State (reallymarkobject)(global_State
#define MARK_g anno_mark(g
#define convergeephemerons(first) CONVERGE_##first)
#define CONVERGE_global_State (convergeephemerons)(global_State
#define CONVERGE_g anno_converge(L, g
