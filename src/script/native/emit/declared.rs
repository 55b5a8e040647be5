//! Calls of built-in functions, with operands and results out of their boxes.

use super::arithmetic::Sink;
use super::values::{Val, View, registers};
use super::{Emitter, TRUSTED, WORD};
use crate::script::bind::{Called, Given, Lane};
use crate::script::native::layout::kind;
use crate::script::native::plan::{Guess, Site, Type};
use crate::script::native::small::Small;
use crate::script::native::support::{self, Machine};
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{Block, InstBuilder, Value, types};
use std::mem::offset_of;

fn variant_number(given: &Given) -> i64 {
    // SAFETY: with `repr(C, u64)`, the number of the variant is the first word.
    unsafe { std::ptr::from_ref(given).cast::<i64>().read() }
}

impl<'a> Emitter<'a> {
    /// The address of what a box holds, if its signature is one of these.
    pub fn content(&mut self, value: &Val, signatures: impl IntoIterator<Item = usize>, other: Block) -> Value {
        let variant = self.boxed(value, kind::VARIANT, other);
        let (signature, found) = (self.load(variant, 8), self.new_block());
        let mut known: Vec<_> = signatures.into_iter().collect();
        known.dedup();
        for known in known {
            let (is_it, next) = (self.b.ins().icmp_imm_s(IntCC::Equal, signature, known as i64), self.cold_block());
            self.b.ins().brif(is_it, found, &[], next, &[]);
            self.resume(next);
        }
        self.goto(other);
        self.resume(found);
        self.load(variant, 0)
    }

    fn floats(&mut self, value: &Val, small: Small, other: Block) -> Vec<Value> {
        let (Val::Any(_), ty) = (value, Type::Small(small)) else { return self.parts(value, value.ty()) };
        let floats = self.content(value, small.signatures(), other);
        (0..)
            .step_by(8)
            .take(registers(ty).len())
            .map(|at| self.b.ins().load(types::F64, TRUSTED, floats, at))
            .collect()
    }

    /// For a handle, whose signature can only be learnt from one.
    fn learnt_content(&mut self, value: &Val, guess: &Guess, at: usize, other: Block) -> Value {
        let variant = self.boxed(value, kind::VARIANT, other);
        let (signature, learnt) = (self.load(variant, 8), self.address(&guess.learnt[at]));
        let known = self.load(learnt, 0);
        let is_known = self.b.ins().icmp(IntCC::Equal, signature, known);
        self.unless(is_known, |this| {
            let (guess, at, argument) = (this.address(guess), this.int(at as i64), this.arguments([value]));
            let fits = this.call(support::learn as _, &[guess, at, argument], Some(types::I8));
            this.require(fits, other);
        });
        self.load(variant, 0)
    }

    /// The words for a parameter, from the operands that it takes up. The first of those is number `at`.
    fn words(&mut self, lane: Lane, values: &[Val], guess: &Guess, at: usize, other: Block) -> Vec<Value> {
        let mut words = match (lane, guess.types[at]) {
            (Lane::Content, _) => vec![self.learnt_content(&values[0], guess, at, other)],
            (Lane::Int, _) => vec![self.integer(&values[0], other)],
            (Lane::Kinded, _) => {
                let view = self.view(&values[0]);
                let [is_int, is_float] = [kind::INT, kind::FLOAT].map(|kind| self.is_kind(view.head, kind));
                let is_number = self.b.ins().bor(is_int, is_float);
                self.require(is_number, other);
                vec![self.b.ins().uextend(WORD, is_int), view.bits]
            }
            (_, Type::Small(small)) => self.floats(&values[0], small, other),
            _ => vec![self.number(&values[0], other)],
        };
        let rest: Vec<_> = values[1..].iter().map(|value| self.number(value, other)).collect();
        match (lane, words.len() + rest.len()) {
            // A grey or a colour, perhaps with its alpha.
            (Lane::Color, 1 | 2) => words = vec![words[0]; 3],
            (Lane::Color, 5) => words.truncate(3),
            _ => {}
        }
        words.extend(rest);
        words.resize_with(lane.words(), || self.b.ins().f64const(if lane == Lane::Color { 255.0 } else { 0.0 }));
        words
    }

