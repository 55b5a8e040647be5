//! What each dialect takes for granted, as GLSL to put before and after the user's.

use crate::shader::StageKind;

/// The declarations that Kivy writes in the place of `$HEADER$`.
pub fn kivy_header(kind: StageKind) -> String {
    let own = match kind {
        StageKind::Vertex => {
            "in vec2 vPosition, vTexCoords0; uniform mat4 modelview_mat, projection_mat; uniform vec4 color; uniform float opacity;"
        }
        StageKind::Fragment => "uniform sampler2D texture0;",
    };
    format!("{own} varying vec4 frag_color; varying vec2 tex_coord0;")
}

pub const SHADERTOY_MAIN: &str = "out vec4 kiln_result; void main() { vec4 color = vec4(0.0); mainImage(color, gl_FragCoord.xy); kiln_result = color; }";

pub const MATERIAL: &str =
    "struct Material { vec4 color; vec2 uv; vec2 position; float time; vec2 resolution; vec2 mouse; };";
pub const MATERIAL_MAIN: &str = "in vec4 kiln_color; in vec2 kiln_uv, kiln_position; out vec4 kiln_result; \
    uniform vec2 kiln_size, kiln_pointer; uniform float kiln_time; \
    void main() { kiln_result = shade(Material(kiln_color, kiln_uv, kiln_position, kiln_time, kiln_size, kiln_pointer)); }";

/// A Buffer is a texture of words: its length, three spare, then four for each item.
const BUFFER_FUNCTIONS: &str = "uint kiln_word(usampler2D words, int at) { \
        int width = textureSize(words, 0).x; return texelFetch(words, ivec2(at % width, at / width), 0).x; } \
    int textureSize(usampler2D words) { return int(kiln_word(words, 0)); } \
    vec4 texelFetch(usampler2D words, int item) { \
        if (item < 0 || item >= textureSize(words)) return vec4(0.0); \
        int at = 4 * item + 4; \
        return uintBitsToFloat(uvec4(kiln_word(words, at), kiln_word(words, at + 1), kiln_word(words, at + 2), kiln_word(words, at + 3))); }";

/// What stands in for a word that the user's code uses and does not declare.
pub struct Provision {
    /// `None` keeps the word.
    pub renamed: Option<String>,
    pub declaration: String,
}

/// `template` for a float and for each vector, with `T` for the type and `B` for its bool.
fn for_each_float_type(template: &str) -> String {
    let types = [("float", "bool"), ("vec2", "bvec2"), ("vec3", "bvec3"), ("vec4", "bvec4")];
    types.iter().map(|(float, bool)| template.replace("$T", float).replace("$B", bool)).collect()
}

fn outer_products() -> String {
    let one = |(rows, columns): (usize, usize)| {
        let parts: Vec<_> = (0..columns).map(|column| format!("c * r[{column}]")).collect();
        format!(
            "mat{columns}x{rows} $N(vec{rows} c, vec{columns} r) {{ return mat{columns}x{rows}({}); }}",
            parts.join(", ")
        )
    };
    (2..=4).flat_map(|rows| (2..=4).map(move |columns| (rows, columns))).map(one).collect()
}

