//! Hashes that stand for content.

use serde::Serialize;
use xxhash_rust::xxh3::xxh3_128;

/// Wide enough that equal digests can be taken for equal content.
pub(crate) type Digest = u128;

/// Stands for the bytes, on every machine.
pub fn hash_content(bytes: &[u8]) -> [u8; 16] {
    xxh3_128(bytes).to_le_bytes()
}

/// Hashes values by their serialized form, in one reused buffer.
#[derive(Default)]
pub(crate) struct Digester(Vec<u8>);

impl Digester {
    pub fn of(&mut self, value: &impl Serialize) -> Digest {
        self.0.clear();
        self.0 = postcard::to_extend(value, std::mem::take(&mut self.0)).expect("writing to memory can't fail");
        xxh3_128(&self.0)
    }
}

/// A digest that serializes as plain bytes, which is much faster than as a number.
pub(crate) struct Raw(pub Digest);

impl Serialize for Raw {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_bytes(&self.0.to_le_bytes())
    }
}
