//! The bounds of the rule. Each is a promise that is not made, so the fewer the better.

use modatlas::Problem;

use super::generator::{CLIP_NAMES, NEWCOMER};
use super::reach::{Item, Kind, split_clip};
use super::trial::{Harm, Trial, build_emptied, has};
use crate::support::*;

pub struct Exemption {
    pub name: &'static str,
    /// Of all stacks, how many may need it.
    pub most_percent: f64,
    pub covers: fn(&Trial, &Harm) -> bool,
}

macro_rules! exemptions {
    ($($covers:ident: $percent:literal,)*) => {
        &[$(Exemption { name: stringify!($covers), most_percent: $percent, covers: $covers }),*]
    };
}

pub const EXEMPTIONS: &[Exemption] = exemptions! {
    a_rule_about_the_newcomer_is_ignored: 0.8,
    comes_of_the_new_order: 0.05,
    repaints_the_newcomers_page: 0.05,
    templates_match_a_clip_differently: 0.05,
    gives_way_to_the_newcomers_definition: 4.0,
    gives_way_to_a_third_layers_definition: 0.1,
    is_skipped_for_a_new_sprite: 0.05,
    an_idle_template_turns_out_wrong: 0.02,
    takes_part_in_the_newcomers_mistake: 0.02,
};

/// The newcomer's rules have put the others in an order in which they have this very harm without it.
fn comes_of_the_new_order(trial: &Trial, harm: &Harm) -> bool {
    let Some(reordered) = &trial.reordered else { return false };
    match harm {
        Harm::Lost(name) => !has(reordered, name),
        Harm::Blamed(problem) => reordered.faults().iter().any(|other| {
            (other.code, &other.mod_id, &other.file, other.line)
                == (problem.code, &problem.mod_id, &problem.file, problem.line)
        }),
        Harm::LeftOut(_) | Harm::Changed(_) => false,
    }
}

/// A mod's `after` or `before` had nothing to act on, and now closes a cycle.
fn a_rule_about_the_newcomer_is_ignored(trial: &Trial, harm: &Harm) -> bool {
    matches!(harm, Harm::Blamed(problem) if problem.code == ProblemCode::OrderIgnored)
        && trial.stack.iter().any(names_newcomer)
}

/// A mod that names the newcomer, and has an image that the newcomer has too beside a sheet, asks to repaint it.
fn repaints_the_newcomers_page(trial: &Trial, harm: &Harm) -> bool {
    let Some(name) = harm.sprite() else { return false };
    let items = |id: &str| trial.reach.items.iter().filter(|item| item.layer == id).collect::<Vec<_>>();
    let is_used = |item: &&Item| item.kind == Kind::Image && trial.reach.reaches(item, name, &|_| false);
    let is_repaint = |image: &Item| {
        trial.stack.iter().any(|layer| layer.id == image.layer && names_newcomer(layer))
            && items(NEWCOMER).iter().any(|page| page.kind == Kind::Image && page.key == image.key)
    };
    items(NEWCOMER).iter().any(|item| item.kind == Kind::Region)
        && trial.reach.items.iter().filter(is_used).any(is_repaint)
}

/// Templates match a clip only if a lower layer has a sprite of that name. The newcomer has made a higher mod's name a
/// clip, or has an image, which may be broken, with the name of a higher mod's clip.
fn templates_match_a_clip_differently(trial: &Trial, harm: &Harm) -> bool {
    let is_its_image =
        |clip: &str| trial.reach.items.iter().any(|it| it.layer == NEWCOMER && !it.is_definition() && it.gives(clip));
    if let Harm::Changed(name) = harm {
        let has_template = |clip: &str| trial.reach.items.iter().any(|it| it.is_template() && it.gives(clip));
        let mut images = trial
            .reach
            .items
            .iter()
            .filter(|it| CLIP_NAMES.contains(&&*it.key) && is_its_image(&it.key) && has_template(&it.key));
        return images.any(|image| image.layer == NEWCOMER && trial.reach.reaches(image, name, &|_| false));
    }
    let Harm::Lost(name) = harm else { return false };
    let is_clip = |name: &str| {
        let (sprite, clip) = split_clip(name).unwrap();
        trial.after.0.get(sprite).is_some_and(|sprite| sprite.clips.contains(&clip.into()))
    };
    CLIP_NAMES.iter().any(|&clip| name != clip && name.contains(clip) && is_clip(clip))
}

/// Two mods can each work alone and clash. The same stack comes of adding either, so no build can tell which was
/// first, and the one whose art the other's definition can't use gives way.
fn gives_way_to_the_newcomers_definition(trial: &Trial, harm: &Harm) -> bool {
    let Some(problem) = blame_on_a_mod(harm) else { return false };
    let mut victims = victims(trial, problem).filter(|victim| victim.layer == NEWCOMER);
    victims.any(|victim| {
        works(victim, problem, &without_the_blamed(trial, problem))
            || works(victim, problem, &build_emptied(&trial.stack, |id| id != NEWCOMER))
    })
}

