//! The bounds of the numbers that people write.

/// What a number may be. The bounds keep every sum and product of a few of them finite.
#[derive(Clone, Copy)]
pub(crate) enum Range {
    Positive,
    NotNegative,
    Any,
}

impl Range {
    pub fn check(self, field: &str, numbers: impl IntoIterator<Item = f32>) -> Result<(), String> {
        let (least, words) = match self {
            Self::Positive => (1e-4, "above 0"),
            Self::NotNegative => (0.0, "from 0"),
            Self::Any => (-1e9, "from -1e9"),
        };
        match numbers.into_iter().find(|number| !(least..=1e9).contains(number)) {
            Some(wrong) => Err(format!("`{field}` is {wrong}, but must be a finite number {words} and up to 1e9")),
            None => Ok(()),
        }
    }
}
