//! Chains such as `birds[i].steer()`.
//!
//! Rhai keeps a top-level variable locked for the whole of a chain, so `steer` could not read
//! `birds`. Such a call is rewritten into a [`Loan`], which the runtime makes with no lock held.

use super::calls::{is_global, range_test};
use super::lower::Lowerer;
use super::tree::{Node, call_hash, custom, native_call, variable};
use crate::script::run::{APART, LOAN, LOCATED, Loan, Lookup, NO_SETTER};
use rhai::{ASTFlags, BinaryExpr, Dynamic, Expr, FnCallExpr, Position};

/// Rhai's methods of lists and maps that call a function for each item.
pub const ITERATING: [&str; 18] = [
    "all",
    "dedup",
    "drain",
    "filter",
    "find",
    "find_map",
    "for_each",
    "index_of",
    "map",
    "order",
    "order_by",
    "reduce",
    "reduce_rev",
    "retain",
    "some",
    "sort",
    "sort_by",
    "zip",
];

/// One `.name`, `.name(...)` or `[index]`.
#[derive(Clone)]
pub struct Link {
    pub indexes: bool,
    /// Written `?.` or `?[`.
    pub optional: bool,
    pub operand: Expr,
    position: Position,
}

impl Link {
    pub fn call(&mut self) -> Option<&mut FnCallExpr> {
        match &mut self.operand {
            Expr::MethodCall(call, _) => Some(call),
            _ => None,
        }
    }
}

/// Rhai nests a chain to the right, and marks with `BREAK` an index that is not part of it.
pub fn split(chain: Expr) -> (Expr, Vec<Link>) {
    let (mut parts, mut operators) = (Vec::new(), Vec::new());
    let mut rest = chain;
    loop {
        let indexes = matches!(rest, Expr::Index(..));
        let (Expr::Dot(pair, flags, position) | Expr::Index(pair, flags, position)) = rest else { break };
        parts.push(pair.lhs);
        operators.push((indexes, flags.contains(ASTFlags::NEGATED), position));
        rest = pair.rhs;
        if flags.contains(ASTFlags::BREAK) {
            break;
        }
    }
    parts.push(rest);
    let root = parts.remove(0);
    let link = |((indexes, optional, position), operand)| Link { indexes, optional, operand, position };
    (root, operators.into_iter().zip(parts).map(link).collect())
}

pub fn join(root: Expr, mut links: Vec<Link>) -> Expr {
    let Some(mut link) = links.pop() else { return root };
    let mut root = Some(root);
    let mut flags = if link.indexes { ASTFlags::BREAK } else { ASTFlags::empty() };
    let mut rhs = link.operand.take();
    loop {
        flags.set(ASTFlags::NEGATED, link.optional);
        let mut earlier = links.pop();
        let lhs = earlier.as_mut().map_or_else(|| root.take().unwrap_or_default(), |earlier| earlier.operand.take());
        let pair = Box::new(BinaryExpr { lhs, rhs });
        rhs =
            if link.indexes { Expr::Index(pair, flags, link.position) } else { Expr::Dot(pair, flags, link.position) };
        match earlier {
            Some(earlier) => (link, flags) = (earlier, ASTFlags::empty()),
            None => return rhs,
        }
    }
}

/// Wraps what is read from a top-level variable in a call that makes it a copy through and through.
pub fn keep_apart(expr: &mut Expr) {
    fn starts_at_global(expr: &Expr) -> bool {
        match expr {
            Expr::Dot(pair, ..) | Expr::Index(pair, ..) => starts_at_global(&pair.lhs),
            Expr::Custom(custom, _) => custom.tokens[0] == LOAN && starts_at_global(&custom.inputs[0]),
            _ => is_global(expr),
        }
    }
    if starts_at_global(expr) {
        let position = expr.start_position();
        *expr = native_call(APART, [expr.take()], position);
    }
}

/// Undoes `keep_apart`.
pub fn only_look_at(expr: &mut Expr) {
    if let Expr::FnCall(call, _) = expr
        && call.name == APART
    {
        *expr = call.args[0].take();
    }
}

fn iterates(call: &FnCallExpr) -> bool {
    let may_be_function = |arg: &Expr| !matches!(arg, Expr::IntegerConstant(..) | Expr::FloatConstant(..));
    ITERATING.contains(&call.name.as_str()) && call.args.iter().any(may_be_function)
}

