//! Reading the RON that people write.

pub(crate) mod tokens;

use foldhash::HashSet;
use ron::extensions::Extensions;
use serde::de::{Deserialize, DeserializeOwned};

/// The fields of a struct, as its `Deserialize` declares them.
pub(crate) use serde_aux::serde_introspection::serde_introspect as fields_of;

use self::tokens::{is_comment, tokens};
use super::text::{count_lines, decode_text};
use crate::common::lfs::refuse_pointer;
use crate::common::name::{nearest, normalize};
use crate::common::problem::Problem;
use crate::common::problem::code::ProblemCode;

pub(super) fn options() -> ron::Options {
    // The recursion limit keeps nested layers from overflowing a thread's stack.
    ron::Options::default().with_default_extension(Extensions::IMPLICIT_SOME).with_recursion_limit(128)
}

/// Whether `text` holds nothing but comments and white space.
pub(crate) fn is_blank(text: &str) -> bool {
    ron::Deserializer::from_str(text).is_ok_and(|mut parser| parser.end().is_ok())
}

/// Parses `text`, and adds a warning for each unknown field. Lines count from the text's start.
pub(crate) fn parse<'a, T: Deserialize<'a>>(
    text: &'a str,
    code: ProblemCode,
    known_fields: &[fn() -> &'static [&'static str]],
    warnings: &mut Vec<Problem>,
) -> Result<T, Box<Problem>> {
    /// Enough to show a slip; each one costs a search of the text.
    const MOST_WARNINGS: usize = 32;
    refuse_pointer(text.as_bytes(), code)?;
    let mut parser =
        ron::Deserializer::from_str_with_options(text, &options()).map_err(|error| to_problem(error, text, code))?;
    let mut unknown = Vec::new();
    let parsed = serde_ignored::deserialize(&mut parser, |path| {
        if let serde_ignored::Path::Map { key, .. } = path
            && unknown.len() < MOST_WARNINGS
        {
            unknown.push(key);
        }
    });
    let parsed = parsed.and_then(|value| parser.end().map(|()| value));
    for field in unknown {
        let known = known_fields.iter().flat_map(|fields| fields()).copied().filter(|known| *known != field);
        let warning = Problem::new(ProblemCode::UnknownField, format!("unknown field `{field}`"));
        warnings.push(warning.suggesting(nearest(&field, known)).at_line(line_of_field(text, &field)));
    }
    parsed.map_err(|error| to_problem(parser.span_error(error), text, code))
}

/// Parses a whole file in which every field is optional.
pub(crate) fn parse_file<T: DeserializeOwned + Default>(
    bytes: &[u8],
    code: ProblemCode,
    known_fields: &[fn() -> &'static [&'static str]],
    warnings: &mut Vec<Problem>,
) -> Result<T, Box<Problem>> {
    let (text, warning) = decode_text(bytes);
    warnings.extend(warning);
    if is_blank(&text) { Ok(T::default()) } else { parse(&text, code, known_fields, warnings) }
}

/// What parses in the game's settings, but can hardly be meant.
pub(crate) fn warn_of_slips(bytes: &[u8]) -> impl Iterator<Item = Problem> + use<> {
    let (text, _) = decode_text(bytes);
    [warn_of_escape(&text), warn_of_repeated_key(&text)].into_iter().flatten()
}

/// For a file whose strings are all names and paths: there `"units\tank"` holds a tab that nobody meant.
fn warn_of_escape(text: &str) -> Option<Problem> {
    let (at, escape) = tokens(text).filter(|token| text[token.clone()].starts_with('"')).find_map(|token| {
        let string = text[token.clone()].replace(r"\\", "/");
        Some((token.start, [r"\t", r"\n", r"\r", r"\0"].into_iter().find(|escape| string.contains(escape))?))
    })?;
    let warning = Problem::new(ProblemCode::NameInvalid, format!("`{escape}` is read as a control character"));
    Some(warning.with_hint("write `/` between folders").at_line(1 + count_lines(&text[..at])))
}

/// For the first key that stands twice in a map, where the parser would keep only the later one.
pub(crate) fn warn_of_repeated_key(text: &str) -> Option<Problem> {
    if !text.contains('{') {
        return None;
    }
    // For each open bracket that is a map's: its keys, and whether they are names, which have no letter case.
    let mut open: Vec<Option<(HashSet<String>, bool)>> = Vec::new();
    let mut earlier = [""; 2];
    for range in tokens(text).filter(|range| !is_comment(&text[range.clone()])) {
        let token = &text[range.clone()];
        match (token, open.last_mut()) {
            ("{", _) => open.push(Some((HashSet::default(), earlier[0] == "clips"))),
            ("(" | "[", _) => open.push(None),
            (")" | "]" | "}", _) => _ = open.pop(),
            // Only a key of one token.
            (":", Some(Some((keys, are_names)))) if matches!(earlier[0], "{" | ",") => {
                let key = earlier[1];
                if !keys.insert(if *are_names { normalize(key).into_owned() } else { key.to_owned() }) {
                    let message = format!("the key {key} is given twice, and only one of them counts");
                    let warning = Problem::new(ProblemCode::NameDuplicate, message);
                    return Some(warning.at_line(1 + count_lines(&text[..range.start])));
                }
            }
            _ => {}
        }
        earlier = [earlier[1], token];
    }
    None
}

