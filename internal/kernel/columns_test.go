package kernel

import (
	"math"
	"math/big"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/hsbdiag/hsbdiag/domain"
	"github.com/hsbdiag/hsbdiag/mpp"
)

// A sample is a block and the cells of its columns.
type sample[F domain.Float] struct {
	Slab[F]
	mask  *domain.Mask
	area  domain.Field[float64]
	block Block
}

var junk = []float64{math.NaN(), 1e20, math.Inf(-1), -7}

// newSample makes columns with land, cavities and holes. Wet cells have either
// sign and an exponent in [low, high); everything else is junk.
func newSample[F domain.Float](rng *rand.Rand, low, high int) *sample[F] {
	g := domain.Grid{Nx: 1 + rng.IntN(13), Ny: 1 + rng.IntN(4), Nz: 1 + rng.IntN(21)}
	s := &sample[F]{mask: domain.NewMask(g), area: domain.NewField(g.Surface(), math.NaN())}
	s.Stride = g.Columns() + rng.IntN(3)
	s.Levels = g.Nz
	s.Weighted = rng.IntN(2) == 0
	size := (g.Nz-1)*s.Stride + g.Columns()
	s.Thickness, s.Temperature, s.Salinity = make([]F, size), make([]F, size), make([]F, size)
	for _, a := range s.arrays() {
		for n := range a {
			a[n] = F(junk[rng.IntN(len(junk))])
		}
	}
	for c := range g.Columns() {
		top := rng.IntN(2) * rng.IntN(g.Nz) // Half of the columns lie under ice.
		bottom := min(rng.IntN(g.Nz+4), g.Nz)
		for k := top; k < bottom; k++ {
			s.mask.Set(c%g.Nx, c/g.Nx, k, true)
			s.area.Data[c] = 1 + 1e3*rng.Float64()
			for _, a := range s.arrays() {
				a[k*s.Stride+c] = F(math.Ldexp(2*rng.Float64()-1, low+rng.IntN(high-low)))
			}
			if rng.IntN(8) == 7 {
				k++ // This leaves a hole.
			}
		}
	}
	s.block.Load(s.mask, s.area, g.Box())
	return s
}

func (s *sample[F]) arrays() [NumSums][]F {
	return [...][]F{s.Thickness, s.Temperature, s.Salinity}
}

// wetCells returns the places of column c's wet cells in the arrays.
func (s *sample[F]) wetCells(c int) (places []int) {
	for k := range s.Levels {
		if s.mask.Wet(c%s.area.Nx, c/s.area.Nx, k) {
			places = append(places, k*s.Stride+c)
		}
	}
	return places
}

// An outcome is all that the kernel gives, in a form that compares bit by bit.
type outcome struct {
	columns []uint64
	totals  [NumSums][mpp.ExactWords]int64
	peak    float64
}

// run sums the sample in slabs. It calls slabLevels for the number of levels in each.
func (s *sample[F]) run(isa ISA, slabLevels func() int) (o outcome) {
	c := Processor{ISA: isa}.NewColumns()
	c.Start(&s.block)
	for k := 0; k < s.Levels; {
		from := k * s.Stride
		slab := Slab[F]{
			Temperature: s.Temperature[from:], Salinity: s.Salinity[from:],
			Stride: s.Stride, First: k, Levels: min(slabLevels(), s.Levels-k), Weighted: s.Weighted,
			Stretch: s.Stretch, IsProfile: s.IsProfile,
		}
		if s.IsProfile {
			slab.Thickness = s.Thickness[k:]
		} else {
			slab.Thickness = s.Thickness[from:]
		}
		peaks := Add(c, slab)
		o.peak = max(o.peak, peaks.Max())
		k += slab.Levels
	}
	for sum := range NumSums {
		hi, lo := c.Values(sum)
		for _, v := range slices.Concat(hi, lo) {
			o.columns = append(o.columns, math.Float64bits(v))
		}
		var total mpp.Exact
		c.Reduce(sum, &total)
		o.totals[sum] = total.Integers()
	}
	return o
}

