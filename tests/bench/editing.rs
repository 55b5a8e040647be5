//! How soon a drag or a key in the editor shows on the screen.

use crate::desktop::Desktop;
use crate::{helpers, summary};
use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};
use x11rb::connection::Connection;
use x11rb::protocol::xproto::{KEY_PRESS_EVENT, KEY_RELEASE_EVENT, MOTION_NOTIFY_EVENT};
use x11rb::protocol::xtest::ConnectionExt;

const TIMES: i16 = 41;
/// As Xvfb numbers them.
const SPACE_AND_BACKSPACE: [u8; 2] = [65, 22];

pub fn run(desktop: &Desktop, sketch: &Path) {
    let input = x11rb::connect(Some(&desktop.display)).unwrap().0;
    let send =
        |kind, detail, x, y| input.xtest_fake_input(kind, detail, 0, 0, x, y, 0).and_then(|_| input.flush()).unwrap();
    let xdotool = |arguments: &str| {
        Command::new("xdotool").args(arguments.split(' ')).env("DISPLAY", &desktop.display).status().unwrap();
        std::thread::sleep(Duration::from_millis(500));
    };
    println!("\n| Sketch | Drag to new frame | Key to new text |\n|---|---|---|");
    for (name, lines) in [("one circle", 0), ("2,000 lines", 2_000), ("20,000 lines", 20_000)] {
        std::fs::write(sketch, format!("fn draw() {{ background(100); circle(400, 300, 50); }}\n{}", helpers(lines)))
            .unwrap();
        let program = desktop.launch(sketch, &[]);
        program.wait_for(name, || desktop.pixel(10, 590) == [100; 3]);
        xdotool("search --name kiln-live windowfocus --sync key --window 0 F4");
        let time = |area: [i16; 2], act: &dyn Fn(i16)| {
            let look = || desktop.area(area[0], area[1], 40, 10);
            let one = |step| {
                std::thread::sleep(Duration::from_millis(150 + step as u64 * 7 % 17));
                let (before, began) = (look(), Instant::now());
                act(step);
                program.wait_for(name, || look() != before);
                began.elapsed()
            };
            summary((0..TIMES).map(one).collect())
        };
        // The gutter is wider for more lines.
        let number = 241 + 8 * (lines + 11).ilog10() as i16;
        xdotool(&format!("mousemove {number} 50"));
        xdotool("mousedown 1");
        let drags = time([600, 580], &|step| send(MOTION_NOTIFY_EVENT, 0, number + 10 + step * 2, 50));
        xdotool("mouseup 1 mousemove 600 500 key Home");
        let keys = time([380, 45], &|step| {
            [KEY_PRESS_EVENT, KEY_RELEASE_EVENT]
                .into_iter()
                .for_each(|kind| send(kind, SPACE_AND_BACKSPACE[step as usize % 2], 0, 0))
        });
        println!("| {name} | {drags} | {keys} |");
        drop(program);
        std::fs::remove_dir_all(sketch.with_extension("history")).unwrap();
    }
}
