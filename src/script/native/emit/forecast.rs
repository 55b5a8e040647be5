//! Works a kernel out ahead of time, for the next few turns of the `for` that it is in.
//!
//! A turn takes its result only if its inputs prove to be as forecast. Otherwise it runs the loop itself.

use super::lanes::{COLUMNS, LANES, row};
use super::loops::Counting;
use super::values::Val;
use super::{Emitter, TRUSTED, WORD};
use crate::script::native::plan::kernel::{Kernel, LARGEST_INTEGER, Need};
use crate::script::native::plan::{For, Node, Type};
use cranelift_codegen::ir::condcodes::{FloatCC, IntCC};
use cranelift_codegen::ir::{Block, InstBuilder, MemFlagsData, Value, types};
use cranelift_frontend::Variable;

pub struct Forecast<'a> {
    pub kernel: Kernel<'a>,
    /// The address of this turn's column in the table.
    column: Value,
    /// It is cleared for the rest of the `for` by the first failure.
    is_working: Variable,
}

impl<'a> Emitter<'a> {
    /// At the start of each turn.
    pub fn forecast(
        &mut self,
        each: &'a For,
        kernel: Kernel<'a>,
        now: &Counting,
        is_working: Variable,
    ) -> Forecast<'a> {
        let table = self.stack_slot(row(kernel.registers.len(), false) as u32);
        let (table, column) =
            (self.b.ins().stack_addr(WORD, table, 0), self.b.ins().band_imm_u(now.number, COLUMNS as i64 - 1));
        let (done, failed, works) = (self.new_block(), self.cold_block(), self.b.use_var(is_working));
        self.forbid(column, done);
        self.require(works, done);
        // An error is met again by the turn that it belongs to.
        let on_error = std::mem::replace(&mut self.on_error, failed);
        if let Some(columns) = self.gather(each, &kernel, now, table) {
            self.run_lanes(&kernel, table, columns, failed);
            self.goto(done);
        }
        self.on_error = on_error;
        self.give_up(failed, is_working, done);
        let offset = self.b.ins().ishl_imm_u(column, 3);
        Forecast { kernel, column: self.b.ins().iadd(table, offset), is_working }
    }

    fn give_up(&mut self, failed: Block, is_working: Variable, next: Block) {
        self.resume(failed);
        let no = self.b.ins().iconst(types::I8, 0);
        self.b.def_var(is_working, no);
        self.goto(next);
        self.resume(next);
    }

    /// Fills the inputs of whole groups of lanes, and gives how many columns that is. Any past the last turn repeat that.
    fn gather(&mut self, each: &'a For, kernel: &Kernel<'a>, now: &Counting, table: Value) -> Option<Value> {
        let (top, full, first) = (self.new_block(), self.new_block(), self.int(0));
        let (lane, left) = (self.b.append_block_param(top, WORD), self.b.ins().isub(now.count, now.number));
        let last = self.b.ins().iadd_imm_s(left, -1);
        let (last_lane, most) = (self.b.ins().bor_imm_u(last, LANES as i64 - 1), self.int(COLUMNS as i64 - 1));
        let last_lane = self.b.ins().umin(last_lane, most);
        self.b.ins().jump(top, &[first.into()]);
        self.b.switch_to_block(top);
        let ahead = self.b.ins().umin(lane, last);
        let (stride, number) = (self.b.ins().imul(ahead, now.step), self.b.ins().iadd(now.number, ahead));
        let item = Val::Int(self.b.ins().iadd(now.cursor, stride));
        self.bind_item(each, item, number);
        self.block(kernel.lead, false)?;
        let offset = self.b.ins().ishl_imm_u(lane, 3);
        let column = self.b.ins().iadd(table, offset);
        self.inputs_of(kernel, |this, at, bits| _ = this.b.ins().store(TRUSTED, bits, column, row(at, false)))?;
        let next = self.b.ins().iadd_imm_s(lane, 1);
        let has_room = self.b.ins().icmp(IntCC::UnsignedLessThan, lane, last_lane);
        self.b.ins().brif(has_room, top, &[next.into()], full, &[]);
        self.b.seal_block(top);
        self.resume(full);
        Some(next)
    }

    /// Gives each register's first value as a lane holds it. One that no lane can hold counts as an error.
    fn inputs_of(&mut self, kernel: &Kernel<'a>, mut each: impl FnMut(&mut Self, usize, Value)) -> Option<()> {
        for (at, (node, need)) in kernel.registers.iter().enumerate().filter_map(|(at, all)| Some((at, all.input?))) {
            let bits = match self.node(node)? {
                Val::Bool(truth) => self.b.ins().bmask(WORD, truth),
                value => {
                    let number = self.lane_number(&value, need)?;
                    self.b.ins().bitcast(WORD, MemFlagsData::new(), number)
                }
            };
            each(self, at, bits);
        }
        Some(())
    }

    fn lane_number(&mut self, value: &Val, need: Need) -> Option<Value> {
        let (mut merge, unfit, is_unknown) = (self.merge(Type::Float), self.on_error, value.ty() == Type::Any);
        let kinds: &[_] = if is_unknown && need == Need::Float { &[Type::Float] } else { &[Type::Float, Type::Int] };
        self.cases(value, kinds, unfit, &mut |this, number| {
            let float = this.number(&number, unfit);
            if let Val::Int(integer) = number {
                let shifted = this.b.ins().iadd_imm_s(integer, LARGEST_INTEGER);
                let is_small = this.b.ins().icmp_imm_u(IntCC::UnsignedLessThanOrEqual, shifted, 2 * LARGEST_INTEGER);
                this.require(is_small, unfit);
            } else if need == Need::Whole {
                let whole = this.b.ins().floor(float);
                let is_whole = this.b.ins().fcmp(FloatCC::Equal, float, whole);
                let (size, largest) = (this.b.ins().fabs(float), this.b.ins().f64const(LARGEST_INTEGER as f64));
                let is_small = this.b.ins().fcmp(FloatCC::LessThanOrEqual, size, largest);
                let is_whole = this.b.ins().band(is_whole, is_small);
                this.require(is_whole, unfit);
            }
            this.arrive(&mut merge, &Val::Float(float));
        });
        self.merged(merge).map(|merged| self.number(&merged, unfit))
    }

    /// In place of the kernel's loop.
    pub fn follow_forecast(&mut self, Forecast { kernel, column, is_working }: Forecast<'a>) -> Option<Val> {
        let (mut merge, failed, ordinary) = (self.merge(Type::Unit), self.cold_block(), self.new_block());
        let works = self.b.use_var(is_working);
        self.require(works, ordinary);
        let on_error = std::mem::replace(&mut self.on_error, failed);
        let checked = self.inputs_of(&kernel, |this, at, bits| {
            let foreseen = this.load(column, row(at, false));
            let differs = this.b.ins().icmp(IntCC::NotEqual, bits, foreseen);
            this.forbid(differs, failed);
        });
        self.on_error = on_error;
        if checked.is_some() {
            for (at, register) in kernel.registers.iter().enumerate() {
                let Some(local) = register.output else { continue };
                let number = self.b.ins().load(types::F64, TRUSTED, column, row(at, true));
                let value = match register.ty {
                    Type::Bool => Val::Bool(self.b.ins().fcmp(FloatCC::Unordered, number, number)),
                    Type::Int => Val::Int(self.b.ins().fcvt_to_sint_sat(WORD, number)),
                    _ => Val::Float(number),
                };
                self.assign(local, &value);
            }
            self.arrive(&mut merge, &Val::Unit);
        }
        self.give_up(failed, is_working, ordinary);
        self.evaluate(kernel.node, false).into_iter().for_each(|value| self.arrive(&mut merge, &value));
        self.merged(merge)
    }
}

impl Forecast<'_> {
    pub fn is_for(&self, node: &Node) -> bool {
        std::ptr::eq(self.kernel.node, node)
    }
}
