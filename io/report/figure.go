package report

import (
	"bytes"
	"image/color"
	"image/png"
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
	// Name is for the figure's files. It has only ASCII letters, digits, "-" and "_".
	Name     string
	Title    string
	PNG, SVG []byte
}

// These are the widths of figures [points].
const (
	wide   = vg.Length(780)
	narrow = vg.Length(390)
)

const pixelsPerPoint = 2

// These lay out a figure [points].
const (
	figureMargin   = 10
	textRowHeight  = 15
	colourBarWidth = 62 // with its labels
)

var (
	textColour  = rgb(0x1c2733)
	mutedColour = rgb(0x566473)
	gridColour  = rgb(0xe6eaee)
	landColour  = rgb(0xa9adb1)

	// lineColours follow Okabe and Ito, whose colours stay apart with any colour vision.
	lineColours = []color.NRGBA{
		rgb(0x0072b2), rgb(0xd55e00), rgb(0x009e73), rgb(0xcc79a7),
		rgb(0xe69f00), rgb(0x56b4e9), rgb(0x1c2733), rgb(0x999999),
	}
)

func rgb(hex uint32) color.NRGBA {
	return color.NRGBA{R: uint8(hex >> 16), G: uint8(hex >> 8), B: uint8(hex), A: 0xff}
}

func sansFont(size vg.Length) font.Font {
	return font.Font{Typeface: "Liberation", Variant: "Sans", Size: size}
}

func textStyle(size vg.Length, c color.Color) text.Style {
	return text.Style{Color: c, Font: sansFont(size), Handler: plot.DefaultTextHandler}
}

// A chart is a plot under a title, with a legend or a colour bar.
type chart struct {
	*plot.Plot
	title, subtitle string
	width, height   vg.Length
	legend          []legendEntry
	colourBar       *plot.Plot
	isRaster        bool // whether the chart is being drawn in pixels
}

// A legendEntry names a line. If its style has no width, it names a shaded area.
type legendEntry struct {
	name  string
	style draw.LineStyle
}

// A transform turns a value on an axis into a position on the canvas.
type transform func(float64) vg.Length

// A painter is a function that draws within a plot's axes.
type painter func(c draw.Canvas, x, y transform)

// Plot makes a painter a [plot.Plotter].
func (paint painter) Plot(c draw.Canvas, p *plot.Plot) {
	x, y := p.Transforms(&c)
	paint(c, x, y)
}

// newPlot returns an empty plot in the report's style.
func newPlot() *plot.Plot {
	p := plot.New()
	p.BackgroundColor = nil
	for _, axis := range []*plot.Axis{&p.X, &p.Y} {
		axis.Padding = 0
		axis.Color = mutedColour
		axis.Label.Padding = 6
		axis.Label.TextStyle.Font = sansFont(10.5)
		axis.Label.TextStyle.Color = textColour
		axis.Tick.Color = mutedColour
		axis.Tick.Length = 4
		axis.Tick.Marker = roundTicks{}
		axis.Tick.Label.Font = sansFont(10)
		axis.Tick.Label.Color = mutedColour
	}
	return p
}

func newChart(title, subtitle string, width, height vg.Length) *chart {
	return &chart{Plot: newPlot(), title: title, subtitle: subtitle, width: width, height: height}
}

// fitText makes a name safe for XML, and cuts it to a width.
func fitText(name string, style text.Style, width vg.Length) string {
	const mostRunes = 200 // No figure has room for more, so a very long name need not be cut rune by rune.
	runes := []rune(name)
	for n, r := range runes {
		if !unicode.IsGraphic(r) {
			runes[n] = '?'
		}
	}
	for len(runes) > 1 && style.Width(string(runes)) > width {
		runes = append(runes[:min(len(runes)-2, mostRunes)], '…')
	}
	return string(runes)
}

// rectangle returns the closed outline of a rectangle with two opposite corners.
func rectangle(x0, y0, x1, y1 vg.Length) []vg.Point {
	return []vg.Point{{X: x0, Y: y0}, {X: x1, Y: y0}, {X: x1, Y: y1}, {X: x0, Y: y1}, {X: x0, Y: y0}}
}

