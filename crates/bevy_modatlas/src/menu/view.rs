//! Keeping the menu's nodes in line with what it has to say. Only the rows in view exist.

use bevy::prelude::*;

use super::content::{Line, MenuContent, controls};
use super::input::KEY_HELP;
use super::settings::ModMenu;
use super::state::{Action, MenuState, Rows};
use super::style::ModMenuStyle;
use super::widgets::{Activity, Details, Footer, List, ROW_GAP, Resting, Root, Thumb, Tools, Widgets};
use crate::mods::Mods;
use crate::mods::readable::ReadableText;

/// However long the list, the thumb can be seen.
const SHORTEST_THUMB: f32 = 0.05;

pub(super) fn open_or_close(
    menu: Res<ModMenu>,
    style: Res<ModMenuStyle>,
    root: Query<Entity, With<Root>>,
    mut state: ResMut<MenuState>,
    mut commands: Commands,
) {
    let mut root = root.iter().next();
    if let Some(root) = root.take_if(|_| !menu.is_open || style.is_changed()) {
        commands.entity(root).despawn();
        (state.focus, state.question) = (None, None);
        if !menu.is_open {
            state.clear_notices();
        }
    }
    if menu.is_open && root.is_none() {
        commands.spawn(Widgets(&style).frame(KEY_HELP));
    }
}

pub(super) fn measure(
    list: Single<&ComputedNode, With<List>>,
    style: Res<ModMenuStyle>,
    mods: Res<Mods>,
    mut state: ResMut<MenuState>,
) {
    /// Against a style whose rows have next to no height.
    const MOST_ROWS: usize = 200;
    let rows = (((list.size.y * list.inverse_scale_factor + ROW_GAP) / style.row_height) as usize).clamp(1, MOST_ROWS);
    if list.size.y > 0.0 && rows != state.rows_in_view {
        state.resize(rows, Rows::new(mods.list()));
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
    mut thumb: Single<&mut Node, With<Thumb>>,
    mut commands: Commands,
) {
    let has_other_activity = activity.set_if_neq(ReadableText::new(content.activity()));
    if !(has_other_activity || content.is_changed() || state.is_changed() || list.1.is_added()) {
        return;
    }
    let (state, rows, widgets) = (&mut *state, Rows::new(content.mods.list()), Widgets(&style));
    state.settle(rows);
    // The control may have gone with an update, or with its mod.
    let controls = controls(rows, state, &menu, content.mods.game());
    state.focus.take_if(|focus| !controls.contains(focus));
    state.question.take_if(|_| controls.is_empty());

    let in_view = state.first_row..rows.count().min(state.first_row + state.rows_in_view);
    let length = (in_view.len() as f32 / rows.count() as f32).max(SHORTEST_THUMB);
    let place = in_view.start as f32 / (rows.count() - in_view.len()).max(1) as f32;
    let (top, height) =
        (percent(100.0 * place * (1.0 - length)), percent(if length < 1.0 { 100.0 * length } else { 0.0 }));
    if (thumb.top, thumb.height) != (top, height) {
        (thumb.top, thumb.height) = (top, height);
    }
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
    show(commands.entity(tools.0), &mut tools.1.0, content.tools(), |parent, (label, action)| {
        parent.spawn(widgets.button(label, action.clone()));
    });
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
