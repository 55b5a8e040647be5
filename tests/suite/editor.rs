//! The editor and the history, driven through their interface.

use crate::overlay::{drag, settle};
use crate::support::{GPU, Live};
use egui::accesskit::Role;
use egui::{Event, Key, Modifiers, Pos2, pos2, vec2};
use egui_kittest::Harness;
use egui_kittest::kittest::Queryable;
use kiln_live::{Editor, Overlay, Sketch};
use std::cell::RefCell;
use std::fs;
use std::path::{Path, PathBuf};
use std::rc::Rc;

struct Desk {
    harness: Harness<'static, Live>,
    overlay: Rc<RefCell<Overlay>>,
    file: PathBuf,
}

impl Desk {
    fn new(source: impl AsRef<[u8]>) -> Self {
        Self::after(|file| fs::write(file, source).unwrap())
    }

    fn after(prepare: impl FnOnce(&Path)) -> Self {
        let live = Live::prepare(&[], |path, options| Sketch::open(path, &GPU, options));
        let (file, overlay) = (live.folder.path().join("sketch.rhai"), Rc::<RefCell<Overlay>>::default());
        prepare(&file);
        let shown = overlay.clone();
        let show = move |ui: &mut egui::Ui, live: &mut Live| shown.borrow_mut().show(ui.ctx(), &mut live.sketch);
        let harness = Harness::builder()
            .with_size([1300.0, 700.0])
            .with_step_dt(0.02)
            .allow_missing_glyphs()
            .build_ui_state(show, live);
        let mut desk = Self { harness, overlay, file };
        desk.reopen();
        desk.click("Edit");
        desk
    }

    fn reopen(&mut self) {
        drop(self.overlay.borrow_mut().editor.take());
        self.overlay.borrow_mut().editor = Some(Editor::new(&self.file));
        settle(&mut self.harness);
    }

    fn click(&mut self, label: &str) {
        self.harness.get_by_label(label).click();
        settle(&mut self.harness);
    }

    fn press(&mut self, modifiers: Modifiers, key: Key) {
        self.harness.key_press_modifiers(modifiers, key);
        settle(&mut self.harness);
    }

    /// At the end of the text.
    fn write(&mut self, text: &str) {
        self.harness.get_by_role(Role::MultilineTextInput).focus();
        self.harness.step();
        self.press(Modifiers::COMMAND, Key::ArrowDown);
        for c in text.chars() {
            match c {
                '\n' => self.harness.key_press(Key::Enter),
                '\t' => self.harness.key_press(Key::Tab),
                _ => self.harness.event(Event::Text(c.into())),
            }
            self.harness.run_steps(2);
        }
    }

    fn save(&mut self) {
        self.press(Modifiers::COMMAND, Key::S);
    }

    fn text(&self) -> String {
        self.harness.get_by_role(Role::MultilineTextInput).value().unwrap()
    }

    fn on_disk(&self) -> String {
        fs::read_to_string(&self.file).unwrap()
    }

    fn says(&self, part: &str) -> bool {
        self.harness.query_all_by_label_contains(part).count() > 0
    }

    fn last_printed(&mut self) -> String {
        self.harness.state_mut().printed().pop().unwrap()
    }

    /// The middle of a character on the first line.
    fn column(&self, column: u8) -> Pos2 {
        let field = self.harness.get_by_role(Role::MultilineTextInput).rect();
        field.min + vec2(34.0 + (f32::from(column) + 0.5) * 8.13, 14.0)
    }

    fn history(&self) -> Vec<String> {
        let mut files: Vec<_> =
            self.file.with_extension("history").read_dir().unwrap().map(|entry| entry.unwrap().path()).collect();
        files.sort();
        files
            .iter()
            .filter(|path| path.extension().unwrap() == "rhai")
            .map(|path| fs::read_to_string(path).unwrap())
            .collect()
    }

    fn wait_for(&mut self, name: &str) {
        let deadline = std::time::Instant::now() + std::time::Duration::from_secs(60);
        while !self.file.with_extension("history").join(name).exists() {
            assert!(std::time::Instant::now() < deadline, "{name} was never written");
            settle(&mut self.harness);
        }
    }
}