    /// Goes to `other` unless the values are as guessed.
    fn call_directly(&mut self, site: &Site, guess: &Guess, values: &[Val], other: Block, sink: Sink<'_, 'a>) {
        let (mut words, mut at) = (Vec::new(), 0);
        for param in guess.declaration.params {
            let taken = &values[at..values.len().min(at + param.count.1)];
            if param.count.0 == 0 {
                words.push(Some(self.int(taken.len() as i64)));
            }
            match taken {
                [] => words.extend(vec![None; param.lane.words()]),
                _ => words.extend(self.words(param.lane, taken, guess, at, other).into_iter().map(Some)),
            }
            at += taken.len();
        }
        // These give back just what they are given.
        if matches!((guess.declaration.name, words.len()), ("Color", 4) | ("vec3", 3)) {
            return sink(self, Val::from_parts(guess.result, &Vec::from_iter(words.into_iter().flatten()), None, None));
        }
        // Every pair of a flock asks this, and a call would cost more than it does.
        if let ("dist", &[Some(x1), Some(y1), Some(x2), Some(y2)], 4) =
            (guess.declaration.name, &words[..], values.len())
        {
            let [across, down] = [(x2, x1), (y2, y1)].map(|(to, from)| {
                let side = self.b.ins().fsub(to, from);
                self.b.ins().fmul(side, side)
            });
            let square = self.b.ins().fadd(across, down);
            let distance = self.b.ins().sqrt(square);
            return sink(self, Val::Float(distance));
        }
        if let ("set_pixel", [_, Val::Int(column), Val::Int(row), ..]) = (guess.declaration.name, values) {
            let levels = Vec::from_iter(words[3..].iter().flatten().copied());
            let (function, colour) = match self.packed_color(&levels) {
                Some(word) => (support::set_packed_pixel as *const (), vec![word]),
                None => (support::set_pixel as _, levels),
            };
            let arguments = Vec::from_iter(words[0].into_iter().chain([*column, *row]).chain(colour));
            let (is_set, first) = (self.call(function, &arguments, Some(types::I8)), self.cold_block());
            self.require(is_set, first);
            sink(self, Val::Unit);
            self.resume(first);
        }
        let start = self.scratch((words.len() * 8).max(size_of::<Given>()));
        for (word, offset) in words.into_iter().zip((0..).step_by(8)) {
            word.into_iter().for_each(|word| _ = self.b.ins().store(TRUSTED, word, start, offset));
        }
        let (context, position) = (self.load(self.machine, offset_of!(Machine, context)), self.address(&site.position));
        let called = self.call(guess.direct as _, &[context, start, position], Some(types::I8));
        let is_finished = self.b.ins().icmp_imm_u(IntCC::Equal, called, Called::Finished as i64);
        let (unfinished, finished) = (self.cold_block(), self.new_block());
        self.b.ins().brif(is_finished, finished, &[], unfinished, &[]);
        self.resume(unfinished);
        // No other kind of argument is ever declined, and so the operands need not outlive the call.
        if guess.declaration.params.iter().any(|param| param.lane == Lane::Int) {
            let has_failed = self.b.ins().icmp_imm_u(IntCC::Equal, called, Called::Failed as i64);
            self.require(has_failed, other);
        }
        self.call(support::take_mishap as _, &[self.machine], None);
        self.goto(self.on_error);

        self.resume(finished);
        let start = self.scratch(0);
        if guess.result == Type::Any {
            // It is a number of either kind.
            let (variant, [int, float]) =
                (self.load(start, 0), [kind::INT, kind::FLOAT].map(|kind| self.int(kind.into())));
            let is_int = self.b.ins().icmp_imm_s(IntCC::Equal, variant, variant_number(&Given::Int(0)));
            let number = View {
                head: self.b.ins().select(is_int, int, float),
                bits: self.load(start, 8),
                owner: None,
                source: None,
            };
            return sink(self, Val::Any(number));
        }
        let fields = registers(guess.result).iter().zip((8..).step_by(8));
        let parts: Vec<_> =
            fields.map(|(register, offset)| self.b.ins().load(*register, TRUSTED, start, offset)).collect();
        sink(self, Val::from_parts(guess.result, &parts, None, None));
    }

    /// Tries each declaration that the operands may suit. A method's subject is at the end of the site's path.
    pub fn try_guesses(&mut self, site: &Site, guesses: &[Guess], values: &[Val], other: Block, sink: Sink<'_, 'a>) {
        let mut given = values.to_vec();
        if !site.steps.is_empty() {
            let receiver = self.reach(&values[0], &site.steps, &values[1..], other);
            given.splice(..=site.indices(), [receiver]);
        }
        for (at, guess) in guesses.iter().enumerate() {
            let next = if at + 1 == guesses.len() { other } else { self.new_block() };
            self.call_directly(site, guess, &given, next, sink);
            if next != other {
                self.resume(next);
            }
        }
    }
}
