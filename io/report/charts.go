package report

import (
	"cmp"
	"fmt"
	"image/color"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/hsbdiag/hsbdiag/diag/audit"
	"github.com/hsbdiag/hsbdiag/internal/keys"
	"github.com/hsbdiag/hsbdiag/internal/model"
	"github.com/hsbdiag/hsbdiag/internal/ocean"
)

// typeset writes units as in print.
func typeset(units string) string {
	return strings.NewReplacer("m2", "m²", "m3", "m³", "degC", "°C", "+/-", "±").Replace(units)
}

func capital(word string) string { return strings.ToUpper(word[:1]) + word[1:] }

// dateTicks is how many dates fit along a figure.
func dateTicks(width vg.Length) int { return int(width / 90) }

// shifted returns (a + sign b) / factor; b may be nil.
func shifted(a []float64, sign float64, b []float64, factor float64) []float64 {
	sum := slices.Clone(a)
	for n := range sum {
		if b != nil {
			sum[n] += sign * b[n]
		}
		sum[n] /= factor
	}
	return sum
}

func driftUnits(d audit.Drift) (factor float64, units string) {
	return scaled(magnitude(d.Values, d.Uncertainty, d.Tolerance), typeset(ocean.Units(d.Units).Text()))
}

func driftChart(d audit.Drift, width vg.Length) *chart {
	title, what := " drift", "change less inputs"
	if d.InputsUnknown {
		title, what = " change", "whole change"
	}
	h := newChart(capital(d.Quantity)+title, d.Source, width, 280)
	times := newTimeAxis(d.Calendar, d.Times, dateTicks(width))
	times.apply(&h.X)
	factor, units := driftUnits(d)
	lower, upper := shifted(d.Values, -1, d.Uncertainty, factor), shifted(d.Values, 1, d.Uncertainty, factor)
	below, above := shifted(d.Tolerance, 0, nil, -factor), shifted(d.Tolerance, 0, nil, factor)
	lo, hi := extent(lower, upper, below, above, []float64{0})
	spread(&h.Y, lo, hi)
	h.Y.Label.Text = fmt.Sprintf("%s (%s)", what, units)
	h.rule()

	line := draw.LineStyle{Color: lineColours[0], Width: 1.8}
	if !d.InputsUnknown {
		limit := draw.LineStyle{Color: lineColours[1], Width: 1.2, Dashes: []vg.Length{4, 3}}
		shade := color.NRGBA{G: 0x72, B: 0xb2, A: 0x38}
		h.band(times.at, lower, upper, shade)
		h.line(times.at, below, limit)
		h.line(times.at, above, limit)
		h.keys = []key{{"drift", line}, {"uncertainty", draw.LineStyle{Color: shade}}, {"tolerance", limit}}
	}
	h.line(times.at, shifted(d.Values, 0, nil, factor), line)
	return h
}

// A curve is the heat change of one region or layer [J].
type curve struct {
	name   string
	dates  []string
	values []float64
}

// curves collects those of one series that hold water and that choose picks and names.
func curves(records []audit.Record, choose func(audit.Record) (name string, picked bool)) (list []*curve) {
	byName := map[string]*curve{}
	for _, r := range records {
		name, picked := choose(r)
		if x, known := r.Values[keys.Change[model.Heat]]; known && r.Values[audit.KeyVolume] > 0 && picked && name != "" {
			c := byName[name]
			if c == nil {
				c = &curve{name: name}
				byName[c.name], list = c, append(list, c)
			}
			c.dates, c.values = append(c.dates, r.Time), append(c.values, x)
		}
	}
	return slices.DeleteFunc(list, func(c *curve) bool { return len(c.values) < 2 })
}

// curveChart draws as many curves as there are colours: those that change most.
func curveChart(title string, first audit.Record, list []*curve, width vg.Length) *chart {
	h := newChart(title, first.Source+", since the first record", width, 300)
	if len(list) > len(lineColours) {
		h.subtitle += fmt.Sprintf("; the largest %d of %d", len(lineColours), len(list))
		slices.SortStableFunc(list, func(a, b *curve) int { return cmp.Compare(magnitude(b.values), magnitude(a.values)) })
		list = list[:len(lineColours)]
	}
	lo, hi := 0.0, 0.0
	for _, c := range list {
		lo, hi = extent(c.values, []float64{lo, hi})
	}
	factor, units := scaled(max(-lo, hi), "J")
	spread(&h.Y, lo/factor, hi/factor)
	h.Y.Label.Text = "heat change (" + units + ")"
	h.rule()
	for n, c := range list {
		times, style := newTimeAxis(first.Calendar, c.dates, dateTicks(width)), draw.LineStyle{Color: lineColours[n], Width: 1.6}
		times.apply(&h.X)
		h.line(times.at, shifted(c.values, 0, nil, factor), style)
		h.keys = append(h.keys, key{c.name, style})
	}
	return h
}

