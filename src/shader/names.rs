//! The names that shaders from here and there use for what we supply.

use super::{Scalar, Shape};
use crate::geometry::Attribute;

/// What `name` may stand for, with case, underscores and each customary prefix left out.
fn meanings(name: &str, prefixes: &'static [&str]) -> impl Iterator<Item = String> {
    let plain = name.to_lowercase().replace('_', "");
    prefixes.iter().filter_map(move |prefix| Some(plain.strip_prefix(prefix)?.to_owned()))
}

/// For a vertex stage's input, or that of a fragment stage that has no vertex stage.
pub fn standard_array(name: &str) -> Option<Attribute> {
    const PREFIXES: &[&str] = &["", "kiln", "a", "v", "f", "in", "attr", "vert", "vertex", "avertex", "frag", "var"];
    meanings(name, PREFIXES).find_map(|meaning| match meaning.trim_end_matches("[0]").trim_end_matches('0') {
        "position" | "pos" | "vertex" | "vert" => Some(Attribute::Vertices),
        "color" | "colour" | "frontcolor" => Some(Attribute::Colors),
        "normal" => Some(Attribute::Normals),
        "texcoord" | "texcoords" | "texturecoord" | "texturecoordinate" | "multitexcoord" | "uv" | "st" => {
            Some(Attribute::TexCoords)
        }
        _ => None,
    })
}

/// A uniform that is filled in for each draw, until the sketch sets it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Supplied {
    ModelViewProjection,
    ModelView,
    Projection,
    View,
    Model,
    NormalMatrix,
    CameraPosition,
    Lighting,
    Tint,
    Opacity,
    Time,
    TimeStep,
    FrameRate,
    Frame,
    Date,
    /// In pixels.
    Resolution,
    /// In pixels, from the bottom left.
    Mouse,
    /// From 0 to 1, from the bottom left.
    MouseShare,
    ShadertoyMouse,
    /// In the sketch's units.
    Size,
    /// In the sketch's units, from the top left.
    Pointer,
    /// Of the textures with these names.
    TextureSizes(Vec<String>),
}

impl Supplied {
    /// A uniform of another type than its name suggests is the user's own.
    pub(super) fn named(name: &str, shape: &Shape) -> Option<Self> {
        let (columns, rows) = match (name, shape) {
            ("kiln_lighting", _) => return Some(Self::Lighting),
            ("iChannelResolution", Shape::Array { .. }) => {
                return Some(Self::TextureSizes((0..4).map(|channel| format!("iChannel{channel}")).collect()));
            }
            ("iFrame" | "u_frame", Shape::Numbers { columns: 1, rows: 1, .. }) => return Some(Self::Frame),
            (_, &Shape::Numbers { scalar: Scalar::Float, columns, rows }) => (columns, rows),
            _ => return None,
        };
        let exact = match (name, columns, rows) {
            ("iTime" | "iGlobalTime", 1, 1) => Some(Self::Time),
            ("iTimeDelta" | "u_delta", 1, 1) => Some(Self::TimeStep),
            ("iFrameRate", 1, 1) => Some(Self::FrameRate),
            ("iDate" | "u_date", 1, 4) => Some(Self::Date),
            ("iResolution", 1, 2..=3) => Some(Self::Resolution),
            ("iMouse", 1, 2..=4) => Some(Self::ShadertoyMouse),
            ("u_mouse", 1, 2) => Some(Self::Mouse),
            ("mouse", 1, 2) => Some(Self::MouseShare),
            ("color", 1, 4) => Some(Self::Tint),
            ("opacity", 1, 1) => Some(Self::Opacity),
            ("kiln_size", ..) => Some(Self::Size),
            ("kiln_pointer", ..) => Some(Self::Pointer),
            _ => None,
        };
        let loose = |meaning: String| {
            Some(match (meaning.trim_end_matches("matrix").trim_end_matches("mat"), columns, rows) {
                ("modelviewprojection" | "mvp", 4, 4) => Self::ModelViewProjection,
                ("modelview" | "mv", 4, 4) => Self::ModelView,
                ("projection" | "p", 4, 4) => Self::Projection,
                ("view", 4, 4) => Self::View,
                ("model", 4, 4) => Self::Model,
                ("normal", 3, 3) | ("normal", 4, 4) => Self::NormalMatrix,
                ("cameraposition", 1, 3) => Self::CameraPosition,
                ("time", 1, 1) => Self::Time,
                ("resolution", 1, 2..=3) => Self::Resolution,
                _ => return None,
            })
        };
        let of_texture =
            name.strip_suffix("Resolution").filter(|name| name.starts_with("u_tex") && (columns, rows) == (1, 2));
        exact
            .or_else(|| meanings(name, &["", "u", "kiln"]).find_map(loose))
            .or_else(|| Some(Self::TextureSizes(vec![of_texture?.to_owned()])))
    }
}
