//! Has Cranelift compile functions, and holds their code.

use super::thunks::Thunks;
use super::{Emitter, WORD};
use crate::script::native::layout::Layout;
use crate::script::native::support::{Code, Entry};
use crate::script::native::{UnitId, Units};
use cranelift_codegen::Context;
use cranelift_codegen::ir::{AbiParam, types};
use cranelift_codegen::isa::OwnedTargetIsa;
use cranelift_codegen::settings::{self, Configurable};
use cranelift_frontend::{FunctionBuilder, FunctionBuilderContext};
use cranelift_jit::{JITBuilder, JITModule};
use cranelift_module::{Module, ModuleReloc};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::mpsc::{Receiver, RecvTimeoutError, channel};
use std::time::Duration;

/// A function with more blocks takes several milliseconds, and is compiled on a thread of its own.
const FEW_BLOCKS: usize = 600;

/// A function that is being compiled.
pub struct Job {
    done: Receiver<Context>,
    slots: usize,
}

pub enum Progress {
    Waiting,
    /// `None` if it must be interpreted.
    Done(Option<Code>),
}

pub struct Backend {
    /// `None` only while it is dropped.
    module: Option<JITModule>,
    isa: OwnedTargetIsa,
    builder: FunctionBuilderContext,
    thunks: Thunks,
    layout: Layout,
    is_due: Arc<AtomicBool>,
}

impl Backend {
    /// `None` on a processor that Cranelift lacks.
    pub fn new(layout: Layout, is_due: Arc<AtomicBool>) -> Option<Self> {
        let mut flags = settings::builder();
        let verify = if cfg!(all(test, debug_assertions)) { "true" } else { "false" };
        for (name, value) in [
            ("opt_level", "speed"),
            ("enable_verifier", verify),
            ("enable_probestack", "true"),
            ("probestack_strategy", "inline"),
        ] {
            flags.set(name, value).ok()?;
        }
        let isa = cranelift_native::builder().ok()?.finish(settings::Flags::new(flags)).ok()?;
        let module = Some(JITModule::new(JITBuilder::with_isa(isa.clone(), cranelift_module::default_libcall_names())));
        Some(Self { module, isa, builder: FunctionBuilderContext::new(), thunks: Thunks::default(), layout, is_due })
    }

    /// `None` if it must be interpreted.
    pub fn begin(&mut self, units: &Units, id: UnitId) -> Option<Job> {
        let (plan, module) = (units.plan(id)?, self.module.as_mut()?);
        let (mut context, target) = (module.make_context(), module.target_config());
        let signature = &mut context.func.signature;
        (signature.params, signature.returns) = (vec![AbiParam::new(WORD); 5], vec![AbiParam::new(types::I8)]);
        let builder = FunctionBuilder::new(&mut context.func, &mut self.builder);
        let mut emitter = Emitter::new(builder, (module, &mut self.thunks), units, plan, self.layout, &self.is_due);
        emitter.function(id);
        let (slots, mut builder) = (emitter.slots, emitter.b);
        builder.seal_all_blocks();
        builder.finalize(target);

        let ((sender, done), isa, blocks) = (channel(), self.isa.clone(), context.func.dfg.num_blocks());
        let compile = move || {
            let error = context.compile(&*isa, &mut Default::default()).err().map(|error| error.inner);
            assert!(error.is_none() || !cfg!(test), "{error:?}");
            sender.send(context).ok();
        };
        if blocks <= FEW_BLOCKS {
            compile();
        } else {
            std::thread::Builder::new().name("compiler".into()).spawn(compile).ok()?;
        }
        Some(Job { done, slots })
    }

    pub fn wait(&mut self, job: &Job, patience: Duration, units: &Units, id: UnitId) -> Progress {
        let code = |entry| {
            Some(Code { entry, slots: job.slots, uses_this: units.plan(id)?.uses_this, mark: units[id].mark() })
        };
        match job.done.recv_timeout(patience) {
            Err(RecvTimeoutError::Timeout) => Progress::Waiting,
            done => Progress::Done(done.ok().and_then(|context| self.load(&context)).and_then(code)),
        }
    }

    fn load(&mut self, context: &Context) -> Option<Entry> {
        let (module, code) = (self.module.as_mut()?, &context.compiled_code()?.buffer);
        let id = module.declare_anonymous_function(&context.func.signature).ok()?;
        let relocations =
            Vec::from_iter(code.relocs().iter().map(|at| ModuleReloc::from_mach_reloc(at, &context.func, id)));
        module.define_function_bytes(id, code.alignment.into(), code.data(), &relocations).ok()?;
        module.finalize_definitions().ok()?;
        // SAFETY: it was given the signature of an entry, in the host's own calling convention.
        Some(unsafe { std::mem::transmute::<*const u8, Entry>(module.get_finalized_function(id)) })
    }
}

impl Drop for Backend {
    fn drop(&mut self) {
        if let Some(module) = self.module.take() {
            // SAFETY: whatever runs the code holds the program's `Compiled`, which holds this.
            unsafe { module.free_memory() };
        }
    }
}
