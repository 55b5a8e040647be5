//! One stage as a naga module with no entry point: reflecting on it, and writing it as WGSL.

use super::{GROUP, Resources, Result, Scalar, Shape, Slot, StageKind, Supplied, Text, TextureKind, Uniform};
use naga::valid::{Capabilities, ModuleInfo, ValidationFlags, Validator};
use naga::{AddressSpace, Function, GlobalVariable, Handle, ImageClass, ImageDimension, Module, ScalarKind, TypeInner};

/// For one variable, or one block of uniforms. Drivers take minutes over larger ones.
const MAX_VARIABLE_BYTES: u32 = 1 << 20;
/// The least that any device allows a uniform buffer.
const UNIFORM_BUFFER_BYTES: u32 = 1 << 14;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Interpolation {
    Smooth,
    Linear,
    Flat,
}

/// A scalar or vector that goes into or out of a stage, as part of one of its private variables.
#[derive(Clone, Debug)]
pub struct Port {
    /// Built-in ones have their GLSL names.
    pub name: String,
    /// What the other stage knows it by.
    pub key: String,
    pub global: Handle<GlobalVariable>,
    /// The WGSL that names it.
    pub path: String,
    pub scalar: Scalar,
    pub size: usize,
    pub interpolation: Interpolation,
    pub is_input: bool,
}

impl Port {
    pub fn whole(global: Handle<GlobalVariable>, name: &str, is_input: bool, interpolation: Interpolation) -> Self {
        let (name, key, path) = (name.to_owned(), name.to_owned(), global_name(global));
        Self { name, key, global, path, scalar: Scalar::Float, size: 0, interpolation, is_input }
    }

    /// Splits it into vectors. The members of one with no name go by their own.
    pub fn split(self, shape: &Shape, ports: &mut Vec<Self>) {
        let part = |step: &str, path: String| {
            let [name, key] =
                [&self.name, &self.key].map(|whole| format!("{whole}{step}").trim_start_matches('.').to_owned());
            Self { name, key, path: self.path.clone() + path.as_str(), ..self.clone() }
        };
        let mut items = |len: usize, item: &Shape| {
            (0..len).for_each(|index| part(&format!("[{index}]"), format!("[{index}]")).split(item, ports));
        };
        match *shape {
            Shape::Numbers { scalar, columns: 1, rows } => ports.push(Self { scalar, size: rows, ..self }),
            Shape::Numbers { scalar, columns, rows } => items(columns, &Shape::Numbers { scalar, columns: 1, rows }),
            Shape::Array { ref item, len, .. } => items(len, item),
            Shape::Struct { ref members, .. } => {
                for (index, (name, _, shape)) in members.iter().enumerate() {
                    part(&format!(".{name}"), format!(".{}", member_name(index))).split(shape, ports);
                }
            }
        }
    }
}

pub struct Stage {
    pub kind: StageKind,
    pub text: Text,
    pub module: Module,
    pub main: Handle<Function>,
    /// The variables that hold `main`'s arguments, and its result.
    pub arguments: Vec<Handle<GlobalVariable>>,
    pub result: Option<Handle<GlobalVariable>>,
    pub ports: Vec<Port>,
    /// Each with its numbers in GLSL's order.
    pub defaults: Vec<(String, Vec<f64>)>,
    pub is_shadertoy: bool,
    pub sizes_points: bool,
}

// No name ends in a digit, or naga's writer would change it.
fn global_name(global: Handle<GlobalVariable>) -> String {
    format!("user_{}_value", global.index())
}

pub fn member_name(index: usize) -> String {
    format!("user_{index}_member")
}

/// The last cause is the one that says what is wrong.
pub fn deepest_cause(error: &dyn std::error::Error) -> String {
    error.source().map_or_else(|| error.to_string(), deepest_cause)
}

pub fn validate(module: &Module) -> std::result::Result<ModuleInfo, Box<naga::WithSpan<naga::valid::ValidationError>>> {
    Ok(Validator::new(ValidationFlags::all(), Capabilities::SHADER_FLOAT16_IN_FLOAT32).validate(module)?)
}

