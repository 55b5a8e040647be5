//! The types that a declaration's parameters can have.

use super::{Fault, Given, Lane, Outcome};
use crate::canvas::{Align, Anchor, Blend, Filter, Wrap};
use crate::geometry::array::NumArray;
use crate::geometry::{Color, Mode, Shading};
use crate::script::value::get;
use crate::script::{Key, NamedKey};
use glam::{DVec2, DVec3};
use rhai::Dynamic;
use std::any::TypeId;
use std::str::FromStr;
use strum::VariantNames;

/// A call's arguments, or the items of a list that stands for them.
pub trait Values {
    fn read<T: Arg>(&self) -> Outcome<T>;
}

impl Values for Dynamic {
    #[inline]
    fn read<T: Arg>(&self) -> Outcome<T> {
        T::read(self)
    }
}

pub trait Arg: Sized {
    /// Finishes the phrase "expected ...".
    const KIND: &'static str;
    /// The fewest and the most arguments that it takes up. Only a last parameter may vary.
    const COUNT: (usize, usize) = (1, 1);
    /// The script types that select this overload. `Dynamic` takes any, and `read` judges it.
    const TYPES: &'static [TypeId] = &[TypeId::of::<Dynamic>()];
    /// How machine code can pass it: to `copied` for a content, and otherwise to `unboxed`.
    const LANE: Lane = Lane::None;

    fn read(value: &Dynamic) -> Outcome<Self>;

    /// # Safety
    /// `content` must be the address of a value of one of `TYPES`.
    #[inline(always)]
    unsafe fn copied(_content: *const ()) -> Option<Self> {
        None
    }

    /// A short cut, which must agree with `read`.
    #[inline(always)]
    fn unboxed(_: &Given) -> Option<Self> {
        None
    }

    #[inline(always)]
    fn read_all(values: &[impl Values]) -> Outcome<Self> {
        values[0].read()
    }
}

/// Implements [`Arg`] for a type that scripts hold as it is.
macro_rules! exact_arg {
    ($type:ty, $kind:literal) => {
        $crate::script::bind::exact_arg!($type, $kind, Content);
    };
    ($type:ty, $kind:literal, $lane:ident) => {
        impl $crate::script::bind::Arg for $type {
            const KIND: &'static str = $kind;
            const TYPES: &'static [std::any::TypeId] = &[std::any::TypeId::of::<Self>()];
            const LANE: $crate::script::bind::Lane = $crate::script::bind::Lane::$lane;

            #[inline(always)]
            unsafe fn copied(content: *const ()) -> Option<Self> {
                // SAFETY: this is the only one of its types.
                Some(unsafe { &*content.cast::<Self>() }.clone())
            }

            fn read(value: &rhai::Dynamic) -> $crate::script::bind::Outcome<Self> {
                $crate::script::value::get(value).ok_or_else(|| $crate::script::bind::Fault::expected($kind, value))
            }

            #[inline(always)]
            fn unboxed(given: &$crate::script::bind::Given) -> Option<Self> {
                given.exactly()
            }
        }
    };
}
pub(crate) use exact_arg;

exact_arg!(DVec2, "a vec2", Vec2);
exact_arg!(DVec3, "a vec3", Vec3);
exact_arg!(i64, "an integer", Int);

#[inline]
pub fn number(value: &Dynamic) -> Option<f64> {
    // Rhai's conversions look up the name of any other type, for their error.
    if value.is_float() {
        value.as_float().ok()
    } else {
        value.is_int().then(|| value.as_int().ok())?.map(|whole| whole as f64)
    }
}

impl Arg for f64 {
    const KIND: &'static str = "a number";
    const LANE: Lane = Lane::Float;

    #[inline]
    fn read(value: &Dynamic) -> Outcome<Self> {
        number(value).ok_or_else(|| Fault::expected(Self::KIND, value))
    }

    #[inline(always)]
    fn unboxed(given: &Given) -> Option<Self> {
        given.number()
    }
}

impl Arg for bool {
    const KIND: &'static str = "true or false";

    fn read(value: &Dynamic) -> Outcome<Self> {
        value.as_bool().map_err(|_| Fault::expected(Self::KIND, value))
    }
}

pub struct Name(pub rhai::ImmutableString);

impl Arg for Name {
    const KIND: &'static str = "a name, in quotes";

    fn read(value: &Dynamic) -> Outcome<Self> {
        value.as_immutable_string_ref().map(|name| Self(name.clone())).map_err(|_| Fault::expected(Self::KIND, value))
    }
}

/// A count, an offset or an index: `3` and `3.0` will do, but not `3.5` or `-1`.
#[derive(Clone, Copy, Default)]
pub struct Whole(pub u32);

impl Arg for Whole {
    const KIND: &'static str = "a whole number, 0 or more";
    const LANE: Lane = Lane::Int;

