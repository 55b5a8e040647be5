//! Writes the WGSL that feeds each stage and takes its results.
//!
//! It calls on `common.wgsl`, `scene.wgsl` and `user.wgsl`, which the GPU side puts before it.

use super::names::standard_array;
use super::stage::{Interpolation, Port, Stage, deepest_cause};
use super::{Cost, Input, Program, Resources, Result, Scalar};
use crate::digest::digest;
use crate::geometry::Attribute;
use crate::suggest::did_you_mean;

fn scalar_type(scalar: Scalar) -> &'static str {
    match scalar {
        Scalar::Float => "f32",
        Scalar::Int => "i32",
        Scalar::Uint => "u32",
        Scalar::Bool => "bool",
    }
}

impl Port {
    fn is_builtin(&self) -> bool {
        self.name.starts_with("gl_")
    }

    fn components(&self) -> impl Iterator<Item = String> {
        (0..self.size).map(|index| if self.size == 1 { self.path.clone() } else { format!("{}[{index}]", self.path) })
    }

    /// Sets it to the first parts of a vector, converted.
    fn assign(&self, vector: &str) -> String {
        let convert = scalar_type(self.scalar);
        let part = |(index, component)| format!("{component} = {convert}(({vector})[{index}]);\n");
        self.components().enumerate().map(part).collect()
    }

    /// As a `vec4f`, filled out as GL fills out a colour.
    fn widened(&self) -> String {
        let given = self.components().map(|component| format!("f32({component})"));
        let parts: Vec<_> =
            given.chain(["0.0", "0.0", "0.0", "1.0"].into_iter().skip(self.size).map(String::from)).collect();
        format!("vec4f({})", parts.join(", "))
    }
}

impl Stage {
    fn inputs(&self) -> impl Iterator<Item = &Port> {
        self.ports.iter().filter(|port| port.is_input && !port.is_builtin())
    }

    fn outputs(&self) -> impl Iterator<Item = &Port> {
        self.ports.iter().filter(|port| !port.is_input && !port.is_builtin())
    }

    fn builtin(&self, name: &str) -> Option<&Port> {
        self.ports.iter().find(|port| port.name == name)
    }

    /// Sets each built-in input that the stage reads from the vector listed for it.
    fn feed_builtins(&self, vectors: &[(&str, &str)]) -> String {
        vectors.iter().filter_map(|(name, vector)| Some(self.builtin(name)?.assign(vector))).collect()
    }

    fn blame(&self, port: &Port, message: String) -> super::ShaderError {
        self.text.at_word(port.name.split(['.', '[']).next().unwrap_or_default()).error(message)
    }
}

pub fn link(mut vertex: Option<Stage>, mut fragment: Stage) -> Result<Program> {
    let mut resources = Resources::default();
    let written = vertex.as_mut().map(|stage| stage.write(&mut resources)).transpose()?;
    let (mut fragment_code, call) = fragment.write(&mut resources)?;
    for (name, numbers) in vertex.iter().chain([&fragment]).flat_map(|stage| &stage.defaults) {
        resources.set_default(name, numbers);
    }
    let reads_frag_coord = fragment.builtin("gl_FragCoord").is_some();
    let (mut inputs, mut vertex_code) = (Vec::new(), None);
    let bottom_up;
    if let Some((vertex, (code, vertex_call))) = vertex.as_ref().zip(written) {
        inputs = vertex.inputs().map(|port| input(vertex, port)).collect::<Result<_>>()?;
        bottom_up = reads_frag_coord && !inputs.iter().any(|input| input.standard == Some(Attribute::TexCoords));
        let varyings = Varyings::between(vertex, &fragment)?;
        vertex_code = Some(code + vertex_entry(vertex, &vertex_call, &varyings)?.as_str());
        fragment_code += &format!(
            "{}@fragment fn fragment(in: Varyings, @builtin(front_facing) front: bool) -> @location(0) vec4f {{\n\
             let pixel = in.position; let point = in.point;\n{}{}return finish_raw(color);\n}}\n",
            varyings.declaration,
            varyings.unpack,
            run_fragment(&fragment, &call)?
        );
    } else {
        bottom_up = reads_frag_coord && !fragment.inputs().any(|port| port.name == "kiln_color");
        let feed: String =
            fragment.inputs().map(|port| feed_from_shape(&fragment, port, bottom_up)).collect::<Result<_>>()?;
        fragment_code += &format!(
            "fn recolor(in: Pixel) -> vec4f {{\nlet pixel = in.position; let point = in.uv; let front = true;\n{feed}{}return color;\n}}\n",
            run_fragment(&fragment, &call)?
        );
    }
    let vertex_cost =
        vertex.as_ref().zip(vertex_code.as_ref()).map(|(stage, code)| read_back(stage, code)).transpose()?;
    let fragment_cost = read_back(&fragment, &fragment_code)?;
    let (vertex_code, fragment_code) =
        (vertex_code.as_deref().map(with_bounded_loops), with_bounded_loops(&fragment_code));
    Ok(Program {
        id: digest((&vertex_code, &fragment_code)),
        vertex: vertex_code,
        fragment: fragment_code,
        vertex_cost: vertex_cost.unwrap_or_default(),
        fragment_cost,
        inputs,
        resources,
        bottom_up,
        sizes_points: vertex.is_some_and(|stage| stage.sizes_points),
        is_shadertoy: fragment.is_shadertoy,
        place: fragment.text.at_word("main"),
        refusal: Default::default(),
    })
}

