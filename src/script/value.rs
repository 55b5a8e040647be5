//! Looking inside script values: what they hold, and whether two are alike.

use super::Clock;
use super::bind::Steps;
use super::handle::{drawable, texture};
use super::input::Mouse;
use crate::canvas::{Camera, DataBuffer, FontId, Shader};
use crate::digest::Digest;
use crate::geometry::array::NumArray;
use crate::geometry::{Attribute, Color, Matrix};
use foldhash::HashMap;
use glam::{DVec2, DVec3};
use rhai::{Dynamic, FnPtr};
use std::hash::{Hash, Hasher};
use std::ops::{Range, RangeInclusive};
use strum::VariantArray;

pub fn get<T: Clone + 'static>(value: &Dynamic) -> Option<T> {
    value.read_lock::<T>().map(|found| found.clone())
}

/// A copy of a list or map shares any item that is on loan to a method. This gives it one of its own.
pub fn apart(mut copy: Dynamic) -> Dynamic {
    fn part(value: &mut Dynamic) {
        if value.is_shared() {
            *value = value.take().flatten();
        }
        if value.is_array() {
            value.as_array_mut().iter_mut().for_each(|list| list.iter_mut().for_each(part));
        } else if value.is_map() {
            value.as_map_mut().iter_mut().for_each(|map| map.values_mut().for_each(part));
        }
    }
    part(&mut copy);
    copy
}

/// Calls `visitor` on a value and then on all within it, closures' captured variables included.
/// A shared value is visited as the cell and then as its content.
pub fn visit(value: &mut Dynamic, visitor: &mut impl FnMut(&mut Dynamic)) {
    if value.is_shared() {
        // A cell that is already locked is one that this walk is inside: the value holds itself.
        if value.write_lock::<Dynamic>().is_some() {
            visitor(value);
        }
        if let Some(mut content) = value.write_lock::<Dynamic>() {
            // Closures can hold closures to any depth.
            stacker::maybe_grow(1 << 20, 32 << 20, || visit(&mut content, visitor));
        }
        return;
    }
    visitor(value);
    if let Ok(mut list) = value.as_array_mut() {
        return list.iter_mut().for_each(|item| visit(item, visitor));
    }
    if let Ok(mut map) = value.as_map_mut() {
        return map.values_mut().for_each(|item| visit(item, visitor));
    }
    if let Some(mut closure) = value.write_lock::<FnPtr>() {
        closure.iter_curry_mut().for_each(|item| visit(item, visitor));
    }
}

/// In bytes, within a factor of two or so.
pub fn rough_size(value: &mut Dynamic) -> usize {
    /// A map's smallest node has room for eleven keys and values.
    const MAP_NODE: usize = 500;
    let mut size = 0;
    visit(value, &mut |part| {
        size += size_of::<Dynamic>();
        if part.is_shared() {
            return;
        }
        size += if let Ok(map) = part.as_map_ref() {
            MAP_NODE + map.len() * 40
        } else if let Ok(text) = part.as_immutable_string_ref() {
            text.len()
        } else if let Ok(blob) = part.as_blob_ref() {
            blob.len()
        } else if let Some(array) = part.read_lock::<NumArray>() {
            size_of_val(array.values())
        } else if let Some(mesh) = drawable(part) {
            Attribute::VARIANTS.iter().map(|attribute| size_of_val(mesh.mesh().words(*attribute))).sum()
        } else if let Some(image) = texture(part).filter(|picture| picture.fbo_surface().is_none()) {
            image.size().as_usizevec2().element_product() * 4
        } else if part.is_int() || part.is_float() {
            0
        } else {
            32
        };
    });
    size
}

/// Equal for values with the same content; `None` if it holds something that cannot be compared.
///
/// A closure's name stands for it whatever its code, and every timestamp is like every other.
/// `drawn` has a digest of what each Fbo holds.
pub fn content_digest(value: &mut Dynamic, drawn: &HashMap<u64, u64>) -> Option<u64> {
    let mut hasher = Digest::new();
    let mut comparable = true;
    visit(value, &mut |part| comparable &= part.is_shared() || hash_surface(part, drawn, &mut hasher));
    comparable.then(|| hasher.finish())
}

