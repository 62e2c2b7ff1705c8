package integrate_test

import (
	"math"
	"testing"

	"github.com/hsbdiag/hsbdiag/domain"
	"github.com/hsbdiag/hsbdiag/internal/field"
	"github.com/hsbdiag/hsbdiag/internal/integrate"
	"github.com/hsbdiag/hsbdiag/internal/ocean"
	"github.com/hsbdiag/hsbdiag/internal/store"
	"github.com/hsbdiag/hsbdiag/mpp"
)

func (s *sea) tryGains(l layout, p field.Period, terms ...*ocean.Term) outcome[integrate.Gains] {
	s.t.Helper()
	return work(s, l, func(summer *integrate.Summer, b *integrate.Basin) (integrate.Gains, error) {
		var inflows []*integrate.Inflow
		for _, term := range terms {
			in := integrate.Unsummed(term)
			if term.Records == nil {
				in.Records = []integrate.InflowRecord{{}}
			}
			inflows = append(inflows, in)
		}
		return summer.ColumnGains(s.t.Context(), b, inflows, p)
	})
}

func TestAColumnGainsItsTermsInTheirOrder(t *testing.T) {
	s := newSea(t, smallGrid)
	plane := func(t store.Type) field.Field { return s.randomField(t, s.Surface, -100, 100) }
	a, b := plane(store.Float32), plane(store.Float64)
	stored := s.newTerm(ocean.Vertical, a, b, plane(store.Float64))
	uniform := &ocean.Term{Steady: true, Uniform: 0.3}
	for _, l := range layouts {
		got := s.tryGains(l, seconds(7, 20), uniform, stored, uniform).must(t)
		for _, c := range cellsOf(s.Surface) {
			factor := float64(toAmount)
			ofA, ofB := float64(s.at(a, c[0], c[1], 0)*(factor*3)), float64(s.at(b, c[0], c[1], 0)*(factor*10))
			ofUniform, rounding := float64(uniform.Uniform*13), math.Abs(ofA)*0x1p-24+math.Abs(ofB)*0x1p-52
			at := s.Index(c[0], c[1], 0)
			if want := ofUniform + ofA + ofB + ofUniform; got.Amount[at] != want {
				t.Fatalf("on %v, column %v gains %v, want %v", l, c, got.Amount[at], want)
			}
			if !(math.Abs(got.Rounding[at]/rounding-1) < 1e-12) {
				t.Fatalf("on %v, column %v has a rounding of %v, want %v", l, c, got.Rounding[at], rounding)
			}
		}
	}
}

// openFaces returns the columns that have water both in them and one step further on.
func (s *sea) openFaces(di, dj int) *domain.Mask {
	return domain.MaskWhere(s.Grid.Surface(), func(i, j, _ int) bool {
		if i+di == s.Nx && !s.Topology.CyclicX || j+dj == s.Ny && !s.Topology.CyclicY {
			return false
		}
		return s.Surface.Wet(i, j, 0) && s.Surface.Wet((i+di)%s.Nx, (j+dj)%s.Ny, 0)
	})
}

func TestTransportsOnlyMoveTheirQuantityAbout(t *testing.T) {
	for _, topology := range []domain.Topology{{}, {CyclicX: true}, {CyclicX: true, CyclicY: true}} {
		s := newSea(t, smallGrid)
		s.Topology = topology
		east := s.randomField(store.Float64, s.openFaces(1, 0), -1e12, 1e12)
		north := s.randomField(store.Float64, s.openFaces(0, 1), -1e12, 1e12)
		through := func(f field.Field, i, j int) float64 {
			if x := s.at(f, (i+s.Nx)%s.Nx, (j+s.Ny)%s.Ny, 0); !math.IsNaN(x) {
				return x
			}
			return 0
		}
		terms := []*ocean.Term{s.newTerm(ocean.East, east), s.newTerm(ocean.North, north)}
		got := s.tryGains(layout{ranks: 2}, seconds(0, 10), terms...).must(t)
		var total bigSum
		for _, c := range cellsOf(s.Surface) {
			i, j := c[0], c[1]
			var want bigSum
			want.add(through(east, i-1, j), toAmount, 10)
			want.add(-through(east, i, j), toAmount, 10)
			want.add(through(north, i, j-1), toAmount, 10)
			want.add(-through(north, i, j), toAmount, 10)
			gain, area := got.Amount[s.Index(i, j, 0)], s.Area.At(i, j, 0)
			want.check(t, "the gain of a column", mpp.DoubleDouble{Hi: gain}.Mul(area), float64Error)
			total.add(gain, area)
		}
		total.check(t, "the gain of all columns", mpp.DoubleDouble{}, float64Error)

		// Files may not say that they are cyclic, but their transports show it.
		s.Topology.CyclicX = false
		if again := s.tryGains(layout{}, seconds(0, 10), terms...).must(t); text(again) != text(got) {
			t.Errorf("%v: the gains change if the mesh does not say that it is cyclic", topology)
		}
	}
}

func TestATransportMayBeUnwrittenButMayHaveNoHole(t *testing.T) {
	s := newSea(t, smallGrid)
	faces := s.openFaces(1, 0)
	holed := s.withValue(s.randomField(store.Float32, faces, -1, 1), cellsOf(faces)[5], 1e20)
	s.tryGains(layout{}, seconds(0, 10), s.newTerm(ocean.East, holed)).wantError(t, "has no transport through its face")

	in := integrate.Unsummed(s.newTerm(ocean.East, s.randomField(store.Float32, faces, 1e20, 1e20)))
	got := work(s, layout{}, func(summer *integrate.Summer, b *integrate.Basin) (integrate.Gains, error) {
		return summer.ColumnGains(t.Context(), b, []*integrate.Inflow{in}, seconds(0, 10))
	}).must(t)
	if !in.Records[0].Unwritten || text(got.Amount) != text(make([]float64, s.Columns())) {
		t.Errorf("an unwritten record is %+v, and brings %v", in.Records[0], got.Amount)
	}
}
