package audit_test

import (
	"runtime"
	"testing"

	"github.com/hsbdiag/hsbdiag/diag/audit"
	"github.com/hsbdiag/hsbdiag/domain"
	"github.com/hsbdiag/hsbdiag/internal/command/demo"
	"github.com/hsbdiag/hsbdiag/internal/test/audittest"
	"github.com/hsbdiag/hsbdiag/internal/test/testfiles"
	"github.com/hsbdiag/hsbdiag/namelist"
)

var smallGrid = domain.Grid{Nx: 60, Ny: 40, Nz: 3}

// writeDemo writes a run with transports. It is not compressed, so reading it needs no room.
func writeDemo(t *testing.T, size domain.Grid) (dir string) {
	t.Helper()
	dir = t.TempDir()
	o := demo.Options{Size: size, Records: 3, Steps: 1, Files: demo.All}
	o.Chunks, o.Tiles.Ni, o.Tiles.Nj = demo.Classic, 1, 1
	_, err := demo.Run(t.Context(), dir, o)
	must(t, err)
	return dir
}

func roomOf(a *audit.Audit) int { return audittest.RunOf(a).Memory.Room() }

// leaveRoom reserves all of an audit's memory but some bytes. A true limit would starve Go's collector.
func leaveRoom(t *testing.T, a *audit.Audit, bytes int) *audit.Audit {
	t.Helper()
	must(t, audittest.RunOf(a).Memory.Reserve(roomOf(a)-bytes))
	return a
}

func expectNoRoom(t *testing.T, err error, ending string) {
	t.Helper()
	if err == nil {
		t.Fatalf("the work was done, want it refused")
	}
	audittest.Warned(t, []string{err.Error()}, "needs about .* of memory.*give the job more"+ending)
}

func liveBytes() int {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return int(stats.HeapAlloc)
}

func TestLocateReservesWhatItHolds(t *testing.T) {
	grid := domain.Grid{Nx: 400, Ny: 300, Nz: 3}
	a := openRun(t, writeDemo(t, grid), namelist.Settings{Threads: 1})
	room, before := roomOf(a), liveBytes()
	var held, reserved int
	_, err := a.Locate(t.Context(), func(m *audit.Map) error {
		held, reserved = max(held, liveBytes()-before), room-roomOf(a)
		runtime.KeepAlive(m)
		return nil
	})
	must(t, err)
	if held > reserved || held < reserved*2/3 {
		t.Errorf("locate holds %d bytes, and has reserved %d", held, reserved)
	}
	if kept, positions := room-roomOf(a), 2*8*grid.Columns(); kept != positions {
		t.Errorf("%d bytes stay reserved, want the %d of the longitudes and latitudes", kept, positions)
	}
}

func TestLocateIsRefusedIfItsArraysDoNotFit(t *testing.T) {
	dir := writeDemo(t, smallGrid)
	locate := func(bytesPerColumn int) error {
		a := leaveRoom(t, openRun(t, dir, namelist.Settings{}), bytesPerColumn*smallGrid.Columns())
		_, err := a.Locate(t.Context(), nil)
		return err
	}
	expectNoRoom(t, locate(250), "$")
	must(t, locate(350))

	// Each column that leaks takes further memory, and now heat leaks in all of them.
	testfiles.Edit(t, dir, "*grid_T.nc", addEverywhere("qt", 1))
	expectNoRoom(t, locate(350), "$")
	must(t, locate(450))
}

func TestTwoOpenRunsCountEachOther(t *testing.T) {
	paths := []string{testfiles.Path(leakyRun)}
	first := openRun(t, paths[0], namelist.Settings{})
	alone := roomOf(first)
	second, err := audit.Open(t.Context(), paths, audit.Options{Beside: first})
	must(t, err)
	if roomOf(first) >= alone || roomOf(second) != roomOf(first) {
		t.Errorf("the two have %d and %d bytes of room, and one alone has %d", roomOf(first), roomOf(second), alone)
	}
	second.Close()
	if roomOf(first) != alone {
		t.Errorf("the first is left with %d bytes of room, want %d", roomOf(first), alone)
	}
	_, err = audit.Open(t.Context(), paths, audit.Options{Beside: leaveRoom(t, first, 100)})
	expectNoRoom(t, err, "$")
}

func TestProductsAreRefusedIfTheirArraysDoNotFit(t *testing.T) {
	snapshots := writeDemo(t, smallGrid)
	for _, c := range []struct{ dir, settings, remedy string }{
		{snapshots, "latitudes: 5", ", or do without --latitudes"},
		{snapshots, "region: ['north=0,360,0,90']", ", or do without the regions"},
		{testfiles.Path("long/monthly"), "", "$"}, // Time means need the columns of two states.
	} {
		a, err := audittest.Open(t, c.settings, c.dir)
		must(t, err)
		_, err = leaveRoom(t, a, 50*audittest.RunOf(a).Meshes[0].Columns()).Run(t.Context())
		expectNoRoom(t, err, c.remedy)
	}
}
