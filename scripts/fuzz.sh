#!/usr/bin/env bash
# Fuzzes the readers and the editor for FUZZ_SECONDS (300), starting from the examples.
set -euo pipefail
cd "$(dirname "$0")/.."
. scripts/tools.sh

need_rust
have cargo-fuzz || cargo install --locked --root "$TOOLS" cargo-fuzz
# Under its usual name, `cargo install --git` would find two packages and ask which is meant.
cp fuzz/manifest.toml fuzz/Cargo.toml
mkdir -p fuzz/corpus/paste
cp -R src/examples/*.yaml tests/fixtures/* fuzz/corpus/paste/
cargo fuzz run --sanitizer none paste -- -dict=fuzz/words.dict -max_len=3000 -timeout=5 -max_total_time="${FUZZ_SECONDS:-300}"
