//! Parses, lints, lowers and explains any bytes as a sketch.

use super::compile::Timed;
use super::scratch::runtime;
use super::{Program, Runtime};
use std::cell::RefCell;

pub fn fuzz_compiler(mut bytes: &[u8]) {
    thread_local!(static RUNTIME: RefCell<Runtime> = runtime(None, Default::default(), Box::new(|_| {})).into());
    let compile = |runtime: &mut Runtime| runtime.compile(&mut bytes, "sketch.rhai".as_ref(), &Program::default());
    match stacker::grow(64 << 20, || RUNTIME.with_borrow_mut(compile)) {
        Ok(program) => drop(Timed::new(&program)),
        Err(diagnostic) => drop(diagnostic.to_string()),
    }
}
