#!/usr/bin/env bash
# Writes the static site to dist/.
set -euo pipefail
cd "$(dirname "$0")/.."
. scripts/tools.sh

need_page_tools
cargo fetch --locked
trunk build --release --offline --locked
