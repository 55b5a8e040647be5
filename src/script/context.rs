use super::assets::Assets;
use super::bind::{Fault, Mishap, Outcome};
use super::diagnostic::MOST_WARNINGS;
use super::handle::WeakHandle;
use super::outputs::Output;
use super::remakes::Remakes;
use super::shaders::{Recipe, Shaders};
use super::{Choices, Diagnostic, Event, Input, Outputs, Program, Random};
use crate::canvas::{Canvas, Moment, Shader};
use foldhash::HashSet;
use rhai::Position;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Clock {
    pub frame: i64,
    pub time: f64,
    pub dt: f64,
}

/// Everything outside the script that its calls can read or change.
pub struct Context {
    pub canvas: Canvas,
    pub clock: Clock,
    pub input: Input,
    pub random: Random,
    pub choices: Choices,
    pub outputs: Outputs,
    pub assets: Assets,
    pub shaders: Shaders,
    pub warnings: Vec<Diagnostic>,
    /// The attributes that have been warned of, each with the id of its program.
    warned: HashSet<(u64, Rc<str>)>,
    remakes: Remakes,
    /// The last fault that lay in a shader's text, and not at the call that raised it.
    pub fault_in_shader: Option<Diagnostic>,
    pub program: Rc<Program>,
    pub in_set_up: bool,
    /// Where the running built-in function was called from.
    pub call_site: Position,
    /// Its line, which the monitor reads while the function has the context.
    pub call_line: Rc<std::cell::Cell<u16>>,
    /// Why a direct call from machine code failed.
    pub mishap: Option<Mishap>,
    /// As in [`Budget`](super::Budget).
    pub memory: Option<(usize, fn() -> usize)>,
}

impl Context {
    pub fn new(canvas: Canvas, outputs: Outputs, seed: u64) -> Self {
        Self {
            canvas,
            clock: Clock::default(),
            input: Input::default(),
            random: Random::new(seed),
            choices: Choices::new(),
            outputs,
            assets: Assets::default(),
            shaders: Shaders::default(),
            warnings: Vec::new(),
            warned: HashSet::default(),
            remakes: Remakes::default(),
            fault_in_shader: None,
            program: Rc::default(),
            in_set_up: false,
            call_site: Position::NONE,
            call_line: Rc::default(),
            mishap: None,
            memory: None,
        }
    }

    #[inline(always)]
    pub fn called_from(&mut self, position: Position) {
        self.call_site = position;
        let line = position.line().unwrap_or(0) as u16;
        self.call_line.set(line);
        self.canvas.set_line(line);
    }

    /// One call can make a large array, and a set-up may have no loop for the monitor to watch.
    pub fn check_memory(&self) -> Outcome<()> {
        match self.memory {
            Some((limit, in_use)) if in_use() > limit => Err(Fault(super::explain::out_of_memory(limit))),
            _ => Ok(()),
        }
    }

    pub fn save(&mut self, name: &Path, bytes: Vec<u8>) -> Outcome<()> {
        self.write(self.outputs.destination(name)?, bytes.into())
    }

    fn write(&mut self, path: PathBuf, bytes: Arc<[u8]>) -> Outcome<()> {
        self.outputs.write(path.clone(), bytes)?;
        if self.outputs.held.is_none() {
            self.assets.note_written(&path);
        }
        Ok(())
    }

    /// Prints and saves what has been held, and holds no more.
    pub fn release_outputs(&mut self) -> Result<(), Diagnostic> {
        let mut outcome = Ok(());
        for output in self.outputs.held.take().into_iter().flatten() {
            match output {
                Output::Line(text) => self.outputs.print(&text),
                Output::File(file) => outcome = outcome.and(self.write(file.path, file.bytes)),
            }
        }
        outcome.map_err(|fault| Diagnostic::new(&fault.0, None))
    }

    /// Reads the loaded files that have changed. Returns whether there were any, and what went wrong.
    pub fn refresh_assets(&mut self) -> (bool, Option<Diagnostic>) {
        let (changed, fault) = self.assets.refresh(&mut self.canvas);
        (changed | self.shaders.refresh(&self.outputs.folder), fault.map(|fault| Diagnostic::new(&fault.0, None)))
    }

    pub fn broken_shader(&self) -> Option<Diagnostic> {
        self.shaders.refusal().map(|refusal| refusal.explain(&self.program.sources, Position::NONE))
    }

    pub fn shader(&mut self, recipe: &Recipe) -> Outcome<Shader> {
        self.shaders.get(recipe, &self.outputs.folder, self.in_set_up).map_err(|refusal| {
            let diagnostic = self.fault_in_shader.insert(refusal.explain(&self.program.sources, self.call_site));
            Fault(format!("{}\n{}", diagnostic.message, diagnostic.cure.as_deref().unwrap_or_default()))
        })
    }

    pub fn moment(&self) -> Moment {
        let (Clock { frame, time, dt }, Input { mouse, drag, just_pressed, .. }) = (self.clock, &self.input);
        Moment {
            time,
            dt,
            frame,
            mouse: mouse.position,
            drag: *drag,
            pressed: mouse.pressed,
            just_pressed: *just_pressed,
        }
    }

    /// Before the sketch itself sees the events. Returns whether the cameras that orbit have moved.
    pub fn steer_cameras(&mut self, events: &[Event]) -> bool {
        let (before, height, mut input) = (self.canvas.orbit, f64::from(self.canvas.view().size.y), self.input.clone());
        for event in events {
            let from = input.mouse.position;
            input.apply(*event);
            match event {
                Event::MouseMoved { .. } if input.mouse.pressed => {
                    self.canvas.orbit.drag((input.mouse.position - from) / height)
                }
                Event::MouseScrolled(notches) => self.canvas.orbit.scroll(*notches),
                _ => {}
            }
        }
        self.canvas.orbit != before
    }

    pub fn warn_of_unread_attributes(&mut self) {
        while let Some(unread) = self.canvas.unread.pop() {
            if self.warnings.len() < MOST_WARNINGS && self.warned.insert(unread.clone()) {
                let text = format!(
                    "the shader never reads the attribute `{}`\nCheck that both spell it alike, or remove it from the mesh.",
                    unread.1
                );
                self.warnings.push(Diagnostic::new(&text, self.program.sources.locate(self.call_site)));
            }
        }
    }

    /// After making a `thing`, or loading it from the file `name`.
    pub fn note_made(&mut self, thing: &str, name: &str, made: Option<WeakHandle>) {
        if self.in_set_up || !self.remakes.note(self.call_site, name, self.clock.frame, made) {
            return;
        }
        let what = if name.is_empty() { format!("makes a new {thing}") } else { format!("loads `{name}`") };
        let cure = match thing {
            "Vbo" => "Make it once, at the top of the file, and change it with `write_vertices`. Or use a Mesh.",
            _ => "Do it once, at the top of the file, and keep the result in a variable.",
        };
        let warning = Diagnostic::new(
            &format!("this {what} on every frame, which is slow\n{cure}"),
            self.program.sources.locate(self.call_site),
        );
        if self.warnings.len() < MOST_WARNINGS && !self.warnings.contains(&warning) {
            self.warnings.push(warning);
        }
    }

    pub fn forget_warnings(&mut self) {
        (self.warnings, self.warned, self.remakes) = Default::default();
    }
}
