package hdiag

import (
	"context"
	"errors"
	"math"
	"math/big"
	"math/rand/v2"
	"slices"
	"testing"
)

func build(t *testing.T, threads int, rows [][]Entry) *Matrix {
	t.Helper()
	row := func(entries []Entry, r int) []Entry { return append(entries, rows[r]...) }
	m, err := Build(t.Context(), threads, len(rows), row)
	if err != nil {
		t.Fatal(err)
	}
	if err := m.Validate(); err != nil {
		t.Fatal(err)
	}
	return m
}

// scattered returns rows with decreasing columns, and values of many sizes. A third
// of the hacks are empty, and so is every column that 5 divides.
func scattered(random *rand.Rand, n int) [][]Entry {
	rows := make([][]Entry, n)
	for r := range rows {
		for _, offset := range []int{n - 1, 40, 33, 1, 0, -1, -31, -n / 2} {
			c := r + offset
			if r/HackSize%3 == 1 || c < 0 || c >= n || c%5 == 0 {
				continue
			}
			chosen := random.IntN(4) > 0
			taken := slices.ContainsFunc(rows[r], func(e Entry) bool { return e.Column == c })
			if chosen && !taken {
				rows[r] = append(rows[r], Entry{c, math.Ldexp(random.NormFloat64(), random.IntN(20))})
			}
		}
		slices.SortFunc(rows[r], func(a, b Entry) int { return b.Column - a.Column })
	}
	return rows
}

func TestMulRoundsEachOperationInColumnOrder(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for _, n := range []int{1, 2, 31, 32, 33, 100, 20001} {
		rows := scattered(random, n)
		x := make([]float64, n)
		for c := range x {
			x[c] = random.NormFloat64()
			if c%5 == 0 {
				x[c] = math.NaN()
			}
		}
		for _, threads := range []int{1, 3} {
			y := slices.Repeat([]float64{math.NaN()}, n)
			if err := build(t, threads, rows).Mul(t.Context(), threads, y, x); err != nil {
				t.Fatal(err)
			}
			for r, row := range rows {
				sum := big.NewFloat(0) // The sum and each product have 53 bits.
				for _, e := range slices.Backward(row) {
					sum.Add(sum, new(big.Float).Mul(big.NewFloat(e.Value), big.NewFloat(x[e.Column])))
				}
				if want, _ := sum.Float64(); math.Float64bits(y[r]) != math.Float64bits(want) {
					t.Fatalf("%d rows on %d threads: row %d is %v, want %v", n, threads, r, y[r], want)
				}
			}
		}
	}
}

// sample has three hacks, of which the middle one is empty and the last is short.
func sample(t *testing.T) *Matrix {
	rows := make([][]Entry, 70)
	rows[0] = []Entry{{69, 2}, {0, 1}}
	rows[3] = []Entry{{3, 1}, {3, 2}, {9, 0}}
	rows[40] = []Entry{{40, 0}}
	rows[65] = []Entry{{64, 4}}
	return build(t, 1, rows)
}

func TestAHackStoresOnlyItsOwnDiagonals(t *testing.T) {
	m := sample(t)
	values := make([]float64, 3*HackSize)
	values[0], values[3], values[32], values[65] = 1, 3, 2, 4
	if !slices.Equal(m.HackOffsets, []int32{0, 2, 2, 3}) ||
		!slices.Equal(m.DiagOffsets, []int32{0, 69, -1}) ||
		!slices.Equal(m.Values, values) {
		t.Errorf("got %v", m)
	}
}

func TestEachArrayHasItsOwnError(t *testing.T) {
	cases := map[error][]func(*Matrix){
		ErrHackOffsets: {
			func(m *Matrix) { *m = Matrix{} },
			func(m *Matrix) { m.Rows = -40 },
			func(m *Matrix) { m.Rows = 64 },
			func(m *Matrix) { m.HackOffsets = nil },
			func(m *Matrix) { m.HackOffsets[0] = 1 },
			func(m *Matrix) { m.HackOffsets[1] = 9 },
		},
		ErrDiagOffsets: {
			func(m *Matrix) { m.DiagOffsets = nil },
			func(m *Matrix) { m.DiagOffsets = append(m.DiagOffsets, 0) },
			func(m *Matrix) { m.DiagOffsets[1] = 0 },
			func(m *Matrix) { m.DiagOffsets[1] = 70 },
			func(m *Matrix) { m.DiagOffsets[2] = -70 },
		},
		ErrValues: {
			func(m *Matrix) { m.Values = nil },
			func(m *Matrix) { m.Values = m.Values[1:] },
			func(m *Matrix) { m.Values[1] = math.NaN() },
			func(m *Matrix) { m.Values[1] = math.Inf(-1) },
			func(m *Matrix) { m.Values[33] = 1 }, // column 70
			func(m *Matrix) { m.Values[70] = 1 }, // row 70
		},
	}
	for want, damages := range cases {
		for n, damage := range damages {
			m := sample(t)
			damage(m)
			for sentinel := range cases {
				if err := m.Validate(); errors.Is(err, sentinel) != errors.Is(want, sentinel) {
					t.Errorf("case %d of %q: got %v", n, want, err)
				}
			}
		}
	}
}

func TestBadArgumentsAreErrors(t *testing.T) {
	m := sample(t)
	x := make([]float64, 70)
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	beyond := func(entries []Entry, r int) []Entry { return append(entries, Entry{r + 1, 1}) }
	_, noRows := Build(t.Context(), 1, 0, beyond)
	_, outside := Build(t.Context(), 1, 5, beyond)
	for name, err := range map[string]error{
		"no rows": noRows, "a column outside": outside,
		"a short vector": m.Mul(t.Context(), 1, make([]float64, 69), x),
		"in place":       m.Mul(t.Context(), 1, x, x),
		"interrupted":    m.Mul(ended, 1, make([]float64, 70), x),
	} {
		if err == nil {
			t.Errorf("%s: no error", name)
		}
	}
}
