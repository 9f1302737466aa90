#!/usr/bin/env bash
# serve.sh PORT: builds the page and serves it on loopback, building again when a source changes.
set -euo pipefail
cd "$(dirname "$0")/.."
. scripts/tools.sh

need_page_tools
say "building the page; it will be at http://127.0.0.1:$1/"
exec trunk serve --release --offline --locked --no-autoreload --public-url / --dist target/serve --port "$1"
