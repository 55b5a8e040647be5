//! Puts the picture and the overlay on the window's surface.

use crate::Failure;
use crate::picture::PicturePainter;
use egui::Rect;
use kiln_live::Gpu;
use std::sync::Arc;
use std::time::Duration;
use wgpu::CurrentSurfaceTexture as Acquired;
use winit::window::Window;

/// Round a fixed canvas, and dark enough to tell from a black one.
const SURROUND: wgpu::Color = wgpu::Color { r: 0.07, g: 0.075, b: 0.09, a: 1.0 };

pub struct Screen {
    pub window: Arc<Window>,
    pub gpu: Gpu,
    pub egui: egui_winit::State,
    surface: wgpu::Surface<'static>,
    config: wgpu::SurfaceConfiguration,
    configured: bool,
    /// Input that has been held back for the next draw.
    held: Vec<egui::Event>,
    painter: egui_wgpu::Renderer,
    picture: PicturePainter,
}

impl Screen {
    pub fn new(window: Window) -> Result<Self, Failure> {
        let window = Arc::new(window);
        let (gpu, surface) = Gpu::for_window(window.clone())?;
        let config = wgpu::SurfaceConfiguration {
            // Not sRGB, so that the canvas's values reach the screen as they are.
            format: egui_wgpu::preferred_framebuffer_format(&surface.get_capabilities(&gpu.adapter).formats)?,
            present_mode: wgpu::PresentMode::AutoVsync,
            ..surface.get_default_config(&gpu.adapter, 1, 1).ok_or("the graphics device cannot draw in this window")?
        };
        let options = egui_wgpu::RendererOptions { dithering: false, ..Default::default() };
        let painter = egui_wgpu::Renderer::new(&gpu.device, config.format, options);
        let longest_side = Some(gpu.device.limits().max_texture_dimension_2d as usize);
        let scale = Some(window.scale_factor() as f32);
        let egui = egui_winit::State::new(
            egui::Context::default(),
            egui::ViewportId::ROOT,
            &window,
            scale,
            None,
            longest_side,
        );
        egui.egui_ctx().set_theme(egui::Theme::Dark);
        let picture = PicturePainter::new(&gpu.device, config.format);
        Ok(Self { window, gpu, egui, surface, config, configured: false, held: Vec::new(), painter, picture })
    }

    /// `show` lays out the interface, and gives any picture to go under it. Returns how soon to draw again.
    pub fn draw(
        &mut self,
        mut show: impl FnMut(&egui::Context, &Window) -> Option<(wgpu::TextureView, Rect)>,
    ) -> Duration {
        let surface_texture = match self.acquire() {
            Ok(texture) => texture,
            Err(retry) => return retry,
        };
        let input = self.take_input();
        let (context, mut picture) = (self.egui.egui_ctx().clone(), None);
        let mut output = context.run_pass(input, |context| picture = show(context, &self.window));
        self.egui.handle_platform_output(&self.window, std::mem::take(&mut output.platform_output));
        let pixels_per_point = output.pixels_per_point;
        let jobs = context.tessellate(output.shapes, pixels_per_point);

        let Gpu { device, queue, .. } = &self.gpu;
        for (id, deltas) in output.textures_delta.set.drain() {
            deltas.iter().for_each(|delta| self.painter.update_texture(device, queue, id, delta));
        }
        let size =
            egui_wgpu::ScreenDescriptor { size_in_pixels: [self.config.width, self.config.height], pixels_per_point };
        let mut encoder = device.create_command_encoder(&Default::default());
        let preparations = self.painter.update_buffers(device, queue, &mut encoder, &jobs, &size);
        let attachment = wgpu::RenderPassColorAttachment {
            view: &surface_texture.texture.create_view(&Default::default()),
            depth_slice: None,
            resolve_target: None,
            ops: wgpu::Operations { load: wgpu::LoadOp::Clear(SURROUND), store: wgpu::StoreOp::Store },
        };
        let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            color_attachments: &[Some(attachment)],
            ..Default::default()
        });
        picture.into_iter().for_each(|(picture, area)| self.picture.paint(device, &mut pass, &picture, area));
        self.painter.render(&mut pass.forget_lifetime(), &jobs, &size);
        queue.submit(preparations.into_iter().chain([encoder.finish()]));
        queue.present(surface_texture);
        output.textures_delta.free.drain().for_each(|id| self.painter.free_texture(&id));
        if !self.held.is_empty() {
            return Duration::ZERO;
        }
        output.viewport_output.get(&egui::ViewportId::ROOT).map_or(Duration::MAX, |viewport| viewport.repaint_delay)
    }

    /// A slider misses a tap that begins and ends within one frame, so the end waits for the next.
    fn take_input(&mut self) -> egui::RawInput {
        let mut input = self.egui.take_egui_input(&self.window);
        input.events.splice(..0, self.held.drain(..));
        let is_button =
            |event: &egui::Event, down| matches!(event, egui::Event::PointerButton { pressed, .. } if *pressed == down);
        if let Some(press) = input.events.iter().position(|event| is_button(event, true))
            && let Some(later) = input.events[press..].iter().position(|event| is_button(event, false))
        {
            self.held = input.events.split_off(press + later);
        }
        input
    }

    /// Whether egui has yet to see some of a click.
    pub fn is_behind(&self) -> bool {
        !self.held.is_empty()
    }

    /// Without a texture, says when to try again.
    fn acquire(&mut self) -> Result<wgpu::SurfaceTexture, Duration> {
        let (size, longest_side) = (self.window.inner_size(), self.gpu.device.limits().max_texture_dimension_2d);
        let size = (size.width.min(longest_side), size.height.min(longest_side));
        if size.0 == 0 || size.1 == 0 {
            return Err(Duration::MAX);
        }
        if !self.configured || size != (self.config.width, self.config.height) {
            (self.config.width, self.config.height) = size;
            self.surface.configure(&self.gpu.device, &self.config);
        }
        let acquired = self.surface.get_current_texture();
        self.configured = matches!(acquired, Acquired::Success(_) | Acquired::Timeout | Acquired::Occluded);
        match acquired {
            Acquired::Success(texture) | Acquired::Suboptimal(texture) => Ok(texture),
            Acquired::Outdated => Err(Duration::from_millis(5)),
            Acquired::Timeout | Acquired::Occluded | Acquired::Lost | Acquired::Validation => {
                Err(Duration::from_millis(100))
            }
        }
    }
}
