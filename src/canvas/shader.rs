//! The handle behind Shader: a program, and the values of its uniforms.

use super::frame::Buffer;
use super::{CanvasError, DataBuffer, Texture};
use crate::geometry::array::Numbers;
use crate::shader::{Program, Shape, TextureKind, Uniform, Value};
use crate::suggest::did_you_mean;
use foldhash::HashMap;
use std::cell::RefCell;
use std::hash::{Hash, Hasher};
use std::rc::{Rc, Weak};
use std::sync::Arc;

#[derive(Clone)]
pub enum Setting {
    Value(Value),
    Picture(Texture),
    Buffer(DataBuffer),
}

#[derive(Clone)]
pub(super) struct Block {
    pub words: Vec<u32>,
    /// `None` if the words have changed since they were uploaded.
    pub buffer: Option<Buffer>,
}

#[derive(Clone)]
pub(super) struct Contents {
    pub program: Arc<Program>,
    pub blocks: Vec<Block>,
    /// The places of the uniforms that we fill in.
    pub supplied: Vec<usize>,
    /// What the sketch has set, by path and with the order, to be set again in a new program.
    pub given: HashMap<String, (u64, Setting)>,
    changes: u64,
    /// A digest of the text or the path that it was made from.
    source: u64,
}

#[derive(Clone)]
pub struct Shader(pub(super) Rc<RefCell<Contents>>);

#[derive(Clone, Debug)]
pub struct WeakShader(Weak<RefCell<Contents>>);

impl WeakShader {
    pub fn upgrade(&self) -> Option<Shader> {
        self.0.upgrade().map(Shader)
    }
}

/// A shader as it was before a frame whose recording may be thrown away.
pub struct SavedShader(Shader, Contents);

impl SavedShader {
    pub fn restore(self) {
        self.0.0.replace(self.1);
    }
}

/// Each uniform that `path` leads into, with its place in the list and the rest of the path.
fn uniforms_at<'a>(program: &'a Program, path: &'a str) -> impl Iterator<Item = (usize, &'a Uniform, &'a str)> {
    let root = path.find(['.', '[']).unwrap_or(path.len());
    let uniforms = program.resources.uniforms.iter().enumerate();
    uniforms
        .filter(move |(_, uniform)| uniform.name == path[..root])
        .map(move |(index, uniform)| (index, uniform, &path[root..]))
}

impl Contents {
    fn new(program: Arc<Program>, source: u64) -> Self {
        let resources = &program.resources;
        let blocks = resources.blocks.iter().map(|words| Block { words: words.clone(), buffer: None }).collect();
        let supplied =
            (0..resources.uniforms.len()).filter(|index| resources.uniforms[*index].supplied.is_some()).collect();
        Self { blocks, supplied, program, given: HashMap::default(), changes: 0, source }
    }

    fn texture_kind(&self, path: &str) -> Option<TextureKind> {
        self.program.resources.textures.iter().find(|(name, _)| name == path).map(|(_, kind)| *kind)
    }

    fn unknown(&self, path: &str) -> String {
        let resources = &self.program.resources;
        let names = resources
            .uniforms
            .iter()
            .map(|uniform| &uniform.name)
            .chain(resources.textures.iter().map(|(name, _)| name));
        let mut names: Vec<_> = names.map(String::as_str).filter(|name| !name.starts_with("kiln_")).collect();
        names.sort_unstable();
        names.dedup();
        let listed = if names.is_empty() { "It has none.".into() } else { format!("It has {}.", names.join(", ")) };
        format!("this shader has no uniform `{path}`\n{}", did_you_mean(path, names).unwrap_or(listed))
    }

