//! The multiplayer checksum backend of anno-reflect.
