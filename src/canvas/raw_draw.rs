//! Matches a raw program's inputs with a mesh's arrays.

use super::contents::Contents;
use super::limits::MAX_DRAWN_VERTICES;
use super::staging::{Feed, Stream, StreamFormat};
use super::{Canvas, CanvasError};
use crate::geometry::Attribute;
use crate::shader::{Input, Program, Scalar};
use crate::suggest::did_you_mean;

fn missing(input: &Input, contents: &Contents) -> CanvasError {
    let name = &input.name;
    let cure = match did_you_mean(
        name,
        contents.mesh.named.keys().map(|name| &**name).chain(["position", "color", "normal", "texcoord"]),
    ) {
        _ if input.standard == Some(Attribute::Normals) => {
            "Give the mesh `normals`, or call `compute_normals()` on it.".into()
        }
        Some(guess) => guess,
        None => format!("Give the mesh `attributes: #{{ {name}: ... }}`, or `instance_attributes`."),
    };
    CanvasError::Shader(format!("the shader reads `{name}`, which this mesh does not have\n{cure}"))
}

impl Canvas {
    /// `None` if there are no instances. The mesh must have vertices, and the draw takes `elements` of them.
    pub(super) fn feed(
        &mut self,
        program: &Program,
        contents: &mut Contents,
        instances: Option<usize>,
        elements: usize,
    ) -> Result<Option<Feed>, CanvasError> {
        let is_read = |name: &str| program.inputs.iter().any(|input| input.name == name);
        self.unread
            .extend(contents.mesh.named.keys().filter(|name| !is_read(name)).map(|name| (program.id, name.clone())));

        let per_instance = contents.mesh.named.iter().filter(|(_, named)| named.per_instance);
        let counts = per_instance.map(|(name, named)| (name, named.items()));
        let shortest_read = counts.clone().filter(|(name, _)| is_read(name)).min_by_key(|(_, items)| *items);
        let most =
            counts.clone().filter(|(name, _)| shortest_read.is_none() || is_read(name)).map(|(_, items)| items).max();
        let instances = instances.or(most).unwrap_or(1);
        if let Some((name, items)) = shortest_read.filter(|(_, items)| *items < instances) {
            let cure = "Give each instance attribute an item for every instance.";
            return Err(CanvasError::Shader(format!(
                "there are {instances} instances, but `{name}` has only {items} items\n{cure}"
            )));
        } else if instances.saturating_mul(elements) > MAX_DRAWN_VERTICES {
            return Err(CanvasError::TooManyInstances);
        } else if instances == 0 {
            return Ok(None);
        }

        let mut feed = Feed { streams: Vec::new(), instances: instances as u32, lacks: [false; 2], sprites: false };
        for input in &program.inputs {
            let stream = if let Some(named) = contents.mesh.named.get(input.name.as_str()) {
                let (format, per_instance) = (StreamFormat::Numbers(input.scalar, named.width()), named.per_instance);
                Stream { buffer: contents.named_buffer(self, &input.name, input.scalar)?, format, per_instance }
            } else {
                let mut attribute = input.standard.ok_or_else(|| missing(input, contents))?;
                // Any array will do in the place of one that the shader is told to ignore.
                let optional =
                    [Attribute::Colors, Attribute::TexCoords].iter().position(|optional| *optional == attribute);
                if let Some(which) = optional.filter(|_| contents.mesh.len(attribute) == 0) {
                    (feed.lacks[which], attribute) = (true, Attribute::Vertices);
                }
                let buffer = contents.buffer(self, attribute)?.ok_or_else(|| missing(input, contents))?;
                let format = if attribute == Attribute::Colors {
                    StreamFormat::ColorBytes
                } else {
                    StreamFormat::Numbers(Scalar::Float, attribute.words())
                };
                Stream { buffer, format, per_instance: false }
            };
            feed.streams.push(stream);
        }
        Ok(Some(feed))
    }
}
