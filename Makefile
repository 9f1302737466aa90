PORT ?= 8080
PLAN ?= probes
KUBERNETES ?= 1.34.3

.PHONY: serve dist test lint record fuzz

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
