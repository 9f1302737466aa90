SHELL := bash
PORT ?= 8080
PLAN ?= probes
KUBERNETES ?= 1.34.3

.PHONY: serve dist test lint record fuzz bench size

# Each target sets up the tools that it lacks; see scripts/tools.sh.
serve:
	@scripts/serve.sh $(PORT)

dist:
	@scripts/dist.sh

test: dist
	@scripts/test.sh

lint:
	@scripts/lint.sh

record:
	@scripts/record.sh $(PLAN) $(KUBERNETES)

fuzz:
	@scripts/fuzz.sh

bench: dist
	@scripts/bench.sh

size: dist
	@. scripts/tools.sh && node benches/size.js
