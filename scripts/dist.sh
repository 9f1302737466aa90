#!/usr/bin/env bash
# Writes the static site to dist/, and the same page as one file to dist/probetime.html.
set -euo pipefail
cd "$(dirname "$0")/.."
. scripts/tools.sh

need_page_tools
trunk build --release --offline --locked
need_node
node scripts/single-file.js dist
