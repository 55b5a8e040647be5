//! Gathers the camera, the lights and the shader's uniforms for a draw.

use super::frame::{Buffer, Form};
use super::lighting::Lighting;
use super::shader::{Block, Contents};
use super::staging::{Effect, Perspective, Resource, Staging};
use super::{Canvas, CanvasError, Cargo, Finish, Setting, Texture};
use crate::geometry::Rgba;
use crate::geometry::pixels::Pixels;
use crate::shader::{Slot, Supplied, TextureKind};
use bytemuck::{Pod, Zeroable};
use glam::{DMat3, DMat4, DVec2, Mat4, Vec4};
use smallvec::{SmallVec, smallvec};
use std::rc::Rc;
use std::sync::Arc;

/// What shaders are told of the clock and the mouse. Places are in the canvas's units.
#[derive(Clone, Copy, Debug, Default)]
pub struct Moment {
    pub time: f64,
    pub dt: f64,
    pub frame: i64,
    pub mouse: DVec2,
    /// Where the latest drag began and has got to, if there has been one.
    pub drag: Option<[DVec2; 2]>,
    pub pressed: bool,
    pub just_pressed: bool,
}

/// `Scene` in `scene.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, PartialEq, Pod, Zeroable)]
struct Scene {
    projection: Mat4,
    view: Mat4,
    /// The target's size in units, and its pixels per unit.
    frame: Vec4,
    tint: Vec4,
    lighting: Lighting,
}

/// What was last uploaded, so that draws which share it batch, and a scene at rest sends nothing.
#[derive(Default)]
pub(super) struct Kept {
    scene: Option<(Box<Scene>, Buffer)>,
    /// What the scene was made with, unless something else in it has changed.
    current_for: Option<(Finish, Rgba)>,
    staging: Option<Arc<Staging>>,
    /// Black and white, for samplers that have no picture.
    blanks: [Option<Texture>; 2],
}

impl Kept {
    pub fn scene_changed(&mut self) {
        self.current_for = None;
    }
}

/// In GLSL's order.
type Supply = SmallVec<[f64; 16]>;

impl Canvas {
    /// `picture` is the one being drawn, which any sampler that has not been set then reads.
    #[inline(always)]
    pub(super) fn staging(
        &mut self,
        picture: Option<&Texture>,
        tint: Rgba,
    ) -> Result<Option<Arc<Staging>>, CanvasError> {
        if self.shader.is_none() && self.lens.is_none() { Ok(None) } else { self.stage(picture, tint).map(Some) }
    }

    #[inline]
    pub(super) fn has_raw_program(&self) -> bool {
        self.shader.as_ref().is_some_and(|shader| shader.0.borrow().program.vertex.is_some())
    }

    fn stage(&mut self, picture: Option<&Texture>, tint: Rgba) -> Result<Arc<Staging>, CanvasError> {
        self.recorder.check_upload_room()?;
        // The built-in shaders get the tint with each item, so for them it need not end a batch.
        let scene = self.scene(if self.has_raw_program() { tint } else { [u8::MAX; 4] });
        let effect =
            self.shader.clone().map(|shader| self.effect(&mut shader.0.borrow_mut(), picture, tint)).transpose()?;
        let perspective = self.lens.as_ref().map(|lens| Perspective {
            depth: lens.view.row(2).as_vec4(),
            focal_length: lens.projection.y_axis.y as f32,
        });
        let staging = Staging { scene, perspective, lit: self.lens.is_some() && self.settings.lights.are_on(), effect };
        self.kept.staging.take_if(|kept| **kept != staging);
        Ok(self.kept.staging.get_or_insert_with(|| staging.into()).clone())
    }

    fn scene(&mut self, tint: Rgba) -> Buffer {
        let finish = self.settings.style.finish;
        if self.kept.current_for.replace((finish, tint)) != Some((finish, tint)) {
            let lens = self.lens_or_flat();
            let scene = Scene {
                projection: lens.projection.as_mat4(),
                view: lens.view.as_mat4(),
                frame: self.target_size().as_vec2().extend(self.pixel_scale()).extend(0.0),
                tint: Vec4::from(tint.map(f32::from)) / 255.0,
                lighting: self.settings.lights.lighting(lens.view, finish),
            };
            if self.kept.scene.as_ref().is_none_or(|(kept, _)| **kept != scene) {
                self.kept.scene =
                    Some((scene.into(), self.recorder.upload(Cargo::Other, bytemuck::cast_slice(&[scene]).to_vec())));
            }
        }
        self.kept.scene.as_ref().expect("the first call makes one").1.clone()
    }

