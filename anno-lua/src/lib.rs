//! The Lua backend of anno-reflect.
