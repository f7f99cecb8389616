//! JSON as the command writes it.

use std::io::{self, Write};

use serde::Serialize;
use serde_json::ser::{CompactFormatter, Formatter, Serializer};

/// Writes `value` on one line. Whole numbers have no fraction, and the text is safe for a terminal.
pub fn write(out: &mut dyn Write, value: &impl Serialize) -> io::Result<()> {
    value.serialize(&mut Serializer::with_formatter(&mut *out, Plain))?;
    writeln!(out)
}

struct Plain;

impl Formatter for Plain {
    fn write_f32<W: ?Sized + Write>(&mut self, out: &mut W, value: f32) -> io::Result<()> {
        // Adding 0 turns -0 into 0.
        if value.fract() == 0.0 { write!(out, "{}", value + 0.0) } else { CompactFormatter.write_f32(out, value) }
    }

    /// JSON itself escapes only the controls below a space.
    fn write_string_fragment<W: ?Sized + Write>(&mut self, out: &mut W, text: &str) -> io::Result<()> {
        if text.bytes().all(|byte| byte < 0x7f) {
            return out.write_all(text.as_bytes());
        }
        for c in text.chars() {
            let mut buffer = [0; 4];
            let spelled = &*c.encode_utf8(&mut buffer);
            if modatlas::printable(spelled) == spelled {
                out.write_all(spelled.as_bytes())?;
            } else {
                c.encode_utf16(&mut [0; 2]).iter().try_for_each(|unit| write!(out, "\\u{unit:04x}"))?;
            }
        }
        Ok(())
    }
}
