//! `mod.ron`

pub(crate) mod file_name;
pub(crate) mod loose;
pub(crate) mod part;

use std::collections::BTreeMap;

use semver::Version;
use serde::Deserialize;

use self::part::Part;
use super::ron::{self, fields_of};
use super::text::decode_text;
use super::version::{self, Requirement};
use crate::common::name::normalize;
use crate::common::problem::Problem;
use crate::common::problem::code::ProblemCode;

pub(crate) const MANIFEST_FILE: &str = "mod.ron";
/// In bytes, as for a file name. An id is copied into each of its mod's problems.
const LONGEST_ID: usize = 255;

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub(crate) struct Manifest {
    #[serde(deserialize_with = "loose::optional_text")]
    pub id: Option<String>,
    #[serde(deserialize_with = "loose::optional_text")]
    pub name: Option<String>,
    /// As it was typed.
    #[serde(deserialize_with = "loose::optional_text")]
    version: Option<String>,
    #[serde(deserialize_with = "loose::list")]
    pub authors: Vec<String>,
    #[serde(deserialize_with = "loose::lines")]
    pub description: String,
    pub icon: Option<String>,
    #[serde(deserialize_with = "loose::requirements")]
    pub requires: BTreeMap<String, Requirement>,
    #[serde(deserialize_with = "loose::list")]
    pub after: Vec<String>,
    #[serde(deserialize_with = "loose::list")]
    pub before: Vec<String>,
    #[serde(deserialize_with = "loose::list")]
    pub conflicts: Vec<String>,
    #[serde(deserialize_with = "loose::scale")]
    pub scale: Option<f32>,
    #[serde(deserialize_with = "loose::folders")]
    pub image_folders: Option<BTreeMap<String, String>>,
    pub parts: Vec<Part>,
}

impl Manifest {
    pub fn parse(bytes: &[u8], warnings: &mut Vec<Problem>) -> Result<Self, Box<Problem>> {
        let (text, warning) = decode_text(bytes);
        warnings.extend(warning);
        if ron::is_blank(&text) {
            return Ok(Self::default());
        }
        let text = loose::with_version_quoted(&text);
        let mut manifest: Self =
            ron::parse(&text, ProblemCode::ManifestInvalid, &[fields_of::<Self>, fields_of::<Part>], warnings)?;
        if manifest.id.as_ref().is_some_and(|id| id.len() > LONGEST_ID) {
            return Err(
                Problem::new(ProblemCode::IdInvalid, format!("the id is longer than {LONGEST_ID} bytes")).into()
            );
        }
        let spell = |id: &str| normalize(id.trim()).into_owned();
        manifest.id = manifest.id.as_deref().map(spell);
        manifest.name.take_if(|name| name.trim().is_empty());
        manifest.respell_others(spell);
        warnings.extend(manifest.doubts().map(|(field, warning)| warning.at_line(ron::line_of_field(&text, field))));
        Ok(manifest)
    }

    /// The base's, which has only what `atlas.ron` says of its parts.
    pub fn of_base(parts: Vec<Part>) -> Self {
        Self { parts, ..Self::default() }
    }

    /// Each with its field.
    fn doubts(&self) -> impl Iterator<Item = (&str, Problem)> {
        /// No art is drawn at so many times its size.
        const PERCENTAGE: f32 = 50.0;
        let doubt = |message: String, hint: &str| Problem::new(ProblemCode::ValueDoubtful, message).with_hint(hint);
        let version = self.version.as_ref().filter(|text| !text.is_empty() && self.version().is_none()).map(|text| {
            (
                "version",
                doubt(format!("the version `{text}` has no number, and is ignored"), "write one such as \"1.2\""),
            )
        });
        let scale = self.scale.filter(|&scale| scale >= PERCENTAGE).map(|scale| {
            (
                "scale",
                doubt(format!("`scale: {scale}` draws its art at 1/{scale} of its size"), "a 2× pack has `scale: 2`"),
            )
        });
        let rules = [("after", &self.after), ("before", &self.before), ("conflicts", &self.conflicts)];
        let idle_default =
            self.parts.iter().find(|part| part.option.is_none() && part.default == Some(false)).map(|part| {
                let message = format!("the part `{}` has a `default` but no switch, so it is on", part.folder);
                ("default", doubt(message, "give it an `option`"))
            });
        let rules = rules.into_iter().chain(self.parts.iter().map(|part| ("with", &part.with)));
        let unlikely_ids = rules.filter_map(move |(field, ids)| {
            let id = ids.iter().find(|id| id.contains(['<', '>', '=', ',', ';']))?;
            Some((field, doubt(format!("`{id}` is taken as one mod's id"), r#"list ids without versions: ["a", "b"]"#)))
        });
        version.into_iter().chain(scale).chain(unlikely_ids).chain(idle_default)
    }

    pub fn version(&self) -> Option<Version> {
        version::find(self.version.as_ref()?)
    }

    /// Rewrites the id of each other mod that it names.
    pub fn respell_others(&mut self, spell: impl Fn(&str) -> String) {
        let of_parts = self.parts.iter_mut().map(|part| &mut part.with);
        for id in [&mut self.after, &mut self.before, &mut self.conflicts].into_iter().chain(of_parts).flatten() {
            *id = spell(id);
        }
        let requires = std::mem::take(&mut self.requires);
        self.requires = requires.into_iter().map(|(id, requirement)| (spell(&id), requirement)).collect();
    }

    /// The mods that it loads after, and so may have been made for.
    pub fn predecessors(&self) -> impl Iterator<Item = &str> {
        self.requires.keys().chain(&self.after).map(String::as_str)
    }

    /// Whether this mod says anything about its order relative to `other`.
    pub fn mentions(&self, other: &str) -> bool {
        self.requires.contains_key(other) || self.after.iter().chain(&self.before).any(|id| id == other)
    }
}
