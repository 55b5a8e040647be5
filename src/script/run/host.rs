//! The functions and types that a host program adds.

use crate::script::api;
use foldhash::HashSet;
use rhai::{Array, Dynamic, Engine, FnPtr, ImmutableString, Map};
use std::any::TypeId;

/// Registers a host's functions and types, on the thread that runs the script.
pub type Extension = Box<dyn FnOnce(&mut Engine) + Send>;

#[derive(Default)]
pub struct HostFunctions {
    pub names: HashSet<String>,
    /// Whether one may be called in place of a built-in, which machine code would go straight to.
    pub replaces_any: bool,
}

impl HostFunctions {
    /// `engine` must have Rhai's own functions and no others yet.
    pub fn register(extension: Option<Extension>, engine: &mut Engine) -> Self {
        let Some(extension) = extension else { return Self::default() };
        let mut built_in =
            HashSet::from_iter(engine.collect_fn_metadata(None, |found| Some(found.metadata.name.to_string()), true));
        built_in.extend(api::declarations().map(|declaration| declaration.engine_name()));
        extension(engine);
        let numbers = [TypeId::of::<i64>(), TypeId::of::<f64>(), TypeId::of::<bool>(), TypeId::of::<char>()];
        let others = [
            TypeId::of::<Dynamic>(),
            TypeId::of::<Array>(),
            TypeId::of::<Map>(),
            TypeId::of::<FnPtr>(),
            TypeId::of::<ImmutableString>(),
        ];
        let ours = api::declarations()
            .flat_map(|declaration| declaration.params)
            .flat_map(|param| param.types.iter().copied());
        let known_types: HashSet<_> = numbers.into_iter().chain(others).chain(ours).collect();
        let describe = |found: rhai::FuncInfo| {
            Some((
                found.metadata.name.to_string(),
                found.metadata.param_types.iter().all(|ty| known_types.contains(ty)),
            ))
        };
        let added = engine.collect_fn_metadata(None, describe, false);
        Self {
            replaces_any: added.iter().any(|(name, takes_known_types)| *takes_known_types && built_in.contains(name)),
            names: added.into_iter().map(|(name, _)| name).collect(),
        }
    }
}