// levelEdges returns the depths between levels, from the surface down.
func levelEdges(depths []float64) []float64 {
	if len(depths) == 1 {
		return []float64{0, 2 * depths[0]}
	}
	edges := edgesAround(depths)
	edges[0] = 0
	return edges
}

// change is now less first, or zero if that is only the round-off of the two.
func change(now, first float64) float64 {
	if math.Abs(now-first) <= 0x1p-50*math.Abs(first) {
		return 0
	}
	return now - first
}

// sectionChart draws the change in a tracer's level means, or gives nil if there is none.
func sectionChart(s *audit.Section, name, units string, means [][]float64) *chart {
	times := newTimeAxis(s.Calendar, s.Times, dateTicks(wide))
	g := cells{xEdges: edgesAround(times.at), yEdges: levelEdges(s.Depths)}
	for k := range s.Depths {
		for _, levels := range means {
			g.values = append(g.values, change(levels[k], means[0][k]))
		}
	}
	if magnitude(g.values) == 0 {
		return nil
	}
	h := newChart("Change in level-mean "+name, s.Source+", since the first record", wide, 290)
	times.apply(&h.X)
	depthAxis{}.apply(&h.Y, slices.Max(g.yEdges))
	h.heatMap(g, diverging(magnitude(g.values)), units)
	return h
}

func profileChart(s *audit.Section, name, units string, means []float64) *chart {
	lo, hi := extent(means)
	if lo > hi {
		return nil
	}
	h := newChart("Level-mean "+name, strings.TrimSuffix(s.Source+", "+date(s.Times[0]), ", "), narrow, 340)
	spread(&h.X, lo, hi)
	h.X.Label.Text = fmt.Sprintf("%s (%s)", name, units)
	depthAxis{}.apply(&h.Y, slices.Max(levelEdges(s.Depths)))
	h.rule()
	h.line(means, s.Depths, draw.LineStyle{Color: lineColours[0], Width: 1.8})
	return h
}

// mapChart draws a value of each column by i and j, counted from 1. Cells are
// about square, unless the grid is very long or tall.
func mapChart(title, subtitle string, m *audit.Map, values []float64, s colourScale, units string) *chart {
	nx, ny, width := m.Grid.Nx, m.Grid.Ny, narrow
	if nx > 150 && nx > ny {
		width = wide
	}
	h := newChart(title, subtitle, width, 92+min(max((width-130)*vg.Length(ny)/vg.Length(nx), 130), 460))
	edges := func(cells int) (list []float64) {
		for n := range cells + 1 {
			list = append(list, float64(n)+0.5)
		}
		return list
	}
	h.X.Label.Text, h.X.Tick.Marker = "index i", roundTicks{1}
	h.Y.Label.Text, h.Y.Tick.Marker, h.Y.Min, h.Y.Max = "index j", roundTicks{1}, 0.5, float64(ny)+0.5
	h.heatMap(cells{edges(nx), edges(ny), values}, s, units)
	return h
}

// ring circles the column of greatest magnitude, if it is too small to catch the eye.
func (h *chart) ring(m *audit.Map, values []float64) {
	most, nx := magnitude(values), m.Grid.Nx
	at := slices.IndexFunc(values, func(x float64) bool { return math.Abs(x) == most })
	h.Add(painter(func(c draw.Canvas, x, y func(float64) vg.Length) {
		if min(x(1)-x(0), y(1)-y(0)) < 4 {
			c.DrawGlyphNoClip(draw.GlyphStyle{Color: ink, Radius: 9, Shape: draw.RingGlyph{}}, vg.Point{X: x(float64(at%nx + 1)), Y: y(float64(at/nx + 1))})
		}
	}))
}
