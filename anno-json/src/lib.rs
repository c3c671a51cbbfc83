//! The JSON backend of anno-reflect.
