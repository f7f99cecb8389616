//! Keeping the menu's nodes in line with what it has to say. Only the rows in view exist.

use bevy::prelude::*;
use bevy::ui::DefaultUiCamera;

use super::content::{Line, MenuContent, controls};
use super::layout::Layout;
use super::settings::ModMenu;
use super::state::{Action, MenuState, Rows};
use super::style::ModMenuStyle;
use super::widgets::{Activity, Details, Footer, Help, List, Pane, ROW_GAP, Resting, Root, Thumb, Tools, Widgets};
use super::words::{ModMenuWords, Phrase};
use crate::draw::readable::ReadableText;
use crate::mods::Mods;

/// However long the list, the thumb can be seen.
const SHORTEST_THUMB: f32 = 0.05;

pub(super) fn open_or_close(
    menu: Res<ModMenu>,
    (style, words): (Res<ModMenuStyle>, Res<ModMenuWords>),
    (camera, cameras, ui_scale): (DefaultUiCamera, Query<&Camera>, Option<Res<UiScale>>),
    root: Query<Entity, With<Root>>,
    mut state: ResMut<MenuState>,
    mut commands: Commands,
) {
    let mut root = root.iter().next();
    if root.is_none() && !menu.is_open {
        return;
    }
    let screen = camera.get().and_then(|camera| cameras.get(camera).ok()?.logical_viewport_size());
    let layout = screen.map_or(Layout::DESKTOP, |screen| Layout::on(screen, ui_scale.map_or(1.0, |scale| scale.0)));
    let looks_different = style.is_changed() || words.is_changed() || layout != state.layout;
    if let Some(root) = root.take_if(|_| !menu.is_open || looks_different) {
        commands.entity(root).despawn();
        (state.focus, state.question) = (None, None);
        if !menu.is_open {
            state.clear_notices();
            state.is_reading = false;
        }
    }
    if menu.is_open && root.is_none() {
        state.layout = layout;
        commands.spawn(Widgets { style: &style, words: &words, layout }.frame());
    }
}

pub(super) fn measure(
    list: Single<(&ComputedNode, Option<&Children>), With<List>>,
    nodes: Query<&ComputedNode>,
    style: Res<ModMenuStyle>,
    mods: Res<Mods>,
    mut state: ResMut<MenuState>,
) {
    /// Against a style whose rows have next to no height.
    const MOST_ROWS: usize = 200;
    let height_of = |node: &ComputedNode| node.size.y * node.inverse_scale_factor / state.layout.unit + ROW_GAP;
    let (list, rows) = *list;
    let mut room = height_of(list);
    let most = ((room / style.row_height) as usize).clamp(1, MOST_ROWS);
    let mut in_view = most;
    if state.layout.is_phone {
        // A row grows with its name, so only the layout can tell how many fit.
        let heights = rows.into_iter().flatten().filter_map(|&row| nodes.get(row).ok()).map(height_of);
        let fitting = heights
            .take_while(|height| {
                room -= height;
                room > -1.0
            })
            .count();
        in_view = (fitting + (room / 2.0 / style.row_height) as usize).clamp(1, most);
    }
    if list.size.y > 0.0 && (in_view, most) != (state.rows_in_view, state.rows_to_spawn) {
        state.rows_to_spawn = most;
        state.resize(in_view, Rows::new(mods.list()));
    }
}

pub(super) fn fill(
    content: MenuContent,
    (menu, style, mut state): (Res<ModMenu>, Res<ModMenuStyle>, ResMut<MenuState>),
    mut list: Single<(Entity, &mut List)>,
    mut details: Single<(Entity, &mut Details, &mut ScrollPosition)>,
    mut footer: Single<(Entity, &mut Footer, &mut ScrollPosition), Without<Details>>,
    mut tools: Single<(Entity, &mut Tools)>,
    mut activity: Single<&mut ReadableText, With<Activity>>,
    mut commands: Commands,
) {
    let has_other_activity = activity.set_if_neq(ReadableText::new(content.activity()));
    if !(has_other_activity || content.is_changed() || state.is_changed() || list.1.is_added()) {
        return;
    }
    let (state, rows) = (&mut *state, Rows::new(content.mods.list()));
    let widgets = Widgets { style: &style, words: &content.words, layout: state.layout };
    state.settle(rows);
    // The control may have gone with an update, or with its mod.
    let controls = controls(rows, state, &menu, content.mods.game());
    state.focus.take_if(|focus| !controls.contains(focus));
    state.question.take_if(|_| controls.is_empty());

    let in_view = state.first_row..rows.count().min(state.first_row + state.rows_to_spawn);
    let new = in_view.map(|row| content.row(rows.at(row), state)).collect();
    show(commands.entity(list.0), &mut list.1.0, new, |parent, row| widgets.row(parent, row));

    let new = content.details(rows, state);
    if !matches!((details.1.0.first(), new.first()), (Some(Line::Title(old)), Some(Line::Title(new))) if old.id == new.id)
    {
        details.2.y = 0.0;
    }
    show(commands.entity(details.0), &mut details.1.0, new, |parent, line| widgets.line(parent, line));

    let new = content.footer(state);
    if footer.1.0 != new {
        footer.2.y = 0.0;
    }
    show(commands.entity(footer.0), &mut footer.1.0, new, |parent, line| widgets.line(parent, line));
    show(commands.entity(tools.0), &mut tools.1.0, content.tools(state), |parent, (label, action)| {
        parent.spawn(widgets.button(*label, action.clone()));
    });
}

