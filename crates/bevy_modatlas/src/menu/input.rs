//! Listening to the keyboard, the mouse, fingers, the window and the installer.

use bevy::input::keyboard::KeyboardInput;
use bevy::input::mouse::{MouseScrollUnit, MouseWheel};
use bevy::prelude::*;
use bevy::ui::RelativeCursorPosition;
use bevy::window::FileDragAndDrop;
use modatlas::{BASE, InstallError, ModState};

use super::control::Control;
use super::sentences::Sentences;
use super::state::{Action, MenuState, Rows};
use super::style::{ModMenuStyle, Tone};
use super::widgets::{Details, Footer, ScrollBar};
use super::words::{ModMenuWords, Phrase};
use crate::mods::Mods;
use crate::mods::installs::{InstallFinished, InstallTask};
use crate::mods::saves::LoadOrderNotSaved;

pub(super) type Panes<'w, 's> = Query<
    'w,
    's,
    (&'static mut ScrollPosition, &'static ComputedNode, &'static RelativeCursorPosition),
    Or<(With<Details>, With<Footer>)>,
>;

/// It reads messages and not `ButtonInput`, so that a held key repeats, and a game may clear that while the menu is open.
pub(super) fn keys(
    mut keys: MessageReader<KeyboardInput>,
    mut shift: Local<bool>,
    mut panes: Panes,
    mut control: Control,
) {
    for key in keys.read() {
        if matches!(key.key_code, KeyCode::ShiftLeft | KeyCode::ShiftRight) {
            *shift = key.state.is_pressed();
        }
        if !key.state.is_pressed() {
            continue;
        }
        if Some(key.key_code) == control.menu.toggle_key && !key.repeat {
            control.menu.is_open ^= true;
            continue;
        }
        if !control.menu.is_open {
            continue;
        }
        control.state.has_gamepad = false;
        press(Key { code: key.key_code, has_shift: *shift, is_repeat: key.repeat }, &mut panes, &mut control);
    }
}

pub(super) struct Key {
    pub code: KeyCode,
    pub has_shift: bool,
    pub is_repeat: bool,
}

pub(super) fn press(Key { code, has_shift, is_repeat }: Key, panes: &mut Panes, control: &mut Control) {
    use KeyCode::*;
    let (focus, page) = (control.state.focus.clone(), control.state.rows_in_view as isize);
    let step = if matches!(code, ArrowUp | ArrowLeft | PageUp | Home) { -1 } else { 1 };
    match code {
        ArrowUp | ArrowDown if has_shift => control.act(if step < 0 { &Action::MoveUp } else { &Action::MoveDown }),
        ArrowUp | ArrowDown if focus.is_none() => control.select_by(step),
        ArrowUp | ArrowDown | ArrowLeft | ArrowRight => control.focus_by(step),
        Tab => control.focus_by(if has_shift { -1 } else { 1 }),
        PageUp | PageDown if has_shift || focus.is_some() => {
            for (mut position, node, _) in panes {
                scroll_pane(&mut position, node, step as f32 * 0.8 * node.size.y * node.inverse_scale_factor);
            }
        }
        PageUp | PageDown => control.select_by(step * page),
        Home | End => control.select_by(step * isize::MAX),
        _ if is_repeat => {}
        Space | Enter | NumpadEnter => {
            let action = focus.unwrap_or_else(|| Action::Switch(control.state.selected.clone()));
            control.act(&action);
        }
        KeyI => control.act(&Action::ChooseZip),
        KeyT => control.act(&Action::TrySuspects),
        Delete => control.ask_to_remove(),
        Escape if control.state.question.is_some() => control.act(&Action::Cancel),
        Escape => {
            control.act(if focus.is_some() || control.state.hides_list() { &Action::Back } else { &Action::Close })
        }
        _ => {}
    }
}

pub(super) fn scrolling(
    mut wheel: MessageReader<MouseWheel>,
    touches: Option<Res<Touches>>,
    // Of a row. A touchpad sends many small steps.
    mut remainder: Local<f32>,
    mut last_finger: Local<Option<(u64, f32)>>,
    mut panes: Panes,
    bar: Query<(&Interaction, &RelativeCursorPosition), With<ScrollBar>>,
    style: Res<ModMenuStyle>,
    mods: Res<Mods>,
    mut state: ResMut<MenuState>,
) {
    let in_rows =
        |turn: &MouseWheel| if turn.unit == MouseScrollUnit::Line { turn.y } else { turn.y / style.row_height };
    let finger = touches.and_then(|touches| touches.iter().next().map(|finger| (finger.id(), finger.position().y)));
    let swipe = std::mem::replace(&mut *last_finger, finger).zip(finger).filter(|(before, now)| before.0 == now.0);
    let down =
        swipe.map_or(0.0, |(before, now)| before.1 - now.1) / style.row_height - wheel.read().map(in_rows).sum::<f32>();
    if panes.is_empty() {
        return;
    }
    let pane = panes.iter_mut().find(|(.., cursor)| cursor.cursor_over());
    if let Some((mut position, node, _)) = pane
        && down != 0.0
    {
        scroll_pane(&mut position, node, down * style.row_height * state.layout.unit);
    } else if down != 0.0 {
        *remainder += down;
        (state.first_row, state.seeks_selected) = (state.first_row.saturating_add_signed(*remainder as isize), false);
        *remainder = remainder.fract();
    }
    if let Ok((Interaction::Pressed, RelativeCursorPosition { normalized: Some(at), .. })) = bar.single() {
        let middle = (at.y + 0.5) * Rows::new(mods.list()).count() as f32;
        (state.first_row, state.seeks_selected) = ((middle - state.rows_in_view as f32 / 2.0).round() as usize, false);
    }
}

/// From where the layout has put it, which is within bounds.
pub(super) fn scroll_pane(position: &mut ScrollPosition, node: &ComputedNode, down: f32) {
    position.y = node.scroll_position.y * node.inverse_scale_factor + down;
}

pub(super) fn dropped_files(mut drops: MessageReader<FileDragAndDrop>, mut control: Control) {
    for drop in drops.read() {
        if !control.menu.installs_dropped_zips {
            continue;
        }
        control.state.is_file_hovering = matches!(drop, FileDragAndDrop::HoveredFile { .. });
        let FileDragAndDrop::DroppedFile { path_buf, .. } = drop else { continue };
        // Any other file is the game's business, unless it is dropped on the menu.
        if control.menu.is_open || path_buf.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("zip")) {
            control.install(vec![Ok(path_buf.clone().into())]);
        }
    }
}

