//! `mod.ron`, and what a mod's file name stands in for.

use std::collections::BTreeMap;

use semver::Version;
use serde::{Deserialize, Deserializer};

use super::ron::{fields_of, parse_file};
use super::version::{self, Requirement, TypedVersion};
use crate::common::name::normalize;
use crate::common::problem::Problem;
use crate::common::problem::code::ProblemCode;

pub(crate) const MANIFEST_FILE: &str = "mod.ron";
/// In bytes, as for a file name. An id is copied into each of its mod's problems.
const LONGEST_ID: usize = 255;

#[derive(Clone, Default, Deserialize)]
#[serde(default)]
pub(crate) struct Manifest {
    pub id: Option<String>,
    pub name: Option<String>,
    pub version: Option<TypedVersion>,
    pub authors: Vec<String>,
    pub description: String,
    pub icon: Option<String>,
    pub requires: BTreeMap<String, Requirement>,
    pub after: Vec<String>,
    pub before: Vec<String>,
    pub conflicts: Vec<String>,
    #[serde(deserialize_with = "positive")]
    pub scale: Option<f32>,
    pub image_folders: Option<BTreeMap<String, String>>,
}

impl Manifest {
    pub fn parse(bytes: &[u8], warnings: &mut Vec<Problem>) -> Result<Self, Box<Problem>> {
        let mut manifest: Self = parse_file(bytes, ProblemCode::ManifestInvalid, &[fields_of::<Self>], warnings)?;
        if manifest.id.as_ref().is_some_and(|id| id.len() > LONGEST_ID) {
            return Err(
                Problem::new(ProblemCode::IdInvalid, format!("the id is longer than {LONGEST_ID} bytes")).into()
            );
        }
        let spell = |id: &str| normalize(id.trim()).into_owned();
        let lists = [&mut manifest.after, &mut manifest.before, &mut manifest.conflicts];
        for id in lists.into_iter().flatten().chain(&mut manifest.id) {
            *id = spell(id);
        }
        manifest.requires = manifest.requires.into_iter().map(|(id, requirement)| (spell(&id), requirement)).collect();
        Ok(manifest)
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

fn positive<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<f32>, D::Error> {
    match Option::<f32>::deserialize(deserializer)? {
        Some(scale) if !(scale.is_normal() && scale > 0.0) => {
            Err(serde::de::Error::custom("`scale` must be a finite number above 0"))
        }
        scale => Ok(scale),
    }
}

/// The id and version that a folder's or zip's name gives.
pub(crate) fn identity_from_name(file_name: &str) -> (String, Version) {
    let name = normalize(file_name);
    let mut id = name.strip_suffix(".zip").unwrap_or(&name).trim();
    if let Some((rest, copy)) = id.strip_suffix(')').and_then(|id| id.rsplit_once('('))
        && copy.parse::<u32>().is_ok()
        && !rest.is_empty()
    {
        id = rest.trim_end();
    }
    id = ["-main", "-master"].iter().find_map(|branch| id.strip_suffix(branch)).unwrap_or(id);
    let dotted_version = |(at, _): (usize, &str)| {
        let text = &id[at + 1..];
        let is_dotted = text.trim_start_matches('v').trim_start_matches(|c: char| c.is_ascii_digit()).starts_with('.');
        Some((&id[..at], version::parse(text).filter(|_| is_dotted && at > 0)?))
    };
    let (id, version) = id
        .match_indices(['-', '_', ' '])
        .take_while(|(at, _)| *at <= LONGEST_ID)
        .find_map(dotted_version)
        .unwrap_or((id, Version::new(0, 0, 0)));
    (id.trim_end_matches([' ', '-']).to_owned(), version)
}
