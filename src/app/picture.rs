//! Draws the sketch's texture in the window. egui could, but on a software GPU its general shader
//! makes that the dearest part of a frame.

pub struct PicturePainter {
    pipeline: wgpu::RenderPipeline,
    sampler: wgpu::Sampler,
}

impl PicturePainter {
    pub fn new(device: &wgpu::Device, format: wgpu::TextureFormat) -> Self {
        let module = &device.create_shader_module(wgpu::include_wgsl!("picture.wgsl"));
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
                targets: &[Some(format.into())],
            }),
            primitive: Default::default(),
            depth_stencil: None,
            multisample: Default::default(),
            multiview_mask: None,
            cache: None,
        });
        // The texture has just the area's pixels, except for a moment during a resize.
        Self { pipeline, sampler: device.create_sampler(&Default::default()) }
    }

    /// `area` is in the window's pixels.
    pub fn paint(
        &self,
        device: &wgpu::Device,
        pass: &mut wgpu::RenderPass,
        picture: &wgpu::TextureView,
        area: egui::Rect,
    ) {
        let longest_side = device.limits().max_texture_dimension_2d as f32;
        if !area.is_positive() {
            return;
        }
        let entries = [
            wgpu::BindGroupEntry { binding: 0, resource: wgpu::BindingResource::TextureView(picture) },
            wgpu::BindGroupEntry { binding: 1, resource: wgpu::BindingResource::Sampler(&self.sampler) },
        ];
        let layout = &self.pipeline.get_bind_group_layout(0);
        pass.set_pipeline(&self.pipeline);
        pass.set_bind_group(
            0,
            &device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries: &entries }),
            &[],
        );
        pass.set_viewport(
            area.left(),
            area.top(),
            area.width().min(longest_side),
            area.height().min(longest_side),
            0.0,
            1.0,
        );
        pass.draw(0..3, 0..1);
    }
}
