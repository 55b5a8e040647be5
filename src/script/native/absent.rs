//! Stands in for this folder in a build without the `native` feature.

use super::Program;
use super::run::{RhaiResult, Shared};
use rhai::{Engine, EvalContext};

/// There is never one, so everything is interpreted.
pub enum Native {}

impl Native {
    pub fn new(_is_eager: bool) -> Option<Self> {
        None
    }

    pub fn with_host_functions(self, _: foldhash::HashSet<String>) -> Self {
        match self {}
    }

    pub fn start(&self, _: &std::rc::Rc<Program>, _: &Engine, _: &super::run::Ticker) {
        match *self {}
    }

    pub fn finish(&self) {
        match *self {}
    }

    pub fn names(&self) -> Vec<String> {
        match *self {}
    }

    pub fn statement(
        &self,
        _: usize,
        _: &super::compile::Statement,
        _: &mut EvalContext,
        _: &Shared,
    ) -> Option<RhaiResult> {
        match *self {}
    }

    pub fn function(&self, _: &str, _: &mut EvalContext, _: &Shared) -> Option<RhaiResult> {
        match *self {}
    }
}