pub fn provision(word: &str, kind: StageKind) -> Option<Provision> {
    let is_vertex = kind == StageKind::Vertex;
    let varying = if is_vertex { "out" } else { "in" };
    let kept = |declaration: &str| Some(Provision { renamed: None, declaration: declaration.replace("$N", word) });
    let named = |name: &str, declaration: &str| {
        Some(Provision { renamed: Some(name.into()), declaration: declaration.replace("$N", name) })
    };
    let ours = |declaration: &str| named(&format!("kiln_{}", word.trim_start_matches("gl_")), declaration);
    match word {
        "iTime" | "iGlobalTime" | "iTimeDelta" | "iFrameRate" | "u_time" => kept("uniform float $N;"),
        "iFrame" => kept("uniform int $N;"),
        "u_resolution" | "u_mouse" => kept("uniform vec2 $N;"),
        "iResolution" => kept("uniform vec3 $N;"),
        "iMouse" | "iDate" => kept("uniform vec4 $N;"),
        "iChannel0" | "iChannel1" | "iChannel2" | "iChannel3" => kept("uniform sampler2D $N;"),
        "iChannelResolution" => kept("uniform vec3 $N[4];"),
        "iChannelTime" => kept("const vec4 $N = vec4(0.0);"),
        "iSampleRate" => kept("const float $N = 44100.0;"),
        "modelViewProjectionMatrix" | "modelViewMatrix" | "projectionMatrix" | "viewMatrix" | "modelMatrix" => {
            kept("uniform mat4 $N;")
        }
        "normalMatrix" => kept("uniform mat3 $N;"),

        "gl_ModelViewProjectionMatrix" | "gl_ModelViewMatrix" | "gl_ProjectionMatrix" => ours("uniform mat4 $N;"),
        "gl_NormalMatrix" => ours("uniform mat3 $N;"),
        "gl_TextureMatrix" => ours("const mat4 $N[1] = mat4[1](mat4(1.0));"),
        "gl_FragColor" => ours("out vec4 $N;"),
        "gl_FragData" => ours("out vec4 $N[1];"),
        "gl_TexCoord" => ours(&format!("{varying} vec4 $N[2];")),
        "gl_Vertex" | "gl_MultiTexCoord0" => ours("in vec4 $N;"),
        "gl_Normal" => ours("in vec3 $N;"),
        "gl_Color" if is_vertex => ours("in vec4 $N;"),
        "gl_Color" | "gl_FrontColor" => named("kiln_FrontColor", &format!("{varying} vec4 $N;")),
        "ftransform" => {
            ours("in vec4 kiln_position; uniform mat4 kiln_mvp; vec4 $N() { return kiln_mvp * kiln_position; }")
        }
        "gl_InstanceID" | "gl_InstanceIDARB" | "gl_InstanceIDEXT" => named("gl_InstanceIndex", ""),
        "gl_VertexID" => named("gl_VertexIndex", ""),
        "texture2D" | "textureCube" | "texture3D" => named("texture", ""),
        "texture2DLod" | "texture2DLodEXT" | "textureCubeLod" => named("textureLod", ""),
        "texture2DGradEXT" => named("textureGrad", ""),
        "texture2DProj" => named("textureProj", ""),
        "texelFetchBuffer" => named("texelFetch", ""),

        // In GL, y runs up the screen.
        "dFdy" => ours(&for_each_float_type("$T $N($T x) { return -dFdy(x); }")),
        // WGSL has none of these.
        "outerProduct" => ours(&outer_products()),
        "modf" => ours(&for_each_float_type("$T $N($T x, out $T whole) { whole = trunc(x); return x - whole; }")),
        "isnan" => {
            ours(&for_each_float_type("$B $N($T x) { return $B((floatBitsToUint(x) & 0x7fffffffu) / 0x7f800001u); }"))
        }
        "isinf" => ours(&for_each_float_type(
            "$B $N($T x) { return $B(1u - min((floatBitsToUint(x) & 0x7fffffffu) ^ 0x7f800000u, 1u)); }",
        )),
        _ => None,
    }
}

/// What stands in for a keyword, wherever it is.
pub fn keyword(word: &str, kind: StageKind) -> Option<Provision> {
    let (renamed, declaration) = match word {
        "attribute" => ("in", ""),
        "varying" => (if kind == StageKind::Vertex { "out" } else { "in" }, ""),
        "highp" | "mediump" | "lowp" => ("", ""),
        "samplerBuffer" => ("usampler2D", BUFFER_FUNCTIONS),
        _ => return None,
    };
    Some(Provision { renamed: Some(renamed.into()), declaration: declaration.into() })
}

/// Free for names in older GLSL, and taken in version 450.
pub const NEWER_KEYWORDS: &str = "active buffer centroid coherent common filter flat half image1D image2D image3D input \
    layout noperspective output partition patch precise readonly resource restrict sample sampler shared smooth \
    subroutine superp writeonly";

/// Functions that older GLSL lacks, so that people write their own.
pub const NEWER_FUNCTIONS: &str = "acosh asinh atanh cosh determinant fma frexp inverse ldexp noise1 noise2 noise3 noise4 \
    round roundEven sinh tanh texelFetch texture textureSize transpose trunc";
