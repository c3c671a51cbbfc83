/*
 * Changing and walking the tables that `tables.h` describes. This is compiled with `ltable.c`.
 *
 * An allocation may run the collector, which removes values from weak tables. So each function allocates before it
 * looks at what the table holds, and a table is whole wherever memory can run out.
 */
#include <string.h>

#include "ldebug.h"

#define LARGEST_SIZE_BITS (sizeof(size_t) > 4 ? 30 : 26)
/* A list at least this long ends at its first hole if it grows while three quarters of it are holes. */
#define SHORTEST_SPARSE_LIST 64

#define list_header(table) ((ListHeader *)(table)->array - 1)
#define slot_capacity(table) ((table)->array ? list_header(table)->capacity : 0)
#define list_bytes(capacity) (sizeof(ListHeader) + (capacity) * sizeof(TValue))
#define node_capacity(table) ((table)->node == no_entries.node ? 0u : (unsigned)sizenode(table))
/* An even number of heads keeps the nodes aligned. */
#define bytes_before_nodes(capacity) (((capacity) + (capacity) % 2) * sizeof(int) + sizeof(EntriesHeader))
#define entries_bytes(capacity) (bytes_before_nodes(capacity) + (capacity) * sizeof(Node))

const TValue anno_absent = {ABSTKEYCONSTANT};

static const struct {
  int heads[2];
  EntriesHeader header;
  Node node[1];
} no_entries = {{NO_NODE, NO_NODE}, {0, 0}, {{{{NULL}, LUA_VEMPTY, LUA_VNIL, NO_NODE, {NULL}}}}};

static void make_empty(TValue *slot, int tag, uint32_t next, uint32_t time) {
  val_(slot).i = l_castU2S((lua_Unsigned)time << 32 | next);
  settt_(slot, cast_byte(tag));
}

static void forget_parts(Table *table) {
  table->flags = cast_byte(maskflags);
  table->lsizenode = 0;
  table->alimit = 0;
  table->array = NULL;
  table->node = table->lastfree = (Node *)no_entries.node;
  table->metatable = NULL;
}

Table *anno_new_table(lua_State *L) {
  Table *table = gco2t(luaC_newobj(L, LUA_VTABLE, sizeof(Table)));
  forget_parts(table);
  return table;
}

static void free_nodes(lua_State *L, Node *nodes, size_t capacity) {
  if (capacity > 0) luaM_freemem(L, (char *)nodes - bytes_before_nodes(capacity), entries_bytes(capacity));
}

void anno_clear(lua_State *L, Table *table) {
  free_nodes(L, table->node, node_capacity(table));
  if (table->array) luaM_freemem(L, list_header(table), list_bytes(slot_capacity(table)));
  forget_parts(table);
  anno_note_change(table);
}

size_t anno_size_of_table(const Table *table) {
  return sizeof(Table) + (table->array ? list_bytes(slot_capacity(table)) : 0) +
         (node_capacity(table) ? entries_bytes(node_capacity(table)) : 0);
}

void anno_free_table(lua_State *L, Table *table) {
  anno_clear(L, table);
  luaM_free(L, table);
}

/* Keys. A float with an integer's value has been turned into that integer. */

static uint64_t bits_of(int tag, const Value *key) {
  switch (withvariant(tag)) {
    case LUA_VNUMINT: case LUA_VNUMFLT: return l_castS2U(key->i);
    case LUA_VFALSE: case LUA_VTRUE: return 0;
    case LUA_VLCF: return (uintptr_t)key->f;
    default: return (uintptr_t)key->p;
  }
}

static inline int *head_for(Table *table, int tag, const Value *key) {
  if (tag == ctb(LUA_VSHRSTR)) return &head_of(table, gco2ts(key->gc)->hash & (sizenode(table) - 1));
  uint64_t bits = tag == ctb(LUA_VLNGSTR) ? luaS_hashlongstr(gco2ts(key->gc)) : bits_of(tag, key);
  return &head_of(table, anno_bucket_of_bits(table, bits));
}

static const TValue *plain_key(const TValue *key, TValue *room) {
  lua_Integer whole;
  if (!ttisfloat(key) || !luaV_flttointeger(fltvalue(key), &whole, F2Ieq)) return key;
  setivalue(room, whole);
  return room;
}

