//! The built-in shaders, and a pipeline for each way that they are used.

use crate::canvas::Blend;
use crate::canvas::frame::{Placement, Shape, Traits};
use foldhash::HashMap;
use wgpu::{BindingType, BlendComponent, BlendFactor, BlendOperation, ShaderStages, VertexStepMode, vertex_attr_array};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Program {
    /// With code for only these traits: a software GPU pays for every branch, taken or not.
    Shapes(Traits),
    Fills {
        colored: bool,
        /// Whether it has texture coordinates.
        mapped: bool,
        textured: bool,
        strip: bool,
    },
    Strokes,
    Copy {
        stretched: bool,
    },
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct PipelineKey {
    pub program: Program,
    pub blend: Blend,
    pub format: wgpu::TextureFormat,
    pub samples: u32,
    pub straight_target: bool,
    pub straight_texture: bool,
}

impl Program {
    fn source(self) -> &'static str {
        macro_rules! with_common {
            ($file:literal) => {
                concat!(include_str!("shaders/common.wgsl"), include_str!($file))
            };
        }
        match self {
            Self::Shapes(_) => with_common!("shaders/shapes.wgsl"),
            Self::Fills { .. } => with_common!("shaders/fills.wgsl"),
            Self::Strokes => with_common!("shaders/strokes.wgsl"),
            Self::Copy { .. } => with_common!("shaders/copy.wgsl"),
        }
    }
}

const fn vertex_layout(
    stride: usize,
    step_mode: VertexStepMode,
    attributes: &'static [wgpu::VertexAttribute],
) -> Option<wgpu::VertexBufferLayout<'static>> {
    Some(wgpu::VertexBufferLayout { array_stride: stride as u64, step_mode, attributes })
}

const SHAPES: Option<wgpu::VertexBufferLayout> = vertex_layout(
    size_of::<Shape>(),
    VertexStepMode::Instance,
    &vertex_attr_array![0 => Float32x2, 1 => Float32x2, 2 => Float32x2, 3 => Unorm8x4, 4 => Unorm8x4, 5 => Float32, 6 => Uint32, 7 => Uint16x4],
);
const PLACEMENTS: Option<wgpu::VertexBufferLayout> = vertex_layout(
    size_of::<Placement>(),
    VertexStepMode::Instance,
    &vertex_attr_array![0 => Float32x2, 1 => Float32x2, 2 => Float32x2, 3 => Unorm8x4, 4 => Float32, 5 => Uint32x3],
);
const VERTICES: Option<wgpu::VertexBufferLayout> =
    vertex_layout(12, VertexStepMode::Vertex, &vertex_attr_array![6 => Float32x2]);
const COLORS: Option<wgpu::VertexBufferLayout> =
    vertex_layout(4, VertexStepMode::Vertex, &vertex_attr_array![7 => Unorm8x4]);
const TEX_COORDS: Option<wgpu::VertexBufferLayout> =
    vertex_layout(8, VertexStepMode::Vertex, &vertex_attr_array![8 => Float32x2]);

/// For colours that are premultiplied by their alpha, as the shaders' and the canvas's are.
fn blend_state(blend: Blend) -> Option<wgpu::BlendState> {
    use BlendFactor::{Dst, One, OneMinusSrc, OneMinusSrcAlpha};
    let (src_factor, dst_factor, operation) = match blend {
        Blend::Alpha => (One, OneMinusSrcAlpha, BlendOperation::Add),
        Blend::Add => (One, One, BlendOperation::Add),
        Blend::Subtract => (One, One, BlendOperation::ReverseSubtract),
        Blend::Multiply => (Dst, OneMinusSrcAlpha, BlendOperation::Add),
        Blend::Screen => (One, OneMinusSrc, BlendOperation::Add),
        Blend::Replace => return None,
    };
    let color = BlendComponent { src_factor, dst_factor, operation };
    Some(wgpu::BlendState { color, alpha: BlendComponent::OVER })
}

pub struct Pipelines {
    device: wgpu::Device,
    pub target_layout: wgpu::BindGroupLayout,
    pub mirrors_layout: wgpu::BindGroupLayout,
    pub picture_layout: wgpu::BindGroupLayout,
    made: HashMap<PipelineKey, wgpu::RenderPipeline>,
}

pub fn bind(
    device: &wgpu::Device,
    layout: &wgpu::BindGroupLayout,
    resources: &[wgpu::BindingResource],
) -> wgpu::BindGroup {
    let entry = |(binding, resource)| wgpu::BindGroupEntry { binding, resource };
    let entries: Vec<_> = (0..).zip(resources.iter().cloned()).map(entry).collect();
    device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries: &entries })
}

