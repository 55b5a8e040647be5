// Welcome to kiln-live. Change a number below and save: the picture changes,
// and the sparks fly on. Hold the mouse button to throw more. F1 hides the panel.

const PETALS = 9;       // try 5, or 16
const HUE = 4;          // 0 to 255: try 130
const CURL = 1.1;       // try -2

smooth(true);

// One curled petal, made once and drawn many times.
let petal = Mesh(#{ mode: "triangle_strip" });
for i in 0..=60 {
    let along = i / 60.0;
    let spread = 0.42 * sin(along * PI) ** 0.8 * (1 - along * 0.45);
    let angle = CURL * along * along;
    petal.add_vertex(vec2(along, 0).rotated(angle - spread));
    petal.add_color(hsb(HUE + 22 - 70 * along, 235, 255, 40 - 30 * along));
    petal.add_vertex(vec2(along, 0).rotated(angle + spread));
    petal.add_color(hsb(HUE + 28 - 26 * along, 215, 255, 60 + 110 * along));
}

let sparks = [];

fn spark(place) {
    #{ place: place, speed: vec2(random(20, 70), 0).rotated(random(TAU)), life: 1.0 }
}

fn update() {
    if sparks.len() < 120 {
        sparks.push(spark(vec2(width, height) / 2 + vec2(random(60, 220), 0).rotated(random(TAU))));
    }
    if mouse.pressed {
        sparks.push(spark(mouse.position));
    }
    sparks.for_each(|| {
        this.speed.y -= 40 * clock.dt;
        this.place += this.speed * clock.dt;
        this.life -= 0.4 * clock.dt;
    });
    sparks.retain(|spark| spark.life > 0);
}

fn draw() {
    background(12, 8, 20);
    blend("add");

    for ring in 0..4 {
        let reach = min(width, height) * (0.46 - ring * 0.095) * (1 + 0.03 * sin(clock.time + ring));
        let way = if ring % 2 == 0 { 1 } else { -1 };
        for i in 0..PETALS {
            with transform() {
                translate(width / 2, height / 2);
                scale(reach, reach * way);
                rotate(i * TAU / PETALS + clock.time * (0.05 + ring * 0.03));
                petal.draw();
            }
        }
    }

    for spark in sparks {
        let glow = sin(spark.life * PI);
        fill(hsb(HUE + 22, 200, 255, 26 * glow));
        circle(spark.place.x, spark.place.y, 6);
        fill(hsb(HUE + 28, 110, 255, 255 * glow));
        circle(spark.place.x, spark.place.y, 1.6);
    }
}
