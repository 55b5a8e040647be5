//! `with subject { }`.

use super::RhaiResult;
use crate::canvas::{Canvas, CanvasError};
use crate::script::Context;
use crate::script::api::{FboHandle, Scoped};
use crate::script::bind::Fault;
use crate::script::handle::texture;
use crate::script::value::get;
use rhai::{EvalAltResult, EvalContext, Expression};
use std::cell::{RefCell, RefMut};

/// Every way out of the block, `return` and `break` included, comes back through here.
pub fn with_block(script: &mut EvalContext, inputs: &[Expression], context: &RefCell<Context>) -> RhaiResult {
    let subject = script.eval_expression_tree(&inputs[0])?;
    let canvas = || -> RefMut<Canvas> { RefMut::map(context.borrow_mut(), |context| &mut context.canvas) };
    let at_subject = |message: String| Box::new(EvalAltResult::ErrorRuntime(message.into(), inputs[0].position()));
    let mut block = || script.eval_expression_tree(&inputs[1]);
    let result;
    if let Some(scoped) = get::<Scoped>(&subject) {
        let (transform, style) = {
            let canvas = canvas();
            (canvas.transform, canvas.settings.style)
        };
        if let Scoped::Style(changes) = scoped {
            canvas().settings.style = changes.applied_to(style);
            result = block();
            canvas().settings.style = style;
        } else {
            result = block();
            canvas().transform = transform;
        }
    } else if let Some(fbo) = get::<FboHandle>(&subject).and_then(|fbo| fbo.0.fbo_surface()) {
        let failed = |error: CanvasError| at_subject(error.to_string());
        let outer = canvas().enter(fbo).map_err(failed)?;
        result = block();
        canvas().leave(outer).map_err(failed)?;
    } else if let Some(texture) = texture(&subject) {
        let outer = canvas().bound.replace(texture);
        result = block();
        canvas().bound = outer;
    } else {
        let Fault(wrong) =
            Fault::expected("`transform()`, `style(...)`, an Image, an Fbo or a texture after `with`", &subject);
        return Err(at_subject(format!("{wrong}\nFor example: with transform() {{ rotate(1); }}")));
    }
    result
}
