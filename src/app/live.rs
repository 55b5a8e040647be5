//! A sketch in the window: paces its frames, and passes on its input and its problems.

use crate::Failure;
use crate::capture::Recorder;
use crate::cli::Run;
use crate::input::Input;
use crate::room::Room;
use crate::screen::Screen;
use crate::terminal::Terminal;
use kiln_live::{Capture, Editor, FileGuard, Overlay, Sketch, State};
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::time::{Duration, Instant};
use winit::event::{ElementState, KeyEvent, WindowEvent};
use winit::event_loop::EventLoopProxy;
use winit::keyboard::{Key, NamedKey};

/// The window waits this long for the set-up, so that it can open at the sketch's size.
const SHOW_AFTER: Duration = Duration::from_millis(300);
const MOST_LAST_PASSES: usize = 8;

pub struct Live {
    sketch: Sketch,
    guard: FileGuard,
    screen: Screen,
    pub overlay: Overlay,
    recorder: Recorder,
    input: Input,
    frame_period: Duration,
    next_frame: Instant,
    next_redraw: Option<Instant>,
    /// Set until the window is shown.
    show_by: Option<Instant>,
    room: Room,
    terminal: Terminal,
}

impl Live {
    pub fn new(screen: Screen, run: &Run, proxy: EventLoopProxy<()>) -> Self {
        screen.window.set_title(&format!("{} - kiln-live", run.sketch.file_name().unwrap_or_default().display()));
        let wake = move || _ = proxy.send_event(());
        let now = Instant::now();
        // There is no time limit: the overlay names a stuck loop, and can stop it.
        let options = run.options(None);
        let mut live = Self {
            guard: options.guard.clone(),
            sketch: Sketch::spawn(&run.sketch, &screen.gpu, options, wake),
            screen,
            overlay: Overlay::default(),
            recorder: Recorder::new(run.sketch.clone()),
            input: Input::default(),
            frame_period: Duration::ZERO,
            next_frame: now,
            next_redraw: None,
            show_by: Some(now + SHOW_AFTER),
            room: Room::default(),
            terminal: Terminal::default(),
        };
        live.overlay.capture = Some(Capture::default());
        live.overlay.editor = Some(Editor::new(&run.sketch));
        live.overlay.full_screen = Some(false);
        live.measure();
        live
    }

    /// Takes in the window's size, its scale and its display's rate.
    fn measure(&mut self) {
        let window = &self.screen.window;
        let millihertz = window.current_monitor().and_then(|monitor| monitor.refresh_rate_millihertz());
        // A little short, so that where there is vertical sync it sets the pace, not this timer.
        self.frame_period = Duration::from_secs(995) / millihertz.filter(|rate| *rate >= 20_000).unwrap_or(60_000);
        self.room.viewport(window).into_iter().for_each(|viewport| self.sketch.resize(viewport));
    }

    fn draw(&mut self) {
        let inset = self.room.inset;
        let delay = self.screen.draw(|context, window| {
            self.overlay.show(context, &mut self.sketch);
            // A drag in the editor then shows in this very frame, which takes the place of the next that was due.
            let saves = self.sketch.status().reload_count;
            if self.sketch.status().is_preview && self.sketch.collect().is_ok_and(|news| news) {
                if self.sketch.status().reload_count != saves {
                    self.next_frame = Instant::now() + self.frame_period;
                }
                context.request_repaint();
            }
            let editor =
                self.overlay.editor.as_ref().map_or(0.0, |editor| editor.width_in(context.content_rect().width()));
            self.room.inset = (editor * context.pixels_per_point()).round();
            // After the overlay has run, so that a click on a wireframe switch shows at once.
            Some((self.sketch.texture_with_wireframes(), self.room.picture_area(window, self.sketch.status())))
        });
        self.input.focus_may_move &= self.screen.is_behind();
        self.next_redraw = Instant::now().checked_add(delay.max(self.frame_period));
        if self.room.inset != inset {
            self.measure();
        }
    }

    fn press_function_key(&mut self, key: NamedKey) {
        let Overlay { hidden, capture: Some(capture), editor: Some(editor), full_screen: Some(full_screen), .. } =
            &mut self.overlay
        else {
            return;
        };
        match key {
            NamedKey::F1 => *hidden ^= true,
            NamedKey::F2 => capture.wants_screenshot = true,
            NamedKey::F3 => capture.is_recording ^= true,
            NamedKey::F4 => (editor.is_open, self.input.focus_may_move) = (!editor.is_open, true),
            NamedKey::F5 => self.sketch.restart(),
            NamedKey::F11 => *full_screen ^= true,
            _ => return,
        }
        self.screen.window.request_redraw();
    }

