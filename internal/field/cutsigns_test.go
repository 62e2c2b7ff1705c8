package field_test

import (
	"testing"

	"github.com/hsbdiag/hsbdiag/internal/store"
)

func TestAnOriginalShapeShowsACutInAnyOrderOfDimensions(t *testing.T) {
	usual, withMember := []float64{12, 6, 8, 9}, []float64{1, 12, 6, 8, 9}
	inOrder := func(t, z, y, x int) []store.Dim {
		return []store.Dim{dim("time", t), dim("z", z), dim("y", y), dim("x", x)}
	}
	levelsLast := func(t, z, y, x int) []store.Dim {
		return []store.Dim{dim("time", t), dim("y", y), dim("x", x), dim("z", z)}
	}
	for name, c := range map[string]struct {
		original        []float64
		dims            []store.Dim
		levels, columns bool
	}{
		"whole":                              {usual, inOrder(12, 6, 8, 9), false, false},
		"as many times as levels":            {usual, inOrder(6, 6, 8, 9), false, false},
		"transposed":                         {usual, levelsLast(12, 6, 8, 9), false, false},
		"transposed, with fewer times":       {usual, levelsLast(5, 6, 8, 9), false, false},
		"one member":                         {withMember, inOrder(12, 6, 8, 9), false, false},
		"joined in time":                     {[]float64{3, 6, 8, 9}, inOrder(24, 6, 8, 9), false, false},
		"the top, joined in time":            {[]float64{3, 6, 8, 9}, inOrder(24, 3, 8, 9), true, false},
		"some rows":                          {usual, inOrder(12, 6, 5, 9), false, true},
		"some rows of one member":            {withMember, inOrder(12, 6, 5, 9), false, true},
		"some levels of one member":          {withMember, inOrder(12, 3, 8, 9), true, false},
		"as many rows as levels, transposed": {usual, levelsLast(12, 6, 6, 9), true, true}, // Either may be cut.
	} {
		signs := scan(t, counting(store.Attrs{"original_shape": doubles(c.original...)}, c.dims...)).CutSigns
		if (signs.Levels != "") != c.levels || (signs.Columns != "") != c.columns {
			t.Errorf("%s: the signs are %+v", name, signs)
		}
	}
}