impl Lowerer<'_> {
    pub(super) fn chain(&mut self, expr: &mut Expr) {
        let (mut root, mut links) = split(expr.take());
        self.passing_expr(&mut root);
        self.links(&mut links);
        if let [Link { operand: Expr::MethodCall(call, position), .. }] = links.as_mut_slice()
            && let ("contains", [x]) = (call.name.as_str(), call.args.as_mut_slice())
            && let Some(test) = range_test(&mut root, x, *position)
        {
            *expr = test;
            return;
        }
        *expr = join(root, links);
        self.unlock(expr);
    }

    /// For a chain that is assigned to: it must stay whole.
    pub(super) fn place(&mut self, expr: &mut Expr) {
        let (mut root, mut links) = split(expr.take());
        self.assignable(&mut root);
        self.links(&mut links);
        *expr = join(root, links);
    }

    fn links(&mut self, links: &mut [Link]) {
        for at in 1..links.len() {
            let (before, after) = links.split_at_mut(at);
            self.reach_in(&mut before[at - 1], after);
        }
        for link in links {
            if link.indexes {
                self.passing_expr(&mut link.operand);
            } else {
                self.children(Node::Expr(&mut link.operand));
            }
            if let Some(call) = link.call() {
                self.method_call(call);
            }
        }
    }

    /// Lets `.vertices[i]` reach into a mesh. A map with such a key is not affected: that goes by name.
    fn reach_in(&self, link: &mut Link, after: &[Link]) {
        // In `.attributes.height[i]`, the name comes between.
        let holds_arrays = matches!(&link.operand, Expr::Property(property, _) if property.2.ends_with("attributes"));
        let picks_one = after[0].indexes || matches!(after[0].operand, Expr::Property(..));
        let Some(next) = after.get(usize::from(holds_arrays)).filter(|_| picks_one || !holds_arrays) else { return };
        let needs_only_part = match &next.operand {
            _ if next.indexes => true,
            Expr::Property(property, _) => property.2 == "shape",
            Expr::MethodCall(call, _) => call.name == "len" && call.args.is_empty(),
            _ => false,
        };
        if let Expr::Property(property, _) = &mut link.operand
            && let Some(place) = self.builtins.places.get(property.2.as_str()).filter(|_| needs_only_part)
        {
            (property.0.1, property.1.1) = (call_hash(&place.engine_name(), 1), call_hash(NO_SETTER, 2));
        }
    }

    /// Ends the chain's hold on its variable before any script code runs.
    pub(super) fn unlock(&mut self, expr: &mut Expr) {
        let (root, mut links) = split(expr.take());
        let runs_script =
            |link: &mut Link| link.call().is_some_and(|call| self.may_be_scripted(call) || iterates(call));
        let first_call = links.iter_mut().position(|link| link.call().is_some());
        // A closure may well use the captured variable that it is called from, or whose items it is given.
        let calls_captured = first_call
            .is_some_and(|at| links[at].call().is_some_and(|call| call.name == "call" || (at == 0 && iterates(call))))
            && matches!(&root, Expr::Variable(parts, ..) if self.locals.contains(&parts.1) && self.captured.contains(&parts.1));
        let is_lent = is_global(&root) || matches!(root, Expr::ThisPtr(_));
        let can_be_locked = is_lent || calls_captured;
        *expr = match first_call {
            Some(at)
                if can_be_locked
                    && links.iter_mut().any(runs_script)
                    && !links[..=at].iter().any(|link| link.optional) =>
            {
                let tail = links.split_off(at + 1);
                let head = if runs_script(&mut links[at]) { loan(root, links) } else { join(root, links) };
                join(head, tail)
            }
            _ if matches!(root, Expr::Variable(..)) && !is_lent && links.iter_mut().any(runs_script) => {
                let position = root.position();
                custom(LOCATED, [join(root, links)], Dynamic::UNIT, position)
            }
            // Left whole, `array[0].to_int().to_string()` would write `()` back into the array.
            Some(at @ 1..)
                if links[at - 1].indexes && at + 1 < links.len() && !links[..=at].iter().any(|link| link.optional) =>
            {
                let tail = links.split_off(at + 1);
                join(join(root, links), tail)
            }
            _ => join(root, links),
        };
    }
}

/// The inputs are: the root; each link, applied to the receiver; then the indices and arguments,
/// which the links find at the end of the scope.
fn loan(root: Expr, mut links: Vec<Link>) -> Expr {
    let position = root.position();
    let plan =
        Loan { links: links.len(), iterates: links.last_mut().and_then(Link::call).is_some_and(|call| iterates(call)) };
    let mut places: Vec<&mut Expr> = Vec::new();
    for link in &mut links {
        match &mut link.operand {
            index if link.indexes => places.push(index),
            Expr::MethodCall(call, _) => places.extend(&mut call.args),
            _ => {}
        }
    }
    let offsets = (1..=places.len()).rev();
    let swap =
        |(place, offset): (&mut Expr, usize)| std::mem::replace(place, variable(LOAN, offset, place.start_position()));
    let operands: Vec<Expr> = places.into_iter().zip(offsets).map(swap).collect();
    let name = match &root {
        Expr::Variable(parts, ..) => parts.1.clone(),
        _ => "this".into(),
    };
    let steps =
        links.into_iter().map(|link| join(variable(name.clone(), Lookup::Receiver.index(), position), vec![link]));
    custom(LOAN, [root].into_iter().chain(steps).chain(operands), Dynamic::from(plan), position)
}
