//! The C++ encoders of compressed textures. Each call makes one block from 4×4 RGBA texels, row by row.

use std::cell::RefCell;

use ctt_astcenc::bindings::{astcenc_image, astcenc_type_ASTCENC_TYPE_U8};
use ctt_astcenc::{Context, Flags, Preset, Profile, Swizzle};
use ctt_bc7f::bindings as bc7f;

pub(crate) fn bc7(texels: &[[u8; 4]; 16]) -> [u8; 16] {
    // Choosing mode 6's lowest bits for their colour would make opaque texels 254.
    const FLAGS: u32 = bc7f::cPackBC7FlagDefaultPartiallyAnalytical & !bc7f::cPackBC7FlagPBitOptMode6;
    let mut block = [0; 16];
    ctt_bc7f::compress_blocks_into(texels.as_flattened(), &mut block, FLAGS);
    block
}

pub(crate) fn etc2(texels: &[[u8; 4]; 16]) -> [u8; 16] {
    let bgra = texels.map(|[red, green, blue, alpha]| [blue, green, red, alpha]);
    let mut block = [0; 16];
    let (surface, use_heuristics) = (ctt_etcpak::Surface::new(bgra.as_flattened(), 4, 4), true);
    ctt_etcpak::etc2_rgba::compress_blocks_into(&surface, use_heuristics, &mut block);
    block
}

pub(crate) fn astc(texels: &[[u8; 4]; 16]) -> [u8; 16] {
    // A context takes milliseconds to make.
    thread_local!(static CONTEXT: RefCell<Context> = RefCell::new(astc_context()));
    let mut texels = *texels;
    let mut slices = [texels.as_mut_ptr().cast()];
    let data_type = astcenc_type_ASTCENC_TYPE_U8;
    let mut image = astcenc_image { dim_x: 4, dim_y: 4, dim_z: 1, data_type, data: slices.as_mut_ptr() };
    let mut block = [0; 16];
    CONTEXT
        .with_borrow_mut(|context| context.compress(&mut image, Swizzle::IDENTITY, &mut block))
        .expect("one block fits");
    block
}

fn astc_context() -> Context {
    let flags = Flags::USE_ALPHA_WEIGHT | Flags::SELF_DECOMPRESS_ONLY;
    let config = ctt_astcenc::config_init(Profile::LdrSrgb, 4, 4, 1, Preset::Fastest, flags);
    config.and_then(|config| Context::new(&config)).expect("the settings are valid")
}