/* The collector kills the key of an old tombstone, and leaves its address. `finds_dead` compares that too. */
static Node *find_node(Table *table, const TValue *key, int finds_dead) {
  for (int at = *head_for(table, rawtt(key), &val_(key)); at != NO_NODE; at = gnext(gnode(table, at))) {
    Node *node = gnode(table, at);
    if (keytt(node) != rawtt(key)) {
      if (finds_dead && keyisdead(node) && iscollectable(key) && gckey(node) == gcvalue(key)) return node;
    } else if (ttislngstring(key) ? luaS_eqlngstr(tsvalue(key), keystrval(node))
                                  : bits_of(rawtt(key), &val_(key)) == bits_of(rawtt(key), &keyval(node))) {
      return node;
    }
  }
  return NULL;
}

/* Whether a long string has been hashed already differs between peers, so each search pays for that. */
static void bill_search(lua_State *L, const TValue *key) {
  if (l_unlikely(ttislngstring(key))) anno_bill(L, tsvalue(key)->u.lnglen / BYTES_MADE_IN_A_UNIT / 2);
}

const TValue *anno_get_other(lua_State *L, Table *table, const TValue *key) {
  TValue room;
  if (ttisnil(key)) return &anno_absent;
  key = plain_key(key, &room);
  if (ttisinteger(key)) return anno_get_integer(table, ivalue(key));
  bill_search(L, key);
  const Node *node = find_node(table, key, 0);
  return node ? gval(node) : &anno_absent;
}

/* The entries. */

/* There must be a free node. */
static inline void push_node(Table *table, int tag, const Value *key, const TValue *value) {
  int *head = head_for(table, tag, key);
  Node *node = table->lastfree++;
  val_(gval(node)) = val_(value);
  settt_(gval(node), rawtt(value));
  keytt(node) = cast_byte(tag);
  keyval(node) = *key;
  gnext(node) = *head;
  *head = (int)(node - table->node);
  if (tag == LUA_VNUMINT) table->flags |= HAS_INTEGER_ENTRIES;
}

/* Takes a node out of its bucket, so that not even a tombstone of its key is left. */
static void drop_node(Table *table, Node *node) {
  int index = (int)(node - table->node), *link = head_for(table, keytt(node), &keyval(node));
  while (*link != index) link = &gnext(gnode(table, *link));
  *link = gnext(node);
  setnilkey(node);
  make_empty(gval(node), LUA_VEMPTY, index + 1, 0);
}

static int is_worth_keeping(lua_State *L, const Table *table, const Node *node) {
  return !isempty(gval(node)) || anno_is_recent(G(L), table, gval(node));
}

static unsigned count_worth_keeping(lua_State *L, const Table *table) {
  unsigned count = 0;
  for (const Node *node = table->node; node < table->lastfree; node++) count += is_worth_keeping(L, table, node);
  return count;
}

/* Moves the entries to a block with room for `count`. In front of them go the list's values past `length`. */
static void rebuild_entries(lua_State *L, Table *table, size_t count, unsigned length) {
  int bits = 0;
  if (count > (size_t)1 << LARGEST_SIZE_BITS) luaG_runerror(L, "table overflow");
  while ((size_t)1 << bits < count) bits++;
  size_t capacity = (size_t)1 << bits;
  char *block = luaM_malloc_(L, entries_bytes(capacity), 0);
  const Table old = *table;
  memset(block, NO_NODE, bytes_before_nodes(capacity));
  table->node = table->lastfree = (Node *)(block + bytes_before_nodes(capacity));
  table->lsizenode = cast_byte(bits);
  table->flags &= ~HAS_INTEGER_ENTRIES;
  *entries_header(table) = *entries_header(&old);
  for (unsigned at = length; at < table->alimit; at++) {
    const Value key = {.i = at + 1};
    if (!isempty(&table->array[at])) push_node(table, LUA_VNUMINT, &key, &table->array[at]);
  }
  for (const Node *node = old.node; node < old.lastfree; node++) {
    TValue value = *gval(node);
    if (isempty(&value)) make_empty(&value, rawtt(&value), used_nodes(table) + 1, removed_at(&value));
    if (is_worth_keeping(L, &old, node)) push_node(table, keytt(node), &keyval(node), &value);
  }
  free_nodes(L, old.node, node_capacity(&old));
}