/// Shows the pane that the player is at, the scroll bars' thumbs, and the help for what they hold.
pub(super) fn arrange(
    (state, mods, words): (Res<MenuState>, Res<Mods>, Res<ModMenuWords>),
    details: Single<&ComputedNode, With<Details>>,
    mut help: Single<&mut ReadableText, With<Help>>,
    mut nodes: Query<(&mut Node, AnyOf<(&Pane, &Thumb, &Help)>)>,
) {
    help.set_if_neq(ReadableText::new(words.say(if state.has_gamepad {
        Phrase::GamepadHelp
    } else {
        Phrase::KeyHelp
    })));
    let display = |is_shown| if is_shown { Display::Flex } else { Display::None };
    for (mut node, parts) in &mut nodes {
        let mut new = node.clone();
        match parts {
            (Some(Pane::List), ..) => new.display = display(!state.hides_list()),
            (Some(Pane::Details), ..) => new.display = display(state.hides_list() || !state.layout.has_one_pane),
            (_, Some(Thumb::OfList), _) => {
                let [before, shown, all] = [state.first_row, state.rows_in_view, Rows::new(mods.list()).count()];
                (new.top, new.height) = thumb(before as f32, shown as f32, all as f32);
            }
            (_, Some(Thumb::OfDetails), _) => {
                (new.top, new.height) = thumb(details.scroll_position.y, details.size.y, details.content_size.y);
            }
            _ => new.display = display(state.has_gamepad || !state.layout.is_phone),
        }
        node.set_if_neq(new);
    }
}

/// Its top and its height. It has none if `all` is shown.
fn thumb(before: f32, shown: f32, all: f32) -> (Val, Val) {
    if all < shown + 1.0 {
        return (percent(0), percent(0));
    }
    let length = (shown / all).max(SHORTEST_THUMB);
    (percent(100.0 * (before / (all - shown)).min(1.0) * (1.0 - length)), percent(100.0 * length))
}

/// Gives `parent` one child for each of the `new` items. Those that it has `shown` already are kept, since laying out
/// text is what costs.
fn show<T: PartialEq>(
    mut parent: EntityCommands,
    shown: &mut Vec<T>,
    new: Vec<T>,
    spawn: impl Fn(&mut ChildSpawnerCommands, &T),
) {
    if *shown == new {
        return;
    }
    // For each item, its place among the old children followed by those that are spawned now.
    let (mut places, mut next) = (Vec::new(), shown.len());
    for item in &new {
        let kept = (0..shown.len()).find(|place| shown[*place] == *item && !places.contains(place));
        places.push(kept.unwrap_or(next));
        if kept.is_none() {
            parent.with_children(|parent| spawn(parent, item));
            next += 1;
        }
    }
    *shown = new;
    parent.queue(move |mut parent: EntityWorldMut| {
        let children = parent.get::<Children>().map(|children| children.to_vec()).unwrap_or_default();
        let wanted: Vec<_> = places.iter().filter_map(|place| children.get(*place).copied()).collect();
        let unwanted = children.into_iter().filter(|child| !wanted.contains(child));
        parent.world_scope(|world| unwanted.for_each(|child| _ = world.despawn(child)));
        parent.replace_children(&wanted);
    });
}

pub(super) fn shade(
    mut controls: Query<(&Action, &Interaction, &Resting, &mut BackgroundColor, &mut BorderColor)>,
    style: Res<ModMenuStyle>,
    state: Res<MenuState>,
) {
    for (action, interaction, resting, mut background, mut border) in &mut controls {
        let has_focus = match &state.focus {
            Some(focus) => focus == action,
            None => matches!(action, Action::Select(id) if *id == state.selected),
        };
        background.set_if_neq(BackgroundColor(if *interaction == Interaction::None {
            resting.0
        } else {
            style.hovered
        }));
        border.set_if_neq(BorderColor::all(if has_focus { style.accent } else { Color::NONE }));
    }
}

/// Scrolls the details to a control that has just got the focus.
pub(super) fn reveal_focus(
    mut pane: Single<(&mut ScrollPosition, &ComputedNode, &UiGlobalTransform), With<Details>>,
    controls: Query<(&Action, &ComputedNode, &UiGlobalTransform)>,
    state: Res<MenuState>,
    mut revealed: Local<Option<Action>>,
) {
    if *revealed == state.focus {
        return;
    }
    let (position, pane, pane_at) = &mut *pane;
    match &state.focus {
        // The one control that also stands in the list.
        Some(Action::Switch(_)) => position.y = 0.0,
        Some(focus) => {
            // One that was spawned in this frame has no place yet.
            let found = controls.iter().find(|(action, node, _)| *action == focus && node.size.y > 0.0);
            let Some((_, node, at)) = found else { return };
            let (offset, room) =
                (at.translation.y - pane_at.translation.y, (pane.size.y / 2.0 - 2.0 * node.size.y).max(0.0));
            position.y = (pane.scroll_position.y + offset - offset.clamp(-room, room)) * pane.inverse_scale_factor;
        }
        None => {}
    }
    revealed.clone_from(&state.focus);
}
