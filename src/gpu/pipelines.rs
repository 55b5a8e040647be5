//! A pipeline for each way that a shader is used, ours or a user's.

use super::blending::Equation;
use super::programs::{Program, Recipe, Wash};
use super::target::DEPTH_FORMAT;
use crate::canvas::staging::{Feed, Layer};
use crate::shader::{self, Slot, StageKind, TextureKind};
use foldhash::HashMap;
use std::sync::{Arc, Weak};
use wgpu::{BindingType, ShaderStages};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct PipelineKey {
    pub program: Program,
    pub blend: Equation,
    pub format: wgpu::TextureFormat,
    pub samples: u32,
    pub straight_target: bool,
    pub straight_texture: bool,
    /// Whether the draw has a scene.
    pub staged: bool,
    /// `None` in a pass with no depth buffer.
    pub depth: Option<Layer>,
}

fn depth_state(layer: Layer) -> wgpu::DepthStencilState {
    wgpu::DepthStencilState {
        format: DEPTH_FORMAT,
        depth_write_enabled: Some(matches!(layer, Layer::Solid | Layer::Cutout | Layer::OpaqueParts)),
        depth_compare: Some(if layer == Layer::Flat {
            wgpu::CompareFunction::Always
        } else {
            wgpu::CompareFunction::LessEqual
        }),
        stencil: Default::default(),
        bias: Default::default(),
    }
}

struct UserPipelines {
    owner: Weak<shader::Program>,
    /// Each is `Err` where the device refused it.
    layout: Result<wgpu::BindGroupLayout, String>,
    made: HashMap<PipelineKey, Result<wgpu::RenderPipeline, String>>,
}

pub struct Pipelines {
    device: wgpu::Device,
    pub target_layout: wgpu::BindGroupLayout,
    pub mirrors_layout: wgpu::BindGroupLayout,
    pub picture_layout: wgpu::BindGroupLayout,
    pub scene_layout: wgpu::BindGroupLayout,
    pub precise_layout: wgpu::BindGroupLayout,
    pub fade_layout: wgpu::BindGroupLayout,
    made: HashMap<PipelineKey, wgpu::RenderPipeline>,
    /// By the id of the program.
    users: HashMap<u64, UserPipelines>,
    pub refused: Option<Arc<shader::Program>>,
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

fn layout(
    device: &wgpu::Device,
    types: impl IntoIterator<Item = (ShaderStages, BindingType)>,
) -> wgpu::BindGroupLayout {
    let entry = |(binding, (visibility, ty))| wgpu::BindGroupLayoutEntry { binding, visibility, ty, count: None };
    let entries: Vec<_> = (0..).zip(types).map(entry).collect();
    device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: None, entries: &entries })
}

const fn texture(sample_type: wgpu::TextureSampleType) -> BindingType {
    BindingType::Texture { sample_type, view_dimension: wgpu::TextureViewDimension::D2, multisampled: false }
}

const fn block(ty: wgpu::BufferBindingType, has_dynamic_offset: bool) -> BindingType {
    BindingType::Buffer { ty, has_dynamic_offset, min_binding_size: None }
}

const PICTURE: BindingType = texture(wgpu::TextureSampleType::Float { filterable: true });
const WORDS: BindingType = texture(wgpu::TextureSampleType::Uint);
const SAMPLER: BindingType = BindingType::Sampler(wgpu::SamplerBindingType::Filtering);
const UNIFORMS: wgpu::BufferBindingType = wgpu::BufferBindingType::Uniform;

/// Keeps a fault in what `make` makes from counting as a failure of the device.
fn guarded<T>(device: &wgpu::Device, make: impl FnOnce() -> T) -> Result<T, String> {
    let scopes =
        [wgpu::ErrorFilter::Internal, wgpu::ErrorFilter::Validation].map(|filter| device.push_error_scope(filter));
    let made = make();
    let errors: Vec<_> = scopes.into_iter().rev().filter_map(|scope| pollster::block_on(scope.pop())).collect();
    errors
        .first()
        .map_or(Ok(made), |error| Err(shader::deepest_cause(error).split_whitespace().collect::<Vec<_>>().join(" ")))
}

/// Tells the program, and so the sketch, if it has been refused.
fn accepted<'a, T>(
    outcome: &'a Result<T, String>,
    program: &Arc<shader::Program>,
    refused: &mut Option<Arc<shader::Program>>,
) -> Option<&'a T> {
    if let Err(why) = outcome
        && program
            .refusal
            .set(format!("this GPU cannot run the shader: {why}\nTry it with fewer inputs, textures or uniforms."))
            .is_ok()
    {
        *refused = Some(program.clone());
    }
    outcome.as_ref().ok()
}

