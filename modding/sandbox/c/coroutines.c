/*
 * Saving a coroutine that is suspended. This is compiled with `lfunc.c`, as a part of `objects.c`.
 *
 * A save has the values on the stack, and the next instruction of each frame. All else about a frame follows from the
 * code there: where its callee stands, how many results it wants, and which variables it must close.
 */

/* A spare bit of `callstatus`: the frames below this one have been found fit to save. */
#define IS_ON_FIT_FRAMES (1 << 14)

/* The register of the function that an instruction calls, or -1. */
static int callee_of(Instruction call) {
  if (GET_OPCODE(call) == OP_TFORCALL) return GETARG_A(call) + 4;
  return GET_OPCODE(call) == OP_CALL || GET_OPCODE(call) == OP_TAILCALL ? GETARG_A(call) : -1;
}

/* A frame that waits for a metamethod has registers with leftovers in them, which differ between peers. */
void anno_check_yield(lua_State *L) {
  CallInfo *frame = L->ci;
  if (!G(L)->anno.is_for_play || !yieldable(L)) return;
  for (; frame->previous != &L->base_ci && !(frame->callstatus & IS_ON_FIT_FRAMES); frame = frame->previous) {
    const CallInfo *caller = frame->previous;
    const TValue *function = s2v(caller->func.p);
    int is_fit = isLua(caller) ? callee_of(caller->u.l.savedpc[-1]) >= 0 && !anno_is_own(L, function)
                               : caller->u.c.k == anno_finish_pcall && getcistrecst(caller) == LUA_OK;
    if (!is_fit) luaL_error(L, "cannot yield inside a metamethod, `require` or `load`, because no save could go on from there");
  }
  for (CallInfo *above = L->ci; above != frame; above = above->previous) above->callstatus |= IS_ON_FIT_FRAMES;
}

static void describe_coroutine(lua_State *thread, const Visitor *to) {
  StkId bottom = thread->stack.p;
  int frames = 0;
  visit_integer(to, thread->status > LUA_YIELD ? LUA_ERRRUN : thread->status);
  for (const CallInfo *frame = thread->ci; thread->status == LUA_YIELD && frame->previous; frame = frame->previous) frames++;
  visit_integer(to, frames);
  for (const CallInfo *frame = thread->base_ci.next; frames-- > 0; frame = frame->next) {
    const Proto *code = isLua(frame) ? ci_func(frame)->p : NULL;
    visit(to, s2v(frame->func.p));
    visit_integer(to, code ? frame->u.l.savedpc - code->code : 0);
    visit_integer(to, code && code->is_vararg ? frame->u.l.nextraargs : 0);
  }
  if (thread->status > LUA_YIELD) {
    /* After an error, only `coroutine.close` looks at the stack. It wants the error and the variables to close. */
    visit(to, s2v(thread->top.p - 1));
    for (StkId slot = thread->tbclist.p; slot > bottom; slot -= slot->tbclist.delta ? slot->tbclist.delta : USHRT_MAX) {
      if (slot->tbclist.delta) visit(to, s2v(slot));
    }
    return;
  }
  visit_integer(to, thread->top.p - bottom - 1);
  for (StkId slot = bottom + 1; slot < thread->top.p; slot++) visit(to, s2v(slot));
  for (UpVal *open = thread->openupval; open; open = open->u.open.next) {
    visit_integer(to, uplevel(open) - bottom);
    visit_object(to, open);
  }
}

/* One coroutine as it is put together. */
typedef struct Assembly {
  lua_State *L, *thread;
  const TValue *parts;
  lua_Integer count;
  /* The part before the first open variable's, and the last of those that are left. They are taken from the end. */
  lua_Integer before_open, last_open;
} Assembly;

#define part(assembly, index) part_at((assembly)->parts, (assembly)->count, index)

static void make_room(const Assembly *it, ptrdiff_t size) {
  require(it->L, size <= LUAI_MAXSTACK);
  if (size > stacksize(it->thread) && !luaD_reallocstack(it->thread, (int)size, 0)) luaM_error(it->L);
}

static void push_part(const Assembly *it, lua_Integer index) {
  require(it->L, !is_variable(part(it, index)));
  /* An absent part has a tag of its own. */
  if (ttisnil(part(it, index))) setnilvalue(s2v(it->thread->top.p));
  else setobj2s(it->L, it->thread->top.p, part(it, index));
  it->thread->top.p++;
}

static void close_later(lua_State *thread, StkId slot) {
  while (slot - thread->tbclist.p > USHRT_MAX) (thread->tbclist.p += USHRT_MAX)->tbclist.delta = 0;
  slot->tbclist.delta = (unsigned short)(slot - thread->tbclist.p);
  thread->tbclist.p = slot;
}

