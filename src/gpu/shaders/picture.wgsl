// The texture of a shape or a filled mesh.

@group(1) @binding(0) var picture: texture_2d<f32>;
@group(1) @binding(1) var sampling: sampler;

fn sample_for_mesh(uv: vec2f) -> vec4f {
    return textureSample(picture, sampling, select(0.5 / vec2f(textureDimensions(picture)), uv, has_tex_coords));
}
