"""Times the sketches in lessons/: as machine code, interpreted, and as written for LÖVE, in one run.

Usage: frames.py KILN_LIVE, or `make bench-frames`. LÖVE needs a display. Each figure is the median
in ms of the last 40 of 60 frames, in the best of three rounds.
"""

import json
import os
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

FRAMES = 60
ROUNDS = 3
LESSONS = Path(__file__).resolve().parent / "lessons"


def ours(sketch: Path, *flags: str) -> dict[str, float]:
    with tempfile.TemporaryDirectory() as folder:
        stats = Path(folder, "stats.json")
        command = [sys.argv[1], "render", sketch, "--frames", str(FRAMES), "-o", Path(folder, "out.png")]
        subprocess.run([*command, "--stats", stats, *flags], check=True)
        rows = json.loads(stats.read_text())["frames"][FRAMES // 3 :]
    return {part: statistics.median(row[f"{part}_ms"] for row in rows) for part in ("script", "host", "frame")}


def love(sketch: Path, **variables: str) -> float:
    command = ["love", LESSONS, sketch.stem, str(FRAMES)]
    finished = subprocess.run(command, env=os.environ | variables, capture_output=True, text=True, check=True)
    return float(finished.stdout.split()[-1])


def one_round(sketch: Path) -> dict[str, float]:
    # With GALLIUM_NOOP, Mesa draws nothing, which leaves LÖVE's own work.
    theirs = {"love host": love(sketch, GALLIUM_NOOP="1"), "love frame": love(sketch)}
    return ours(sketch) | theirs | {"interpreted": ours(sketch, "--interpret")["script"]}


def main() -> None:
    print("| Lesson | Script | Interpreted | Gain | Host | Against LÖVE | Whole frame | Against LÖVE |")
    print("|---|---|---|---|---|---|---|---|")
    for sketch in sorted(LESSONS.glob("*.rhai")):
        rounds = [one_round(sketch) for _ in range(ROUNDS)]
        ms = {key: min(times[key] for times in rounds) for key in rounds[0]}
        print(
            f"| {sketch.stem} | {ms['script']:.2f} | {ms['interpreted']:.1f} | {ms['interpreted'] / ms['script']:.0f}x"
            f" | {ms['host']:.2f} | {ms['love host'] / ms['host']:.1f}x"
            f" | {ms['frame']:.1f} | {ms['love frame'] / ms['frame']:.1f}x |",
            flush=True,
        )


if __name__ == "__main__":
    main()
