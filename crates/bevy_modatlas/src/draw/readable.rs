//! Showing a mod's text, in whatever language it is.

use std::collections::BTreeSet;

use bevy::prelude::*;
use bevy::text::{FontCx, load_font_assets_into_font_collection};
use deunicode::deunicode;

use super::fallback_fonts::{self, FallbackFonts};
use super::icon_text::{self, IconText};
use crate::version::font_family;

/// Text that can be read whatever letters it has, such as a mod's name. It writes the entity's `Text` or `Text2d`,
/// or its `IconText` if it has one.
///
/// A letter that the entity's font lacks is drawn in one of the system's fonts. Until that is found, and where there
/// is none, it is spelled in ASCII: "Зима" becomes "Zima".
///
/// Chinese and Japanese characters are spelled as in Mandarin. It works in a bake too.
///
/// The system's fonts are first read when a letter is lacking, on another thread. Those that are found become Bevy's
/// fallbacks, so the game's other text gets them too. As with Bevy's `system_font_discovery`, an empty `Text` is then a
/// line high.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_modatlas::ReadableText;
/// # fn spawn(mut commands: Commands) {
/// commands.spawn((Text::default(), ReadableText::new("Зима")));
/// # }
/// ```
#[derive(Component, Clone, Debug, PartialEq)]
pub struct ReadableText {
    text: String,
    most_letters: usize,
}

impl ReadableText {
    /// All of `text`.
    pub fn new(text: impl Into<String>) -> Self {
        Self { text: text.into(), most_letters: usize::MAX }
    }

    /// Shows only so many letters. They are counted as they are shown, since ASCII may take several for one.
    pub fn cut_at(self, most_letters: usize) -> Self {
        Self { most_letters, ..self }
    }

    fn spelled_without(&self, missing: &BTreeSet<char>) -> String {
        let letters: Vec<_> = self.text.chars().collect();
        let mut spelled = String::new();
        for run in letters.chunk_by(|one, next| missing.contains(one) == missing.contains(next)) {
            if missing.contains(&run[0]) {
                spelled += &deunicode(&String::from_iter(run).replace('→', "->"));
            } else {
                spelled.extend(run);
            }
        }
        spelled.chars().take(self.most_letters).collect()
    }
}

pub(crate) fn plugin(app: &mut App) {
    let systems = (fallback_fonts::supply, write).chain();
    app.init_resource::<FallbackFonts>().add_systems(
        PostUpdate,
        systems.after(load_font_assets_into_font_collection).before(icon_text::follow_changes),
    );
}

fn write(
    mut texts: Query<(Ref<ReadableText>, &mut TextFont, AnyOf<(&mut Text, &mut Text2d, &mut IconText)>)>,
    mut fallbacks: ResMut<FallbackFonts>,
    // An app that draws no text has neither.
    fonts: Option<Res<Assets<Font>>>,
    mut context: Option<ResMut<FontCx>>,
) {
    for (readable, mut font, (in_ui, in_world, with_icons)) in &mut texts {
        if fallbacks.is_changed() && !readable.text.is_ascii() {
            // Has it laid out again.
            font.set_changed();
        }
        if !readable.is_changed() && !font.is_changed() {
            continue;
        }
        // Bevy marks the font as changed once it has loaded.
        let family = fonts.as_ref().and_then(|fonts| font_family(&font, fonts));
        let missing = match family.zip(context.as_mut()) {
            Some((family, context)) => fallbacks.bypass_change_detection().missing(&readable.text, &family, context),
            None => BTreeSet::new(),
        };
        let shown = readable.spelled_without(&missing);
        let in_ui = in_ui.map(|text| text.map_unchanged(|text| &mut text.0));
        let in_world = in_world.map(|text| text.map_unchanged(|text| &mut text.0));
        let with_icons = with_icons.map(|text| text.map_unchanged(|text| &mut text.text));
        if let Some(mut text) = with_icons.or(in_ui).or(in_world) {
            text.set_if_neq(shown);
        }
    }
}