pub(super) fn files_from_browser(mut control: Control) {
    let Some(browser) = &mut control.browser else { return };
    browser.accepts_drops = control.menu.installs_dropped_zips;
    // Otherwise they are the game's.
    if !browser.accepts_drops {
        return;
    }
    let (is_hovering, zips) = (browser.is_hovering(), browser.take());
    control.state.reborrow().map_unchanged(|state| &mut state.is_file_hovering).set_if_neq(is_hovering);
    if !zips.is_empty() {
        control.install(zips);
    }
}

pub(super) fn outcomes(
    mut installs: MessageReader<InstallFinished>,
    mut failures: MessageReader<LoadOrderNotSaved>,
    words: Res<ModMenuWords>,
    mut state: ResMut<MenuState>,
) {
    for InstallFinished { task, result } in installs.read() {
        match result {
            Ok(change) => {
                let is_left_out = change.after.as_ref().is_some_and(|info| matches!(info.state, ModState::LeftOut(_)));
                state.tell(
                    Sentences(&words)
                        .change(change, matches!(task, InstallTask::Remove(_) | InstallTask::DeleteHandPlaced(_))),
                    if change.is_overshadowed || is_left_out { Tone::Warning } else { Tone::Good },
                );
                // A download that ends must not take the player away from a question.
                if state.question.is_none() || state.selected == change.id {
                    state.select(if change.after.is_some() { &change.id } else { BASE });
                }
            }
            Err(error) => {
                let outcome =
                    if matches!(task, InstallTask::Install(_)) { Phrase::InstallFailed } else { Phrase::ChangeFailed };
                let reason = match error {
                    InstallError::Refused(problem) => Sentences(&words).problem(problem).0,
                    other => other.to_string(),
                };
                state.tell(words.fill(outcome, &[("reason", &reason)]), Tone::Bad);
            }
        }
    }
    for LoadOrderNotSaved { error } in failures.read() {
        state.tell(words.fill(Phrase::SaveFailed, &[("reason", error)]), Tone::Bad);
    }
}
