//! Turns a plan into machine code.

mod arithmetic;
mod backend;
mod comparisons;
mod control;
mod declared;
mod forecast;
mod hopeful;
mod lanes;
mod loops;
mod operations;
mod paths;
mod thunks;
mod values;
mod variables;

pub use backend::{Backend, Job, Progress};

use super::layout::Layout;
use super::plan::Plan;
use super::{UnitId, Units};
use control::Exit;
use cranelift_codegen::ir::{
    AbiParam, Block, FuncRef, InstBuilder, MemFlagsData, SigRef, Signature, StackSlot, StackSlotData, StackSlotKind,
    Type, Value, types,
};
use cranelift_frontend::{FunctionBuilder, Variable};
use cranelift_jit::JITModule;
use cranelift_module::{FuncId, Module};
use foldhash::HashMap;
use forecast::Forecast;
use hopeful::{Hope, Retreats};
use std::sync::atomic::AtomicBool;
use thunks::Thunks;
use variables::Storage;

const WORD: Type = types::I64;
/// Every address that the code uses is known to be valid and aligned.
const TRUSTED: MemFlagsData = MemFlagsData::trusted();

struct Emitter<'a> {
    b: FunctionBuilder<'a>,
    module: &'a mut JITModule,
    thunks: &'a mut Thunks,
    units: &'a Units,
    plan: &'a Plan,
    layout: Layout,
    /// The ticker's flag.
    is_due: &'a AtomicBool,
    /// The function's own arguments.
    machine: Value,
    frame: Value,
    parameters: Value,
    this: Value,
    result: Value,
    types: Vec<super::plan::Type>,
    storage: Vec<Storage>,
    /// How many slots of the frame have been given out.
    slots: usize,
    /// Where the operands of a call to `support` are laid out.
    scratch: StackSlot,
    thunk_words: StackSlot,
    signatures: HashMap<Signature, SigRef>,
    thunk_references: HashMap<FuncId, FuncRef>,
    /// The variable of the innermost loop that counts, until a list has been read ahead by it.
    counting: Option<Value>,
    /// For a loop that is still to come in this turn of a `for`.
    forecast: Option<Forecast<'a>>,
    /// Within the hopeful copy of a loop's body.
    hope: Option<Hope<'a>>,
    retreats: Retreats,
    /// Where an error goes from here.
    on_error: Block,
    /// The loops and `with` blocks that this is inside, outermost first.
    exits: Vec<Exit<'a>>,
}

impl<'a> Emitter<'a> {
    fn new(
        mut b: FunctionBuilder<'a>,
        (module, thunks): (&'a mut JITModule, &'a mut Thunks),
        units: &'a Units,
        plan: &'a Plan,
        layout: Layout,
        is_due: &'a AtomicBool,
    ) -> Self {
        let (entry, on_error) = (b.create_block(), b.create_block());
        b.append_block_params_for_function_params(entry);
        b.switch_to_block(entry);
        b.seal_block(entry);
        let &[machine, frame, parameters, this, result] = b.block_params(entry) else {
            unreachable!("the signature has five")
        };
        let [scratch, thunk_words] = [0, thunks::MOST_WORDS * 8]
            .map(|bytes| b.create_sized_stack_slot(StackSlotData::new(StackSlotKind::ExplicitSlot, bytes, 3)));
        let (types, storage, signatures, thunk_references, counting, exits) = Default::default();
        Self {
            b,
            module,
            thunks,
            units,
            plan,
            layout,
            is_due,
            machine,
            frame,
            parameters,
            this,
            result,
            types,
            storage,
            slots: 0,
            scratch,
            thunk_words,
            thunk_references,
            counting,
            forecast: None,
            hope: None,
            retreats: Retreats::default(),
            signatures,
            on_error,
            exits,
        }
    }

    fn function(&mut self, id: UnitId) {
        self.declare_locals(&self.units[id]);
        if let Some(value) = self.node(&self.plan.body) {
            self.finish(value);
        }
        self.resume(self.on_error);
        self.b.set_cold_block(self.on_error);
        let failed = self.b.ins().iconst(types::I8, 0);
        self.b.ins().return_(&[failed]);
    }

    fn int(&mut self, number: i64) -> Value {
        self.b.ins().iconst(WORD, number)
    }

