package model_test

import (
	"fmt"
	"os"
	"runtime/debug"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/hsbdiag/hsbdiag/domain"
	"github.com/hsbdiag/hsbdiag/internal/store/netcdf"
	"github.com/hsbdiag/hsbdiag/internal/sys/memory"
	"github.com/hsbdiag/hsbdiag/internal/test/audittest"
	"github.com/hsbdiag/hsbdiag/internal/test/testfiles"
)

// HSBDIAG_FILES_ACROSS=100 makes it 10,000 files.
func TestThereMayBeMoreFilesThanDescriptors(t *testing.T) {
	across, err := strconv.Atoi(os.Getenv("HSBDIAG_FILES_ACROSS"))
	if err != nil {
		across = 18
	}
	var limit syscall.Rlimit
	must(t, syscall.Getrlimit(syscall.RLIMIT_NOFILE, &limit))
	must(t, syscall.Setrlimit(syscall.RLIMIT_NOFILE, &syscall.Rlimit{Cur: 256, Max: limit.Max}))
	defer func() { must(t, syscall.Setrlimit(syscall.RLIMIT_NOFILE, &limit)) }()

	tiles := newScene(domain.Grid{Nx: across, Ny: across, Nz: 3}, 1)
	tiles.replace(outputName, tiles.Output.Tiles(strings.TrimSuffix(outputName, ".nc"), tiles.Grid, 0, tiles.boxes(across, across, 0)))
	records := newScene(domain.Grid{Nx: 4, Ny: 4, Nz: 3}, across*across)
	days := map[string][]int{}
	for n := range across * across {
		days[fmt.Sprintf("SEA_1d_%d_%[1]d_grid_T.nc", n)] = []int{n}
	}
	records.deal(days)
	records.storage = testfiles.Storage{Format: netcdf.NetCDF4, Chunk: map[string]int{}, Deflate: 1}
	for _, s := range []*scene{tiles, records} {
		audittest.Holds(t, audittest.Run(t, "threads: 64", s.write(t)).Records, s.want, 0)
	}
}

func TestWorkIsSizedToTheMemoryOrRefused(t *testing.T) {
	s := newScene(domain.Grid{Nx: 256, Ny: 160, Nz: 6}, 1)
	s.storage = testfiles.Storage{Format: netcdf.NetCDF4, Chunk: map[string]int{"z": 1}, Deflate: 1}
	dir := s.write(t)
	const settings = "threads: 64\nlayers: [0, 40]\nregion: {a: {i: [100, 200], j: [50, 150]}}"
	inflated := func() int64 {
		a, err := audittest.Open(t, settings, dir)
		must(t, err)
		defer a.Close()
		_, err = a.Run(t.Context())
		must(t, err)
		return audittest.Pool(a).ChunksDecoded()
	}
	want := audittest.Run(t, settings, dir).Records
	audittest.Holds(t, want[:1], s.want, 0)
	once := inflated()

	// A reservation shrinks the room without starving the collector.
	defer debug.SetMemoryLimit(debug.SetMemoryLimit(memory.GiB))
	taken := 0
	leave := func(bytes int) {
		more := memory.Room() - bytes
		memory.Reserve(more)
		taken += more
	}
	defer func() { memory.Reserve(-taken) }()

	leave(8 * memory.MiB)
	audittest.Same(t, audittest.Run(t, settings, dir).Records, want)
	audittest.Same(t, audittest.Run(t, settings+"\nranks: 2x2", dir).Records, want)
	if chunks := inflated(); chunks <= once {
		t.Errorf("%d chunks were inflated, and %d with room for all: the grid was not cut into strips", chunks, once)
	}
	audittest.Refused(t, "mesh_mask.nc: this work on its grid of 256x160x6 needs about 10 MiB .* leaves 8 MiB.*--maps", settings+"\nmaps: maps.nc", dir)
	leave(2 * memory.MiB)
	audittest.Refused(t, `variable thetao: inflating its chunks of \[1 1 160 256\] values needs .*nccopy`, "", dir)
}