/// A GPU cannot be interrupted, so a loop that never ends would take the whole desktop with it.
fn with_bounded_loops(code: &str) -> String {
    // naga writes every loop in this one form.
    code.replace(" loop {\n", " loop { if has_looped_too_long() { break; }\n")
}

/// WGSL works out constants more strictly than GLSL does, so the user's part is parsed once more.
fn read_back(stage: &Stage, code: &str) -> Result<Cost> {
    let end = ["struct Varyings", "fn recolor"].iter().find_map(|start| code.find(start)).unwrap_or(code.len());
    let module = naga::front::wgsl::parse_str(&code[..end]).map_err(|error| stage.unsupported(error.message()))?;
    super::stage::validate(&module)
        .map(|_| Cost::of(&module))
        .map_err(|error| stage.unsupported(deepest_cause(&*error)))
}

fn input(vertex: &Stage, port: &Port) -> Result<Input> {
    if port.name.contains(['[', '.']) {
        let message = "an input must be one to four floats or integers\nPass a matrix or an array as several vectors, each with a name.";
        return Err(vertex.blame(port, message.into()));
    }
    let standard = standard_array(&port.name).filter(|_| port.scalar == Scalar::Float);
    Ok(Input { name: port.name.clone(), scalar: port.scalar, standard })
}

/// What the fragment stage reads from the vertex stage, four numbers to a location.
#[derive(Default)]
struct Varyings {
    declaration: String,
    pack: String,
    unpack: String,
}

impl Varyings {
    fn between(vertex: &Stage, fragment: &Stage) -> Result<Self> {
        let mut numbers = Vec::new();
        for port in fragment.inputs() {
            let name = &port.name;
            let Some(source) = vertex.outputs().find(|source| source.key == port.key) else {
                let guess = did_you_mean(name, vertex.outputs().map(|source| source.name.as_str()));
                let cure = guess.as_deref().unwrap_or("Declare it there as an output, with the same name.");
                return Err(fragment.blame(port, format!("the vertex shader has no output for `{name}`\n{cure}")));
            };
            if (source.scalar, source.size) != (port.scalar, port.size) {
                return Err(fragment.blame(
                    port,
                    format!("`{name}` has another type in the vertex shader\nDeclare it alike in both."),
                ));
            }
            let is_flat = port.scalar != Scalar::Float || source.interpolation == Interpolation::Flat;
            let interpolation = if is_flat { Interpolation::Flat } else { port.interpolation };
            numbers.extend(
                source.components().zip(port.components()).map(|(from, to)| (interpolation, port.scalar, from, to)),
            );
        }
        let mut varyings = Self::default();
        let mut location = 0;
        let kinds = [
            (Interpolation::Smooth, "perspective", "f32"),
            (Interpolation::Linear, "linear", "f32"),
            (Interpolation::Flat, "flat, either", "u32"),
        ];
        for (interpolation, written, carrier) in kinds {
            let alike: Vec<_> = numbers.iter().filter(|number| number.0 == interpolation).collect();
            for four in alike.chunks(4) {
                location += 1;
                varyings.declaration +=
                    &format!("@location({location}) @interpolate({written}) v{location}: vec4<{carrier}>,\n");
                for (index, (_, scalar, from, to)) in four.iter().enumerate() {
                    varyings.pack += &format!("out.v{location}[{index}] = bitcast<{carrier}>({from});\n");
                    varyings.unpack += &format!("{to} = bitcast<{}>(in.v{location}[{index}]);\n", scalar_type(*scalar));
                }
            }
        }
        varyings.declaration = format!(
            "struct Varyings {{\n@builtin(position) position: vec4f,\n@location(0) point: vec2f,\n{}}}\n",
            varyings.declaration
        );
        Ok(varyings)
    }
}