impl Stage {
    pub fn unsupported(&self, why: impl std::fmt::Display) -> super::ShaderError {
        self.text
            .at_word("main")
            .error(format!("this shader does something that cannot be run here: {why}\nWrite that part another way."))
    }

    /// Adds its uniforms and textures to `resources`, drops the inputs that it never reads, and
    /// returns its WGSL and the statement that runs it.
    pub fn write(&mut self, resources: &mut Resources) -> Result<(String, String)> {
        self.check_sizes()?;
        let shapes = self.settle_blocks()?;
        let info = validate(&self.module).map_err(|error| self.unsupported(deepest_cause(&*error)))?;
        let is_used = |global: Handle<GlobalVariable>| !info[self.main][global].is_empty();
        self.ports.retain(|port| is_used(port.global) || self.arguments.contains(&port.global) || !port.is_input);

        let mut latest_texture = None;
        let mut bindings = Vec::new();
        for ((handle, global), shape) in self.module.global_variables.iter().zip(shapes) {
            let name = super::glsl::as_written(global.name.as_deref().unwrap_or_default());
            let slot = match (shape, &self.module.types[global.ty].inner) {
                _ if global.space == AddressSpace::Private => continue,
                (Some(shape), inner) => {
                    resources.add_block(&name, shape, inner.size(self.module.to_ctx()));
                    Some(Slot::Block {
                        block: resources.blocks.len() - 1,
                        storage: global.space != AddressSpace::Uniform,
                    })
                }
                (_, TypeInner::Sampler { comparison: false }) => latest_texture.map(Slot::Sampler),
                (_, inner) => {
                    let kind = texture_kind(inner);
                    latest_texture = Some(resources.add_texture(&name, kind.unwrap_or(TextureKind::Picture)));
                    kind.and(latest_texture).map(Slot::Texture)
                }
            };
            let binding = match slot {
                // Any number will do that no other has.
                _ if !is_used(handle) => 500 + handle.index(),
                Some(slot) => {
                    resources.slots.push((self.kind, slot));
                    resources.slots.len() - 1
                }
                None => {
                    return Err(self.text.at_word(&name).error(format!(
                        "`{name}` is of a kind that cannot be given a value here\nUse a `sampler2D` for each picture, or a `samplerBuffer`. In WGSL, declare a sampler after its texture."
                    )));
                }
            };
            bindings.push((handle, naga::ResourceBinding { group: GROUP, binding: binding as u32 }));
        }
        for (global, binding) in bindings {
            self.module.global_variables[global].binding = Some(binding);
        }

        self.rename();
        let code = naga::back::wgsl::write_string(&self.module, &info, naga::back::wgsl::WriterFlags::empty());
        let arguments: Vec<_> = self.arguments.iter().copied().map(global_name).collect();
        let result = self.result.map(|result| global_name(result) + " = ").unwrap_or_default();
        let call = format!("{result}user_{}_function({});", self.main.index(), arguments.join(", "));
        Ok((code.map_err(|error| self.unsupported(error))?, call))
    }

    fn check_sizes(&self) -> Result<()> {
        let mut layouter = naga::proc::Layouter::default();
        let fits = layouter.update(self.module.to_ctx()).is_ok()
            && self.module.types.iter().all(|(ty, _)| layouter[ty].size <= MAX_VARIABLE_BYTES);
        if !fits {
            let message = format!(
                "an array in this shader is larger than {} MiB\nMake it shorter, or read it from a Buffer.",
                MAX_VARIABLE_BYTES >> 20
            );
            return Err(self.text.at_word("[").error(message));
        }
        Ok(())
    }

