//! The window's event loop. It shows a sketch, or the gallery until one is picked.

use crate::cli::Run;
use crate::gallery::Gallery;
use crate::live::Live;
use crate::screen::Screen;
use crate::{Failure, interrupt};
use kiln_live::{Editor, Viewport};
use std::time::Instant;
use winit::application::ApplicationHandler;
use winit::dpi::LogicalSize;
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, ControlFlow, EventLoop, EventLoopProxy};
use winit::window::{Window, WindowId};

pub fn run(run: Option<Run>) -> Result<(), Failure> {
    let no_display = |_| {
        let instead = match &run {
            Some(run) => {
                format!("To draw into a file instead: kiln-live render {} -o picture.png", run.sketch.display())
            }
            None => "`kiln-live examples` lists the bundled sketches, and `kiln-live --help` the commands.".into(),
        };
        format!("there is no display to open a window on\n{instead}")
    };
    let event_loop = EventLoop::new().map_err(no_display)?;
    let proxy = event_loop.create_proxy();
    interrupt::catch(move || _ = proxy.send_event(()))?;
    let mut app = App { run, proxy: event_loop.create_proxy(), stage: None, outcome: Ok(()) };
    event_loop.run_app(&mut app)?;
    app.outcome
}

enum Stage {
    Choosing { screen: Box<Screen>, gallery: Gallery, next_redraw: Option<Instant> },
    Running(Box<Live>),
}

struct App {
    run: Option<Run>,
    proxy: EventLoopProxy<()>,
    stage: Option<Stage>,
    outcome: Result<(), Failure>,
}

impl App {
    fn open(&self, event_loop: &ActiveEventLoop) -> Result<Stage, Failure> {
        let size = LogicalSize::<u32>::from(Viewport::DEFAULT_POINTS);
        let window =
            Window::default_attributes().with_title("kiln-live").with_inner_size(size).with_visible(self.run.is_none());
        let screen = Screen::new(event_loop.create_window(window)?)?;
        Ok(match &self.run {
            Some(run) => Stage::Running(Live::new(screen, run, self.proxy.clone()).into()),
            None => Stage::Choosing {
                gallery: Gallery::new(screen.egui.egui_ctx()),
                screen: screen.into(),
                next_redraw: Some(Instant::now()),
            },
        })
    }

    /// Does what is due, and returns when something next will be.
    fn advance(&mut self, event_loop: &ActiveEventLoop) -> Result<Option<Instant>, Failure> {
        let has_picked =
            |stage: &mut Stage| matches!(stage, Stage::Choosing { gallery, .. } if gallery.picked.is_some());
        if let Some(Stage::Choosing { screen, gallery, .. }) = self.stage.take_if(has_picked)
            && let Some(copy) = gallery.picked
        {
            crate::starting::say_how_to_run(&copy).ok();
            let mut live = Live::new(*screen, &Run::plain(copy.clone()), self.proxy.clone());
            live.overlay.capture.get_or_insert_default().note = format!("Your copy is {}", copy.display());
            live.overlay.editor.iter_mut().for_each(|editor| editor.is_open = true);
            self.stage = Some(Stage::Running(live.into()));
        }
        match &mut self.stage {
            Some(Stage::Running(live)) if live.overlay.editor.as_ref().is_some_and(Editor::insists_on_closing) => {
                event_loop.exit();
                Ok(None)
            }
            Some(Stage::Running(live)) => live.advance(),
            Some(Stage::Choosing { screen, next_redraw, .. }) => {
                next_redraw.take_if(|planned| Instant::now() >= *planned).inspect(|_| screen.window.request_redraw());
                Ok(*next_redraw)
            }
            None => Ok(None),
        }
    }

    fn give_up(&mut self, event_loop: &ActiveEventLoop, failure: Failure) {
        self.outcome = Err(failure);
        event_loop.exit();
    }
}

impl ApplicationHandler for App {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        if self.stage.is_none() {
            match self.open(event_loop) {
                Ok(stage) => self.stage = Some(stage),
                Err(failure) => self.give_up(event_loop, failure),
            }
        }
    }

    fn window_event(&mut self, event_loop: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        match (&mut self.stage, event) {
            (Some(Stage::Running(live)), WindowEvent::CloseRequested) => {
                if live.may_close() {
                    event_loop.exit();
                }
            }
            (_, WindowEvent::CloseRequested | WindowEvent::Destroyed) => event_loop.exit(),
            (Some(Stage::Running(live)), event) => live.handle(&event),
            (Some(Stage::Choosing { screen, gallery, next_redraw }), WindowEvent::RedrawRequested) => {
                *next_redraw = Instant::now().checked_add(screen.draw(|context, _| {
                    context.root_ui(|ui| gallery.show(ui));
                    None
                }));
            }
            (Some(Stage::Choosing { screen, .. }), event) => {
                if screen.egui.on_window_event(&screen.window, &event).repaint {
                    screen.window.request_redraw();
                }
            }
            (None, _) => {}
        }
    }

    /// It comes straight after the window's own events, so no key that was typed before a signal is left unread.
    fn user_event(&mut self, event_loop: &ActiveEventLoop, (): ()) {
        if interrupt::has_come() {
            event_loop.exit();
        }
    }

    fn about_to_wait(&mut self, event_loop: &ActiveEventLoop) {
        match (!event_loop.exiting()).then(|| self.advance(event_loop)) {
            Some(Ok(next)) => event_loop.set_control_flow(next.map_or(ControlFlow::Wait, ControlFlow::WaitUntil)),
            Some(Err(failure)) => self.give_up(event_loop, failure),
            None => {}
        }
    }

    /// The surface must go while the display is still connected.
    fn exiting(&mut self, _: &ActiveEventLoop) {
        if let Some(Stage::Running(live)) = self.stage.take() {
            live.close();
        }
    }
}
