//! A hash of what RON says, however it is spelled.
//!
//! `ron::Value` won't do, since it drops the names of an enum's variants.

use serde::Serialize;

use crate::common::digest::{Digest, Digester};

#[derive(Serialize)]
enum Token<'a> {
    Word(&'a str),
    Colon,
    Integer(i64),
    Float(u64),
    Text(String),
    Group(char, Digest),
}

/// The tokens between each two commas of one pair of brackets.
type Items<'a> = Vec<Vec<Token<'a>>>;

/// Comments, spacing, line endings, the order of a struct's fields and the spelling of numbers and strings don't count.
/// `3` and `3.0` differ, as only one of them reads as an integer.
pub(super) fn hash_value(ron: &str) -> Digest {
    let ron = ron.replace("\r\n", "\n");
    let mut digester = Digester::default();
    let (mut outer, mut items): (Vec<Items>, Items) = (Vec::new(), vec![Vec::new()]);
    let mut rest = skip_blanks(&ron);
    while let Some(first) = rest.chars().next() {
        let (spelling, after) = rest.split_at(token_length(rest));
        rest = skip_blanks(after);
        let token = match first {
            '(' | '[' | '{' => {
                outer.push(std::mem::replace(&mut items, vec![Vec::new()]));
                continue;
            }
            ',' => {
                items.push(Vec::new());
                continue;
            }
            ')' | ']' | '}' => {
                let inner = std::mem::replace(&mut items, outer.pop().unwrap_or_default());
                Token::Group(first, hash_items(inner, first == ')', &mut digester))
            }
            ':' => Token::Colon,
            _ => literal(spelling).unwrap_or(Token::Word(spelling)),
        };
        if let Some(item) = items.last_mut() {
            item.push(token);
        }
    }
    hash_items(items, false, &mut digester)
}

/// A map's entries keep their order, since a game may read them into a map that does.
fn hash_items(mut items: Items, may_be_struct: bool, digester: &mut Digester) -> Digest {
    items.retain(|item| !item.is_empty());
    if may_be_struct {
        items.sort_by_key(|item| match item[..] {
            [Token::Word(field), Token::Colon, ..] => Some(field),
            _ => None,
        });
    }
    digester.of(&items)
}

fn literal(spelling: &str) -> Option<Token<'_>> {
    if spelling.ends_with(['"', '#']) {
        return ron::from_str(spelling).ok().map(Token::Text);
    }
    if !spelling.starts_with(|first: char| first.is_ascii_digit() || "+-.".contains(first)) {
        return None;
    }
    if let Ok(integer) = ron::from_str(spelling) {
        return Some(Token::Integer(integer));
    }
    // A larger integer would lose digits as a float.
    let is_float = spelling.contains(['.', 'e', 'E']);
    if is_float { ron::from_str(spelling).ok().map(|number: f64| Token::Float(number.to_bits())) } else { None }
}

fn skip_blanks(mut text: &str) -> &str {
    loop {
        text = text.trim_start();
        if text.starts_with("//") {
            text = text.split_once('\n').map_or("", |(_, rest)| rest);
        } else if text.starts_with("/*") {
            text = &text[comment_length(text.as_bytes())..];
        } else {
            return text;
        }
    }
}

/// Comments nest.
fn comment_length(text: &[u8]) -> usize {
    let (mut depth, mut at) = (1, 2);
    while depth > 0 && at < text.len() {
        match text[at..] {
            [b'/', b'*', ..] => (depth, at) = (depth + 1, at + 2),
            [b'*', b'/', ..] => (depth, at) = (depth - 1, at + 2),
            _ => at += 1,
        }
    }
    at
}

/// Of the token that `text` starts with: at least one character.
fn token_length(text: &str) -> usize {
    let word = text.find(|c: char| c.is_whitespace() || "()[]{},:/\"'".contains(c)).unwrap_or(text.len());
    let (prefix, rest) = text.split_at(word);
    let Some(next) = rest.chars().next() else { return word };
    if next != '"' && next != '\'' {
        return if word > 0 { word } else { next.len_utf8() };
    }
    let quoted = &rest[1..];
    let length = match prefix.trim_start_matches('b').strip_prefix('r') {
        Some(hashes) => quoted.find(&format!("\"{hashes}")).map(|end| end + 1 + hashes.len()),
        None => length_through(quoted, next),
    };
    word + 1 + length.unwrap_or(quoted.len())
}

/// Up to and with the first `quote` that isn't escaped.
fn length_through(text: &str, quote: char) -> Option<usize> {
    let mut characters = text.char_indices();
    while let Some((at, character)) = characters.next() {
        if character == quote {
            return Some(at + 1);
        }
        if character == '\\' {
            characters.next();
        }
    }
    None
}
