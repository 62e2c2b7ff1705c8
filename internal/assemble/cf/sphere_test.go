package cf

import (
	"math"
	"testing"

	"github.com/hsbdiag/hsbdiag/internal/test/testfiles"
)

func TestCellsHaveTheAreasOfTheirClosedForms(t *testing.T) {
	const cubeCorner = 35.264389682754654 // the latitude of a corner of a cube, atan(1/sqrt(2)) [degrees]
	for name, c := range map[string]struct {
		outline cell
		area    float64 // [sr]
	}{
		"a box":              {cell{{350, 0}, {20, 0}, {20, 30}, {350, 30}}, math.Pi / 12},
		"an eighth":          {cell{{0, 0}, {90, 0}, {90, 90}, {0, 90}}, math.Pi / 2},
		"round the pole":     {cell{{0, 60}, {90, 60}, {180, 60}, {270, 60}}, math.Pi * (2 - math.Sqrt(3))},
		"round the other":    {cell{{0, -60}, {270, -60}, {180, -60}, {90, -60}}, math.Pi * (2 - math.Sqrt(3))},
		"a cube's face, cut": {cell{{0, 0}, {45, 0}, {45, cubeCorner}, {0, 45}}, math.Pi / 6},
	} {
		if got := c.outline.area() / earthRadius / earthRadius; !testfiles.Near(got, c.area, 1e-14) {
			t.Errorf("%s: got %.17g, want %.17g", name, got, c.area)
		}
	}
}
