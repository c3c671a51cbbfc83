//! Reflection for game data.
