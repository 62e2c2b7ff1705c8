package cuda_test

import (
	"math"
	"slices"
	"testing"

	"github.com/hsbdiag/hsbdiag/diag/hsb"
	"github.com/hsbdiag/hsbdiag/domain"
	"github.com/hsbdiag/hsbdiag/internal/test/cudatest"
)

// stretched returns the ocean with a stretch, which is NaN on land, and perhaps with a profile for its thickness.
func (o ocean[F]) stretched(isProfile bool) *ocean[F] {
	g := o.Mask.Grid()
	for n, s := range []*hsb.State[F]{&o.start, &o.end} {
		s.Stretch = domain.NewField(g.Surface(), F(math.NaN()))
		for c := range s.Stretch.Data {
			if o.Mask.WetColumn(c%g.Nx, c/g.Nx) {
				s.Stretch.Data[c] = F(math.Sin(float64(n+c)) / 7)
			}
		}
		if isProfile {
			s.Thickness = domain.NewField[F](domain.Grid{Nx: 1, Ny: 1, Nz: g.Nz}, 0)
			for k := range g.Nz {
				s.Thickness.Data[k] = F(k+1) / 3
			}
		}
	}
	return &o
}

func TestAStretchGivesThePlainGoBits(t *testing.T) {
	cudatest.Run(t, func(t *testing.T) {
		smallPieces(t)
		for _, isProfile := range []bool{false, true} {
			sameBits(t, roughOcean[float64](oddGrids[2], false, 40).stretched(isProfile))
			sameBits(t, roughOcean[float32](oddGrids[1], true, 40).stretched(isProfile))
		}
	})
}

func TestManyStretchedBlocksGiveThePlainGoBits(t *testing.T) {
	cudatest.Need(t)
	for _, isProfile := range []bool{false, true} {
		sameBits(t, roughOcean[float64](domain.Grid{Nx: 363, Ny: 211, Nz: 31}, false, 40).stretched(isProfile))
		sameBits(t, roughOcean[float32](domain.Grid{Nx: 1021, Ny: 97, Nz: 12}, false, 40).stretched(isProfile))
	}
}

func TestHeldStepsMarksAndNamedSumsGiveThePlainGoBits(t *testing.T) {
	type outcome struct {
		ledger    hsb.Ledger
		tracer    hsb.TracerLedger
		operators hsb.OperatorTable
	}
	run := func(t *testing.T, o *ocean[float64]) outcome {
		o.Tracers, o.MaxOperators = []string{"dye"}, 1
		o.Inputs = []hsb.NamedInput{{Name: "inflow", Quantity: "dye", IsTransport: true}}
		o.start.Tracers = []domain.Field[float64]{o.end.Salinity}
		o.end.Tracers = []domain.Field[float64]{o.start.Temperature}
		o.forcing.Inputs = []domain.Field[float64]{o.forcing.Solar}
		b, err := hsb.New(o.Config, o.start)
		must(t, err)
		must(t, b.AddFluxes(100, o.forcing))
		must(t, b.Step(100, o.end, o.forcing))
		must(t, b.MarkTendency("mixing", o.start, o.forcing))
		must(t, b.Step(100, o.end, o.forcing))
		must(t, b.Close())
		return outcome{b.Ledger(), b.Tracers()[0], b.Operators()}
	}
	cudatest.Run(t, func(t *testing.T) {
		o := roughOcean[float64](oddGrids[1], true, 40).stretched(false)
		want := run(t, new(*o))
		for place, chosen := range places {
			got := run(t, o.onGPU(t, chosen))
			if got.ledger != want.ledger || got.tracer != want.tracer || !slices.Equal(got.operators, want.operators) {
				t.Errorf("%s: got %+v, want %+v", place, got, want)
			}
		}
	})
}
