//! Reading a file of definitions, so that a wrong value costs only its own.

use std::fmt;
use std::ops::ControlFlow;
use std::sync::Arc;

use ::ron::value::RawValue;
use serde::de::{Deserialize, Deserializer, MapAccess, Visitor};

use super::frame_list::frames_in_ranges;
use super::validate::Position;
use super::weight::Weight;
use super::{Definition, Grid, NineSlice, doubts, template, validate};
use crate::common::layer_id::LayerId;
use crate::common::name::{Name, normalize};
use crate::common::problem::Problem;
use crate::common::problem::code::ProblemCode;
use crate::format::ron::{self, fields_of};
use crate::format::text::{Lines, count_lines, decode_text};

/// In bytes. Templates and messages copy names many times over.
pub(crate) const LONGEST_NAME: usize = 1024;

/// A checked definition, with normalized names, and where it is from.
#[derive(Clone)]
pub(crate) struct Located {
    pub key: Name,
    pub definition: Definition,
    pub weight: Weight,
    pub layer: LayerId,
    /// The file and line. `None` for the game's code.
    pub place: Option<(Arc<str>, u32)>,
}

impl Located {
    pub fn new(
        key: &str,
        mut definition: Definition,
        layer: LayerId,
        place: Option<(Arc<str>, u32)>,
    ) -> Result<Self, Box<Problem>> {
        let key = normalize(key);
        definition.rewrite_references(&|name| normalize(name).into_owned());
        let clips = std::mem::take(&mut definition.clips);
        definition.clips = clips.into_iter().map(|(name, clip)| (normalize(&name).into_owned(), clip)).collect();
        let named = if key.is_empty() || key.contains(':') {
            Err("a name is not empty, and holds no `:`".to_owned())
        } else {
            Ok(())
        };
        named
            .and_then(|()| check_spelling(&key))
            .and_then(|()| {
                definition.all_references().iter().try_for_each(|reference| check_spelling(reference.text()))
            })
            .and_then(|()| definition.clips.keys().try_for_each(|name| check_spelling(name)))
            .and_then(|()| validate::check(&definition, Position::Top))
            .and_then(|()| template::validate(&key, &definition))
            .map_err(|fault| Problem::new(ProblemCode::DefinitionInvalid, fault).for_sprite(&key))?;
        Ok(Self { key: key.into(), weight: Weight::of(&definition), definition, layer, place })
    }
}

fn check_spelling(name: &str) -> Result<(), String> {
    if name.len() > LONGEST_NAME {
        Err(format!("a name of {} bytes is past the limit of {LONGEST_NAME}", name.len()))
    } else if name.contains(char::REPLACEMENT_CHARACTER) {
        Err(format!("`{name}` is not valid UTF-8: save the file as UTF-8"))
    } else if let Some(control) = name.chars().find(|c| ['\t', '\n', '\r', '\0'].contains(c)) {
        let escape = control.escape_debug().to_string();
        let written = name.replace(control, &escape);
        Err(format!("in `{written}`, `{escape}` is read as a control character: write `/` between folders"))
    } else {
        Ok(())
    }
}

