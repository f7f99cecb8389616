//! The texture budget of a build: the game's or the device's, and less once the device has refused.

/// It passes from each build to those that work on the same catalog.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Budget {
    /// There is no device, and the game has set none.
    Unlimited,
    OfGame(u64),
    /// An estimate, which must not fail a game whose own art is larger.
    OfDevice(u64),
    AfterRefusal(u64),
}

impl Budget {
    pub fn new(of_game: Option<u64>, of_device: Option<u64>) -> Self {
        of_game.map(Self::OfGame).or(of_device.map(Self::OfDevice)).unwrap_or(Self::Unlimited)
    }

    pub fn bytes(self) -> Option<u64> {
        match self {
            Self::Unlimited => None,
            Self::OfGame(bytes) | Self::OfDevice(bytes) | Self::AfterRefusal(bytes) => Some(bytes),
        }
    }

    /// After the device has refused pages of `bytes`.
    pub fn after_refusal_of(bytes: u64) -> Self {
        Self::AfterRefusal(bytes / 3 * 2)
    }
}