    fn effect(&mut self, shader: &mut Contents, picture: Option<&Texture>, tint: Rgba) -> Result<Effect, CanvasError> {
        let program = shader.program.clone();
        if let Some(refusal) = program.refusal.get() {
            return Err(CanvasError::Shader(refusal.clone()));
        }
        let Contents { blocks, supplied, given, .. } = shader;
        let picture_for = |name: &str| match given.get(name) {
            Some((_, Setting::Picture(texture))) => Some(texture),
            _ => picture,
        };
        for uniform in supplied.iter().map(|index| &program.resources.uniforms[*index]) {
            let numbers = match &uniform.supplied {
                Some(Supplied::TextureSizes(names)) => {
                    let size =
                        |name: &String| picture_for(name).map_or(DVec2::ZERO, |texture| texture.size().as_dvec2());
                    names.iter().flat_map(|name| size(name).extend(1.0).to_array()).collect()
                }
                Some(supplied) => self.supply(supplied, tint, uniform.shape.count()),
                None => continue,
            };
            let Block { words, buffer } = &mut blocks[uniform.block];
            let changed = uniform.shape.write_numbers(&numbers, false, &mut words[uniform.offset..]);
            buffer.take_if(|_| changed != Ok(false));
        }

        let mut resource = |slot: Slot| match slot {
            Slot::Block { block, .. } => {
                let Block { words, buffer } = &mut blocks[block];
                Ok(Resource::Block(
                    buffer.get_or_insert_with(|| self.recorder.upload(Cargo::Other, words.clone())).clone(),
                ))
            }
            Slot::Texture(index) | Slot::Sampler(index) => match &program.resources.textures[index] {
                (name, TextureKind::Picture) => {
                    let texture = picture_for(name).cloned().unwrap_or_else(|| self.blank(!program.is_shadertoy));
                    self.bind(&texture, if program.bottom_up { Form::StraightBottomUp } else { Form::Straight })
                        .map(Resource::Picture)
                }
                // A Buffer is never filtered, so any sampler will do.
                (_, TextureKind::Buffer) if matches!(slot, Slot::Sampler(_)) => {
                    let blank = self.blank(true);
                    self.bind(&blank, Form::Straight).map(Resource::Picture)
                }
                (name, TextureKind::Buffer) => match given.get(name) {
                    Some((_, Setting::Buffer(buffer))) => Ok(Resource::Words(buffer.uploaded(self))),
                    _ => Err(CanvasError::Shader(format!(
                        "the shader reads `{name}`, which has not been set\nWrite `shader[\"{name}\"] = Buffer(array);`."
                    ))),
                },
            },
        };
        let resources = program.resources.slots.iter().map(|(_, slot)| resource(*slot)).collect::<Result<_, _>>()?;
        Ok(Effect { program, resources })
    }

    fn blank(&mut self, white: bool) -> Texture {
        let pixel =
            || image::RgbaImage::from_pixel(1, 1, if white { [u8::MAX; 4] } else { super::Frame::BLANK }.into());
        self.kept.blanks[usize::from(white)]
            .get_or_insert_with(|| Texture::image(Rc::new(Pixels::Bytes(pixel())), None))
            .clone()
    }

    /// `count` is how many numbers the uniform holds.
    fn supply(&mut self, supplied: &Supplied, tint: Rgba, count: usize) -> Supply {
        let Moment { time, dt, frame, mouse, drag, pressed, just_pressed } = self.moment;
        let (size, canvas) = (self.target_size(), self.view().size.as_dvec2());
        let pixels = (size * f64::from(self.pixel_scale())).round();
        // In an Fbo the mouse keeps its place in proportion, as it would look with that drawn over the canvas.
        let from_bottom = |place: DVec2| DVec2::new(place.x, canvas.y - place.y) / canvas;
        let model = DMat4::from(self.transform.matrix);
        let columns = |matrix: DMat4| Supply::from(matrix.to_cols_array());
        match supplied {
            Supplied::Model => columns(model),
            Supplied::View => columns(self.lens_or_flat().view),
            Supplied::ModelView => columns(self.lens_or_flat().view * model),
            Supplied::Projection => columns(self.lens_or_flat().projection),
            Supplied::ModelViewProjection => {
                let lens = self.lens_or_flat();
                columns(lens.projection * lens.view * model)
            }
            Supplied::NormalMatrix => {
                let turn = DMat3::from_mat4(self.lens_or_flat().view * model).inverse().transpose();
                if count == 9 { Supply::from_slice(&turn.to_cols_array()) } else { columns(DMat4::from_mat3(turn)) }
            }
            Supplied::CameraPosition => Supply::from_slice(&self.lens_or_flat().eye.to_array()),
            Supplied::Lighting => {
                let view = self.lens_or_flat().view;
                self.settings
                    .lights
                    .lighting(view, self.settings.style.finish)
                    .iter()
                    .flat_map(Vec4::to_array)
                    .map(f64::from)
                    .collect()
            }
            Supplied::Tint => tint.iter().map(|level| f64::from(*level) / 255.0).collect(),
            Supplied::Opacity => smallvec![1.0],
            Supplied::Time => smallvec![time],
            Supplied::TimeStep => smallvec![dt],
            Supplied::FrameRate => smallvec![dt.max(1e-6).recip()],
            Supplied::Frame => smallvec![frame as f64],
            // Not the real date, so that a render repeats exactly.
            Supplied::Date => smallvec![2000.0, 0.0, 1.0, time],
            Supplied::Resolution => smallvec![pixels.x, pixels.y, 1.0],
            Supplied::Size => smallvec![size.x, size.y],
            Supplied::Pointer => Supply::from_slice(&(mouse / canvas * size).to_array()),
            Supplied::Mouse => Supply::from_slice(&(from_bottom(mouse) * pixels).to_array()),
            Supplied::MouseShare => Supply::from_slice(&from_bottom(mouse).to_array()),
            Supplied::ShadertoyMouse => {
                let [began, now] =
                    drag.map_or([DVec2::ZERO; 2], |places| places.map(|place| from_bottom(place) * pixels));
                let sign = |positive| if positive { 1.0 } else { -1.0 };
                smallvec![now.x, now.y, began.x * sign(pressed), began.y * sign(just_pressed)]
            }
            Supplied::TextureSizes(_) => Supply::new(),
        }
    }
}