static void add_entry(lua_State *L, Table *table, const TValue *key, const TValue *slot, const TValue *value) {
  if (!isabstkey(slot)) {
    drop_node(table, nodefromval(slot));
    /* A field that is often cleared and set ends up last, and then needs no new node. */
    if (nodefromval(slot) + 1 == table->lastfree) table->lastfree--;
  }
  if (used_nodes(table) == node_capacity(table)) {
    size_t kept = count_worth_keeping(L, table);
    /* Where keys come and go, spare nodes keep the rebuilds apart. */
    rebuild_entries(L, table, kept == 0 ? 2 : kept + 1 + kept / 2, table->alimit);
  }
  entries_header(table)->additions++;
  push_node(table, rawtt(key), &val_(key), value);
  luaC_barrierback(L, obj2gco(table), key);
}

/* The list. */

static void resize_list(lua_State *L, Table *table, size_t capacity) {
  size_t old = slot_capacity(table);
  if (capacity > (size_t)1 << LARGEST_SIZE_BITS) luaG_runerror(L, "table overflow");
  ListHeader *header = luaM_saferealloc_(L, table->array ? list_header(table) : NULL,
                                         table->array ? list_bytes(old) : 0, list_bytes(capacity));
  if (table->array == NULL) header->holes = 0;
  header->capacity = (unsigned)capacity;
  table->array = (TValue *)(header + 1);
  for (size_t at = old; at < capacity; at++) make_empty(&table->array[at], LUA_VEMPTY, 0, 0);
}

void anno_reserve(lua_State *L, Table *table, unsigned slots, unsigned nodes) {
  if (slots > 0) resize_list(L, table, slots);
  if (nodes > 0) rebuild_entries(L, table, nodes, table->alimit);
}

static unsigned first_in_list(const Table *table) {
  return table->alimit > 0 && isempty(table->array) ? next_value(table->array) : 0;
}

static void fill_hole(Table *table, TValue *hole, const TValue *value) {
  unsigned at = (unsigned)(hole - table->array);
  if (at < first_in_list(table)) make_empty(table->array, LUA_VEMPTY, at, 0);
  list_header(table)->holes--;
  val_(hole) = val_(value);
  settt_(hole, rawtt(value));
}

/* `extend_list`, for any case. */
static void extend_list_over_entries(lua_State *L, Table *table, unsigned length, const TValue *value) {
  size_t end = length, capacity = slot_capacity(table);
  while (!isempty(anno_get_integer(table, end + 1))) end++;
  if (end > capacity) resize_list(L, table, end > 2 * capacity ? end + (end == 1) : 2 * capacity);
  unsigned start = table->alimit, first = length - 1;
  while (table->alimit < length || (table->alimit < end && !isempty(anno_get_integer(table, table->alimit + 1)))) {
    const TValue *entry = anno_get_integer(table, table->alimit + 1);
    const TValue *item = table->alimit + 1 == length ? value : entry;
    TValue *slot = &table->array[table->alimit];
    if (isempty(item)) {
      make_empty(slot, LUA_VEMPTY, 0, 0);
      list_header(table)->holes++;
    } else {
      setobj(L, slot, item);
      if (table->alimit < first) first = table->alimit;
    }
    if (!isabstkey(entry)) drop_node(table, nodefromval(entry));
    table->alimit++;
  }
  if (start == 0 && first > 0) make_empty(table->array, LUA_VEMPTY, first, 0);
  if (end == length) return;
  anno_bill(L, PRICE_OF_KEY * (end - length));
  /* A list that was filled from its end leaves its entries behind. */
  if (end - length > used_nodes(table) / 2 && node_capacity(table) > 8) {
    rebuild_entries(L, table, count_worth_keeping(L, table), table->alimit);
  }
}

