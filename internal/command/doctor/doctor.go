// Package doctor says what a machine offers, and tests each back end on it.
package doctor

import (
	"cmp"
	"errors"
	"fmt"
	"os/exec"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/hsbdiag/hsbdiag/internal/gpu/cuda"
	"github.com/hsbdiag/hsbdiag/internal/kernel"
	"github.com/hsbdiag/hsbdiag/internal/store/netcdf"
	"github.com/hsbdiag/hsbdiag/internal/sys/parallel"
	"github.com/hsbdiag/hsbdiag/internal/sys/version"
)

// A Report describes the machine, and gives the outcome of each test.
type Report struct {
	Healthy   bool      `json:"healthy"` // whether everything that is present works
	Program   string    `json:"program"`
	Libraries string    `json:"libraries"`
	Processor string    `json:"processor"`
	Threads   int       `json:"threads"`
	MPI       string    `json:"mpi"`
	Backends  []Backend `json:"backends"`
	GPU       *GPU      `json:"gpu,omitempty"`
	Warnings  []string  `json:"warnings"`
}

// A Backend is the outcome of a self-test.
type Backend struct {
	Name   string `json:"name"`
	Status Status `json:"status"`
	Detail string `json:"detail"`
}

// A Status says whether a back end can be used.
type Status string

// A back end that the machine or the build lacks is Absent, which is not a failure.
const (
	Passed Status = "pass"
	Failed Status = "fail"
	Absent Status = "absent"
)

// Examine runs the tests.
func Examine() *Report {
	r := &Report{
		Healthy:   true,
		Program:   version.String(),
		Libraries: netcdf.Libraries(),
		Processor: runtime.GOOS + "/" + runtime.GOARCH,
		Threads:   parallel.Cores(),
		MPI:       describeMPI(),
		Warnings:  []string{},
	}
	single, double := newSample[float32](), newSample[float64]()
	r.testProcessor(single, double)
	r.testGPU(single, double)
	return r
}

// testProcessor tests the kernel of each instruction set.
func (r *Report) testProcessor(single sample[float32], double sample[float64]) {
	for _, isa := range kernel.All() {
		if isa > kernel.Best() {
			r.addAbsent(isa.String(), "this processor or build lacks it")
			continue
		}
		singleErr := single.testISA(isa)
		doubleErr := double.testISA(isa)
		r.addOutcome(isa.String(), cmp.Or(singleErr, doubleErr))
	}
}

// testGPU probes the first card, and tests the kernels on it.
func (r *Report) testGPU(single sample[float32], double sample[float64]) {
	const name = "cuda"
	device, err := cuda.Open(0)
	if errors.Is(err, cuda.ErrUnavailable) {
		r.addAbsent(name, strings.TrimPrefix(err.Error(), cuda.ErrUnavailable.Error()+": "))
		return
	}
	if err != nil {
		r.addOutcome(name, err)
		return
	}
	r.GPU = examineGPU(device)
	if r.GPU.Problem != "" {
		r.Healthy = false
	}
	singleErr := single.testGPU()
	doubleErr := double.testGPU()
	closeErr := device.Close()
	r.addOutcome(name, cmp.Or(singleErr, doubleErr, closeErr))
}

func (r *Report) addAbsent(name, reason string) {
	r.Backends = append(r.Backends, Backend{Name: name, Status: Absent, Detail: reason})
}

// addOutcome records the self-test of a back end, which has passed if err is nil.
func (r *Report) addOutcome(name string, err error) {
	backend := Backend{Name: name, Status: Passed}
	switch {
	case err != nil:
		backend.Status = Failed
		backend.Detail = err.Error()
		r.Healthy = false
	case name == kernel.Portable.String():
		backend.Detail = "the exact sum, correctly rounded"
	default:
		backend.Detail = "the same bits as the Go kernel, in float32 and float64"
	}
	r.Backends = append(r.Backends, backend)
}

// describeMPI says whether this program has MPI, and which launchers are on the path.
func describeMPI() string {
	built := "not in this program (make build-mpi gives hsbdiag-mpi)"
	if builtWithMPI() {
		built = "in this program"
	}
	var launchers []string
	for _, name := range []string{"mpirun", "srun"} {
		if _, err := exec.LookPath(name); err == nil {
			launchers = append(launchers, name)
		}
	}
	return fmt.Sprintf("%s; launchers: %s", built, cmp.Or(strings.Join(launchers, ", "), "none"))
}

func builtWithMPI() bool {
	info, ok := debug.ReadBuildInfo()
	return ok && slices.ContainsFunc(info.Settings, func(setting debug.BuildSetting) bool {
		return setting.Key == "-tags" && slices.Contains(strings.Split(setting.Value, ","), "mpi")
	})
}
