# Needs Rust, and micromamba, mamba or conda. Set FLUX_BIN_DIR to run Flux's controllers too: see CONTRIBUTING.md.
DIR ?= .sandbox
KUBERNETES ?= 1.34.3
TOOLS := $(CURDIR)/.tools
INSTALLED := $(TOOLS)/installed-$(KUBERNETES)
RIG := $(or $(CARGO_TARGET_DIR),target)/release/examples/rig
export PATH := $(TOOLS)/bin:$(PATH)
export PROMTOOL ?= $(shell command -v promtool)

.PHONY: demo test check sandbox sandbox-down soak bench generate build

demo: build
	$(RIG) demo

test: build
	cargo test --locked --workspace --no-fail-fast -- $(ARGS)

# Against a throwaway cluster that runs Flux and flux-deps: see e2e/src/sandbox/existing.rs.
.PHONY: test-cluster
test-cluster: build
	@test -n "$$E2E_KUBECONFIG" || { echo "error: set E2E_KUBECONFIG to the cluster's kubeconfig" >&2; exit 1; }
	cargo test --locked --workspace --test e2e -- --include-ignored ::kustomization_with_flux ::helm_release_with_flux $(ARGS)

check: $(INSTALLED)
	cargo fmt --all --check
	cargo clippy --locked --workspace --all-targets -- -D warnings
	shellcheck .ci/run e2e/*.sh
	actionlint .github/workflows/*.yaml

sandbox: build
	$(RIG) up "$(DIR)"

sandbox-down:
	@test -x $(RIG) || $(MAKE) build
	$(RIG) down "$(DIR)"

soak: build
	$(RIG) soak $(ARGS)

bench: build
	$(RIG) bench $(ARGS)

generate: $(INSTALLED)
	UPDATE_GENERATED=1 cargo test --workspace --lib

build: $(INSTALLED)
	@command -v cargo >/dev/null || { echo "error: install Rust 1.95 or later (https://rustup.rs)" >&2; exit 1; }
	cargo build --locked --release --workspace --bins --examples

$(INSTALLED): e2e/tools.sh
	e2e/tools.sh "$(TOOLS)" $(KUBERNETES)
	touch "$@"
