#!/usr/bin/env bash
# serve.sh PORT: builds the page and serves it on loopback, building again when a source changes.
set -euo pipefail
cd "$(dirname "$0")/.."
. scripts/tools.sh

# `trunk serve` outlives a failed build, and would serve nothing.
build_page target/serve
say "starting the server; the page will be at http://127.0.0.1:$1/"
exec trunk serve --release --locked --dist target/serve --port "$1"
