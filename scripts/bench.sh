#!/usr/bin/env bash
# Measures the page and the command beside their peers; see docs/speed.md.
set -euo pipefail
cd "$(dirname "$0")/.."
. scripts/tools.sh

cargo build --release --locked
need_node_modules
need_chromium
need_from_conda kyverno kyverno-cli || say "SKIPPED: kyverno is not installed"
node benches/page.js
node benches/service.js
node benches/command.js
node benches/cluster.js
node benches/size.js
