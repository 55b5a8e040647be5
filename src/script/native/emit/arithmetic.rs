//! Operators on numbers and bools. Anything else, overflow included, goes to the block `other`.

use super::values::Val;
use super::{Emitter, WORD};
use crate::script::native::layout::kind;
use crate::script::native::plan::{Operator, Quick, Type};
use crate::script::native::support;
use cranelift_codegen::ir::condcodes::{FloatCC, IntCC};
use cranelift_codegen::ir::{Block, InstBuilder, InstructionData, Opcode, Value, ValueDef, types};

/// Is given each result that the code can come to, and must end the block.
pub type Sink<'s, 'a> = &'s mut dyn FnMut(&mut Emitter<'a>, Val);

impl<'a> Emitter<'a> {
    pub fn integer(&mut self, value: &Val, other: Block) -> Value {
        if let Val::Int(number) = value {
            return *number;
        }
        let view = self.view(value);
        let is_int = self.is_kind(view.head, kind::INT);
        self.require(is_int, other);
        view.bits
    }

    /// Calls `each` with the value as each of `types` that it can be.
    pub fn cases(&mut self, value: &Val, types: &[Type], other: Block, each: Sink<'_, 'a>) {
        let Val::Any(view) = value else {
            return if types.contains(&value.ty()) { each(self, value.clone()) } else { self.goto(other) };
        };
        for (at, ty) in types.iter().enumerate() {
            let next = if at + 1 == types.len() { other } else { self.new_block() };
            let kind = match ty {
                Type::Float => kind::FLOAT,
                Type::Int => kind::INT,
                _ => kind::BOOL,
            };
            self.prefer_kind(view.head, kind, next);
            let narrowed = self.narrow(view.clone(), *ty);
            each(self, narrowed);
            if next != other {
                self.resume(next);
            }
        }
    }

    fn constant(&self, value: Value) -> Option<InstructionData> {
        let ValueDef::Result(instruction, _) = self.b.func.dfg.value_def(value) else { return None };
        Some(self.b.func.dfg.insts[instruction])
    }

    pub fn constant_int(&self, value: Value) -> Option<i64> {
        if let InstructionData::UnaryImm { imm, .. } = self.constant(value)? { Some(imm.bits()) } else { None }
    }

    /// A colour's four levels as one word, if each is an integer or a constant.
    pub fn packed_color(&mut self, levels: &[Value]) -> Option<Value> {
        let integer = |this: &mut Self, level: &Value| match this.constant(*level)? {
            InstructionData::Unary { opcode: Opcode::FcvtFromSint, arg } => Some(arg),
            _ => this
                .constant_float(&Val::Float(*level))
                .filter(|level| level.fract() == 0.0)
                .map(|level| this.int(level as i64)),
        };
        let integers = levels.iter().map(|level| integer(self, level)).collect::<Option<Vec<_>>>()?;
        let (mut word, least, most) = (self.int(0), self.int(0), self.int(255));
        for (level, shift) in integers.into_iter().zip([0, 8, 16, 24]) {
            let level = self.b.ins().smax(level, least);
            let level = self.b.ins().smin(level, most);
            let level = self.b.ins().ishl_imm_u(level, shift);
            word = self.b.ins().bor(word, level);
        }
        Some(word)
    }

    fn constant_float(&self, value: &Val) -> Option<f64> {
        match *value {
            Val::Int(number) => self.constant_int(number).map(|number| number as f64),
            Val::Float(number) if let InstructionData::UnaryIeee64 { imm, .. } = self.constant(number)? => {
                Some(f64::from_bits(imm.bits()))
            }
            _ => None,
        }
    }

    fn float(&mut self, number: &Val) -> Value {
        match (number, self.constant_float(number)) {
            (Val::Float(number), _) => *number,
            (_, Some(constant)) => self.b.ins().f64const(constant),
            _ => {
                let integer = self.parts(number, Type::Int)[0];
                self.b.ins().fcvt_from_sint(types::F64, integer)
            }
        }
    }

    /// As a float.
    pub fn number(&mut self, value: &Val, other: Block) -> Value {
        if value.ty().is_number() {
            return self.float(value);
        }
        let (view, mut merge) = (self.view(value), self.merge(Type::Float));
        self.cases(&Val::Any(view), &[Type::Float, Type::Int], other, &mut |this, number| {
            let float = Val::Float(this.float(&number));
            this.arrive(&mut merge, &float);
        });
        let merged = self.merged(merge).expect("both ways arrive");
        self.float(&merged)
    }