// draw paints the whole chart, from the top down.
func (ch *chart) draw(c draw.Canvas) {
	c.FillPolygon(color.White, rectangle(0, 0, ch.width, ch.height))
	baseline := ch.drawTitles(c)
	baseline = ch.drawLegend(c, baseline)

	body := draw.Crop(c, figureMargin, -figureMargin, figureMargin, baseline-figureMargin-ch.height)
	if ch.colourBar != nil {
		body = draw.Crop(body, 0, -colourBarWidth-figureMargin, 0, 0)
		bar := ch.DataCanvas(body)
		bar.Min.X, bar.Max.X = body.Max.X+figureMargin, ch.width-figureMargin
		ch.colourBar.Draw(bar)
	}
	ch.Draw(body)
}

// drawTitles draws the title and the subtitle, and returns the baseline of the latter.
func (ch *chart) drawTitles(c draw.Canvas) vg.Length {
	large, small := textStyle(13, textColour), textStyle(10, mutedColour)
	room := ch.width - 2*figureMargin
	at := vg.Point{X: figureMargin, Y: ch.height - 22}
	c.FillText(large, at, fitText(ch.title, large, room))
	at.Y -= textRowHeight
	c.FillText(small, at, fitText(ch.subtitle, small, room))
	return at.Y
}

// drawLegend draws the legend in rows below a baseline, and returns the baseline of its last row.
func (ch *chart) drawLegend(c draw.Canvas, baseline vg.Length) vg.Length {
	const sampleWidth, nameOffset, gap = 17, 22, 14 // [points]
	const otherFontAllowance = 1.13                 // A browser that lacks the font may take a wider one.
	greatestNameWidth := (ch.width - 2*figureMargin - nameOffset) / otherFontAllowance
	style := textStyle(10, mutedColour)
	at := vg.Point{Y: baseline}
	for n, entry := range ch.legend {
		name := fitText(entry.name, style, greatestNameWidth)
		width := nameOffset + otherFontAllowance*style.Width(name)
		if n == 0 || at.X+width > ch.width-figureMargin {
			at = vg.Point{X: figureMargin, Y: at.Y - textRowHeight}
		}
		if entry.style.Width > 0 {
			c.StrokeLine2(entry.style, at.X, at.Y+5, at.X+sampleWidth, at.Y+5)
		} else {
			c.FillPolygon(entry.style.Color, rectangle(at.X, at.Y+1, at.X+sampleWidth, at.Y+9))
		}
		c.FillText(style, vg.Point{X: at.X + nameOffset, Y: at.Y}, name)
		at.X += width + gap
	}
	return at.Y
}

// svgRepairs mends what package vgsvg writes. It calls its PNG rasters JPEG, and it
// names no font to fall back on. Its mitred corners would reach beyond the peaks of a ragged line.
var svgRepairs = strings.NewReplacer(
	`<svg `, `<svg stroke-linejoin="round" `,
	`"data:image/jpg;`, `"data:image/png;`,
	`"font-family:Liberation Sans;`, `"font-family:Liberation Sans,Arial,Helvetica,sans-serif;`,
)

// render draws the chart in both formats.
func (ch *chart) render(name string) (Figure, error) {
	var asPNG, asSVG bytes.Buffer
	pixels := vgimg.NewWith(vgimg.UseWH(ch.width, ch.height), vgimg.UseDPI(72*pixelsPerPoint))
	ch.isRaster = true
	ch.draw(draw.New(pixels))
	ch.isRaster = false
	if err := png.Encode(&asPNG, withPalette(pixels.Image())); err != nil {
		return Figure{}, err
	}
	vectors := vgsvg.New(ch.width, ch.height)
	ch.draw(draw.New(vectors))
	if _, err := vectors.WriteTo(&asSVG); err != nil {
		return Figure{}, err
	}
	return Figure{Name: name, Title: ch.title, PNG: asPNG.Bytes(), SVG: []byte(svgRepairs.Replace(asSVG.String()))}, nil
}
