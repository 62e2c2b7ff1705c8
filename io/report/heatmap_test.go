package report

import (
	"image/color"
	"math"
	"testing"
)

func TestDivergingScaleIsWhiteAtZeroAndGreyOnLand(t *testing.T) {
	s := diverging(3)
	at := func(x float64) color.NRGBA { return s.palette()[s.index(x)].(color.NRGBA) }
	if c := at(0); c.R < 0xf0 || c.R != c.B || c != at(1e-9) || c != at(-1e-9) {
		t.Errorf("zero is %v, between %v and %v", c, at(-1e-9), at(1e-9))
	}
	if loss, gain := at(-3), at(3); loss.B <= loss.R || gain.R <= gain.B || at(7) != gain {
		t.Errorf("a loss is %v and a gain %v", loss, gain)
	}
	if c := at(math.NaN()); c != land {
		t.Errorf("land is %v", c)
	}
	if constant := sequential(35, 35); constant.index(35) != shades/2 {
		t.Errorf("a constant has shade %d", constant.index(35))
	}
}

func TestThinningKeepsOneColumnOfALargeGrid(t *testing.T) {
	const n, pixels = 1000, 100
	g := cells{values: make([]float64, n*n)}
	for edge := range n + 1 {
		g.xEdges, g.yEdges = append(g.xEdges, float64(edge)/n), append(g.yEdges, float64(edge)/n)
	}
	for c := range g.values {
		g.values[c] = 0.1
	}
	g.values[705*n+255], g.values[705*n+256], g.values[n*n-1] = -1, math.NaN(), 1
	same := func(x float64) float64 { return x }
	picture := g.raster(diverging(1), pixels, pixels, same, same)
	counts := map[uint8]int{}
	for _, shade := range picture.Pix {
		counts[shade]++
	}
	if counts[0] != 9 || counts[shades] != 0 || picture.ColorIndexAt(27, 72) != 0 || picture.ColorIndexAt(99, 99) != shades-1 {
		t.Errorf("the pixels of each shade are %v", counts)
	}
}
