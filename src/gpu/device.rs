//! Finding a graphics device that works.

use crate::canvas::Limits;
use std::fmt::Debug;
use std::sync::{Arc, OnceLock};
use wgpu::rwh::{HasDisplayHandle, HasWindowHandle};
use wgpu::{Backends, DeviceType, Features};

const HOW_TO_INSTALL: &str = if cfg!(target_os = "linux") {
    "Install Mesa's drivers, which also work without a graphics card:\n  \
     Debian, Ubuntu: sudo apt install mesa-vulkan-drivers libvulkan1 libegl1 libgl1-mesa-dri\n  \
     Fedora: sudo dnf install mesa-vulkan-drivers vulkan-loader mesa-libEGL mesa-dri-drivers"
} else {
    "Install the system's updates and the newest driver from the maker of your graphics card."
};

#[derive(Clone, Debug, thiserror::Error)]
pub enum GpuError {
    /// Holds a line for each device that was found and refused.
    #[error("no graphics driver works on this computer\n{0}{HOW_TO_INSTALL}")]
    NoDevice(String),
    #[error(
        "the graphics device failed: {0}\nStart the sketch again. If this repeats, try drawing less, or update the graphics driver."
    )]
    Failed(String),
}

/// A graphics device. Clones share it.
#[derive(Clone, Debug)]
pub struct Gpu {
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
    pub adapter: wgpu::Adapter,
    failure: Arc<OnceLock<String>>,
}

