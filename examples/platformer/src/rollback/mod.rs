//! Two players through ggrs, which guesses the other's input and goes back when it has guessed wrong.

mod loopback;
mod sessions;
mod tally;
mod timeline;

pub use sessions::{over_udp, sync_test};
pub use tally::Undone;
