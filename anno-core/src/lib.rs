//! The trait, shapes, reading rules and references of anno-reflect.
