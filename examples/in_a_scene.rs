//! Puts a live sketch on a swinging card, in a scene that this program draws with its own window and device.

use kiln_live::{Gpu, Options, Sketch, wgpu};
use std::error::Error;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Instant;
use winit::application::ApplicationHandler;
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, EventLoop};
use winit::window::{Window, WindowId};

const CARD: &str = "
@group(0) @binding(0) var picture: texture_2d<f32>;
@group(0) @binding(1) var smoothing: sampler;

struct Corner { @builtin(position) position: vec4f, @location(0) uv: vec2f }

// The instance's number is the time in milliseconds, which saves a uniform.
@vertex fn vertex(@builtin(vertex_index) index: u32, @builtin(instance_index) time: u32) -> Corner {
    let uv = vec2f(vec2u(index & 1u, index >> 1u));
    let angle = 0.7 * sin(f32(time) / 1000.0);
    let across = uv.x * 2.0 - 1.0;
    return Corner(vec4f(across * cos(angle), 1.0 - uv.y * 2.0, 0.5, 1.5 + 0.5 * across * sin(angle)), uv);
}

@fragment fn fragment(corner: Corner) -> @location(0) vec4f { return textureSample(picture, smoothing, corner.uv); }";

struct Scene {
    window: Arc<Window>,
    surface: wgpu::Surface<'static>,
    config: wgpu::SurfaceConfiguration,
    gpu: Gpu,
    pipeline: wgpu::RenderPipeline,
    sampler: wgpu::Sampler,
    sketch: Sketch,
    began: Instant,
}

impl Scene {
    fn new(event_loop: &ActiveEventLoop, path: PathBuf) -> Result<Self, Box<dyn Error>> {
        let window =
            Arc::new(event_loop.create_window(Window::default_attributes().with_title("A sketch in a scene"))?);
        let instance =
            wgpu::Instance::new(wgpu::InstanceDescriptor::new_with_display_handle_from_env(Box::new(window.clone())));
        let surface = instance.create_surface(window.clone())?;
        let wanted = wgpu::RequestAdapterOptions { compatible_surface: Some(&surface), ..Default::default() };
        let adapter = pollster::block_on(instance.request_adapter(&wanted))?;
        let (device, queue) = pollster::block_on(adapter.request_device(&Default::default()))?;
        let mut config = surface.get_default_config(&adapter, 1, 1).ok_or("the device cannot draw in this window")?;
        // The sketch's colours are stored as they are to be shown.
        config.format = config.format.remove_srgb_suffix();

        let module = &device.create_shader_module(wgpu::ShaderModuleDescriptor {
            label: None,
            source: wgpu::ShaderSource::Wgsl(CARD.into()),
        });
        let pipeline = device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: None,
            layout: None,
            vertex: wgpu::VertexState {
                module,
                entry_point: None,
                compilation_options: Default::default(),
                buffers: &[],
            },
            fragment: Some(wgpu::FragmentState {
                module,
                entry_point: None,
                compilation_options: Default::default(),
                targets: &[Some(config.format.into())],
            }),
            primitive: wgpu::PrimitiveState { topology: wgpu::PrimitiveTopology::TriangleStrip, ..Default::default() },
            depth_stencil: None,
            multisample: Default::default(),
            multiview_mask: None,
            cache: None,
        });
        let sampler = device
            .create_sampler(&wgpu::SamplerDescriptor { min_filter: wgpu::FilterMode::Linear, ..Default::default() });
        surface.configure(&device, &config);

        let gpu = Gpu::new(adapter, device, queue);
        let sketch = Sketch::open(path, &gpu, Options::default());
        Ok(Self { window, surface, config, gpu, pipeline, sampler, sketch, began: Instant::now() })
    }

    fn draw(&mut self) -> Result<(), kiln_live::Error> {
        let (Gpu { device, queue, .. }, size) = (&self.gpu, self.window.inner_size());
        if (size.width.max(1), size.height.max(1)) != (self.config.width, self.config.height) {
            (self.config.width, self.config.height) = (size.width.max(1), size.height.max(1));
            self.surface.configure(device, &self.config);
        }

        let errors = self.sketch.status().error_count;
        self.sketch.set_time(self.began.elapsed().as_secs_f64());
        self.sketch.frame()?;
        if let Some(error) = self.sketch.status().error.as_ref().filter(|_| self.sketch.status().error_count > errors) {
            eprintln!("{error}");
        }
        let picture = self.sketch.texture();

        let wgpu::CurrentSurfaceTexture::Success(screen) = self.surface.get_current_texture() else {
            self.surface.configure(device, &self.config);
            return Ok(());
        };
        let entries = [
            wgpu::BindGroupEntry { binding: 0, resource: wgpu::BindingResource::TextureView(&picture) },
            wgpu::BindGroupEntry { binding: 1, resource: wgpu::BindingResource::Sampler(&self.sampler) },
        ];
        let layout = &self.pipeline.get_bind_group_layout(0);
        let wall = wgpu::LoadOp::Clear(wgpu::Color { r: 0.8, g: 0.8, b: 0.8, a: 1.0 });
        let mut encoder = device.create_command_encoder(&Default::default());
        let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            color_attachments: &[Some(wgpu::RenderPassColorAttachment {
                view: &screen.texture.create_view(&Default::default()),
                depth_slice: None,
                resolve_target: None,
                ops: wgpu::Operations { load: wall, store: wgpu::StoreOp::Store },
            })],
            ..Default::default()
        });
        let time = self.began.elapsed().as_millis() as u32;
        pass.set_pipeline(&self.pipeline);
        pass.set_bind_group(
            0,
            &device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries: &entries }),
            &[],
        );
        pass.draw(0..4, time..time + 1);
        drop(pass);
        queue.submit([encoder.finish()]);
        queue.present(screen);
        Ok(())
    }
}

struct Host {
    path: PathBuf,
    scene: Option<Scene>,
}

impl ApplicationHandler for Host {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        self.scene = Some(Scene::new(event_loop, self.path.clone()).expect("the scene needs a window and a device"));
    }

    fn window_event(&mut self, event_loop: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        match (&mut self.scene, event) {
            (Some(scene), WindowEvent::RedrawRequested) => {
                scene.draw().expect("the device has failed");
                scene.window.request_redraw();
            }
            (_, WindowEvent::CloseRequested) => {
                self.scene = None;
                event_loop.exit();
            }
            _ => {}
        }
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    let path = std::env::args_os().nth(1).ok_or("usage: in_a_scene SKETCH.rhai")?.into();
    Ok(EventLoop::new()?.run_app(&mut Host { path, scene: None })?)
}
