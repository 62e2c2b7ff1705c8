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
	groups := []reflect.Value{reflect.ValueOf(&o.start), reflect.ValueOf(&o.end), reflect.ValueOf(&o.forcing)}
	for _, group := range groups {
		for member, v := range group.Elem().Fields() {
			f, isField := v.Addr().Interface().(*domain.Field[F])
			if isField && (member.Name != "Stretch" || f.Data != nil) {
				visit(member.Name, f)
			}
		}
	}
}

var is3D = map[string]bool{
	"Thickness": true, "Temperature": true, "Salinity": true,
	"Upwelling": true, "TemperatureBefore": true, "SalinityBefore": true,
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// roughOcean has land, cavities, holes and a dry last level, all with NaN or junk.
// Its values have either sign, but for the thickness, and span some powers of two.
func roughOcean[F domain.Float](g domain.Grid, linear bool, powers int) *ocean[F] {
	rng := rand.New(rand.NewPCG(1, uint64(g.Cells())))
	o := &ocean[F]{Config: hsb.Config{
		Area:          domain.NewField(g.Surface(), math.NaN()),
		Mask:          domain.NewMask(g),
		LinearSurface: linear,
		Backend:       hsb.Go,
	}}
	for c := range g.Columns() {
		inContinent := c/40%5 == 3 // Every fifth run of 40 columns is land.
		if c > 0 && (inContinent || rng.IntN(8) == 0) {
			continue
		}
		o.Area.Data[c] = 1e6 * (1 + rng.Float64())
		top := rng.IntN(2) * rng.IntN(g.Nz-1) // Half of the columns lie under ice.
		bottom := top + rng.IntN(g.Nz-1-top)
		for k := top; k <= bottom; k++ {
			o.Mask.Set(c%g.Nx, c/g.Nx, k, true)
			if rng.IntN(8) == 7 {
				k++ // This leaves a hole.
			}
		}
	}
	junk := []F{F(math.NaN()), 1e20, 7}
	o.eachField(func(name string, f *domain.Field[F]) {
		*f = domain.NewField[F](g.Surface(), 0)
		if is3D[name] {
			*f = domain.NewField[F](g, 0)
		}
		for n := range f.Data {
			i, j, k := n%g.Nx, n/g.Nx%g.Ny, n/g.Columns()
			f.Data[n] = F(math.Ldexp(rng.NormFloat64(), 10-rng.IntN(powers)))
			if name == "Thickness" {
				f.Data[n] = max(f.Data[n], -f.Data[n])
			}
			if !o.Mask.WetColumn(i, j) || is3D[name] && !o.Mask.Wet(i, j, k) {
				f.Data[n] = junk[rng.IntN(len(junk))]
			}
		}
	})
	return o
}

// onGPU returns the ocean with the fields that are chosen copied to the device, in
// the order of a stream of its own. The copies have not been waited for.
func (o ocean[F]) onGPU(t testing.TB, chosen func(name string) bool) *ocean[F] {
	cudatest.Do(t, func(c *driver.Calls) {
		o.stream = c.NewStream()
		o.Device = cuda.GPU(0, uintptr(o.stream))
		o.eachField(func(name string, f *domain.Field[F]) {
			isProfile := name == "Thickness" && f.Grid != o.Mask.Grid()
			if f.Data != nil && chosen(name) && !isProfile {
				var a driver.Array[F]
				a.Resize(c, len(f.Data))
				driver.Upload(c, o.stream, a.Pointer, f.Data)
				*f = cuda.Field[F](uintptr(a.Pointer), f.Grid)
			}
		})
	})
	return &o
}

// places are the ways to choose which arrays are on the GPU.
var places = map[string]func(name string) bool{
	"host":   func(string) bool { return false },
	"device": func(string) bool { return true },
	"mixed":  func(name string) bool { return len(name)%2 == 0 },
}

// run takes two steps, and returns the ledger.
func (o *ocean[F]) run() (hsb.Ledger, error) {
	b, err := hsb.New(o.Config, o.start)
	if err != nil {
		return hsb.Ledger{}, err
	}
	for range 2 {
		if err := b.Step(100, o.end, o.forcing); err != nil {
			_ = b.Close() // The first error says more.
			return b.Ledger(), err
		}
	}
	return b.Ledger(), b.Close()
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
