// Package cudatest runs tests on a GPU or, where there is none, on a simulator. The simulator
// stands in for the driver, and has the kernels compiled for the processor.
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
	"slices"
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

// A Simulator is the simulated driver, once it is loaded.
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

// control calls one of the functions in driver.cpp that tests control the simulator with.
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
		callsLeft := s.control("fail", -1)
		if callsLeft >= 0 { // The work made no more than n calls, so none of them has failed.
			if err != nil || n == 0 {
				t.Fatalf("after %d calls and no fault: %v", n, err)
			}
			return
		}
		if !errors.Is(err, cuda.ErrDevice) {
			t.Fatalf("the failure of call %d gives %v", n, err)
		}
	}
}

// Folder returns a folder that has the simulator as libcuda.so.1, for LD_LIBRARY_PATH.
func Folder(t *testing.T) string {
	t.Helper()
	_, _ = gpu() // This looks for a real GPU first, because a loaded simulator would be taken for one.
	if hasRealDriver() || runtime.GOOS != "linux" {
		t.Skip("the simulator needs Linux with no NVIDIA driver")
	}
	if _, err := exec.LookPath("g++"); err != nil {
		t.Skip("there is no g++; make test installs it")
	}
	folder, err := buildSimulator()
	if err != nil {
		t.Fatal(err)
	}
	return folder
}

var hasRealDriver = sync.OnceValue(func() bool {
	_, err := purego.Dlopen("libcuda.so.1", purego.RTLD_LAZY)
	return err == nil
})

// buildSimulator compiles the simulator, unless the user's cache has it for the present sources. It returns the folder.
var buildSimulator = sync.OnceValues(func() (string, error) {
	_, thisFile, _, _ := runtime.Caller(0)
	internal := filepath.Join(filepath.Dir(thisFile), "../..")
	sources, digest, err := simulatorSources(internal)
	if err != nil {
		return "", err
	}
	cache, _ := os.UserCacheDir() // This is empty if the user has no cache.
	folder := filepath.Join(cmp.Or(cache, os.TempDir()), "hsbdiag", fmt.Sprintf("simulator-%x", digest[:8]))
	library := filepath.Join(folder, "libcuda.so.1")
	if _, err := os.Stat(library); err == nil {
		return folder, nil
	}
	if err := os.MkdirAll(folder, 0o755); err != nil {
		return "", err
	}
	// Other test processes may be building the same library, so it takes its name only when it is whole.
	temporary := fmt.Sprint(library, ".", os.Getpid())
	flags := []string{
		"-std=c++17", "-O1", "-ffp-contract=off", "-shared", "-fPIC", "-Wl,-soname,libcuda.so.1",
		"-I", filepath.Join(internal, "gpu/cuda"),
		"-I", filepath.Join(internal, "test/cudatest/simulator"),
		"-x", "c++",
	}
	args := slices.Concat(flags, sources, []string{"-o", temporary, "-ldl"})
	if output, err := exec.Command("g++", args...).CombinedOutput(); err != nil {
		return "", fmt.Errorf("%w\n%s", err, output)
	}
	return folder, os.Rename(temporary, library)
})

// simulatorSources returns the files to compile, and a digest of those files and their headers.
func simulatorSources(internal string) (sources []string, digest []byte, err error) {
	hash := sha256.New()
	for _, pattern := range []string{"*/*/*.cu*", "*/*/*/*.cu*", "test/cudatest/simulator/*"} {
		paths, err := filepath.Glob(filepath.Join(internal, pattern))
		if err != nil {
			return nil, nil, err
		}
		for _, path := range paths {
			text, err := os.ReadFile(path)
			if err != nil {
				return nil, nil, err
			}
			hash.Write(text)
			if extension := filepath.Ext(path); extension == ".cu" || extension == ".cpp" {
				sources = append(sources, path)
			}
		}
	}
	return sources, hash.Sum(nil), nil
}
