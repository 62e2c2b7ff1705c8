GO ?= go
BIN ?= bin
PREFIX ?= $(HOME)/.local
DIST ?= dist
# These are the C compiler and the launcher of an MPI.
MPICC ?= mpicc
MPIRUN ?= mpirun
# Sources that lie within another project's clone must not take its commit.
COMMIT := $(shell [ -e .git ] && git describe --tags --long --always --dirty 2>/dev/null)
# This is not named LDFLAGS, because make would pass that on to the compilers of a conda environment.
GO_LDFLAGS := -X github.com/hsbdiag/hsbdiag/internal/sys/version.commit=$(COMMIT)

# The command looks for its libraries where they were when it was built, as in a module or a conda environment.
RPATH = $$(pkg-config --libs-only-L netcdf hdf5 libdeflate | sed 's/^ *-L//; s/  *-L/:/g; s/ *$$//')
command = $(GO) build -ldflags "$(GO_LDFLAGS) -r=$(RPATH)"

# The Fortran module must be compiled by the model's compiler. FC= leaves it out.
ifeq ($(origin FC),default)
FC := gfortran
endif
FFLAGS ?= -O2 -fPIC
ifeq ($(shell uname),Linux)
LIB_LDFLAGS := -extldflags=-Wl,-soname,libhsb.so,--version-script,$(CURDIR)/cmd/libhsb/exports.map
endif

# pkgconfig NAME,LIBS prints a pkg-config file for the directory that it lies in.
pkgconfig = sed 's|@NAME@|$1|; s|@LIBS@|$2|' cmd/libhsb/hsb.pc.in

.PHONY: build build-mpi lib lib-c fortran install uninstall dist native wheel demo example
.PHONY: test test-mpi test-python bench generate setup have-go clean

build: setup
	$(command) -o $(BIN)/hsbdiag ./cmd/hsbdiag

build-mpi: setup
	scripts/with-mpi '$(MPICC)' $(command) -tags mpi,mpicc -o $(BIN)/hsbdiag-mpi ./cmd/hsbdiag
	@echo '$(MPICC)' >$(BIN)/hsbdiag-mpi.compiler

lib: lib-c
	@if [ '$(FC)' = gfortran ] && ! scripts/install fortran; then \
		echo 'The Fortran module is left out. Install gfortran, or name another compiler, as in FC=ifx.' >&2; \
	elif [ -n '$(FC)' ]; then $(MAKE) --no-print-directory fortran; fi