/// The same where the definition is neither's, and works with each of the two but not with both.
fn gives_way_to_a_third_layers_definition(trial: &Trial, harm: &Harm) -> bool {
    let Some(problem) = blame_on_a_mod(harm) else { return false };
    victims(trial, problem).next().is_some() && is_whole(problem, &without_the_blamed(trial, problem))
}

/// In such a clash the mod's own definition may be the one that is skipped, but only for a sprite that is new.
fn is_skipped_for_a_new_sprite(trial: &Trial, harm: &Harm) -> bool {
    let Some(problem) = blame_on_a_mod(harm) else { return false };
    let is_new = harm.sprite().is_some_and(|name| trial.before.0.get(name).is_none());
    is_new && is_whole(problem, &without_the_blamed(trial, problem))
}

/// A mod's template that matched no name can be wrong in itself.
fn an_idle_template_turns_out_wrong(trial: &Trial, harm: &Harm) -> bool {
    let Some(problem) = blame_on_a_mod(harm) else { return false };
    let is_idle = |item: &Item| item.is_template() && !trial.before.names().iter().any(|name| item.gives(name));
    trial.reach.items.iter().any(|item| item.is_named_by(problem) && is_idle(item))
}

/// The newcomer's definition would fail on its own too. It works without the blamed mod only by chance, as when that
/// has another definition skipped.
fn takes_part_in_the_newcomers_mistake(trial: &Trial, harm: &Harm) -> bool {
    let Some(name) = blame_on_a_mod(harm).and(harm.sprite()) else { return false };
    let applies = |item: &Item| item.gives(name) || split_clip(name).is_some_and(|(sprite, _)| item.gives(sprite));
    trial.reach.items.iter().any(|item| item.layer == NEWCOMER && item.is_definition() && applies(item))
}

fn names_newcomer(layer: &Layer) -> bool {
    let is_such_manifest = |(path, text): &(String, Vec<u8>)| {
        path == "mod.ron" && String::from_utf8_lossy(text).contains(&format!("{NEWCOMER:?}"))
    };
    layer.id != NEWCOMER && layer.files.iter().any(is_such_manifest)
}

fn blame_on_a_mod(harm: &Harm) -> Option<&Problem> {
    match harm {
        Harm::Blamed(problem) if problem.mod_id.as_ref().is_some_and(|id| id != "base") => Some(problem),
        _ => None,
    }
}

/// Other layers' definitions of the problem's sprite, which work on what is blamed. With none, that can't have given
/// way: it has failed itself.
fn victims<'a>(trial: &'a Trial, problem: &'a Problem) -> impl Iterator<Item = &'a Item> {
    let (reach, name) = (&trial.reach, problem.sprite.as_deref().unwrap_or_default());
    let is_own_name = move |other: &str| other == name || split_clip(name).is_some_and(|(sprite, _)| sprite == other);
    let works_on = move |definition: &Item, blamed: &Item| {
        let applies = definition.gives(name) || split_clip(name).is_some_and(|(sprite, _)| definition.gives(sprite));
        let is_earlier = !blamed.is_definition() || blamed.height < definition.height;
        let is_input = |source: &String| !is_own_name(source) && reach.reaches(blamed, source, &|_| false);
        // An exact key or a clip works on the finished sprite, but a definition of the same name only on those below.
        let is_below = (is_earlier || !blamed.gives(name) || definition.has_clips && split_clip(name).is_some())
            && reach.reaches(blamed, name, &|_| false);
        applies && (is_below || reach.sources(definition, name).iter().any(is_input))
    };
    reach.items.iter().filter(move |definition| {
        let mut blamed = reach.items.iter().filter(|item| item.is_named_by(problem) && item.layer != definition.layer);
        definition.is_definition() && blamed.any(|blamed| works_on(definition, blamed))
    })
}

/// Whether the definition has no such error for the problem's sprite.
fn works(definition: &Item, problem: &Problem, built: &Built) -> bool {
    let is_its_error = |other: &&Problem| other.code == problem.code && definition.is_named_by(other);
    !built.faults().into_iter().filter(is_its_error).any(|other| is_about_the_sprite_of(problem, other))
}

/// Whether nothing is wrong with the problem's sprite.
fn is_whole(problem: &Problem, built: &Built) -> bool {
    let is_about_a_file = |it: &Problem| [ProblemCode::SheetInvalid, ProblemCode::ImageUnreadable].contains(&it.code);
    built.faults().iter().all(|other| !is_about_the_sprite_of(problem, other) || is_about_a_file(other))
}

fn is_about_the_sprite_of(problem: &Problem, other: &Problem) -> bool {
    other.sprites().any(|name| problem.sprite.as_deref() == Some(name))
}

fn without_the_blamed(trial: &Trial, problem: &Problem) -> Built {
    build_emptied(&trial.stack, |id| problem.mod_id.as_deref() == Some(id))
}