#[test]
fn typing_indents_completes_saves_and_undoes() {
    let mut desk = Desk::new("let wobble = 7;\n");
    desk.write("fn draw() {\nno_str\t();\nprint(wob\n);\n}");
    let typed = "let wobble = 7;\nfn draw() {\n    no_stroke();\n    print(wobble);\n}";
    assert_eq!((desk.text().as_str(), desk.on_disk().as_str()), (typed, "let wobble = 7;\n"));
    desk.save();
    assert_eq!((desk.on_disk().as_str(), desk.last_printed().as_str()), (typed, "7"));
    (0..9).for_each(|_| desk.press(Modifiers::COMMAND, Key::Z));
    assert_eq!(desk.text(), "let wobble = 7;\n");
}

#[test]
fn pointing_gives_help_and_tells_what_is_underlined() {
    let mut desk = Desk::new("circle(1, 1, 1); cirlce();");
    desk.click("Close");
    for (column, part) in [(2, "circle(x, y, radius)"), (19, "Did you mean `circle`?")] {
        assert!(!desk.says(part));
        desk.harness.hover_at(desk.column(column));
        desk.harness.run_steps(60);
        assert!(desk.says(part), "{part}");
    }
}

#[test]
fn a_dragged_number_shows_in_the_next_frame_and_is_saved_at_the_end() {
    let mut desk = Desk::new("fn draw() { print(-0.50); }");
    let start = desk.column(21);
    desk.harness.hover_at(start);
    desk.harness.run_steps(2);
    desk.harness.drag_at(start);
    for (points, expected) in [(20.0, "-0.4"), (200.0, "0.5")] {
        desk.harness.hover_at(start + vec2(points, 0.0));
        desk.harness.step();
        desk.harness.state_mut().run(1);
        assert_eq!((desk.last_printed().as_str(), desk.on_disk().as_str()), (expected, "fn draw() { print(-0.50); }"));
    }
    desk.harness.drop_at(start + vec2(200.0, 0.0));
    settle(&mut desk.harness);
    assert_eq!(desk.on_disk(), "fn draw() { print(0.50); }");
}

#[test]
fn picking_a_colour_rewrites_it_in_the_form_that_it_has() {
    for (call, white) in
        [("(255, 0, 0, 255)", "(255, 255, 255, 255)"), ("(\"teal\")", "(\"#ffffff\")"), ("(9)", "(255, 255, 255)")]
    {
        let mut desk = Desk::new(format!("background{call};"));
        let well = desk.harness.get_by_role(Role::ColorWell).rect().center();
        drag(&mut desk.harness, well, well);
        drag(&mut desk.harness, well + vec2(80.0, 120.0), pos2(0.0, 0.0));
        assert_eq!(desk.on_disk(), format!("background{white};"));
        assert_eq!(desk.harness.state_mut().pixel(5, 5), [255; 4]);
    }
}

#[test]
fn a_save_keeps_the_way_that_the_file_is_written() {
    let utf16 = |text: &str| Vec::from_iter(text.encode_utf16().flat_map(u16::to_le_bytes));
    for (before, after) in [
        ("\u{feff}// é\r\n// a\n// b\r\n".into(), "\u{feff}// é\r\n// a\n// b\r\n1;\r\n".into()),
        ("// a\r".into(), "// a\r1;\r".into()),
        (utf16("\u{feff}// é\r\n"), utf16("\u{feff}// é\r\n1;\r\n")),
        (b"// \xe9".to_vec(), b"// \xe9".to_vec()),
    ] {
        let mut desk = Desk::new(before);
        if !desk.says("cannot be edited here") {
            desk.write("1;\n");
        }
        desk.save();
        assert_eq!(fs::read(&desk.file).unwrap(), after);
    }
}

#[cfg(unix)]
#[test]
fn a_save_keeps_a_link_and_permissions() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let mut desk = Desk::after(|file| {
        fs::write(file.with_file_name("real.rhai"), "1;").unwrap();
        symlink("real.rhai", file).unwrap();
        fs::set_permissions(file, PermissionsExt::from_mode(0o750)).unwrap();
    });
    desk.write("2;");
    desk.save();
    assert!(desk.file.is_symlink() && desk.on_disk() == "1;2;");
    assert_eq!(desk.file.metadata().unwrap().permissions().mode() & 0o777, 0o750);
}