// whole makes run take all the levels in one slab.
func whole() int { return math.MaxInt }

func checkSame(t *testing.T, isa ISA, got, want outcome) {
	t.Helper()
	switch {
	case !slices.Equal(got.columns, want.columns):
		t.Fatalf("%v: the columns are\n%x, want\n%x", isa, got.columns, want.columns)
	case got.totals != want.totals:
		t.Fatalf("%v: the totals are\n%x, want\n%x", isa, got.totals, want.totals)
	case got.peak != want.peak:
		t.Fatalf("%v: the peak is %g, want %g", isa, got.peak, want.peak)
	}
}

// checkBits sums the sample with every instruction set, both whole and in slabs of random sizes.
func (s *sample[F]) checkBits(t *testing.T, rng *rand.Rand, want outcome) {
	t.Helper()
	for isa := range Best() + 1 {
		checkSame(t, isa, s.run(isa, whole), want)
		checkSame(t, isa, s.run(isa, func() int { return 1 + rng.IntN(10) }), want)
	}
}

// exactly returns x with so many bits that sums and products of float64s are not rounded.
func exactly(x float64) *big.Float { return big.NewFloat(x).SetPrec(4400) }

func TestColumnsAreWithinTheErrorBound(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	for range 60 {
		s := newSample[float64](rng, -20, 20)
		c := Processor{ISA: Portable}.NewColumns()
		c.Start(&s.block)
		peak := Add(c, s.Slab)
		var wantPeak Peaks
		for sum, a := range s.arrays() {
			hi, lo := c.Values(Sum(sum))
			for col := range hi {
				var size float64
				miss := exactly(hi[col])
				miss.Add(miss, exactly(lo[col]))
				for _, at := range s.wetCells(col) {
					weight := s.Thickness[at]
					if s.Weighted || Sum(sum) == Volume {
						weight = 1
					}
					term := exactly(a[at])
					miss.Sub(miss, term.Mul(term, exactly(weight)))
					size += math.Abs(a[at] * weight)
					if Sum(sum) == Volume {
						wantPeak.Negative = wantPeak.Negative || a[at] < 0
						wantPeak.Thickness = max(wantPeak.Thickness, math.Abs(a[at]))
					} else {
						wantPeak.Tracers = max(wantPeak.Tracers, math.Abs(a[at]))
					}
				}
				if m, _ := miss.Float64(); math.Abs(m) > float64(s.Levels*s.Levels)*0x1p-104*size {
					t.Fatalf("sum %d of column %d is off by %g in %g", sum, col, m, size)
				}
			}
		}
		if peak != wantPeak {
			t.Fatalf("the peaks are %+v, want %+v", peak, wantPeak)
		}
	}
}

func TestBitsIgnoreISAAndSlabs(t *testing.T) {
	t.Run("float64", func(t *testing.T) {
		testBits[float64](t, [][2]int{{0, 6}, {-60, 60}, {490, 500}, {-545, -500}, {-1074, -1000}, {-1074, 500}})
	})
	t.Run("float32", func(t *testing.T) {
		testBits[float32](t, [][2]int{{0, 6}, {120, 127}, {-149, -120}, {-149, 127}})
	})
}

func testBits[F domain.Float](t *testing.T, exponents [][2]int) {
	rng := rand.New(rand.NewPCG(1, 2))
	for _, e := range exponents {
		for range 50 {
			s := newSample[F](rng, e[0], e[1])
			s.checkBits(t, rng, s.run(Portable, whole))
		}
	}
}