/* Has a variable live in a slot, which lies above those of the thread's other variables. */
static void open_variable(lua_State *thread, UpVal *variable, StkId slot) {
  variable->v.p = s2v(slot);
  variable->u.open.previous = &thread->openupval;
  variable->u.open.next = thread->openupval;
  if (thread->openupval) thread->openupval->u.open.previous = &variable->u.open.next;
  thread->openupval = variable;
  if (!isintwups(thread)) {
    thread->twups = G(thread)->twups;
    G(thread)->twups = thread;
  }
}

/* Only then does the code close the local before its register is put to another use. */
static int is_captured(const Proto *code, const LocVar *local, int reg) {
  for (int at = local->startpc > 0 ? local->startpc - 1 : 0; at < local->endpc; at++) {
    const Proto *inner = GET_OPCODE(code->code[at]) == OP_CLOSURE ? code->p[GETARG_Bx(code->code[at])] : NULL;
    for (int up = 0; inner && up < inner->sizeupvalues; up++) {
      if (inner->upvalues[up].instack && inner->upvalues[up].idx == reg) return 1;
    }
  }
  return 0;
}

static void restore_locals(Assembly *it, const Proto *code, int call, StkId base) {
  int reg = 0;
  for (const LocVar *local = code->locvars; local < code->locvars + code->sizelocvars && local->startpc <= call; local++) {
    if (call >= local->endpc) continue;
    Instruction first = code->code[local->startpc];
    int closed = GET_OPCODE(first) == OP_TBC ? GETARG_A(first) : GET_OPCODE(first) == OP_TFORPREP ? GETARG_A(first) + 3 : -1;
    if (closed == reg && !l_isfalse(s2v(base + reg))) close_later(it->thread, base + reg);
    const TValue *offset = part(it, it->last_open - 1), *variable = part(it, it->last_open);
    if (it->last_open > it->before_open && ttisinteger(offset) && ivalue(offset) == base + reg - it->thread->stack.p) {
      anno_spend(it->L, code->sizecode);
      require(it->L, is_variable(variable) && !upisopen(variable_of(variable)) && is_captured(code, local, reg));
      open_variable(it->thread, variable_of(variable), base + reg);
      it->last_open -= 2;
    }
    reg++;
  }
}

/* Two instructions take the types of their registers on trust: that which ends a numeric loop, and that which fills a list. */
static void check_registers(lua_State *L, const Proto *code, int call, StkId base) {
  char gets_new_table[MAXARG_A + 1] = {0};
  int used = callee_of(code->code[call]);
  anno_spend(L, code->sizecode + code->sizelocvars);
  for (int at = call + 1; at < code->sizecode; at++) {
    Instruction later = code->code[at];
    int reg = GETARG_A(later);
    if (GET_OPCODE(later) == OP_NEWTABLE) {
      gets_new_table[reg] = 1;
    } else if (GET_OPCODE(later) == OP_SETLIST && !gets_new_table[reg]) {
      require(L, reg < used && ttistable(s2v(base + reg)) && !(hvalue(s2v(base + reg))->flags & IS_READ_ONLY));
    } else if (GET_OPCODE(later) == OP_FORLOOP && at - GETARG_Bx(later) < call) {
      require(L, reg + 2 < used && ttisnumber(s2v(base + reg)));
      require(L, rawtt(s2v(base + reg)) == rawtt(s2v(base + reg + 1)) && rawtt(s2v(base + reg)) == rawtt(s2v(base + reg + 2)));
    }
  }
}

/* Adds the frame of the function at offset `at`. It has `size` slots, and its caller wants `wanted` results. */
static CallInfo *push_frame(const Assembly *it, ptrdiff_t at, int size, int wanted, unsigned short status) {
  make_room(it, at + 1 + size);
  CallInfo *frame = it->thread->ci->next ? it->thread->ci->next : luaE_extendCI(it->thread, 0);
  if (frame == NULL) luaM_error(it->L);
  frame->func.p = it->thread->stack.p + at;
  frame->top.p = frame->func.p + 1 + size;
  frame->nresults = (short)wanted;
  frame->callstatus = status;
  frame->u.c.k = NULL;
  return it->thread->ci = frame;
}

