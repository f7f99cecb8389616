//! From a tree to its text. Comments are not kept.

use super::tree::{NodeId, ROOT, Shape, Tree};

/// What lies deeper stands on one line, so that no text grows by much.
const INDENTED_LEVELS: usize = 8;
const NEW_LINE: &str = "\n                ";
/// A longer value is cut short where it is shown to people.
const SHOWN_BYTES: usize = 80;

pub(super) fn whole(tree: &Tree) -> String {
    let mut text = String::with_capacity(tree.text.len());
    tree.attributes.iter().for_each(|&attribute| text.extend([tree.text(attribute), "\n"]));
    write_value(tree, ROOT, 0, usize::MAX, &mut text);
    text + "\n"
}

pub(super) fn on_one_line(tree: &Tree, node: NodeId) -> String {
    let mut text = String::new();
    write_value(tree, node, INDENTED_LEVELS, usize::MAX, &mut text);
    text
}

/// For people.
pub(super) fn in_short(tree: &Tree, node: NodeId) -> String {
    let mut text = String::new();
    write_value(tree, node, INDENTED_LEVELS, SHOWN_BYTES, &mut text);
    if text.len() > SHOWN_BYTES {
        text.truncate(text.floor_char_boundary(SHOWN_BYTES));
        text.push('…');
    }
    text
}

/// It may stop once the text has more than `most` bytes.
fn write_value(tree: &Tree, node: NodeId, level: usize, most: usize, text: &mut String) {
    let (shape, options, members) = (tree.shape(node), tree.nodes[node].options, tree.members_of(node));
    (0..options).for_each(|_| text.push_str("Some("));
    text.push_str(tree.word(node));
    let [open, close] = match shape {
        Shape::Word => ["", ""],
        Shape::List => ["[", "]"],
        Shape::Map => ["{", "}"],
        Shape::Tuple | Shape::Struct => ["(", ")"],
    };
    let is_flat = || members.iter().all(|&member| tree.shape(member) == Shape::Word);
    let is_one_line = level >= INDENTED_LEVELS || (members.len() <= 8 || shape.is_sequence()) && is_flat();
    let next_line = |level: usize, text: &mut String| text.push_str(&NEW_LINE[..1 + 2 * level]);
    text.push_str(open);
    for (place, &member) in members.iter().enumerate() {
        if text.len() > most {
            return;
        }
        match (place, is_one_line) {
            (0, true) => {}
            (_, true) => text.push_str(", "),
            (_, false) => {
                text.extend((place > 0).then_some(','));
                next_line(level + 1, text);
            }
        }
        if shape.has_keys() {
            text.extend([tree.text(tree.nodes[member].key), ": "]);
        }
        write_value(tree, member, level + 1, most, text);
    }
    if !is_one_line {
        next_line(level, text);
    }
    text.push_str(close);
    (0..options).for_each(|_| text.push(')'));
}
