//! Giving a RON struct's fields new values, while its comments and its other fields stay as they were typed.

use std::ops::Range;

use foldhash::HashMap;

use crate::format::ron::tokens::{is_comment, tokens};

use crate::common::name::normalize;

/// `text` with these names and values. `None` if it is no struct.
pub(super) fn with_fields(text: &str, fields: &[(&str, String)]) -> Option<String> {
    let line_end = if text.contains("\r\n") { "\r\n" } else { "\n" };
    let mut text = text.replace("\r\n", "\n");
    if tokens(&text).all(|token| is_comment(&text[token])) {
        let gap = if text.is_empty() || text.ends_with('\n') { "" } else { "\n" };
        text = format!("{text}{gap}(\n)\n");
    }
    for (name, value) in fields {
        let ranges = FieldRanges::of(&text)?;
        let value = value.replace('\n', "\n    ");
        match ranges.values.get(name).cloned() {
            Some(old) => text.replace_range(old.clone(), &with_comments(&value, &text[old])),
            None => {
                let (last, end) = (ranges.last, ranges.end);
                let gap = if text[..end].ends_with('\n') { "" } else { "\n" };
                text.insert_str(end, &format!("{gap}    {name}: {value},\n"));
                if !text[..last].ends_with([',', '(']) {
                    text.insert(last, ',');
                }
            }
        }
    }
    Some(text.replace('\n', line_end))
}

/// Where the parts of the outermost struct are.
struct FieldRanges<'a> {
    values: HashMap<&'a str, Range<usize>>,
    /// The end of the last token before its closing bracket.
    last: usize,
    /// Its closing bracket.
    end: usize,
}

impl<'a> FieldRanges<'a> {
    fn of(text: &'a str) -> Option<Self> {
        let (mut values, mut depth, mut last) = (HashMap::default(), 0_usize, 0..0);
        let (mut name, mut is_in_struct) = (None, false);
        for token in tokens(text).filter(|token| !is_comment(&text[token.clone()])) {
            let is_field_level = is_in_struct && depth == 1;
            match &text[token.clone()] {
                ")" if is_field_level => return Some(Self { values, last: last.end, end: token.start }),
                "," if is_field_level => name = None,
                ":" if is_field_level && name.is_none() => name = Some(&text[last]),
                other => {
                    is_in_struct |= depth == 0 && other == "(";
                    depth += usize::from(matches!(other, "(" | "[" | "{"));
                    depth = depth.checked_sub(usize::from(matches!(other, ")" | "]" | "}")))?;
                    if let Some(name) = name {
                        values.entry(name).or_insert(token.clone()).end = token.end;
                    }
                }
            }
            last = token;
        }
        None
    }
}

/// `new`, with each comment of `old` at the entry that it stood beside or above, or else at the end.
/// One whose entry is gone names it, so that it is not read as being about another.
fn with_comments(new: &str, old: &str) -> String {
    let mut comments: Vec<(Option<&str>, bool, &str)> = Vec::new();
    let (mut first_on_line, mut last_end, mut unplaced) = (None, 0, 0);
    for token in tokens(old) {
        if old[last_end..token.start].contains('\n') {
            first_on_line = None;
        }
        last_end = token.end;
        let token = &old[token];
        if is_comment(token) {
            comments.push((first_on_line, first_on_line.is_some(), token));
        } else if token.starts_with('"') {
            first_on_line.get_or_insert(token);
            comments[unplaced..].iter_mut().for_each(|(entry, ..)| _ = entry.get_or_insert(token));
            unplaced = comments.len();
        }
    }
    if comments.is_empty() {
        return new.to_owned();
    }
    let mut by_entry: HashMap<_, Vec<usize>> = HashMap::default();
    for (number, (entry, ..)) in comments.iter().enumerate() {
        by_entry.entry(entry.map(normalize)).or_default().push(number);
    }
    let (inside, bracket) = new.split_at(new.len() - 1);
    let mut text = String::new();
    for line in inside.trim_end().lines() {
        let entry = tokens(line).next().map(|token| normalize(&line[token]));
        let own = by_entry.remove(&entry).unwrap_or_default();
        let (beside, above): (Vec<_>, Vec<_>) = own.into_iter().partition(|&number| comments[number].1);
        above.iter().for_each(|&number| text.extend(["        ", comments[number].2, "\n"]));
        text.push_str(line);
        for number in beside {
            // A comment that runs to the line's end would swallow the next.
            let gap = if text.ends_with(line) { " " } else { "\n        " };
            text.extend([gap, comments[number].2]);
        }
        text.push('\n');
    }
    let mut others: Vec<_> = by_entry.into_values().flatten().collect();
    others.sort_unstable();
    for number in others {
        let (entry, _, comment) = comments[number];
        let (opening, words) = comment.split_at(2);
        match entry {
            Some(entry) if !words.trim_start().starts_with('"') => {
                text.extend(["        ", opening, " ", entry, ":", words, "\n"])
            }
            _ => text.extend(["        ", comment, "\n"]),
        }
    }
    format!("{text}    {bracket}")
}
