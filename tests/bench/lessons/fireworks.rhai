// Sparks that are born and die, handled with closures.
size(800, 600);

let sparks = [];

fn update() {
    let x = random(100, 700);
    let y = random(80, 350);
    let hue = random(255);
    for i in 0..150 {
        let angle = random(TAU);
        let speed = random(4);
        sparks.push(#{ x: x, y: y, vx: speed * cos(angle), vy: speed * sin(angle), hue: hue, life: 20 });
    }
    let gravity = 0.08;
    sparks.for_each(|| {
        this.vy += gravity;
        this.x += this.vx;
        this.y += this.vy;
        this.life -= 1;
    });
    sparks = sparks.filter(|spark| spark.life > 0);
}

fn draw() {
    background(6, 6, 16, 70);
    for spark in sparks {
        fill(hsb(spark.hue, 180, 255, spark.life * 12));
        circle(spark.x, spark.y, 1.5);
    }
    let lowest = sparks.map(|spark| spark.y).reduce(|most, y| max(most, y), 0);
    fill(255);
    text(`${sparks.len()} sparks, the lowest at ${round(lowest)}`, 10, 24);
}
