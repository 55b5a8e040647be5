use super::{Direct, Fault, Given, Lane, Outcome, Take};
use crate::script::Context;
use rhai::{Dynamic, FuncRegistration, Module, NativeCallContext, RhaiFunc};
use std::any::TypeId;
use std::cell::RefCell;
use std::ops::RangeInclusive;
use std::rc::Rc;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Function,
    /// Its first parameter is what it is called on, as for the next two.
    Method,
    Getter,
    Setter,
    /// Stands in for the getter of that name where the result is indexed straight away.
    Place,
    IndexGetter,
    IndexSetter,
    Operator,
    /// Read by its bare name, and worked out each time.
    Variable,
    /// Read by its bare name, and worked out once.
    Constant,
}

pub struct Param {
    pub name: &'static str,
    pub kind: &'static str,
    pub count: (usize, usize),
    pub types: &'static [TypeId],
    pub lane: Lane,
    changes: bool,
}

impl Param {
    pub const fn of<'a, T: Take<'a>>(name: &'static str) -> Self {
        Self { name, kind: T::KIND, count: T::COUNT, types: T::TYPES, lane: T::LANE, changes: T::CHANGES }
    }
}

pub struct Declaration {
    pub name: &'static str,
    pub role: Role,
    pub params: &'static [Param],
    pub doc: &'static str,
    /// A whole sketch.
    pub example: &'static str,
    /// Only compiled code asks for these two.
    pub direct: Option<Direct>,
    pub result: TypeId,
    pub call: fn(&'static Declaration, &mut Context, &mut [Given], &mut Given) -> Outcome<()>,
}

/// Declares script functions. Each is a doc comment, an example, and a [`Role`] with a signature
/// and a body. The body's first parameter is the [`Context`], and it may use `?`.
macro_rules! declare {
    ($(
        $(#[doc = $doc:literal])+
        #[example = $example:expr]
        $role:ident $name:tt($context:pat $(, $param:ident: $type:ty)*) $(-> $result:ty)? $body:block
    )*) => {
        &[$(#[allow(unused_parens, clippy::double_parens)] $crate::script::bind::Declaration {
            name: $crate::script::bind::name_of!($name),
            role: $crate::script::bind::Role::$role,
            params: &[$($crate::script::bind::Param::of::<$type>(stringify!($param))),*],
            doc: concat!($($doc),+),
            example: $example,
            result: std::any::TypeId::of::<($($result)?)>(),
            direct: {
                unsafe extern "C" fn direct(
                    context: &mut $crate::script::Context,
                    words: *mut u64,
                    position: &rhai::Position,
                ) -> $crate::script::bind::Called {
                    let body = |$context: &mut $crate::script::Context, _words: &mut $crate::script::bind::Words| {
                        $(#[allow(unused_mut)] let Some(mut $param) = _words.take::<$type>() else { return Ok(None) };)*
                        let result: ($($result)?) = $body;
                        Ok(Some(result))
                    };
                    // SAFETY: the caller lays the words out by these same parameters.
                    unsafe { $crate::script::bind::Words::run(context, words, position, body) }
                }
                if cfg!(feature = "native") $(&& $crate::script::bind::Lane::suits::<$type>())* { Some(direct) } else { None }
            },
            call: |declaration, $context: &mut $crate::script::Context, values, out| {
                let mut _reader = $crate::script::bind::Reader { declaration, values, taken: 0 };
                $(#[allow(unused_mut)] let mut $param: $type = _reader.take()?;)*
                let result: ($($result)?) = $body;
                out.give(result);
                Ok(())
            },
        }),*]
    };
}
pub(crate) use declare;

macro_rules! name_of {
    ($name:ident) => {
        stringify!($name)
    };
    ($symbol:literal) => {
        $symbol
    };
}
pub(crate) use name_of;

/// Turns a call's arguments into its declaration's parameters, one at a time.
pub struct Reader<'a, 'b> {
    pub declaration: &'static Declaration,
    pub values: &'a mut [Given<'b>],
    pub taken: usize,
}

impl<'a> Reader<'a, '_> {
    #[inline(always)]
    pub fn take<T: Take<'a>>(&mut self) -> Outcome<T> {
        let count = T::COUNT.1.min(self.values.len());
        let values;
        (values, self.values) = std::mem::take(&mut self.values).split_at_mut(count);
        self.taken += 1;
        T::take(values).map_err(|fault| self.declaration.blame(self.taken - 1, fault))
    }
}

impl Declaration {
    pub fn arities(&self) -> RangeInclusive<usize> {
        let counts = self.params.iter().map(|param| param.count);
        counts.clone().map(|count| count.0).sum()..=counts.map(|count| count.1).sum()
    }

