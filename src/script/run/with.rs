//! `with subject { }`.

use super::RhaiResult;
use crate::canvas::{Camera, OuterCamera, OuterTarget, Shader, Style, Texture, Transform};
use crate::script::Context;
use crate::script::api::{FboHandle, Scoped};
use crate::script::bind::{Fault, Outcome};
use crate::script::handle::texture;
use crate::script::value::get;
use rhai::{Dynamic, EvalAltResult, EvalContext, Expression};
use std::cell::RefCell;

/// What a block has changed, as it was before.
pub enum Outer {
    Transform(Transform),
    Style(Style),
    Target(Box<OuterTarget>),
    Texture(Option<Texture>),
    Shader(Option<Shader>),
    Camera(Box<OuterCamera>),
}

impl Outer {
    pub fn enter(subject: &Dynamic, context: &mut Context) -> Outcome<Self> {
        let canvas = &mut context.canvas;
        Ok(if let Some(scoped) = get::<Scoped>(subject) {
            match (scoped, canvas.settings.style) {
                (Scoped::Transform, _) => Self::Transform(canvas.transform),
                (Scoped::Style(changes), style) => {
                    Self::Style(std::mem::replace(&mut canvas.settings.style, changes.applied_to(style)))
                }
            }
        } else if let Some(fbo) = get::<FboHandle>(subject).and_then(|fbo| fbo.0.fbo_surface()) {
            Self::Target(canvas.enter(fbo)?.into())
        } else if let Some(texture) = texture(subject) {
            Self::Texture(canvas.bound.replace(texture))
        } else if let Some(shader) = get::<Shader>(subject) {
            context.canvas.moment = context.moment();
            Self::Shader(context.canvas.shader.replace(shader))
        } else if let Some(camera) = get::<Camera>(subject) {
            Self::Camera(canvas.enter_camera(&camera)?.into())
        } else {
            let Fault(wrong) = Fault::expected(
                "`transform()`, `style(...)`, an Image, an Fbo, a texture, a Shader or a Camera after `with`",
                subject,
            );
            return Err(Fault(format!("{wrong}\nFor example: with transform() {{ rotate(1); }}")));
        })
    }

    pub fn restore(self, Context { canvas, .. }: &mut Context) -> Outcome<()> {
        match self {
            Self::Transform(transform) => canvas.transform = transform,
            Self::Style(style) => canvas.settings.style = style,
            Self::Target(outer) => canvas.leave(*outer)?,
            Self::Texture(texture) => canvas.bound = texture,
            Self::Shader(shader) => canvas.shader = shader,
            Self::Camera(outer) => canvas.leave_camera(*outer),
        }
        Ok(())
    }
}

/// Every way out of the block, `return` and `break` included, comes back through here.
pub fn with_block(script: &mut EvalContext, inputs: &[Expression], context: &RefCell<Context>) -> RhaiResult {
    let subject = script.eval_expression_tree(&inputs[0])?;
    let at_subject = |Fault(message)| Box::new(EvalAltResult::ErrorRuntime(message.into(), inputs[0].position()));
    let outer = Outer::enter(&subject, &mut context.borrow_mut()).map_err(at_subject)?;
    let result = script.eval_expression_tree(&inputs[1]);
    outer.restore(&mut context.borrow_mut()).map_err(at_subject)?;
    result
}
