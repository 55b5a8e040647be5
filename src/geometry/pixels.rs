//! Pictures in memory, and their files.

use image::metadata::Orientation;
use image::{DynamicImage, ImageDecoder, ImageFormat, ImageReader, Rgba32FImage, RgbaImage};
use std::borrow::Cow;
use std::io::Cursor;

/// Enough for a phone's panorama.
pub const MAX_PIXELS: u64 = 200_000_000;

/// With straight alpha. Floats run from 0 to 1, and beyond.
#[derive(Clone)]
pub enum Pixels {
    Bytes(RgbaImage),
    Floats(Rgba32FImage),
}

/// Each message is the fault, a line break, and the cure.
#[derive(Debug, thiserror::Error)]
pub enum PictureError {
    #[error(
        "a picture of {0} x {1} is not possible\nEach side must be at least 1, with at most {MAX_PIXELS} pixels in all."
    )]
    Size(u32, u32),
    #[error(
        "it is not a PNG, JPEG, WebP, GIF or BMP picture\nConvert it to one of those. iPhones save HEIC unless told otherwise."
    )]
    Format,
    #[error("{0}\nThe file may be damaged or only partly copied.")]
    Damaged(#[from] image::ImageError),
}

pub fn check_size(width: u32, height: u32) -> Result<(), PictureError> {
    if (1..=MAX_PIXELS).contains(&(u64::from(width) * u64::from(height))) {
        Ok(())
    } else {
        Err(PictureError::Size(width, height))
    }
}

fn orientation(decoder: &mut impl ImageDecoder, file: &[u8]) -> Option<Orientation> {
    let exif = decoder.exif_metadata().ok().flatten();
    let exif = exif.as_deref().or_else(|| png_exif(file))?;
    // Many programs copy JPEG's marker into a WebP or a PNG along with the data.
    exif_orientation(exif.strip_prefix(b"Exif\0\0").unwrap_or(exif))
}

/// The standard stores it as a SHORT, which is all that the `image` crate reads. Some programs write a LONG.
fn exif_orientation(exif: &[u8]) -> Option<Orientation> {
    const ORIENTATION_TAG: usize = 0x112;
    const LONG: usize = 4;
    let number = |at: usize, size: usize| {
        let bytes = exif.get(at..)?.get(..size)?.iter();
        let append = |number: usize, byte: &u8| number << 8 | usize::from(*byte);
        Some(if exif.starts_with(b"MM") { bytes.fold(0, append) } else { bytes.rfold(0, append) })
    };
    let directory = number(4, 4)?;
    let mut entries = (0..number(directory, 2)?).map(|index| directory + 2 + index * 12);
    let entry = entries.find(|entry| number(*entry, 2) == Some(ORIENTATION_TAG))?;
    let size = if number(entry + 2, 2)? == LONG { 4 } else { 2 };
    Orientation::from_exif(number(entry + 8, size)?.try_into().ok()?)
}

/// The decoder reads chunks only as far as the pixels, and ImageMagick writes `eXIf` after them.
fn png_exif(file: &[u8]) -> Option<&[u8]> {
    let mut rest = file.strip_prefix(b"\x89PNG\r\n\x1a\n")?;
    loop {
        let length = u32::from_be_bytes(*rest.first_chunk()?) as usize;
        let data = rest.get(8..)?.get(..length)?;
        if &rest[4..8] == b"eXIf" {
            return Some(data);
        }
        // Its length, its name and its checksum take four bytes each.
        rest = rest.get(length + 12..)?;
    }
}

impl Pixels {
    /// How much memory a file's picture will take. 0 for one that `decode` will refuse.
    pub fn decoded_bytes(file: &[u8]) -> usize {
        let reader = ImageReader::new(Cursor::new(file)).with_guessed_format().ok();
        let size = reader.and_then(|reader| reader.into_dimensions().ok());
        let size = size.filter(|(width, height)| check_size(*width, *height).is_ok());
        size.map_or(0, |(width, height)| width as usize * height as usize * 4)
    }

