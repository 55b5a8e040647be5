//! Draws a rosette from one Vbo, with no script, and saves it.

use kiln_live::glam::{Affine2, Vec2, vec3};
use kiln_live::{Blend, Canvas, Geometry, Gpu, Mode};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let picture = std::env::args_os().nth(1).ok_or("usage: meshes PICTURE.png")?;
    let mut canvas = Canvas::new(&Gpu::headless()?, 600, 600)?;
    let petal = canvas.upload(Geometry {
        mode: Mode::TriangleFan,
        vertices: &[vec3(0.0, 0.0, 0.0), vec3(170.0, -50.0, 0.0), vec3(280.0, 0.0, 0.0), vec3(170.0, 50.0, 0.0)],
        colors: &[[255, 190, 60, 20], [230, 50, 110, 120], [255; 4], [60, 90, 240, 120]],
        ..Geometry::default()
    })?;
    canvas.write_colors(&petal, 2, &[[255, 170, 60, 255]])?;

    canvas.clear([14, 10, 26, 255]);
    canvas.set_blend(Blend::Add);
    for turn in 0..24 {
        let angle = turn as f32 * std::f32::consts::TAU / 24.0;
        canvas.draw(&petal, Affine2::from_angle_translation(angle, Vec2::splat(300.0)), [255; 4])?;
    }
    let work = canvas.finish()?;
    println!("{} draw call, and {} bytes sent for the petal", work.draw_calls, petal.uploaded().bytes);
    Ok(canvas.pixels()?.save(picture)?)
}