    /// `min` or `max`.
    pub fn extreme(&mut self, quick: Quick, [left, right]: [&Val; 2], other: Block, sink: Sink<'_, 'a>) {
        self.cases(left, &[Type::Float, Type::Int], other, &mut |this, x| {
            this.cases(right, &[Type::Float, Type::Int], other, &mut |this, y| {
                let result = match (&x, &y, quick) {
                    (Val::Int(x), Val::Int(y), Quick::Min) => Val::Int(this.b.ins().smin(*x, *y)),
                    (Val::Int(x), Val::Int(y), _) => Val::Int(this.b.ins().smax(*x, *y)),
                    _ => {
                        let [x, y] = [this.float(&x), this.float(&y)];
                        let is_first = this.b.ins().fcmp(quick.order(), x, y);
                        Val::Float(this.b.ins().select(is_first, x, y))
                    }
                };
                sink(this, result);
            });
        });
    }

    pub fn unary(&mut self, operator: Operator, value: &Val, other: Block, sink: Sink<'_, 'a>) {
        let types: &[_] = match operator {
            Operator::Not => &[Type::Bool],
            Operator::Subtract => &[Type::Float, Type::Int],
            _ => return self.goto(other),
        };
        self.cases(value, types, other, &mut |this, value| {
            let result = match value {
                Val::Bool(truth) => Val::Bool(this.b.ins().bxor_imm_u(truth, 1)),
                Val::Float(number) => Val::Float(this.b.ins().fneg(number)),
                value => {
                    let (zero, number) = (this.int(0), this.integer(&value, other));
                    this.on_integers(Operator::Subtract, zero, number, other)
                }
            };
            sink(this, result);
        });
    }

    pub fn binary(&mut self, operator: Operator, [left, right]: [&Val; 2], other: Block, sink: Sink<'_, 'a>) {
        use Operator::{And, Equal, Or, Through, Unequal, Until, Xor};
        if [left, right].iter().any(|side| side.ty() == Type::Bool)
            && matches!(operator, Equal | Unequal | And | Or | Xor)
        {
            return self.cases(left, &[Type::Bool], other, &mut |this, x| {
                this.cases(right, &[Type::Bool], other, &mut |this, y| {
                    let [x, y] = [&x, &y].map(|side| this.parts(side, Type::Bool)[0]);
                    let result = this.on_integers(operator, x, y, other);
                    let truth = this.parts(&result, result.ty())[0];
                    sink(this, Val::Bool(truth));
                });
            });
        } else if matches!(operator, Until | Through) {
            return self.goto(other);
        }
        let types: &[_] = if operator.is_bitwise() { &[Type::Int] } else { &[Type::Float, Type::Int] };
        let known = self.constant_float(right);
        if !operator.is_bitwise() && [left, right].iter().any(|side| side.ty() == Type::Float) {
            let both = [left, right].map(|side| self.number(side, other));
            return self.on_floats(operator, both, known, sink);
        }
        // The three ways to two floats share the code that follows.
        let floats = self.new_block();
        let [x, y] = [(); 2].map(|()| self.b.append_block_param(floats, types::F64));
        let mut has_floats = false;
        self.cases(left, types, other, &mut |this, x| {
            this.cases(right, types, other, &mut |this, y| match (&x, &y) {
                (Val::Int(x), Val::Int(y)) => {
                    let result = this.on_integers(operator, *x, *y, other);
                    sink(this, result);
                }
                _ => {
                    let both = [this.float(&x).into(), this.float(&y).into()];
                    this.b.ins().jump(floats, &both);
                    has_floats = true;
                }
            });
        });
        if has_floats {
            self.resume(floats);
            self.on_floats(operator, [x, y], known, sink);
        }
    }

    /// `known` is the second, if that is a constant.
    fn on_floats(&mut self, operator: Operator, [x, y]: [Value; 2], known: Option<f64>, sink: Sink<'_, 'a>) {
        if operator.compares() {
            return self.compare_floats(operator, [x, y], known, sink);
        }
        // Only the second can be read straight from memory.
        let is_turned =
            matches!(operator, Operator::Add | Operator::Multiply) && self.constant_float(&Val::Float(x)).is_some();
        let [x, y] = if is_turned { [y, x] } else { [x, y] };
        let result = match operator {
            Operator::Multiply if self.constant_float(&Val::Float(y)) == Some(2.0) => self.b.ins().fadd(x, x),
            Operator::Remainder => self.call(support::remainder as _, &[x, y], Some(types::F64)),
            Operator::Power => self.call(support::power as _, &[x, y], Some(types::F64)),
            _ => self.arithmetic(operator, x, y),
        };
        sink(self, Val::Float(result));
    }

