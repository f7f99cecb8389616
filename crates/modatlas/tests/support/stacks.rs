//! Trying many random stacks, and showing those that fail in few words.

use std::ops::Range;

use crate::support::Layer;

/// Takes out mods, files, definitions and their fields, for as long as the stack still fails.
pub fn shrink(mut stack: Vec<Layer>, fails: impl Fn(&[Layer]) -> bool) -> Vec<Layer> {
    loop {
        let mut has_shrunk = false;
        let mut attempt = |stack: &mut Vec<Layer>, change: &dyn Fn(&mut Vec<Layer>)| {
            let mut smaller = stack.clone();
            change(&mut smaller);
            let still_fails = fails(&smaller);
            if still_fails {
                (*stack, has_shrunk) = (smaller, true);
            }
            still_fails
        };
        for layer in (1..stack.len()).rev() {
            attempt(&mut stack, &|stack| _ = stack.remove(layer));
        }
        for layer in (0..stack.len()).rev() {
            for file in (0..stack[layer].files.len()).rev() {
                if attempt(&mut stack, &|stack| _ = stack[layer].files.remove(file)) {
                    continue;
                }
                let mut tried = 0;
                while let Some(span) = list_items(&stack[layer].files[file]).get(tried) {
                    if !attempt(&mut stack, &|stack| _ = stack[layer].files[file].1.drain(span.clone())) {
                        tried += 1;
                    }
                }
            }
        }
        if !has_shrunk {
            return stack;
        }
    }
}

/// Each thing between the brackets and commas of a RON file, with its comma. The outermost come first.
fn list_items((path, text): &(String, Vec<u8>)) -> Vec<Range<usize>> {
    if !path.ends_with(".ron") {
        return Vec::new();
    }
    let (mut items, mut starts, mut is_quoted) = (Vec::new(), Vec::new(), false);
    for (at, &letter) in text.iter().enumerate() {
        match letter {
            b'"' => is_quoted = !is_quoted,
            _ if is_quoted => {}
            b'(' | b'[' | b'{' => starts.push(at + 1),
            b',' | b')' | b']' | b'}' => {
                let Some(start) = starts.pop() else { continue };
                let has_comma = letter == b',';
                if !text[start..at].trim_ascii().is_empty() {
                    items.push((starts.len(), start..at + usize::from(has_comma)));
                }
                if has_comma {
                    starts.push(at + 1);
                }
            }
            _ => {}
        }
    }
    items.sort_by_key(|(depth, span)| (*depth, std::cmp::Reverse(span.start)));
    items.into_iter().map(|(_, span)| span).collect()
}

/// A line for each layer.
pub fn describe(stack: &[Layer]) -> String {
    let file = |(path, bytes): &(String, Vec<u8>)| match image::load_from_memory(bytes) {
        Ok(image) => format!(" {path} {}×{};", image.width(), image.height()),
        Err(_) if path.ends_with(".png") => format!(" {path} broken;"),
        Err(_) if path.ends_with(".aseprite") => format!(" {path} {};", describe_aseprite(bytes)),
        Err(_) if path.ends_with(".json") => format!(" {path} {};", String::from_utf8_lossy(bytes).replace('"', "")),
        Err(_) => {
            let text = String::from_utf8_lossy(bytes).split_whitespace().collect::<Vec<_>>().join(" ");
            format!(" {path} {};", text.replace(", )", ")").replace("( ", "(").replace(", ]", "]").replace(", }", "}"))
        }
    };
    let line = |layer: &Layer| format!("  {}:{}\n", layer.id, layer.files.iter().map(file).collect::<String>());
    stack.iter().map(line).collect()
}

fn describe_aseprite(bytes: &[u8]) -> String {
    let Ok(file) = aseprite_loader::binary::file::parse_file(bytes) else { return "broken".to_owned() };
    let mut words = format!("{} frames of {}×{}", file.frames.len(), file.header.width, file.header.height);
    for tag in &file.tags {
        let (name, frames, direction, repeat) = (tag.name, &tag.frames, tag.animation_direction, tag.animation_repeat);
        words += &format!(", tag {name} {frames:?} {direction:?} ×{repeat}");
    }
    for slice in &file.slices {
        words += &format!(", slice {}", slice.name);
    }
    words
}
