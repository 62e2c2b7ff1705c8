package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/hsbdiag/hsbdiag/diag/audit"
	"github.com/hsbdiag/hsbdiag/domain"
)

// roundOff is the relative change that is too small to be told from the rounding of a float64.
const roundOff = 0x1p-50

// mostDateTicks is how many dates fit along a figure.
func mostDateTicks(width vg.Length) int { return int(width / 90) }

// seriesAndDate is the subtitle of a figure of one record, which may have no date.
func seriesAndDate(series, time string) string {
	if time == "" {
		return series
	}
	return series + ", " + shortDate(time)
}

// divided returns values / factor.
func divided(values []float64, factor float64) []float64 {
	quotients := make([]float64, len(values))
	for n, x := range values {
		quotients[n] = x / factor
	}
	return quotients
}

// A changeCurve is the change in a quantity's content against time, in one region or layer.
type changeCurve struct {
	name   string
	dates  []string
	values []float64
}

// changeCurves sorts the records of one series into curves of the number with a key.
// A record belongs to the curve that nameOf names, or to none if the name is "".
// Parts that hold no water, and curves of a single point, are left out.
func changeCurves(records []audit.Record, key string, nameOf func(audit.Record) string) []*changeCurve {
	var curves []*changeCurve
	byName := map[string]*changeCurve{}
	for _, r := range records {
		name := nameOf(r)
		value, known := valueOf(r, key)
		hasWater := r.Values[audit.KeyVolume] > 0
		if name == "" || !known || !hasWater {
			continue
		}
		curve := byName[name]
		if curve == nil {
			curve = &changeCurve{name: name}
			byName[name] = curve
			curves = append(curves, curve)
		}
		curve.dates = append(curve.dates, r.Time)
		curve.values = append(curve.values, value)
	}
	return slices.DeleteFunc(curves, func(c *changeCurve) bool { return len(c.values) < 2 })
}

// changeChart draws curves of one series. If there are more curves than colours, it draws those that change most.
func changeChart(
	title, subtitle string, change audit.Column, calendar string, curves []*changeCurve, width vg.Length,
) *chart {
	ch := newChart(title, subtitle, width, 300)
	if len(curves) > len(lineColours) {
		ch.subtitle += fmt.Sprintf("; the largest %d of %d", len(lineColours), len(curves))
		slices.SortStableFunc(curves, func(a, b *changeCurve) int {
			return cmp.Compare(magnitude(b.values), magnitude(a.values))
		})
		curves = curves[:len(lineColours)]
	}
	shown := [][]float64{{0}}
	for _, c := range curves {
		shown = append(shown, c.values)
	}
	name := "change"
	if change.Kind == audit.KindAnomaly {
		name = "anomaly"
	}
	factor := ch.scaleY(change.Quantity+" "+name, typesetCF(change.Units), shown...)
	for n, c := range curves {
		times := newTimeAxis(calendar, c.dates, mostDateTicks(width))
		times.apply(&ch.X)
		style := draw.LineStyle{Color: lineColours[n], Width: 1.6}
		ch.addLine(times.positions, divided(c.values, factor), style)
		ch.legend = append(ch.legend, legendEntry{c.name, style})
	}
	return ch
}

// levelEdges returns the depths between levels, from the surface down [m].
func levelEdges(depths []float64) []float64 {
	if len(depths) == 1 {
		return []float64{0, 2 * depths[0]}
	}
	edges := edgesAround(depths)
	edges[0] = 0
	return edges
}

// significantChange returns later - first, or zero if that is only the round-off of the two.
func significantChange(first, later float64) float64 {
	if math.Abs(later-first) <= roundOff*math.Abs(first) {
		return 0
	}
	return later - first
}

