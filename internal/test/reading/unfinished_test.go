package reading_test

import (
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/hsbdiag/hsbdiag/internal/store"
	"github.com/hsbdiag/hsbdiag/internal/store/netcdf"
	"github.com/hsbdiag/hsbdiag/internal/test/audittest"
	"github.com/hsbdiag/hsbdiag/internal/test/testfiles"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// stopAt leaves a share of a variable's last record written, and a blank in the rest.
func stopAt(f *file, name string, share, blank float64) {
	v := f.Var(name)
	record := len(v.Values) / v.Dims[0].Len
	for n := len(v.Values) - record + int(share*float64(record)); n < len(v.Values); n++ {
		v.Values[n] = blank
	}
}

func TestAnUnfinishedLastRecordIsRefused(t *testing.T) {
	var traps []trap
	for _, name := range []string{"thetao", "so", "e3t", "time"} {
		for _, blank := range []float64{0, store.Float64.DefaultFill()} {
			for _, share := range []float64{0, 0.6} {
				traps = append(traps, trap{
					name: name, set: func(s *scene) { stopAt(s.Output, name, share, blank) },
					refusal: outputName + ": variable " + name + ": .*record 4.*(still writing|has finished)",
				})
			}
		}
	}
	const lagging = "SEA_1d_20010101_20010104_grid_T_0002.nc"
	tiles := func(s *scene) {
		s.replace(outputName, s.Output.Tiles(strings.TrimSuffix(outputName, ".nc"), s.Grid, 0, s.boxes(2, 2, 0)))
	}
	spring(t, append(traps,
		trap{name: "before the origin", refusal: "record 4: the time is 0", set: func(s *scene) { s.Output.Var("time").Values = []float64{-7e5, -7e5 + 1, -7e5 + 2, 0} }},
		trap{name: "up to the origin", set: func(s *scene) { s.Output.Var("time").Values = []float64{-3, -2, -1, 0} }},
		trap{name: "a rank a record behind", refusal: lagging + ".*its 3 records .*still writing", set: func(s *scene) {
			tiles(s)
			s.files[lagging] = s.files[lagging].Slice("time", 0, 3)
		}},
		trap{name: "a rank in mid-record", refusal: lagging + ": variable so.*still writing", set: func(s *scene) { tiles(s); stopAt(s.files[lagging], "so", 0.3, 0) }},
		trap{name: "the sea level", warns: warns("variable ssh: .*holds 0, unlike the record before", "judged from ssh"), set: func(s *scene) {
			s.Output.Add("ssh", dims{s.T, s.Y, s.X}, 0.01)
			stopAt(s.Output, "ssh", 0.5, 0)
		}},
	))
}

func TestAFileCutOffAnywhereIsRefused(t *testing.T) {
	for _, storage := range []testfiles.Storage{{Format: netcdf.CDF5}, {Format: netcdf.NetCDF4, Chunk: map[string]int{"time": 1}, Deflate: 1}} {
		s := usualScene()
		s.storage = storage
		dir := s.write(t)
		path := filepath.Join(dir, outputName)
		info, err := os.Stat(path)
		must(t, err)
		for size := info.Size() - 1; size >= 0; size -= min(997, size/4+1) {
			must(t, os.Truncate(path, size))
			audittest.Refused(t, outputName, "", dir)
		}
	}
}

func TestAWritersLockIsNotWaitedFor(t *testing.T) {
	if os.Getenv("HDF5_USE_FILE_LOCKING") != "" {
		t.Skip("HDF5_USE_FILE_LOCKING is set")
	}
	s := usualScene()
	s.storage.Format = netcdf.NetCDF4
	dir := s.write(t)
	f, err := os.Open(filepath.Join(dir, outputName))
	must(t, err)
	must(t, syscall.Flock(int(f.Fd()), syscall.LOCK_EX))
	audittest.Refused(t, outputName, "", dir)
	must(t, f.Close())
	audittest.Holds(t, audittest.Run(t, "", dir).Records, s.want, 0)
}

func TestAFileThatChangesUnderTheReaderIsRefused(t *testing.T) {
	for name, records := range map[string][]int{"grows": {0, 1, 2, 3, 0}, "is written anew": {3, 2, 1, 0}} {
		s := usualScene()
		dir, other := s.write(t), filepath.Join(t.TempDir(), "other.nc")
		a, err := audittest.Open(t, "", dir)
		must(t, err)
		s.Output.Take("time", records...).Save(t, other)
		data, err := os.ReadFile(other)
		must(t, err)
		path := filepath.Join(dir, outputName)
		testfiles.Write(t, path, string(data))
		must(t, os.Chtimes(path, time.Time{}, time.Now().Add(time.Second))) // for clocks with coarse ticks
		if _, err := a.Run(t.Context()); err == nil || !strings.Contains(err.Error(), outputName+": the file changed") {
			t.Errorf("a file that %s: got %v", name, err)
		}
	}
}

func TestAHalfWrittenRestartIsRefused(t *testing.T) {
	for _, lacking := range []string{"kt", "sn", "e3t_n"} {
		s := usualScene()
		delete(s.files, outputName)
		for n, name := range []string{"SEA_00000001_restart.nc", "SEA_00000002_restart.nc"} {
			f := s.Output.Slice("time", n, n+1).Rename("thetao", "tn", "so", "sn", "e3t", "e3t_n")
			f.Add("sshn", s.flat(), 0.5)
			for scalar, x := range map[string]int{"kt": n + 1, "adatrj": n + 1, "ndastp": 10101 + n} {
				f.Add(scalar, nil, float64(x))
			}
			if s.files[name] = f; n == 1 {
				f.Drop(lacking)
			}
		}
		audittest.Refused(t, "00000002_restart.nc: variable "+lacking+" is missing.*finished", "", s.write(t))
	}
}