impl Pipelines {
    pub fn new(device: &wgpu::Device) -> Self {
        Self {
            device: device.clone(),
            target_layout: layout(device, [(ShaderStages::VERTEX_FRAGMENT, block(UNIFORMS, false))]),
            mirrors_layout: layout(device, [(ShaderStages::VERTEX, WORDS); 3]),
            picture_layout: layout(device, [PICTURE, SAMPLER].map(|ty| (ShaderStages::FRAGMENT, ty))),
            scene_layout: layout(device, [(ShaderStages::VERTEX_FRAGMENT, block(UNIFORMS, true))]),
            precise_layout: layout(device, [(ShaderStages::FRAGMENT, WORDS)]),
            fade_layout: layout(device, [block(UNIFORMS, false), PICTURE].map(|ty| (ShaderStages::FRAGMENT, ty))),
            made: HashMap::default(),
            users: HashMap::default(),
            refused: None,
        }
    }

    pub fn get(&mut self, key: PipelineKey) -> &wgpu::RenderPipeline {
        if !self.made.contains_key(&key) {
            self.made.insert(key, self.make(key, &Recipe::new(key, None, None), None));
        }
        &self.made[&key]
    }

    /// `None` if the device will not run it.
    pub fn user_layout(&mut self, program: &Arc<shader::Program>) -> Option<wgpu::BindGroupLayout> {
        let binding = |&(stage, slot): &(StageKind, Slot)| {
            let ty = match slot {
                Slot::Block { storage: false, .. } => block(UNIFORMS, true),
                Slot::Block { storage: true, .. } => block(wgpu::BufferBindingType::Storage { read_only: true }, true),
                Slot::Texture(index) if program.resources.textures[index].1 == TextureKind::Buffer => WORDS,
                Slot::Texture(_) => PICTURE,
                Slot::Sampler(_) => SAMPLER,
            };
            (if stage == StageKind::Vertex { ShaderStages::VERTEX } else { ShaderStages::FRAGMENT }, ty)
        };
        let user = self.users.entry(program.id).or_insert_with(|| UserPipelines {
            owner: Weak::new(),
            layout: guarded(&self.device, || layout(&self.device, program.resources.slots.iter().map(binding))),
            made: HashMap::default(),
        });
        user.owner = Arc::downgrade(program);
        accepted(&user.layout, program, &mut self.refused).cloned()
    }

    /// As [`Pipelines::get`], with a user's material or raw program.
    pub fn get_with(
        &mut self,
        key: PipelineKey,
        program: &Arc<shader::Program>,
        feed: Option<&Feed>,
    ) -> Option<&wgpu::RenderPipeline> {
        let layout = self.user_layout(program)?;
        if !self.users[&program.id].made.contains_key(&key) {
            let made = guarded(&self.device, || self.make(key, &Recipe::new(key, Some(program), feed), Some(&layout)));
            self.users.get_mut(&program.id)?.made.insert(key, made);
        }
        accepted(&self.users[&program.id].made[&key], program, &mut self.refused)
    }

    pub fn sweep(&mut self) {
        self.users.retain(|_, user| user.owner.strong_count() > 0);
    }

    fn make(&self, key: PipelineKey, recipe: &Recipe, user: Option<&wgpu::BindGroupLayout>) -> wgpu::RenderPipeline {
        let (target, picture) = (Some(&self.target_layout), Some(&self.picture_layout));
        let scene = key.staged.then_some(&self.scene_layout);
        let mut groups = match key.program {
            Program::Copy(_) => vec![target, target, picture],
            Program::Wash(Wash::Paper) => vec![target],
            Program::Wash(Wash::ShowBytes | Wash::ShowFloats) => vec![target, Some(&self.precise_layout)],
            Program::Wash(_) => vec![target, Some(&self.precise_layout), Some(&self.fade_layout)],
            Program::Strokes => vec![target, Some(&self.mirrors_layout), scene, user],
            program => vec![target, picture.filter(|_| program.is_textured()), scene, user],
        };
        while groups.pop_if(|group| group.is_none()).is_some() {}
        let module = |source: &String| {
            let source = wgpu::ShaderSource::Wgsl(source.into());
            self.device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source })
        };
        let fragment = module(&recipe.source);
        let vertex = recipe.vertex_source.as_ref().map_or_else(|| fragment.clone(), module);
        let layout = self.device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
            bind_group_layouts: &groups,
            ..Default::default()
        });
        let options = wgpu::PipelineCompilationOptions { constants: &recipe.constants, ..Default::default() };
        let buffers: Vec<_> = recipe
            .buffers
            .iter()
            .map(|(array_stride, step_mode, attributes)| {
                Some(wgpu::VertexBufferLayout { array_stride: *array_stride, step_mode: *step_mode, attributes })
            })
            .collect();
        let output = wgpu::ColorTargetState { blend: key.blend.state(), ..key.format.into() };
        self.device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: None,
            layout: Some(&layout),
            vertex: wgpu::VertexState {
                module: &vertex,
                entry_point: Some(recipe.entry_points[0]),
                compilation_options: options.clone(),
                buffers: &buffers,
            },
            fragment: Some(wgpu::FragmentState {
                module: &fragment,
                entry_point: Some(recipe.entry_points[1]),
                compilation_options: options,
                targets: &[Some(output)],
            }),
            primitive: recipe.primitive,
            depth_stencil: key.depth.map(depth_state),
            multisample: wgpu::MultisampleState { count: key.samples, ..Default::default() },
            multiview_mask: None,
            cache: None,
        })
    }
}
