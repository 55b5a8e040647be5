SKETCH ?= scripts/welcome.rhai

# A linker, a C++ compiler for glslang, drivers that work with or without a graphics card, and what a window needs.
RUN_PACKAGES = g++ libc6-dev mesa-vulkan-drivers libvulkan1 libegl1 libegl-mesa0 libgl1-mesa-dri \
	libx11-xcb1 libxcursor1 libxi6 libxkbcommon-x11-0 libwayland-client0
TEST_PACKAGES = xvfb xdotool openbox ffmpeg
PICTURE_TESTS = scenes:: shapes:: meshes:: vbos:: resizing:: pictures:: fbos:: paths:: text:: \
	shaders:: dialects:: materials:: space:: heavy_frames::

# Without it, Mesa prints what reads as an error.
export XDG_RUNTIME_DIR ?= /dev/null

.PHONY: run test lint bench bench-frames bench-peers soak fuzz reference pictures run-packages test-packages

run: run-packages
	@if [ "$$(uname)" != Linux ] || [ -n "$$DISPLAY$$WAYLAND_DISPLAY" ]; then \
		echo "Edit $(SKETCH) and save it to see the picture change."; \
		cargo run --release --locked -- "$(SKETCH)"; \
	else \
		cargo run --release --locked -- render "$(SKETCH)" --frames 90 -o target/sketch.png && \
		echo "There is no display, so $(SKETCH) was rendered to target/sketch.png instead."; \
	fi

test: test-packages
	cargo test --locked
	@# wgpu allows rgba32f only if this extension is listed, and Mesa's software GL leaves it out.
	MESA_EXTENSION_OVERRIDE=+GL_ARB_color_buffer_float WGPU_BACKEND=gl \
		cargo test --locked --test suite -- --test-threads=1 $(PICTURE_TESTS)

lint: run-packages
	cargo fmt --check
	cargo clippy --locked --all-targets -- -D warnings
	cargo clippy --locked --no-default-features -- -D warnings
	@# Without its default features, the library must pull in no window, panel or command line.
	@tree=$$(cargo tree --locked --no-default-features --edges normal --prefix none) && \
		! echo "$$tree" | grep -E '^(winit|egui|clap)'

bench: test-packages
	cargo bench --locked --bench live

bench-frames: test-packages
	@.ci/install-packages love python3 xauth
	cargo build --release --locked
	xvfb-run -a python3 tests/bench/frames.py target/release/kiln-live

bench-peers: run-packages
	@.ci/install-packages python3-venv
	cargo build --release --locked
	python3 -m venv target/peers
	target/peers/bin/pip install --quiet numpy trimesh kiln-gl==0.2.0
	target/peers/bin/python tests/bench/peers.py target/release/kiln-live

soak: run-packages
	cargo bench --locked --bench soak

# Needs `cargo install --locked cargo-fuzz`. The first inputs are this project's own files.
# An input that fails is kept in target/fuzz/artifacts.
fuzz:
	mkdir -p target/fuzz
	cp tests/fuzz/manifest.toml target/fuzz/Cargo.toml
	cp Cargo.lock target/fuzz
	for parser in obj ply shader script editor; do \
		mkdir -p target/corpus/$$parser && \
		PARSER=$$parser cargo fuzz run --fuzz-dir target/fuzz --sanitizer none --codegen-units 16 parsers \
			target/corpus/$$parser scripts tests/scenes -- -max_total_time=600 -max_len=4096 -timeout=10 || exit 1; \
	done

reference:
	cargo run --quiet --example reference > target/reference.md
	mv target/reference.md docs/reference.md

pictures: test-packages
	cargo build --release --locked
	python3 docs/img/render.py target/release/kiln-live

run-packages:
	@.ci/install-packages $(RUN_PACKAGES)

test-packages:
	@.ci/install-packages $(RUN_PACKAGES) $(TEST_PACKAGES)
