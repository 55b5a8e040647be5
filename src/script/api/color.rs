use crate::geometry::Color;
use crate::geometry::array::{NumArray, Numbers};
use crate::script::bind::{Arg, Colors, Declaration, Given, Lane, Mut, Outcome, declare};
use rhai::Dynamic;
use std::any::TypeId;

/// A Color itself, rather than anything that can be read as one.
struct Held(Color);

impl Arg for Held {
    const KIND: &'static str = "a Color";
    const TYPES: &'static [TypeId] = &[TypeId::of::<Color>()];
    const LANE: Lane = Lane::Color;

    fn read(value: &Dynamic) -> Outcome<Self> {
        Color::read(value).map(Self)
    }

    #[inline(always)]
    fn unboxed(given: &Given) -> Option<Self> {
        given.exactly().map(Self)
    }
}

pub const DECLARATIONS: &[Declaration] = declare! {
    /// Makes a colour from `(grey)`, `(grey, a)`, `(r, g, b)` or `(r, g, b, a)`, all 0 to 255; from a CSS name or
    /// hex; from a list of those numbers; or from `(colour, a)`. Whatever takes a colour takes these forms too.
    #[example = r##"let orange = Color("#f80");"##]
    Function Color(_, color: Color) -> Color { color }

    /// Makes a colour from hue, saturation and brightness, all 0 to 255. The hue wraps round. Arrays give an
    /// array with a last axis of 4.
    #[example = "background(hsb(150, 200, 255));"]
    Function hsb(_, hue: Numbers, saturation: Numbers, brightness: Numbers, alpha: Option<Numbers>) -> Colors {
        match [hue, saturation, brightness, alpha.unwrap_or(Numbers::One(255.0))] {
            [Numbers::One(h), Numbers::One(s), Numbers::One(b), Numbers::One(a)] => Colors::One(Color::from_hsb(h, s, b, a)),
            parts => {
                let mut colors = NumArray::stack(&parts, -1)?;
                for color @ &mut [h, s, b, a] in colors.values_mut().as_chunks_mut().0 {
                    *color = Color::from_hsb(h, s, b, a).0.to_array();
                }
                Colors::Many(colors)
            }
        }
    }

    /// The colour a share `t` of the way between two others.
    #[example = r#"fill(lerp(Color("red"), Color("blue"), 0.25));"#]
    Function lerp(_, from: Held, to: Held, t: f64) -> Color { Color(from.0.0.lerp(to.0.0, t)) }

    /// Whether all four channels are equal.
    #[example = "print(Color(255) == Color(255, 255, 255));"]
    Operator "=="(_, color: Held, other: Held) -> bool { color.0 == other.0 }

    /// Whether any channel differs.
    #[example = "print(Color(255) != Color(0));"]
    Operator "!="(_, color: Held, other: Held) -> bool { color.0 != other.0 }
};

macro_rules! channel {
    ($name:ident, $field:ident) => {
        declare! {
            /// One channel, from 0 to 255.
            #[example = concat!(r#"print(Color("teal")."#, stringify!($name), ");")]
            Getter $name(_, color: Held) -> f64 { color.0.0.$field }

            /// Changes one channel.
            #[example = concat!(r#"let c = Color("teal"); c."#, stringify!($name), " = 100;")]
            Setter $name(_, color: Mut<Color>, level: f64) { color.0.$field = level }
        }
    };
}

pub const CHANNELS: [&[Declaration]; 4] = [channel!(r, x), channel!(g, y), channel!(b, z), channel!(a, w)];
