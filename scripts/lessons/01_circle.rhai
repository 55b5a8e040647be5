// A first circle, and a sunset made of a few more shapes.
// Lines that start with // are notes. The rest run from top to bottom.
size(800, 600);
background(250, 214, 165);      // red, green and blue, each from 0 to 255

// fill picks the colour for the shapes that follow it.
fill(255, 120, 70, 40);         // a fourth number makes it see-through
circle(280, 290, 250);
circle(280, 290, 185);

// The sun: 280 from the left, 290 from the top, with a radius of 120.
fill("tomato");
circle(280, 290, 120);

// Later shapes cover earlier ones.
fill(150, 72, 104);
triangle(270, 430, 520, 250, 770, 430);
fill(92, 52, 98);
triangle(500, 430, 720, 300, 940, 430);
triangle(-140, 430, 40, 330, 220, 430);

fill(34, 44, 84);
rect(0, 430, 800, 170);         // left, top, width, height
fill(255, 140, 90);
ellipse(280, 458, 110, 6);
ellipse(280, 490, 72, 5);
ellipse(280, 522, 36, 4);

// Try these, and save after each:
// - Make the sun smaller: circle(280, 290, 60);
// - Change "tomato" to "gold", or to "white".
// - Bring on the night: background(20, 24, 60);
// - Add a moon at the very end: fill("ivory"); circle(90, 80, 30);
// - Spell circle wrongly, read the message, and put it right.
