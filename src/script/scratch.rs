//! A runtime with no GPU and no files, for tests that need only the language.

use super::{Budget, Context, Files, Native, Outputs, PrintLog, Runtime};
use crate::canvas::frame::Probe;
use crate::canvas::{Canvas, Limits, Readback};
use crate::geometry::pixels::Pixels;
use std::path::Path;
use std::sync::Arc;

struct NoGpu;

impl Readback for NoGpu {
    fn read(&mut self, _: Probe) -> Result<Pixels, String> {
        Err("there is no GPU".into())
    }
}

/// Every file holds these bytes.
impl Files for &[u8] {
    fn read(&mut self, _: &Path) -> std::io::Result<Arc<[u8]>> {
        Ok((*self).into())
    }
}

pub fn canvas() -> Canvas {
    let limits =
        Limits { texture_side: 64, buffer_bytes: 1 << 24, smooth_by_default: false, float_formats: [false; 2] };
    Canvas::new(limits, Box::new(NoGpu))
}

pub fn runtime(native: Option<Native>, budget: Budget, on_print: Box<dyn FnMut(&str) + Send>) -> Runtime {
    let context = Context::new(canvas(), Outputs::new(Path::new(""), PrintLog::default(), on_print), 0);
    Runtime::new(context, Arc::default(), budget, native, None)
}
