//! `atlas.ron`: where a game keeps its art, and how its pages are made.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::manifest::loose;
use super::manifest::part::Part;
use super::variables::{self, Variables};
use super::{renames, version};
use crate::common::glob::Globs;
use crate::common::problem::Problem;
use crate::common::problem::code::ProblemCode;
use crate::pixels::{Filter, TexelKind};

/// What `atlas.ron` holds. [`Game::configure`](crate::Game::configure) sets it from code.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Settings {
    /// Folders, or globs of folders, that hold images, each with the prefix of its names.
    /// Default: `images`, with no prefix.
    pub image_folders: BTreeMap<String, String>,
    /// The folder of definitions. Default: `sprites`.
    pub definition_folder: String,
    /// Globs of names that are not packed. Definitions can still use them.
    pub exclude: Vec<String>,
    /// Globs of names that the game makes, so that `modatlas check` knows them.
    pub from_code: Vec<String>,
    /// A sprite joins the first group that matches it. The rest share the group `default`.
    pub groups: Vec<Group>,
    /// The game's version, which a mod's `requires: {"base": "1.2"}` is checked against.
    #[serde(deserialize_with = "loose::optional_text")]
    pub version: Option<String>,
    /// From the names that earlier versions of the game had to the later ones. Both may hold `{name}`.
    pub renamed: BTreeMap<String, String>,
    /// What the game [can set](crate::Game::variables) and a part's `when` can ask for, each with its values. The first
    /// is the default.
    #[serde(deserialize_with = "loose::lists_by_name")]
    pub variables: BTreeMap<String, Vec<String>>,
    pub(crate) parts: Vec<Part>,
    /// Globs of the paths that the game loads through the stack.
    #[serde(skip)]
    pub(crate) by_path: Vec<String>,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            image_folders: [("images".to_owned(), String::new())].into(),
            definition_folder: "sprites".to_owned(),
            exclude: Vec::new(),
            from_code: Vec::new(),
            groups: Vec::new(),
            version: None,
            renamed: BTreeMap::new(),
            variables: BTreeMap::new(),
            parts: Vec::new(),
            by_path: Vec::new(),
        }
    }
}

/// Sprites that share pages, and how those pages are made.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Group {
    /// A group named `default` also takes the sprites that match no group.
    pub name: String,
    /// Globs of its sprites' names.
    pub sprites: Vec<String>,
    /// How its pages are sampled. Default: the build's.
    pub filter: Option<Filter>,
    /// Whether transparent edges are cut off. Default: `true`.
    pub trim: bool,
    /// Repeated edge texels around each frame, at the smallest mip level. Default: 1; at most 64.
    pub border: u32,
    /// Counts the full size. Default: 1; at most 8.
    pub mip_levels: u32,
    /// The longest side of a page. Default: the build's.
    pub page_size: Option<u32>,
    /// What kind of texture its sprites end up in.
    pub output: Output,
    /// In smaller mip levels, a texel is as opaque as the most opaque that it stands for, so tiles that
    /// meet leave no seam. Outlines grow instead of fading. Default: `false`.
    pub keep_coverage: bool,
    /// Texture coordinates past the edge wrap round, for a material. Not for `output: Atlas`. Default: `false`.
    pub repeat: bool,
    /// Whether a texture budget or a lower quality may take pixels from its sprites. Default: `true`.
    pub reduce: bool,
    /// Whether its pages are block-compressed, where the device can. Only for `output: Atlas`. Default: the build's.
    pub compress: Option<bool>,
    /// A sprite that compression would leave below this many decibels stays uncompressed. Default: none does.
    pub min_psnr: Option<f32>,
    /// The plugin loads its pixels only while the game holds the group, or draws from it. Default: `false`.
    pub on_demand: bool,
    /// With `Data`, its pages are not sRGB, and keep every texel: none is trimmed, reduced or compressed.
    pub kind: TexelKind,
}

impl Default for Group {
    fn default() -> Self {
        Self {
            name: DEFAULT_GROUP.to_owned(),
            sprites: Vec::new(),
            filter: None,
            trim: true,
            border: 1,
            mip_levels: 1,
            page_size: None,
            output: Output::Atlas,
            keep_coverage: false,
            repeat: false,
            reduce: true,
            compress: None,
            min_psnr: None,
            on_demand: false,
            kind: TexelKind::Color,
        }
    }
}

pub(crate) const DEFAULT_GROUP: &str = "default";

impl Group {
    /// A group of the sprites that match any of `globs`.
    pub fn new(name: impl Into<String>, globs: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { name: name.into(), sprites: globs.into_iter().map(Into::into).collect(), ..Self::default() }
    }

    /// Sets [`filter`](Self::filter).
    pub fn with_filter(self, filter: Filter) -> Self {
        Self { filter: Some(filter), ..self }
    }

    /// Sets [`trim`](Self::trim).
    pub fn with_trim(self, trim: bool) -> Self {
        Self { trim, ..self }
    }

    /// Sets [`border`](Self::border).
    pub fn with_border(self, border: u32) -> Self {
        Self { border, ..self }
    }

