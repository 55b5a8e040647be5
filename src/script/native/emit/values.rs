//! Values as the code holds them, and moving them to and from memory.

use super::{Emitter, TRUSTED, WORD};
use crate::script::native::layout::{VALUE_BYTES, kind};
use crate::script::native::plan::{Place, Type};
use crate::script::native::small::Small;
use crate::script::native::support::{self, Arg};
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{Block, BlockArg, InstBuilder, MemFlagsData, Value, types};

/// The two words of one of Rhai's values. It owns nothing, so what it is a view of must stay in place.
#[derive(Clone)]
pub struct View {
    pub head: Value,
    pub bits: Value,
    /// A slot that may hold the value itself, from which its one user may then move it.
    pub owner: Option<usize>,
    /// The variable that it may be part of.
    pub source: Option<Place>,
}

#[derive(Clone)]
pub enum Val {
    Unit,
    Bool(Value),
    Int(Value),
    Float(Value),
    /// It has four, of which the last are not used if it has fewer fields.
    Small(Small, [Value; 4]),
    Any(View),
}

impl Val {
    pub fn ty(&self) -> Type {
        match self {
            Self::Unit => Type::Unit,
            Self::Bool(_) => Type::Bool,
            Self::Int(_) => Type::Int,
            Self::Float(_) => Type::Float,
            Self::Small(small, _) => Type::Small(*small),
            Self::Any(_) => Type::Any,
        }
    }

    pub fn source(&self) -> Option<&Place> {
        if let Self::Any(view) = self { view.source.as_ref() } else { None }
    }

    pub fn from_parts(ty: Type, parts: &[Value], owner: Option<usize>, source: Option<Place>) -> Self {
        match ty {
            Type::Never | Type::Unit => Self::Unit,
            Type::Bool => Self::Bool(parts[0]),
            Type::Int => Self::Int(parts[0]),
            Type::Float => Self::Float(parts[0]),
            Type::Small(small) => Self::Small(small, std::array::from_fn(|at| parts[at % parts.len()])),
            Type::Any => Self::Any(View { head: parts[0], bits: parts[1], owner, source }),
        }
    }
}

pub fn registers(ty: Type) -> &'static [cranelift_codegen::ir::Type] {
    match ty {
        Type::Never | Type::Unit => &[],
        Type::Bool => &[types::I8],
        Type::Int => &[WORD],
        Type::Float => &[types::F64],
        Type::Small(small) => &[types::F64; 4][..small.fields().len()],
        Type::Any => &[WORD, WORD],
    }
}

/// Where several ways of getting a value meet.
pub struct Merge {
    block: Block,
    ty: Type,
    /// What each way that gets there gives.
    arrivals: Vec<Vec<Value>>,
    /// These are given to the value that comes out.
    pub owner: Option<usize>,
    pub source: Option<Place>,
}

