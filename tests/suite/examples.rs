//! The programs in `examples`.

use crate::desktop::Desktop;
use kiln_live::image;
use std::fs;
use std::path::Path;
use std::process::Command;

fn example(name: &str, folder: &Path) -> Command {
    let path = Path::new(env!("CARGO_BIN_EXE_kiln-live")).with_file_name("examples").join(name);
    assert!(path.exists(), "a plain `cargo test` builds {path:?}");
    let mut command = Command::new(path);
    command.current_dir(folder);
    command
}

fn output_of(command: &mut Command) -> String {
    let output = command.output().unwrap();
    assert!(output.status.success(), "{output:?}");
    String::from_utf8(output.stdout).unwrap()
}

#[test]
fn those_with_no_window_give_their_results() {
    let folder = tempfile::tempdir().unwrap();
    let (run, pixel) = (
        |name| example(name, folder.path()),
        |name, x, y| image::open(folder.path().join(name)).unwrap().into_rgb8().get_pixel(x, y).0,
    );
    fs::write(folder.path().join("a.rhai"), "fn draw() { background(clock.frame); }").unwrap();
    output_of(run("render").args(["a.rhai", "a.png"]));
    assert_eq!(pixel("a.png", 0, 0), [59; 3]);
    assert_eq!(output_of(&mut run("host_functions")), "the loudest level was 75\n");
    assert_eq!(output_of(run("meshes").arg("b.png")), "1 draw call, and 68 bytes sent for the petal\n");
    assert!(pixel("b.png", 0, 0) == [14, 10, 26] && pixel("b.png", 570, 300)[0] > 200);
}

#[test]
fn those_with_a_window_show_live_sketches() {
    let (desktop, folder) = (Desktop::start(), tempfile::tempdir().unwrap());
    let save =
        |name, color| fs::write(folder.path().join(name), format!("fn draw() {{ background({color:?}); }}")).unwrap();
    save("left.rhai", [255, 0, 0]);
    save("right.rhai", [0, 0, 255]);
    let scene = desktop.run(example("in_a_scene", folder.path()).arg("left.rhai"));
    scene.wait_for("the card", || [(400, 300), (5, 5)].map(|(x, y)| desktop.pixel(x, y)) == [[255, 0, 0], [204; 3]]);
    save("left.rhai", [0, 255, 0]);
    scene.wait_for("the save", || desktop.pixel(400, 300) == [0, 255, 0]);
    drop(scene);

    let panes = desktop.run(example("in_egui", folder.path()).args(["left.rhai", "right.rhai"]));
    let row = |y| [300, 900].map(|x| desktop.pixel(x + 150, y));
    panes.wait_for("both sketches", || row(400) == [[0, 255, 0], [0, 0, 255]]);
    panes.wait_for("an overlay on each", || row(15).iter().flatten().all(|level| *level < 60));
}
