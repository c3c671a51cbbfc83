//! The game without its window.

mod commands;
mod editing;
mod rollback;