// sectionChart draws the change in a tracer's level means. It returns nil if none changes.
func sectionChart(s *audit.Section, tracer audit.SectionTracer) *chart {
	times := newTimeAxis(s.Calendar, s.Times, mostDateTicks(wide))
	changes := cellGrid{xEdges: edgesAround(times.positions), yEdges: levelEdges(s.Depths)}
	for k := range s.Depths {
		for _, profile := range tracer.Means {
			changes.values = append(changes.values, significantChange(tracer.Means[0][k], profile[k]))
		}
	}
	largest := magnitude(changes.values)
	if largest == 0 {
		return nil
	}
	units := typesetCF(tracer.Units)
	if units == "°C" { // A difference of temperatures is in kelvin.
		units = "K"
	}
	ch := newChart("Change in level-mean "+tracer.Name, s.Source+", since the first record", wide, 290)
	times.apply(&ch.X)
	depthAxis{}.apply(&ch.Y, slices.Max(changes.yEdges))
	ch.addHeatMap(changes, diverging(largest), units)
	return ch
}

// profileChart draws a tracer's level means in the first record. It returns nil if none is finite.
func profileChart(s *audit.Section, tracer audit.SectionTracer) *chart {
	means := tracer.Means[0]
	if !anyFinite(means) {
		return nil
	}
	ch := newChart("Level-mean "+tracer.Name, seriesAndDate(s.Source, s.Times[0]), narrow, 340)
	least, most := finiteRange(means)
	setAxisRange(&ch.X, least, most)
	ch.X.Label.Text = fmt.Sprintf("%s (%s)", tracer.Name, typesetCF(tracer.Units))
	depthAxis{}.apply(&ch.Y, slices.Max(levelEdges(s.Depths)))
	ch.addGridLines()
	ch.addLine(means, s.Depths, draw.LineStyle{Color: lineColours[0], Width: 1.8})
	return ch
}

// mapChart returns an empty chart whose axes are i and j, counted from 1. Its cells are
// about square, unless the grid is very long or tall.
func mapChart(title, subtitle string, g domain.Grid) *chart {
	// The margins are what the titles, labels and colour bar take [points].
	const marginX, marginY, leastHeight, greatestHeight = 130, 92, 130, 460
	width := narrow
	if g.Nx > 150 && g.Nx > g.Ny {
		width = wide
	}
	squareHeight := (width - marginX) * vg.Length(g.Ny) / vg.Length(g.Nx)
	ch := newChart(title, subtitle, width, marginY+min(max(squareHeight, leastHeight), greatestHeight))
	ch.X.Label.Text, ch.Y.Label.Text = "index i", "index j"
	ch.X.Tick.Marker, ch.Y.Tick.Marker = wholeNumberTicks, wholeNumberTicks
	ch.Y.Min, ch.Y.Max = 0.5, float64(g.Ny)+0.5
	return ch
}

// addMap fills a [mapChart] with a value for each column of the grid.
func (ch *chart) addMap(g domain.Grid, values []float64, scale colourScale, units string) {
	ch.addHeatMap(cellGrid{xEdges: indexEdges(g.Nx), yEdges: indexEdges(g.Ny), values: values}, scale, units)
}

// indexEdges returns the edges of some cells whose centres are at 1, 2, 3 and so on.
func indexEdges(cells int) []float64 {
	edges := make([]float64, cells+1)
	for n := range edges {
		edges[n] = float64(n) + 0.5
	}
	return edges
}

// circleLargest circles a map's column of greatest magnitude, if its cell is too small to notice.
func (ch *chart) circleLargest(g domain.Grid, values []float64) {
	largest := magnitude(values)
	at := slices.IndexFunc(values, func(x float64) bool { return math.Abs(x) == largest })
	i, j := float64(at%g.Nx+1), float64(at/g.Nx+1)
	ring := draw.GlyphStyle{Color: textColour, Radius: 9, Shape: draw.RingGlyph{}}
	ch.Add(painter(func(c draw.Canvas, x, y transform) {
		if cellSize := min(x(1)-x(0), y(1)-y(0)); cellSize < 4 {
			c.DrawGlyphNoClip(ring, vg.Point{X: x(i), Y: y(j)})
		}
	}))
}
