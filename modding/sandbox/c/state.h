/*
 * What each Lua state gains, and how work is counted.
 *
 * Scripts count `work` down. When it is negative, Rust looks at the budget and the clock, and either hands out
 * another portion or stops the run. A state that is not running under limits has more than it can use up.
 *
 * Every peer must count the same. So a price follows from the script's own values, and never from a capacity,
 * a hash or the collector. For that reason the host's use of the C API is free: it depends on the host's caches.
 */

/* `src/raw/state.rs` has the same struct. */
typedef struct anno_State {
  int64_t work;
  /* Rust's keeper of the limits while a run lasts, or null. */
  const void *guard;
  /* The chunk name of anno's own Lua. It is set in a sandbox, and null in any other state. */
  const void *own_source;
  /* Counts the runs. */
  uint32_t run;
  /* The entry that `next` gave last, in whichever table. It only saves a search. */
  uint32_t cursor;
  int is_short_of_memory;
  /* Whether all that scripts make must be fit for a save. */
  int is_for_play;
} anno_State;

/* What `keeping.c` needs. */
typedef struct anno_Keeping {
  /* Rust's list of snapshots, or null in a state that is no sandbox. */
  const void *keeper;
  /* Where the size of each object that is marked is added up, or null. */
  size_t *bytes;
  int is_done;
} anno_Keeping;

#define UNLIMITED_WORK (INT64_MAX / 2)

/* A unit of work is one of Lua's instructions, or as long as a slow one takes. */
enum {
  PRICE_OF_CALL = 3,
  PRICE_OF_HOST_CALL = 10,
  PRICE_OF_KEY = 4,
  PRICE_OF_MATHS = 6,
  PRICE_OF_OBJECT = 12,
  PRICE_OF_FLOAT_AS_TEXT = 24,
  BYTES_MADE_IN_A_UNIT = 8,
  BYTES_COMPARED_IN_A_UNIT = 64,
  VALUES_MOVED_IN_A_UNIT = 2
};

/* The name of a field becomes several fields, in `global_State` and in `Proto`. */
#define lastatomic lastatomic; anno_State anno; anno_Keeping anno_keeping
#define lastlinedefined lastlinedefined; int anno_number
#include "lstate.h"
#undef lastatomic
#undef lastlinedefined

#define anno_is_sandbox(g) ((g)->anno.own_source != NULL)

/* During play, the run in which a coroutine was last resumed. A sandbox has no hooks, so that field is free. */
#define anno_last_run(thread) ((thread)->basehookcount)

/* Gets the next portion, or raises an error that no message handler sees. */
LUAI_FUNC void anno_refill(lua_State *L);
/* Whether a script is running, or one of Lua's library functions that a script has called. */
int anno_is_script(lua_State *L);

/* Counts work, and leaves it to the script's next call or loop to notice a debt. It cannot raise. */
static inline void anno_owe(lua_State *L, size_t units) { G(L)->anno.work -= (int64_t)units; }

/* Counts work, and raises an error if a limit has been reached. */
static inline void anno_spend(lua_State *L, size_t units) {
  if (l_unlikely((G(L)->anno.work -= (int64_t)units) < 0)) anno_refill(L);
}

/* As `anno_owe`, in code that the host reaches too. */
static inline void anno_bill(lua_State *L, size_t units) {
  if (isLua(L->ci) || anno_is_script(L)) anno_owe(L, units);
}

/* Gives `block`. If that is null, Lua has had to do without memory, and the run ends. */
static inline void *anno_note_refusal(lua_State *L, void *block) {
  if (block == NULL && G(L)->anno.guard != NULL) {
    G(L)->anno.is_short_of_memory = 1;
    G(L)->anno.work = -1;
  }
  return block;
}

static inline int anno_is_own(lua_State *L, const TValue *function) {
  return ttisLclosure(function) && clLvalue(function)->p->source == G(L)->anno.own_source;
}

/* Lua's library has C functions without upvalues, and the sandbox wraps some in a closure. The rest are the host's. */
static inline int anno_is_library(const TValue *function) {
  return ttislcf(function) || (ttisCclosure(function) && ttislcf(&clCvalue(function)->upvalue[0]));
}

/* In `objects.c` and `coroutines.c`. */
LUAI_FUNC void anno_number_functions(Proto *chunk);
LUAI_FUNC void anno_check_yield(lua_State *L);
LUAI_FUNC void anno_empty_coroutine(lua_State *thread);

/* The iterators that `pairs` and `ipairs` give. */
extern const lua_CFunction anno_pairs_iterator, anno_ipairs_iterator;

/* Two spare bits of a table's `flags`. The first only saves searches: some entry has had an integer key. */
#define HAS_INTEGER_ENTRIES (1 << 6)
/* Scripts cannot change the table. Its metatable's first item is what messages call it. */
#define IS_READ_ONLY (1 << 7)
/* The spare bit of a table's `marked`. `src/raw/walk.rs` sets it on a table that is as loading left it. */
#define IS_UNCHANGED (1 << 7)
#define anno_note_change(table) ((table)->marked &= cast_byte(~IS_UNCHANGED))

/* Sets `table[first + 1]` and so on to `count` values from the stack. The list grows to hold them, holes and all. */
LUAI_FUNC void anno_fill_list(lua_State *L, Table *table, unsigned first, StkId values, int count);
