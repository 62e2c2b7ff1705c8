package cuda_test

import (
	"errors"
	"math"
	"math/rand/v2"
	"runtime"
	"testing"

	"github.com/hsbdiag/hsbdiag/diag/hsb"
	"github.com/hsbdiag/hsbdiag/diag/hsb/cuda"
	"github.com/hsbdiag/hsbdiag/domain"
	driver "github.com/hsbdiag/hsbdiag/internal/gpu/cuda"
	"github.com/hsbdiag/hsbdiag/internal/sys/parallel"
	"github.com/hsbdiag/hsbdiag/internal/test/cudatest"
)

// noisyOcean is wet but for its last level and, if land is set, some columns of NaN.
func noisyOcean[F domain.Float](t testing.TB, g domain.Grid, land bool) *ocean[F] {
	o := &ocean[F]{Config: hsb.Config{
		Area:    domain.NewField(g.Surface(), 0.0),
		Mask:    domain.NewMask(g),
		Threads: runtime.GOMAXPROCS(0),
	}}
	o.start = hsb.State[F]{
		Thickness:   domain.NewField[F](g, 0),
		Temperature: domain.NewField[F](g, 0),
		Salinity:    domain.NewField[F](g, 0),
		SSH:         domain.NewField[F](g.Surface(), 0),
	}
	s := o.start
	fillRow := func(_, j int) error {
		noise := rand.New(rand.NewPCG(1, uint64(j))).Float64
		for k := range g.Nz {
			for i := range g.Nx {
				n := g.Index(i, j, k)
				s.Thickness.Data[n] = F(45 + 10*noise())
				s.Temperature.Data[n] = F(24*noise() - 2)
				s.Salinity.Data[n] = F(34 + 2*noise())
				wet := k < g.Nz-1 && (!land || (i+3*j)%97 > 9)
				o.Mask.Set(i, j, k, wet)
				if !wet {
					s.Temperature.Data[n] = F(math.NaN())
				}
				if k == 0 {
					o.Area.Data[n] = 1e8 * (1 + 9*noise())
					s.SSH.Data[n] = F(noise() - 0.5)
				}
			}
		}
		return nil
	}
	must(t, parallel.For(t.Context(), o.Threads, g.Ny, fillRow))
	return o
}

func (o *ocean[F]) contents() (hsb.Contents, error) {
	b, err := hsb.New(o.Config, o.start)
	if err != nil {
		return hsb.Contents{}, err
	}
	return b.Ledger().Now, b.Close()
}

func TestMoreThan2To31Cells(t *testing.T) {
	cudatest.Need(t)
	var info driver.Info
	cudatest.Do(t, func(c *driver.Calls) { info = c.Info() })
	if testing.Short() || info.FreeBytes < 30<<30 {
		t.Skip("it needs 30 GiB on the GPU, and as much on the host")
	}
	g := domain.Grid{Nx: 6007, Ny: 5003, Nz: 75}
	o := noisyOcean[float32](t, g, true)
	o.Backend = hsb.Go
	want, err := o.contents()
	if err != nil {
		t.Fatal(err)
	}
	for _, place := range []string{"host", "device"} {
		if got, err := o.onGPU(t, places[place]).contents(); got != want || err != nil {
			t.Errorf("%s: got %+v (%v), want %+v", place, got, err, want)
		}
	}
	o.start.Salinity.Set(6000, 5000, 73, 1e20)
	_, err = o.onGPU(t, func(name string) bool { return name == "Salinity" }).contents()
	wantCell := hsb.CellError{Field: "Salinity", I: 6000, J: 5000, K: 73, Value: float64(float32(1e20))}
	if cell, ok := errors.AsType[*hsb.CellError](err); !ok || *cell != wantCell {
		t.Errorf("a fill value near the end gives %v", err)
	}
}

func TestRunningOutOfMemoryIsAnOrdinaryError(t *testing.T) {
	cudatest.Need(t)
	var filler driver.Array[uint8]
	o := noisyOcean[float64](t, domain.Grid{Nx: 1000, Ny: 1000, Nz: 50}, true)
	o.Device = cuda.GPU(0, 0)
	o.Summation = hsb.DDPDD // This needs 1.2 GB.
	d := cudatest.Do(t, func(c *driver.Calls) { filler.Resize(c, c.Info().FreeBytes-600<<20) })
	if _, err := o.contents(); !errors.Is(err, cuda.ErrOutOfMemory) {
		t.Errorf("got %v", err)
	}
	o.Summation = hsb.Exact // This sends the 1.2 GB of fields in pieces, through the memory that is left.
	if _, err := o.contents(); err != nil {
		t.Error(err)
	}
	must(t, d.Do(filler.Free))
}
