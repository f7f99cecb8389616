//! Which names a file or a definition can have a part in. It is read from the stack's text, without the planner's help,
//! and where it is unsure it says yes.

use std::ops::Range;

use modatlas::{Problem, ProblemCode};

use crate::support::Layer;

const CLIPS: [&str; 2] = ["x", "y"];

#[derive(PartialEq)]
pub enum Kind {
    Image,
    Region,
    /// With its lines.
    Definition(Range<u32>),
}

pub struct Item {
    pub layer: String,
    /// Its layer's, in the stack.
    pub height: usize,
    file: String,
    pub kind: Kind,
    /// A name, or a template of names.
    pub key: String,
    /// A definition's strings, any of which may be a source. Or the images that may be a region's page.
    mentions: Vec<String>,
    pub has_clips: bool,
}

impl Item {
    /// What `{name}` stands for, if the key covers this name.
    fn capture<'a>(&self, name: &'a str) -> Option<&'a str> {
        match self.key.split_once("{name}") {
            Some((start, end)) => name.strip_prefix(start)?.strip_suffix(end),
            None => (self.key == name).then_some(""),
        }
    }

    pub fn gives(&self, name: &str) -> bool {
        self.capture(name).is_some()
    }

    pub fn is_template(&self) -> bool {
        self.key.contains("{name}")
    }

    pub fn is_definition(&self) -> bool {
        matches!(self.kind, Kind::Definition(_))
    }

    pub fn is_named_by(&self, problem: &Problem) -> bool {
        let is_on_its_lines = match &self.kind {
            Kind::Definition(lines) if problem.code != ProblemCode::DefinitionsUnreadable => {
                problem.line.is_some_and(|line| lines.contains(&line))
            }
            _ => true,
        };
        problem.mod_id.as_ref() == Some(&self.layer) && problem.file.as_ref() == Some(&self.file) && is_on_its_lines
    }
}

/// The sprite and the clip, if the name can be a clip's.
pub fn split_clip(name: &str) -> Option<(&str, &str)> {
    name.rsplit_once('/').filter(|(_, clip)| CLIPS.contains(clip))
}

pub struct Reach {
    pub items: Vec<Item>,
    /// All that a pattern may match.
    names: Vec<String>,
}

impl Reach {
    pub fn new(stack: &[Layer], sprites: Vec<&str>) -> Self {
        let mut items = Vec::new();
        for (height, layer) in stack.iter().enumerate() {
            for (file, content) in &layer.files {
                read(file, &String::from_utf8_lossy(content), |kind, key, mentions, has_clips| {
                    let (layer, file) = (layer.id.clone(), file.clone());
                    items.push(Item { layer, height, file, kind, key, mentions, has_clips });
                });
            }
        }
        let mut names: Vec<_> = items.iter().map(|item| &*item.key).chain(sprites).map(str::to_owned).collect();
        names.sort();
        names.dedup();
        Self { items, names }
    }

    /// The names that a definition may use to make `name`, or the sprite whose clip that is.
    pub fn sources(&self, definition: &Item, name: &str) -> Vec<String> {
        let mut sources = Vec::new();
        if let Some(captured) = definition.capture(name) {
            for mention in &definition.mentions {
                let is_match = |name: &&String| match &**mention {
                    "?" => name.len() == 1,
                    _ => mention.strip_suffix('*').is_some_and(|start| name.starts_with(start)),
                };
                sources.extend(self.names.iter().filter(is_match).cloned());
                sources.push(mention.trim_start_matches("base:").replace("{name}", captured));
            }
        }
        if let Some((sprite, clip)) = split_clip(name) {
            // What is made from a sprite has its clips too.
            for source in self.sources(definition, sprite) {
                sources.extend(split_clip(&source).is_none().then(|| format!("{source}/{clip}")));
                sources.extend(definition.has_clips.then_some(source));
            }
        }
        sources
    }

    /// Whether `item` can have a part in `name`, by a way that passes no name for which it `is_stopped`.
    pub fn reaches(&self, item: &Item, name: &str, is_stopped: &dyn Fn(&str) -> bool) -> bool {
        let (mut names, mut next) = (vec![name.to_owned()], 0);
        while let Some(name) = names.get(next).cloned() {
            next += 1;
            // A template that fails on a name may still work on that one's sources.
            let is_stopped = is_stopped(&name);
            if is_stopped && !(item.is_template() && item.gives(&name)) {
                continue;
            }
            let is_its_page = |region: &Item| {
                region.kind == Kind::Region && region.gives(&name) && region.mentions.contains(&item.key)
            };
            let is_its_clip = item.has_clips && split_clip(&name).is_some_and(|(sprite, _)| item.gives(sprite));
            if (item.gives(&name) || is_its_clip) && !is_stopped
                || item.kind == Kind::Image && self.items.iter().any(is_its_page)
            {
                return true;
            }
            let definitions = self.items.iter().filter(|other| other.is_definition());
            let mut inputs: Vec<_> = definitions.flat_map(|definition| self.sources(definition, &name)).collect();
            let is_its_image = |other: &Item| other.height == 0 && other.kind == Kind::Image && other.gives(&name);
            match split_clip(&name) {
                Some((sprite, _)) => inputs.push(sprite.to_owned()),
                // A sprite with no image shows a clip.
                None if !self.items.iter().any(is_its_image) => inputs.extend(CLIPS.map(|it| format!("{name}/{it}"))),
                None => {}
            }
            for input in inputs {
                // A damaged template can lead to ever longer names, which no stack has.
                if input.len() <= 24 && !names.contains(&input) {
                    names.push(input);
                }
            }
        }
        false
    }
}

/// Calls `add` with the kind, key and mentions of each item in a file, and whether it has clips.
fn read(file: &str, text: &str, mut add: impl FnMut(Kind, String, Vec<String>, bool)) {
    match file.strip_prefix("images/").and_then(|path| path.rsplit_once('.')) {
        Some((name, "png")) => add(Kind::Image, name.to_owned(), Vec::new(), false),
        Some((sheet, _)) => {
            let folder = &sheet[..sheet.rfind('/').map_or(0, |slash| slash + 1)];
            let page = text.lines().next().unwrap_or_default().trim_end_matches(".png");
            for region in text.lines().skip(1).filter(|line| !line.contains(':')) {
                let pages = vec![format!("{folder}{page}"), page.to_owned(), sheet.to_owned()];
                add(Kind::Region, format!("{folder}{region}"), pages, false);
            }
        }
        None if file.starts_with("sprites/") => {
            let lines: Vec<_> = text.lines().collect();
            let starts_one = |&place: &usize| lines[place].trim_start_matches('{').starts_with('"');
            let starts: Vec<_> = (0..lines.len()).filter(starts_one).chain([lines.len()]).collect();
            for pair in starts.windows(2) {
                let entry = lines[pair[0]..pair[1]].concat();
                let mut strings = entry.split('"').skip(1).step_by(2).map(str::to_owned);
                let kind = Kind::Definition(pair[0] as u32 + 1..pair[1] as u32 + 1);
                add(kind, strings.next().unwrap_or_default(), strings.collect(), entry.contains("clips:"));
            }
        }
        None => {}
    }
}
