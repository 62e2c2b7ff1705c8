// Package cudatest runs tests on a GPU or, where there is none, on a simulator: a
// stand-in for the driver that has the kernels compiled for the processor.
package cudatest

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"sync"
	"testing"

	"github.com/ebitengine/purego"

	"github.com/hsbdiag/hsbdiag/internal/gpu/cuda"
)

// gpu stays open, as making its context anew for each test would be slow.
var gpu = sync.OnceValues(func() (*cuda.Device, error) { return cuda.Open(0) })

// Need skips a test unless there is a real GPU.
func Need(t testing.TB) {
	t.Helper()
	if _, err := gpu(); err != nil {
		t.Skip(err)
	}
}

// Absent skips a test if there is a real GPU.
func Absent(t testing.TB) {
	t.Helper()
	if _, err := gpu(); err == nil {
		t.Skip("there is a GPU")
	}
}

// Run runs a test on the GPU, or else reports a skip and runs it on the simulator.
func Run(t *testing.T, test func(*testing.T)) {
	t.Helper()
	t.Run("gpu", func(t *testing.T) {
		Need(t)
		test(t)
	})
	t.Run("simulator", func(t *testing.T) {
		Simulate(t)
		test(t)
	})
}

// Do makes some calls, which must succeed, on a device that lasts as long as the test.
func Do(t testing.TB, calls func(*cuda.Calls)) *cuda.Device {
	t.Helper()
	d, err := cuda.Open(0)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := d.Close(); err != nil {
			t.Error(err)
		}
	})
	if err := d.Do(calls); err != nil {
		t.Fatal(err)
	}
	return d
}

// A Simulator is the loaded stand-in.
type Simulator struct{ library uintptr }

// Simulate loads the simulator as this process's driver, and checks that the test
// leaks nothing. It skips the test if there is a real driver.
func Simulate(t *testing.T) Simulator {
	t.Helper()
	library, err := purego.Dlopen(filepath.Join(Folder(t), "libcuda.so.1"), purego.RTLD_NOW)
	if err != nil {
		t.Fatal(err)
	}
	s := Simulator{library}
	before := s.Live()
	t.Cleanup(func() {
		if leaked := s.Live() - before; leaked != 0 {
			t.Errorf("%d allocations, streams, events, modules or contexts were not released", leaked)
		}
	})
	return s
}

func (s Simulator) control(name string, value int) int {
	var control func(int) int
	purego.RegisterLibFunc(&control, s.library, "simulator_"+name)
	return control(value)
}

// Live counts all that has been made and not released.
func (s Simulator) Live() int { return s.control("live", 0) }

// Limit sets the device's memory until the test ends.
func (s Simulator) Limit(t *testing.T, bytes int) {
	before := s.control("memory", bytes)
	t.Cleanup(func() { s.control("memory", before) })
}

// FailEachCall does some work again and again, with each of its driver calls failing
// in turn. The work must return an error that wraps [cuda.ErrDevice] every time.
func (s Simulator) FailEachCall(t *testing.T, work func() error) {
	t.Helper()
	for n := 0; ; n++ {
		s.control("fail", n)
		err := work()
		if spared := s.control("fail", -1) >= 0; spared && (err != nil || n == 0) {
			t.Fatalf("after %d calls and no fault: %v", n, err)
		} else if spared {
			return
		}
		if !errors.Is(err, cuda.ErrDevice) {
			t.Fatalf("the failure of call %d gives %v", n, err)
		}
	}
}

// Folder returns one that has the simulator as libcuda.so.1, for LD_LIBRARY_PATH.
func Folder(t *testing.T) string {
	t.Helper()
	_, _ = gpu() // before the simulator can pass for one
	if realDriver() || runtime.GOOS != "linux" {
		t.Skip("the simulator needs Linux with no NVIDIA driver")
	}
	if _, err := exec.LookPath("g++"); err != nil {
		t.Skip("there is no g++; make test installs it")
	}
	folder, err := built()
	if err != nil {
		t.Fatal(err)
	}
	return folder
}

var realDriver = sync.OnceValue(func() bool {
	_, err := purego.Dlopen("libcuda.so.1", purego.RTLD_LAZY)
	return err == nil
})

// built compiles the simulator, unless the user's cache has it for these sources.
var built = sync.OnceValues(func() (string, error) {
	_, here, _, _ := runtime.Caller(0)
	internal := filepath.Join(filepath.Dir(here), "../..")
	args := []string{
		"-std=c++17", "-O1", "-ffp-contract=off", "-shared", "-fPIC", "-Wl,-soname,libcuda.so.1",
		"-I", filepath.Join(internal, "gpu/cuda"), "-I", filepath.Join(internal, "test/cudatest/simulator"), "-x", "c++",
	}
	digest := sha256.New()
	for _, pattern := range []string{"*/*/*.cu*", "*/*/*/*.cu*", "test/cudatest/simulator/*"} {
		paths, _ := filepath.Glob(filepath.Join(internal, pattern))
		for _, path := range paths {
			text, err := os.ReadFile(path)
			if err != nil {
				return "", err
			}
			if digest.Write(text); filepath.Ext(path) == ".cu" || filepath.Ext(path) == ".cpp" {
				args = append(args, path)
			}
		}
	}
	cache, _ := os.UserCacheDir()
	folder := filepath.Join(cmp.Or(cache, os.TempDir()), "hsbdiag", fmt.Sprintf("simulator-%x", digest.Sum(nil)[:8]))
	library := filepath.Join(folder, "libcuda.so.1")
	if _, err := os.Stat(library); err == nil {
		return folder, nil
	}
	if err := os.MkdirAll(folder, 0o755); err != nil {
		return "", err
	}
	fresh := fmt.Sprint(library, ".", os.Getpid())
	if output, err := exec.Command("g++", append(args, "-o", fresh, "-ldl")...).CombinedOutput(); err != nil {
		return "", fmt.Errorf("%w\n%s", err, output)
	}
	return folder, os.Rename(fresh, library)
})
