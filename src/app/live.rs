//! A sketch in the window: paces its frames, and passes on its input and its problems.

use crate::capture::Recorder;
use crate::cli::Run;
use crate::input::Input;
use crate::screen::{Screen, picture_area};
use crate::{Failure, report};
use kiln_live::{Capture, Diagnostic, Location, Overlay, Sketch, State, Viewport};
use std::time::{Duration, Instant};
use winit::dpi::LogicalSize;
use winit::event::WindowEvent;
use winit::event_loop::EventLoopProxy;
use winit::keyboard::NamedKey;

/// The window waits this long for the set-up, so that it can open at the sketch's size.
const SHOW_AFTER: Duration = Duration::from_millis(300);

pub struct Live {
    sketch: Sketch,
    screen: Screen,
    pub overlay: Overlay,
    recorder: Recorder,
    input: Input,
    frame_period: Duration,
    next_frame: Instant,
    next_redraw: Option<Instant>,
    /// Set until the window is shown.
    show_by: Option<Instant>,
    /// The fixed size that the window was last fitted to.
    fitted_to: Option<[f32; 2]>,
    errors_reported: u64,
    warnings_reported: Vec<Diagnostic>,
    stuck_reported: Option<(Location, u64, u64)>,
}

impl Live {
    pub fn new(screen: Screen, run: &Run, proxy: EventLoopProxy<()>) -> Self {
        screen.window.set_title(&format!("{} - kiln-live", run.sketch.file_name().unwrap_or_default().display()));
        let wake = move || _ = proxy.send_event(());
        let now = Instant::now();
        let mut live = Self {
            // There is no time limit: the overlay names a stuck loop, and can stop it.
            sketch: Sketch::spawn(&run.sketch, &screen.gpu, run.options(None), wake),
            screen,
            overlay: Overlay::default(),
            recorder: Recorder::new(run.sketch.clone()),
            input: Input::default(),
            frame_period: Duration::ZERO,
            next_frame: now,
            next_redraw: None,
            show_by: Some(now + SHOW_AFTER),
            fitted_to: None,
            errors_reported: 0,
            warnings_reported: Vec::new(),
            stuck_reported: None,
        };
        live.overlay.capture = Some(Capture::default());
        live.measure();
        live
    }

    /// Takes in the window's size, its scale and its display's rate.
    fn measure(&mut self) {
        let window = &self.screen.window;
        let millihertz = window.current_monitor().and_then(|monitor| monitor.refresh_rate_millihertz());
        // A little short, so that where there is vertical sync it sets the pace, not this timer.
        self.frame_period = Duration::from_secs(995) / millihertz.filter(|rate| *rate >= 20_000).unwrap_or(60_000);
        let size = window.inner_size();
        // A minimised window can report no size. The sketch carries on at the one that it had.
        if size.width > 0 && size.height > 0 {
            self.sketch.resize(Viewport {
                width: size.width,
                height: size.height,
                scale: window.scale_factor() as f32,
            });
        }
    }

    pub fn handle(&mut self, event: &WindowEvent) {
        match event {
            WindowEvent::RedrawRequested => {
                let delay = self.screen.draw(|context, window| {
                    self.overlay.show(context, &mut self.sketch);
                    // After the overlay has run, so that a click on a wireframe switch shows at once.
                    Some((self.sketch.texture_with_wireframes(), picture_area(window, &self.sketch)))
                });
                self.next_redraw = Instant::now().checked_add(delay.max(self.frame_period));
                return;
            }
            WindowEvent::Resized(_) | WindowEvent::ScaleFactorChanged { .. } | WindowEvent::Moved(_) => self.measure(),
            WindowEvent::KeyboardInput { event, is_synthetic: false, .. }
                if event.state.is_pressed() && !event.repeat =>
            {
                self.overlay.hidden ^= event.logical_key == NamedKey::F1;
                if let Some(capture) = &mut self.overlay.capture {
                    capture.wants_screenshot |= event.logical_key == NamedKey::F2;
                    capture.is_recording ^= event.logical_key == NamedKey::F3;
                }
                self.screen.window.request_redraw();
            }
            _ => {}
        }
        // Keys are the sketch's alone: with them, Tab and Space would press the overlay's buttons.
        if !matches!(event, WindowEvent::KeyboardInput { .. })
            && self.screen.egui.on_window_event(&self.screen.window, event).repaint
        {
            let soon = Instant::now() + self.frame_period;
            self.next_redraw = Some(self.next_redraw.map_or(soon, |planned| planned.min(soon)));
        }
        self.input.forward(event, self.screen.egui.egui_ctx(), &mut self.sketch);
        if matches!(event, WindowEvent::CursorMoved { .. }) {
            self.input.track(picture_area(&self.screen.window, &self.sketch), &mut self.sketch);
        }
    }

    /// Does what is due, and returns when something next will be.
    pub fn advance(&mut self) -> Result<Option<Instant>, Failure> {
        let now = Instant::now();
        let mut news = self.sketch.collect()?;
        news |= self.capture();
        if now >= self.next_frame && self.sketch.wants_frame() && !self.sketch.is_busy() {
            self.input.track(picture_area(&self.screen.window, &self.sketch), &mut self.sketch);
            news |= self.sketch.frame()?;
            news |= self.capture();
            self.next_frame = (self.next_frame + self.frame_period).max(now);
        }
        if news {
            self.fit_window();
        }
        self.report_problems();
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
        Ok([script, self.next_redraw, self.show_by].into_iter().flatten().min())
    }

    /// After each frame, so that a recording misses none.
    fn capture(&mut self) -> bool {
        self.overlay.capture.as_mut().is_some_and(|controls| self.recorder.serve(controls, &mut self.sketch))
    }

    /// Only a change to the sketch's `size` moves the window, so that one that was resized stays so.
    fn fit_window(&mut self) {
        let (status, window) = (self.sketch.status(), &self.screen.window);
        if !status.fixed_size
            || self.fitted_to.replace(status.canvas_size) == Some(status.canvas_size)
            || window.is_maximized()
        {
            return;
        }
        let wanted = egui::Vec2::from(status.canvas_size);
        let room = window
            .current_monitor()
            .map(|monitor| monitor.size().to_logical::<f32>(window.scale_factor()))
            .filter(|room| room.width > 1.0);
        let shrink = room.map_or(1.0, |room| (egui::vec2(room.width, room.height) * 0.9 / wanted).min_elem().min(1.0));
        // Where the change is made at once, no event follows.
        if window.request_inner_size(LogicalSize::new(wanted.x * shrink, wanted.y * shrink)).is_some() {
            self.measure();
        }
    }

    fn report_problems(&mut self) {
        let status = self.sketch.status();
        status
            .warnings
            .iter()
            .filter(|warning| !self.warnings_reported.contains(warning))
            .for_each(|warning| report("warning", warning));
        self.warnings_reported.clone_from(&status.warnings);
        if std::mem::replace(&mut self.errors_reported, status.error_count) != status.error_count
            && let Some(error) = &status.error
        {
            report("error", error);
        }
        // Once for each version, since a frame that is merely slow gets stuck again and again.
        let stuck = self.sketch.stuck_at().map(|location| (location, status.reload_count, status.error_count));
        if let Some((location, ..)) = stuck.as_ref().filter(|_| stuck != self.stuck_reported) {
            let (line, _) = location.excerpt();
            report(
                "warning",
                format_args!(
                    "{location}: this has been running for more than a second\n  {line}\n  Save a fix, or press Stop."
                ),
            );
            self.stuck_reported = stuck;
        }
    }
}