    /// Both of its lanes have these bits.
    fn vector_of(&mut self, ty: Type, bits: u64) -> Value {
        let constant = self.b.func.dfg.constants.insert([bits.to_le_bytes(); 2].as_flattened().into());
        self.b.ins().vconst(ty, constant)
    }

    /// It is aligned for vectors.
    fn stack_slot(&mut self, bytes: u32) -> StackSlot {
        self.b.create_sized_stack_slot(StackSlotData::new(StackSlotKind::ExplicitSlot, bytes, 4))
    }

    fn variable(&mut self, first: Value) -> Variable {
        let variable = self.b.declare_var(self.b.func.dfg.value_type(first));
        self.b.def_var(variable, first);
        variable
    }

    /// The plan outlives the code, and its parts are boxed, so they stay where they are.
    fn address<T>(&mut self, of: &T) -> Value {
        self.int(std::ptr::from_ref(of).expose_provenance() as i64)
    }

    fn load(&mut self, from: Value, offset: impl TryInto<i32>) -> Value {
        self.b.ins().load(WORD, TRUSTED, from, offset.try_into().unwrap_or(i32::MAX))
    }

    /// Calls a function of `support`.
    fn call(&mut self, function: *const (), arguments: &[Value], result: Option<Type>) -> Value {
        let mut signature = Signature::new(self.b.func.signature.call_conv);
        signature.params.extend(arguments.iter().map(|argument| AbiParam::new(self.b.func.dfg.value_type(*argument))));
        signature.returns.extend(result.map(AbiParam::new));
        let callee = self.int(function.expose_provenance() as i64);
        if self.is_cold() {
            return self.call_by_thunk(&signature, callee, arguments);
        }
        let signature = *self
            .signatures
            .entry(signature)
            .or_insert_with_key(|signature| self.b.import_signature(signature.clone()));
        let call = self.b.ins().call_indirect(signature, callee, arguments);
        self.b.inst_results(call).first().copied().unwrap_or(callee)
    }

    fn call_by_thunk(&mut self, signature: &Signature, callee: Value, arguments: &[Value]) -> Value {
        let thunk = self.thunks.get(signature, self.module);
        let thunk =
            *self.thunk_references.entry(thunk).or_insert_with(|| self.module.declare_func_in_func(thunk, self.b.func));
        let words = self.b.ins().stack_addr(WORD, self.thunk_words, 0);
        for (word, offset) in [&callee].into_iter().chain(arguments).zip((0..).step_by(8)) {
            self.b.ins().store(TRUSTED, *word, words, offset);
        }
        self.b.ins().call(thunk, &[words]);
        signature.returns.first().map_or(callee, |result| self.b.ins().load(result.value_type, TRUSTED, words, 0))
    }

    fn is_cold(&self) -> bool {
        self.b.current_block().is_some_and(|block| self.b.func.layout.is_cold(block))
    }

    /// It is as rarely reached as this one.
    fn new_block(&mut self) -> Block {
        if self.is_cold() { self.cold_block() } else { self.b.create_block() }
    }

    fn cold_block(&mut self) -> Block {
        let block = self.b.create_block();
        self.b.set_cold_block(block);
        block
    }

    /// Goes on in a block that nothing else will jump to.
    fn resume(&mut self, block: Block) {
        self.b.seal_block(block);
        self.b.switch_to_block(block);
    }

    fn goto(&mut self, block: Block) {
        self.b.ins().jump(block, &[]);
    }

    /// Goes on here if the condition holds, and otherwise at `otherwise`.
    fn require(&mut self, condition: Value, otherwise: Block) {
        let next = self.new_block();
        self.b.ins().brif(condition, next, &[], otherwise, &[]);
        self.resume(next);
    }

    /// The other way round. Cranelift puts a branch's second target next, so going on costs no jump.
    fn forbid(&mut self, condition: Value, otherwise: Block) {
        let next = self.new_block();
        self.b.ins().brif(condition, otherwise, &[], next, &[]);
        self.resume(next);
    }

    /// Runs `rarely` out of line, unless the condition holds.
    fn unless(&mut self, condition: Value, rarely: impl FnOnce(&mut Self)) {
        let (aside, next) = (self.cold_block(), self.new_block());
        self.b.ins().brif(condition, next, &[], aside, &[]);
        self.resume(aside);
        rarely(self);
        self.goto(next);
        self.resume(next);
    }
}
