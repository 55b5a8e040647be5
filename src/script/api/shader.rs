//! Shader and Buffer.

use super::TextureHandle;
use super::place::Later;
use crate::canvas::{DataBuffer, Setting, Shader};
use crate::geometry::array::Numbers;
use crate::geometry::{Color, Named};
use crate::script::bind::{Arg, Declaration, Fault, Name, Outcome, Whole, declare, exact_arg, read_options};
use crate::script::handle::texture;
use crate::script::shaders::{Recipe, Source};
use crate::script::value::get;
use crate::shader::Value;
use rhai::Dynamic;

exact_arg!(Shader, "a Shader");
exact_arg!(DataBuffer, "a Buffer");

impl Arg for Source {
    const KIND: &'static str = "a shader's text, or the name of its file";

    fn read(value: &Dynamic) -> Outcome<Self> {
        let text = value.as_immutable_string_ref().map_err(|_| Fault::expected(Self::KIND, value))?;
        let looks_like_code = text.is_empty() || text.contains(['\n', '{', ';']) || text.starts_with("#include");
        Ok(match text.strip_prefix("./") {
            None if looks_like_code => Self::Inline(text.clone()),
            name => Self::File(name.unwrap_or(&text).replace('\\', "/").into()),
        })
    }
}

#[derive(strum::EnumString, strum::VariantNames)]
#[strum(serialize_all = "snake_case")]
enum StageKey {
    Vertex,
    Fragment,
}

impl Arg for Recipe {
    const KIND: &'static str =
        "GLSL or WGSL, or the name of a file of it, or one of those for each of `vertex` and `fragment`";

    fn read(value: &Dynamic) -> Outcome<Self> {
        if !value.is_map() {
            return Ok(Self { vertex: None, fragment: Source::read(value)? });
        }
        let mut stages = [None, None];
        read_options(value, |key: StageKey, value| {
            Source::read(value).map(|source| stages[key as usize] = Some(source))
        })?;
        let [vertex, fragment] = stages;
        Ok(Self {
            vertex,
            fragment: fragment.ok_or_else(|| {
                Fault("a shader needs a `fragment`\nGive it one, which sets each pixel's colour.".into())
            })?,
        })
    }
}

/// Lists and maps of anything but numbers are set part by part.
fn set(shader: &Shader, path: &str, value: &Dynamic) -> Outcome<()> {
    let is_compound = |item: &Dynamic| item.is_map() || item.is_string() || item.is_bool() || item.is::<Color>();
    let setting = if let Ok(members) = value.as_map_ref() {
        return members.iter().try_for_each(|(name, member)| set(shader, &format!("{path}.{name}"), member));
    } else if let Some(items) = value.as_array_ref().ok().filter(|items| items.iter().any(is_compound)) {
        match items.iter().map(|item| item.as_bool().ok().map(f64::from)).collect::<Option<Vec<_>>>() {
            Some(truths) => {
                Setting::Value(Value::Numbers(Numbers::Many(crate::geometry::array::NumArray::from_slice(&truths))))
            }
            None => {
                return items
                    .iter()
                    .enumerate()
                    .try_for_each(|(index, item)| set(shader, &format!("{path}[{index}]"), item));
            }
        }
    } else if value.is_string() || value.is::<Color>() {
        Setting::Value(Value::Color(Color::read(value)?))
    } else if let Some(texture) = texture(value) {
        Setting::Picture(texture)
    } else if let Some(buffer) = get(value) {
        Setting::Buffer(buffer)
    } else {
        Setting::Value(Value::Numbers(
            Numbers::read(value).map_err(|fault| fault.within(format_args!("the uniform `{path}`")))?,
        ))
    };
    Ok(shader.set(path, setting)?)
}

pub const DECLARATIONS: &[Declaration] = declare! {
    /// Compiles a shader, for `with`. One that is made from files follows changes to them.
    #[example = r#"with Shader("vec4 shade(Material m) { return vec4(m.uv, 1, 1); }") { circle(99, 99, 80); }"#]
    Function Shader(cx, source: Recipe) -> Shader {
        cx.note_made("Shader", "", None);
        cx.shader(&source)?
    }

    /// Sets a uniform, or a part such as `"lights[0].color"`. A matrix is given in rows, and a colour arrives as 0 to 1.
    #[example = r#"let s = Shader("uniform vec4 ink; void main() { gl_FragColor = ink; }"); s["ink"] = Color("teal");"#]
    IndexSetter index(_, shader: Shader, name: Name, value: Later) { set(&shader, &name.0, &value.0)? }

    /// Reads a uniform.
    #[example = r#"print(Shader("uniform float k = 0.5; void main() { gl_FragColor = vec4(k); }")["k"]);"#]
    IndexGetter index(_, shader: Shader, name: Name) -> Dynamic {
        match shader.get(&name.0)? {
            Some(Setting::Value(Value::Numbers(numbers))) => numbers.into(),
            Some(Setting::Picture(texture)) => Dynamic::from(TextureHandle(texture)),
            Some(Setting::Buffer(buffer)) => Dynamic::from(buffer),
            _ => Dynamic::UNIT,
        }
    }

    /// Makes what a `samplerBuffer` reads with `texelFetch`. Each item is filled out to four numbers with 0, 0, 0, 1.
    #[example = "let offsets = Buffer(random_array([1000, 3]));"]
    Function Buffer(cx, items: Named) -> DataBuffer {
        let buffer = DataBuffer::default();
        buffer.replace(&cx.canvas, &items)?;
        buffer
    }

    /// Replaces all that a Buffer holds.
    #[example = "Buffer(zeros(4)).upload(ones([9, 2]));"]
    Method upload(cx, buffer: DataBuffer, items: Named) { buffer.replace(&cx.canvas, &items)? }

    /// Overwrites part of a Buffer, from item `offset` or 0, and sends only that part.
    #[example = "Buffer(zeros([9, 2])).write([[1, 2]], 4);"]
    Method write(cx, buffer: DataBuffer, items: Named, offset: Option<Whole>) { buffer.write(&mut cx.canvas, offset.unwrap_or_default().0 as usize, &items)? }

    /// How many items a Buffer holds.
    #[example = "print(Buffer(zeros([9, 2])).len());"]
    Method len(_, buffer: DataBuffer) -> i64 { buffer.items() as i64 }
};
