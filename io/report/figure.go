package report

import (
	"bytes"
	"image/color"
	"image/png"
	"math"
	"strings"
	"unicode"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgimg"
	"gonum.org/v1/plot/vg/vgsvg"
)

// A Figure is one picture of a report, in both of its formats.
type Figure struct {
	Name     string // for its files; nothing in it comes from the run
	Title    string
	PNG, SVG []byte
}

// Sizes of figures [points].
const (
	wide, narrow   = vg.Length(780), vg.Length(390)
	pixelsPerPoint = 2
)

var (
	ink   = rgb(0x1c2733)
	muted = rgb(0x566473)
	faint = rgb(0xe6eaee)
	land  = rgb(0xa9adb1)
	// After Okabe and Ito, whose colours stay apart with any colour vision.
	lineColours = []color.NRGBA{rgb(0x0072b2), rgb(0xd55e00), rgb(0x009e73), rgb(0xcc79a7), rgb(0xe69f00), rgb(0x56b4e9), rgb(0x1c2733), rgb(0x999999)}
)

func rgb(hex uint32) color.NRGBA {
	return color.NRGBA{R: uint8(hex >> 16), G: uint8(hex >> 8), B: uint8(hex), A: 0xff}
}

func lettering(size vg.Length, c color.Color) text.Style {
	return text.Style{Color: c, Font: font.Font{Typeface: "Liberation", Variant: "Sans", Size: size}, Handler: plot.DefaultTextHandler}
}

// A chart is a plot under a title, with a key or a colour bar.
type chart struct {
	*plot.Plot
	title, subtitle string
	width, height   vg.Length
	keys            []key
	bar             *plot.Plot
}

// A key names a line or, if it has no width, a shaded area.
type key struct {
	name string
	draw.LineStyle
}

// A painter is a function that draws within a plot's axes.
type painter func(c draw.Canvas, x, y func(float64) vg.Length)

func (paint painter) Plot(c draw.Canvas, p *plot.Plot) {
	x, y := p.Transforms(&c)
	paint(c, x, y)
}

func newPlot() *plot.Plot {
	p := plot.New()
	p.BackgroundColor = nil
	for _, a := range []*plot.Axis{&p.X, &p.Y} {
		a.Padding, a.Color, a.Tick.Color, a.Tick.Length, a.Tick.Marker = 0, muted, muted, 4, roundTicks{}
		a.Label.TextStyle.Font, a.Label.TextStyle.Color, a.Label.Padding = lettering(10.5, ink).Font, ink, 6
		a.Tick.Label.Font, a.Tick.Label.Color = lettering(10, muted).Font, muted
	}
	return p
}

func newChart(title, subtitle string, width, height vg.Length) *chart {
	return &chart{Plot: newPlot(), title: title, subtitle: subtitle, width: width, height: height}
}

// fit makes a name safe for XML, and cuts it to a width.
func fit(name string, style text.Style, width vg.Length) string {
	runes := []rune(strings.Map(func(r rune) rune {
		if !unicode.IsGraphic(r) {
			return '?'
		}
		return r
	}, name))
	for len(runes) > 1 && style.Width(string(runes)) > width {
		runes = append(runes[:min(len(runes)-2, 200)], '…')
	}
	return string(runes)
}

func box(x0, y0, x1, y1 vg.Length) []vg.Point {
	return []vg.Point{{X: x0, Y: y0}, {X: x1, Y: y0}, {X: x1, Y: y1}, {X: x0, Y: y1}, {X: x0, Y: y0}}
}

func (h *chart) draw(c draw.Canvas) {
	const margin, row, barWidth = 10, 15, 62
	c.FillPolygon(color.White, box(0, 0, h.width, h.height))
	title, small, at := lettering(13, ink), lettering(10, muted), vg.Point{X: margin, Y: h.height - 22}
	c.FillText(title, at, fit(h.title, title, h.width-2*margin))
	at.Y -= row
	c.FillText(small, at, fit(h.subtitle, small, h.width-2*margin))
	for n, k := range h.keys {
		name := fit(k.name, small, 150)
		width := 22 + small.Width(name)
		if n == 0 || at.X+width > h.width-margin {
			at = vg.Point{X: margin, Y: at.Y - row}
		}
		if k.Width > 0 {
			c.StrokeLine2(k.LineStyle, at.X, at.Y+5, at.X+17, at.Y+5)
		} else {
			c.FillPolygon(k.Color, box(at.X, at.Y+1, at.X+17, at.Y+9))
		}
		c.FillText(small, vg.Point{X: at.X + 22, Y: at.Y}, name)
		at.X += width + 14
	}
	body := draw.Crop(c, margin, -margin, margin, at.Y-10-h.height)
	if h.bar != nil {
		body = draw.Crop(body, 0, -barWidth-margin, 0, 0)
		bar := h.DataCanvas(body)
		bar.Min.X, bar.Max.X = body.Max.X+margin, h.width-margin
		h.bar.Draw(bar)
	}
	h.Draw(body)
}

