#!/usr/bin/env bash
# Writes the static site to dist/, and the same page as one file to dist/probetime.html.
set -euo pipefail
cd "$(dirname "$0")/.."
. scripts/tools.sh

build_page dist
scripts/single-file.sh dist