/* The frames' parts follow the first two, in threes. */
static void restore_frames(Assembly *it, lua_Integer frames) {
  lua_State *L = it->L, *thread = it->thread;
  ptrdiff_t at = 1, last = thread->top.p - thread->stack.p - 1;
  int wanted = LUA_MULTRET;
  for (lua_Integer index = 1; index < frames; index++) {
    require(L, at < last);
    const TValue callee = *s2v(thread->stack.p + at);
    if (ttisLclosure(&callee)) {
      const Proto *code = clLvalue(&callee)->p;
      int call = (int)integer_in(L, part(it, 3 * index + 1), 1, code->sizecode - 1) - 1;
      int extra = (int)integer_in(L, part(it, 3 * index + 2), 0, last), reg = callee_of(code->code[call]);
      /* A function with `...` runs on a copy of itself, above its arguments. */
      if (code->is_vararg) at += 1 + code->numparams + extra;
      require(L, reg >= 0 && at + 1 + reg <= last && luaV_rawequalobj(&callee, s2v(thread->stack.p + at)));
      CallInfo *frame = push_frame(it, at, code->maxstacksize, wanted, CIST_FRESH);
      frame->u.l.savedpc = code->code + call + 1;
      frame->u.l.trap = 0;
      frame->u.l.nextraargs = extra;
      check_registers(L, code, call, frame->func.p + 1);
      restore_locals(it, code, call, frame->func.p + 1);
      wanted = GET_OPCODE(code->code[call]) == OP_TAILCALL ? LUA_MULTRET
                                                           : GETARG_C(code->code[call]) - (GET_OPCODE(code->code[call]) == OP_CALL);
      at += 1 + reg;
    } else {
      /* `xpcall` keeps its first two arguments. Above them come `true` and the callee. */
      int kept = is_function(&callee, anno_xpcall) ? 2 : 0;
      require(L, kept || is_function(&callee, anno_pcall));
      CallInfo *frame = push_frame(it, at, LUA_MINSTACK, wanted, CIST_C | CIST_YPCALL | CIST_OAH);
      at += kept + 2;
      frame->u.c.k = anno_finish_pcall;
      frame->u.c.ctx = kept;
      frame->u.c.old_errfunc = thread->errfunc;
      frame->u2.funcidx = (int)savestack(thread, thread->stack.p + at);
      thread->errfunc = kept ? savestack(thread, frame->func.p + 2) : 0;
      wanted = LUA_MULTRET;
    }
  }
  require(L, at == last && is_function(s2v(thread->stack.p + at), anno_yield));
  push_frame(it, at, LUA_MINSTACK, wanted, CIST_C)->u2.nyield = 0;
}

/* Makes a coroutine that is not running one that has ended. Its variables keep their values, and no `__close` runs. */
void anno_empty_coroutine(lua_State *thread) {
  luaF_closeupval(thread, thread->stack.p);
  thread->tbclist.p = thread->stack.p;
  thread->top.p = thread->stack.p + 1;
  thread->ci = &thread->base_ci;
  thread->ci->top.p = thread->top.p + LUA_MINSTACK;
  thread->errfunc = 0;
  thread->status = LUA_OK;
}

/* The status is set last. Until then the coroutine counts as running or as new, so an error leaves nothing unsound. */
static void fill_coroutine(lua_State *L, lua_State *thread, const TValue *parts, lua_Integer count) {
  Assembly it = {L, thread, parts, count, count, count};
  require(L, thread != G(L)->mainthread && (thread->status != LUA_OK || thread->ci == &thread->base_ci));
  int status = (int)integer_in(L, part(&it, 1), LUA_OK, LUA_ERRRUN);
  lua_Integer frames = integer_in(L, part(&it, 2), status == LUA_YIELD, status == LUA_YIELD ? count / 3 : 0);
  anno_empty_coroutine(thread);
  /* A stack that has overflowed keeps a size at which the next overflow is another error. */
  if (stacksize(thread) > LUAI_MAXSTACK) luaD_shrinkstack(thread);
  if (status == LUA_ERRRUN) {
    require(L, count > 2);
    make_room(&it, count + LUA_MINSTACK);
    for (lua_Integer index = count; index > 2; index--) {
      push_part(&it, index);
      if (index > 3) close_later(thread, thread->top.p - 1);
    }
    thread->base_ci.top.p = thread->top.p + LUA_MINSTACK;
  } else {
    lua_Integer first = 3 * frames + 4, slots = integer_in(L, part(&it, first - 1), 0, status == LUA_OK ? 1 : count);
    it.before_open = first + slots - 1;
    make_room(&it, slots + 1);
    for (lua_Integer index = first; index <= it.before_open; index++) push_part(&it, index);
    if (status == LUA_YIELD) restore_frames(&it, frames);
    require(L, it.last_open == it.before_open);
  }
  thread->status = cast_byte(status);
}
