package reading_test

import (
	"fmt"
	"os"
	"regexp"
	"strconv"
	"syscall"
	"testing"

	"github.com/hsbdiag/hsbdiag/diag/audit"
	"github.com/hsbdiag/hsbdiag/domain"
	"github.com/hsbdiag/hsbdiag/internal/store/netcdf"
	"github.com/hsbdiag/hsbdiag/internal/sys/memory"
	"github.com/hsbdiag/hsbdiag/internal/test/audittest"
	"github.com/hsbdiag/hsbdiag/internal/test/testfiles"
)

// limitOpenFiles lowers the number of files that the process may have open, until the test ends.
func limitOpenFiles(t *testing.T, files uint64) {
	var limit syscall.Rlimit
	must(t, syscall.Getrlimit(syscall.RLIMIT_NOFILE, &limit))
	must(t, syscall.Setrlimit(syscall.RLIMIT_NOFILE, &syscall.Rlimit{Cur: files, Max: limit.Max}))
	t.Cleanup(func() { must(t, syscall.Setrlimit(syscall.RLIMIT_NOFILE, &limit)) })
}

// With HSBDIAG_FILES_ACROSS=100, each of the two runs has 10,000 files.
func TestThereMayBeMoreFilesThanDescriptors(t *testing.T) {
	across, err := strconv.Atoi(os.Getenv("HSBDIAG_FILES_ACROSS"))
	if err != nil {
		across = 18
	}
	limitOpenFiles(t, 256)

	manyTiles := newFixture(domain.Grid{Nx: across, Ny: across, Nz: 3}, 1)
	tiling{ni: across, nj: across}.splitOutput(manyTiles)

	manyDays := newFixture(domain.Grid{Nx: 4, Ny: 4, Nz: 3}, across*across)
	days := map[string][]int{}
	for n := range across * across {
		days[fmt.Sprintf("SEA_1d_%d_%[1]d_grid_T.nc", n)] = []int{n}
	}
	manyDays.splitRecords(days)
	manyDays.storage = testfiles.Storage{Format: netcdf.NetCDF4, Chunk: map[string]int{}, Deflate: 1}

	for _, fx := range []*fixture{manyTiles, manyDays} {
		audittest.Holds(t, audittest.Run(t, "threads: 64", fx.write(t)).Records, fx.want, 0)
	}
}

func TestWorkIsSizedToTheMemoryOrRefused(t *testing.T) {
	fx := newFixture(domain.Grid{Nx: 256, Ny: 160, Nz: 6}, 1)
	fx.storage = testfiles.Storage{Format: netcdf.NetCDF4, Chunk: map[string]int{"z": 1}, Deflate: 1}
	dir := fx.write(t)
	const settings = "threads: 64\nlayers: [0, 40]\nregion: {a: {i: [100, 200], j: [50, 150]}}"

	// runWithin leaves the open run only some bytes of room. It reserves the rest, since a true
	// limit would starve Go's collector.
	runWithin := func(
		room int, settings string, eachMap func(*audit.Map) error,
	) (records []audit.Record, chunksDecoded int64, err error) {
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
	want, leastChunks, err := runWithin(512*memory.MiB, settings, nil)
	must(t, err)
	audittest.Holds(t, want[:1], fx.want, 0)

	got, chunks, err := runWithin(5*memory.MiB, settings, nil)
	must(t, err)
	audittest.Same(t, got, want)
	if chunks <= leastChunks {
		t.Errorf("%d chunks were inflated, and %d with room for all: the grid was not cut into strips",
			chunks, leastChunks)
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
	expectRefusal("mesh_mask.nc: this work on its grid of 256x160x6 needs about 9 MiB .* leaves 5 MiB.*--maps", err)
	_, _, err = runWithin(memory.MiB, "", nil)
	expectRefusal(`variable thetao: inflating its chunks of \[1 1 160 256\] values needs .*nccopy`, err)
}
