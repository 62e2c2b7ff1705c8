GO ?= go
COMMIT := $(shell git describe --always --dirty 2>/dev/null)
LDFLAGS := -X github.com/hsbdiag/hsbdiag/internal/version.commit=$(COMMIT)

.PHONY: build demo test bench generate setup clean

build: setup
	$(GO) build -ldflags '$(LDFLAGS)' -o bin/hsbdiag ./cmd/hsbdiag

demo: build
	bin/hsbdiag run testdata/nemo-5.0/gyre_leak

test: setup
	$(GO) test ./...

# The kernel beside a plain read, and the command beside CDO and xarray.
bench: build
	@scripts/install bench
	$(GO) test ./diag/hsb -run '^$$' -bench Step
	$(GO) build -o bin/makerun ./bench/makerun
	$$(scripts/install python) bench/files.py build/bench

generate:
	$(GO) generate ./...

setup:
	@scripts/install libraries

clean:
	rm -rf bin build