impl Emitter<'_> {
    pub fn new_slot(&mut self) -> usize {
        self.slots += 1;
        self.slots - 1
    }

    pub fn slot(&mut self, slot: usize) -> Value {
        self.b.ins().iadd_imm_s(self.frame, (slot * VALUE_BYTES) as i64)
    }

    pub fn view_at(&mut self, address: Value) -> View {
        View { head: self.load(address, 0), bits: self.load(address, 8), owner: None, source: None }
    }

    pub fn view(&mut self, value: &Val) -> View {
        let (kind, bits) = match *value {
            Val::Any(ref view) => return view.clone(),
            Val::Small(..) => {
                let slot = self.new_slot();
                let address = self.slot(slot);
                self.store(address, value);
                return View { owner: Some(slot), ..self.view_at(address) };
            }
            Val::Unit | Val::Bool(_) => (if matches!(value, Val::Unit) { kind::UNIT } else { kind::BOOL }, self.int(0)),
            Val::Int(number) => (kind::INT, number),
            Val::Float(number) => (kind::FLOAT, self.b.ins().bitcast(WORD, MemFlagsData::new(), number)),
        };
        let mut head = self.int(kind.into());
        if let Val::Bool(truth) = *value {
            let if_true = self.int(0x100 | i64::from(kind));
            head = self.b.ins().select(truth, if_true, head);
        }
        View { head, bits, owner: None, source: None }
    }

    /// For a view that is known to be of that type.
    pub fn narrow(&mut self, view: View, ty: Type) -> Val {
        match ty {
            Type::Never | Type::Unit => Val::Unit,
            Type::Bool => {
                let shifted = self.b.ins().ushr_imm_u(view.head, 8);
                Val::Bool(self.b.ins().ireduce(types::I8, shifted))
            }
            Type::Int => Val::Int(view.bits),
            Type::Float => Val::Float(self.b.ins().bitcast(types::F64, MemFlagsData::new(), view.bits)),
            Type::Small(small) => {
                let (floats, offsets) = (self.load(view.bits, 0), (0..).step_by(8).take(small.fields().len()));
                let parts: Vec<_> =
                    offsets.map(|offset| self.b.ins().load(types::F64, TRUSTED, floats, offset)).collect();
                Val::from_parts(ty, &parts, None, None)
            }
            Type::Any => Val::Any(view),
        }
    }

    /// The registers of `value` as a `ty`, which is its own type or `Any`.
    pub fn parts(&mut self, value: &Val, ty: Type) -> Vec<Value> {
        match *value {
            _ if ty == Type::Any => {
                let view = self.view(value);
                vec![view.head, view.bits]
            }
            Val::Bool(only) | Val::Int(only) | Val::Float(only) if value.ty() == ty => vec![only],
            Val::Small(small, floats) if value.ty() == ty => floats[..small.fields().len()].to_vec(),
            _ => Vec::new(),
        }
    }

    pub fn is_kind(&mut self, head: Value, kind: u8) -> Value {
        let byte = self.b.ins().ireduce(types::I8, head);
        self.b.ins().icmp_imm_u(IntCC::Equal, byte, i64::from(kind))
    }

    /// Goes on here for that kind, with no jump.
    pub fn prefer_kind(&mut self, head: Value, kind: u8, otherwise: Block) {
        let byte = self.b.ins().ireduce(types::I8, head);
        let is_other = self.b.ins().icmp_imm_u(IntCC::NotEqual, byte, i64::from(kind));
        self.forbid(is_other, otherwise);
    }

    pub fn is_not_shared(&mut self, head: Value) -> Value {
        let byte = self.b.ins().ireduce(types::I8, head);
        self.b.ins().icmp_imm_u(IntCC::NotEqual, byte, i64::from(kind::SHARED))
    }

    pub fn is_plain(&mut self, head: Value) -> Value {
        // The shift takes only the low bits of its amount, which are the kind.
        let kinds = self.int(kind::PLAIN.into());
        let shifted = self.b.ins().ushr(kinds, head);
        self.b.ins().band_imm_u(shifted, 1)
    }

    /// The bits of a plain value's first word that say that it is constant.
    fn constant_flag(&mut self, head: Value) -> Value {
        let (is_bool, of_bool, of_other) = (self.is_kind(head, kind::BOOL), self.int(0xff_0000), self.int(0xff00));
        self.b.ins().select(is_bool, of_bool, of_other)
    }

    /// Writes a plain value over a plain one, or else goes to `otherwise`.
    pub fn write_plain(&mut self, address: Value, value: &Val, must_be_variable: bool, otherwise: Block) {
        let (old, mut view) = (self.load(address, 0), self.view(value));
        let mut fits = self.is_plain(old);
        if matches!(value, Val::Any(_) | Val::Small(..)) {
            let (is_plain, flag) = (self.is_plain(view.head), self.constant_flag(view.head));
            (fits, view.head) = (self.b.ins().band(fits, is_plain), self.b.ins().band_not(view.head, flag));
        }
        self.require(fits, otherwise);
        if must_be_variable {
            let flag = self.constant_flag(old);
            let is_constant = self.b.ins().band(old, flag);
            let is_variable = self.b.ins().icmp_imm_u(IntCC::Equal, is_constant, 0);
            self.require(is_variable, otherwise);
        }
        self.b.ins().store(TRUSTED, view.head, address, 0);
        self.b.ins().store(TRUSTED, view.bits, address, 8);
    }

    /// Room for `bytes`, valid until the next call to `support`.
    pub fn scratch(&mut self, bytes: usize) -> Value {
        let size = &mut self.b.func.sized_stack_slots[self.scratch].size;
        *size = (*size).max(bytes as u32);
        self.b.ins().stack_addr(WORD, self.scratch, 0)
    }

    /// Lays values out as `Arg`s.
    pub fn arguments<'v>(&mut self, values: impl IntoIterator<Item = &'v Val, IntoIter: Clone>) -> Value {
        let values = values.into_iter();
        let start = self.scratch(values.clone().count() * size_of::<Arg>());
        for (offset, value) in (0..).step_by(size_of::<Arg>()).zip(values) {
            let view = self.view(value);
            let home = view.owner.map(|slot| self.slot(slot)).unwrap_or_else(|| self.int(0));
            for (at, word) in [(0, view.head), (8, view.bits), (16, home)] {
                self.b.ins().store(TRUSTED, word, start, offset + at);
            }
        }
        start
    }

    fn keep(&mut self, address: Value, value: &Val) {
        let argument = self.arguments([value]);
        self.call(support::keep as _, &[self.machine, address, argument], None);
    }

    /// Makes a slot, or the place for the function's result, hold the value.
    pub fn store(&mut self, address: Value, value: &Val) {
        if let Val::Small(small, [x, y, z, w]) = *value {
            let small = self.int(small as i64);
            self.call(support::box_small as _, &[address, small, x, y, z, w], None);
            return;
        }
        let (other, done) = (self.cold_block(), self.new_block());
        self.write_plain(address, value, false, other);
        self.goto(done);
        self.resume(other);
        self.keep(address, value);
        self.goto(done);
        self.resume(done);
    }

    /// The value, copied or moved into a slot unless the condition holds.
    pub fn own_unless(&mut self, condition: Value, view: View, slot: usize) -> View {
        let mut merge = Merge { owner: Some(slot), ..self.merge(Type::Any) };
        let other = self.cold_block();
        self.require(condition, other);
        self.arrive(&mut merge, &Val::Any(view.clone()));
        self.resume(other);
        let address = self.slot(slot);
        self.keep(address, &Val::Any(view));
        let kept = self.view_at(address);
        self.arrive(&mut merge, &Val::Any(kept));
        let merged = self.merged(merge).expect("both ways arrive");
        self.view(&merged)
    }

    /// The value, made safe from whatever happens to the variables.
    pub fn own(&mut self, value: Val, slot: Option<usize>) -> Val {
        let Val::Any(view) = value else { return value };
        let (is_plain, slot) = (self.is_plain(view.head), slot.unwrap_or_else(|| self.new_slot()));
        Val::Any(self.own_unless(is_plain, view, slot))
    }

    pub fn merge(&mut self, ty: Type) -> Merge {
        let block = self.new_block();
        registers(ty).iter().for_each(|register| _ = self.b.append_block_param(block, *register));
        Merge { block, ty, arrivals: Vec::new(), owner: None, source: None }
    }

    pub fn arrive(&mut self, merge: &mut Merge, value: &Val) {
        let parts = self.parts(value, merge.ty);
        self.b.ins().jump(merge.block, &Vec::from_iter(parts.iter().copied().map(BlockArg::from)));
        merge.arrivals.push(parts);
    }

    /// Brings together blocks that have each come to a value, in the narrowest type that suits them all.
    pub fn narrowest(&mut self, ways: Vec<(Block, Val)>, owner: Option<usize>, source: Option<Place>) -> Option<Val> {
        let mut merge = Merge { owner, source, ..self.merge(ways.iter().map(|way| way.1.ty()).reduce(Type::join)?) };
        for (block, value) in ways {
            self.resume(block);
            self.arrive(&mut merge, &value);
        }
        self.merged(merge)
    }

    /// For the branches of an `if` and the like, whose values may come from anywhere.
    pub fn arrive_owned(&mut self, merge: &mut Merge, value: Val) {
        let slot = (value.ty() == Type::Any && merge.ty == Type::Any)
            .then(|| *merge.owner.get_or_insert_with(|| self.new_slot()));
        let value = if slot.is_some() { self.own(value, slot) } else { value };
        self.arrive(merge, &value);
    }

    /// `None` if nothing gets there.
    pub fn merged(&mut self, merge: Merge) -> Option<Val> {
        let (first, others) = merge.arrivals.split_first()?;
        self.resume(merge.block);
        // Cranelift does not see through a block's parameters, to fold constants or share work.
        let parts = if others.is_empty() { first } else { self.b.block_params(merge.block) };
        Some(Val::from_parts(merge.ty, parts, merge.owner, merge.source))
    }
}