/* Lengthens the list to `length`, with `value` there, and then over the entries that follow without a gap. */
static inline void extend_list(lua_State *L, Table *table, unsigned length, const TValue *value) {
  if (length == table->alimit + 1 && length <= slot_capacity(table) && !(table->flags & HAS_INTEGER_ENTRIES)) {
    setobj(L, &table->array[table->alimit++], value);
  } else {
    extend_list_over_entries(L, table, length, value);
  }
}

/* A queue leaves holes behind it, and its list would grow for ever. */
static void end_list_at_first_hole(lua_State *L, Table *table) {
  unsigned length = 0, price = table->alimit;
  while (!isempty(&table->array[length])) length++;
  for (const Node *node = table->node; node < table->lastfree; node++) price += !isempty(gval(node));
  anno_bill(L, price);
  size_t moved = table->alimit - list_header(table)->holes - length;
  rebuild_entries(L, table, moved + count_worth_keeping(L, table) + 1, length);
  /* In a weak table, the collector may have made an earlier hole meanwhile. */
  if (length > table->alimit) length = table->alimit;
  while (length > 0 && isempty(&table->array[length - 1])) length--;
  table->alimit = length;
  list_header(table)->holes = 0;
  for (unsigned at = 0; at < length; at++) list_header(table)->holes += isempty(&table->array[at]);
  resize_list(L, table, length);
}

/* Any part. */

unsigned anno_remove(const global_State *g, Table *table, TValue *slot, int tag) {
  size_t at = ((uintptr_t)slot - (uintptr_t)table->array) / sizeof(TValue);
  if (at >= table->alimit) {
    EntriesHeader *header = entries_header(table);
    if (header->run != g->anno.run) header->additions += ADDITIONS_OUTLASTED + 1;
    header->run = g->anno.run;
    make_empty(slot, tag, (uint32_t)(nodefromval(slot) - table->node) + 1, header->additions);
    return 0;
  }
  unsigned first = first_in_list(table), old_length = table->alimit;
  make_empty(slot, LUA_VEMPTY, 0, 0);
  list_header(table)->holes++;
  for (; table->alimit > 0 && isempty(&table->array[table->alimit - 1]); list_header(table)->holes--) {
    make_empty(&table->array[--table->alimit], LUA_VEMPTY, 0, g->anno.run);
  }
  if (at != first || table->alimit == 0) return (old_length - table->alimit) / 4;
  while (isempty(&table->array[first])) first++;
  make_empty(table->array, LUA_VEMPTY, first, 0);
  return (first - (unsigned)at) / 4;
}

static void begin_change(lua_State *L, Table *table) {
  anno_note_change(table);
  if (l_unlikely(table->flags & IS_READ_ONLY) && anno_is_script(L)) {
    const TValue *name = table->metatable ? anno_get_integer(table->metatable, 1) : &anno_absent;
    luaG_runerror(L, "%s is read-only", ttisstring(name) ? getstr(tsvalue(name)) : "this table");
  }
}

void anno_overwrite(lua_State *L, Table *table, TValue *slot, const TValue *value) {
  begin_change(L, table);
  if (ttisnil(value)) {
    anno_bill(L, 1 + anno_remove(G(L), table, slot, anno_is_sandbox(G(L)) ? ANNO_VREMOVED : LUA_VEMPTY));
  } else {
    setobj(L, slot, value);
  }
}

void anno_set(lua_State *L, Table *table, const TValue *key, const TValue *slot, const TValue *value) {
  TValue room;
  if (!isempty(slot)) {
    anno_overwrite(L, table, (TValue *)slot, value);
    return;
  }
  begin_change(L, table);
  key = plain_key(key, &room);
  if (l_unlikely(ttisnil(key) || (ttisfloat(key) && luai_numisnan(fltvalue(key))))) {
    luaG_runerror(L, "table index is %s", ttisnil(key) ? "nil" : "NaN");
  }
  if (ttisnil(value)) return;
  if (!ttisinteger(key) || l_castS2U(ivalue(key)) - 1u > table->alimit) {
    anno_bill(L, PRICE_OF_KEY);
    add_entry(L, table, key, slot, value);
  } else if (ivalue(key) <= table->alimit) {
    fill_hole(table, (TValue *)slot, value);
  } else if (table->alimit >= SHORTEST_SPARSE_LIST && list_header(table)->holes > table->alimit / 4 * 3) {
    end_list_at_first_hole(L, table);
    anno_set_integer(L, table, ivalue(key), value);
  } else {
    anno_bill(L, 1);
    extend_list(L, table, table->alimit + 1, value);
  }
}

