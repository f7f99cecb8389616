//! A hash of what RON says, however it is spelled.
//!
//! `ron::Value` won't do, since it drops the names of an enum's variants.

use std::ops::Range;

use serde::Serialize;

use crate::common::digest::{Digest, Digester};
use crate::format::ron::tokens::{is_comment, tokens};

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
    for spelling in spellings(&ron) {
        let Some(first) = spelling.chars().next() else { continue };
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

/// The tokens without the comments, with the pieces of a literal such as `-1.5e3` or `b"x"` joined.
fn spellings(ron: &str) -> impl Iterator<Item = &str> {
    let is_punctuation =
        |token: &Range<usize>| ron[token.clone()].starts_with(['(', ')', '[', ']', '{', '}', ',', ':']);
    let mut tokens = tokens(ron).filter(|token| !is_comment(&ron[token.clone()])).peekable();
    std::iter::from_fn(move || {
        let mut whole = tokens.next()?;
        while !is_punctuation(&whole)
            && let Some(piece) = tokens.next_if(|next| next.start == whole.end && !is_punctuation(next))
        {
            whole.end = piece.end;
        }
        Some(&ron[whole])
    })
}
