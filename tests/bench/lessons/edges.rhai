// An edge filter, worked out pixel by pixel from a kernel.
size(800, 600);
const KERNEL = [[-1, -1, -1], [-1, 8, -1], [-1, -1, -1]];

let photo = Image(128, 96);
for y in 0..photo.height {
    for x in 0..photo.width {
        photo.set_pixel(x, y, hsb(floor(noise(x / 30.0, y / 30.0) * 10) * 25, 200, 220));
    }
}
let filtered = Image(128, 96);

fn draw() {
    let strength = 1 + 0.5 * sin(clock.time);
    for y in 1..photo.height - 1 {
        for x in 1..photo.width - 1 {
            let red = 0;
            let green = 0;
            let blue = 0;
            for j in 0..3 {
                for i in 0..3 {
                    let near = photo.get_pixel(x + i - 1, y + j - 1);
                    red += near.r * KERNEL[j][i];
                    green += near.g * KERNEL[j][i];
                    blue += near.b * KERNEL[j][i];
                }
            }
            filtered.set_pixel(x, y, Color(abs(red) * strength, abs(green) * strength, abs(blue) * strength));
        }
    }
    background(0);
    filtered.draw(0, 0, 800, 600);
}