    /// How it is written, such as `mesh.draw([options])`.
    pub fn signature(&self) -> String {
        let written = |params: &[Param]| {
            let one = |param: &Param| match param.count {
                (0, 1) => format!("[{}]", param.name),
                (0, _) => format!("[{}...]", param.name),
                (_, 1) => param.name.to_owned(),
                _ => format!("{}...", param.name),
            };
            params.iter().map(one).collect::<Vec<_>>().join(", ")
        };
        let name = self.name;
        match (self.role, self.params) {
            (Role::Method, [this, rest @ ..]) => format!("{}.{name}({})", this.name, written(rest)),
            (Role::Getter | Role::Place, [this]) => format!("{}.{name}", this.name),
            (Role::Setter, [this, value]) => format!("{}.{name} = {}", this.name, value.name),
            (Role::IndexGetter, [this, index]) => format!("{}[{}]", this.name, index.name),
            (Role::IndexSetter, [this, index, value]) => format!("{}[{}] = {}", this.name, index.name, value.name),
            (Role::Operator, [only]) => format!("{name}{}", only.name),
            (Role::Operator, [left, right]) => format!("{} {name} {}", left.name, right.name),
            (Role::Variable | Role::Constant, _) => name.to_owned(),
            (_, params) => format!("{name}({})", written(params)),
        }
    }

    #[cold]
    fn blame(&self, param: usize, fault: Fault) -> Fault {
        let Fault(mut text) = fault.within(format_args!("`{}` in `{}`", self.params[param].name, self.signature()));
        if !text.contains('\n') {
            text += &format!("\nFor example: {}", self.example);
        }
        Fault(text)
    }

    /// The name that Rhai looks it up by.
    pub fn engine_name(&self) -> String {
        let prefix = match self.role {
            Role::Getter => "get$",
            Role::Setter => "set$",
            Role::Place => "place$",
            Role::IndexGetter => return "index$get$".into(),
            Role::IndexSetter => return "index$set$".into(),
            Role::Variable | Role::Constant => "$",
            Role::Function | Role::Method | Role::Operator => "",
        };
        format!("{prefix}{}", self.name)
    }

    /// Each list of argument types that leads here.
    pub fn overloads(&self) -> impl Iterator<Item = Vec<TypeId>> {
        self.arities().flat_map(|arity| {
            (0..arity).fold(vec![Vec::new()], |lists, position| {
                let types = self.params[position.min(self.params.len() - 1)].types;
                lists.iter().flat_map(|list| types.iter().map(|last| [list.as_slice(), &[*last]].concat())).collect()
            })
        })
    }

    /// `result` starts as the place for one that needs a box.
    #[inline(always)]
    pub fn run(&'static self, context: &mut Context, values: &mut [Given], result: &mut Given) -> Outcome<()> {
        (self.call)(self, context, values, result)
    }

    pub fn run_boxed(&'static self, context: &mut Context, values: &mut [&mut Dynamic]) -> Outcome<Dynamic> {
        let (mut given, mut place) = (smallvec::SmallVec::<[_; 8]>::new(), Dynamic::UNIT);
        values.iter_mut().for_each(|value| given.push(Given::Boxed(value)));
        let mut result = Given::Boxed(&mut place);
        self.run(context, &mut given, &mut result)?;
        Ok(if let Given::Boxed(value) = result { value.take() } else { result.to_dynamic() })
    }

    #[inline]
    pub fn changes_first(&self) -> bool {
        self.params.first().is_some_and(|first| first.changes)
    }

    pub fn register(&'static self, module: &mut Module, context: &Rc<RefCell<Context>>) {
        let context = context.clone();
        let func = Rc::new(move |call: Option<NativeCallContext>, values: &mut [&mut Dynamic]| {
            let context = &mut *context.borrow_mut();
            context.called_from(call.map_or(rhai::Position::NONE, |call| call.call_position()));
            let result = self.run_boxed(context, values)?;
            if result.is_variant() {
                context.check_memory()?;
            }
            Ok(result)
        });
        let (has_context, is_volatile) = (true, true);
        let is_pure = !matches!(self.role, Role::Setter | Role::IndexSetter);
        for types in self.overloads() {
            // Rhai gives a `Method` its first argument itself, and afterwards assigns that back to wherever it came from.
            let func = match self.params.first() {
                Some(first) if first.changes || !is_pure => {
                    RhaiFunc::Method { func: func.clone(), has_context, is_pure, is_volatile }
                }
                _ => RhaiFunc::Pure { func: func.clone(), has_context, is_pure, is_volatile },
            };
            FuncRegistration::new(self.engine_name()).set_into_module_raw(module, types, func);
        }
    }
}