type Opened = (Gpu, Option<wgpu::Surface<'static>>);

impl Gpu {
    /// Draws with a device that the host has made. Its handlers for errors and for a lost device are left as they are.
    pub fn new(adapter: wgpu::Adapter, device: wgpu::Device, queue: wgpu::Queue) -> Self {
        Self { device, queue, adapter, failure: Arc::default() }
    }

    /// Opens the best device that works, with no need for a display.
    ///
    /// It tries Vulkan, Metal or DX12, then GL, then software. `WGPU_BACKEND` narrows the choice.
    pub fn headless() -> Result<Self, GpuError> {
        let descriptor = wgpu::InstanceDescriptor::new_without_display_handle_from_env;
        Self::open(descriptor, |_| Ok(None)).map(|(gpu, _)| gpu)
    }

    /// As [`Gpu::headless`], for a device that can show pictures in `window`.
    pub fn for_window<W>(window: Arc<W>) -> Result<(Self, wgpu::Surface<'static>), GpuError>
    where
        W: HasWindowHandle + HasDisplayHandle + Debug + Send + Sync + 'static,
    {
        let (gpu, surface) = Self::open(
            || wgpu::InstanceDescriptor::new_with_display_handle_from_env(Box::new(window.clone())),
            |instance| instance.create_surface(window.clone()).map(Some),
        )?;
        Ok((gpu, surface.expect("a surface was made for each instance")))
    }

    fn open(
        descriptor: impl Fn() -> wgpu::InstanceDescriptor,
        surface: impl Fn(&wgpu::Instance) -> Result<Option<wgpu::Surface<'static>>, wgpu::CreateSurfaceError>,
    ) -> Result<Opened, GpuError> {
        let mut refusals = String::new();
        let mut attempt = |instance: &wgpu::Instance, adapter: wgpu::Adapter| {
            let info = adapter.get_info();
            let opened = surface(instance).map_err(|error| error.to_string()).and_then(|surface| {
                if surface.as_ref().is_some_and(|surface| !adapter.is_surface_supported(surface)) {
                    return Err("it cannot draw in a window".to_owned());
                }
                Ok((Self::on(adapter).map_err(|error| error.to_string())?, surface))
            });
            opened.map_err(|why| refusals += &format!("{} ({}): {why}\n", info.name, info.backend)).ok()
        };
        let mut software = Vec::new();
        for family in [Backends::PRIMARY, Backends::GL] {
            let mut descriptor = descriptor();
            descriptor.backends &= family;
            let instance = wgpu::Instance::new(descriptor);
            let mut adapters = pollster::block_on(instance.enumerate_adapters(family));
            adapters.sort_by_key(|adapter| adapter.get_info().device_type != DeviceType::DiscreteGpu);
            for adapter in adapters {
                if adapter.get_info().device_type == DeviceType::Cpu {
                    software.push((instance.clone(), adapter));
                } else if let Some(opened) = attempt(&instance, adapter) {
                    return Ok(opened);
                }
            }
        }
        let opened = software.into_iter().find_map(|(instance, adapter)| attempt(&instance, adapter));
        opened.ok_or(GpuError::NoDevice(refusals))
    }

    fn on(adapter: wgpu::Adapter) -> Result<Self, wgpu::RequestDeviceError> {
        let (device, queue) = pollster::block_on(adapter.request_device(&wgpu::DeviceDescriptor {
            required_features: adapter.features()
                & (Features::TIMESTAMP_QUERY
                    | Features::POLYGON_MODE_LINE
                    | Features::FLOAT32_FILTERABLE
                    | Features::TEXTURE_ADAPTER_SPECIFIC_FORMAT_FEATURES),
            required_limits: adapter.limits(),
            ..Default::default()
        }))?;
        // Left alone, wgpu panics on an error such as running out of memory.
        let failure = Arc::new(OnceLock::new());
        let (on_error, on_loss) = (failure.clone(), failure.clone());
        device.on_uncaptured_error(Arc::new(move |error: wgpu::Error| drop(on_error.set(error.to_string()))));
        device.set_device_lost_callback(move |_, message| drop(on_loss.set(message)));
        Ok(Self { device, queue, adapter, failure })
    }

    /// Whether the device has failed since it was opened.
    pub fn check(&self) -> Result<(), GpuError> {
        self.failure.get().map_or(Ok(()), |why| Err(GpuError::Failed(why.clone())))
    }

    /// Blocks until the device has finished all that it has been given.
    pub fn wait(&self) -> Result<(), GpuError> {
        self.wait_for(None)
    }

    pub(super) fn wait_for(&self, submission_index: Option<wgpu::SubmissionIndex>) -> Result<(), GpuError> {
        self.poll(wgpu::PollType::Wait { submission_index, timeout: None })
    }

    pub(super) fn poll(&self, manner: wgpu::PollType) -> Result<(), GpuError> {
        self.device.poll(manner).map_err(|error| GpuError::Failed(error.to_string()))?;
        self.check()
    }

    /// A device has more than the guaranteed ones only if it has asked for them.
    fn features_of(&self, format: wgpu::TextureFormat) -> wgpu::TextureFormatFeatures {
        let (mut features, asked) = (self.adapter.get_texture_format_features(format), self.device.features());
        if !asked.contains(Features::TEXTURE_ADAPTER_SPECIFIC_FORMAT_FEATURES) {
            features.flags &= format.guaranteed_format_features(asked).flags;
        }
        features
    }

    pub(super) fn can_multisample(&self) -> bool {
        let features = self.features_of(super::FORMAT);
        features.flags.sample_count_supported(super::target::SAMPLES)
    }

    pub(super) fn texture_side(&self) -> u32 {
        self.device.limits().max_texture_dimension_2d.min(super::MAX_TEXTURE_SIDE)
    }

    pub(crate) fn limits(&self) -> Limits {
        let limits = self.device.limits();
        let drawable = |format| {
            let features = self.features_of(format);
            let (filters, blends) =
                (wgpu::TextureFormatFeatureFlags::FILTERABLE, wgpu::TextureFormatFeatureFlags::BLENDABLE);
            features.allowed_usages.contains(wgpu::TextureUsages::RENDER_ATTACHMENT)
                && features.flags.contains(filters | blends)
        };
        Limits {
            texture_side: self.texture_side(),
            float_formats: [wgpu::TextureFormat::Rgba16Float, wgpu::TextureFormat::Rgba32Float].map(drawable),
            buffer_bytes: limits.max_buffer_size,
            smooth_by_default: self.adapter.get_info().device_type != DeviceType::Cpu,
        }
    }
}
