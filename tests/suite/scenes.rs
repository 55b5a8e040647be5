//! Sketches against pictures of the same calls made by Python Kiln (kiln-gl 0.2.0) on Mesa.

use crate::support::{GPU, project};
use kiln_live::image::{self, RgbaImage};
use kiln_live::{Options, Sketch};
use std::path::{Path, PathBuf};

const LEVELS: u8 = 8;
const SHARE_ALLOWED: f64 = 0.002;

pub fn sketches_in(folder: &str) -> Vec<PathBuf> {
    let paths = project(folder).read_dir().unwrap().map(|entry| entry.unwrap().path());
    let sketches: Vec<_> = paths
        .filter(|path| path.extension().is_some_and(|extension| extension == "rhai" || extension == "frag"))
        .collect();
    assert!(!sketches.is_empty());
    sketches
}

fn render(path: &Path, frames: usize, interpret: bool) -> RgbaImage {
    let mut sketch = Sketch::open(
        path,
        &GPU,
        Options { fps: Some(60.0), watch: false, interpret, on_print: Box::new(|_| {}), ..Options::default() },
    );
    for _ in 0..frames {
        sketch.frame().unwrap();
    }
    assert_eq!((&sketch.status().error, &sketch.status().warnings), (&None, &Vec::new()));
    sketch.pixels().unwrap()
}

/// Edges may differ by a pixel, so a colour counts as right if it lies among its neighbours' in `other`.
fn stands_out(picture: &RgbaImage, other: &RgbaImage, x: u32, y: u32) -> bool {
    let around = |at: u32, size: u32| at.saturating_sub(1)..(at + 2).min(size);
    (0..3).any(|channel| {
        let near = || {
            around(x, other.width())
                .flat_map(|x| around(y, other.height()).map(move |y| other.get_pixel(x, y)[channel]))
        };
        let allowed = near().min().unwrap().saturating_sub(LEVELS)..=near().max().unwrap().saturating_add(LEVELS);
        !allowed.contains(&picture.get_pixel(x, y)[channel])
    })
}

#[test]
fn scenes_match_their_expected_pictures() {
    for scene in sketches_in("tests/scenes") {
        let name = Path::new(scene.file_name().unwrap()).with_extension("png");
        let (found, expected) =
            (render(&scene, 6, false), image::open(project("tests/scenes/expected").join(&name)).unwrap().to_rgba8());
        assert_eq!(found.dimensions(), expected.dimensions(), "{name:?}");
        let differing = found.enumerate_pixels().filter(|(x, y, pixel)| *pixel != expected.get_pixel(*x, *y));
        let wrong = differing
            .filter(|&(x, y, _)| stands_out(&found, &expected, x, y) || stands_out(&expected, &found, x, y))
            .count();
        if wrong as f64 > SHARE_ALLOWED * found.pixels().len() as f64 {
            let kept = Path::new(env!("CARGO_TARGET_TMPDIR")).join(&name);
            found.save(&kept).unwrap();
            panic!("{wrong} pixels are wrong: see {}", kept.display());
        }
    }
}

#[test]
fn every_bundled_sketch_draws_something() {
    let sketches = ["scripts", "scripts/gallery", "scripts/lessons"].into_iter().flat_map(sketches_in);
    for sketch in sketches {
        let picture = render(&sketch, 2, false);
        let colours: std::collections::HashSet<_> = picture.pixels().collect();
        assert!(colours.len() > 100, "{sketch:?} has only {} colours", colours.len());
    }
}

#[test]
fn every_bundled_sketch_has_the_same_pixels_when_interpreted() {
    for sketch in
        ["scripts", "scripts/gallery", "scripts/lessons", "tests/bench/lessons"].into_iter().flat_map(sketches_in)
    {
        assert!(render(&sketch, 3, false) == render(&sketch, 3, true), "{sketch:?} differs");
    }
}