fn vertex_entry(vertex: &Stage, call: &str, varyings: &Varyings) -> Result<String> {
    let (mut parameters, mut feed) = (String::new(), String::new());
    for (location, port) in vertex.inputs().enumerate() {
        // A buffer with fewer numbers is filled out with 0, 0, 0, 1, as in GL.
        parameters += &format!("@location({location}) a{location}: vec4<{}>, ", scalar_type(port.scalar));
        feed += &port.assign(&match input(vertex, port)?.standard {
            Some(Attribute::Colors) => format!("given_color(a{location}) * scene.tint"),
            Some(Attribute::TexCoords) => format!("given_tex_coord(a{location})"),
            _ => format!("a{location}"),
        });
    }
    feed += &vertex.feed_builtins(&[("gl_VertexIndex", "ids.xx"), ("gl_InstanceIndex", "ids.yy")]);
    let Some(position) = vertex.builtin("gl_Position") else {
        return Err(vertex
            .text
            .at_word("main")
            .error("this vertex shader does not say where the vertex goes\nSet `gl_Position`."));
    };
    let size = vertex.builtin("gl_PointSize").map_or("1.0", |port| &port.path);
    Ok(format!(
        "{}@vertex fn vertex({parameters}@builtin(vertex_index) index: u32, @builtin(instance_index) instance: u32) -> Varyings {{\n\
         let ids = vertex_and_instance(index, instance);\n{feed}{call}\n\
         var out: Varyings;\nout.point = corner_of_point(index);\nout.position = place_raw({}, out.point, {size});\n{}return out;\n}}\n",
        varyings.declaration, position.path, varyings.pack
    ))
}

/// Needs `pixel`, `point` and `front`, and leaves `color`.
fn run_fragment(fragment: &Stage, call: &str) -> Result<String> {
    let feed = fragment.feed_builtins(&[
        ("gl_FragCoord", "from_bottom(pixel)"),
        ("gl_FragCoordFromTop", "from_top(pixel)"),
        ("gl_PointCoord", "point"),
        ("gl_FrontFacing", "vec2(front)"),
    ]);
    if let Some(depth) = fragment.builtin("gl_FragDepth") {
        return Err(
            fragment.blame(depth, "a shader cannot set the depth of a pixel here\nRemove the lines that do.".into())
        );
    }
    let Some(output) = fragment.outputs().next() else {
        return Err(fragment
            .text
            .at_word("main")
            .error("this shader gives no colour\nDeclare `out vec4 result;`, and set it in `main`."));
    };
    let color = if fragment.is_shadertoy { format!("opaque({})", output.widened()) } else { output.widened() };
    Ok(format!("turns = 0u;\n{feed}{call}\nlet color = unless_endless({color});\n"))
}

/// With no vertex stage, an input gets what the built-in shader knows of the pixel.
fn feed_from_shape(fragment: &Stage, port: &Port, bottom_up: bool) -> Result<String> {
    Ok(port.assign(match standard_array(&port.name) {
        _ if port.name == "kiln_color" => "in.color",
        Some(Attribute::Colors) => "in.tint",
        Some(Attribute::TexCoords) if bottom_up => "vec4f(in.uv.x, 1.0 - in.uv.y, 0.0, 1.0)",
        Some(Attribute::TexCoords) => "vec4f(in.uv, 0.0, 1.0)",
        Some(Attribute::Vertices) => "vec4f(in.position.xy / screen.scale, 0.0, 1.0)",
        Some(Attribute::Normals) => "vec4f(in.normal, 0.0)",
        _ => {
            let cure = "Without one, the inputs are `position`, `color`, `normal` and `texcoord`.";
            return Err(fragment.blame(port, format!("`{}` needs a vertex shader to come from\n{cure}", port.name)));
        }
    }))
}
