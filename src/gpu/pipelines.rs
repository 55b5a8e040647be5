//! The built-in shaders, and a pipeline for each way that they are used.

use crate::canvas::Blend;
use crate::canvas::frame::{Placement, Shape, Traits};
use foldhash::HashMap;
use wgpu::{BindingType, BlendComponent, BlendFactor, BlendOperation, ShaderStages, VertexStepMode, vertex_attr_array};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Program {
    /// With code for only these traits: a software GPU pays for every branch, taken or not.
    Shapes(Traits),
    Surfaces {
        colored: bool,
        strip: bool,
    },
    Strokes,
    Copy,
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
            Self::Surfaces { .. } => with_common!("shaders/surfaces.wgsl"),
            Self::Strokes => with_common!("shaders/strokes.wgsl"),
            Self::Copy => with_common!("shaders/copy.wgsl"),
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
    &vertex_attr_array![0 => Float32x2, 1 => Float32x2, 2 => Float32x2, 3 => Unorm8x4, 4 => Unorm8x4, 5 => Float32, 6 => Uint32],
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
    made: HashMap<(Program, Blend, u32), wgpu::RenderPipeline>,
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

    pub fn get(&mut self, program: Program, blend: Blend, samples: u32) -> &wgpu::RenderPipeline {
        let key = (program, blend, samples);
        if !self.made.contains_key(&key) {
            self.made.insert(key, self.make(program, blend, samples));
        }
        &self.made[&key]
    }

    fn make(&self, program: Program, blend: Blend, samples: u32) -> wgpu::RenderPipeline {
        let target = Some(&self.target_layout);
        let (entry_point, buffers, groups, strip): (_, &[_], &[_], _) = match program {
            Program::Shapes(_) => ("vertex", &[SHAPES], &[target], true),
            Program::Surfaces { colored: false, strip } => ("plain", &[PLACEMENTS, VERTICES], &[target], strip),
            Program::Surfaces { colored: true, strip } => {
                ("colored", &[PLACEMENTS, VERTICES, COLORS], &[target], strip)
            }
            Program::Strokes => ("vertex", &[PLACEMENTS], &[target, Some(&self.mirrors_layout)], false),
            Program::Copy => ("vertex", &[], &[target, target, Some(&self.picture_layout)], true),
        };
        let source = wgpu::ShaderSource::Wgsl(program.source().into());
        let module = &self.device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source });
        let layout = self.device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
            bind_group_layouts: groups,
            ..Default::default()
        });
        let mut constants = vec![("hard_edges", f64::from(blend == Blend::Replace))];
        if let Program::Shapes(traits) = program {
            constants.push(("batch_traits", f64::from(traits.bits())));
        }
        let options = wgpu::PipelineCompilationOptions { constants: &constants, ..Default::default() };
        let output = wgpu::ColorTargetState { blend: blend_state(blend), ..super::FORMAT.into() };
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
                entry_point: Some("fragment"),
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
