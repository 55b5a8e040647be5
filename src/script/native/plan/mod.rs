//! A function as a tree of operations, with what is known of its types and of what it changes.
//!
//! Each operation keeps the piece of Rhai's tree that it came from, with its operands cut out.
//! Whatever is not a common case, every error included, is left to Rhai by way of that piece.

mod effects;
mod guess;
pub mod kernel;
mod operations;
mod overloads;
mod statements;
mod types;

pub use effects::{Callees, Effects, Place, Summary, Zone};
pub use guess::Guess;
pub use overloads::{Overloads, Table};
pub use statements::translate;
pub use types::Type;

use super::UnitId;
use crate::script::Slot;
use crate::script::run::Mark;
use foldhash::HashMap;
use rhai::{Dynamic, Expr, ImmutableString, Position, RangeCase};
use std::cell::{Cell, OnceCell, RefCell};
use std::rc::Rc;

pub type LocalId = usize;

#[derive(Clone, Copy, PartialEq)]
pub enum Root {
    Local(LocalId),
    Global(Slot),
    This,
}

pub struct Variable {
    pub root: Root,
    pub name: ImmutableString,
    pub position: Position,
}

#[derive(Default)]
pub struct Local {
    pub constant: bool,
    /// By a closure, so it is or may become a shared cell.
    pub captured: bool,
}

pub struct Plan {
    pub body: Node,
    /// The parameters come first.
    pub locals: Vec<Local>,
    pub uses_this: bool,
    /// Whether it has a loop that may be long.
    pub loops: bool,
    /// A guess at how often its busiest loop goes round in one call.
    pub most_turns: i64,
    pub nodes: usize,
}

pub enum Node {
    Constant(Box<Dynamic>),
    Read(Box<Variable>),
    /// A captured variable's cell, and not its content.
    Cell(LocalId),
    Share(LocalId),
    Let(LocalId, Box<Node>),
    Block(Vec<Node>),
    If(Box<Test>, Box<[Node; 2]>),
    /// `&&` if the flag is set, and otherwise `||`.
    Logic(bool, Vec<Test>),
    Coalesce(Vec<Node>),
    Switch(Box<Switch>),
    While(Box<While>),
    For(Box<For>),
    Break(Box<Node>),
    Continue,
    Line(u16),
    Return(Box<Node>),
    Try(Box<Try>),
    With(Box<With>),
    Op(Box<Op>),
}

/// A condition, and the site that says what is wrong with one that is not a bool.
pub struct Test {
    pub node: Node,
    pub site: Site,
}

pub struct While {
    pub test: Test,
    /// For `do`, whether it goes on `while` the test holds, and not `until` it does.
    pub tested_last: Option<bool>,
    pub mark: Mark,
    pub body: Node,
}

pub struct For {
    pub item: LocalId,
    pub counter: Option<LocalId>,
    pub over: Node,
    /// Whether it is over a literal with few items.
    pub is_short: bool,
    /// Gathers the items of what only Rhai can go through.
    pub site: Site,
    pub mark: Mark,
    pub body: Node,
}

#[derive(PartialEq, Eq, Hash)]
pub enum Case {
    Int(i64),
    /// By its bits.
    Float(u64),
    Char(char),
    Bool(bool),
    Text(ImmutableString),
}

pub struct Switch {
    pub subject: Node,
    /// Gives the place in `cases` of the one that a value matches, or -1.
    pub site: Site,
    /// What it has given so far.
    pub known: RefCell<HashMap<Case, i64>>,
    /// Each has the arms to try, in order.
    pub cases: Vec<Vec<usize>>,
    pub ranges: Vec<RangeCase>,
    pub default: Option<usize>,
    pub arms: Vec<(Test, Node)>,
}

pub struct Try {
    pub body: Node,
    pub caught: Option<LocalId>,
    /// Has Rhai make the value that `catch` gets.
    pub site: Site,
    pub handler: Node,
}

pub struct With {
    /// `None` for `transform()`.
    pub subject: Option<Node>,
    pub position: Position,
    pub body: Node,
}

/// Rhai works the operands out first, in order, and the subject last.
pub struct Op {
    pub operands: Vec<Node>,
    pub subject: Option<Node>,
    pub site: Site,
}

