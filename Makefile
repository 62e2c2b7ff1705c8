GO ?= go
BIN ?= bin
COMMIT := $(shell git describe --always --dirty 2>/dev/null)
LDFLAGS := -X github.com/hsbdiag/hsbdiag/internal/version.commit=$(COMMIT)

# The Fortran module must be compiled by the model's compiler. FC= leaves it out.
ifeq ($(origin FC),default)
FC := gfortran
endif
FFLAGS ?= -O2 -fPIC
ifeq ($(shell uname),Linux)
LIB_LDFLAGS := -extldflags=-Wl,-soname,libhsb.so,--version-script,$(CURDIR)/cmd/libhsb/exports.map
endif

# pkgconfig NAME,LIBS,LIBDIR,INCLUDEDIR prints a pkg-config file. The directories are relative to it.
pkgconfig = sed 's|@NAME@|$1|; s|@LIBS@|$2|; s|@LIBDIR@|$3|; s|@INCLUDEDIR@|$4|' cmd/libhsb/hsb.pc.in

.PHONY: build build-mpi lib demo example test bench generate setup clean

build: setup
	$(GO) build -ldflags '$(LDFLAGS)' -o $(BIN)/hsbdiag ./cmd/hsbdiag

build-mpi: setup
	@scripts/install mpi
	$(GO) build -tags mpi -ldflags '$(LDFLAGS)' -o $(BIN)/hsbdiag-mpi ./cmd/hsbdiag

lib:
	$(GO) build -buildmode=c-shared -ldflags '$(LDFLAGS) $(LIB_LDFLAGS)' -o $(BIN)/libhsb.so ./cmd/libhsb
	@rm -f $(BIN)/libhsb.h
	cp cmd/libhsb/hsb.h cmd/libhsb/fortran/* $(BIN)
	@$(call pkgconfig,hsb,-lhsb) >$(BIN)/hsb.pc
ifneq ($(FC),)
	@[ '$(FC)' != gfortran ] || scripts/install fortran
	cd $(BIN) && $(FC) $(FFLAGS) -c hsb.f90 && rm -f libhsb_fortran.a && $(AR) rcs libhsb_fortran.a hsb.o && rm hsb.o
	@$(call pkgconfig,hsb-fortran,-lhsb_fortran -lhsb) >$(BIN)/hsb-fortran.pc
endif

FORTRAN_LIB = $$(PKG_CONFIG_PATH=$(abspath $(BIN)) pkg-config --cflags --libs hsb-fortran)

example: lib
	@scripts/install mpi
	mpifort -O2 -o $(BIN)/basin examples/fortran/basin.f90 $(FORTRAN_LIB)

demo: build
	$(BIN)/hsbdiag run testdata/nemo-5.0/gyre_leak

test: setup
	@scripts/install fortran
	@scripts/install mpi
	@scripts/install simulator
	$(GO) test ./...

# The kernel beside a plain read and NEMO's two ways; the command beside CDO and xarray, and on two ranks.
bench: build build-mpi $(BIN)/ways
	@scripts/install bench
	$(GO) test ./diag/hsb -run '^$$' -bench Step
	$(BIN)/ways
	$$(scripts/install python) bench/files.py build/bench
	python3 bench/ranks.py build/bench

$(BIN)/ways: lib
	$(FC) -O3 -march=native -J $(BIN) -o $@ bench/ways.f90 $(FORTRAN_LIB)

generate:
	$(GO) generate ./...

setup:
	@scripts/install libraries

clean:
	rm -rf bin build
