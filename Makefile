# The everyday commands. CMake does the building, and scripts/setup installs what is missing.
BUILD ?= build
WERROR ?= OFF
UNITY ?= ON
PREFIX ?= /usr/local
SECONDS_EACH ?= 600

# Holds CMake and Ninja if the system lacked what the build needs.
export PATH := $(abspath $(BUILD))/tools/toolchain/bin:$(PATH)

configure = cmake -S . -B $(BUILD) -G Ninja --log-level=WARNING -DREGPRESS_WERROR=$(WERROR) -DREGPRESS_UNITY=$(UNITY)

.PHONY: all demo install package tarball wheel test-programs test test-gpu test-install test-sanitized fuzz lint bench clean

all:
	@scripts/setup $(BUILD)/tools build
	@test -e $(BUILD)/build.ninja || $(configure) -DREGPRESS_TESTS=OFF
	@cmake --build $(BUILD) --target regpress_release

demo: all
	@scripts/demo $(BUILD)/regpress

install: all
	@cmake --install $(BUILD) --prefix "$(PREFIX)" --strip
	@echo "Run 'regpress doctor --fetch' to install the GPU tools that the machine lacks."

package: all
	@scripts/setup $(BUILD)/tools package
	@cpack --config $(BUILD)/CPackConfig.cmake

tarball: all
	@cpack --config $(BUILD)/CPackConfig.cmake -G TGZ

wheel: tarball
	@python3 packaging/wheel_backend.py "$$(ls -t $(BUILD)/packages/regpress-*.tar.gz | head -n 1)" $(BUILD)/packages

test-programs:
	@scripts/setup $(BUILD)/tools test
	@$(configure) -DREGPRESS_TESTS=ON
	@cmake --build $(BUILD)

test: test-programs
	@REGPRESS_CACHE=off ctest --test-dir $(BUILD) --parallel $$(nproc) --output-on-failure --no-tests=error

test-gpu: test-programs
	@ctest --test-dir $(BUILD) --build-config gpu --tests-regex '^gpu/' --output-on-failure --no-tests=error

test-install: test-programs
	@ctest --test-dir $(BUILD) --build-config install --tests-regex '^release/git-url' --output-on-failure --no-tests=error

test-sanitized:
	@scripts/setup $(BUILD)/tools test
	@scripts/test-sanitized $(BUILD)

fuzz: test-programs
	@scripts/fuzz $(BUILD) $(SECONDS_EACH) $(PARTS)

lint:
	@scripts/setup $(BUILD)/tools test
	@scripts/setup $(BUILD)/tools lint
	@scripts/lint $(BUILD)

bench:
	@scripts/setup $(BUILD)/tools bench
	@$(configure) -DREGPRESS_TESTS=ON
	@cmake --build $(BUILD) --target regpress regpress_bench
	@REGPRESS_TOOLS=$(abspath $(BUILD))/tools REGPRESS_CACHE=off $(BUILD)/bench/regpress_bench $(PARTS)

clean:
	rm -rf $(BUILD)