    /// Picks each block's address space. Returns the shape of each variable that is one.
    fn settle_blocks(&mut self) -> Result<Vec<Option<Shape>>> {
        let handles: Vec<_> = self.module.global_variables.iter().map(|(handle, _)| handle).collect();
        let mut settle = |handle: Handle<GlobalVariable>| {
            let GlobalVariable { space: AddressSpace::Uniform | AddressSpace::Storage { .. }, ty, ref name, .. } =
                self.module.global_variables[handle]
            else {
                return Ok(None);
            };
            let shape = Shape::of(&self.module, ty).ok_or_else(|| {
                let message =
                    "a uniform must be made of 32-bit numbers, with a set length\nGive each array its length.";
                self.text.at_word(name.as_deref().unwrap_or_default()).error(message)
            })?;
            let is_small = self.module.types[ty].inner.size(self.module.to_ctx()) <= UNIFORM_BUFFER_BYTES;
            self.module.global_variables[handle].space = match is_small && shape.suits_uniform_buffer() {
                true => AddressSpace::Uniform,
                false => AddressSpace::Storage { access: naga::StorageAccess::LOAD },
            };
            Ok(Some(shape))
        };
        handles.into_iter().map(&mut settle).collect()
    }

    /// Gives everything a name that is known, and that our own shaders do not use.
    fn rename(&mut self) {
        let module = &mut self.module;
        module.global_variables.iter_mut().for_each(|(handle, global)| global.name = Some(global_name(handle)));
        for (handle, function) in module.functions.iter_mut() {
            function.name = Some(format!("user_{}_function", handle.index()));
        }
        for (handle, constant) in module.constants.iter_mut().filter(|(_, constant)| constant.name.is_some()) {
            constant.name = Some(format!("user_{}_constant", handle.index()));
        }
        for (handle, setting) in module.overrides.iter_mut() {
            (setting.name, setting.id) = (Some(format!("user_{}_override", handle.index())), None);
        }
        let types: Vec<_> = module.types.iter().map(|(handle, ty)| (handle, ty.clone())).collect();
        for (handle, mut ty) in types {
            if let TypeInner::Struct { members, .. } = &mut ty.inner
                && !module.special_types.predeclared_types.values().any(|special| *special == handle)
            {
                for (index, member) in members.iter_mut().enumerate() {
                    (member.name, member.binding) = (Some(member_name(index)), None);
                }
                ty.name = Some(format!("user_{}_type", handle.index()));
                module.types.replace(handle, ty);
            }
        }
    }
}

fn texture_kind(inner: &TypeInner) -> Option<TextureKind> {
    let TypeInner::Image { dim: ImageDimension::D2, arrayed: false, class } = inner else { return None };
    match class {
        ImageClass::Sampled { kind: ScalarKind::Float, multi: false } => Some(TextureKind::Picture),
        ImageClass::Sampled { kind: ScalarKind::Uint, multi: false } => Some(TextureKind::Buffer),
        _ => None,
    }
}

impl Resources {
    /// A block's members can be set with its name before theirs, or without.
    fn add_block(&mut self, name: &str, shape: Shape, bytes: u32) {
        let block = self.blocks.len();
        self.blocks.push(vec![0; (bytes as usize / 4).next_multiple_of(4)]);
        let mut add = |name: &str, offset, shape: &Shape| {
            let supplied = Supplied::named(name, shape);
            self.uniforms.push(Uniform { name: name.to_owned(), block, offset, shape: shape.clone(), supplied });
        };
        if let Shape::Struct { members, .. } = &shape {
            members.iter().for_each(|(name, offset, shape)| add(name, *offset, shape));
        }
        if !name.is_empty() {
            add(name, 0, &shape);
        }
    }

    fn add_texture(&mut self, name: &str, kind: TextureKind) -> usize {
        self.textures.iter().position(|known| (known.0.as_str(), known.1) == (name, kind)).unwrap_or_else(|| {
            self.textures.push((name.to_owned(), kind));
            self.textures.len() - 1
        })
    }

    /// `numbers` are in GLSL's order. A uniform with a default is no longer one that we supply.
    pub(super) fn set_default(&mut self, name: &str, numbers: &[f64]) {
        for uniform in self.uniforms.iter_mut().filter(|uniform| uniform.name == name) {
            uniform.shape.write_numbers(numbers, false, &mut self.blocks[uniform.block][uniform.offset..]).ok();
            uniform.supplied = None;
        }
    }
}