/// Parses one file, and hands `take` each definition, and each problem, which names no mod or file
/// yet. It stops when `take` says so.
pub(crate) fn parse(
    bytes: &[u8],
    layer: LayerId,
    path: &str,
    mut take: impl FnMut(Result<Located, Problem>) -> ControlFlow<()>,
) -> ControlFlow<()> {
    /// In one definition. An overlay takes a hundred times the memory of its text, so they are
    /// counted before they are parsed.
    const MOST_BRACKETS: usize = 1 << 16;
    /// Likewise the frames that its ranges stand for.
    const MOST_FRAMES: usize = 1 << 20;
    let (text, warning) = decode_text(bytes);
    warning.into_iter().try_for_each(|warning| take(Err(warning)))?;
    if ron::is_blank(&text) {
        return ControlFlow::Continue(());
    }
    let entries = match ron::parse(&text, ProblemCode::DefinitionsUnreadable, &[], &mut Vec::new()) {
        Ok(Entries(entries)) => entries,
        Err(problem) => return take(Err(*problem)),
    };
    let path: Arc<str> = path.into();
    let mut lines = Lines::new(&text);
    for (key, raw) in entries {
        let value = raw.get_ron().trim_start();
        let line = lines.of(value);

        let mut found = Vec::new();
        let parsed = if value.matches('(').count() > MOST_BRACKETS {
            let message = format!("one definition is past the limit of {MOST_BRACKETS} pairs of brackets");
            Err(Problem::new(ProblemCode::LimitExceeded, message).into())
        } else if frames_in_ranges(value) > MOST_FRAMES {
            let message = format!("the ranges of one definition are past the limit of {MOST_FRAMES} frames");
            Err(Problem::new(ProblemCode::LimitExceeded, message).into())
        } else {
            parse_sound_clips(value, &mut found)
        };
        match parsed.and_then(|definition| Located::new(&key, definition, layer, Some((path.clone(), line)))) {
            Ok(located) => {
                found.extend(ron::warn_of_repeated_key(value));
                found.extend(doubts::of(&located.key, &located.definition));
                take(Ok(located))?;
            }
            Err(problem) => found.push(*problem),
        }
        let name = &key[..key.floor_char_boundary(LONGEST_NAME)];
        for mut problem in found {
            // The value starts in the middle of a line, so columns are right only below that.
            problem.column = problem.column.filter(|_| problem.line > Some(1));
            problem.line = Some(line + problem.line.unwrap_or(1) - 1);
            take(Err(problem.for_sprite(&normalize(name))))?;
        }
    }
    ControlFlow::Continue(())
}

fn parse_one(text: &str, warnings: &mut Vec<Problem>) -> Result<Definition, Box<Problem>> {
    let known = [fields_of::<Definition>, fields_of::<Grid>, fields_of::<NineSlice>, || {
        &[
            "filter",
            "mask",
            "ramp",
            "width",
            "radius",
            "around",
            "first",
            "clockwise",
            "order",
            "mirror",
            "interleaved",
            "stride",
        ][..]
    }];
    ron::parse(text, ProblemCode::DefinitionInvalid, &known, warnings)
}

/// A definition without those of its clips that are wrong, each of which is added to `problems`.
fn parse_sound_clips(text: &str, problems: &mut Vec<Problem>) -> Result<Definition, Box<Problem>> {
    #[derive(serde::Deserialize)]
    struct Outline<'a> {
        #[serde(borrow)]
        clips: Entries<'a>,
    }
    let outline =
        text.contains("clips").then(|| ron::parse(text, ProblemCode::DefinitionInvalid, &[], &mut Vec::new()).ok());
    let Some(Outline { clips: Entries(clips) }) = outline.flatten() else { return parse_one(text, problems) };
    let (mut sound, mut wrong, mut copied, mut line) = (String::new(), Vec::new(), 0, 1);
    for (name, raw) in clips {
        let clip = raw.get_ron().trim_start();
        let check = |parsed| {
            validate::check(&parsed, Position::Clip)
                .map_err(|fault| Problem::new(ProblemCode::DefinitionInvalid, fault).into())
        };
        let Err(cause) = parse_one(clip, &mut Vec::new()).and_then(check) else { continue };
        let start = clip.as_ptr().addr() - text.as_ptr().addr();
        line += count_lines(&text[copied..start]);
        let message = format!("in the clip `{}`: {}", &name[..name.floor_char_boundary(LONGEST_NAME)], cause.message);
        problems.push(
            Problem { hint: cause.hint, ..Problem::new(cause.code, message) }
                .at_line(line + cause.line.unwrap_or(1) - 1),
        );
        // An empty one of as many lines takes its place.
        sound.extend([&text[copied..start], "()"].into_iter().chain(clip.matches('\n')));
        (copied, line) = (start + clip.len(), line + count_lines(clip));
        wrong.push(name);
    }
    let mut definition = parse_one(&(sound + &text[copied..]), problems)?;
    wrong.iter().for_each(|name| _ = definition.clips.remove(name));
    Ok(definition)
}

/// A map's pairs in the file's order, with the values still unparsed.
struct Entries<'a>(Vec<(String, &'a RawValue)>);

impl<'de: 'a, 'a> Deserialize<'de> for Entries<'a> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Entries(Vec::new()))
    }
}

impl<'de> Visitor<'de> for Entries<'de> {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a map from names to definitions")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<Self, A::Error> {
        while let Some(entry) = map.next_entry()? {
            self.0.push(entry);
        }
        Ok(self)
    }
}
