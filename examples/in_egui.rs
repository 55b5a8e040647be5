//! Shows sketches side by side in an egui program, each with its overlay. Saving one changes it.

use eframe::egui;
use kiln_live::{Event, Gpu, MouseButton, Options, Overlay, Sketch, Viewport, wgpu};

struct Pane {
    sketch: Sketch,
    overlay: Overlay,
    texture: egui::TextureId,
}

impl Pane {
    fn show(&mut self, ui: &mut egui::Ui, state: &eframe::egui_wgpu::RenderState) -> Result<(), kiln_live::Error> {
        let (room, scale) = (ui.available_size(), ui.pixels_per_point());
        self.sketch.resize(Viewport { width: (room.x * scale) as u32, height: (room.y * scale) as u32, scale });
        self.sketch.frame()?;

        // A later frame may be in another texture, so egui is told each time.
        let picture = self.sketch.texture_with_wireframes();
        state.renderer.write().update_egui_texture_from_wgpu_texture(
            &state.device,
            &picture,
            wgpu::FilterMode::Linear,
            self.texture,
        );
        let size = egui::vec2(picture.texture().width() as f32, picture.texture().height() as f32) / scale;
        let image = ui.add(egui::Image::new((self.texture, size)).sense(egui::Sense::click()));

        if let Some(pointer) = image.hover_pos() {
            let at = (pointer - image.rect.min) / size * egui::Vec2::from(self.sketch.status().canvas_size);
            self.sketch.send(Event::MouseMoved { x: at.x.into(), y: at.y.into() });
        }
        if image.clicked() {
            self.sketch.send(Event::MousePressed(MouseButton::Left));
            self.sketch.send(Event::MouseReleased(MouseButton::Left));
        }
        self.overlay.show_over(&image, &mut self.sketch);
        Ok(())
    }
}

struct Host(Vec<Pane>);

impl eframe::App for Host {
    fn ui(&mut self, ui: &mut egui::Ui, frame: &mut eframe::Frame) {
        let state = frame.wgpu_render_state().expect("it was there at the start");
        ui.columns(self.0.len(), |columns| {
            for (ui, pane) in columns.iter_mut().zip(&mut self.0) {
                pane.show(ui, state).unwrap_or_else(|error| _ = ui.label(error.to_string()));
            }
        });
        ui.ctx().request_repaint();
    }
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    if std::env::args_os().len() < 2 {
        return Err("usage: in_egui SKETCH.rhai...".into());
    }
    let viewport = egui::ViewportBuilder::default().with_inner_size([1200.0, 500.0]);
    let start = |context: &eframe::CreationContext| {
        let state = context.wgpu_render_state.as_ref().ok_or("eframe is not drawing with wgpu")?;
        let gpu = Gpu::new(state.adapter.clone(), state.device.clone(), state.queue.clone());
        let pane = |path| {
            // On a thread of its own, a sketch that is stuck cannot hold the window up.
            let mut sketch = Sketch::spawn(path, &gpu, Options::default(), || {});
            let texture = state.renderer.write().register_native_texture(
                &state.device,
                &sketch.texture(),
                wgpu::FilterMode::Linear,
            );
            Pane { sketch, overlay: Overlay::default(), texture }
        };
        Ok(Box::new(Host(std::env::args_os().skip(1).map(pane).collect())) as _)
    };
    Ok(eframe::run_native(
        "Sketches in egui",
        eframe::NativeOptions { viewport, ..Default::default() },
        Box::new(start),
    )?)
}
