//go:build unix

package netcdf

import (
	"errors"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/hsbdiag/hsbdiag/internal/store"
)

// A limit on the size of files stands in for the disk. It comes before each step
// in turn, as some file systems need room even to overwrite. The test is a process
// of its own, which must end quietly though HDF5 is left with files half closed.
func TestFullDiskIsAnErrorAndNoCrash(t *testing.T) {
	const inChild = "NETCDF_TEST_FULL_DISK"
	if os.Getenv(inChild) == "" {
		child := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
		child.Env = append(os.Environ(), inChild+"=1")
		if output, err := child.CombinedOutput(); err != nil || testing.CoverMode() == "" && string(output) != "PASS\n" {
			t.Errorf("%v\n%s", err, output)
		}
		return
	}
	for name, format := range formats {
		vars := []VarSpec{{Name: "r", Type: store.Float32, Dims: recordDims(2, 500)}, {Name: "v", Type: store.Float64, Dims: dims(900)}}
		switch format {
		case NetCDF4:
			vars[0].Deflate = 1
		case Offset64: // with no count of records to write last
			vars = vars[1:]
		}
		sound, values := sample(t, format, vars...)
		size, rng := len(contents(t, sound)), rand.New(rand.NewPCG(7, 8))
		for step := range 3 {
			failures := 0
			for room := 0; room < size+size/8; room += 1 + rng.IntN(size/8) {
				path := filepath.Join(t.TempDir(), "full.nc")
				err := writeWithin(t, room, step, path, format, vars, values)
				if err == nil {
					for name, a := range mustArrays(t, path) {
						expectValues(t, a, values[name], 0)
					}
					continue
				}
				if failures++; !errors.Is(err, syscall.EFBIG) {
					t.Errorf("%s, step %d, %d bytes: the error does not give the cause: %v", name, step, room, err)
				}
				expectError(t, err, path)
			}
			if failures == 0 {
				t.Errorf("%s, step %d: nothing failed", name, step)
			}
		}
	}
}

// writeWithin has only so much room from a step on: 0 is Create, 1 Put and 2 Close.
func writeWithin(t *testing.T, room, step int, path string, format Kind, vars []VarSpec, values map[string][]float64) error {
	restore := func() {}
	defer func() { restore() }()
	reach := func(n int) {
		if n == step {
			restore = limit(t, syscall.RLIMIT_FSIZE, uint64(room))
		}
	}
	reach(0)
	w, err := Create(path, format, nil, vars)
	if err != nil {
		return err
	}
	reach(1)
	for _, v := range vars {
		w.Put(v.Name, values[v.Name])
	}
	reach(2)
	return w.Close()
}
