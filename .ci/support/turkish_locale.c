/*
 * A Rust program stays in the "C" locale until some library, such as winit, calls `setlocale`. Preloaded, this does
 * the same. It ends the program unless the C library then has Turkish letters and a decimal comma.
 */
#include <ctype.h>
#include <locale.h>
#include <stdio.h>
#include <stdlib.h>

__attribute__((constructor)) static void take_locale_from_environment(void) {
  if (setlocale(LC_ALL, "") && toupper('i') != 'I' && *localeconv()->decimal_point == ',') return;
  fputs("the Turkish locale is not in force\n", stderr);
  exit(1);
}