#[derive(Clone, Copy, PartialEq, strum::EnumString)]
pub enum Operator {
    #[strum(serialize = "+")]
    Add,
    #[strum(serialize = "-")]
    Subtract,
    #[strum(serialize = "*")]
    Multiply,
    #[strum(serialize = "/")]
    Divide,
    #[strum(serialize = "%")]
    Remainder,
    #[strum(serialize = "**")]
    Power,
    #[strum(serialize = "&")]
    And,
    #[strum(serialize = "|")]
    Or,
    #[strum(serialize = "^")]
    Xor,
    #[strum(serialize = "<<")]
    ShiftLeft,
    #[strum(serialize = ">>")]
    ShiftRight,
    #[strum(serialize = "==")]
    Equal,
    #[strum(serialize = "!=")]
    Unequal,
    #[strum(serialize = "<")]
    Less,
    #[strum(serialize = "<=")]
    AtMost,
    #[strum(serialize = ">")]
    Greater,
    #[strum(serialize = ">=")]
    AtLeast,
    #[strum(serialize = "..")]
    Until,
    #[strum(serialize = "..=")]
    Through,
    #[strum(serialize = "!")]
    Not,
}

impl Operator {
    pub fn compares(self) -> bool {
        matches!(self, Self::Equal | Self::Unequal | Self::Less | Self::AtMost | Self::Greater | Self::AtLeast)
    }

    pub fn is_bitwise(self) -> bool {
        matches!(self, Self::And | Self::Or | Self::Xor | Self::ShiftLeft | Self::ShiftRight)
    }
}

/// Those of Rhai's own functions that loops lean on, and that are too small to be worth a call through it.
#[derive(Clone, Copy, PartialEq, strum::EnumString)]
#[strum(serialize_all = "snake_case")]
pub enum Quick {
    Len,
    IsEmpty,
    Push,
    Pop,
    Abs,
    Min,
    Max,
    ToInt,
    ToFloat,
    Sqrt,
    Floor,
}

/// A method that calls a function for each item of a list.
#[derive(Clone, Copy, PartialEq, strum::EnumString, strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum Sweep {
    Map,
    Filter,
    ForEach,
    Reduce,
    Retain,
    Some,
    All,
    Find,
}

#[derive(Default)]
pub struct Call {
    pub name: ImmutableString,
    pub is_method: bool,
    pub script: Option<UnitId>,
    /// Whether a built-in type has a method of that name too, which then comes first for all but maps.
    pub is_either: bool,
    /// Whether a built-in of this name can be what is called.
    pub builtin: bool,
    pub quick: Option<Quick>,
    /// What it does with a number, if that is all that it takes.
    pub of_one_number: Option<extern "C" fn(f64) -> f64>,
    pub sweep: Option<Sweep>,
    /// Whether it is the `filter` in `list = list.filter(...)`, which need copy no item.
    pub uses_up_list: bool,
    /// Whether a built-in may change its first argument.
    pub changes_subject: bool,
    /// Whether it may call a function that it is given.
    pub calls_back: bool,
    /// Whether it may run code that is not known here, such as a closure in a map.
    pub is_open: bool,
    /// Whether a built-in of this name does nothing but give a value.
    pub only_gives: bool,
}

pub enum Action {
    Operate(Operator),
    Get,
    /// The first operand is the value.
    Set(Option<Operator>),
    Call(Call),
    List,
    /// The template, and the place among its keys of each operand.
    Map(rhai::Map, Vec<usize>),
    Closure(Option<UnitId>),
    /// There is no way but Rhai's.
    Other,
}

pub struct Step {
    /// `None` for an index, which is the next operand.
    pub key: Option<ImmutableString>,
    /// The words that tell the key from every other, if it is short.
    pub words: Option<Vec<usize>>,
    /// Where among a map's keys it was last found or, for an index, the signature of the last number array.
    pub hint: Cell<usize>,
    pub getters: Overloads,
    pub setters: Overloads,
    /// Whether the getter gives a place that is changed where it lies.
    pub reaches_in: bool,
}

pub struct Site {
    pub action: Action,
    /// From the subject to what is read, set or called.
    pub steps: Vec<Step>,
    pub overloads: Overloads,
    pub callees: Rc<Callees>,
    /// Made along with the code, which refers to them. The second are for the hopeful copy of a loop.
    pub guesses: [OnceCell<Vec<Guess>>; 2],
    /// Its operands are the last variables in scope. Its subject is `this`, unless that is a global.
    pub fallback: Expr,
    pub operands: usize,
    pub has_subject: bool,
    /// If the subject is a variable.
    pub root: Option<(Root, ImmutableString)>,
    pub position: Position,
    /// Whether a Set's value may be part of its target, or the other way round.
    pub overlaps: Cell<bool>,
    pub subject_is_captured: Cell<bool>,
}

