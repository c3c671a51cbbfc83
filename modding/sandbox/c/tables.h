/*
 * Tables whose order and length follow only from what was done to them.
 *
 * A table keeps Lua's `Table` and `Node`, so the collector works on it. It has two parts.
 *
 * The list holds the keys from 1 to `alimit`, which is `#t`. It may have holes, but its last slot has a value.
 *
 *     ListHeader | slot, slot, ...                       `array` points to the first slot
 *
 * The entries hold every other key, in the order of insertion, and never the key `#t + 1`. Each bucket's head is
 * the index of a node, and the node has the index of the next. A removed entry stays, as a tombstone, until the
 * nodes are used up.
 *
 *     ..., head 1, head 0 | EntriesHeader | node, node, ...    `node` points to the first, `lastfree` past the last
 *
 * Capacities and old tombstones differ between a game that has played on and one that was restored. So no result
 * and no price may depend on them.
 */
#include "lgc.h"
#include "lstring.h"
#include "ltable.h"
#include "lvm.h"

typedef struct ListHeader {
  unsigned capacity, holes;
} ListHeader;

typedef struct EntriesHeader {
  /* How many entries have been added, and the run that last removed one. Together they date the tombstones. */
  uint32_t additions, run;
} EntriesHeader;

#define entries_header(table) ((EntriesHeader *)(table)->node - 1)
#define head_of(table, bucket) (((int *)entries_header(table))[-1 - (ptrdiff_t)(bucket)])
#define used_nodes(table) ((unsigned)((table)->lastfree - (table)->node))
#define NO_NODE (-1)

/*
 * An empty slot or node has no value, and keeps two numbers in its place.
 *
 * `next_value` is an index before which all are empty too: in a tombstone, and in the first slot of a list.
 * `removed_at` is the `additions` at which a tombstone was made, or the run in which a list gave up a slot.
 */
#define next_value(empty) ((uint32_t)val_(empty).i)
#define removed_at(empty) ((uint32_t)((lua_Unsigned)val_(empty).i >> 32))

/* The tag of a tombstone that a script in a sandbox has made. */
#define ANNO_VREMOVED makevariant(LUA_TNIL, 3)
/* A walk can go on from such a tombstone until the run ends, or more than this many entries have been added. */
#define ADDITIONS_OUTLASTED 15

static inline int anno_is_recent(const global_State *g, const Table *table, const TValue *tombstone) {
  return rawtt(tombstone) == ANNO_VREMOVED && entries_header(table)->run == g->anno.run &&
         entries_header(table)->additions - removed_at(tombstone) <= ADDITIONS_OUTLASTED;
}

extern const TValue anno_absent;

LUAI_FUNC Table *anno_new_table(lua_State *L);
LUAI_FUNC void anno_clear(lua_State *L, Table *table);
LUAI_FUNC void anno_free_table(lua_State *L, Table *table);
LUAI_FUNC size_t anno_size_of_table(const Table *table);
LUAI_FUNC void anno_reserve(lua_State *L, Table *table, unsigned slots, unsigned nodes);
LUAI_FUNC const TValue *anno_get_other(lua_State *L, Table *table, const TValue *key);
/* `slot` is what a search for the key has just given. */
LUAI_FUNC void anno_set(lua_State *L, Table *table, const TValue *key, const TValue *slot, const TValue *value);
/* The same for a slot that has a value. */
LUAI_FUNC void anno_overwrite(lua_State *L, Table *table, TValue *slot, const TValue *value);
/* Gives the price. */
LUAI_FUNC unsigned anno_remove(const global_State *g, Table *table, TValue *slot, int tag);
/* Replaces `key` and the slot above it with the following key and its value, if there is one. */
LUAI_FUNC int anno_next(lua_State *L, Table *table, StkId key);

/* Whether two long strings are one object differs between peers, so comparing one always has its price. */
static inline void anno_bill_comparison(lua_State *L, const TValue *value) {
  if (l_unlikely(ttislngstring(value))) anno_bill(L, tsvalue(value)->u.lnglen / BYTES_COMPARED_IN_A_UNIT);
}

/* Fibonacci hashing, so that every bit of the key counts. */
static inline unsigned anno_bucket_of_bits(const Table *table, uint64_t bits) {
  return (unsigned)(((bits * 0x9E3779B97F4A7C15u) >> 32) >> (32 - table->lsizenode));
}

static inline const TValue *anno_get_name(const Table *table, const TString *name) {
  for (int at = head_of(table, name->hash & (sizenode(table) - 1)); at != NO_NODE; at = gnext(gnode(table, at))) {
    const Node *node = gnode(table, at);
    if (l_likely(keyisshrstr(node) && keystrval(node) == name)) return gval(node);
  }
  return &anno_absent;
}

static inline const TValue *anno_get_integer(const Table *table, lua_Integer key) {
  if (l_castS2U(key) - 1u < table->alimit) return &table->array[key - 1];
  if (!(table->flags & HAS_INTEGER_ENTRIES)) return &anno_absent;
  for (int at = head_of(table, anno_bucket_of_bits(table, key)); at != NO_NODE; at = gnext(gnode(table, at))) {
    const Node *node = gnode(table, at);
    if (keyisinteger(node) && keyival(node) == key) return gval(node);
  }
  return &anno_absent;
}

static inline const TValue *anno_get(lua_State *L, Table *table, const TValue *key) {
  if (ttisshrstring(key)) return anno_get_name(table, tsvalue(key));
  return ttisinteger(key) ? anno_get_integer(table, ivalue(key)) : anno_get_other(L, table, key);
}

static inline const TValue *anno_get_string(lua_State *L, Table *table, TString *string) {
  TValue key;
  if (l_likely(string->tt == LUA_VSHRSTR)) return anno_get_name(table, string);
  setsvalue(L, &key, string);
  return anno_get_other(L, table, &key);
}

static inline void anno_set_integer(lua_State *L, Table *table, lua_Integer index, const TValue *value) {
  TValue key;
  setivalue(&key, index);
  anno_set(L, table, &key, anno_get_integer(table, index), value);
}

/* Lua's own `ltable.c` is still compiled, and nothing calls it. */
#if !defined(ltable_c)
#define luaH_new(L) anno_new_table(L)
#define luaH_free(L, table) anno_free_table(L, table)
#define luaH_resize(L, table, slots, nodes) anno_reserve(L, table, slots, nodes)
#define luaH_realasize(table) ((table)->alimit)
#define luaH_getn(table) ((table)->alimit)
#define luaH_get(table, key) anno_get(L, table, key)
#define luaH_getint(table, key) anno_get_integer(table, key)
#define luaH_getshortstr(table, name) anno_get_name(table, name)
#define luaH_getstr(table, string) anno_get_string(L, table, string)
#define luaH_set(L, table, key, value) anno_set(L, table, key, anno_get(L, table, key), value)
#define luaH_setint(L, table, key, value) anno_set_integer(L, table, key, value)
#define luaH_finishset(L, table, key, slot, value) anno_set(L, table, key, slot, value)
#define luaH_next(L, table, key) anno_next(L, table, key)
#endif
