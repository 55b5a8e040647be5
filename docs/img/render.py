"""Makes the manual's pictures and the gallery's thumbnails again. Needs ffmpeg.

Usage: python3 docs/img/render.py PATH_OF_KILN_LIVE
"""

import re
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
# A sketch in a page, and the line straight after it that shows what it draws.
EXAMPLE = re.compile(r"^```rhai\n((?:(?!```).*\n)*)```\n+!\[.*\]\((img/.+)\)$", re.MULTILINE)
# How many frames to run, by the picture's stem, where 60 does not show it at its best.
FRAMES = {"sketches": 240, "reloading": 280, "vbo": 130, "fbo": 200, "feedback": 200, "welcome": 120, "partial": 150}
# Thumbnails are cropped to fill their frame, apart from these, which are padded with their own background.
WHOLE = {"color_fan", "glow", "mandala", "model", "modes", "partial", "tiling"}

PICTURE = "scale='min(600,iw)':-1:flags=lanczos"
CROPPED = "scale=320:240:force_original_aspect_ratio=increase:flags=lanczos,crop=320:240"
PADDED = (
    "split[a][b];[a]crop=2:2:0:0,scale=320:240[back];"
    "[b]scale=320:240:force_original_aspect_ratio=decrease:flags=lanczos[front];[back][front]overlay=(W-w)/2:(H-h)/2"
)


def render(binary: str, sketch: Path, output: Path, filters: str, most_bytes: int, scratch: Path) -> None:
    """Saves a frame of the sketch as the best JPEG that fits in `most_bytes`."""
    frame = scratch / "frame.png"
    frames = str(FRAMES.get(output.stem, 60))
    subprocess.run([binary, "render", sketch, "-o", frame, "--frames", frames], check=True)
    for coarseness in range(2, 32):
        encoding = ["-vf", filters, "-pix_fmt", "yuvj444p", "-q:v", str(coarseness), "-bitexact"]
        subprocess.run(["ffmpeg", "-v", "error", "-y", "-i", frame, *encoding, output], check=True)
        if output.stat().st_size <= most_bytes:
            break
    print(output.relative_to(ROOT))


def main(binary: str, scratch: Path) -> None:
    for page in sorted(ROOT.glob("docs/*.md")):
        for code, picture in EXAMPLE.findall(page.read_text(encoding="utf-8")):
            sketch = scratch / "example.rhai"
            sketch.write_text(code, encoding="utf-8")
            render(binary, sketch, page.parent / picture, PICTURE, 40_000, scratch)

    for folder in ("scripts", "scripts/lessons", "scripts/gallery"):
        for sketch in sorted((ROOT / folder).iterdir()):
            if sketch.suffix in (".rhai", ".frag"):
                filters = PADDED if sketch.stem in WHOLE else CROPPED
                render(binary, sketch, ROOT / f"assets/thumbnails/{sketch.stem}.jpg", filters, 16_000, scratch)


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as temporary:
        main(sys.argv[1], Path(temporary))
