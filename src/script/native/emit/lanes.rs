//! Runs a kernel for several sets of inputs side by side, in vectors. A lane whose loop has ended is masked.

use super::comparisons::threshold;
use super::{Emitter, TRUSTED, WORD};
use crate::script::native::plan::kernel::{Act, Kernel, LARGEST_INTEGER, MOST_TURNS, Term};
use crate::script::native::plan::{Operator, Quick};
use cranelift_codegen::ir::condcodes::{FloatCC, IntCC};
use cranelift_codegen::ir::types::{F64X2, I64X2};
use cranelift_codegen::ir::{Block, InstBuilder, MemFlagsData, StackSlot, Value};
use cranelift_frontend::Variable;
use std::cell::RefCell;

/// Cranelift's vectors hold two floats. A second one fills the time that each step waits for the last.
const VECTORS: usize = 2;
pub const LANES: usize = 2 * VECTORS;
/// The table has one for each turn that is worked out in one go.
pub const COLUMNS: usize = 8 * LANES;

/// Where a register's row lies in the table: as it starts, or as it ends.
pub fn row(register: usize, is_output: bool) -> i32 {
    ((register * 2 + usize::from(is_output)) * COLUMNS * 8) as i32
}

struct Vector<'k> {
    kernel: &'k Kernel<'k>,
    /// The address of its two columns in the table.
    columns: Value,
    registers: Vec<Variable>,
    /// The lanes whose loop goes on.
    alive: Variable,
    /// Set once an integer has grown too large.
    is_inexact: Variable,
    constants: &'k Constants,
    /// Zero, worked out in each turn.
    anchor: Value,
}

/// Read from memory at each use, as steady inputs are. Cranelift would spill and reload them in every turn.
struct Constants {
    slot: StackSlot,
    all: RefCell<Vec<u64>>,
}

