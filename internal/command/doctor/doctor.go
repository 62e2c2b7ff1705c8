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
	"github.com/hsbdiag/hsbdiag/internal/sys/version"
)

// A Report is what was found.
type Report struct {
	Healthy   bool      `json:"healthy"` // all that is there works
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

// The statuses.
const (
	Passed Status = "pass"
	Failed Status = "fail"
	Absent Status = "absent"
)

// Examine runs the tests.
func Examine() *Report {
	r := &Report{
		Healthy: true, Program: version.String(), Libraries: netcdf.Libraries(), Warnings: []string{},
		Processor: runtime.GOOS + "/" + runtime.GOARCH, Threads: runtime.GOMAXPROCS(0), MPI: describeMPI(),
	}
	single, double := newSample[float32](), newSample[float64]()
	for isa := range kernel.AVX512 + 1 {
		if isa > kernel.Best() {
			r.Backends = append(r.Backends, Backend{isa.String(), Absent, "this processor or build lacks it"})
		} else {
			r.enter(isa.String(), cmp.Or(single.testISA(isa), double.testISA(isa)))
		}
	}

	d, err := cuda.Open(0)
	if errors.Is(err, cuda.ErrUnavailable) {
		r.Backends = append(r.Backends, Backend{"cuda", Absent, strings.TrimPrefix(err.Error(), cuda.ErrUnavailable.Error()+": ")})
		return r
	}
	if err == nil {
		r.GPU = examineGPU(d)
		r.Healthy = r.Healthy && r.GPU.Problem == ""
		err = cmp.Or(single.testGPU(), double.testGPU(), d.Close())
	}
	r.enter("cuda", err)
	return r
}

func (r *Report) enter(name string, err error) {
	b := Backend{name, Passed, "the Go kernel's bits, in float32 and float64"}
	if err != nil {
		b.Status, b.Detail, r.Healthy = Failed, err.Error(), false
	} else if name == kernel.Portable.String() {
		b.Detail = "the exact sum, correctly rounded"
	}
	r.Backends = append(r.Backends, b)
}

func describeMPI() string {
	built := "not in this program (make build-mpi gives hsbdiag-mpi)"
	if info, ok := debug.ReadBuildInfo(); ok && slices.ContainsFunc(info.Settings, func(s debug.BuildSetting) bool {
		return s.Key == "-tags" && slices.Contains(strings.Split(s.Value, ","), "mpi")
	}) {
		built = "in this program"
	}
	launchers := slices.DeleteFunc([]string{"mpirun", "srun"}, func(name string) bool {
		_, err := exec.LookPath(name)
		return err != nil
	})
	return fmt.Sprintf("%s; launchers: %s", built, cmp.Or(strings.Join(launchers, ", "), "none"))
}
