//! One version of a sketch, and running a set-up to make one.

use super::carry::{Start, Variable};
use crate::canvas::{Frame, Settings, Viewport};
use crate::script::value::name_meshes;
use crate::script::{Cells, Clock, Failure, Input, Program, Random, Runtime, Slot, Stamp};
use foldhash::{HashMap, HashSet};
use rhai::ImmutableString;
use std::mem::replace;
use std::path::PathBuf;
use std::rc::Rc;

/// What a set-up may depend on besides its code. Every set-up sees what the first one saw, so
/// that only an edit can make a difference.
#[derive(Clone)]
pub struct Origin {
    pub seed: u64,
    pub clock: Clock,
    pub input: Input,
}

#[derive(Clone)]
pub struct Version {
    pub program: Rc<Program>,
    pub variables: HashMap<Slot, Variable>,
    /// The functions that the set-up went into.
    pub entered: HashSet<ImmutableString>,
    pub settings: Settings,
    /// As the set-up left it, on the frames' stream.
    pub random: Random,
    /// Of what the set-up drew on the canvas.
    pub drawing: Option<u64>,
    /// The viewport that the set-up ran in, if it depended on that.
    pub viewport: Option<Option<Viewport>>,
    /// Those that the set-up loaded, and the shaders that it drew with, as they were then.
    pub files: Vec<(PathBuf, Stamp)>,
    /// Whether the next save must run the set-up, because a variable has had to be freed or its drawing was stopped.
    pub must_set_up: bool,
}

impl Version {
    /// Returns the version with fresh state, and what its set-up recorded. Nothing else is left changed.
    pub fn set_up(runtime: &mut Runtime, program: &Rc<Program>, origin: &Origin) -> Result<(Self, Frame), Failure> {
        runtime.install(program, Cells::default());
        let (input, random) = {
            let context = &mut *runtime.context();
            context.canvas.begin(Settings::default());
            if let Some(call) = program.size_call {
                context.canvas.await_size(call.literal);
            }
            // A set-up uploads all that it draws, so that two can be compared.
            context.canvas.forget_recordings();
            context.assets.begin_set_up();
            context.shaders.begin_set_up();
            context.clock = origin.clock;
            (
                replace(&mut context.input, origin.input.clone()),
                replace(&mut context.random, Random::for_set_up(origin.seed)),
            )
        };
        let outcome = runtime.set_up();
        let cells = std::mem::take(&mut runtime.globals().cells);
        let context = &mut *runtime.context();
        context.input = input;
        let random = replace(&mut context.random, random).for_frames();
        let frame = Frame { is_set_up: true, ..context.canvas.finish() };
        let mut files = context.assets.loaded_by_set_up.take().unwrap_or_default();
        files.extend(context.shaders.files_drawn_with(&frame));
        let entered = outcome.inspect_err(|_| context.canvas.forget_recordings())?;
        let drawn = frame.digests();

        let variable = |(slot, _): &(Slot, String)| {
            let mut cell = cells.get(*slot)?.clone();
            Some((*slot, Variable { start: Start::of(&mut cell, &drawn), cell, since_frame: 0 }))
        };
        let version = Self {
            program: program.clone(),
            variables: program.variables.iter().filter_map(variable).collect(),
            entered,
            settings: context.canvas.settings,
            random,
            drawing: drawn.get(&Frame::CANVAS).copied(),
            viewport: context.canvas.used_viewport.then_some(context.canvas.viewport),
            files,
            must_set_up: false,
        };
        version.name_meshes();
        Ok((version, frame))
    }

    /// In the order that they are declared.
    pub fn named_variables(&self) -> impl DoubleEndedIterator<Item = (Slot, &str, &Variable)> {
        self.program.variables.iter().filter_map(|(slot, name)| Some((*slot, name.as_str(), self.variables.get(slot)?)))
    }

    pub fn names(&self) -> Vec<String> {
        self.named_variables().map(|(_, name, _)| name.to_owned()).collect()
    }

    /// A mesh that several variables hold takes the first one's name.
    pub fn name_meshes(&self) {
        self.named_variables().rev().for_each(|(_, name, variable)| name_meshes(&variable.cell, name));
    }

    /// Takes the starting values of the same program's set-up in a window of another size.
    pub fn rebase(&mut self, resized: Self) {
        for (slot, variable) in resized.variables {
            self.variables.entry(slot).and_modify(|running| running.start.rebase(variable.start));
        }
        (self.drawing, self.viewport) = (resized.drawing, resized.viewport);
    }
}

pub fn cells_of(variables: &HashMap<Slot, Variable>) -> Cells {
    let mut cells = Cells::default();
    variables.iter().for_each(|(slot, variable)| cells.set(*slot, variable.cell.clone()));
    cells
}
