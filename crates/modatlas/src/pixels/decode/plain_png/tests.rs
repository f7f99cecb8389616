use fastrand::Rng;

use crate::pixels::Pixmap;
use crate::pixels::decode::decode_png;
use crate::platform::codec::crc32;
use crate::platform::pace::block_on;

/// Colour type, depth and samples in a pixel.
const KINDS: [[u8; 3]; 11] = [
    [0, 1, 1],
    [0, 2, 1],
    [0, 4, 1],
    [0, 8, 1],
    [2, 8, 3],
    [3, 1, 1],
    [3, 2, 1],
    [3, 4, 1],
    [3, 8, 1],
    [4, 8, 2],
    [6, 8, 4],
];

fn decode(file: &[u8], image: &mut Pixmap) -> Option<()> {
    block_on(super::decode(file, image, &mut <_>::default()))
}

type TestChunk = (&'static [u8; 4], Vec<u8>);

/// The chunks between the header and the end.
#[derive(Clone)]
struct TestPng {
    size: [u32; 2],
    kind: [u8; 3],
    chunks: Vec<TestChunk>,
}

impl TestPng {
    fn random(random: &mut Rng, kind @ [color_type, depth, samples]: [u8; 3]) -> Self {
        let size = [random.u32(1..70), random.u32(1..8)];
        // Few values make ties, flat areas and matches with the key.
        let (most, rarity) = ([1, 4, 255][random.usize(..3)], [1, 3, 100][random.usize(..3)]);
        let mut rows = Vec::new();
        for _ in 0..size[1] {
            rows.push(random.u8(..5));
            let length = (size[0] * u32::from(depth * samples)).div_ceil(8);
            rows.extend((0..length).map(|_| if random.u8(..rarity) == 0 { random.u8(..=most) } else { 0 }));
        }
        let mut chunks = Vec::new();
        if color_type == 3 {
            chunks.push((b"PLTE", (0..3 << depth).map(|_| random.u8(..)).collect()));
        }
        match color_type {
            _ if random.bool() => {}
            0 | 2 => chunks.push((b"tRNS", (0..samples).flat_map(|_| [0, random.u8(..2)]).collect())),
            3 => chunks.push((b"tRNS", (0..random.u32(1..=1 << depth)).map(|_| random.u8(..)).collect())),
            _ => {}
        }
        chunks.extend(stored(&rows).chunks(200).map(|part| (b"IDAT", part.to_vec())));
        Self { size, kind, chunks }
    }

    fn bytes(&self) -> Vec<u8> {
        let header = [self.size.map(u32::to_be_bytes).as_flattened(), &[self.kind[1], self.kind[0], 0, 0, 0]].concat();
        let mut file = b"\x89PNG\r\n\x1a\n".to_vec();
        for (kind, data) in [(b"IHDR", header)].iter().chain(&self.chunks).chain(&[(b"IEND", Vec::new())]) {
            let checked = [&kind[..], data].concat();
            file.extend([&(data.len() as u32).to_be_bytes()[..], &checked, &crc32(&checked).to_be_bytes()].concat());
        }
        file
    }

    /// Whether it takes the fast way. If so, the library must agree.
    fn is_plain(&self) -> bool {
        let (bytes, mut ours) = (self.bytes(), Pixmap::from_fn(self.size[0], self.size[1], |_, _| [9; 4]));
        let mut theirs = ours.clone();
        let is_plain = decode(&bytes, &mut ours).is_some();
        assert!(!is_plain || decode_png(&bytes, &mut theirs).is_ok() && ours == theirs, "{:?}", self.kind);
        is_plain
    }
}

/// A zlib stream that is not compressed.
fn stored(bytes: &[u8]) -> Vec<u8> {
    let (low, high) = bytes.iter().fold((1, 0), |(low, high), &byte| {
        let low = (low + u32::from(byte)) % 65_521;
        (low, (high + low) % 65_521)
    });
    let length = bytes.len() as u16;
    [&[0x78, 1, 1][..], &length.to_le_bytes(), &(!length).to_le_bytes(), bytes, &(high << 16 | low).to_be_bytes()]
        .concat()
}

#[test]
fn every_kind_and_filter_gives_what_the_library_does() {
    let mut random = Rng::with_seed(7);
    for kind in KINDS.repeat(300) {
        assert!(TestPng::random(&mut random, kind).is_plain(), "{kind:?}");
    }
}

#[test]
fn mangled_chunks_with_good_checksums_never_give_other_pixels_than_the_library() {
    let mut random = Rng::with_seed(8);
    for kind in KINDS.repeat(1000) {
        let mut file = TestPng::random(&mut random, kind);
        let [at, other] = [(); 2].map(|()| random.usize(..file.chunks.len()));
        let place = random.usize(..file.chunks[at].1.len());
        match random.u8(..8) {
            0 => file.chunks.swap(at, other),
            1 => file.chunks.insert(at, file.chunks[other].clone()),
            2 => file.chunks.insert(
                at,
                (*random.choice(&[b"tEXt", b"tRNS", b"PLTE", b"vpAg", b"fcTL", b"ABCD"]).unwrap(), vec![0; place % 8]),
            ),
            3 => _ = file.chunks.remove(at),
            4 => file.chunks[at].1.truncate(place),
            5 => file.chunks[at].1.push(0),
            6 => file.chunks[at].1[place] = random.u8(..),
            _ => file.kind = [random.u8(..8), random.u8(..18), 0],
        }
        file.is_plain();
    }
}

#[test]
fn an_odd_palette_is_left_to_the_library() {
    let is_plain = |colors: usize, alphas: usize, indices: u8| {
        let chunks = vec![(b"PLTE", vec![7; colors]), (b"tRNS", vec![7; alphas]), (b"IDAT", stored(&[0, indices]))];
        TestPng { size: [1, 1], kind: [3, 4, 1], chunks }.is_plain()
    };
    assert!(is_plain(6, 2, 0x1f), "spare bits are no index");
    assert_eq!([is_plain(6, 2, 0x20), is_plain(6, 3, 0x10), is_plain(7, 2, 0x10), is_plain(6, 0, 0x10)], [false; 4]);
}

#[test]
fn a_cut_or_flipped_file_is_left_to_the_library() {
    let mut random = Rng::with_seed(9);
    for kind in KINDS {
        let file = TestPng::random(&mut random, kind);
        let (bytes, [width, height]) = (file.bytes(), file.size);
        // The signature is the caller's to check, and the last checksum covers no pixel.
        for at in 8..bytes.len() - 4 {
            let mut flipped = bytes.clone();
            flipped[at] ^= 0x10;
            let mut decoded = Pixmap::new(width, height);
            assert_eq!([decode(&bytes[..at], &mut decoded), decode(&flipped, &mut decoded)], [None; 2], "at {at}");
            assert_eq!(decoded.texels.len(), (width * height) as usize);
        }
    }
}

#[test]
fn a_file_that_lies_about_its_size_gets_no_memory() {
    for kind in KINDS {
        let file = TestPng { size: [8192, 4096], ..TestPng::random(&mut Rng::with_seed(10), kind) };
        let mut image = Pixmap::new(8192, 4096);
        assert_eq!(decode(&file.bytes(), &mut image), None);
        assert_eq!(image.texels.capacity(), 8192 * 4096);
    }
}
