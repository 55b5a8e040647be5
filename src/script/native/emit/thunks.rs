//! Calls that leave every register as it was.
//!
//! An ordinary call, however rarely it is reached, makes the loop round it keep its floats in memory.

use super::{TRUSTED, WORD};
use cranelift_codegen::ir::{AbiParam, InstBuilder, Signature};
use cranelift_codegen::isa::CallConv;
use cranelift_frontend::{FunctionBuilder, FunctionBuilderContext};
use cranelift_jit::JITModule;
use cranelift_module::{FuncId, Module};
use foldhash::HashMap;

/// A thunk is given the address of these words: the function, then its arguments. Its result replaces the first.
pub const MOST_WORDS: u32 = 8;

pub fn signature() -> Signature {
    Signature { params: vec![AbiParam::new(WORD)], ..Signature::new(CallConv::PreserveAll) }
}

/// By the signature of what they call.
#[derive(Default)]
pub struct Thunks(HashMap<Signature, FuncId>);

impl Thunks {
    pub fn get(&mut self, callee: &Signature, module: &mut JITModule) -> FuncId {
        *self.0.entry(callee.clone()).or_insert_with(|| {
            let (mut context, mut builder) = (module.make_context(), FunctionBuilderContext::new());
            context.func.signature = signature();
            let mut b = FunctionBuilder::new(&mut context.func, &mut builder);
            let entry = b.create_block();
            b.append_block_params_for_function_params(entry);
            b.switch_to_block(entry);
            let (words, reference) = (b.block_params(entry)[0], b.import_signature(callee.clone()));
            let types = [WORD].into_iter().chain(callee.params.iter().map(|param| param.value_type));
            let values: Vec<_> =
                types.zip((0..).step_by(8)).map(|(ty, at)| b.ins().load(ty, TRUSTED, words, at)).collect();
            let call = b.ins().call_indirect(reference, values[0], &values[1..]);
            if let Some(&result) = b.inst_results(call).first() {
                b.ins().store(TRUSTED, result, words, 0);
            }
            b.ins().return_(&[]);
            b.seal_all_blocks();
            b.finalize(module.target_config());
            let id = module.declare_anonymous_function(&context.func.signature).expect("it has no name to clash");
            module.define_function(id, &mut context).expect("a thunk is valid code");
            id
        })
    }
}