func (h *chart) render(name string) (Figure, error) {
	var asPNG, asSVG bytes.Buffer
	pixels, vectors := vgimg.NewWith(vgimg.UseWH(h.width, h.height), vgimg.UseDPI(72*pixelsPerPoint)), vgsvg.New(h.width, h.height)
	h.draw(draw.New(pixels))
	h.draw(draw.New(vectors))
	if err := png.Encode(&asPNG, pixels.Image()); err != nil {
		return Figure{}, err
	}
	_, err := vectors.WriteTo(&asSVG)
	// vgsvg calls its PNG rasters JPEG, and names no font to fall back on.
	mend := strings.NewReplacer(`"data:image/jpg;`, `"data:image/png;`, `"font-family:Liberation Sans;`, `"font-family:Liberation Sans,Arial,Helvetica,sans-serif;`)
	return Figure{name, h.title, asPNG.Bytes(), []byte(mend.Replace(asSVG.String()))}, err
}

// rule draws a line across at each tick of the y axis.
func (h *chart) rule() {
	h.Add(painter(func(c draw.Canvas, _, y func(float64) vg.Length) {
		for _, t := range h.Y.Tick.Marker.Ticks(h.Y.Min, h.Y.Max) {
			c.StrokeLine2(draw.LineStyle{Color: faint, Width: 0.7}, c.Min.X, y(t.Value), c.Max.X, y(t.Value))
		}
	}))
}

// line joins the finite points, and marks them if they are few.
func (h *chart) line(xs, ys []float64, style draw.LineStyle) {
	h.Add(painter(func(c draw.Canvas, x, y func(float64) vg.Length) {
		points := placed(xs, ys, x, y)
		if len(points) > 200 && style.Dashes == nil {
			style.Width = 0.7
		}
		// A long, ragged path is slow to rasterise, so a solid line goes in pieces.
		piece := 16
		if style.Dashes != nil {
			piece = len(points)
		}
		for from := 0; from < len(points)-1; from += piece {
			c.StrokeLines(style, points[from:min(from+piece+1, len(points))])
		}
		for _, p := range points {
			if len(points) <= 40 && style.Dashes == nil {
				c.DrawGlyphNoClip(draw.GlyphStyle{Color: style.Color, Radius: 2.4, Shape: draw.CircleGlyph{}}, p)
			}
		}
	}))
}

// band shades between two curves.
func (h *chart) band(xs, lower, upper []float64, shade color.Color) {
	h.Add(painter(func(c draw.Canvas, x, y func(float64) vg.Length) {
		outline, back := placed(xs, lower, x, y), placed(xs, upper, x, y)
		for n := range back {
			outline = append(outline, back[len(back)-1-n])
		}
		c.FillPolygon(shade, outline)
	}))
}

func placed(xs, ys []float64, x, y func(float64) vg.Length) (points []vg.Point) {
	for n := range xs {
		if finite(xs[n]) && finite(ys[n]) {
			points = append(points, vg.Point{X: x(xs[n]), Y: y(ys[n])})
		}
	}
	return points
}

func finite(x float64) bool { return !math.IsNaN(x) && !math.IsInf(x, 0) }

// extent returns the least and greatest finite values; lo > hi if there is none.
func extent(lists ...[]float64) (lo, hi float64) {
	lo, hi = math.Inf(1), math.Inf(-1)
	for _, values := range lists {
		for _, x := range values {
			if finite(x) {
				lo, hi = min(lo, x), max(hi, x)
			}
		}
	}
	return lo, hi
}

// magnitude returns the largest finite magnitude, or 0.
func magnitude(lists ...[]float64) float64 {
	lo, hi := extent(lists...)
	return max(-lo, hi, 0)
}

// spread sets an axis to hold a range, with a margin. It is never so narrow that
// the round-off of a constant would fill it.
func spread(a *plot.Axis, lo, hi float64) {
	margin := max(0.06*(hi-lo), 1e-5*max(-lo, hi))
	if margin == 0 {
		margin = 1
	}
	a.Min, a.Max = lo-margin, hi+margin
}
