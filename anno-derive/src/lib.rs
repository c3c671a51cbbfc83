//! The Reflect derive macro of anno-reflect.
