package cuda_test

import (
	"math"
	"math/rand/v2"
	"reflect"
	"testing"

	"github.com/hsbdiag/hsbdiag/diag/hsb"
	"github.com/hsbdiag/hsbdiag/diag/hsb/cuda"
	"github.com/hsbdiag/hsbdiag/domain"
	driver "github.com/hsbdiag/hsbdiag/internal/gpu/cuda"
	"github.com/hsbdiag/hsbdiag/internal/gpu/gpukernel"
	"github.com/hsbdiag/hsbdiag/internal/test/cudatest"
)

// An ocean is a model's setting, two states and the forcing between them.
type ocean[F domain.Float] struct {
	hsb.Config
	start, end hsb.State[F]
	forcing    hsb.Forcing[F]
	stream     driver.Stream
}

func (o *ocean[F]) eachField(visit func(name string, f *domain.Field[F])) {
	for _, group := range []reflect.Value{reflect.ValueOf(&o.start), reflect.ValueOf(&o.end), reflect.ValueOf(&o.forcing)} {
		for member, v := range group.Elem().Fields() {
			visit(member.Name, v.Addr().Interface().(*domain.Field[F]))
		}
	}
}

var deep = map[string]bool{"Thickness": true, "Temperature": true, "Salinity": true, "Upwelling": true, "TemperatureBefore": true, "SalinityBefore": true}

// roughOcean has land, cavities, holes and a dry last level, all with NaN or junk.
// Its values have either sign, and span some powers of two.
func roughOcean[F domain.Float](g domain.Grid, linear bool, powers int) *ocean[F] {
	rng := rand.New(rand.NewPCG(1, uint64(g.Cells())))
	o := &ocean[F]{Config: hsb.Config{Area: domain.NewField(g.Surface(), math.NaN()), Mask: domain.NewMask(g), LinearSurface: linear, Backend: hsb.Go}}
	for c := range g.Columns() {
		if c > 0 && (c/40%5 == 3 || rng.IntN(8) == 0) {
			continue
		}
		o.Area.Data[c] = 1e6 * (1 + rng.Float64())
		top := rng.IntN(2) * rng.IntN(g.Nz-1)
		for k, bottom := top, top+rng.IntN(g.Nz-1-top); k <= bottom; k += 1 + rng.IntN(8)/7 {
			o.Mask.Set(c%g.Nx, c/g.Nx, k, true)
		}
	}
	o.eachField(func(name string, f *domain.Field[F]) {
		if *f = domain.NewField[F](g.Surface(), 0); deep[name] {
			*f = domain.NewField[F](g, 0)
		}
		for n := range f.Data {
			i, j := n%g.Nx, n/g.Nx%g.Ny
			if f.Data[n] = F(math.Ldexp(rng.NormFloat64(), 10-rng.IntN(powers))); !o.Mask.WetColumn(i, j) || deep[name] && !o.Mask.Wet(i, j, n/g.Columns()) {
				f.Data[n] = []F{F(math.NaN()), 1e20, 7}[rng.IntN(3)]
			}
		}
	})
	return o
}

// onGPU returns the ocean with the fields that are chosen copied to the device, in
// the order of a stream of its own. The copies have not been waited for.
func (o ocean[F]) onGPU(t testing.TB, chosen func(name string) bool) *ocean[F] {
	cudatest.Do(t, func(c *driver.Calls) {
		stream := c.NewStream()
		o.Device, o.stream = cuda.GPU(0, uintptr(stream)), stream
		o.eachField(func(name string, f *domain.Field[F]) {
			if f.Data != nil && chosen(name) {
				var a driver.Array[F]
				a.Resize(c, len(f.Data))
				driver.Upload(c, stream, a.Pointer, f.Data)
				*f = cuda.Field[F](uintptr(a.Pointer), f.Grid)
			}
		})
	})
	return &o
}

// places are the ways in which arrays can lie.
var places = map[string]func(name string) bool{
	"host":   func(string) bool { return false },
	"device": func(string) bool { return true },
	"mixed":  func(name string) bool { return len(name)%2 == 0 },
}

// run takes two steps, and returns the ledger.
func (o *ocean[F]) run() (l hsb.Ledger, err error) {
	b, err := hsb.New(o.Config, o.start)
	if err != nil {
		return l, err
	}
	for step := 0; step < 2 && err == nil; step++ {
		err = b.Step(100, o.end, o.forcing)
	}
	if closeErr := b.Close(); err == nil {
		err = closeErr
	}
	return b.Ledger(), err
}

func (o *ocean[F]) ledger(t testing.TB) hsb.Ledger {
	t.Helper()
	l, err := o.run()
	if err != nil {
		t.Fatal(err)
	}
	return l
}

// smallPieces makes the host's arrays go to the device in many pieces.
func smallPieces(t *testing.T) {
	before := gpukernel.PieceBytes
	gpukernel.PieceBytes = 64 << 10
	t.Cleanup(func() { gpukernel.PieceBytes = before })
}