    /// The content says which format it is. A photo is turned the way that its EXIF data says.
    pub fn decode(bytes: &[u8]) -> Result<Self, PictureError> {
        let format =
            image::guess_format(bytes).ok().filter(ImageFormat::reading_enabled).ok_or(PictureError::Format)?;
        let mut reader = ImageReader::with_format(Cursor::new(bytes), format);
        let mut limits = image::Limits::default();
        limits.max_alloc = Some(MAX_PIXELS * 8);
        reader.limits(limits);
        let mut decoder = reader.into_decoder()?;
        let (width, height) = decoder.dimensions();
        check_size(width, height)?;
        let orientation = orientation(&mut decoder, bytes).unwrap_or(Orientation::NoTransforms);
        let mut picture = DynamicImage::from_decoder(decoder)?;
        picture.apply_orientation(orientation);
        Ok(Self::Bytes(picture.into_rgba8()))
    }

    pub fn encode(&self, format: ImageFormat) -> image::ImageResult<Vec<u8>> {
        let picture = self.bytes();
        let mut bytes = Cursor::new(Vec::new());
        if format == ImageFormat::Jpeg {
            // JPEG has no alpha, so it gets the picture as that looks over black.
            let mut picture = picture.into_owned();
            premultiply(&mut picture);
            let encoder = image::codecs::jpeg::JpegEncoder::new_with_quality(&mut bytes, 92);
            DynamicImage::from(picture).into_rgb8().write_with_encoder(encoder)?;
        } else {
            picture.write_to(&mut bytes, format)?;
        }
        Ok(bytes.into_inner())
    }

    pub fn into_bytes(self) -> RgbaImage {
        match self {
            Self::Bytes(picture) => picture,
            Self::Floats(picture) => DynamicImage::from(picture).into_rgba8(),
        }
    }

    pub fn bytes(&self) -> Cow<'_, RgbaImage> {
        match self {
            Self::Bytes(picture) => Cow::Borrowed(picture),
            Self::Floats(_) => Cow::Owned(self.clone().into_bytes()),
        }
    }

    pub fn size(&self) -> glam::UVec2 {
        match self {
            Self::Bytes(picture) => picture.dimensions().into(),
            Self::Floats(picture) => picture.dimensions().into(),
        }
    }

    /// From 0 to 255.
    #[inline(always)]
    pub fn get(&self, x: u32, y: u32) -> [f64; 4] {
        match self {
            Self::Bytes(picture) => picture.get_pixel(x, y).0.map(f64::from),
            Self::Floats(picture) => picture.get_pixel(x, y).0.map(|level| f64::from(level) * 255.0),
        }
    }
}

pub fn premultiply(bytes: &mut [u8]) {
    // Most pictures are opaque, and this loop is one that the compiler can vectorise.
    if bytes.as_chunks().0.iter().fold(u32::MAX, |all, pixel| all & u32::from_le_bytes(*pixel)) >> 24 == 0xff {
        return;
    }
    // Two channels share each multiplication, and the shifts divide by 255 with rounding. It vectorises too.
    const PAIR: u32 = 0x00ff_00ff;
    for pixel in bytes.as_chunks_mut().0 {
        let word = u32::from_le_bytes(*pixel);
        let [red_blue, green_alpha] = [word & PAIR, ((word >> 8) & 0xff) | 0x00ff_0000].map(|pair| {
            let product = pair * (word >> 24) + 0x0080_0080;
            ((product + ((product >> 8) & PAIR)) >> 8) & PAIR
        });
        *pixel = (red_blue | green_alpha << 8).to_le_bytes();
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn premultiplying_rounds_every_level_to_the_nearest() {
        for [level, alpha] in (0..=u16::MAX).map(u16::to_le_bytes) {
            let (color, mut pixel) = ([level, !level, level ^ 0x55], [level, !level, level ^ 0x55, alpha]);
            super::premultiply(&mut pixel);
            let [r, g, b] = color.map(|level| (f64::from(level) * f64::from(alpha) / 255.0).round() as u8);
            assert_eq!(pixel, [r, g, b, alpha]);
        }
    }
}