    pub fn handle(&mut self, event: &WindowEvent) {
        match event {
            WindowEvent::RedrawRequested => {
                // egui's painter panics on a lost device. `advance` then reports the loss, and the window closes in good order.
                let drawn = self.screen.gpu.check().map(|()| catch_unwind(AssertUnwindSafe(|| self.draw())));
                return match drawn {
                    Ok(Err(panic)) if self.screen.gpu.check().is_ok() => resume_unwind(panic),
                    _ => (),
                };
            }
            WindowEvent::Resized(_) | WindowEvent::ScaleFactorChanged { .. } | WindowEvent::Moved(_) => self.measure(),
            WindowEvent::KeyboardInput {
                event: KeyEvent { logical_key: Key::Named(key), state: ElementState::Pressed, repeat: false, .. },
                is_synthetic: false,
                ..
            } => self.press_function_key(*key),
            _ => {}
        }
        if self.input.is_for_overlay(event, self.screen.egui.egui_ctx())
            && self.screen.egui.on_window_event(&self.screen.window, event).repaint
        {
            let soon = Instant::now() + self.frame_period;
            self.next_redraw = Some(self.next_redraw.map_or(soon, |planned| planned.min(soon)));
        }
        self.input.forward(event, self.screen.egui.egui_ctx(), &mut self.sketch);
        if matches!(event, WindowEvent::CursorMoved { .. }) {
            self.input.track(self.picture_area(), &mut self.sketch);
        }
    }

    /// Does what is due, and returns when something next will be.
    pub fn advance(&mut self) -> Result<Option<Instant>, Failure> {
        let now = Instant::now();
        let mut news = self.sketch.collect()?;
        news |= self.capture();
        if now >= self.next_frame && self.sketch.wants_frame() && !self.sketch.is_busy() {
            self.input.track(self.picture_area(), &mut self.sketch);
            news |= self.sketch.frame()?;
            news |= self.capture();
            self.next_frame = (self.next_frame + self.frame_period).max(now);
        }
        self.arrange();
        let keeping = self.overlay.editor.as_mut().and_then(|editor| editor.keep_up(&mut self.sketch));
        self.terminal.report(&self.sketch, self.overlay.editor.as_ref());
        if self.show_by.take_if(|deadline| now >= *deadline || self.sketch.status().state != State::Starting).is_some()
        {
            self.screen.window.set_visible(true);
            news = true;
        }
        if self.next_redraw.take_if(|planned| now >= *planned).is_some() || news {
            self.screen.window.request_redraw();
        }
        // While the script runs, look in on it now and then, in case it gets stuck.
        let script = if self.sketch.is_busy() {
            Some(now + Duration::from_millis(100))
        } else {
            self.sketch.wants_frame().then_some(self.next_frame)
        };
        Ok([script, self.next_redraw, self.show_by, keeping].into_iter().flatten().min())
    }

    /// After each frame, so that a recording misses none.
    fn capture(&mut self) -> bool {
        self.overlay.capture.as_mut().is_some_and(|controls| self.recorder.serve(controls, &mut self.sketch))
    }

    fn picture_area(&self) -> egui::Rect {
        self.room.picture_area(&self.screen.window, self.sketch.status())
    }

    /// Makes the window follow the sketch's size and the overlay's switches.
    fn arrange(&mut self) {
        let (window, editor) = (&self.screen.window, self.overlay.editor.as_ref().filter(|editor| editor.is_open));
        let pixels_per_point = self.screen.egui.egui_ctx().zoom_factor() * window.scale_factor() as f32;
        self.room.fill_screen(window, self.overlay.full_screen == Some(true));
        if self.room.fit(
            window,
            self.sketch.status(),
            editor.map(|editor| editor.width_in(f32::INFINITY) * pixels_per_point),
        ) {
            self.measure();
        }
    }

    /// The overlay takes in keys and clicks only as it runs, and the last may have come since it was drawn.
    fn catch_up(&mut self) {
        // Each click holds what follows it back for one more pass.
        for _ in 0..MOST_LAST_PASSES {
            if self.screen.is_behind() || !self.screen.egui.egui_input().events.is_empty() {
                self.handle(&WindowEvent::RedrawRequested);
            }
        }
    }

    /// Keeps all work. The quickest to keep goes first, since the system may not wait for long.
    pub fn close(mut self) {
        self.catch_up();
        self.sketch.store_params();
        self.terminal.report(&self.sketch, None);
        // Dropping the editor writes its draft, and dropping the recorder finishes its file.
        drop(self.overlay);
        drop(self.recorder);
        self.guard.close();
    }

    pub fn may_close(&mut self) -> bool {
        self.catch_up();
        self.sketch.store_params();
        self.screen.window.request_redraw();
        self.overlay.editor.as_mut().is_none_or(Editor::may_close)
    }
}