impl Site {
    pub fn call(&self) -> Option<&Call> {
        if let Action::Call(call) = &self.action { Some(call) } else { None }
    }

    pub fn may_run_script(&self) -> bool {
        self.call().is_some_and(|call| call.script.is_some() || call.calls_back || call.is_open)
    }

    /// Whether it can be done twice, or when it need not be, with no difference but for an error.
    pub fn is_pure(&self) -> bool {
        match &self.action {
            Action::Operate(_) | Action::Get | Action::List => true,
            Action::Call(call) => call.builtin && call.only_gives && !call.changes_subject && !self.may_run_script(),
            _ => false,
        }
    }

    pub fn indices(&self) -> usize {
        self.steps.iter().filter(|step| step.key.is_none()).count()
    }
}

impl Op {
    /// The list that its path ends in, as in `grid[[y, x]]`.
    pub fn coordinates(&self) -> Option<&Self> {
        let (Action::Get | Action::Set(_), Some(Step { key: None, .. }), Some(_), Some(Node::Op(list))) =
            (&self.site.action, self.site.steps.last(), &self.site.root, self.operands.last())
        else {
            return None;
        };
        (matches!(list.site.action, Action::List) && matches!(list.operands.len(), 2 | 3)).then_some(list)
    }
}

impl Node {
    pub fn unit() -> Self {
        Self::Constant(Dynamic::UNIT.into())
    }

    pub fn for_each_child<'a>(&'a self, f: &mut impl FnMut(&'a Self)) {
        match self {
            Self::Constant(_) | Self::Read(_) | Self::Cell(_) | Self::Share(_) | Self::Continue | Self::Line(_) => {}
            Self::Let(_, node) | Self::Break(node) | Self::Return(node) => f(node),
            Self::Block(nodes) | Self::Coalesce(nodes) => nodes.iter().for_each(f),
            Self::If(test, branches) => [&test.node, &branches[0], &branches[1]].into_iter().for_each(f),
            Self::Logic(_, tests) => tests.iter().for_each(|test| f(&test.node)),
            Self::Switch(switch) => {
                [&switch.subject]
                    .into_iter()
                    .chain(switch.arms.iter().flat_map(|(test, arm)| [&test.node, arm]))
                    .for_each(f);
            }
            Self::While(each) => [&each.test.node, &each.body].into_iter().for_each(f),
            Self::For(each) => [&each.over, &each.body].into_iter().for_each(f),
            Self::Try(attempt) => [&attempt.body, &attempt.handler].into_iter().for_each(f),
            Self::With(with) => with.subject.iter().chain([&with.body]).for_each(f),
            Self::Op(op) => op.operands.iter().chain(&op.subject).for_each(f),
        }
    }

    /// Calls `f` on this node and on all below it.
    pub fn walk<'a>(&'a self, f: &mut impl FnMut(&'a Self)) {
        f(self);
        self.for_each_child(&mut |child| child.walk(f));
    }

    pub fn any(&self, test: impl Fn(&Self) -> bool) -> bool {
        let mut found = false;
        self.walk(&mut |node| found |= test(node));
        found
    }

    pub fn nodes(&self) -> Vec<&Self> {
        let mut nodes = Vec::new();
        self.walk(&mut |node| nodes.push(node));
        nodes
    }

    pub fn size(&self) -> usize {
        self.nodes().len()
    }

    pub fn looks_up(&self) -> bool {
        matches!(self, Self::Op(op) if matches!(op.site.action, Action::Get))
    }

    /// The locals that are made within it.
    pub fn declarations(&self) -> Vec<LocalId> {
        let declared = |node: &Self| match node {
            Self::Let(local, _) => [Some(*local), None],
            Self::For(each) => [Some(each.item), each.counter],
            Self::Try(attempt) => [attempt.caught, None],
            _ => [None; 2],
        };
        self.nodes().into_iter().flat_map(declared).flatten().collect()
    }

    /// Whether it does nothing but give a value and make locals.
    pub fn is_pure(&self) -> bool {
        !self.any(|node| match node {
            Self::Constant(_) | Self::Read(_) | Self::Line(_) | Self::Let(..) => false,
            Self::Block(_) | Self::If(..) | Self::Logic(..) | Self::Coalesce(_) => false,
            Self::Op(op) => !op.site.is_pure(),
            _ => true,
        })
    }
}
