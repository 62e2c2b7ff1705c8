//go:build unix

package kernel

import (
	"math/rand/v2"
	"os"
	"runtime/debug"
	"testing"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/hsbdiag/hsbdiag/domain"
	"github.com/hsbdiag/hsbdiag/mpp"
)

// guarded returns a copy of x that ends where an unreadable page begins.
func guarded[F domain.Float](t *testing.T, x []F) []F {
	t.Helper()
	page := os.Getpagesize()
	size := len(x) * int(unsafe.Sizeof(x[0]))
	end := (size + page - 1) / page * page
	memory, err := unix.Mmap(-1, 0, end+page, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_ANON|unix.MAP_PRIVATE)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := unix.Munmap(memory); err != nil {
			t.Error(err)
		}
	})
	if err := unix.Mprotect(memory[end:], unix.PROT_NONE); err != nil {
		t.Fatal(err)
	}
	y := unsafe.Slice((*F)(unsafe.Pointer(&memory[end-size])), len(x))
	copy(y, x)
	return y
}

func TestNothingIsReadPastAnArray(t *testing.T) {
	t.Run("float64", testGuard[float64])
	t.Run("float32", testGuard[float32])
}

func testGuard[F domain.Float](t *testing.T) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	rng := rand.New(rand.NewPCG(4, 1))
	for range 60 {
		s := newSample[F](rng, 0, 6)
		// The very last element is wet, so its vector has to be loaded.
		g := s.mask.Grid()
		last := len(s.Thickness) - 1
		s.mask.Set(g.Nx-1, g.Ny-1, g.Nz-1, true)
		s.area.Data[g.Columns()-1] = 1
		s.Thickness[last], s.Temperature[last], s.Salinity[last] = 2, 3, 4
		s.block.Load(s.mask, s.area, g.Box())
		want := s.run(Portable, whole)

		s.Thickness = guarded(t, s.Thickness)
		s.Temperature = guarded(t, s.Temperature)
		s.Salinity = guarded(t, s.Salinity)
		surface := guarded(t, domain.NewField[F](g.Surface(), 5).Data)
		for isa := range Best() + 1 {
			checkSame(t, isa, s.run(isa, whole), want)
			c := Processor{ISA: isa}.NewColumns()
			c.Start(&s.block)
			if peak := Integrate(c, surface, new(mpp.Exact)); peak != 5 {
				t.Fatalf("%v: the surface's peak is %g, want 5", isa, peak)
			}
		}
		PlainRead(s.Thickness, s.Temperature, s.Salinity)
	}
	for n := range 60 {
		s, filled := stretchedSample[F](rng, n%2 == 0)
		s.Thickness, s.Stretch = guarded(t, s.Thickness), guarded(t, s.Stretch)
		for isa := range Best() + 1 {
			checkSame(t, isa, s.run(isa, whole), filled.run(Portable, whole))
		}
	}
}
