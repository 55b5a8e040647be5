//! From Rhai's lowered tree to a plan: operators, calls, chains and literals.

use super::statements::Translator;
use super::{Action, Call, Callees, Node, Op, Overloads, Root, Site, Step, Sweep};
use crate::script::api;
use crate::script::bind::Role;
use crate::script::compile::chain::{ITERATING, Link, join, split};
use crate::script::compile::tree::{block, call_hash, variable};
use crate::script::native::layout::key_words;
use crate::script::run::{ALLOCATORS, APART, EITHER_METHOD, Loan, NO_SETTER};
use rhai::{BinaryExpr, Expr, FnCallExpr, ImmutableString, OpAssignment, Position, Stmt, StmtBlock};

/// Rhai's own functions that leave their first argument as it is. Any other is taken to change it.
const READ_ONLY: &str = "$within $within_inclusive abs contains debug ends_with extract get is_empty is_even is_finite is_infinite is_nan is_odd is_zero keys len \
    max min parse_float parse_int print range sign starts_with sub_string to_debug to_float to_int to_lower to_string to_upper type_of values";

/// Functions that change nothing at all, besides those of one number.
const ONLY_GIVE: &str = "Color abs angle atan2 clamp cross dist dot hsb hypot is_empty len length lerp limit max min noise normalize \
    pow remap rotated to_float to_int vec2 vec3";

impl Site {
    pub(super) fn other(fallback: Expr, operands: usize) -> Self {
        let (position, (steps, overloads, guesses, root, overlaps, subject_is_captured)) =
            (fallback.position(), Default::default());
        Self {
            action: Action::Other,
            steps,
            overloads,
            callees: Default::default(),
            guesses,
            fallback,
            operands,
            has_subject: false,
            root,
            position,
            overlaps,
            subject_is_captured,
        }
    }
}

/// Takes the operands out of a piece of the tree, and leaves variables in their places.
fn hollow<'a>(places: impl IntoIterator<Item = &'a mut Expr>) -> Vec<Expr> {
    let places: Vec<_> = places.into_iter().collect();
    let offsets = (1..=places.len()).rev();
    places
        .into_iter()
        .zip(offsets)
        .map(|(place, offset)| std::mem::replace(place, variable("operand", offset, place.start_position())))
        .collect()
}

fn operands_of(links: &mut [Link]) -> impl Iterator<Item = &mut Expr> {
    links.iter_mut().flat_map(|link| match &mut link.operand {
        index if link.indexes => std::slice::from_mut(index),
        Expr::MethodCall(call, _) => call.args.as_mut_slice(),
        _ => &mut [],
    })
}