fn hash_surface(value: &Dynamic, drawn: &HashMap<u64, u64>, hasher: &mut Digest) -> bool {
    let mut floats = |tag: u8, floats: &[f64]| (tag, bytemuck::cast_slice::<f64, u8>(floats)).hash(hasher);
    if let Ok(float) = value.as_float() {
        floats(b'f', &[float]);
    } else if let Ok(list) = value.as_array_ref() {
        (b'[', list.len()).hash(hasher);
    } else if let Ok(map) = value.as_map_ref() {
        (b'{', map.len()).hash(hasher);
        map.keys().for_each(|key| key.hash(hasher));
    } else if let Some(closure) = value.read_lock::<FnPtr>() {
        (b'|', closure.fn_name(), closure.curry().len()).hash(hasher);
    } else if value.is_timestamp() {
        b't'.hash(hasher);
    } else if !value.is_variant() || value.is::<Range<i64>>() || value.is::<RangeInclusive<i64>>() {
        value.hash(hasher);
    } else if let Some(array) = value.read_lock::<NumArray>() {
        floats(b'a', array.values());
        (array.shape(), array.is_mask).hash(hasher);
    } else if let Some(steps) = get::<Steps>(value) {
        steps.hash(hasher);
    } else if let Some(color) = get::<Color>(value) {
        floats(b'c', &color.0.to_array());
    } else if let Some(vector) = get::<DVec2>(value) {
        floats(b'v', &vector.to_array());
    } else if let Some(vector) = get::<DVec3>(value) {
        floats(b'v', &vector.to_array());
    } else if let Some(clock) = get::<Clock>(value) {
        floats(b'k', &[clock.time]);
    } else if let Some(mouse) = get::<Mouse>(value) {
        floats(b'p', &mouse.position.to_array());
    } else if let Some(matrix) = get::<Matrix>(value) {
        floats(b'x', matrix.rows().values());
    } else if let Some(camera) = get::<Camera>(value) {
        format!("{camera:?}").hash(hasher);
    } else if let Some(shader) = get::<Shader>(value) {
        shader.hash_content(&|id| drawn.get(&id).copied(), hasher);
    } else if let Some(buffer) = get::<DataBuffer>(value) {
        buffer.hash(hasher);
    } else if let Some(font) = get::<FontId>(value) {
        font.hash(hasher);
    } else if let Some(texture) = texture(value) {
        value.type_name().hash(hasher);
        texture.hash_content(|id| drawn.get(&id).copied(), hasher);
    } else if let Some(drawable) = drawable(value) {
        (b'm', drawable.kind(), &*drawable.mesh()).hash(hasher);
    } else {
        return false;
    }
    true
}

/// Names each mesh in `value` after the way to it from `path`, such as `scene.ribbons[2]`.
pub fn name_meshes(value: &Dynamic, path: &str) {
    const DEEPEST: usize = 4;
    /// A long list whose first items hold no mesh is taken to hold none.
    const SAMPLE: usize = 16;

    fn descend(value: &Dynamic, path: &dyn Fn() -> String, depth: usize) -> bool {
        let mut found = false;
        if let Some(drawable) = drawable(value) {
            drawable.rename(&path());
            found = true;
        } else if depth < DEEPEST
            && let Ok(list) = value.as_array_ref()
        {
            for (index, item) in list.iter().enumerate() {
                found |= descend(item, &|| format!("{}[{index}]", path()), depth + 1);
                if !found && index == SAMPLE {
                    break;
                }
            }
        } else if depth < DEEPEST
            && let Ok(map) = value.as_map_ref()
        {
            for (key, item) in map.iter() {
                found |= descend(item, &|| format!("{}.{key}", path()), depth + 1);
            }
        }
        found
    }
    descend(value, &|| path.to_owned(), 0);
}