fn to_problem(error: ron::error::SpannedError, text: &str, code: ProblemCode) -> Box<Problem> {
    let mut problem = Problem::new(code, error.code.to_string());
    if let ron::Error::NoSuchEnumVariant { expected, found, .. } = &error.code {
        problem = problem.suggesting(nearest(found, expected.iter().copied()));
    }
    // A span runs from the previous token, which may be on an earlier line.
    let (start, end) = (error.span.start, error.span.end);
    let position = if start.line == end.line { start } else { end };
    problem.line = Some(position.line as u32);
    let line = text.lines().nth(position.line.saturating_sub(1)).unwrap_or_default();
    let gap = line.chars().skip(position.col.saturating_sub(1)).take_while(|c| c.is_whitespace()).count();
    // Our own checks come after a value has been read, when the parser stands behind it.
    let before = line.chars().take(end.col.saturating_sub(1)).collect::<String>();
    let word = before.chars().rev().take_while(|c| c.is_alphanumeric() || "_.-".contains(*c)).count();
    let read = if start == end && matches!(error.code, ron::Error::Message(_)) { word } else { 0 };
    problem.column = Some(((position.col + gap).min(end.col) - read) as u32);
    Box::new(match likely_cause(&error.code, text, position.line) {
        Some((cause, remedy)) => Problem { message: cause.to_owned(), ..problem.with_hint(remedy) },
        None => problem,
    })
}

/// What editors do to a file, where that explains an error on `line` better than the parser does.
fn likely_cause(error: &ron::Error, text: &str, line: usize) -> Option<(&'static str, &'static str)> {
    // A closing quote that is curly leaves its string open, so the parser stops on a later line.
    let is_curly_quoted = |line: &str| {
        let code = line.split_once("//").map_or(line, |(code, _)| code);
        let outside_quotes = code.split('"').step_by(2).chain(code.rsplit('"').next());
        outside_quotes.into_iter().any(|part| part.contains(['“', '”', '„', '‟', '‘', '’', '«', '»', '＂']))
    };
    let own_line = text.lines().nth(line.saturating_sub(1)).unwrap_or_default();
    if text.starts_with(r"{\rtf") {
        Some(("the file is rich text, and not plain text", "save it as plain text"))
    } else if text.contains('\0') {
        Some(("the file is not UTF-8 text", "save it as UTF-8"))
    } else if text.lines().take(line).any(is_curly_quoted) {
        Some((
            "it has curly quotes, as a word processor writes them",
            r#"type straight quotes ("), in a plain text editor"#,
        ))
    } else if own_line.split('"').step_by(2).any(|code| code.contains(['\u{a0}', '\u{200b}', '\u{3000}'])) {
        Some(("it has an unusual space, as text from a web page does", "type the line again"))
    } else if matches!(error, ron::Error::InvalidEscape(_)) {
        Some(("it has a `\\` in quotes", "write `/` between folders, and `\\\\` for a backslash"))
    } else {
        likely_slip(error, own_line)
    }
}

/// What people type on a `line` out of habit.
fn likely_slip(error: &ron::Error, line: &str) -> Option<(&'static str, &'static str)> {
    let unquoted: String = line.split('"').step_by(2).collect::<Vec<_>>().join("\"");
    let code = unquoted.split("//").next().unwrap_or_default();
    // RON itself has `#` only in `#![enable(..)]`, and around raw strings.
    let is_stray = |&(at, _): &(usize, &str)| {
        !code[at + 1..].starts_with("![") && !code[..at].trim_end_matches('#').ends_with(['r', '"'])
    };
    if let Some((at, _)) = code.match_indices('#').find(is_stray) {
        let digits = code[at + 1..].bytes().take_while(u8::is_ascii_hexdigit).count();
        return Some(match digits {
            6 | 8 => ("it has a colour without quotes", r##"write it as "#ff0000", with the quotes"##),
            _ => ("it has a comment that starts with `#`", "start a comment with `//`"),
        });
    }
    let has_decimal_comma = |(at, _): (usize, &str)| {
        let (before, after) = (&code[..at], &code[at + 1..]);
        let lead = before.trim_end_matches(|c: char| c.is_ascii_digit());
        let is_between_digits = lead.len() < before.len() && after.starts_with(|c: char| c.is_ascii_digit());
        // Elsewhere the comma may part two numbers of a list.
        let lead = lead.trim_end_matches(['-', ' ', '\t']);
        let is_in_a_variant = lead.strip_suffix('(').is_some_and(|name| name.ends_with(char::is_alphabetic));
        // As in `(0,5, 2)`, where the commas that part numbers have a space after them.
        let is_in_a_pair = after.trim_start_matches(|c: char| c.is_ascii_digit()).starts_with(", ")
            || lead.ends_with(',') && before[lead.len()..].starts_with(' ');
        let has_too_many = *error == ron::Error::ExpectedStructLikeEnd;
        let is_one_value = lead.ends_with(':') || has_too_many && (is_in_a_variant || is_in_a_pair);
        let is_key = after.trim_start_matches(|c: char| c.is_ascii_digit()).starts_with(':');
        is_between_digits && is_one_value && !is_key
    };
    let comma = ("it has a number with a decimal comma", "write a point, as in `12.5`");
    // What follows the comma has been taken for a field's name.
    let is_digits = |name: &str| name.bytes().all(|byte| byte.is_ascii_digit());
    let has_stray_digits = matches!(error, ron::Error::SuggestRawIdentifier(name) if is_digits(name));
    (has_stray_digits || code.match_indices(',').any(has_decimal_comma)).then_some(comma)
}

pub(super) fn line_of_field(text: &str, field: &str) -> u32 {
    let is_field = |&(at, _): &(usize, &str)| {
        !text[..at].ends_with(|c: char| c.is_alphanumeric() || c == '_')
            && text[at + field.len()..].trim_start().starts_with(':')
    };
    let at = text.match_indices(field).find(is_field).map_or(0, |(at, _)| at);
    1 + count_lines(&text[..at])
}