    /// Sets [`mip_levels`](Self::mip_levels).
    pub fn with_mip_levels(self, mip_levels: u32) -> Self {
        Self { mip_levels, ..self }
    }

    /// Sets [`page_size`](Self::page_size).
    pub fn with_page_size(self, page_size: u32) -> Self {
        Self { page_size: Some(page_size), ..self }
    }

    /// Sets [`output`](Self::output).
    pub fn with_output(self, output: Output) -> Self {
        Self { output, ..self }
    }

    /// Sets [`keep_coverage`](Self::keep_coverage).
    pub fn with_keep_coverage(self, keep_coverage: bool) -> Self {
        Self { keep_coverage, ..self }
    }

    /// Sets [`repeat`](Self::repeat).
    pub fn with_repeat(self, repeat: bool) -> Self {
        Self { repeat, ..self }
    }

    /// Sets [`reduce`](Self::reduce).
    pub fn with_reduce(self, reduce: bool) -> Self {
        Self { reduce, ..self }
    }

    /// Sets [`compress`](Self::compress).
    pub fn with_compress(self, compress: bool) -> Self {
        Self { compress: Some(compress), ..self }
    }

    /// Sets [`kind`](Self::kind).
    pub fn with_kind(self, kind: TexelKind) -> Self {
        Self { kind, ..self }
    }

    /// Sets [`min_psnr`](Self::min_psnr).
    pub fn with_min_psnr(self, decibels: f32) -> Self {
        Self { min_psnr: Some(decibels), ..self }
    }
}

/// The kind of texture that a [`Group`] makes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Output {
    /// Shared pages.
    #[default]
    Atlas,
    /// One untrimmed image for each frame: for cursors, materials and repeating backdrops.
    Image,
    /// One array texture with a layer for each frame, all of the largest frame's size.
    Array,
}

impl Settings {
    /// For looking values up in [`variables`](Self::variables).
    #[doc(hidden)]
    pub fn declared(&self) -> Variables<'_> {
        Variables(&self.variables)
    }

    /// Whether a normalized path lies in the folder of definitions.
    pub(crate) fn is_among_definitions(&self, key: &str) -> bool {
        let folder = self.definition_folder.trim_matches('/');
        folder.is_empty() || key.strip_prefix(folder).is_some_and(|rest| rest.starts_with('/'))
    }

    /// Replaces each value that can't be used, and says so.
    pub(crate) fn repair(&mut self, problems: &mut Vec<Problem>) {
        let mut is_glob = |glob: &String| Globs::new([glob]).map_err(|problem| problems.push(*problem)).is_ok();
        self.exclude.retain(&mut is_glob);
        self.from_code.retain(&mut is_glob);
        self.image_folders.retain(|folder, _| is_glob(folder));
        for group in &mut self.groups {
            group.sprites.retain(&mut is_glob);
        }
        if let Some(text) = self.version.take_if(|text| version::find(text).is_none()) {
            problems.push(Problem::new(ProblemCode::SettingsInvalid, format!("the version `{text}` has no number")));
        }
        variables::repair(&mut self.variables, problems);
        self.renamed.retain(|old, new| {
            let invalid =
                |rule| Problem::new(ProblemCode::SettingsInvalid, format!("`{old}` can't be renamed: {rule}"));
            renames::check(old, new).map_err(|rule| problems.push(invalid(rule))).is_ok()
        });
        for group in &mut self.groups {
            if group.repeat && group.output == Output::Atlas {
                let message = format!("group `{}`: a shared page can't `repeat`", group.name);
                problems.push(
                    Problem::new(ProblemCode::SettingsInvalid, message).with_hint("give the group `output: Image`"),
                );
                group.repeat = false;
            }
            if group.compress.take_if(|compress| *compress && group.output != Output::Atlas).is_some() {
                let message = format!("group `{}`: only shared pages can be compressed", group.name);
                problems.push(Problem::new(ProblemCode::SettingsInvalid, message).with_hint("remove `compress`"));
            }
            if group.compress.take_if(|compress| *compress && group.kind == TexelKind::Data).is_some() {
                let message = format!("group `{}`: compression would change its data", group.name);
                problems.push(Problem::new(ProblemCode::SettingsInvalid, message).with_hint("remove `compress`"));
            }
            if let Some(floor) = group.min_psnr.take_if(|floor| floor.is_nan() || *floor < 0.0) {
                let message = format!("group `{}`: `min_psnr` can't be {floor}", group.name);
                problems.push(Problem::new(ProblemCode::SettingsInvalid, message).with_hint("35 is a fair floor"));
            }
            let page_size = group.page_size.as_mut().map(|size| ("page_size", size, 1, u32::MAX));
            let numbers = [("border", &mut group.border, 0, 64), ("mip_levels", &mut group.mip_levels, 1, 8)];
            for (field, value, least, most) in numbers.into_iter().chain(page_size) {
                let usable = (*value).clamp(least, most);
                if usable != *value {
                    let message = format!("group `{}`: `{field}` can't be {value}", group.name);
                    problems.push(
                        Problem::new(ProblemCode::SettingsInvalid, message)
                            .with_hint(format!("{usable} is used instead")),
                    );
                    *value = usable;
                }
            }
        }
    }
}
