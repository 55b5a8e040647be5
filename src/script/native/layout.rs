//! Where the parts of Rhai's values lie in memory, so that machine code can read them.
//!
//! Nothing promises this layout. So it is checked against real values before any code is made, and
//! if it does not hold, everything is interpreted.

use crate::geometry::array::{NumArray, Sides};
use rhai::{Array, Dynamic, Identifier, Map};
use std::ptr::from_ref;
use std::rc::Rc;

/// A value is two words. The first starts with one of these, and the second is its number or its box.
pub mod kind {
    pub const UNIT: u8 = 0;
    pub const BOOL: u8 = 1;
    pub const TEXT: u8 = 2;
    pub const CHAR: u8 = 3;
    pub const INT: u8 = 4;
    pub const FLOAT: u8 = 5;
    pub const LIST: u8 = 6;
    pub const MAP: u8 = 8;
    pub const VARIANT: u8 = 11;
    pub const SHARED: u8 = 12;
    /// A bit for each kind that owns nothing.
    pub const PLAIN: u32 = 1 << UNIT | 1 << BOOL | 1 << CHAR | 1 << INT | 1 << FLOAT;
}

pub const VALUE_BYTES: usize = 16;
pub const KEY_BYTES: usize = 24;
/// The most that one node of a map holds.
pub const NODE_KEYS: usize = 11;

#[inline(always)]
pub fn kind_of(value: &Dynamic) -> u8 {
    byte(value, 0)
}

#[inline(always)]
pub fn is_plain(value: &Dynamic) -> bool {
    kind::PLAIN >> kind_of(value) & 1 == 1
}

/// For a value that is not a bool: whether it is neither constant nor tagged.
#[inline(always)]
pub fn is_untouched(value: &Dynamic) -> bool {
    byte(value, 1) == 0 && value.tag() == 0
}

/// The second word of a number, or of a value that is not plain.
#[inline(always)]
pub fn bits_of(value: &Dynamic) -> u64 {
    // SAFETY: it is within the value, and is a field of all those.
    unsafe { from_ref(value).cast::<u64>().add(1).read() }
}

/// Writes whole words. Machine code reads those, and would have to wait for Rhai's single bytes.
#[inline(always)]
pub fn write_plain(target: &mut Dynamic, head: u16, bits: u64) {
    if !is_plain(target) {
        drop(target.take());
    }
    // SAFETY: callers give the two words of a plain value, and what they replace owns nothing.
    unsafe { std::ptr::from_mut(target).cast::<[u64; 2]>().write([head.into(), bits]) }
}

/// The byte after the kind says whether it is constant. A bool has its truth there, and that flag next.
#[inline(always)]
fn byte(value: &Dynamic, at: usize) -> u8 {
    // SAFETY: it is within the value, and `probe` has shown that each byte asked for is a field.
    unsafe { from_ref(value).cast::<u8>().add(at).read() }
}

fn words<T, const N: usize>(value: &T) -> [usize; N] {
    assert_eq!(size_of::<T>(), size_of::<[usize; N]>());
    // SAFETY: the sizes match, and this is used only on types that are all pointers, lengths or bytes.
    unsafe { from_ref(value).cast::<[usize; N]>().read_unaligned() }
}

/// The second word of a value that is not plain: the address of what it owns.
#[inline(always)]
pub fn address_of(value: &Dynamic) -> usize {
    if is_plain(value) { 0 } else { bits_of(value) as usize }
}

/// Values with the same signature have the same type. It costs no virtual call.
#[inline(always)]
pub fn signature(value: &Dynamic) -> usize {
    match kind_of(value) {
        // SAFETY: a variant's box holds a `Box<dyn Variant>`, whose second word is its vtable.
        kind::VARIANT => unsafe { std::ptr::with_exposed_provenance::<usize>(address_of(value)).add(1).read() },
        kind => kind.into(),
    }
}

/// The words that tell a short key from every other. `None` for a key that is not held inline.
pub fn key_words(key: &str) -> Option<Vec<usize>> {
    (key.len() < KEY_BYTES).then(|| words::<_, 3>(&Identifier::from(key))[..key.len() / 8 + 1].to_vec())
}

/// Offsets in bytes.
#[derive(Clone, Copy, Debug)]
pub struct Layout {
    pub list_items: i32,
    pub list_len: i32,
    pub map_node: i32,
    pub map_height: i32,
    pub map_len: i32,
    /// In the node of a map that has only one.
    pub node_keys: i32,
    pub node_values: i32,
    /// In a number array of up to three axes.
    pub array_axes: i32,
    pub array_sides: i32,
    pub array_shared: i32,
    /// In what its copies share.
    pub shared_owners: i32,
    pub shared_numbers: i32,
}

impl Layout {
    /// The value at this place in a map that is one node, if the key there has these words.
    #[inline(always)]
    pub fn value_at(&self, map: &mut Dynamic, at: usize, key: &[usize]) -> Option<*mut Dynamic> {
        let word = |address: usize, offset: usize| {
            // SAFETY: it is a word of the map in its box, or of a key that its node has been found to hold.
            unsafe { std::ptr::with_exposed_provenance::<usize>(address + offset).read() }
        };
        let map = (kind_of(map) == kind::MAP).then(|| address_of(map))?;
        let [node, height, len] = [self.map_node, self.map_height, self.map_len].map(|offset| offset as usize);
        let node = (at < word(map, len) && word(map, height) == 0).then(|| word(map, node))?;
        let found = node + self.node_keys as usize + at * KEY_BYTES;
        let is_it = (0..).step_by(8).zip(key).all(|(offset, wanted)| word(found, offset) == *wanted);
        is_it.then(|| std::ptr::with_exposed_provenance_mut(node + self.node_values as usize + at * VALUE_BYTES))
    }

