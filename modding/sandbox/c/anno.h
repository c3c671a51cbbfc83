/*
 * Turns stock Lua 5.4 into anno's Lua, without a change to its source.
 *
 * `lua.h` includes this header, which the build names in LUA_USER_H. Each of Lua's files has defined its own
 * name by then, such as `lvm_c`. So this header can include Lua's internal headers first, and then redefine
 * their macros for that file alone. Those macros are tied to one version of Lua.
 *
 *   numbers.h   arithmetic, and numbers as text, that are the same on every machine
 *   state.h     what each Lua state gains, and how work is counted
 *   tables.h    tables that keep their order; `tables.c` has the rest
 *   core.h      the macros of the interpreter, the collector and the C API
 *   objects.h   objects taken apart for a save, and put together again; `objects.c` and `coroutines.c` have the rest
 *   levels.c    the levels of a stack, as scripts count them
 *   keeping.c   how the collector keeps the objects of snapshots alive
 *   library.h   the macros of the standard library; `text.h` has those of `string`
 *
 * Some hooks wrap a static function of Lua's, whose definition and calls look alike to a macro. They are told
 * apart by the first token of the first argument, which is a type only in the definition:
 *
 *   #define f(first, second) F_##first, second))
 *   #define F_int            ((f)(int              gives   ((f)(int x, int y))
 *   #define F_x              (hook(x), (f)(x       gives   (hook(x), (f)(x, y))
 */
#ifndef ANNO_H
#define ANNO_H

#if LUA_VERSION_RELEASE_NUM != 50409
#error "these headers are written for Lua 5.4.9"
#endif

/* Lua takes every Windows compiler for C89, and then computes `math.log(x, 2)` in another way. */
#undef LUA_USE_C89

#if defined(lauxlib_c) || defined(lbaselib_c) || defined(lcorolib_c) || defined(lmathlib_c) || \
    defined(lstrlib_c) || defined(ltablib_c) || defined(lutf8lib_c)
#include "numbers.h"
#include "state.h"
#include "library.h"
/* The last two hold only constants, and come here from the middle of an internal header. */
#elif defined(LUA_CORE) && !defined(lctype_c) && !defined(lopcodes_c)
#include "numbers.h"
#include "state.h"
#include "tables.h"
#include "core.h"
#endif

#if defined(ltable_c)
#include "tables.c"
#elif defined(lstate_c)
#include "state.c"
#elif defined(lfunc_c)
#include "objects.c"
#elif defined(ldebug_c)
#include "levels.c"
#elif defined(lgc_c)
#include "keeping.c"
#endif

#endif