lib-c: have-go
	$(GO) build -buildmode=c-shared -ldflags '$(GO_LDFLAGS) $(LIB_LDFLAGS)' -o $(BIN)/libhsb.so ./cmd/libhsb
	@cd $(BIN) && rm -f libhsb.h hsb*.mod libhsb_fortran.a hsb-fortran.pc
	cp cmd/libhsb/hsb.h cmd/libhsb/fortran/* nemo/diahsb.F90 $(BIN)
	@$(call pkgconfig,hsb,-lhsb) >$(BIN)/hsb.pc

fortran:
	cd $(BIN) && $(FC) $(FFLAGS) -c hsb.f90 && $(AR) rcs libhsb_fortran.a hsb.o && rm hsb.o
	@$(call pkgconfig,hsb-fortran,-lhsb_fortran -lhsb) >$(BIN)/hsb-fortran.pc

# hsbdiag-mpi is installed if it has been built, and so must be as new as the rest. It keeps its MPI.
install: MPICC := $(shell cat $(BIN)/hsbdiag-mpi.compiler 2>/dev/null || echo '$(MPICC)')
install: build lib $(if $(wildcard $(BIN)/hsbdiag-mpi),build-mpi)
	@DESTDIR='$(DESTDIR)' scripts/place install '$(PREFIX)' $(BIN)

uninstall:
	@DESTDIR='$(DESTDIR)' scripts/place uninstall '$(PREFIX)'

# An RPATH, unlike a RUNPATH, serves the libraries' own libraries too, and wins over LD_LIBRARY_PATH.
bundled = $(GO) build -ldflags '$(GO_LDFLAGS) -s -r=$$ORIGIN/../lib/hsbdiag -extldflags=-Wl,--disable-new-dtags'

dist native: export GOAMD64 = v1
dist: setup
	@scripts/install dist
	rm -rf build/dist
	$(MAKE) --no-print-directory lib BIN=build/dist GO_LDFLAGS='$(GO_LDFLAGS) -s'
	$(bundled) -o build/dist/hsbdiag ./cmd/hsbdiag
	@GO='$(GO)' scripts/dist build/dist '$(DIST)' hsbdiag-$(or $(COMMIT),devel)-linux-$$(uname -m)

wheel:
	@scripts/install wheel
	python3 python/backend/wheelmaker.py '$(DIST)'

# The compiled part of the wheel, in the empty directory NATIVE.
native: setup
	$(bundled) -o '$(NATIVE)/bin/hsbdiag' ./cmd/hsbdiag
	$(GO) build -buildmode=c-shared -ldflags '$(GO_LDFLAGS) -s $(LIB_LDFLAGS)' -o '$(NATIVE)/lib/libhsb.so' ./cmd/libhsb
	rm -f '$(NATIVE)/lib/libhsb.h'
	libraries=$$(scripts/bundle '$(NATIVE)') && GO='$(GO)' scripts/notices '$(NATIVE)/notices' $$libraries

FORTRAN_LIB = $$(PKG_CONFIG_PATH=$(abspath $(BIN)) pkg-config --cflags --libs hsb-fortran)

example: lib
	@scripts/install mpicc
	mpifort -O2 -o $(BIN)/basin examples/fortran/basin.f90 $(FORTRAN_LIB)

demo: build
	$(BIN)/hsbdiag run testdata/nemo-5.0/gyre_leak

test: setup
	@scripts/install fortran
	@scripts/install mpi
	@scripts/install simulator
	$(GO) test ./...
	@$(MAKE) --no-print-directory test-python

# The tests that start ranks, with any MPI. TESTFLAGS=-short leaves out the slow ones.
test-mpi: export HSBDIAG_MPIRUN = $(MPIRUN)
test-mpi: setup
	scripts/with-mpi '$(MPICC)' $(GO) test -count=1 $(TESTFLAGS) -tags mpi,mpicc ./mpp/mpi
	scripts/with-mpi '$(MPICC)' $(GO) test -count=1 $(TESTFLAGS) -run '^TestMPI$$' ./cmd/hsbdiag

# The tests use the wheel, as users do. PYTHON may name any Python that has the packages which they need.
test-python: PYTHON ?= $$(scripts/install python)
test-python:
	@scripts/install pytest
	rm -rf build/python
	$(MAKE) --no-print-directory wheel DIST=build/python/wheel
	$(PYTHON) -m pip install -q --no-index --no-deps --target build/python/site build/python/wheel/*.whl
	PYTHONPATH=$(CURDIR)/build/python/site $(PYTHON) -m pytest -q
	$(PYTHON) -m flake8 python examples/python
	$(PYTHON) -m mypy

# The kernel beside a plain read and NEMO's two ways; the command beside CDO and xarray, and on two ranks.
bench: build build-mpi $(BIN)/ways
	@scripts/install bench
	$(GO) test ./diag/hsb -run '^$$' -bench Step
	$(BIN)/ways
	$$(scripts/install python) bench/files.py build/bench
	$$(scripts/install python) bench/mds.py $(BIN)/hsbdiag build/bench/mds
	python3 bench/ranks.py build/bench
	$$(scripts/install python) bench/cache.py build/bench

$(BIN)/ways: lib
	$(FC) -O3 -march=native -J $(BIN) -o $@ bench/ways.f90 $(FORTRAN_LIB)

generate:
	$(GO) generate ./...

setup: have-go
	@scripts/install libraries

have-go:
	@GO='$(GO)' scripts/install go

clean:
	rm -rf bin build dist
