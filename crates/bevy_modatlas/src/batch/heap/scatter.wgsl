// Puts texels at their addresses in the heap.

struct Change {
    address: u32,
    x: u32,
    y: u32,
    z: u32,
    w: u32,
}

@group(0) @binding(0) var<storage, read> changes: array<Change>;
@group(0) @binding(1) var heap: texture_storage_2d<rgba32uint, write>;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if id.x < arrayLength(&changes) {
        let change = changes[id.x];
        let width = textureDimensions(heap).x;
        textureStore(heap, vec2(change.address % width, change.address / width), vec4(change.x, change.y, change.z, change.w));
    }
}
