//! What a word means.

use std::borrow::Cow;
use std::hash::{Hash, Hasher};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Dialect {
    Ron,
    Json,
}

impl Dialect {
    /// By the extension if that tells, and else JSON if it is valid as that.
    pub fn of(path: &str, text: &str) -> Self {
        let is_json = || serde_json::from_str::<serde::de::IgnoredAny>(text).is_ok();
        if path.ends_with(".json") || !path.ends_with(".ron") && is_json() { Self::Json } else { Self::Ron }
    }
}

#[derive(Clone, Debug)]
pub(crate) enum Scalar<'a> {
    Integer(i128),
    Float(f64),
    /// A string, a character, or a bare name such as an enum's variant.
    Text(Cow<'a, str>),
    Bool(bool),
    Null,
}

impl<'a> Scalar<'a> {
    /// `None` if it means nothing in that dialect.
    pub fn read(word: &'a str, dialect: Dialect) -> Option<Self> {
        Some(match word {
            "true" | "false" => Self::Bool(word == "true"),
            "None" | "null" => Self::Null,
            _ if word.ends_with(['"', '\'', '#']) => Self::Text(unquoted(word, dialect)?),
            _ if is_identifier(word) && !["inf", "NaN"].contains(&word) => Self::Text(word.into()),
            _ if let Ok(integer) = word.parse() => Self::Integer(integer),
            _ if word.starts_with("r#") && is_identifier(&word[2..]) => Self::Text(word[2..].into()),
            _ if let Ok(float) = word.parse() => Self::Float(float),
            // Such as `0xff`, `1_000` and `5u8`.
            _ => match ron::from_str(word).ok()? {
                ron::Value::Number(float @ (ron::Number::F32(_) | ron::Number::F64(_))) => {
                    Self::Float(float.into_f64())
                }
                ron::Value::Number(ron::Number::U64(integer)) => Self::Integer(integer.into()),
                ron::Value::Number(ron::Number::I64(integer)) => Self::Integer(integer.into()),
                ron::Value::Number(integer) => Self::Integer(integer.into_f64() as i128),
                _ => return None,
            },
        })
    }

    pub fn as_float(&self) -> Option<f64> {
        match *self {
            Self::Integer(integer) => Some(integer as f64),
            Self::Float(float) => Some(float),
            _ => None,
        }
    }

    pub fn in_json(&self) -> String {
        match self {
            Self::Integer(integer) => integer.to_string(),
            Self::Float(float) if float.is_finite() => format!("{float:?}"),
            Self::Text(text) => quoted(text, Dialect::Json),
            Self::Bool(bool) => bool.to_string(),
            Self::Float(_) | Self::Null => "null".to_owned(),
        }
    }
}

impl PartialEq for Scalar<'_> {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Integer(one), Self::Integer(other)) => one == other,
            (Self::Text(one), Self::Text(other)) => one == other,
            (Self::Bool(one), Self::Bool(other)) => one == other,
            (Self::Null, Self::Null) => true,
            _ => self.as_float().is_some() && self.as_float() == other.as_float(),
        }
    }
}

impl Hash for Scalar<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        match self {
            Self::Text(text) => text.hash(state),
            Self::Bool(bool) => bool.hash(state),
            // Adding 0 gives -0 the bits of 0.
            _ => self.as_float().map(|float| (float + 0.0).to_bits()).hash(state),
        }
    }
}

pub(crate) fn is_identifier(word: &str) -> bool {
    let is_start = |letter: char| letter.is_alphabetic() || letter == '_';
    word.starts_with(is_start) && word.chars().all(|letter| is_start(letter) || letter.is_ascii_digit())
}

fn unquoted(word: &str, dialect: Dialect) -> Option<Cow<'_, str>> {
    let plain = word.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')).filter(|text| !text.contains('\\'));
    Some(match (plain, dialect) {
        (Some(text), _) => text.into(),
        (None, Dialect::Json) => serde_json::from_str::<String>(word).ok()?.into(),
        (None, Dialect::Ron) if word.starts_with('\'') => ron::from_str::<char>(word).ok()?.to_string().into(),
        (None, Dialect::Ron) => ron::from_str::<String>(word).ok()?.into(),
    })
}

pub(crate) fn quoted(text: &str, dialect: Dialect) -> String {
    match dialect {
        Dialect::Json => serde_json::Value::from(text).to_string(),
        Dialect::Ron => ron::to_string(text).expect("any text is a string"),
    }
}

/// A key such as `(5, 4)` is called `(5,4)`.
pub(super) fn key_name(key: &str, dialect: Dialect) -> Cow<'_, str> {
    if key.ends_with(['"', '\'', '#']) {
        unquoted(key, dialect).unwrap_or(key.into())
    } else if key.ends_with([')', ']', '}']) {
        String::from_iter(key.split_whitespace()).into()
    } else {
        key.strip_prefix("r#").unwrap_or(key).into()
    }
}