    fn set(&mut self, path: &str, setting: Setting) -> Result<(), String> {
        match (self.texture_kind(path), &setting) {
            (Some(TextureKind::Picture), Setting::Picture(_)) | (Some(TextureKind::Buffer), Setting::Buffer(_)) => {}
            (Some(TextureKind::Picture), _) => {
                return Err(format!("the uniform `{path}` is a picture\nGive it an Image, an Fbo or a texture."));
            }
            (Some(TextureKind::Buffer), _) => {
                return Err(format!("the uniform `{path}` is a samplerBuffer\nGive it a `Buffer(array)`."));
            }
            (None, _) if uniforms_at(&self.program, path).next().is_none() => return Err(self.unknown(path)),
            (None, Setting::Value(value)) => {
                for (index, uniform, rest) in uniforms_at(&self.program, path) {
                    let Block { words, buffer } = &mut self.blocks[uniform.block];
                    let write =
                        |(offset, shape): (usize, &Shape)| shape.write(value, &mut words[uniform.offset + offset..]);
                    let changed = uniform
                        .shape
                        .part(rest)
                        .and_then(write)
                        .map_err(|why| format!("the uniform `{path}`: {why}"))?;
                    buffer.take_if(|_| changed);
                    self.supplied.retain(|other| *other != index);
                }
            }
            (None, _) => {
                return Err(format!(
                    "the uniform `{path}` takes numbers\nTo give it a picture, declare it as a `sampler2D`."
                ));
            }
        }
        self.changes += 1;
        match self.given.get_mut(path) {
            Some(given) => *given = (self.changes, setting),
            None => _ = self.given.insert(path.to_owned(), (self.changes, setting)),
        }
        Ok(())
    }

    fn given_in_order(&self) -> Vec<(&String, &Setting)> {
        let mut given: Vec<_> = self.given.iter().collect();
        given.sort_by_key(|(_, (order, _))| *order);
        given.into_iter().map(|(path, (_, setting))| (path, setting)).collect()
    }
}

impl Shader {
    pub fn new(program: Arc<Program>, source: u64) -> Self {
        Self(Rc::new(RefCell::new(Contents::new(program, source))))
    }

    /// Tells handles apart for as long as they live.
    pub fn address(&self) -> usize {
        Rc::as_ptr(&self.0).addr()
    }

    pub fn downgrade(&self) -> WeakShader {
        WeakShader(Rc::downgrade(&self.0))
    }

    pub fn save(&self) -> SavedShader {
        SavedShader(self.clone(), self.0.borrow().clone())
    }

    /// Takes on a new program. A value that it has no place for is kept, in case a later one has.
    pub fn reload(&self, program: Arc<Program>) {
        let old = &mut *self.0.borrow_mut();
        let mut new = Contents::new(program, old.source);
        old.given_in_order().into_iter().for_each(|(path, setting)| drop(new.set(path, setting.clone())));
        *old = Contents { given: std::mem::take(&mut old.given), changes: old.changes, ..new };
    }

    /// `path` is a uniform's name, or leads into one, as `lights[2].color` does.
    pub fn set(&self, path: &str, setting: Setting) -> Result<(), CanvasError> {
        self.0.borrow_mut().set(path, setting).map_err(CanvasError::Shader)
    }

    /// `None` for a texture that has not been set.
    pub fn get(&self, path: &str) -> Result<Option<Setting>, CanvasError> {
        let contents = self.0.borrow();
        if contents.texture_kind(path).is_some() {
            return Ok(contents.given.get(path).map(|(_, setting)| setting.clone()));
        }
        let read = || -> Result<Numbers, String> {
            let (_, uniform, rest) =
                uniforms_at(&contents.program, path).next().ok_or_else(|| contents.unknown(path))?;
            let (offset, shape) = uniform.shape.part(rest)?;
            let numbers = shape.read(&contents.blocks[uniform.block].words[uniform.offset + offset..]);
            numbers.ok_or_else(|| format!("`{path}` holds a struct\nName one member, as in \"material.shininess\"."))
        };
        read().map(|numbers| Some(Setting::Value(Value::Numbers(numbers)))).map_err(CanvasError::Shader)
    }

    /// Calls `f` on all that it has been given, in the order of their names.
    pub fn for_each_setting(&self, mut f: impl FnMut(&mut Setting)) {
        let contents = &mut *self.0.borrow_mut();
        let mut given: Vec<_> = contents.given.iter_mut().collect();
        given.sort_by_key(|(path, _)| *path);
        given.into_iter().for_each(|(_, (_, setting))| f(setting));
    }

    /// By source and settings. `drawn` is as for a [`Texture`].
    pub fn hash_content(&self, drawn: &impl Fn(u64) -> Option<u64>, hasher: &mut impl Hasher) {
        let contents = self.0.borrow();
        contents.source.hash(hasher);
        for (path, setting) in contents.given_in_order() {
            path.hash(hasher);
            match setting {
                Setting::Value(value) => value.hash(hasher),
                Setting::Picture(texture) => texture.hash_content(drawn, hasher),
                Setting::Buffer(buffer) => buffer.hash(hasher),
            }
        }
    }
}