void anno_fill_list(lua_State *L, Table *table, unsigned first, StkId values, int count) {
  anno_note_change(table);
  if (first + count > slot_capacity(table)) resize_list(L, table, first + count);
  for (unsigned key = first + 1; count > 0; count--, key++, values++) {
    const TValue *value = s2v(values);
    if (ttisnil(value) || key <= table->alimit) {
      anno_set_integer(L, table, key, value);
    } else {
      extend_list(L, table, key, value);
    }
    luaC_barrierback(L, obj2gco(table), value);
  }
}

/* Walking. A place counts the list's slots and then the nodes. */

static l_noret cannot_go_on(lua_State *L, const TValue *key) {
  const char *shown = ttisstring(key)    ? luaO_pushfstring(L, "\"%s\"", getstr(tsvalue(key)))
                      : ttisinteger(key) ? luaO_pushfstring(L, "%I", (LUAI_UACINT)ivalue(key))
                      : ttisfloat(key)   ? luaO_pushfstring(L, "%f", fltvalue(key))
                                         : luaO_pushfstring(L, "this %s", ttypename(ttype(key)));
  luaG_runerror(L, "invalid key to 'next': %s is not in the table; take `next(t, key)` before you remove the key, "
                   "or start again, as in `next(t, t[key] ~= nil and key or nil)`; a `pairs` loop that "
                   "yields removes its key in a later step, or walks a list of the keys", shown);
}

/* The place after a key that is not in the list. */
static size_t place_after(lua_State *L, Table *table, const TValue *key) {
  bill_search(L, key);
  const Node *node = find_node(table, key, 1);
  int is_slot = ttisinteger(key) && l_castS2U(ivalue(key)) - 1u < slot_capacity(table);
  if (!node || isempty(gval(node))) {
    /* A script's walk must not depend on which old tombstones are left. The host's may, as in stock Lua. */
    int is_strict = anno_is_sandbox(G(L)) && anno_is_script(L);
    if (!node || (is_strict && !anno_is_recent(G(L), table, gval(node)))) {
      if (!is_slot || (is_strict && removed_at(&table->array[ivalue(key) - 1]) != G(L)->anno.run)) cannot_go_on(L, key);
      return table->alimit;
    }
  }
  return table->alimit + (size_t)(node - table->node) + 1;
}

/* The first node from `from` on that has a value. Each tombstone on the way is told, so that none is passed often. */
static unsigned skip_tombstones(Table *table, unsigned from) {
  unsigned used = used_nodes(table), found = from;
  while (found < used && isempty(gval(gnode(table, found)))) found = next_value(gval(gnode(table, found)));
  /* The last node may be dropped and used again. */
  for (unsigned last = found < used ? found : used - 1; from < last;) {
    TValue *tombstone = gval(gnode(table, from));
    from = next_value(tombstone);
    make_empty(tombstone, rawtt(tombstone), last, removed_at(tombstone));
  }
  return found;
}

int anno_next(lua_State *L, Table *table, StkId key) {
  TValue room;
  const TValue *last = plain_key(s2v(key), &room);
  size_t place, cursor = G(L)->anno.cursor, used = used_nodes(table);
  if (ttisnil(last)) {
    place = first_in_list(table);
  } else if (ttisinteger(last) && l_castS2U(ivalue(last)) - 1u < table->alimit) {
    place = (size_t)ivalue(last);
  } else if (cursor < used && keytt(gnode(table, cursor)) == rawtt(last) && !isempty(gval(gnode(table, cursor))) &&
             (ttisshrstring(last) ? gckey(gnode(table, cursor)) == gcvalue(last)
                                  : ttisinteger(last) && keyival(gnode(table, cursor)) == ivalue(last))) {
    place = table->alimit + cursor + 1;
  } else {
    place = place_after(L, table, last);
  }
  if (place < table->alimit) {
    size_t start = place;
    while (isempty(&table->array[place])) place++;
    if (place - start >= 4) anno_bill(L, (place - start) / 4);
    setivalue(s2v(key), place + 1);
    setobj2s(L, key + 1, &table->array[place]);
    return 1;
  }
  place -= table->alimit;
  if (place < used && isempty(gval(gnode(table, place)))) place = skip_tombstones(table, (unsigned)place);
  if (place >= used) return 0;
  G(L)->anno.cursor = (uint32_t)place;
  getnodekey(L, s2v(key), gnode(table, place));
  setobj2s(L, key + 1, gval(gnode(table, place)));
  return 1;
}