#[test]
fn a_change_on_disk_is_taken_in_or_with_unsaved_edits_both_are_kept() {
    for (choice, kept, set_aside) in [("Keep mine", "2;mine;", "theirs;"), ("Use the file", "theirs;", "2;mine;")] {
        let mut desk = Desk::new("11;");
        fs::write(&desk.file, "2;").unwrap();
        settle(&mut desk.harness);
        desk.write("mine;");
        fs::write(&desk.file, "theirs;").unwrap();
        desk.save();
        assert!(desk.says("changed elsewhere"));
        assert_eq!((desk.text().as_str(), desk.on_disk().as_str()), ("2;mine;", "theirs;"));
        desk.click(choice);
        assert_eq!((desk.text().as_str(), desk.on_disk().as_str()), (kept, kept));
        assert!(desk.history().contains(&set_aside.into()) && !desk.says("changed elsewhere"));
    }
}

#[test]
fn a_failed_save_and_closing_lose_nothing() {
    let mut desk = Desk::new("print(1);");
    let mut permissions = desk.file.metadata().unwrap().permissions();
    permissions.set_readonly(true);
    fs::set_permissions(&desk.file, permissions).unwrap();
    desk.write("print(2);");
    desk.save();
    assert!(desk.says("Not saved: the file is read-only"));
    assert_eq!((desk.on_disk().as_str(), desk.last_printed().as_str()), ("print(1);", "2"));
    desk.wait_for("unsaved.rhai");
    desk.write("3;");
    desk.reopen();
    assert!(desk.says("were not saved") && desk.text() == "print(1);print(2);3;");
}

#[test]
fn with_nowhere_to_write_history_is_off_and_the_window_stays_open_for_unsaved_edits() {
    let mut desk = Desk::after(|file| {
        fs::write(file, "fn draw() { print(1); }").unwrap();
        fs::write(file.with_extension("history"), "in the way").unwrap();
    });
    let may_close = |desk: &Desk| desk.overlay.borrow_mut().editor.as_mut().unwrap().may_close();
    assert!(may_close(&desk));
    desk.write("2;");
    assert!(desk.says("History is off") && desk.last_printed() == "1" && !may_close(&desk));
    settle(&mut desk.harness);
    desk.click("Close anyway");
    assert!(may_close(&desk));
}

#[test]
fn history_previews_and_restores_and_first_keeps_the_current_text() {
    let version = |shade: &str| format!("fn draw() {{ background({shade}); }}");
    let mut desk = Desk::new(version("200"));
    desk.wait_for("0001.jpg");
    for shade in ["oops", "9", "oops again"] {
        desk.harness.state_mut().save(&version(shade));
        settle(&mut desk.harness);
    }
    desk.wait_for("0002.jpg");
    assert_eq!(desk.history(), [version("200"), version("9")], "only those that ran");
    let thumbnail = kiln_live::image::open(desk.file.with_extension("history").join("0001.jpg")).unwrap().into_luma8();
    assert!(thumbnail.dimensions() == (160, 120) && thumbnail.get_pixel(9, 9)[0].abs_diff(200) < 3);

    desk.write(" // mine");
    desk.click("History");
    for (label, shade) in [("Version 1", 200), ("Version 2", 9), ("Version 1", 200)] {
        desk.click(label);
        assert_eq!((desk.harness.state_mut().pixel(0, 0)[0], desk.on_disk()), (shade, version("oops again")));
    }
    desk.click("Restore");
    assert_eq!((desk.on_disk(), desk.text()), (version("200"), version("200")));
    assert_eq!(desk.history()[2..4], [version("oops again"), version("oops again") + " // mine"]);
}

#[test]
fn history_is_bounded_and_removes_only_its_own_files() {
    let mut desk = Desk::after(|file| {
        let folder = file.with_extension("history");
        fs::create_dir(&folder).unwrap();
        (1..=500).for_each(|number| fs::write(folder.join(format!("{number:04}.rhai")), number.to_string()).unwrap());
        fs::write(folder.join("1.rhai"), "mine").unwrap();
        fs::write(file, "501").unwrap();
    });
    desk.wait_for("0501.jpg");
    let kept = desk.history();
    assert_eq!((kept.len(), kept[0].as_str(), kept[500].as_str()), (501, "2", "mine"));
}
