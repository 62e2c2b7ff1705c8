package report

import (
	"image"
	"image/color"
	"math"
	"slices"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// A colourScale spreads some colours evenly from lo to hi.
type colourScale struct {
	lo, hi float64
	stops  []uint32
}

// diverging is blue for a loss, white for zero and red for a gain.
func diverging(limit float64) colourScale {
	return colourScale{-limit, limit, []uint32{0x0b3a70, 0x2a71b2, 0x6aaed3, 0xc0dcec, 0xf9f9f9, 0xfaccb4, 0xe68567, 0xba2d33, 0x6e0a22}}
}

// sequential darkens from lo to hi.
func sequential(lo, hi float64) colourScale {
	margin := max(0, 1e-5*max(-lo, hi, 1e-30)-(hi-lo))
	return colourScale{lo - margin, hi + margin, []uint32{0xfdf6c3, 0xa5dbb0, 0x3fadc0, 0x2562a8, 0x14215e}}
}

// shades is odd, so that one of them is centred on zero.
const shades = 101

// palette has the shades, and then the colour of land.
func (s colourScale) palette() (p color.Palette) {
	for n := range shades {
		at := float64(n*(len(s.stops)-1)) / (shades - 1)
		below := min(int(at), len(s.stops)-2)
		a, b := rgb(s.stops[below]), rgb(s.stops[below+1])
		mix := func(x, y uint8) uint8 { return uint8(float64(x) + (at-float64(below))*(float64(y)-float64(x)) + 0.5) }
		p = append(p, color.NRGBA{R: mix(a.R, b.R), G: mix(a.G, b.G), B: mix(a.B, b.B), A: 0xff})
	}
	return append(p, land)
}

func (s colourScale) index(x float64) uint8 {
	if !finite(x) {
		return shades
	}
	return uint8(min(max((x-s.lo)/(s.hi-s.lo)*shades, 0), shades-1))
}

// cells are values between edges. That of column i and row j is
// values[j*(len(xEdges)-1)+i].
type cells struct {
	xEdges, yEdges, values []float64
}

// pixelSpans gives each cell its pixels, from its edges as fractions of the
// whole. Cells too small to see share blocks of a few pixels.
func pixelSpans(edges []float64, fraction func(float64) float64, pixels int) (spans [][2]int) {
	grain := 1
	if 3*(len(edges)-1) > pixels {
		grain = 3
	}
	snap := func(edge float64) int { return int(math.Round(fraction(edge)*float64(pixels)/float64(grain))) * grain }
	for n := range len(edges) - 1 {
		a, b := snap(edges[n]), snap(edges[n+1])
		from := min(max(min(a, b), 0), (pixels-1)/grain*grain)
		to := max(a, b, from+grain)
		if to > pixels-grain {
			to = pixels
		}
		spans = append(spans, [2]int{from, to})
	}
	return spans
}

// raster paints the cells. Where several share a pixel, the one of greatest
// magnitude has it, so that a leak in one column of a large grid still shows.
func (g cells) raster(s colourScale, width, height int, across, down func(float64) float64) *image.Paletted {
	shown := slices.Repeat([]float64{math.NaN()}, width*height)
	columns := pixelSpans(g.xEdges, across, width)
	for j, rows := range pixelSpans(g.yEdges, down, height) {
		for y := rows[0]; y < rows[1]; y++ {
			for i, span := range columns {
				value := g.values[j*len(columns)+i]
				for at := y*width + span[0]; at < y*width+span[1]; at++ {
					if !finite(shown[at]) || math.Abs(value) > math.Abs(shown[at]) {
						shown[at] = value
					}
				}
			}
		}
	}
	picture := image.NewPaletted(image.Rect(0, 0, width, height), s.palette())
	for at, value := range shown {
		picture.Pix[at] = s.index(value)
	}
	return picture
}

func (g cells) painter(s colourScale) painter {
	return func(c draw.Canvas, x, y func(float64) vg.Length) {
		size := c.Size()
		c.DrawImage(c.Rectangle, g.raster(s, int(size.X*pixelsPerPoint), int(size.Y*pixelsPerPoint),
			func(v float64) float64 { return float64((x(v) - c.Min.X) / size.X) },
			func(v float64) float64 { return float64((c.Max.Y - y(v)) / size.Y) }))
		c.StrokeLines(draw.LineStyle{Color: muted, Width: 0.5}, box(c.Min.X, c.Min.Y, c.Max.X, c.Max.Y))
	}
}

// heatMap fills the chart with cells, and adds their colour bar.
func (h *chart) heatMap(g cells, s colourScale, units string) {
	h.X.Min, h.X.Max = extent(g.xEdges)
	h.Add(g.painter(s))

	factor, label := scaled(max(-s.lo, s.hi), units)
	ramp := cells{xEdges: []float64{0, 1}, yEdges: []float64{s.lo / factor}}
	for n := range shades {
		step := (s.hi - s.lo) / shades
		ramp.yEdges, ramp.values = append(ramp.yEdges, (s.lo+float64(n+1)*step)/factor), append(ramp.values, s.lo+(float64(n)+0.5)*step)
	}
	h.bar = newPlot()
	h.bar.HideX()
	h.bar.X.Min, h.bar.X.Max, h.bar.Y.Min, h.bar.Y.Max, h.bar.Y.Label.Text = 0, 1, s.lo/factor, s.hi/factor, label
	h.bar.Add(painter(func(c draw.Canvas, x, y func(float64) vg.Length) {
		c.Max.X = c.Min.X + 11 // whatever room the labels leave
		ramp.painter(s)(c, func(v float64) vg.Length { return x(0) + vg.Length(v)*11 }, y)
	}))
}

// edgesAround returns the points half-way between two or more centres, and as far
// beyond the ends.
func edgesAround(centres []float64) []float64 {
	last := len(centres) - 1
	edges := []float64{1.5*centres[0] - 0.5*centres[1]}
	for n := range last {
		edges = append(edges, (centres[n]+centres[n+1])/2)
	}
	return append(edges, 1.5*centres[last]-0.5*centres[last-1])
}