/* Rewinding. The memory limit is lifted meanwhile, so no allocation runs the collector. */

static size_t power_of_two_for(size_t count) {
  size_t power = 2;
  while (power < count) power *= 2;
  return power;
}

static void rewind_list(lua_State *L, Table *table, const TValue *items, unsigned length) {
  unsigned holes = 0, first = 0;
  if (length != table->alimit) {
    size_t capacity = power_of_two_for(length);
    while (table->alimit > length) make_empty(&table->array[--table->alimit], LUA_VEMPTY, 0, 0);
    /* Room that a tick has needed, and that is now undone, must not count against the memory limit. */
    if (slot_capacity(table) < length || slot_capacity(table) > capacity) resize_list(L, table, capacity);
    table->alimit = length;
  }
  for (unsigned at = 0; at < length; at++) {
    if (ttisnil(&items[at])) {
      make_empty(&table->array[at], LUA_VEMPTY, 0, 0);
      first += holes++ == at;
    } else {
      setobj(L, &table->array[at], &items[at]);
    }
  }
  if (first > 0) make_empty(table->array, LUA_VEMPTY, first, 0);
  if (table->array) list_header(table)->holes = holes;
}

/* Most tables have kept their keys, and only need their values. Says whether this one has. */
static int rewind_values(lua_State *L, Table *table, const TValue *pairs, size_t count) {
  if (count != used_nodes(table)) return 0;
  for (Node *node = table->node; node < table->lastfree; node++, pairs += 2) {
    if (isempty(gval(node)) || keytt(node) != rawtt(pairs)) return 0;
    if (l_likely(iscollectable(pairs)) ? gckey(node) != gcvalue(pairs)
                                       : bits_of(keytt(node), &keyval(node)) != bits_of(keytt(node), &val_(pairs))) {
      return 0;
    }
    setobj(L, gval(node), pairs + 1);
  }
  return 1;
}

static void rewind_entries(lua_State *L, Table *table, const TValue *pairs, size_t count) {
  table->lastfree = table->node;
  if (node_capacity(table) < count || node_capacity(table) > power_of_two_for(count)) {
    rebuild_entries(L, table, count, table->alimit);
  } else {
    memset(&head_of(table, node_capacity(table) - 1), NO_NODE, node_capacity(table) * sizeof(int));
    table->flags &= ~HAS_INTEGER_ENTRIES;
  }
  for (; count > 0; count--, pairs += 2) push_node(table, rawtt(pairs), &val_(pairs), pairs + 1);
}

/* For `src/raw/rewind.rs`. Gives a table the parts that a walk has found in it. Nothing is checked. */
void anno_rewind_table(lua_State *L, Table *table, const TValue *parts, size_t count) {
  unsigned length = (unsigned)ivalue(&parts[1]);
  size_t entries = (count - 2 - length) / 2;
  if (!ttistrue(parts)) table->metatable = ttistable(parts) ? hvalue(parts) : NULL;
  rewind_list(L, table, parts + 2, length);
  if (!rewind_values(L, table, parts + 2 + length, entries)) rewind_entries(L, table, parts + 2 + length, entries);
  invalidateTMcache(table);
  anno_note_change(table);
  if (isblack(table)) luaC_barrierback_(L, obj2gco(table));
}

/* For `src/raw/library.rs`. Takes a table. */
int anno_make_read_only(lua_State *L) {
  Table *table = hvalue(s2v(L->ci->func.p + 1));
  table->flags |= IS_READ_ONLY;
  anno_note_change(table);
  return 0;
}