impl Emitter<'_> {
    /// Fills the outputs of so many columns from their inputs, or else goes to `failed`.
    pub fn run_lanes(&mut self, kernel: &Kernel, table: Value, columns: Value, failed: Block) {
        let constants = &Constants { slot: self.stack_slot(0), all: RefCell::default() };
        let [before, top, done] = [(); 3].map(|()| self.new_block());
        let bytes = self.b.ins().ishl_imm_u(columns, 3);
        let (first, end) = (self.b.append_block_param(top, WORD), self.b.ins().iadd(table, bytes));
        self.goto(before);
        self.b.switch_to_block(top);
        self.run_group(kernel, constants, first, failed);
        let next = self.b.ins().iadd_imm_s(first, LANES as i64 * 8);
        let is_left = self.b.ins().icmp(IntCC::UnsignedLessThan, next, end);
        self.b.ins().brif(is_left, top, &[next.into()], done, &[]);

        self.resume(before);
        let (all, start) = (constants.all.take(), self.b.ins().stack_addr(WORD, constants.slot, 0));
        self.b.func.sized_stack_slots[constants.slot].size = all.len() as u32 * 16;
        for (bits, offset) in all.into_iter().zip((0..).step_by(16)) {
            let vector = self.vector_of(I64X2, bits);
            self.b.ins().store(TRUSTED, vector, start, offset);
        }
        self.b.ins().jump(top, &[table.into()]);
        self.b.seal_block(top);
        self.resume(done);
    }

    fn run_group(&mut self, kernel: &Kernel, constants: &Constants, table: Value, failed: Block) {
        let ([none, all], most) = ([0, u64::MAX].map(|bits| self.vector_of(I64X2, bits)), self.int(MOST_TURNS));
        let is_inexact = self.variable(none);
        let mut vectors = Vec::from_iter((0..VECTORS as i64).map(|at| {
            let columns = self.b.ins().iadd_imm_s(table, at * 16);
            let registers = kernel.registers.iter().enumerate().map(|(at, register)| {
                let load = |_| self.b.ins().load(I64X2, TRUSTED, columns, row(at, false));
                let first = register.input.filter(|_| !register.is_steady).map_or(none, load);
                self.variable(first)
            });
            Vector {
                kernel,
                columns,
                registers: registers.collect(),
                alive: self.variable(all),
                is_inexact,
                constants,
                anchor: most,
            }
        }));
        let [top, again, ended] = [(); 3].map(|()| self.new_block());
        let turns_left = self.b.append_block_param(top, WORD);
        self.b.ins().jump(top, &[most.into()]);
        self.b.switch_to_block(top);
        let mut alive = none;
        let anchor = self.b.ins().ushr_imm_u(turns_left, 32);
        for vector in &mut vectors {
            vector.anchor = anchor;
            self.acts(vector, &kernel.turn, None);
            let more = self.b.use_var(vector.alive);
            alive = if alive == none { more } else { self.b.ins().bor(alive, more) };
        }
        let goes_on = self.b.ins().vany_true(alive);
        self.b.ins().brif(goes_on, again, &[], ended, &[]);
        self.resume(again);
        let turns_left = self.b.ins().iadd_imm_s(turns_left, -1);
        self.b.ins().brif(turns_left, top, &[turns_left.into()], failed, &[]);
        self.b.seal_block(top);

        self.resume(ended);
        for vector in &vectors {
            for (at, _) in kernel.registers.iter().enumerate().filter(|(_, register)| register.output.is_some()) {
                let last = self.b.use_var(vector.registers[at]);
                self.b.ins().store(TRUSTED, last, vector.columns, row(at, true));
            }
        }
        let is_inexact = self.b.use_var(is_inexact);
        let is_inexact = self.b.ins().vany_true(is_inexact);
        self.forbid(is_inexact, failed);
    }

    /// Reads what the loop never writes. Cranelift puts such a load next to its use, and the anchor keeps it in the loop.
    fn fetch(&mut self, vector: &Vector, start: Value, offset: i32) -> Value {
        let start = self.b.ins().iadd(start, vector.anchor);
        self.b.ins().load(I64X2, TRUSTED.with_readonly().with_can_move(), start, offset)
    }

    fn bits(&mut self, vector: &Vector, bits: u64) -> Value {
        let all = &mut *vector.constants.all.borrow_mut();
        let at = all.iter().position(|known| *known == bits).unwrap_or(all.len());
        all.extend((at == all.len()).then_some(bits));
        let start = self.b.ins().stack_addr(WORD, vector.constants.slot, 0);
        self.fetch(vector, start, at as i32 * 16)
    }

    fn floats_of(&mut self, bits: Value) -> Value {
        self.b.ins().bitcast(F64X2, MemFlagsData::new(), bits)
    }

    fn splat(&mut self, vector: &Vector, number: f64) -> Value {
        let bits = self.bits(vector, number.to_bits());
        self.floats_of(bits)
    }

    fn restrict(&mut self, mask: Value, condition: Option<Value>) -> Value {
        condition.map_or(mask, |condition| self.b.ins().band(mask, condition))
    }

    /// `condition` has the lanes for which each `if` round these holds.
    fn acts(&mut self, vector: &Vector, acts: &[Act], condition: Option<Value>) {
        for act in acts {
            let alive = self.b.use_var(vector.alive);
            match act {
                Act::Line(line) => _ = self.note_line(*line),
                Act::Let(register, term) | Act::Set(register, term) => {
                    let (variable, mut value) = (vector.registers[*register], self.term(vector, term));
                    // A lane that has ended may run on, in what nothing will read.
                    let mask = match vector.kernel.registers[*register].output {
                        _ if matches!(act, Act::Let(..)) => None,
                        Some(_) => Some(self.restrict(alive, condition)),
                        None => condition,
                    };
                    if let Some(mask) = mask {
                        // Cranelift blends in one step only by what it can see to be a comparison.
                        let (old, zero) = (self.b.use_var(variable), self.bits(vector, 0));
                        let keeps = self.b.ins().icmp(IntCC::Equal, mask, zero);
                        value = self.b.ins().bitselect(keeps, old, value);
                    }
                    self.b.def_var(variable, value);
                }
                Act::If(test, branches) => {
                    let holds = self.term(vector, test);
                    for (mask, acts) in [holds, self.b.ins().bnot(holds)].into_iter().zip(branches) {
                        let mask = self.restrict(mask, condition);
                        self.acts(vector, acts, Some(mask));
                    }
                }
                Act::BreakUnless(test) => {
                    let mut stays = self.term(vector, test);
                    if let Some(condition) = condition {
                        let is_elsewhere = self.b.ins().bnot(condition);
                        stays = self.b.ins().bor(stays, is_elsewhere);
                    }
                    let alive = self.b.ins().band(alive, stays);
                    self.b.def_var(vector.alive, alive);
                }
            }
        }
    }

    fn float_term(&mut self, vector: &Vector, term: &Term) -> Value {
        let bits = self.term(vector, term);
        self.floats_of(bits)
    }

    fn term(&mut self, vector: &Vector, term: &Term) -> Value {
        let floats = match term {
            Term::Bits(bits) => return self.bits(vector, *bits),
            Term::Read(register) if vector.kernel.registers[*register].is_steady => {
                return self.fetch(vector, vector.columns, row(*register, false));
            }
            Term::Read(register) => return self.b.use_var(vector.registers[*register]),
            Term::Operate(operator, both) if operator.is_bitwise() => {
                let [x, y] = both.each_ref().map(|side| self.term(vector, side));
                return self.on_bits(*operator, x, y);
            }
            Term::Operate(operator, both) => {
                let [x, y] = both.each_ref().map(|side| self.float_term(vector, side));
                self.arithmetic(*operator, x, y)
            }
            Term::Compare(operator, are_whole, both) => {
                let [x, y] = both.each_ref().map(|side| self.float_term(vector, side));
                let known = if let Term::Bits(bits) = both[1] { Some(f64::from_bits(bits)) } else { None };
                return match known.and_then(|known| threshold(*operator, known)) {
                    _ if *are_whole => self.b.ins().fcmp(operator.on_floats(), x, y),
                    Some((side, bound)) => {
                        let bound = self.splat(vector, bound);
                        self.b.ins().fcmp(side, x, bound)
                    }
                    None => self.compare_lanes(vector, *operator, x, y),
                };
            }
            Term::Integer(result) => {
                let (result, largest) = (self.float_term(vector, result), self.splat(vector, LARGEST_INTEGER as f64));
                let (size, alive) = (self.b.ins().fabs(result), self.b.use_var(vector.alive));
                let is_large = self.b.ins().fcmp(FloatCC::GreaterThan, size, largest);
                let (is_large, before) = (self.b.ins().band(is_large, alive), self.b.use_var(vector.is_inexact));
                let is_inexact = self.b.ins().bor(before, is_large);
                self.b.def_var(vector.is_inexact, is_inexact);
                // No integer is -0.
                let zero = self.splat(vector, 0.0);
                self.b.ins().fadd(result, zero)
            }
            Term::Extreme(quick, both) => {
                let [x, y] = both.each_ref().map(|side| self.float_term(vector, side));
                self.extreme_lanes(*quick, x, y)
            }
            Term::Sqrt(only) => {
                let only = self.float_term(vector, only);
                self.b.ins().sqrt(only)
            }
        };
        self.b.ins().bitcast(I64X2, MemFlagsData::new(), floats)
    }

    fn choose(&mut self, mask: Value, yes: Value, no: Value) -> Value {
        let mask = self.floats_of(mask);
        self.b.ins().bitselect(mask, yes, no)
    }

    fn extreme_lanes(&mut self, quick: Quick, x: Value, y: Value) -> Value {
        let is_first = self.b.ins().fcmp(quick.order(), x, y);
        self.choose(is_first, x, y)
    }

    /// As by `support::relative_difference`. Epsilon is a power of two, so multiplying out its division is exact.
    fn compare_lanes(&mut self, vector: &Vector, operator: Operator, x: Value, y: Value) -> Value {
        let (x, y) = if matches!(operator, Operator::Less | Operator::AtMost) { (y, x) } else { (x, y) };
        let [zero, one, most, ulps] =
            [0.0, 1.0, f64::MAX, f64::EPSILON.recip()].map(|number| self.splat(vector, number));
        let (difference, sizes) = (self.b.ins().fsub(x, y), [x, y].map(|side| self.b.ins().fabs(side)));
        let (difference, larger) =
            (self.b.ins().fmul(difference, ulps), self.extreme_lanes(Quick::Max, sizes[0], sizes[1]));
        let (larger, zeros) = (
            self.extreme_lanes(Quick::Min, larger, most),
            [x, y].map(|side| self.b.ins().fcmp(FloatCC::Equal, side, zero)),
        );
        let has_zero = self.b.ins().bor(zeros[0], zeros[1]);
        let (scale, is_same) = (self.choose(has_zero, one, larger), self.b.ins().fcmp(FloatCC::Equal, x, y));
        let is_near = match operator {
            Operator::Less | Operator::Greater => return self.b.ins().fcmp(FloatCC::GreaterThan, difference, scale),
            Operator::AtMost | Operator::AtLeast => {
                let shortfall = self.b.ins().fneg(difference);
                self.b.ins().fcmp(FloatCC::LessThan, shortfall, scale)
            }
            _ => {
                let gap = self.b.ins().fabs(difference);
                self.b.ins().fcmp(FloatCC::LessThanOrEqual, gap, scale)
            }
        };
        let holds = self.b.ins().bor(is_near, is_same);
        if operator == Operator::Unequal { self.b.ins().bnot(holds) } else { holds }
    }
}
