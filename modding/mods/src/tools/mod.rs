//! What helps modders beside a load: definitions for their editor, their reference, and watching for changes.

pub(crate) mod editor;
mod globals;
#[cfg(feature = "tools")]
mod reference;
#[cfg(feature = "tools")]
pub(crate) mod watch;
