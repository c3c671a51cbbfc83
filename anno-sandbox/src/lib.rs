//! A limited Lua state that gives the same results on every machine.