    /// Asks the processor for a map's keys and values, if it is a map. Nothing waits for them.
    #[inline(always)]
    pub fn fetch_map(&self, value: &Dynamic) {
        const LINE: usize = 64;
        if kind_of(value) != kind::MAP {
            return;
        }
        let map = std::ptr::with_exposed_provenance::<usize>(address_of(value));
        // SAFETY: these are two of the three words of the map in its box.
        let word = |offset: i32| unsafe { map.byte_add(offset as usize).read() };
        let len = word(self.map_len);
        let node = if len > 0 { word(self.map_node) } else { return };
        for (start, size) in [(self.node_keys, KEY_BYTES), (self.node_values, VALUE_BYTES)] {
            let start = node + start as usize;
            for line in (start / LINE * LINE..start + len.min(NODE_KEYS) * size).step_by(LINE) {
                branches::prefetch_read_data::<u8, 0>(std::ptr::without_provenance(line));
            }
        }
    }

    pub fn probe() -> Option<Self> {
        let sizes = [size_of::<usize>(), size_of::<Dynamic>(), size_of::<Identifier>(), size_of::<Map>()];
        if sizes != [8, VALUE_BYTES, KEY_BYTES, 24] || cfg!(target_endian = "big") {
            return None;
        }
        let map_of = |len: usize| (0..len).map(|key| (format!("k{key:02}").into(), Dynamic::UNIT)).collect::<Map>();
        let mut list = Array::with_capacity(9);
        list.push(Dynamic::UNIT);
        let samples = [
            (kind::UNIT, Dynamic::UNIT),
            (kind::TEXT, "".into()),
            (kind::CHAR, 'a'.into()),
            (kind::INT, 7.into()),
            (kind::FLOAT, 7.0.into()),
            (kind::LIST, list.into()),
            (kind::MAP, map_of(5).into()),
            (kind::VARIANT, Dynamic::from(7_u16)),
        ];
        let start = |value: &Dynamic| [0, 1].map(|at| byte(value, at));
        let [.., (_, int), (_, float), (_, list), (_, map), (_, variant)] = &samples;
        let second_word = |value: &Dynamic| from_ref(value).addr() + 8;
        let (list_box, map_box) = (list.read_lock::<Array>()?, map.read_lock::<Map>()?);
        let holds = samples
            .iter()
            .all(|(kind, value)| start(value) == [*kind, 0] && start(&value.clone().into_read_only()) == [*kind, 1])
            && [0, 1, 2].map(|at| byte(&Dynamic::TRUE, at)) == [kind::BOOL, 1, 0]
            && [0, 1, 2].map(|at| byte(&Dynamic::FALSE.into_read_only(), at)) == [kind::BOOL, 0, 1]
            && kind_of(&int.clone().into_shared()) == kind::SHARED
            && from_ref(&*int.read_lock::<i64>()?).addr() == second_word(int)
            && from_ref(&*float.read_lock::<f64>()?).addr() == second_word(float)
            && from_ref(&*list_box).addr() == address_of(list)
            && from_ref(&*map_box).addr() == address_of(map)
            && signature(variant) != from_ref(&*variant.read_lock::<u16>()?).addr()
            && words::<_, 3>(&Identifier::from("ab")) == [0x62_61_05, 0, 0];

        let offset =
            |words: &[usize], wanted: usize| words.iter().position(|word| *word == wanted).map(|at| at as i32 * 8);
        let (list_words, map_words) = (&words::<_, 3>(&*list_box), &words::<_, 3>(&*map_box));
        let (map_height, map_len) = (offset(map_words, 0)?, offset(map_words, 5)?);
        let map_node = 24 - map_height - map_len;
        let node = map_words[map_node as usize / 8];
        let (key, value) = map_box.iter().nth(4).map(|(key, value)| (from_ref(key).addr(), from_ref(value).addr()))?;
        let within_node =
            |address: usize| address.checked_sub(node).filter(|offset| *offset < 1024).map(|offset| offset as i32);
        let (shape, numbers) = (Sides::from_buf([5, 6, 7]), Rc::new(vec![0.0_f64; 9]));
        let (shape, _second_owner) = (&words::<_, 4>(&shape), numbers.clone());
        let [shared] = words(&numbers);
        let (content, [shared_at, shape_at]) = (Rc::as_ptr(&numbers).addr(), NumArray::OFFSETS.map(|at| at as i32));
        // SAFETY: an `Rc` holds the address of its allocation, in which two counts come before the content.
        let counts =
            (content == shared + 16).then(|| unsafe { Rc::as_ptr(&numbers).cast::<[usize; 2]>().sub(1).read() })?;
        let layout = Self {
            array_axes: shape_at + offset(shape, 3)?,
            array_sides: shape_at + offset(shape, 5)?,
            array_shared: shared_at,
            shared_owners: offset(&counts, 2)?,
            shared_numbers: 16 + offset(&words::<_, 3>(&*numbers), numbers.as_ptr().addr())?,
            list_items: offset(list_words, list_box.as_ptr().addr())?,
            list_len: offset(list_words, 1)?,
            map_node,
            map_height,
            map_len,
            node_keys: within_node(key - 4 * KEY_BYTES)?,
            node_values: within_node(value - 4 * VALUE_BYTES)?,
        };
        (holds && offset(&words::<_, 3>(&map_of(30)), 1) == Some(map_height)).then_some(layout)
    }
}