    fn read(value: &Dynamic) -> Outcome<Self> {
        match number(value) {
            Some(n) if f64::from(n as u32) == n => Ok(Self(n as u32)),
            Some(n) if n > 0.0 && n.fract() > 0.0 => {
                Err(Fault(format!("{}\nRound it with `floor(...)`.", Fault::expected(Self::KIND, value).0)))
            }
            _ => Err(Fault::expected(Self::KIND, value)),
        }
    }

    #[inline(always)]
    fn unboxed(given: &Given) -> Option<Self> {
        u32::try_from(given.exactly::<i64>()?).ok().map(Self)
    }
}

impl<T: Arg> Arg for Option<T> {
    const KIND: &'static str = T::KIND;
    const COUNT: (usize, usize) = (0, T::COUNT.1);
    const LANE: Lane = if matches!(T::LANE, Lane::Content) { Lane::None } else { T::LANE };

    #[inline(always)]
    fn unboxed(given: &Given) -> Option<Self> {
        T::unboxed(given).map(Some)
    }

    fn read(value: &Dynamic) -> Outcome<Self> {
        T::read(value).map(Some)
    }

    #[inline(always)]
    fn read_all(values: &[impl Values]) -> Outcome<Self> {
        if values.is_empty() { Ok(None) } else { T::read_all(values).map(Some) }
    }
}

/// Reads one of an enum's names.
pub fn choice<T: FromStr + VariantNames>(what: &str, value: &Dynamic) -> Outcome<T> {
    let Ok(name) = value.as_immutable_string_ref() else {
        let Fault(wrong) = Fault::expected(&format!("the name of a {what}"), value);
        return Err(Fault(format!("{wrong}\nThe choices are {}.", T::VARIANTS.join(", "))));
    };
    name.parse().map_err(|_| Fault::unknown(what, &name, T::VARIANTS))
}

macro_rules! choice_args {
    ($($type:ty => $what:literal,)*) => {$(
        impl Arg for $type {
            const KIND: &'static str = concat!("the name of a ", $what);

            fn read(value: &Dynamic) -> Outcome<Self> {
                choice($what, value)
            }
        }
    )*};
}

choice_args! {
    Mode => "mode",
    Blend => "blend mode",
    Wrap => "wrap mode",
    Filter => "filter",
    Align => "horizontal alignment",
    Anchor => "vertical alignment",
    Shading => "shading",
}

impl Arg for Key {
    const KIND: &'static str = "a character or the name of a key";

    fn read(value: &Dynamic) -> Outcome<Self> {
        let spelled = || value.as_immutable_string_ref().ok()?.parse().ok();
        match value.as_char().ok().or_else(spelled) {
            Some(character) => Ok(Self::Character(character)),
            None => choice::<NamedKey>("key", value).map(Self::Named),
        }
    }
}

impl Arg for Color {
    const KIND: &'static str = "a colour";
    const COUNT: (usize, usize) = (1, 4);
    const LANE: Lane = Lane::Color;

    fn read(value: &Dynamic) -> Outcome<Self> {
        if let Some(grey) = number(value) {
            Ok(Self::new(grey, grey, grey, 255.0))
        } else if let Some(color) = get(value) {
            Ok(color)
        } else if let Some(row) = value.read_lock::<NumArray>().filter(|row| matches!(row.shape(), [1..=4])) {
            Self::read_all(&row.values().iter().map(|level| Dynamic::from_float(*level)).collect::<Vec<_>>())
        } else if let Ok(text) = value.as_immutable_string_ref() {
            let unknown = || {
                let guess = crate::suggest::did_you_mean(&text, Self::names().map(|name| name as &str))
                    .map(|guess| guess + " ")
                    .unwrap_or_default();
                Fault(format!(
                    "{:?} is not a colour\n{guess}Use a CSS name such as \"teal\", or hex such as \"#f80\".",
                    text.as_str()
                ))
            };
            Self::parse(&text).ok_or_else(unknown)
        } else {
            match value.as_array_ref() {
                Ok(parts) if (1..=4).contains(&parts.len()) && !parts[0].is_array() => Self::read_all(&parts),
                _ => Err(Fault::expected(Self::KIND, value)),
            }
        }
    }

    #[inline(always)]
    fn unboxed(given: &Given) -> Option<Self> {
        given.exactly().or_else(|| given.number().map(|grey| Self::new(grey, grey, grey, 255.0)))
    }

    #[inline(always)]
    fn read_all(values: &[impl Values]) -> Outcome<Self> {
        match values {
            [r, g, b] => Ok(Self::new(r.read()?, g.read()?, b.read()?, 255.0)),
            [r, g, b, a] => Ok(Self::new(r.read()?, g.read()?, b.read()?, a.read()?)),
            [color, alpha] => Ok(Self(color.read::<Self>()?.0.with_w(alpha.read()?))),
            _ => values[0].read(),
        }
    }
}
