//! A manifest's values in any spelling whose meaning is plain, since an error would cost the whole mod.
//!
//! Each is taken as it was typed: as a number, `1.10` would be 1.1.

use std::borrow::Cow;
use std::collections::BTreeMap;

use ron::value::{RawValue, Value};
use serde::de::{Deserialize, DeserializeOwned, Deserializer, Error};

use crate::format::ron::options;
use crate::format::version::{self, Requirement};

type AsTyped = Box<RawValue>;

/// `None` if it is `None`.
fn raw<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<AsTyped>, D::Error> {
    Option::<AsTyped>::deserialize(deserializer)
}

/// A string, or a number or a word without its quotes.
fn text(raw: &RawValue) -> Option<String> {
    let typed = raw.trim().get_ron();
    let is_bare = !typed.starts_with(['[', '(', '{']) && !typed.contains('"');
    options().from_str(typed).ok().or_else(|| is_bare.then(|| typed.trim_matches('\'').to_owned()))
}

/// What stands between any kind of brackets, as if it stood between these.
fn between<T: DeserializeOwned>(raw: &RawValue, [open, close]: [char; 2]) -> Option<T> {
    let inside = raw.trim().get_ron().strip_prefix(['[', '(', '{'])?.strip_suffix([']', ')', '}'])?;
    options().from_str(&format!("{open}{inside}{close}")).ok()
}

/// A list, or one entry alone.
fn entries(raw: &RawValue) -> Option<Vec<String>> {
    let listed = || between::<Vec<AsTyped>>(raw, ['[', ']'])?.iter().map(|entry| text(entry)).collect();
    text(raw).map(|one| Vec::from_iter(Some(one).filter(|one| !one.is_empty()))).or_else(listed)
}

fn pairs(raw: &RawValue) -> Option<Vec<(String, String)>> {
    let pairs: BTreeMap<AsTyped, AsTyped> = between(raw, ['{', '}'])?;
    pairs.iter().map(|(key, value)| text(key).zip(text(value))).collect()
}

pub(crate) fn optional_text<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<String>, D::Error> {
    raw(deserializer)?.map(|raw| text(&raw).ok_or_else(|| D::Error::custom("expected text in quotes"))).transpose()
}

pub(crate) fn list<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<String>, D::Error> {
    let Some(raw) = raw(deserializer)? else { return Ok(Vec::new()) };
    // Written like `requires`, it still names the same mods.
    let keys = || Some(pairs(&raw)?.into_iter().map(|(key, _)| key).collect());
    entries(&raw).or_else(keys).ok_or_else(|| D::Error::custom(r#"expected a list such as ["a", "b"]"#))
}

/// Names, each with one entry or a list. Anything else is taken as a name with no entries, which the caller warns of.
pub(crate) fn lists_by_name<'de, D: Deserializer<'de>>(
    deserializer: D,
) -> Result<BTreeMap<String, Vec<String>>, D::Error> {
    let Some(raw) = raw(deserializer)? else { return Ok(BTreeMap::new()) };
    let read = || -> Option<BTreeMap<_, _>> {
        let pairs: BTreeMap<AsTyped, AsTyped> = between(&raw, ['{', '}'])?;
        pairs.iter().map(|(name, list)| Some((text(name)?, entries(list).unwrap_or_default()))).collect()
    };
    Ok(read().unwrap_or_else(|| [(raw.trim().get_ron().to_owned(), Vec::new())].into()))
}

pub(super) fn lines<'de, D: Deserializer<'de>>(deserializer: D) -> Result<String, D::Error> {
    Ok(list(deserializer)?.join("\n"))
}

pub(super) fn requirements<'de, D: Deserializer<'de>>(
    deserializer: D,
) -> Result<BTreeMap<String, Requirement>, D::Error> {
    let Some(raw) = raw(deserializer)? else { return Ok(BTreeMap::new()) };
    // An id may hold spaces and digits, so only an operator or a dot marks a version.
    let split = |entry: String| {
        let last_word =
            entry.rfind(' ').filter(|&at| entry[at..].contains('.') && version::parse(&entry[at..]).is_some());
        let start = entry.find(['<', '>', '=', '^', '~', '@', ':']).or(last_word);
        let (id, wanted) = entry.split_at(start.unwrap_or(entry.len()));
        (id.to_owned(), wanted.trim_start_matches(['@', ':']).to_owned())
    };
    let written = pairs(&raw).or_else(|| Some(entries(&raw)?.into_iter().map(split).collect()));
    let written =
        written.ok_or_else(|| D::Error::custom(r#"expected mods and versions, such as {"winter": "1.1"}"#))?;
    written.into_iter().map(|(id, wanted)| Ok((id, wanted.parse().map_err(D::Error::custom)?))).collect()
}

pub(super) fn scale<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<f32>, D::Error> {
    let scale = match Option::<Value>::deserialize(deserializer)? {
        None => return Ok(None),
        Some(Value::Number(number)) => Some(number.into_f64() as f32),
        Some(Value::String(text)) => text.trim_matches(['x', '×', ' ']).parse().ok(),
        Some(_) => None,
    };
    let scale = scale.filter(|scale| scale.is_normal() && *scale > 0.0);
    scale.map(Some).ok_or_else(|| D::Error::custom("`scale` must be a finite number above 0, such as 2"))
}

/// A folder that is only listed gives its names no prefix.
pub(super) fn folders<'de, D: Deserializer<'de>>(
    deserializer: D,
) -> Result<Option<BTreeMap<String, String>>, D::Error> {
    let Some(raw) = raw(deserializer)? else { return Ok(None) };
    let listed = || Some(entries(&raw)?.into_iter().map(|folder| (folder, String::new())).collect());
    let folders = pairs(&raw).or_else(listed).map(BTreeMap::from_iter);
    folders.map(Some).ok_or_else(|| D::Error::custom(r#"expected folders and prefixes, such as {"textures": ""}"#))
}

/// `version: 1.2.3` is no RON at all, so it is put in quotes first.
pub(super) fn with_version_quoted(text: &str) -> Cow<'_, str> {
    let bare_value = |(at, field): (usize, &str)| {
        let before = text[..at].trim_end_matches([' ', '\t']);
        let value = text[at + field.len()..].trim_start().strip_prefix(':')?.trim_start();
        let length = value.find(|c: char| !c.is_ascii_alphanumeric() && !".-+".contains(c))?;
        let is_version = value.trim_start_matches(['v', 'V']).starts_with(|c: char| c.is_ascii_digit());
        (before.ends_with(['(', ',', '\n']) && is_version).then(|| (text.len() - value.len(), length))
    };
    // In a file that parses, those words are part of a string or a comment, or a number that needs no quotes.
    let is_ron = || RawValue::from_ron(text).is_ok();
    match text.match_indices("version").take(16).find_map(bare_value).filter(|_| !is_ron()) {
        Some((start, length)) => {
            format!("{}\"{}\"{}", &text[..start], &text[start..start + length], &text[start + length..]).into()
        }
        None => text.into(),
    }
}