    /// `+`, `-`, `*` or `/`, on two floats or two vectors of them.
    pub fn arithmetic(&mut self, operator: Operator, x: Value, y: Value) -> Value {
        match operator {
            Operator::Add => self.b.ins().fadd(x, y),
            Operator::Subtract => self.b.ins().fsub(x, y),
            Operator::Multiply => self.b.ins().fmul(x, y),
            _ => self.b.ins().fdiv(x, y),
        }
    }

    /// `&`, `|` or `^`.
    pub fn on_bits(&mut self, operator: Operator, x: Value, y: Value) -> Value {
        match operator {
            Operator::And => self.b.ins().band(x, y),
            Operator::Or => self.b.ins().bor(x, y),
            _ => self.b.ins().bxor(x, y),
        }
    }

    fn on_integers(&mut self, operator: Operator, x: Value, y: Value, other: Block) -> Val {
        let mut compare = |condition| Val::Bool(self.b.ins().icmp(condition, x, y));
        let (result, overflowed) = match operator {
            Operator::Equal => return compare(IntCC::Equal),
            Operator::Unequal => return compare(IntCC::NotEqual),
            Operator::Less => return compare(IntCC::SignedLessThan),
            Operator::AtMost => return compare(IntCC::SignedLessThanOrEqual),
            Operator::Greater => return compare(IntCC::SignedGreaterThan),
            Operator::AtLeast => return compare(IntCC::SignedGreaterThanOrEqual),
            Operator::And | Operator::Or | Operator::Xor => return Val::Int(self.on_bits(operator, x, y)),
            Operator::Divide | Operator::Remainder => return Val::Int(self.divide(operator, x, y, other)),
            Operator::ShiftLeft | Operator::ShiftRight => {
                let result =
                    if operator == Operator::ShiftLeft { self.b.ins().ishl(x, y) } else { self.b.ins().sshr(x, y) };
                (result, self.b.ins().icmp_imm_u(IntCC::UnsignedGreaterThan, y, 63))
            }
            Operator::Add if let Some(step @ 0..) = self.constant_int(y) => {
                (self.b.ins().iadd(x, y), self.b.ins().icmp_imm_s(IntCC::SignedGreaterThan, x, i64::MAX - step))
            }
            Operator::Add => self.b.ins().sadd_overflow(x, y),
            Operator::Subtract => self.b.ins().ssub_overflow(x, y),
            Operator::Multiply => self.b.ins().smul_overflow(x, y),
            _ => {
                let result = self.call(support::integer_power as _, &[x, y], Some(WORD));
                (result, self.b.ins().icmp_imm_s(IntCC::Equal, result, i64::MIN))
            }
        };
        self.forbid(overflowed, other);
        Val::Int(result)
    }

    fn divide(&mut self, operator: Operator, x: Value, y: Value, other: Block) -> Value {
        // Only 0 and -1 can fail.
        if self.constant_int(y).is_none_or(|divisor| divisor < 1) {
            let shifted = self.b.ins().iadd_imm_s(y, 1);
            let is_safe = self.b.ins().icmp_imm_u(IntCC::UnsignedGreaterThan, shifted, 1);
            self.require(is_safe, other);
        }
        if operator == Operator::Divide { self.b.ins().sdiv(x, y) } else { self.b.ins().srem(x, y) }
    }

    /// The functions of one number that are an instruction or two.
    pub fn quick(&mut self, quick: Quick, value: &Val, other: Block, sink: Sink<'_, 'a>) {
        self.cases(value, &[Type::Float, Type::Int], other, &mut |this, value| {
            let result = match (quick, value) {
                (Quick::ToInt | Quick::Floor, Val::Int(number)) => Val::Int(number),
                (Quick::Abs, Val::Int(number)) => {
                    let fits = this.b.ins().icmp_imm_s(IntCC::NotEqual, number, i64::MIN);
                    this.require(fits, other);
                    Val::Int(this.b.ins().iabs(number))
                }
                (Quick::ToInt, Val::Float(number)) => {
                    let (size, most) = (this.b.ins().fabs(number), this.b.ins().f64const(9e18));
                    let fits = this.b.ins().fcmp(FloatCC::LessThan, size, most);
                    this.require(fits, other);
                    Val::Int(this.b.ins().fcvt_to_sint(WORD, number))
                }
                (_, value) => {
                    let number = this.float(&value);
                    Val::Float(match quick {
                        Quick::Abs => this.b.ins().fabs(number),
                        Quick::Sqrt => this.b.ins().sqrt(number),
                        Quick::Floor => this.b.ins().floor(number),
                        _ => number,
                    })
                }
            };
            sink(this, result);
        });
    }
}
