//! Giving Bevy another value for a field that stays the game's.

/// The game's own value, and the one in its place until the frame has been drawn.
#[derive(Clone)]
pub(super) struct Loan<T>(Option<(T, T)>);

impl<T> Default for Loan<T> {
    fn default() -> Self {
        Self(None)
    }
}

impl<T: Clone + PartialEq> Loan<T> {
    pub fn write(&mut self, field: &mut T, value: T) {
        self.restore(field);
        if *field != value {
            self.0 = Some((std::mem::replace(field, value.clone()), value));
        }
    }

    /// Puts the game's value back, unless the game has set another since.
    pub fn restore(&mut self, field: &mut T) {
        if let Some((own, written)) = self.0.take()
            && *field == written
        {
            *field = own;
        }
    }

    /// The game's value, whether or not it has been put back.
    #[cfg(feature = "picking")]
    pub fn own<'a>(&'a self, field: &'a T) -> &'a T {
        self.0.as_ref().map_or(field, |(own, _)| own)
    }
}
