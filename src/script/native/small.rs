//! Vectors and colours: a few floats, which machine code keeps in registers or finds in their boxes.

use super::layout::{address_of, kind, kind_of, signature};
use crate::geometry::Color;
use crate::script::bind::Given;
use glam::{DVec2, DVec3};
use rhai::Dynamic;
use std::any::TypeId;
use std::sync::LazyLock;

#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(u64)]
pub enum Small {
    Vec2,
    Vec3,
    Color,
}

/// For each, the signature of a new box and of a copy. The compiler is free to make those differ.
static SIGNATURES: LazyLock<[[usize; 2]; 3]> = LazyLock::new(|| {
    Small::ALL.map(|small| small.given([0.0; 4]).to_dynamic()).map(|new| [signature(&new), signature(&new.clone())])
});

impl Small {
    pub const ALL: [Self; 3] = [Self::Vec2, Self::Vec3, Self::Color];

    pub fn fields(self) -> &'static [&'static str] {
        match self {
            Self::Vec2 => &["x", "y"],
            Self::Vec3 => &["x", "y", "z"],
            Self::Color => &["r", "g", "b", "a"],
        }
    }

    pub fn field(self, name: &str) -> Option<usize> {
        self.fields().iter().position(|field| *field == name)
    }

    pub fn type_id(self) -> TypeId {
        [TypeId::of::<DVec2>(), TypeId::of::<DVec3>(), TypeId::of::<Color>()][self as usize]
    }

    pub fn signatures(self) -> [usize; 2] {
        SIGNATURES[self as usize]
    }

    #[inline(always)]
    pub fn given<'a>(self, [x, y, z, w]: [f64; 4]) -> Given<'a> {
        match self {
            Self::Vec2 => Given::Vec2(DVec2::new(x, y)),
            Self::Vec3 => Given::Vec3(DVec3::new(x, y, z)),
            Self::Color => Given::Color(Color::new(x, y, z, w)),
        }
    }

    /// What a value's box holds, and where. `None` also for a box that was made some other way.
    #[inline(always)]
    pub fn within(value: &Dynamic) -> Option<(Self, *mut f64)> {
        if kind_of(value) != kind::VARIANT {
            return None;
        }
        let (signatures, found) = (&*SIGNATURES, signature(value));
        let small = Self::ALL.into_iter().find(|small| signatures[*small as usize].contains(&found))?;
        // SAFETY: a variant's box holds a `Box<dyn Variant>`, whose first word is the address of its content.
        Some((small, unsafe { std::ptr::with_exposed_provenance::<*mut f64>(address_of(value)).read() }))
    }

    #[inline(always)]
    pub fn unboxed<'a>(value: &Dynamic) -> Option<Given<'a>> {
        let (small, floats) = Self::within(value)?;
        // SAFETY: the signature shows that the box holds a value of that type.
        Some(unsafe {
            match small {
                Self::Vec2 => Given::Vec2(floats.cast::<DVec2>().read()),
                Self::Vec3 => Given::Vec3(floats.cast::<DVec3>().read()),
                Self::Color => Given::Color(floats.cast::<Color>().read()),
            }
        })
    }

    /// Returns false, unless `target` has a box for a value of that type and is not constant.
    #[inline(always)]
    pub fn overwrite(target: &mut Dynamic, value: &Given) -> bool {
        let Some((small, floats)) = Self::within(target).filter(|_| super::layout::is_untouched(target)) else {
            return false;
        };
        // SAFETY: the signature shows that the box holds a value of that type, and `target` owns the box.
        unsafe {
            match (small, value) {
                (Self::Vec2, Given::Vec2(vector)) => floats.cast::<DVec2>().write(*vector),
                (Self::Vec3, Given::Vec3(vector)) => floats.cast::<DVec3>().write(*vector),
                (Self::Color, Given::Color(color)) => floats.cast::<Color>().write(*color),
                _ => return false,
            }
        }
        true
    }
}
