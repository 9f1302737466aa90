#!/usr/bin/env bash
# The native tests, then the browser tests against dist/.
set -euo pipefail
cd "$(dirname "$0")/.."
. scripts/tools.sh

need_rust
cargo test --locked
need_node_modules
need_chromium
want_firefox
npx playwright test --config tests/browser
