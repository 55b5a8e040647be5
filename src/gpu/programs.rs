//! The built-in shaders, and how each is put together with a scene or a user's code.

use super::blending::Equation;
use super::pipelines::PipelineKey;
use crate::canvas::Blend;
use crate::canvas::frame::{Placement, Shape, Topology, Traits};
use crate::canvas::staging::{Feed, Layer, Stream, StreamFormat};
use crate::shader::{self, Scalar};
use std::mem::offset_of;
use wgpu::{PrimitiveTopology, VertexAttribute, VertexFormat, VertexStepMode, vertex_attr_array};

const COMMON: &str = include_str!("shaders/common.wgsl");
const FLAT: &str = include_str!("shaders/flat.wgsl");
const SCENE: &str = include_str!("shaders/scene.wgsl");
const PICTURE: &str = include_str!("shaders/picture.wgsl");
const USER: &str = include_str!("shaders/user.wgsl");
const NO_MATERIAL: &str = "fn recolor(in: Pixel) -> vec4f { return in.color; }\n";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Copying {
    /// At the top left, with each at its own scale.
    ToScale,
    Stretched,
    /// These two are for targets of one size.
    Exact,
    Flipped,
}

/// A draw that covers its whole target. Each is an entry point in `washes.wgsl`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, strum::IntoStaticStr, strum::VariantArray)]
#[strum(serialize_all = "snake_case")]
pub enum Wash {
    Paper,
    FadeBytes,
    ShowBytes,
    FadeFloats,
    ShowFloats,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Program {
    /// With code for only these traits: a software GPU pays for every branch, taken or not.
    Shapes(Traits),
    Fills {
        /// Whether it has colours, texture coordinates and normals.
        arrays: [bool; 3],
        textured: bool,
        strip: bool,
        lit: bool,
    },
    Strokes,
    Raw {
        topology: Topology,
        /// A digest of its formats.
        feed: u64,
        wires: bool,
    },
    Copy(Copying),
    Wash(Wash),
}

impl Program {
    pub fn is_textured(self) -> bool {
        match self {
            Self::Shapes(traits) => traits.contains(Traits::TEXTURED),
            Self::Fills { textured, .. } => textured,
            _ => false,
        }
    }
}

/// A stride, a step mode and what is in it.
type VertexBuffer = (u64, VertexStepMode, Vec<VertexAttribute>);

fn shapes() -> VertexBuffer {
    let own = vertex_attr_array![0 => Float32x2, 1 => Float32x2, 2 => Float32x2, 3 => Unorm8x4, 4 => Unorm8x4, 5 => Float32, 6 => Uint32, 7 => Uint16x4];
    let share = VertexAttribute {
        format: VertexFormat::Sint16x4,
        offset: offset_of!(Shape, stroke) as u64,
        shader_location: 8,
    };
    (size_of::<Shape>() as u64, VertexStepMode::Instance, own.into_iter().chain([share]).collect())
}

fn placements() -> VertexBuffer {
    let attributes = vertex_attr_array![0 => Float32x3, 1 => Float32x3, 2 => Float32x3, 3 => Float32x3, 4 => Unorm8x4, 5 => Float32, 6 => Snorm16x2, 7 => Uint32x3, 8 => Float32x4, 9 => Float32x2];
    (size_of::<Placement>() as u64, VertexStepMode::Instance, attributes.into())
}

fn array(shader_location: u32, format: VertexFormat, per_instance: bool) -> VertexBuffer {
    let step_mode = if per_instance { VertexStepMode::Instance } else { VertexStepMode::Vertex };
    (format.size(), step_mode, vec![VertexAttribute { format, offset: 0, shader_location }])
}

fn vertex_format(stream: &Stream) -> VertexFormat {
    use VertexFormat::*;
    match stream.format {
        StreamFormat::ColorBytes => Unorm8x4,
        StreamFormat::Numbers(Scalar::Float, width) => [Float32, Float32x2, Float32x3, Float32x4][width - 1],
        StreamFormat::Numbers(Scalar::Int, width) => [Sint32, Sint32x2, Sint32x3, Sint32x4][width - 1],
        StreamFormat::Numbers(Scalar::Uint | Scalar::Bool, width) => [Uint32, Uint32x2, Uint32x3, Uint32x4][width - 1],
    }
}

/// The part of a pipeline that depends on its program.
pub struct Recipe {
    /// Holds the vertex stage too, unless that is a user's.
    pub source: String,
    pub vertex_source: Option<String>,
    pub entry_points: [&'static str; 2],
    pub constants: Vec<(&'static str, f64)>,
    pub buffers: Vec<VertexBuffer>,
    pub primitive: wgpu::PrimitiveState,
}

impl Recipe {
    pub fn new(key: PipelineKey, user: Option<&shader::Program>, feed: Option<&Feed>) -> Self {
        let mut flags = vec![
            ("hard_edges", key.blend == Equation::Of(Blend::Replace)),
            ("straight_target", key.straight_target),
            ("straight_texture", key.straight_texture),
            ("float_target", key.format != super::FORMAT),
            ("has_material", user.is_some()),
        ];
        let mut numbers = vec![("layer", key.depth.unwrap_or(Layer::Flat) as u32)];
        let mut entry_points = ["vertex", if key.program.is_textured() { "textured" } else { "fragment" }];
        let mut polygon_mode = wgpu::PolygonMode::Fill;
        let (own, buffers, topology): (&[_], _, _) = match key.program {
            Program::Shapes(traits) => {
                numbers.push(("batch_traits", traits.bits()));
                if traits.contains(Traits::ON_GRID) {
                    entry_points[1] = "on_grid";
                }
                (&[PICTURE, include_str!("shaders/shapes.wgsl")], vec![shapes()], PrimitiveTopology::TriangleStrip)
            }
            Program::Fills { arrays, strip, lit, .. } => {
                flags.extend(
                    ["has_colors", "has_tex_coords", "has_normals"].into_iter().zip(arrays).chain([("is_lit", lit)]),
                );
                let formats =
                    [VertexFormat::Float32x3, VertexFormat::Unorm8x4, VertexFormat::Float32x2, VertexFormat::Float32x3];
                let arrays = (11..)
                    .zip(formats)
                    .take(if key.staged { 4 } else { 3 })
                    .map(|(location, format)| array(location, format, false));
                (
                    if key.staged {
                        &[PICTURE, include_str!("shaders/solids.wgsl")]
                    } else {
                        &[PICTURE, include_str!("shaders/fills.wgsl")]
                    },
                    [placements()].into_iter().chain(arrays).collect(),
                    if strip { PrimitiveTopology::TriangleStrip } else { PrimitiveTopology::TriangleList },
                )
            }
            Program::Strokes => {
                (&[include_str!("shaders/strokes.wgsl")], vec![placements()], PrimitiveTopology::TriangleList)
            }
            Program::Raw { topology, wires, .. } => {
                let Feed { streams, lacks, sprites, .. } = feed.expect("a raw draw has a feed");
                flags.extend([("has_colors", !lacks[0]), ("has_tex_coords", !lacks[1]), ("sprites", *sprites)]);
                if wires {
                    polygon_mode = wgpu::PolygonMode::Line;
                }
                let buffer =
                    |(location, stream)| array(location, vertex_format(stream), stream.per_instance || *sprites);
                let topology = match topology {
                    Topology::Triangles => PrimitiveTopology::TriangleList,
                    Topology::Points if !sprites => PrimitiveTopology::PointList,
                    Topology::TriangleStrip | Topology::Points => PrimitiveTopology::TriangleStrip,
                    Topology::Lines => PrimitiveTopology::LineList,
                    Topology::LineStrip | Topology::LineLoop => PrimitiveTopology::LineStrip,
                };
                (&[], (0..).zip(streams).map(buffer).collect(), topology)
            }
            Program::Wash(wash) => {
                entry_points[1] = wash.into();
                (&[include_str!("shaders/washes.wgsl")], Vec::new(), PrimitiveTopology::TriangleStrip)
            }
            Program::Copy(copying) => {
                entry_points = match copying {
                    Copying::ToScale => ["to_scale", "fragment"],
                    Copying::Stretched => ["stretched", "fragment"],
                    Copying::Exact => ["stretched", "exact"],
                    Copying::Flipped => ["stretched", "flipped"],
                };
                (&[include_str!("shaders/copy.wgsl")], Vec::new(), PrimitiveTopology::TriangleStrip)
            }
        };
        let prelude =
            [COMMON, if key.staged { SCENE } else { FLAT }, if user.is_some() { USER } else { NO_MATERIAL }].concat();
        let flags = flags.into_iter().map(|(name, flag)| (name, u32::from(flag)));
        Self {
            source: [prelude.as_str(), &own.concat(), user.map_or("", |user| &user.fragment)].concat(),
            vertex_source: user.and_then(|user| user.vertex.as_deref()).map(|vertex| [&prelude, vertex].concat()),
            entry_points,
            constants: flags.chain(numbers).map(|(name, number)| (name, number.into())).collect(),
            buffers,
            primitive: wgpu::PrimitiveState {
                topology,
                strip_index_format: topology.is_strip().then_some(wgpu::IndexFormat::Uint32),
                polygon_mode,
                ..Default::default()
            },
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use naga::back::{hlsl, msl, pipeline_constants::process_overrides};
    use naga::valid::{Capabilities, ValidationFlags, Validator};

    const MATERIAL: &str = "uniform float weights[3]; uniform mat2 turn; uniform sampler2D grain;
        vec4 shade(Material m) { for (int i = 0; i < 3; i++) m.color *= weights[i]; return m.color * texture(grain, turn * m.uv); }";
    const RAW: &str = "--- vertex
        #include <kiln/lights.glsl>
        uniform samplerBuffer table; in vec4 position, color; in ivec2 cell; out vec3 ink[2]; flat out int row;
        void main() { ink[1] = lit(color.rgb, position.xyz, vec3(1)); row = cell.y % 3; gl_PointSize = 3.0;
            gl_Position = inverse(gl_ModelViewMatrix) * texelFetch(table, gl_InstanceID); }
        --- fragment
        in vec3 ink[2]; flat in int row;
        void main() { if (!gl_FrontFacing) discard; gl_FragColor = vec4(dFdy(ink[row]), gl_PointCoord.x + gl_FragCoord.y); }";

    fn assert_translates(recipe: &Recipe) {
        let constants = recipe.constants.iter().map(|(name, value)| ((*name).to_owned(), *value)).collect();
        let sources = [recipe.vertex_source.as_ref().unwrap_or(&recipe.source), &recipe.source];
        for ((source, name), stage) in
            sources.into_iter().zip(recipe.entry_points).zip([naga::ShaderStage::Vertex, naga::ShaderStage::Fragment])
        {
            let module = naga::front::wgsl::parse_str(source).unwrap();
            let info = Validator::new(ValidationFlags::all(), Capabilities::empty()).validate(&module).unwrap();
            let (module, info) = process_overrides(&module, &info, Some((stage, name)), &constants).unwrap();
            let (metal, written) = msl::write_string(
                &module,
                &info,
                &msl::Options { lang_version: (2, 0), ..Default::default() },
                &Default::default(),
            )
            .unwrap();
            assert!(metal.contains(written.entry_point_names[0].as_ref().unwrap()));
            let mut code = String::new();
            let written = hlsl::Writer::new(&mut code, &Default::default(), &Default::default())
                .write(&module, &info, None)
                .unwrap();
            assert!(code.contains(written.entry_point_names[0].as_ref().unwrap()));
        }
    }

    #[test]
    fn every_shader_translates_to_metal_and_hlsl() {
        let [material, raw] = [MATERIAL, RAW].map(shader::compile_alone);
        let key = |program, staged| PipelineKey {
            program,
            blend: Equation::Of(Blend::Alpha),
            format: crate::gpu::FORMAT,
            samples: 1,
            straight_target: false,
            straight_texture: false,
            staged,
            depth: staged.then_some(Layer::Glass),
        };
        let fills = [false, true].map(|all| Program::Fills { arrays: [all; 3], textured: all, strip: all, lit: all });
        let shapes = [Traits::CIRCLE, Traits::all() - Traits::ON_GRID, Traits::all()].map(Program::Shapes);
        for program in shapes.into_iter().chain([Program::Strokes]).chain(fills) {
            for (staged, user) in [(false, None), (true, None), (true, Some(&material))] {
                assert_translates(&Recipe::new(key(program, staged), user, None));
            }
        }
        for copying in [Copying::ToScale, Copying::Stretched, Copying::Exact, Copying::Flipped] {
            assert_translates(&Recipe::new(key(Program::Copy(copying), false), None, None));
        }
        for wash in <Wash as strum::VariantArray>::VARIANTS {
            assert_translates(&Recipe::new(key(Program::Wash(*wash), false), None, None));
        }
        let feed = Feed { streams: Vec::new(), instances: 1, lacks: [false; 2], sprites: true };
        let program = Program::Raw { topology: Topology::Points, feed: 0, wires: false };
        assert_translates(&Recipe::new(key(program, true), Some(&raw), Some(&feed)));
    }
}
