/*
 * Numbers that have the same bits and the same text on every machine, under any locale.
 *
 * The C library's results depend on the processor, the system and the locale. So Rust computes whatever IEEE 754
 * does not fix, in `src/raw/numbers.rs`.
 */
#include <math.h>
#include <stdint.h>

double anno_sin(double), anno_cos(double), anno_tan(double), anno_asin(double), anno_acos(double);
double anno_sinh(double), anno_cosh(double), anno_tanh(double), anno_atan2(double, double);
double anno_exp(double), anno_log(double), anno_log2(double), anno_log10(double);
double anno_pow(double, double), anno_ldexp(double, int), anno_frexp(double, int *);

/* As `snprintf` and `strtod` in the "C" locale. `form` is one conversion that Lua has checked. */
int anno_write_float(char *buffer, size_t size, const char *form, double number);
double anno_read_float(const char *text, char **end);

/* `buffer` has room for 21 bytes. */
static inline int anno_write_integer(char *buffer, lua_Integer number) {
  lua_Unsigned left = number < 0 ? 0u - (lua_Unsigned)number : (lua_Unsigned)number;
  int length = 1 + (number < 0);
  for (lua_Unsigned rest = left / 10; rest > 0; rest /= 10) length++;
  char *digit = buffer + length;
  *buffer = '-';
  *digit = '\0';
  do *--digit = (char)('0' + left % 10);
  while ((left /= 10) > 0);
  return length;
}

/* Stands for the address 0 in a text, since Lua shows a null pointer as "(null)". */
extern const char anno_no_address;
int anno_write_address(char *buffer, size_t size, const void *address);

#undef lua_number2str
#define lua_number2str(buffer, size, number) anno_write_float(buffer, size, LUA_NUMBER_FMT, number)
#undef lua_integer2str
#define lua_integer2str(buffer, size, number) anno_write_integer(buffer, number)
#undef lua_pointer2str
#define lua_pointer2str(buffer, size, address) anno_write_address(buffer, size, address)
#undef lua_str2number
#define lua_str2number(text, end) anno_read_float(text, end)
#undef lua_getlocaledecpoint
#define lua_getlocaledecpoint() '.'
/* Without this macro, Lua reads hexadecimal floats with portable code of its own. */
#undef lua_strx2number
#undef ldexp
#define ldexp(number, exponent) anno_ldexp(number, exponent)

#define luai_numpow(L, base, exponent) \
  ((exponent) == 2 ? (base) * (base) : (anno_bill(L, PRICE_OF_MATHS), anno_pow(base, exponent)))

/* `fmod` is exact, and takes a step for each bit of the quotient. */
static inline int anno_price_of_remainder(double dividend, double divisor) {
  return fabs(dividend) <= 0x1p32 * fabs(divisor) ? 4 : 256;
}
