/* The macros of Lua's `string` library: numbers in `format` and `pack`, and the price of each step of a search. */

static int gmatch(lua_State *L), gmatch_aux(lua_State *L);
const lua_CFunction anno_gmatch = gmatch, anno_gmatch_body = gmatch_aux;

/* A hook in one of the few functions that have no state finds this one, and counts nothing. */
static lua_State *const L = NULL;

/* Formats the one value that follows `form`. */
static int anno_format(lua_State *thread, char *buffer, size_t size, const char *form, ...) {
  char conversion = form[strlen(form) - 1];
  int length, price = 2 * PRICE_OF_CALL;
  va_list value;
  va_start(value, form);
  if (strcmp(form, LUA_INTEGER_FMT) == 0) {
    length = anno_write_integer(buffer, va_arg(value, lua_Integer));
  } else if (strchr("aAeEfgG", conversion)) {
    length = anno_write_float(buffer, size, form, va_arg(value, double));
    /* Digits past a float's own precision take long arithmetic. */
    price += PRICE_OF_FLOAT_AS_TEXT + (length > 16 ? 16 * length : 0);
  } else if (conversion == 'p') {
    char address[24];
    int width = 0;
    for (const char *digit = form; *digit; digit++) width = isdigit(*digit) ? 10 * width + *digit - '0' : width;
    anno_write_address(address, sizeof address, va_arg(value, const void *));
    length = snprintf(buffer, size, form[1] == '-' ? "%-*s" : "%*s", width, address);
    price += 2 * PRICE_OF_OBJECT;
  } else {
    length = vsnprintf(buffer, size, form, value);
    price += PRICE_OF_OBJECT;
  }
  va_end(value);
  if (thread) anno_spend(thread, price);
  return length;
}
#undef l_sprintf
#define l_sprintf(buffer, size, form, value) anno_format(L, buffer, size, form, value)
#undef lua_number2strx
#define lua_number2strx(L, buffer, size, form, number) anno_format(L, buffer, size, form, number)
/* `%q` adds each escape in this way. */
#define luaL_addstring(buffer, text) (anno_spend((buffer)->L, PRICE_OF_OBJECT), (luaL_addstring)(buffer, text))

/* The sign and the payload of a NaN differ between processors, and `pack` would show them. */
static inline double anno_with_one_nan(double number) {
  const union { uint64_t bits; double number; } one = {0x7FF8000000000000u};
  return number == number ? number : one.number;
}
#define luaL_checknumber(L, index) anno_with_one_nan((luaL_checknumber)(L, index))

static inline size_t anno_pay_for_scan(lua_State *thread, size_t length) {
  if (thread) anno_spend(thread, length / BYTES_COMPARED_IN_A_UNIT);
  return length;
}
#undef strlen
#define strlen(text) anno_pay_for_scan(L, (strlen)(text))

/* `rep` pays by its result. Of empty strings it would make any number of copies for nothing. */
static inline const char *anno_repeat_something(const char *separator, const size_t *separator_length, size_t length,
                                                lua_Integer *count) {
  if (length + *separator_length == 0) *count = 0;
  return separator;
}
#define luaL_optlstring(L, index, absent, length) \
  anno_repeat_something((luaL_optlstring)(L, index, absent, length), length, l, &n)
static inline void anno_copy(void *to, const void *from, size_t length) {
  if (length == 1) *(char *)to = *(const char *)from;
  else memcpy(to, from, length);
}
#undef memcpy
#define memcpy(to, from, length) anno_copy(to, from, length)

/* A search pays as it goes, so that one which backtracks for ever is stopped. */

/* The matcher's greatest depth, which Lua reads for each place where it tries a pattern. */
#define MAXCCALLS (anno_spend(ms->L, 1), 200)
#define lua_newuserdatauv(L, size, values) (anno_owe(L, 2 * PRICE_OF_OBJECT), (lua_newuserdatauv)(L, size, values))

#define singlematch(first, at, class, class_end) SINGLE_##first, at, class, class_end))
#define SINGLE_MatchState ((singlematch)(MatchState
#define SINGLE_ms (anno_spend(ms->L, 1 + (ep - p) / 4), (singlematch)(ms

/* Pays for a scan from `start` to `found`, or to `end` if that is null. Gives `found`. */
static inline const char *anno_pay_for_pass(lua_State *thread, const char *start, const char *end, const char *found) {
  anno_spend(thread, ((found ? found : end) - start) / 2);
  return found;
}
#define classend(first, class) CLASS_##first, class))
#define CLASS_MatchState ((classend)(MatchState
#define CLASS_ms anno_pay_for_pass(ms->L, p, p, (classend)(ms
#define matchbalance(first, at, pair) BALANCE_##first, at, pair))
#define BALANCE_MatchState ((matchbalance)(MatchState
#define BALANCE_ms anno_pay_for_pass(ms->L, s, *s == p[2] ? ms->src_end : s, (matchbalance)(ms
#define check_capture(first, digit) CAPTURE_##first, digit))
#define CAPTURE_MatchState ((check_capture)(MatchState
#define CAPTURE_ms anno_pay_for_capture(ms->L, &ms->capture[0].len, sizeof ms->capture[0], (check_capture)(ms
static inline int anno_pay_for_capture(lua_State *thread, const ptrdiff_t *lengths, size_t stride, int capture) {
  ptrdiff_t length = *(const ptrdiff_t *)((const char *)lengths + capture * stride);
  anno_spend(thread, 1 + (length > 0 ? length / BYTES_COMPARED_IN_A_UNIT : 0));
  return capture;
}

#define nospecials(first, length) SPECIALS_##first, length))
#define SPECIALS_const ((nospecials)(const
#define SPECIALS_p (anno_spend(L, 1 + lp / 4), (nospecials)(p

/* A plain search. */
static const char *anno_find(lua_State *thread, const char *text, size_t length, const char *wanted, size_t size) {
  if (size == 0) return text;
  for (size_t at = 0; size <= length && at <= length - size; at++) {
    const char *start = memchr(text + at, *wanted, length - size - at + 1);
    size_t passed = (start ? (size_t)(start - text) : length) - at;
    anno_spend(thread, 2 + (passed + size) / BYTES_COMPARED_IN_A_UNIT);
    if (start == NULL || memcmp(start, wanted, size) == 0) return start;
    at += passed;
  }
  return NULL;
}
#define lmemfind(first, length, wanted, size) FIND_##first, length, wanted, size))
#define FIND_const ((lmemfind)(const
#define FIND_s ((void)lmemfind, anno_find(L, s
