package report

import (
	"image/color"
	"math"
	"slices"
	"testing"
)

func TestDivergingScaleIsWhiteAtZeroAndGreyOnLand(t *testing.T) {
	scale := diverging(3)
	colourAt := func(x float64) color.NRGBA { return scale.palette()[scale.index(x)].(color.NRGBA) }
	below, zero, above := colourAt(-1e-9), colourAt(0), colourAt(1e-9)
	if zero.R < 0xf0 || zero.R != zero.B || zero != above || zero != below {
		t.Errorf("zero is %v, between %v and %v", zero, below, above)
	}
	if loss, gain := colourAt(-3), colourAt(3); loss.B <= loss.R || gain.R <= gain.B || colourAt(7) != gain {
		t.Errorf("a loss is %v and a gain %v", loss, gain)
	}
	if got := colourAt(math.NaN()); got != landColour {
		t.Errorf("land is %v", got)
	}
	if constant := sequential(35, 35); constant.index(35) != shades/2 {
		t.Errorf("a constant has shade %d", constant.index(35))
	}
}

func TestThinningKeepsOneColumnOfALargeGrid(t *testing.T) {
	const cells, pixels = 1000, 100 // along each side
	var edges []float64
	for edge := range cells + 1 {
		edges = append(edges, float64(edge)/cells)
	}
	g := cellGrid{xEdges: edges, yEdges: edges, values: slices.Repeat([]float64{0.1}, cells*cells)}
	g.values[705*cells+255] = -1
	g.values[705*cells+256] = math.NaN()
	g.values[cells*cells-1] = 1

	identity := func(x float64) float64 { return x }
	picture := g.raster(diverging(1), pixels, pixels, identity, identity)
	counts := map[uint8]int{}
	for _, shade := range picture.Pix {
		counts[shade]++
	}
	if counts[0] != 9 || counts[landIndex] != 0 {
		t.Errorf("the pixels of each shade are %v", counts)
	}
	if loss, gain := picture.ColorIndexAt(27, 72), picture.ColorIndexAt(99, 99); loss != 0 || gain != shades-1 {
		t.Errorf("the loss has shade %d, and the gain %d", loss, gain)
	}
}
