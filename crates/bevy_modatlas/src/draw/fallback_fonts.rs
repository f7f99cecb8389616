//! The system's fonts, for the letters that a text's own font lacks.

use std::collections::{BTreeMap, BTreeSet};

use bevy::prelude::*;
use bevy::text::FontCx;
use parley::fontique::{
    Blob, Collection, FallbackKey, FamilyId, FontInfoOverride, Query, QueryFamily, QueryStatus, Script,
};
use parley::{FontFamily, FontFamilyName};

use crate::platform::background::Background;
use crate::platform::system_fonts::{self, FontFile};

/// Whatever a text's script is, Parley ends with the fallbacks for Han. So one list serves all letters.
fn any_script() -> FallbackKey {
    FallbackKey::new(Script::from_bytes(*b"Hani"), None)
}

/// It counts as changed when Bevy has got another font from it.
#[derive(Resource, Default)]
pub(crate) struct FallbackFonts {
    /// By rank, so that a letter looks the same whichever text came first.
    fonts: BTreeMap<usize, Fallback>,
    /// Each letter is sought once.
    sought: BTreeSet<char>,
    to_seek: Vec<char>,
    search: Option<Background<Vec<(usize, FontFile)>>>,
}

struct Fallback {
    file: Blob<u8>,
    /// Once it is registered.
    family: Option<FamilyId>,
}

impl FallbackFonts {
    /// Whether a letter may yet get a font.
    #[cfg(feature = "render")]
    pub fn is_searching(&self) -> bool {
        self.search.is_some() || !self.to_seek.is_empty()
    }

    /// The letters of `text` that can't be drawn for now. Those that `family` lacks are sought in the background.
    pub fn missing(&mut self, text: &str, family: &FontFamily, context: &mut FontCx) -> BTreeSet<char> {
        let mut letters: BTreeSet<_> = text.chars().filter(|letter| !letter.is_ascii()).collect();
        let names = match family {
            FontFamily::Source(list) => FontFamilyName::parse_css_list(list).map_while(Result::ok).collect(),
            FontFamily::Single(name) => vec![name.clone()],
            FontFamily::List(names) => names.to_vec(),
        };
        let context = &mut context.context;
        let mut query = context.collection.query(&mut context.source_cache);
        query.set_families(names.iter().map(|name| match name {
            FontFamilyName::Named(name) => QueryFamily::Named(name),
            FontFamilyName::Generic(generic) => QueryFamily::Generic(*generic),
        }));
        drop_covered(&mut letters, &mut query);
        self.to_seek.extend(letters.iter().filter(|&&letter| self.sought.insert(letter)));
        query.set_fallbacks(any_script());
        drop_covered(&mut letters, &mut query);
        letters
    }

    fn search_on(&mut self) {
        if let Some(search) = self.search.take_if(|search| search.is_finished()) {
            for (rank, file) in search.join().unwrap_or_default() {
                self.fonts.entry(rank).or_insert_with(|| Fallback { file: Blob::new(file), family: None });
            }
        }
        if self.search.is_none() && !self.to_seek.is_empty() {
            let letters = std::mem::take(&mut self.to_seek);
            self.search = Some(Background::start(async move || system_fonts::find(letters)));
        }
    }

    /// Bevy forgets all fonts but its assets whenever one of those is removed.
    fn is_registered(&self, collection: &mut Collection) -> bool {
        self.fonts.values().all(|font| font.is_in(collection))
    }

    /// Fallbacks that the game has set stay first.
    fn register(&mut self, collection: &mut Collection) {
        let is_ours = |family| self.fonts.values().any(|font| font.family == Some(family));
        let mut families: Vec<_> = collection.fallback_families(any_script()).filter(|&it| !is_ours(it)).collect();
        for (rank, font) in &mut self.fonts {
            if !font.is_in(collection) {
                // Under its own name it would join a family of the game's.
                let name = format!("modatlas fallback {rank}");
                let renaming = FontInfoOverride { family_name: Some(&name), ..default() };
                let registered = collection.register_fonts(font.file.clone(), Some(renaming));
                font.family = registered.first().map(|(family, _)| *family);
            }
            families.extend(font.family);
        }
        self.fonts.retain(|_, font| font.family.is_some());
        collection.set_fallbacks(any_script(), families.into_iter());
    }
}

impl Fallback {
    fn is_in(&self, collection: &mut Collection) -> bool {
        self.family.is_some_and(|family| collection.family_name(family).is_some())
    }
}

fn drop_covered(letters: &mut BTreeSet<char>, query: &mut Query) {
    query.matches_with(|font| {
        if let Some(glyphs) = font.charmap() {
            letters.retain(|&letter| glyphs.map(letter).unwrap_or(0) == 0);
        }
        QueryStatus::Continue
    });
}

pub(super) fn supply(mut fallbacks: ResMut<FallbackFonts>, mut context: If<ResMut<FontCx>>) {
    fallbacks.bypass_change_detection().search_on();
    if !fallbacks.is_registered(&mut context.collection) {
        fallbacks.register(&mut context.collection);
    }
}
