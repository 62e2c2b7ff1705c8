package reading_test

import (
	"fmt"
	"os"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/hsbdiag/hsbdiag/diag/audit"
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
	// runWithin leaves an open run only some bytes. A reservation does that without starving Go's collector.
	runWithin := func(room int, settings string, eachMap func(*audit.Map) error) ([]audit.Record, int64, error) {
		a, err := audittest.Open(t, settings, dir)
		must(t, err)
		run := audittest.RunOf(a)
		must(t, run.Memory.Reserve(run.Memory.Room()-room))
		result, err := a.RunWithMaps(t.Context(), eachMap)
		if err != nil {
			return nil, 0, err
		}
		return result.Records, run.Pool.ChunksDecoded(), nil
	}
	want, once, err := runWithin(512*memory.MiB, settings, nil)
	must(t, err)
	audittest.Holds(t, want[:1], s.want, 0)

	got, chunks, err := runWithin(5*memory.MiB, settings, nil)
	must(t, err)
	audittest.Same(t, got, want)
	if chunks <= once {
		t.Errorf("%d chunks were inflated, and %d with room for all: the grid was not cut into strips", chunks, once)
	}
	got, _, err = runWithin(5*memory.MiB, settings+"\nranks: 2x2", nil)
	must(t, err)
	audittest.Same(t, got, want)

	expectRefusal := func(pattern string, err error) {
		t.Helper()
		if err == nil || !regexp.MustCompile(pattern).MatchString(err.Error()) {
			t.Errorf("got the error %v, want one like %q", err, pattern)
		}
	}
	_, _, err = runWithin(5*memory.MiB, settings, func(*audit.Map) error { return nil })
	expectRefusal("mesh_mask.nc: this work on its grid of 256x160x6 needs about 8 MiB .* leaves 5 MiB.*--maps", err)
	_, _, err = runWithin(memory.MiB, "", nil)
	expectRefusal(`variable thetao: inflating its chunks of \[1 1 160 256\] values needs .*nccopy`, err)
}
