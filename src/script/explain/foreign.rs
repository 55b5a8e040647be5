//! Names from p5.js, Processing, JavaScript, Python and Python Kiln, and what to write instead.

/// Those that differ only as `noStroke` does from `no_stroke` need no row.
const NAMES: &[(&str, &str)] = &[
    ("createCanvas", "Write `size(width, height)`."),
    ("strokeWeight", "Write `stroke_width(width)`."),
    (
        "push pop pushMatrix popMatrix push_matrix pop_matrix reset_matrix resetMatrix",
        "Put the drawing in `with transform() { }`, which undoes its moves at the end.",
    ),
    ("transform", "Write `with transform() { }`."),
    ("pushStyle popStyle", "Put the drawing in `with style() { }`."),
    ("map", "To take a number from one range to another, write `remap(x, from_low, from_high, to_low, to_high)`."),
    ("constrain", "Write `clamp(x, low, high)`."),
    ("color colour Colour", "To draw in a colour, write `fill(r, g, b)`. To keep one, write `Color(r, g, b)`."),
    ("colorMode HSB", "Write `fill(hsb(hue, saturation, brightness))`, with each from 0 to 255."),
    ("lerpColor", "Write `lerp(from, to, t)`."),
    ("blendMode", "Write `blend(\"add\")`."),
    ("point", "Write `circle(x, y, 1)`."),
    ("square", "Write `rect(x, y, side, side)`."),
    (
        "quad beginShape endShape vertex shape",
        "Write `polygon([[x1, y1], [x2, y2], ...])`, or `polyline` to leave it open.",
    ),
    (
        "rectMode rect_mode ellipseMode imageMode",
        "A `rect` starts at its corner, and a `circle` at its centre. Subtract half the size to centre one.",
    ),
    ("angleMode", "Angles are in radians. Write `radians(degrees)`."),
    ("createVector PVector", "Write `vec2(x, y)` or `vec3(x, y, z)`."),
    ("mag magnitude", "Write `vector.length()`."),
    ("heading", "Write `vector.angle()`."),
    ("add sub mult div", "Vectors use `+`, `-`, `*` and `/`."),
    ("loadImage createImage", "Write `Image(\"photo.png\")`, or `Image(width, height)`."),
    ("image", "Write `picture.draw(x, y)`."),
    ("loadPixels updatePixels", "Leave it out. `picture.set_pixel(x, y, colour)` shows at the next draw."),
    ("createGraphics", "Write `Fbo(width, height)`, and draw into it in `with fbo { }`."),
    (
        "createSlider createCheckbox createColorPicker createSelect",
        "Write `param(\"size\", 50, 0, 100)`, which gives the value.",
    ),
    ("loadFont", "Write `Font(\"name.ttf\")`."),
    ("loadShader createShader", "Write `Shader(\"name.frag\")`."),
    ("box", "Make a `cube(...)` once, and draw it in `with camera { }`."),
    ("noLoop", "For a still picture, draw at the top of the file and have no `fn draw`."),
    ("frameRate", "Frames follow the screen. For a steady speed, multiply by `clock.dt`."),
    ("saveCanvas saveFrame save_screen", "Press F2 for a screenshot, or run `kiln-live render`."),
    ("millis time", "Write `clock.time`, which is in seconds."),
    ("keyIsDown", "Write `key_down(\"left\")`."),
    ("sq", "Write `x * x`."),
    ("signed_noise", "Write `noise(x) * 2 - 1`."),
    ("dist_squared", "Write `dist(x1, y1, x2, y2) ** 2`."),
    ("println console", "Write `print(value)`."),
    ("str toString", "Write `value.to_string()`, or put it in backticks as `${value}`."),
    ("float", "Write `value.to_float()`."),
    ("length size", "The number of items in a list is `list.len()`."),
    ("append", "To add to a list, write `list.push(item)`."),
    ("includes", "Write `item in list`."),
    ("enumerate", "Write `for (item, i) in list { }`."),
    ("slice", "Write `list.extract(start, count)`."),
    (
        "add_vertices add_colors add_indices add_normals add_tex_coords",
        "Set them all at once, as in `mesh.vertices = points`.",
    ),
    ("draw_elements", "Write `vbo.draw()`, which uses the indices if there are any."),
    ("from_pixels", "Write `Image(pixels)`."),
    ("release allocate", "Leave it out. That is done for you."),
    ("mouseX mouse_x", "Write `mouse.x`."),
    ("mouseY mouse_y", "Write `mouse.y`."),
    ("pmouseX pmouseY", "Write `mouse.previous.x` or `mouse.previous.y`."),
    ("mouseIsPressed mousePressed mouse_pressed", "Write `mouse.pressed`."),
    ("key keyCode keyIsPressed keys", "Write `key_down(\"a\")`, or define `fn key_pressed(key) { }`."),
    ("frameCount frame", "Write `clock.frame`."),
    ("deltaTime dt", "Write `clock.dt`, which is in seconds."),
    ("windowWidth windowHeight window", "Write `width` or `height`."),
    ("TWO_PI", "Write `TAU`."),
    ("HALF_PI", "Write `PI / 2`."),
    ("QUARTER_PI", "Write `PI / 4`."),
    ("Math math np numpy kiln p5", "Functions need nothing in front. Write `sin(x)`, `circle(...)` and so on."),
    ("True", "Write `true`."),
    ("False", "Write `false`."),
    ("None undefined", "Write `()` for nothing."),
    ("self", "In a method, write `this`. A variable made at the top of the file needs nothing in front."),
    ("pass", "Leave the braces empty: `{ }`."),
    (
        "PrimitiveMode Blend TextureWrap TextureFilter",
        "Write the choice as text, such as `\"triangle_strip\"` or `\"add\"`.",
    ),
];

/// Other tools' callbacks, beside those that differ only in their capitals.
const CALLBACKS: &[(&str, &str)] = &[
    ("mouseClicked", "mouse_pressed"),
    ("mouseWheel", "mouse_scrolled"),
    ("keyTyped", "key_pressed"),
    ("windowResized", "resized"),
    ("window_resized", "resized"),
    ("preload", "setup"),
];

pub fn cure(name: &str) -> Option<&'static str> {
    NAMES.iter().find(|(names, _)| names.split(' ').any(|other| other == name)).map(|(_, cure)| *cure)
}

pub fn callback(name: &str) -> Option<&'static str> {
    CALLBACKS.iter().find(|(other, _)| *other == name).map(|(_, ours)| *ours)
}
