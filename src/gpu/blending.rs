//! The blend equations, for colours that are premultiplied by their alpha.
//!
//! Multiplying a source `s` into a target `d` gives `s d + d (1 - s.a) + s (1 - d.a)`. A GPU's blender has room for
//! only two of those terms, so a target that may be partly clear takes extra draws for the third.

use crate::canvas::Blend;
use wgpu::{BlendComponent, BlendFactor, BlendOperation};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Equation {
    Of(Blend),
    /// Puts white under the target's colours, and leaves its alpha. Multiply and alpha blending are then exact as
    /// they stand, however many draws overlap.
    AddPaper,
    RemovePaper,
    /// The first two terms of a multiply, which leave alpha as it was.
    MultiplyPaint,
    /// The third term.
    MultiplyClear,
}

impl Equation {
    pub fn state(self) -> Option<wgpu::BlendState> {
        use BlendFactor::{Dst, One, OneMinusDstAlpha, OneMinusSrc, OneMinusSrcAlpha, Zero};
        use BlendOperation::{Add, ReverseSubtract};
        let component = |src_factor, dst_factor, operation| BlendComponent { src_factor, dst_factor, operation };
        let color = match self {
            Self::Of(Blend::Replace) => return None,
            Self::Of(Blend::Alpha) => BlendComponent::OVER,
            Self::Of(Blend::Add) => component(One, One, Add),
            Self::Of(Blend::Subtract) => component(One, One, ReverseSubtract),
            Self::Of(Blend::Screen) => component(One, OneMinusSrc, Add),
            Self::Of(Blend::Multiply) | Self::MultiplyPaint => component(Dst, OneMinusSrcAlpha, Add),
            Self::AddPaper | Self::MultiplyClear => component(OneMinusDstAlpha, One, Add),
            Self::RemovePaper => component(OneMinusDstAlpha, One, ReverseSubtract),
        };
        let alpha = match self {
            Self::Of(_) | Self::MultiplyClear => BlendComponent::OVER,
            Self::AddPaper | Self::RemovePaper | Self::MultiplyPaint => component(Zero, One, Add),
        };
        Some(wgpu::BlendState { color, alpha })
    }
}

/// What is known of a target's pixels, which decides how to multiply into it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Opacity {
    Opaque,
    #[default]
    Translucent,
    /// A colour may be brighter than its alpha, and in bytes would overflow if paper were added.
    Glowing,
}

impl Opacity {
    pub fn after(self, blend: Blend) -> Self {
        match (self, blend) {
            (Self::Opaque, Blend::Replace) => Self::Translucent,
            (Self::Translucent, Blend::Add) => Self::Glowing,
            _ => self,
        }
    }
}
