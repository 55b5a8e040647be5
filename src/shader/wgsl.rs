//! A stage from WGSL.

use super::stage::{Interpolation, Port, Stage, deepest_cause, member_name, validate};
use super::{Place, Result, Shape, StageKind, Text};
use naga::{AddressSpace, Binding, BuiltIn, GlobalVariable, Handle, Module, ShaderStage, Span, Type, TypeInner};

/// It goes after the user's code, which keeps its line numbers.
const MATERIAL: &str = include_str!("material.wgsl");

fn place(text: &Text, location: Option<naga::SourceLocation>) -> Place {
    let exact =
        |at: naga::SourceLocation| Place { column: at.line_position as usize, ..text.at(at.line_number as usize, "") };
    location.map_or_else(|| text.at_word("fn"), exact)
}

fn read(text: &Text) -> Result<Module> {
    const CURE: &str = "Look for a slip in the WGSL at this point, or just before it.";
    let is_material = text.code.contains("fn shade") && !text.code.contains("@fragment");
    let code = format!("{}\n{}", text.code, if is_material { MATERIAL } else { "" });
    let module = naga::front::wgsl::parse_str(&code)
        .map_err(|error| place(text, error.location(&code)).error(format!("{}\n{CURE}", error.message())))?;
    let info = validate(&module).map_err(|error| {
        let innermost = error.spans().last().map(|(span, _)| span.location(&code));
        place(text, innermost).error(format!("{}\n{CURE}", deepest_cause(&*error)))
    })?;
    // naga's writer leaves out `@align` and `@size`, so uniforms must be found in what it writes.
    if !code.contains("@align") && !code.contains("@size") {
        return Ok(module);
    }
    let written = naga::back::wgsl::write_string(&module, &info, naga::back::wgsl::WriterFlags::empty()).ok();
    written
        .and_then(|written| naga::front::wgsl::parse_str(&written).ok())
        .ok_or_else(|| text.at_word("@").error("this layout cannot be used here\nRemove `@align` and `@size`."))
}

pub fn parse(text: &Text, kind: StageKind) -> Result<Stage> {
    super::depth::check(&text.code, text)?;
    let mut module = read(text)?;
    let wanted = if kind == StageKind::Vertex { ShaderStage::Vertex } else { ShaderStage::Fragment };
    let entry = std::mem::take(&mut module.entry_points).into_iter().find(|entry| entry.stage == wanted);
    let Some(naga::EntryPoint { mut function, .. }) = entry else {
        return Err(text
            .at_word("fn")
            .error(format!("this shader has no {kind} stage\nWrite `@{kind}` before one of its functions.")));
    };
    let mut ports = Vec::new();
    let mut hold = |name: Option<&str>, ty, binding: Option<Binding>, is_input| {
        let variable = GlobalVariable {
            name: None,
            space: AddressSpace::Private,
            binding: None,
            ty,
            init: None,
            memory_decorations: Default::default(),
        };
        let global = module.global_variables.append(variable, Span::UNDEFINED);
        let whole = Port::whole(global, name.unwrap_or_default(), is_input, Interpolation::Smooth);
        add_ports(&module, whole, ty, binding.as_ref(), &mut ports);
        global
    };
    let arguments = function
        .arguments
        .iter_mut()
        .map(|argument| hold(argument.name.as_deref(), argument.ty, argument.binding.take(), true))
        .collect();
    let result = function.result.as_mut().map(|result| hold(None, result.ty, result.binding.take(), false));
    let main = module.functions.append(function, Span::UNDEFINED);
    let (text, defaults) = (text.clone(), Vec::new());
    Ok(Stage { kind, text, module, main, arguments, result, ports, defaults, is_shadertoy: false, sizes_points: false })
}

fn add_ports(module: &Module, mut port: Port, ty: Handle<Type>, binding: Option<&Binding>, ports: &mut Vec<Port>) {
    match (binding, &module.types[ty].inner) {
        (None, TypeInner::Struct { members, .. }) => {
            for (index, member) in members.iter().enumerate() {
                let (name, path) =
                    (member.name.clone().unwrap_or_default(), format!("{}.{}", port.path, member_name(index)));
                add_ports(module, Port { name, path, ..port.clone() }, member.ty, member.binding.as_ref(), ports);
            }
            return;
        }
        (Some(Binding::Location { location, interpolation, .. }), _) => {
            port.key = format!("location {location}");
            port.interpolation = match interpolation {
                Some(naga::Interpolation::Flat) => Interpolation::Flat,
                Some(naga::Interpolation::Linear) => Interpolation::Linear,
                _ => Interpolation::Smooth,
            };
        }
        (Some(Binding::BuiltIn(BuiltIn::Position { .. })), _) => {
            port.name = if port.is_input { "gl_FragCoordFromTop" } else { "gl_Position" }.into();
        }
        // naga's names for the others are GLSL's.
        (Some(Binding::BuiltIn(builtin)), _) => port.name = format!("gl_{builtin:?}"),
        (None, _) => return,
    }
    if let Some(shape) = Shape::of(module, ty) {
        port.split(&shape, ports);
    }
}
