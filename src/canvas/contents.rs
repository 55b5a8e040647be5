//! A mesh's vertex data, and the GPU buffers that mirror it.

use super::footprint::Footprint;
use super::frame::Buffer;
use super::ledger::Account;
use super::mesh_draw::DerivedIndices;
use super::planes::Span;
use super::{Canvas, CanvasError, Cargo};
use crate::geometry::{Attribute, Mesh, Mode};
use crate::shader::Scalar;
use glam::Vec3;
use std::rc::Rc;
use strum::EnumCount;

#[derive(Clone, Debug)]
pub(super) struct Contents {
    pub mesh: Mesh,
    /// `None` where the array is empty, or has changed and is not uploaded yet.
    pub buffers: [Option<Buffer>; Attribute::COUNT],
    /// The named attributes that are uploaded, each as the type that it was wanted as.
    pub named_buffers: Vec<(Rc<str>, Scalar, Buffer)>,
    pub derived: DerivedIndices,
    /// Its mode, if its last draw had no options, texture, shader or camera, and it has not changed since.
    pub drawn_plainly: Option<Mode>,
    /// These four are `None` until they are asked for.
    extent: Option<[Vec3; 2]>,
    span: Option<Box<Span>>,
    footprint: Option<(Mode, Footprint)>,
    translucent: Option<bool>,
    pub account: Rc<Account>,
}

pub(super) fn encoded(name: &str, numbers: &[f64], scalar: Scalar) -> Result<Vec<u32>, CanvasError> {
    let words = numbers.iter().map(|number| scalar.encode(*number)).collect::<Result<_, _>>();
    words.map_err(|why| CanvasError::Shader(format!("the attribute `{name}`: {why}")))
}

impl Contents {
    pub fn new(mesh: Mesh, account: Rc<Account>) -> Self {
        let mut contents = Self {
            mesh,
            buffers: Default::default(),
            named_buffers: Vec::new(),
            derived: DerivedIndices::default(),
            drawn_plainly: None,
            extent: None,
            span: None,
            footprint: None,
            translucent: None,
            account,
        };
        contents.changed(Attribute::Vertices);
        contents
    }

    /// The least and the greatest corner of the box round the vertices.
    pub fn extent(&mut self) -> [Vec3; 2] {
        let widen = |[least, most]: [Vec3; 2], point| [least.min(point), most.max(point)];
        *self.extent.get_or_insert_with(|| self.mesh.vectors(Attribute::Vertices).fold([Vec3::MAX, Vec3::MIN], widen))
    }

    /// A large mesh goes by a sample of its vertices, and by the box round them all.
    pub fn span(&mut self) -> Span {
        const MOST_SAMPLES: usize = 64;
        if let Some(span) = &self.span {
            return **span;
        }
        let extent = self.extent().map(|corner| corner.as_dvec3());
        let vertices: &[Vec3] = bytemuck::cast_slice(self.mesh.words(Attribute::Vertices));
        let sample = vertices.iter().step_by((vertices.len() / MOST_SAMPLES) | 1).map(|vertex| vertex.as_dvec3());
        **self.span.insert(Span::new(sample, extent).into())
    }

    pub fn footprint(&mut self, mode: Mode) -> Footprint {
        self.footprint.take_if(|(measured, _)| *measured != mode);
        let measure = || Footprint::of(mode, self.mesh.words(Attribute::Vertices), self.mesh.words(Attribute::Indices));
        self.footprint.get_or_insert_with(|| (mode, measure())).1
    }

    pub fn has_translucent_colors(&mut self) -> bool {
        let colors = self.mesh.words(Attribute::Colors);
        *self.translucent.get_or_insert_with(|| colors.iter().any(|color| color.to_ne_bytes()[3] != u8::MAX))
    }

    /// As [`Contents::buffer`], for a named attribute that the mesh has and that is not empty.
    pub fn named_buffer(&mut self, canvas: &mut Canvas, name: &str, scalar: Scalar) -> Result<Buffer, CanvasError> {
        if let Some((.., buffer)) = self.named_buffers.iter().find(|known| (&*known.0, known.1) == (name, scalar)) {
            return Ok(buffer.clone());
        }
        canvas.recorder.check_upload_room()?;
        let words = encoded(name, self.mesh.named[name].values.values(), scalar)?;
        self.account.charge(&words);
        Ok(self
            .named_buffers
            .push_mut((name.into(), scalar, canvas.recorder.upload(Cargo::WholeArray(self.account.kind), words)))
            .2
            .clone())
    }

    /// Before a shader has asked for it, it goes as floats.
    pub fn upload_named(&mut self, canvas: &mut Canvas, name: &str, scalar: Option<Scalar>) -> Result<(), CanvasError> {
        if self.mesh.named[name].items() > 0 {
            self.named_buffer(canvas, name, scalar.unwrap_or(Scalar::Float))?;
        }
        Ok(())
    }

    /// Returns the type that it was last uploaded as.
    pub fn forget_named(&mut self, name: &str) -> Option<Scalar> {
        self.named_buffers.extract_if(.., |known| &*known.0 == name).last().map(|(_, scalar, _)| scalar)
    }

    #[inline(always)]
    pub fn changed(&mut self, attribute: Attribute) {
        self.drawn_plainly = None;
        self.extent.take_if(|_| attribute == Attribute::Vertices);
        self.span.take_if(|_| attribute == Attribute::Vertices);
        self.footprint.take_if(|_| matches!(attribute, Attribute::Vertices | Attribute::Indices));
        self.translucent.take_if(|_| attribute == Attribute::Colors);
        self.derived.invalidate(attribute);
        if attribute == Attribute::Vertices {
            self.account.update(|counts| counts.vertices = self.mesh.len(attribute));
        }
    }

    #[inline(always)]
    pub fn replaced(&mut self, attribute: Attribute) {
        self.buffers[attribute as usize].take();
        self.changed(attribute);
    }

    /// The buffer that holds the array as it is now, uploading it if need be.
    pub fn buffer(&mut self, canvas: &mut Canvas, attribute: Attribute) -> Result<Option<Buffer>, CanvasError> {
        let (words, buffer) = (self.mesh.words(attribute), &mut self.buffers[attribute as usize]);
        if buffer.is_none() && !words.is_empty() {
            canvas.recorder.check_upload_room()?;
            self.account.charge(words);
            *buffer = Some(canvas.recorder.upload(Cargo::WholeArray(self.account.kind), words.to_vec()));
        }
        Ok(buffer.clone())
    }
}
