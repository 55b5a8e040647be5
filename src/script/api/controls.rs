//! `param`, which makes a control in the overlay.

use crate::geometry::Color;
use crate::script::bind::{Arg, Declaration, Fault, Name, Outcome, declare, number};
use crate::script::{Context, ParamKind, ParamValue};
use rhai::Dynamic;

struct Number(ParamValue);

impl Arg for Number {
    const KIND: &'static str = "a number";

    fn read(value: &Dynamic) -> Outcome<Self> {
        let float =
            number(value).filter(|number| number.is_finite()).ok_or_else(|| Fault::expected(Self::KIND, value))?;
        Ok(Self(if value.is_int() { ParamValue::Integer(float as i64) } else { ParamValue::Float(float) }))
    }
}

struct Setting(ParamKind, ParamValue);

impl Arg for Setting {
    const KIND: &'static str = "true or false, a colour, a list of texts, or a number";

    fn read(value: &Dynamic) -> Outcome<Self> {
        let texts = || {
            value.as_array_ref().ok()?.iter().map(|item| item.clone().into_string().ok()).collect::<Option<Vec<_>>>()
        };
        Ok(if let Ok(truth) = value.as_bool() {
            Self(ParamKind::Toggle, ParamValue::Bool(truth))
        } else if number(value).is_some() {
            Self(ParamKind::Number(None), Number::read(value)?.0)
        } else if let Some(options) = texts().filter(|options| !options.is_empty()) {
            let first = ParamValue::Text(options[0].clone());
            Self(ParamKind::Choice(options), first)
        } else {
            Self(ParamKind::Color, Color::read(value).map_err(|_| Fault::expected(Self::KIND, value))?.to_rgba().into())
        })
    }
}

fn read(cx: &Context, Name(name): Name, setting: (ParamKind, ParamValue)) -> Outcome<Dynamic> {
    cx.program.params.borrow_mut().read(&name, setting, cx.call_site, cx.in_set_up, &cx.choices, &cx.program.sources)
}

pub const DECLARATIONS: &[Declaration] = declare! {
    /// Makes a slider, and gives its value. That is an integer if all three numbers are.
    #[example = r#"fn draw() { circle(400, 300, param("radius", 70, 10, 200)); }"#]
    Function param(cx, name: Name, default: Number, least: Number, most: Number) -> Dynamic {
        let is_whole = [&least, &most].iter().all(|end| matches!(end.0, ParamValue::Integer(_)));
        let [start, least, most] = [&default, &least, &most].map(|given| given.0.number().unwrap_or_default());
        read(cx, name, (ParamKind::Number(Some([least, most])), if is_whole { default.0 } else { ParamValue::Float(start) }))?
    }

    /// Makes a toggle, a colour picker, a choice that starts at its first text, or a number with no ends, and gives its value.
    #[example = r#"fn draw() { background(param("sky", Color("teal"))); }"#]
    Function param(cx, name: Name, default: Setting) -> Dynamic { read(cx, name, (default.0, default.1))? }
};
