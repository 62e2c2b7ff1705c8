package integrate_test

import (
	"cmp"
	"math"
	"slices"
	"testing"

	"github.com/hsbdiag/hsbdiag/domain"
	"github.com/hsbdiag/hsbdiag/internal/integrate"
	"github.com/hsbdiag/hsbdiag/internal/store"
)

// slowDifference sorts all the wet cells in which two fields differ.
func (s *sea) slowDifference(pair integrate.FieldPair, wet *domain.Mask) integrate.Difference {
	var cells []integrate.CellDifference
	for _, c := range cellsOf(wet) {
		if a, b := s.at(pair.A, c[0], c[1], c[2]), s.at(pair.B, c[0], c[1], c[2]); a != b && b != 1e20 {
			cells = append(cells, integrate.CellDifference{I: int32(c[0]), J: int32(c[1]), K: int32(c[2]), A: a, B: b})
		}
	}
	slices.SortStableFunc(cells, func(x, y integrate.CellDifference) int {
		return cmp.Compare(math.Abs(y.B-y.A), math.Abs(x.B-x.A))
	})
	return integrate.Difference{Cells: len(cells), Beyond: len(cells), Largest: cells[:min(len(cells), 5)]}
}

func TestDifferencesAreTheLargestAmongCellsWetInBoth(t *testing.T) {
	s := newSea(t, wideGrid)
	other, northern := *s.Mesh, domain.MaskWhere(s.Grid.Surface(), func(_, j, _ int) bool { return j > 0 })
	other.Mask, other.Surface = s.Mask.Within(northern), s.Surface.Within(northern)
	// The values are whole numbers, so that many differences are equal.
	number := func(_, _, _ int) float64 { return float64(s.random.IntN(25)) }
	pairOn := func(g domain.Grid) integrate.FieldPair {
		a, b := s.newField(store.Float32, g, number), s.newField(store.Float64, g, number)
		return integrate.FieldPair{A: a, B: b, HasLevels: g.Nz > 1}
	}
	deep, flat := pairOn(s.Grid), pairOn(s.Grid.Surface())
	flat.B = s.withValue(flat.B, cellsOf(other.Surface)[0], 1e20)
	same := integrate.FieldPair{A: deep.A, B: deep.A, HasLevels: true}
	want := text([]integrate.Difference{s.slowDifference(deep, other.Mask), s.slowDifference(flat, other.Surface), {}})
	for _, l := range layouts {
		got := work(s, l, func(summer *integrate.Summer, _ *integrate.Basin) ([]integrate.Difference, error) {
			return summer.Differences(t.Context(), s.Mesh, &other, []integrate.FieldPair{deep, flat, same})
		}).must(t)
		if text(got) != want {
			t.Errorf("on %v, got %v, want %s", l, got, want)
		}
	}
}
