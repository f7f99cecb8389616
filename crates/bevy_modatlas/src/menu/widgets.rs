//! The menu's nodes. All text passes through here, where it is made safe to show.

use bevy::prelude::*;
use bevy::ui::{FocusPolicy, RelativeCursorPosition};
use modatlas::printable;

use super::content::{Line, Row};
use super::state::Action;
use super::style::{ModMenuStyle, Tone};
use crate::mods::readable::ReadableText;
use crate::version::button;

const MOST_IN_A_LABEL: usize = 60;
const MOST_IN_A_PARAGRAPH: usize = 400;
pub(super) const ROW_GAP: f32 = 4.0;
/// Font sizes, relative to the style's.
const SMALL: f32 = 0.86;
const LARGE: f32 = 1.5;

#[derive(Component)]
pub(super) struct Root;

#[derive(Component)]
pub(super) struct Activity;

/// These four hold what their children show.
#[derive(Component, Default)]
pub(super) struct List(pub Vec<Row>);

#[derive(Component, Default)]
pub(super) struct Details(pub Vec<Line>);

#[derive(Component, Default)]
pub(super) struct Footer(pub Vec<Line>);

/// In the header, where nothing can push them out of view.
#[derive(Component, Default)]
pub(super) struct Tools(pub Vec<(&'static str, Action)>);

#[derive(Component)]
pub(super) struct ScrollBar;

#[derive(Component)]
pub(super) struct Thumb;

/// A control's colour while the pointer is elsewhere.
#[derive(Component)]
pub(super) struct Resting(pub Color);

/// Escaping lengthens a text, so it is cut both before and after.
fn bounded(text: &str, most: usize) -> String {
    let start = text.chars().take(most + 1).collect::<String>().replace('\t', " ");
    let mut safe = printable(&start);
    if let Some((end, _)) = safe.char_indices().nth(most) {
        safe.replace_range(end.., "...");
    }
    safe
}

fn across(gap: f32) -> Node {
    Node { align_items: AlignItems::Center, column_gap: px(gap), flex_shrink: 0.0, ..default() }
}

fn down(gap: f32) -> Node {
    Node { flex_direction: FlexDirection::Column, row_gap: px(gap), ..default() }
}

/// Takes the room that is left, however much its children want.
fn filling(node: Node) -> Node {
    Node { flex_grow: 1.0, flex_shrink: 1.0, flex_basis: px(0), min_width: px(0), min_height: px(0), ..node }
}

pub(super) struct Widgets<'a>(pub &'a ModMenuStyle);

impl Widgets<'_> {
    fn rounded(&self, node: Node) -> Node {
        Node { border_radius: BorderRadius::all(px(self.0.corner_radius)), ..node }
    }

    fn text(&self, text: ReadableText, scale: f32, tone: Tone) -> impl Bundle + use<> {
        let font =
            TextFont { font: self.0.font.clone(), ..TextFont::from_font_size((self.0.font_size * scale).round()) };
        (Text::default(), text, font, TextColor(self.0.color(tone)))
    }

    fn label(&self, text: &str, scale: f32, tone: Tone) -> impl Bundle + use<> {
        (self.text(ReadableText::new(bounded(text, MOST_IN_A_LABEL)), scale, tone), TextLayout::no_wrap())
    }

    fn paragraph(&self, text: &str, scale: f32, tone: Tone) -> impl Bundle + use<> {
        let layout = TextLayout::linebreak(LineBreak::WordOrCharacter);
        let text = ReadableText::new(bounded(text, MOST_IN_A_PARAGRAPH));
        (self.text(text, scale, tone), layout, Node { flex_shrink: 0.0, ..default() })
    }

    /// Its border shows the keyboard's focus.
    fn control(&self, action: Action, color: Color, node: Node) -> impl Bundle + use<> {
        (button(), action, Resting(color), BackgroundColor(color), self.rounded(Node { border: px(2).all(), ..node }))
    }

    pub fn button(&self, label: &str, action: Action) -> impl Bundle + use<> {
        let node = Node { padding: UiRect::axes(px(9), px(4)), ..across(0.0) };
        (self.control(action, self.0.control, node), children![self.label(label, 1.0, Tone::Plain)])
    }

    /// The knob's side tells its state too, for those who can't tell the colours.
    fn switch(&self, is_on: bool) -> impl Bundle + use<> {
        let (side, track, knob) = match is_on {
            true => (JustifyContent::End, self.0.good, self.0.panel),
            false => (JustifyContent::Start, self.0.panel, self.0.dim),
        };
        let pill = |width, height| Node { width, height, border_radius: BorderRadius::MAX, ..across(0.0) };
        (
            Node { justify_content: side, padding: px(3).all(), ..pill(px(36), px(20)) },
            BackgroundColor(track),
            children![(pill(px(14), px(14)), BackgroundColor(knob))],
        )
    }

    /// The icon or an initial, and beside that the name and the version.
    fn identity(&self, parent: &mut ChildSpawnerCommands, row: &Row, side: f32, scale: f32) {
        let tone = if row.is_on == Some(false) { Tone::Dim } else { Tone::Plain };
        let square = Node { width: px(side), height: px(side), justify_content: JustifyContent::Center, ..across(0.0) };
        let mut icon = parent.spawn(self.rounded(square));
        match &row.icon {
            Some(image) => icon.insert(ImageNode::new(image.clone())),
            None => {
                let initial: String = row.name.chars().take(1).flat_map(char::to_uppercase).collect();
                let initial = ReadableText::new(printable(&initial)).cut_at(1);
                icon.insert(BackgroundColor(self.0.panel)).with_child(self.text(initial, scale * 1.3, Tone::Dim))
            }
        };
        let small_print = [(&row.version, Tone::Dim), (&row.remark.0, row.remark.1)];
        let small_print = small_print.into_iter().filter(|(text, _)| !text.is_empty());
        let small_print: Vec<_> = small_print.map(|(text, tone)| self.label(text, SMALL, tone)).collect();
        parent.spawn((
            Node { overflow: Overflow::clip(), ..filling(down(2.0)) },
            children![
                self.label(&row.name, scale, tone),
                (across(10.0), Children::spawn(SpawnIter(small_print.into_iter())))
            ],
        ));
    }

    pub fn row(&self, list: &mut ChildSpawnerCommands, row: &Row) {
        let height = self.0.row_height - ROW_GAP;
        let node = Node { height: px(height), padding: UiRect::horizontal(px(4)), ..across(10.0) };
        let color = if row.is_selected { self.0.control } else { self.0.card };
        list.spawn(self.control(Action::Select(row.id.clone()), color, node)).with_children(|parent| {
            self.identity(parent, row, height - 12.0, 1.0);
            if let Some(is_on) = row.is_on {
                let node = Node { padding: px(8).all(), ..across(0.0) };
                parent.spawn((button(), Action::Switch(row.id.clone()), node, children![self.switch(is_on)]));
            }
        });
    }

    pub fn line(&self, parent: &mut ChildSpawnerCommands, line: &Line) {
        match line {
            Line::Title(row) => {
                _ = parent
                    .spawn(Node { margin: px(4).bottom(), ..across(14.0) })
                    .with_children(|title| self.identity(title, row, 64.0, LARGE))
            }
            Line::Heading(text) => {
                parent.spawn((
                    Node { margin: px(8).top(), ..across(0.0) },
                    children![self.label(text, SMALL, Tone::Dim)],
                ));
            }
            Line::Text(text, tone) => _ = parent.spawn(self.paragraph(text, 1.0, *tone)),
            Line::Buttons(buttons) => {
                let node = Node { flex_wrap: FlexWrap::Wrap, row_gap: px(6), margin: px(6).vertical(), ..across(6.0) };
                parent.spawn(node).with_children(|parent| {
                    buttons.iter().for_each(|(label, action)| _ = parent.spawn(self.button(label, action.clone())));
                });
            }
            Line::Option { label, is_on, action } => {
                parent.spawn((
                    self.control(action.clone(), self.0.card, Node { padding: px(3).all(), ..across(10.0) }),
                    children![
                        self.switch(*is_on),
                        (filling(down(0.0)), children![self.paragraph(label, 1.0, Tone::Plain)])
                    ],
                ));
            }
        }
    }

    /// The menu with nothing in it yet.
    pub fn frame(&self, key_help: &str) -> impl Bundle + use<> {
        let style = self.0;
        let header = children![
            self.label("Mods", LARGE, Tone::Plain),
            (Activity, self.label("", 1.0, Tone::Warning), filling(default())),
            (Tools::default(), across(6.0)),
            self.button("Close", Action::Close),
        ];
        let thumb = Node { position_type: PositionType::Absolute, width: percent(100), ..default() };
        let details = Node { padding: px(14).all(), overflow: Overflow::scroll_y(), ..filling(down(5.0)) };
        let body = children![
            (
                List::default(),
                Node { width: percent(40), flex_shrink: 0.0, overflow: Overflow::clip(), ..down(ROW_GAP) }
            ),
            (
                ScrollBar,
                button(),
                RelativeCursorPosition::default(),
                self.rounded(Node { width: px(12), ..across(0.0) }),
                children![(Thumb, self.rounded(thumb), BackgroundColor(style.hovered))],
            ),
            (Details::default(), self.rounded(details), BackgroundColor(style.card), RelativeCursorPosition::default()),
        ];
        let panel = Node {
            width: style.width,
            height: style.height,
            max_width: percent(100),
            max_height: percent(100),
            padding: px(16).all(),
            border_radius: BorderRadius::all(px(2.0 * style.corner_radius)),
            ..down(10.0)
        };
        let parts = children![
            (across(16.0), header),
            (filling(Node { column_gap: px(6), ..default() }), body),
            (
                Footer::default(),
                Node { flex_shrink: 0.0, max_height: percent(20), overflow: Overflow::scroll_y(), ..down(2.0) },
                RelativeCursorPosition::default(),
            ),
            self.paragraph(key_help, SMALL, Tone::Dim),
        ];
        let screen = Node {
            position_type: PositionType::Absolute,
            width: percent(100),
            height: percent(100),
            justify_content: JustifyContent::Center,
            ..across(0.0)
        };
        // It keeps the pointer from the game's own interface.
        let blocking = (Interaction::None, FocusPolicy::Block, GlobalZIndex(style.z_index));
        (
            Root,
            screen,
            blocking,
            BackgroundColor(style.backdrop),
            children![(panel, BackgroundColor(style.panel), parts)],
        )
    }
}
