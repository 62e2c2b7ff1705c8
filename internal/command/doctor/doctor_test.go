package doctor

import (
	"strings"
	"testing"

	"github.com/hsbdiag/hsbdiag/internal/gpu/cuda"
	"github.com/hsbdiag/hsbdiag/internal/kernel"
	"github.com/hsbdiag/hsbdiag/internal/test/cudatest"
)

func TestAGoodGPUPasses(t *testing.T) {
	cudatest.Run(t, func(t *testing.T) {
		r := Examine()
		var text strings.Builder
		if err := Write(&text, r); err != nil || !r.Healthy || r.Backends[3].Status != Passed {
			t.Fatalf("%v\n%s", err, &text)
		}
		if measured := r.GPU.Bandwidth.Flat > 0 && r.GPU.Arithmetic.Kernel > 0; !measured {
			t.Fatalf("a rate is not positive:\n%s", &text)
		}
		const want = "6720 threads in [7 5 3] blocks of [8 4 2], with index sums from 0 to 79"
		if !strings.Contains(text.String(), want) {
			t.Errorf("the report does not say %q:\n%s", want, &text)
		}
	})
}

func TestMatricesMayHaveAnySize(t *testing.T) {
	cudatest.Run(t, func(t *testing.T) {
		cudatest.Do(t, func(c *cuda.Calls) {
			for _, size := range [][3]int{{1, 1, 1}, {64, 16, 64}, {65, 17, 129}, {3, 50, 1}} {
				multiply(c, size[0], size[1], size[2]) // This fails the calls if its product is not gonum's.
			}
		})
	})
}

func TestEveryDriverCallIsChecked(t *testing.T) {
	simulator := cudatest.Simulate(t)
	d := cudatest.Do(t, func(*cuda.Calls) {})
	simulator.FailEachCall(t, func() error { return d.Do(func(c *cuda.Calls) { multiply(c, 2, 2, 2) }) })
}

func TestTheSelfTestSeesTheLastBit(t *testing.T) {
	s := newSample[float64]()
	got := s.sum(kernel.Processor{ISA: kernel.Best()})
	got[kernel.Salt].Lo *= 1 + 0x1p-52
	r := &Report{Healthy: true}
	r.addOutcome("simd", s.compare(got))
	if r.Healthy || r.Backends[0].Status != Failed {
		t.Errorf("got %+v", r)
	}
}