func TestFloat32GivesTheBitsOfItsWidenedValues(t *testing.T) {
	widen := func(x []float32) (y []float64) {
		for _, v := range x {
			y = append(y, float64(v))
		}
		return y
	}
	rng := rand.New(rand.NewPCG(1, 3))
	for range 100 {
		s := newSample[float32](rng, -40, 40)
		wide := sample[float64]{block: s.block, Slab: Slab[float64]{
			Thickness: widen(s.Thickness), Temperature: widen(s.Temperature), Salinity: widen(s.Salinity),
			Stride: s.Stride, Levels: s.Levels, Weighted: s.Weighted,
		}}
		for isa := range Best() + 1 {
			checkSame(t, isa, s.run(isa, whole), wide.run(Portable, whole))
		}
	}
}

func TestPeakRevealsABadWetCell(t *testing.T) {
	t.Run("float64", testPeak[float64])
	t.Run("float32", testPeak[float32])
}

func testPeak[F domain.Float](t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 4))
	for range 400 {
		s := newSample[F](rng, 0, 6)
		cells := s.wetCells(rng.IntN(s.block.Len()))
		if cells == nil {
			continue
		}
		bad := F([]float64{1e20, -1e20, math.NaN(), math.Inf(1), math.Inf(-1)}[rng.IntN(5)])
		s.arrays()[rng.IntN(3)][cells[rng.IntN(len(cells))]] = bad
		s.checkPeak(t, bad)
	}
}

// checkPeak checks that the peak is the size of the sample's bad value, or NaN if that value is not finite.
func (s *sample[F]) checkPeak(t *testing.T, bad F) {
	t.Helper()
	size := math.Abs(float64(bad))
	finite := size < math.Inf(1)
	for isa := range Best() + 1 {
		peak := s.run(isa, whole).peak
		if finite && peak != size || !finite && !math.IsNaN(peak) {
			t.Fatalf("%v: a wet %g gave a peak of %g", isa, bad, peak)
		}
	}
}

func TestSurfaceSumsTakeEveryWetColumn(t *testing.T) {
	g := domain.Grid{Nx: 3, Ny: 1, Nz: 10}
	// The columns are open water, land, and a cavity that lies in the mask's second plane.
	var b Block
	b.Load(domain.MaskWhere(g, func(i, _, k int) bool { return i == 0 || i == 2 && k == 9 }),
		domain.Field[float64]{Grid: g.Surface(), Data: []float64{10, math.NaN(), 100}}, g.Box())
	a, x, y := []float64{2, math.NaN(), 3}, []float64{5, 1e20, -7}, []float64{1, 1e20, 4}
	for isa := range Best() + 1 {
		var heat, salt, integral mpp.Exact
		c := Processor{ISA: isa}.NewColumns()
		c.Start(&b)
		peak := AddSurface(c, a, x, y)
		c.Reduce(Heat, &heat)
		c.Reduce(Salt, &salt)
		integral.Add(1)
		integralPeak := Integrate(c, y, &integral)
		got := [...]float64{peak, heat.Float64(), salt.Float64(), integralPeak, integral.Float64()}
		if want := [...]float64{7, 10*2*5 - 100*3*7, 10*2*1 + 100*3*4, 4, 1 + 10*1 + 100*4}; got != want {
			t.Errorf("%v: got %v, want %v", isa, got, want)
		}
	}
}

func TestGatherTopTakesTheFirstWetCellFromAnySlab(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 5))
	for range 50 {
		s := newSample[float64](rng, 0, 6)
		got := make([]float64, s.block.Len())
		step := 1 + rng.IntN(s.Levels)
		for k := 0; k < s.Levels; k += step {
			slab := s.Salinity[k*s.Stride : min((k+step)*s.Stride, len(s.Salinity))]
			GatherTop(&s.block, got, slab, s.Stride, k, min(step, s.Levels-k))
		}
		for c := range got {
			want := 0.0
			if cells := s.wetCells(c); cells != nil {
				want = s.Salinity[cells[0]]
			}
			if got[c] != want {
				t.Fatalf("column %d has %g, want %g", c, got[c], want)
			}
		}
	}
}
