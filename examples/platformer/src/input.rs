//! What the players give the game.

use anno::Reflect;

/// What a player can hold down.
#[derive(Reflect, Clone, Copy)]
#[anno(rename_all = "snake_case")]
pub(crate) enum Key {
    Left,
    Right,
    Jump,
    Throw,
}

impl Key {
    pub(crate) const ALL: [Self; 4] = [Self::Left, Self::Right, Self::Jump, Self::Throw];

    pub(crate) fn bit(self) -> Keys {
        1 << self as u8
    }

    pub(crate) fn is_in(self, keys: Keys) -> bool {
        keys & self.bit() != 0
    }
}

/// One player's input for a tick, with a bit for each key. It is all that peers send each other.
pub type Keys = u8;