impl Pipelines {
    pub fn new(device: &wgpu::Device) -> Self {
        let layout = |visibility, types: &[BindingType]| {
            let entry = |(binding, &ty)| wgpu::BindGroupLayoutEntry { binding, visibility, ty, count: None };
            let entries: Vec<_> = (0..).zip(types).map(entry).collect();
            device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: None, entries: &entries })
        };
        let texture = |sample_type| BindingType::Texture {
            sample_type,
            view_dimension: wgpu::TextureViewDimension::D2,
            multisampled: false,
        };
        let uniform = BindingType::Buffer {
            ty: wgpu::BufferBindingType::Uniform,
            has_dynamic_offset: false,
            min_binding_size: None,
        };
        let picture = texture(wgpu::TextureSampleType::Float { filterable: true });
        let sampler = BindingType::Sampler(wgpu::SamplerBindingType::Filtering);
        Self {
            device: device.clone(),
            target_layout: layout(ShaderStages::VERTEX, &[uniform]),
            mirrors_layout: layout(ShaderStages::VERTEX, &[texture(wgpu::TextureSampleType::Uint); 3]),
            picture_layout: layout(ShaderStages::FRAGMENT, &[picture, sampler]),
            made: HashMap::default(),
        }
    }

    pub fn get(&mut self, key: PipelineKey) -> &wgpu::RenderPipeline {
        if !self.made.contains_key(&key) {
            self.made.insert(key, self.make(key));
        }
        &self.made[&key]
    }

    fn make(
        &self,
        PipelineKey { program, blend, format, samples, straight_target, straight_texture }: PipelineKey,
    ) -> wgpu::RenderPipeline {
        let flags = [
            ("hard_edges", blend == Blend::Replace),
            ("straight_target", straight_target),
            ("straight_texture", straight_texture),
        ];
        let mut constants = flags.map(|(name, flag)| (name, f64::from(flag))).to_vec();
        let (entry_point, buffers, textured, strip): (_, &[_], _, _) = match program {
            Program::Shapes(traits) => {
                constants.push(("batch_traits", traits.bits().into()));
                ("vertex", &[SHAPES], traits.contains(Traits::TEXTURED), true)
            }
            Program::Fills { colored, mapped, textured, strip } => {
                constants.push(("has_tex_coords", mapped.into()));
                match (colored, mapped) {
                    (false, false) => ("plain", &[PLACEMENTS, VERTICES], textured, strip),
                    (true, false) => ("colored", &[PLACEMENTS, VERTICES, COLORS], textured, strip),
                    (false, true) => ("mapped", &[PLACEMENTS, VERTICES, TEX_COORDS], textured, strip),
                    (true, true) => {
                        ("colored_and_mapped", &[PLACEMENTS, VERTICES, COLORS, TEX_COORDS], textured, strip)
                    }
                }
            }
            Program::Strokes => ("vertex", &[PLACEMENTS], false, false),
            Program::Copy { stretched } => (if stretched { "stretched" } else { "to_scale" }, &[], false, true),
        };
        let (target, picture) = (Some(&self.target_layout), Some(&self.picture_layout));
        let groups: &[_] = match program {
            Program::Strokes => &[target, Some(&self.mirrors_layout)],
            Program::Copy { .. } => &[target, target, picture],
            _ if textured => &[target, picture],
            _ => &[target],
        };
        let source = wgpu::ShaderSource::Wgsl(program.source().into());
        let module = &self.device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source });
        let layout = self.device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
            bind_group_layouts: groups,
            ..Default::default()
        });
        let options = wgpu::PipelineCompilationOptions { constants: &constants, ..Default::default() };
        let output = wgpu::ColorTargetState { blend: blend_state(blend), ..format.into() };
        self.device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: None,
            layout: Some(&layout),
            vertex: wgpu::VertexState {
                module,
                entry_point: Some(entry_point),
                compilation_options: options.clone(),
                buffers,
            },
            fragment: Some(wgpu::FragmentState {
                module,
                entry_point: Some(if textured { "textured" } else { "fragment" }),
                compilation_options: options,
                targets: &[Some(output)],
            }),
            primitive: wgpu::PrimitiveState {
                topology: if strip {
                    wgpu::PrimitiveTopology::TriangleStrip
                } else {
                    wgpu::PrimitiveTopology::TriangleList
                },
                strip_index_format: strip.then_some(wgpu::IndexFormat::Uint32),
                ..Default::default()
            },
            depth_stencil: None,
            multisample: wgpu::MultisampleState { count: samples, ..Default::default() },
            multiview_mask: None,
            cache: None,
        })
    }
}
