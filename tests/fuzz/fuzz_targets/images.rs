//! The input's first byte chooses a group's settings. The rest is images, separated by `|`: three
//! bytes of size, and then what a PNG's rows inflate to, repeated as needed.
#![no_main]

use std::io::Write;

use flate2::Compression;
use flate2::write::ZlibEncoder;
use modatlas_fuzz::{Files, check};

fn png(width: u32, height: u32, content: &[u8]) -> Vec<u8> {
    let row = width as usize * 4 + 1;
    let mut rows: Vec<_> = content.iter().copied().cycle().take(row * height as usize).collect();
    rows.iter_mut().step_by(row).for_each(|filter| *filter %= 5);
    let mut stream = ZlibEncoder::new(Vec::new(), Compression::fast());
    stream.write_all(&rows).unwrap();
    let header = [&width.to_be_bytes()[..], &height.to_be_bytes(), &[8, 6, 0, 0, 0]].concat();
    let mut file = b"\x89PNG\r\n\x1a\n".to_vec();
    for (kind, data) in [(b"IHDR", header), (b"IDAT", stream.finish().unwrap()), (b"IEND", Vec::new())] {
        let checked = [kind, &data[..]].concat();
        file.extend(
            [&(data.len() as u32).to_be_bytes()[..], &checked, &crc32fast::hash(&checked).to_be_bytes()].concat(),
        );
    }
    file
}

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let Some((&choice, images)) = input.split_first() else { return };
    let image = |(number, bytes): (usize, &[u8])| {
        let (&[width, low, high], content) = bytes.split_first_chunk()?;
        let height = u32::from(u16::from_le_bytes([low, high])) % 600 + 1;
        Some((format!("images/{number}.png"), png(u32::from(width) % 24 + 1, height, content).into()))
    };
    let images: Files = images.split(|&byte| byte == b'|').take(4).enumerate().filter_map(image).collect();
    let (border, mip_levels, trim) = (choice & 3, (choice >> 2 & 3) + 1, choice & 16 == 0);
    let settings = format!("(groups: [(border: {border}, mip_levels: {mip_levels}, trim: {trim})])");
    let atlas = check(modatlas_fuzz::with_file(&images, "atlas.ron", settings.as_bytes()), Vec::new());

    let visible = |pixels: &[[u8; 4]]| pixels.iter().map(|&pixel| (pixel[3] > 0).then_some(pixel)).collect::<Vec<_>>();
    for (path, file) in &images {
        let sprite = atlas.get(&path["images/".len()..path.len() - ".png".len()]).unwrap();
        match image::load_from_memory(file) {
            Ok(expected) => assert!(
                visible(atlas.frame_image(&sprite.frames[0]).pixels()) == visible(expected.as_bytes().as_chunks().0),
                "{path}"
            ),
            Err(_) => assert_eq!(sprite.frames, atlas.placeholder.frames),
        }
    }
});