impl Translator<'_> {
    fn op(&mut self, operands: Vec<Expr>, subject: Option<Expr>, site: Site) -> Option<Node> {
        let operands: Vec<_> = operands.into_iter().map(|operand| self.expr(operand)).collect::<Option<_>>()?;
        let subject = subject.map_or(Some(None), |subject| self.expr(subject).map(Some))?;
        let root =
            if let Some(Node::Read(variable)) = &subject { Some((variable.root, variable.name.clone())) } else { None };
        let callees = Callees::of(&site, &operands).into();
        let site = Site { callees, operands: operands.len(), has_subject: subject.is_some(), root, ..site };
        Some(Node::Op(Op { operands, subject, site }.into()))
    }

    /// Leaves `this` in its place, unless it is a global, which Rhai must find and lock for itself.
    fn cut_subject(&mut self, subject: &mut Expr) -> Expr {
        match self.variable(subject).map(|variable| variable.root) {
            Some(Root::Global(_)) => subject.clone(),
            _ => std::mem::replace(subject, Expr::ThisPtr(subject.start_position())),
        }
    }

    pub fn operation(&mut self, mut expr: Expr) -> Option<Node> {
        let (action, operands) = match &mut expr {
            Expr::FnCall(call, _) if call.name == APART => return self.expr(call.args[0].take()),
            Expr::FnCall(call, _) if call.op_token.is_none() => return self.function_call(expr),
            Expr::Dot(..) | Expr::Index(..) => return self.chain(expr),
            Expr::Custom(..) => return self.loan(expr),
            Expr::FnCall(call, _) => {
                let action = match call.name.parse() {
                    Ok(operator) => Action::Operate(operator),
                    // `in` calls `contains`, which a script may define.
                    Err(_) if self.units.function(&call.name, call.args.len()).is_some() => return None,
                    Err(_) => Action::Other,
                };
                let (overloads, operands) =
                    (self.units.table().find(&call.name, call.args.len()), hollow(&mut call.args));
                return self.op(operands, None, Site { action, overloads, ..Site::other(expr, 0) });
            }
            Expr::Array(items, _) => (Action::List, hollow(items.iter_mut())),
            Expr::InterpolatedString(parts, _) => (Action::Other, hollow(parts.iter_mut())),
            Expr::Map(parts, _) => {
                let places = parts
                    .0
                    .iter()
                    .map(|(key, _)| parts.1.keys().position(|other| other == key.as_str()))
                    .collect::<Option<_>>()?;
                (Action::Map(parts.1.clone(), places), hollow(parts.0.iter_mut().map(|(_, value)| value)))
            }
            // It is a function's name, or an error.
            Expr::Variable(parts, ..) => {
                (Action::Closure(Some(self.units.function_named(&parts.1)?).flatten()), Vec::new())
            }
            // A constant that holds a function.
            _ => (Action::Other, Vec::new()),
        };
        self.op(operands, None, Site { action, ..Site::other(expr, 0) })
    }

    /// It is parsed as: share the variables, then curry a pointer with them.
    pub fn capturing_closure(&mut self, mut parts: StmtBlock) -> Option<Node> {
        let Stmt::Expr(mut curry) = parts.statements_mut().pop()? else { return None };
        let Expr::FnCall(call, _) = &mut *curry else { return None };
        let (Expr::Variable(pointer, ..), captures) = call.args.split_first_mut()? else { return None };
        let action = Action::Closure(self.units.function_named(&pointer.1)?);
        let local = |capture: &Expr| if let Expr::Variable(parts, ..) = capture { self.local(&parts.1) } else { None };
        let locals = hollow(captures).iter().map(local).collect::<Option<Vec<_>>>()?;
        locals.iter().for_each(|local| self.locals[*local].captured = true);
        let op = Op {
            operands: locals.iter().copied().map(Node::Cell).collect(),
            subject: None,
            site: Site { action, ..Site::other(*curry, locals.len()) },
        };
        Some(Node::Block(locals.into_iter().map(Node::Share).chain([Node::Op(op.into())]).collect()))
    }

    /// `arity` counts what a method is called on.
    fn callee(&self, call: &FnCallExpr, is_method: bool, position: Position) -> (Action, Overloads) {
        let (name, arity) = (call.name.as_str(), call.args.len() + usize::from(is_method));
        let overloads = self.units.table().find(name, arity);
        let is_native = call.hashes.is_native_only();
        let is_either = is_native && call.hashes.native() == call_hash(EITHER_METHOD, arity);
        let script = match is_method {
            _ if is_native && !is_either => None,
            false => self.units.function(name, arity),
            true => self.units.method(position, name, arity - 1),
        };
        // Where there are several of that name, Rhai chooses among them.
        let is_overloaded = script.is_none() && (is_either || !is_native) && self.units.function_named(name).is_some();
        let may_be_built_in = is_native || script.is_none();
        let builtin = may_be_built_in
            && !is_overloaded
            && !ALLOCATORS.contains(&name)
            && (is_method || (name, arity) != ("clear", 1));
        let is_plain_keyword = ["type_of", "Fn", "curry", "is_def_fn"].contains(&name);
        let is_known = script.is_some() || !overloads.is_empty() || is_plain_keyword;
        // A host's function may call back into the script.
        let is_open = !is_known
            || is_overloaded
            || self.units.table().is_hosts(name)
            || name == "call"
            || (is_method && self.units.may_be_unknown_method(name));
        let calls_back = may_be_built_in && ITERATING.contains(&name) && arity > 1;
        let is_read_only =
            is_plain_keyword || overloads.leave_first_alone() || READ_ONLY.split(' ').any(|other| other == name);
        let of_one_number = api::of_one_number(name).filter(|_| builtin && arity == 1);
        let only_gives = of_one_number.is_some()
            || overloads.declarations().any(|known| matches!(known.role, Role::Variable | Role::Constant))
            || ONLY_GIVE.split(' ').any(|other| other == name);
        let call = Call {
            name: call.name.clone(),
            is_method,
            script,
            is_either,
            builtin,
            quick: name.parse().ok().filter(|_| builtin),
            of_one_number,
            sweep: name.parse().ok().filter(|sweep| calls_back && is_method && (arity == 2 || *sweep == Sweep::Reduce)),
            uses_up_list: false,
            changes_subject: is_open || calls_back || (may_be_built_in && !is_read_only),
            calls_back,
            is_open,
            only_gives,
        };
        (Action::Call(call), overloads)
    }

    fn function_call(&mut self, mut expr: Expr) -> Option<Node> {
        let Expr::FnCall(call, position) = &mut expr else { return None };
        // These look into the scope, or pass a shared variable on as it is.
        let passes_cells = ["call", "curry"].contains(&call.name.as_str());
        let may_be_cell = |arg: &Expr| matches!(arg, Expr::ThisPtr(_) | Expr::Variable(..));
        if call.capture_parent_scope
            || ["is_def_var", "is_shared"].contains(&call.name.as_str())
            || (passes_cells && call.args.iter().skip(1).any(may_be_cell))
        {
            return None;
        }
        let (mut action, overloads) = self.callee(call, false, *position);
        let first = call.args.first().filter(|_| !passes_cells).and_then(|first| self.variable(first));
        let subject = first.as_ref().map(|_| self.cut_subject(&mut call.args[0]));
        // A function gets a copy of a global.
        if let Action::Call(call) = &mut action {
            call.changes_subject &= first.is_some_and(|first| !matches!(first.root, Root::Global(_)));
        }
        let (position, operands) = (*position, hollow(call.args.iter_mut().skip(usize::from(subject.is_some()))));
        self.op(operands, subject, Site { action, overloads, position, ..Site::other(expr, 0) })
    }

    fn step(&self, link: &Link) -> Step {
        let table = self.units.table();
        let (key, getter, setter, reaches_in) = match &link.operand {
            Expr::Property(property, _) if !link.indexes => {
                let reaches_in = property.1.1 == call_hash(NO_SETTER, 2);
                let getter = if reaches_in { format!("place${}", property.2) } else { property.0.0.to_string() };
                (Some(property.2.clone()), table.find(&getter, 1), table.find(&property.1.0, 2), reaches_in)
            }
            _ => (None, table.find("index$get$", 2), table.find("index$set$", 3), false),
        };
        Step {
            words: key.as_deref().and_then(key_words),
            key,
            hint: 0.into(),
            getters: getter,
            setters: setter,
            reaches_in,
        }
    }

    /// What a chain does, if no link but its last is a call.
    fn site_of(&self, links: &[Link], fallback: Expr) -> Site {
        let (action, overloads, position, path) = match links.split_last() {
            Some((Link { operand: Expr::MethodCall(call, position), indexes: false, .. }, path)) => {
                let (action, overloads) = self.callee(call, true, *position);
                (action, overloads, *position, path)
            }
            _ => (Action::Get, Overloads::default(), fallback.position(), links),
        };
        Site {
            action,
            overloads,
            position,
            steps: path.iter().map(|link| self.step(link)).collect(),
            ..Site::other(fallback, 0)
        }
    }

    fn chain(&mut self, expr: Expr) -> Option<Node> {
        let (mut root, mut links) = split(expr);
        let first_call = links.iter_mut().position(|link| link.call().is_some());
        if let Some(at) = first_call.filter(|at| at + 1 < links.len()) {
            return self.chain_through_call(root, links, at);
        }
        if let Some(call) = self.property_of_builtin(&root, &links) {
            return Some(call);
        }
        let (operands, subject) = (hollow(operands_of(&mut links)), self.cut_subject(&mut root));
        let mut site = self.site_of(&links, join(root, links.clone()));
        if let Action::Call(call) = &mut site.action {
            // With `?.`, even a call whose type is known may give nothing.
            call.is_open |= links.iter().any(|link| link.optional);
            call.changes_subject |= call.is_open;
        }
        self.op(operands, Some(subject), site)
    }

    /// `a.b(x).c(y)` is two chains. Rhai works out x and then y before either is followed.
    fn chain_through_call(&mut self, root: Expr, mut links: Vec<Link>, call_at: usize) -> Option<Node> {
        if links[..=call_at].iter().any(|link| link.optional) {
            return None;
        }
        self.scoped(|this| {
            let mut nodes = Vec::new();
            for operand in operands_of(&mut links).filter(|operand| !operand.is_constant()) {
                let name = ImmutableString::from(format!("${}", this.locals.len()));
                let value =
                    this.expr(std::mem::replace(operand, variable(name.clone(), 0, operand.start_position())))?;
                nodes.push(Node::Let(this.declare(&name), value.into()));
            }
            let root_kind = this.variable(&root).map(|variable| variable.root);
            nodes.push(if matches!(root_kind, Some(Root::Local(local)) if this.locals[local].captured) {
                this.whole_chain(root, links)?
            } else {
                let tail = links.split_off(call_at + 1);
                this.chain(join(join(root, links), tail))?
            });
            Some(Node::Block(nodes))
        })
    }

    /// Rhai keeps a captured variable locked to the end of a chain, and a closure may run into that.
    fn whole_chain(&mut self, mut root: Expr, mut links: Vec<Link>) -> Option<Node> {
        let (operands, subject) = (hollow(operands_of(&mut links)), self.cut_subject(&mut root));
        let call = Call { is_method: true, changes_subject: true, is_open: true, ..Call::default() };
        self.op(operands, Some(subject), Site { action: Action::Call(call), ..Site::other(join(root, links), 0) })
    }

    /// As a call, `clock.time` has a type that is known.
    fn property_of_builtin(&mut self, root: &Expr, links: &[Link]) -> Option<Node> {
        let (Expr::FnCall(owner, _), [link @ Link { operand: Expr::Property(property, position), indexes: false, .. }]) =
            (root, links)
        else {
            return None;
        };
        let owners = self.units.table().find(&owner.name, 0);
        let overloads = self
            .units
            .table()
            .find(&property.0.0, 1)
            .on(owners.known(&[]).filter(|_| owner.name.starts_with('$'))?.result)?;
        let call =
            Call { name: property.0.0.clone(), is_method: true, builtin: true, only_gives: true, ..Call::default() };
        let site = Site {
            action: Action::Call(call),
            overloads,
            ..Site::other(join(Expr::ThisPtr(*position), vec![link.clone()]), 0)
        };
        self.op(Vec::new(), Some(root.clone()), site)
    }

    fn loan(&mut self, mut expr: Expr) -> Option<Node> {
        let Expr::Custom(custom, _) = &mut expr else { return None };
        let count = custom.state.clone_cast::<Loan>().links;
        let links: Vec<_> = custom.inputs[1..=count].iter().flat_map(|link| split(link.clone()).1).collect();
        let subject = self.cut_subject(&mut custom.inputs[0]);
        let operands = hollow(&mut custom.inputs[count + 1..]);
        let site = self.site_of(&links, expr);
        self.op(operands, Some(subject), site)
    }

    pub fn assignment(&mut self, kind: OpAssignment, BinaryExpr { lhs, mut rhs }: BinaryExpr) -> Option<Node> {
        let (mut root, mut links) = split(lhs);
        if self.variable(&root).is_none() || links.iter_mut().any(|link| link.call().is_some()) {
            return None;
        }
        let symbol = kind.get_op_assignment_info().map(|info| info.5);
        let operator = symbol.map_or(Some(None), |symbol| symbol.parse().ok().map(Some))?;
        let (operands, subject) =
            (hollow([&mut rhs].into_iter().chain(operands_of(&mut links))), self.cut_subject(&mut root));
        let (steps, position) = (links.iter().map(|link| self.step(link)).collect(), kind.position());
        let fallback = block([Stmt::Assignment((kind, BinaryExpr { lhs: join(root, links), rhs }).into())], position);
        let overloads = symbol.map(|symbol| self.units.table().find(symbol, 2)).unwrap_or_default();
        let site = Site { action: Action::Set(operator), steps, overloads, position, ..Site::other(fallback, 0) };
        let mut node = self.op(operands, Some(subject), site)?;
        if let Node::Op(set) = &mut node
            && let [Node::Op(value)] = &mut set.operands[..]
            && let Action::Call(call @ Call { sweep: Some(Sweep::Filter), .. }) = &mut value.site.action
        {
            let paths =
                [&set.site.steps, &value.site.steps].map(|steps| Vec::from_iter(steps.iter().map(|step| &step.key)));
            call.uses_up_list = operator.is_none() && set.site.root == value.site.root && paths[0] == paths[1];
        }
        Some(node)
    }
}
