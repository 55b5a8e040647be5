//! Turns glslang's SPIR-V into a library that naga reads rightly.

use crate::shader::stage::Interpolation;
use foldhash::{HashMap, HashSet};
use spirv::{Decoration, Op, StorageClass};

const HEADER_WORDS: usize = 5;

/// What a variable was before it was made private.
#[derive(Clone, Copy)]
pub struct Interface {
    pub is_input: bool,
    pub interpolation: Interpolation,
    /// Whether it is a block, whose own name the other stage need not share.
    pub is_block: bool,
}

/// Returns the new words, and an entry for each global variable in order.
pub fn patch(words: &[u32]) -> Option<(Vec<u32>, Vec<Option<Interface>>)> {
    let words = spirv_webgpu_transform::combimgsampsplitter(words, &mut Default::default()).ok()?;
    let (header, mut rest) = words.split_at_checked(HEADER_WORDS)?;
    let (mut globals, mut functions, mut interfaces) = (header.to_vec(), Vec::new(), Vec::new());
    let (mut decorated, mut pointees, mut floats) = (HashSet::default(), HashMap::default(), HashSet::default());
    let is_interface =
        |class| matches!(StorageClass::from_u32(class), Some(StorageClass::Input | StorageClass::Output));
    while let Some(first) = rest.first() {
        let (instruction, after) = rest.split_at_checked((first >> 16).max(1) as usize)?;
        rest = after;
        let (mut op, mut operands) = (Op::from_u32(first & 0xffff)?, instruction[1..].to_vec());
        match (op, operands.as_mut_slice()) {
            (Op::EntryPoint | Op::ExecutionMode | Op::MemberDecorate, _) => continue,
            (Op::Decorate, &mut [id, decoration, ..]) => {
                let decoration = Decoration::from_u32(decoration)?;
                decorated.insert((id, decoration));
                // Without its offsets and strides a block is laid out as WGSL would, on every backend.
                if !matches!(
                    decoration,
                    Decoration::Binding | Decoration::DescriptorSet | Decoration::Block | Decoration::BufferBlock
                ) {
                    continue;
                }
            }
            (Op::TypePointer, [id, class, pointee]) if is_interface(*class) => {
                pointees.insert(*id, *pointee);
                *class = StorageClass::Private as u32;
            }
            (Op::Variable, [pointer, id, class, ..]) if functions.is_empty() => {
                let has = |id: u32, decoration| decorated.contains(&(id, decoration));
                interfaces.push(pointees.get(pointer).map(|pointee| Interface {
                    is_input: *class == StorageClass::Input as u32,
                    interpolation: match (has(*id, Decoration::Flat), has(*id, Decoration::NoPerspective)) {
                        (true, _) => Interpolation::Flat,
                        (_, true) => Interpolation::Linear,
                        _ => Interpolation::Smooth,
                    },
                    is_block: has(*pointee, Decoration::Block),
                }));
                if is_interface(*class) {
                    *class = StorageClass::Private as u32;
                }
            }
            (Op::TypeFloat, [id, ..]) => _ = floats.insert(*id),
            // `1.0 / 0.0` is a common way to write "far away", and WGSL has no constant for it.
            (Op::Constant, [ty, _, bits]) if floats.contains(ty) => {
                let number = f32::from_bits(*bits);
                *bits = if number.is_nan() { 0 } else { number.clamp(f32::MIN, f32::MAX).to_bits() };
            }
            (Op::Undef, _) => op = Op::ConstantNull,
            // naga would work an integer `%` out in floats.
            (Op::SMod, _) => op = Op::SRem,
            _ => {}
        }
        let in_function = (op == Op::Function || !functions.is_empty()) && op != Op::ConstantNull;
        let out = if in_function { &mut functions } else { &mut globals };
        out.push(first & !0xffff | op as u32);
        out.extend(operands);
    }
    Some(([globals, functions].concat(), interfaces))
}
