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

// stopWriting keeps the first share of a variable's last record, and puts a blank value in the rest.
func stopWriting(fileName, variable string, share, blank float64) change {
	return func(fx *fixture) {
		v := fx.files[fileName].Var(variable)
		recordSize := len(v.Values) / v.Dims[0].Len
		lastRecord := v.Values[len(v.Values)-recordSize:]
		for n := int(share * float64(recordSize)); n < recordSize; n++ {
			lastRecord[n] = blank
		}
	}
}

func TestAnUnfinishedLastRecordIsRefused(t *testing.T) {
	for _, name := range []string{"thetao", "so", "e3t", "time"} {
		for _, blank := range []float64{0, store.Float64.DefaultFill()} {
			for _, share := range []float64{0, 0.6} {
				runCases(t, []readingCase{{
					name:    name,
					change:  stopWriting(outputName, name, share, blank),
					refusal: outputName + ": variable " + name + ": .*record 4.*(still writing|has finished)",
				}})
			}
		}
	}
	setTimes := func(days ...float64) change {
		return func(fx *fixture) { fx.Output.Var("time").Values = days }
	}
	addSeaLevel := func(fx *fixture) { fx.Output.Add("ssh", fx.fluxDims(), 0.01) }
	fourTiles := tiling{ni: 2, nj: 2}.splitOutput
	lateTile := rankFile(2)
	runCases(t, []readingCase{
		{name: "before the origin", change: setTimes(-7e5, -7e5+1, -7e5+2, 0), refusal: "record 4: the time is 0"},
		{name: "up to the origin", change: setTimes(-3, -2, -1, 0)},
		{
			name:    "a rank a record behind",
			change:  inOrder(fourTiles, cutFile(lateTile, "time", 3)),
			refusal: lateTile + ".*its 3 records .*still writing",
		},
		{
			name:    "a rank in mid-record",
			change:  inOrder(fourTiles, stopWriting(lateTile, "so", 0.3, 0)),
			refusal: lateTile + ": variable so.*still writing",
		},
		{
			name:     "the sea level",
			change:   inOrder(addSeaLevel, stopWriting(outputName, "ssh", 0.5, 0)),
			warnings: []string{"variable ssh: .*holds 0, unlike the record before", "judged from ssh"},
		},
	})
}

func TestAFileCutOffAnywhereIsRefused(t *testing.T) {
	for _, storage := range []testfiles.Storage{
		{Format: netcdf.CDF5},
		{Format: netcdf.NetCDF4, Chunk: map[string]int{"time": 1}, Deflate: 1},
	} {
		fx := usualFixture()
		fx.storage = storage
		dir := fx.write(t)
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
	fx := usualFixture()
	fx.storage.Format = netcdf.NetCDF4
	dir := fx.write(t)
	locked, err := os.Open(filepath.Join(dir, outputName))
	must(t, err)
	must(t, syscall.Flock(int(locked.Fd()), syscall.LOCK_EX))
	audittest.Refused(t, outputName+".*open for writing", "", dir)
	must(t, locked.Close())
	audittest.Holds(t, audittest.Run(t, "", dir).Records, fx.want, 0)
}

func TestAFileThatChangesUnderTheReaderIsRefused(t *testing.T) {
	for name, records := range map[string][]int{"grows": {0, 1, 2, 3, 0}, "is written anew": {3, 2, 1, 0}} {
		fx := usualFixture()
		dir := fx.write(t)
		a, err := audittest.Open(t, "", dir)
		must(t, err)

		other := filepath.Join(t.TempDir(), "other.nc")
		fx.Output.Take("time", records...).Save(t, other)
		data, err := os.ReadFile(other)
		must(t, err)
		path := filepath.Join(dir, outputName)
		testfiles.Write(t, path, string(data))
		// A clock with coarse ticks could give the new file the time of the old one.
		must(t, os.Chtimes(path, time.Time{}, time.Now().Add(time.Second)))

		_, err = a.Run(t.Context())
		if err == nil || !strings.Contains(err.Error(), outputName+": the file changed") {
			t.Errorf("a file that %s: got %v", name, err)
		}
	}
}

// restartOf returns one record of the output as a restart. Records count from 0, and each is a step of one day.
func (fx *fixture) restartOf(record int) *file {
	f := fx.Output.Slice("time", record, record+1).Rename("thetao", "tn", "so", "sn", "e3t", "e3t_n")
	f.Add("sshn", fx.planeDims(), 0.5)
	f.Add("kt", nil, float64(record+1))
	f.Add("adatrj", nil, float64(record+1))
	f.Add("ndastp", nil, float64(10101+record))
	return f
}

func TestAHalfWrittenRestartIsRefused(t *testing.T) {
	for _, lacking := range []string{"kt", "sn", "e3t_n"} {
		fx := usualFixture()
		fx.replace(outputName, map[string]*file{
			"SEA_00000001_restart.nc": fx.restartOf(0),
			"SEA_00000002_restart.nc": fx.restartOf(1).Drop(lacking),
		})
		audittest.Refused(t, "00000002_restart.nc: variable "+lacking+" is missing.*finished", "", fx.write(t))
	}
}
