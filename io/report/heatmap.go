package report

import (
	"image"
	"image/color"
	"math"
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// A colourScale spreads some colours evenly over a range of values.
type colourScale struct {
	least, most float64
	colours     []uint32 // as 0xRRGGBB
}

// diverging is blue for a loss, white for zero and red for a gain.
func diverging(limit float64) colourScale {
	colours := []uint32{0x0b3a70, 0x2a71b2, 0x6aaed3, 0xc0dcec, 0xf9f9f9, 0xfaccb4, 0xe68567, 0xba2d33, 0x6e0a22}
	return colourScale{least: -limit, most: limit, colours: colours}
}

// sequential darkens from the least value to the greatest. A very short range is widened,
// so that the round-off of a constant does not show.
func sequential(least, most float64) colourScale {
	colours := []uint32{0xfdf6c3, 0xa5dbb0, 0x3fadc0, 0x2562a8, 0x14215e}
	margin := max(0, 1e-5*max(-least, most, 1e-30)-(most-least))
	return colourScale{least: least - margin, most: most + margin, colours: colours}
}

const (
	// shades is how many shades a scale has. It is odd, so that one of them is centred on zero.
	shades = 101
	// landIndex is the place of the colour of land in a palette, after the shades.
	landIndex = shades
)

// palette returns the shades, and then the colour of land.
func (s colourScale) palette() (p color.Palette) {
	for n := range shades {
		position := float64(n*(len(s.colours)-1)) / (shades - 1)
		below := min(int(position), len(s.colours)-2)
		p = append(p, blend(rgb(s.colours[below]), rgb(s.colours[below+1]), position-float64(below)))
	}
	return append(p, landColour)
}

// blend returns the colour that is a fraction of the way from a to b.
func blend(a, b color.NRGBA, fraction float64) color.NRGBA {
	mix := func(x, y uint8) uint8 { return uint8(float64(x) + fraction*(float64(y)-float64(x)) + 0.5) }
	return color.NRGBA{R: mix(a.R, b.R), G: mix(a.G, b.G), B: mix(a.B, b.B), A: 0xff}
}

// index returns the place in the palette of a value's colour. A value that is not finite is land.
func (s colourScale) index(x float64) uint8 {
	if !isFinite(x) {
		return landIndex
	}
	shade := (x - s.least) / (s.most - s.least) * shades
	return uint8(min(max(shade, 0), shades-1))
}

// A cellGrid is values between edges. The value of column i and row j is
// values[j*(len(xEdges)-1)+i].
type cellGrid struct {
	xEdges, yEdges, values []float64
}

// A pixelSpan is the pixels from one up to another, which is not included.
type pixelSpan struct{ from, to int }

// pixelSpans gives each cell its pixels along one axis. The function fraction says how
// far along the axis an edge is, from 0 to 1. Cells too small to see share blocks of a few pixels.
func pixelSpans(edges []float64, fraction func(float64) float64, pixels int) (spans []pixelSpan) {
	const smallestVisible = 3 // [pixels]
	cells := len(edges) - 1
	blockSize := 1
	if smallestVisible*cells > pixels {
		blockSize = smallestVisible
	}
	nearestBlock := func(edge float64) int {
		return int(math.Round(fraction(edge)*float64(pixels)/float64(blockSize))) * blockSize
	}
	lastBlock := (pixels - 1) / blockSize * blockSize
	for n := range cells {
		a, b := nearestBlock(edges[n]), nearestBlock(edges[n+1])
		from := min(max(min(a, b), 0), lastBlock)
		to := max(a, b, from+blockSize)
		if to > pixels-blockSize {
			to = pixels
		}
		spans = append(spans, pixelSpan{from, to})
	}
	return spans
}

// raster paints the cells. Where several share a pixel, the one of greatest
// magnitude has it, so that a leak in one column of a large grid still shows.
func (g cellGrid) raster(scale colourScale, width, height int, across, down func(float64) float64) *image.Paletted {
	shown := slices.Repeat([]float64{math.NaN()}, width*height)
	columns := pixelSpans(g.xEdges, across, width)
	for j, row := range pixelSpans(g.yEdges, down, height) {
		for y := row.from; y < row.to; y++ {
			for i, column := range columns {
				value := g.values[j*len(columns)+i]
				for at := y*width + column.from; at < y*width+column.to; at++ {
					if !isFinite(shown[at]) || math.Abs(value) > math.Abs(shown[at]) {
						shown[at] = value
					}
				}
			}
		}
	}
	picture := image.NewPaletted(image.Rect(0, 0, width, height), scale.palette())
	for at, value := range shown {
		picture.Pix[at] = scale.index(value)
	}
	return picture
}

// painter returns a painter that fills a plot with the cells, and draws a frame round them.
func (g cellGrid) painter(scale colourScale) painter {
	return func(c draw.Canvas, x, y transform) {
		size := c.Size()
		across := func(v float64) float64 { return float64((x(v) - c.Min.X) / size.X) }
		down := func(v float64) float64 { return float64((c.Max.Y - y(v)) / size.Y) }
		width, height := int(size.X*pixelsPerPoint), int(size.Y*pixelsPerPoint)
		c.DrawImage(c.Rectangle, g.raster(scale, width, height, across, down))
		c.StrokeLines(draw.LineStyle{Color: mutedColour, Width: 0.5}, rectangle(c.Min.X, c.Min.Y, c.Max.X, c.Max.Y))
	}
}

// addHeatMap fills the chart with cells, and adds their colour bar.
func (ch *chart) addHeatMap(g cellGrid, scale colourScale, units string) {
	ch.X.Min, ch.X.Max = finiteRange(g.xEdges)
	ch.Add(g.painter(scale))
	ch.colourBar = newColourBar(scale, units)
}

// newColourBar returns a plot of one column of cells, with a cell for each shade.
func newColourBar(scale colourScale, units string) *plot.Plot {
	factor, label := scaledUnits(max(-scale.least, scale.most), units)
	step := (scale.most - scale.least) / shades
	cells := cellGrid{xEdges: []float64{0, 1}, yEdges: []float64{scale.least / factor}}
	for n := range shades {
		cells.yEdges = append(cells.yEdges, (scale.least+float64(n+1)*step)/factor)
		cells.values = append(cells.values, scale.least+(float64(n)+0.5)*step)
	}

	bar := newPlot()
	bar.HideX()
	bar.X.Min, bar.X.Max = 0, 1
	bar.Y.Min, bar.Y.Max = scale.least/factor, scale.most/factor
	bar.Y.Label.Text = label
	bar.Add(painter(func(c draw.Canvas, x, y transform) {
		// The bar has this width, whatever room the labels leave [points].
		const width = 11
		c.Max.X = c.Min.X + width
		across := func(v float64) vg.Length { return x(0) + vg.Length(v)*width }
		cells.painter(scale)(c, across, y)
	}))
	return bar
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
