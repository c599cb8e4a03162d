# Shortcuts for working on lbstream. CMake is the build system; all output goes under build/.

export CARGO_TARGET_DIR ?= $(CURDIR)/build/cargo
PREFIX ?= $(HOME)/.local
CLIENT ?= ON
MCP ?= ON
REPLAY ?= OFF
TEST_BUILD ?= build/main
JOBS ?= $(shell getconf _NPROCESSORS_ONLN)

# Where CMake is missing, its makers' Python package is fetched into the build folder.
FETCHED_CMAKE := $(CURDIR)/build/tools/cmake/data/bin/cmake
CMAKE := $(or $(shell cmake --version >/dev/null 2>&1 && command -v cmake),$(FETCHED_CMAKE))
TOOLS := $(dir $(CMAKE))
CONFIGURE = "$(CMAKE)" -S . --log-level=WARNING -DLBSTREAM_CARGO_TARGET_DIR="$(CARGO_TARGET_DIR)" $(CMAKE_FLAGS)
BUILD = MAKEFLAGS=--no-print-directory "$(CMAKE)" --build

.PHONY: demo test chat install package header abi bench cmake main release clean
.NOTPARALLEL:

demo: cmake
	$(CONFIGURE) -B build/demo -DLBSTREAM_CLIENT=OFF
	$(BUILD) build/demo --target replay
	@echo
	@build/demo/bin/replay samples/longbridge.sse

test: main
	NO_PROXY="127.0.0.1,$$NO_PROXY" cargo test --locked --all-features
	$(BUILD) $(TEST_BUILD) --parallel $(JOBS)
	"$(TOOLS)ctest" --test-dir $(TEST_BUILD) --parallel $(JOBS) --output-on-failure

chat: main
	$(BUILD) $(TEST_BUILD) --target chat lbstream_replay_server
	@echo "Type any question: the server plays a sample. Ctrl-C cancels a run, and Ctrl-D leaves."
ifeq ($(WITH),model)
	@$(TEST_BUILD)/bin/lbstream-replay --pace 120 --provider samples/ollama.jsonl samples/ollama-answer.jsonl \
		-- $(TEST_BUILD)/bin/chat --provider ollama --model example-model --save build/chat.json
else
	@$(TEST_BUILD)/bin/lbstream-replay --pace 120 samples/longbridge-interrupt.sse samples/longbridge-resumed.sse \
		-- $(TEST_BUILD)/bin/chat replay
endif

install: release
	"$(CMAKE)" --install build/release --prefix "$(PREFIX)" --strip

package: release
	cd build/release && "$(TOOLS)cpack"

header:
	LBSTREAM_REFRESH_HEADER=1 cargo test --locked --all-features --test header

abi:
	python3 tests/abi/gate.py record

bench:
	benches/run $(ARGS)

main: cmake
	$(CONFIGURE) -B $(TEST_BUILD) -DLBSTREAM_BUILD_TESTS=ON -DBUILD_SHARED_LIBS=ON

release: cmake
	$(CONFIGURE) -B build/release -DLBSTREAM_CLIENT=$(CLIENT) -DLBSTREAM_MCP=$(MCP) \
		-DLBSTREAM_INSTALL_REPLAY=$(REPLAY) -DLBSTREAM_BUILD_EXAMPLES=OFF -DCMAKE_INSTALL_LIBDIR=lib
	$(BUILD) build/release

cmake:
	@test -x "$(CMAKE)" || python3 -m pip install --quiet --target build/tools cmake

clean:
	rm -rf build
