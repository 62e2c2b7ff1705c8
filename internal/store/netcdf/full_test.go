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

// A limit on the size of files stands in for a full disk. The limit starts before each step in turn, because some
// file systems need room even to overwrite. The test runs in a process of its own. That process must end quietly,
// though HDF5 is left with files that are half closed.
func TestFullDiskIsAnErrorAndNoCrash(t *testing.T) {
	const inChild = "NETCDF_TEST_FULL_DISK"
	if os.Getenv(inChild) == "" {
		child := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
		child.Env = append(os.Environ(), inChild+"=1")
		output, err := child.CombinedOutput()
		if err != nil || testing.CoverMode() == "" && string(output) != "PASS\n" {
			t.Errorf("%v\n%s", err, output)
		}
		return
	}
	for name, kind := range kinds {
		file := fileToWrite{name: name, kind: kind, vars: []VarSpec{
			{Name: "r", Type: store.Float32, Dims: recordDims(2, 500)},
			{Name: "v", Type: store.Float64, Dims: dims(900)},
		}}
		switch kind {
		case NetCDF4:
			file.vars[0].Deflate = 1
		case Offset64: // This file has no count of records to write last.
			file.vars = file.vars[1:]
		}
		path, values := sample(t, kind, file.vars...)
		file.values = values
		file.size = len(contents(t, path))
		random := rand.New(rand.NewPCG(7, 8))
		for _, step := range []string{"Create", "Put", "Close"} {
			file.expectErrorOrSoundFile(t, random, step)
		}
	}
}

type fileToWrite struct {
	name   string
	kind   Kind
	vars   []VarSpec
	values map[string][]float64
	size   int // of the whole file [bytes]
}

// expectErrorOrSoundFile writes the file with more and more room.
func (f fileToWrite) expectErrorOrSoundFile(t *testing.T, random *rand.Rand, step string) {
	failures := 0
	for room := 0; room < f.size+f.size/8; room += 1 + random.IntN(f.size/8) {
		path := filepath.Join(t.TempDir(), "full.nc")
		err := f.writeWithin(t, path, room, step)
		if err == nil {
			for name, a := range arraysOf(t, path) {
				expectValues(t, a, f.values[name], 0)
			}
			continue
		}
		failures++
		if !errors.Is(err, syscall.EFBIG) {
			t.Errorf("%s, %s, %d bytes: the error does not give the cause: %v", f.name, step, room, err)
		}
		expectError(t, err, path)
	}
	if failures == 0 {
		t.Errorf("%s, %s: nothing failed", f.name, step)
	}
}

// writeWithin writes the file. From the given step on, a file may have only room bytes.
func (f fileToWrite) writeWithin(t *testing.T, path string, room int, firstLimitedStep string) error {
	restore := func() {}
	defer func() { restore() }()
	begin := func(step string) {
		if step == firstLimitedStep {
			restore = lowerLimit(t, syscall.RLIMIT_FSIZE, uint64(room))
		}
	}
	begin("Create")
	w, err := Create(path, f.kind, nil, f.vars)
	if err != nil {
		return err
	}
	begin("Put")
	for _, v := range f.vars {
		w.Put(v.Name, f.values[v.Name])
	}
	begin("Close")
	return w.Close()
}
