package report

import (
	"image/color"
	"slices"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// addGridLines draws a line across the chart at each tick of the y axis.
func (ch *chart) addGridLines() {
	style := draw.LineStyle{Color: gridColour, Width: 0.7}
	ch.Add(painter(func(c draw.Canvas, _, y transform) {
		for _, tick := range ch.Y.Tick.Marker.Ticks(ch.Y.Min, ch.Y.Max) {
			c.StrokeLine2(style, c.Min.X, y(tick.Value), c.Max.X, y(tick.Value))
		}
	}))
}

// addLine joins the points that are finite.
func (ch *chart) addLine(xs, ys []float64, style draw.LineStyle) {
	ch.Add(painter(func(c draw.Canvas, x, y transform) {
		points := finitePoints(xs, ys, x, y)
		if style.Dashes == nil {
			drawSolidLine(c, points, style)
		} else if len(points) > 1 {
			c.StrokeLines(style, points)
		}
	}))
}

// drawSolidLine marks the points if they are few, and thins the line if they are many.
func drawSolidLine(c draw.Canvas, points []vg.Point, style draw.LineStyle) {
	const few, many = 40, 200
	if len(points) > many {
		style.Width = 0.7
	}
	// A long, ragged path is slow to rasterise, so the line is drawn in pieces.
	const segmentsInPiece = 16
	for from := 0; from < len(points)-1; from += segmentsInPiece {
		c.StrokeLines(style, points[from:min(from+segmentsInPiece+1, len(points))])
	}
	if len(points) <= few {
		mark := draw.GlyphStyle{Color: style.Color, Radius: 2.4, Shape: draw.CircleGlyph{}}
		for _, p := range points {
			c.DrawGlyphNoClip(mark, p)
		}
	}
}

// addBand shades the area between two curves.
func (ch *chart) addBand(xs, lower, upper []float64, shade color.Color) {
	ch.Add(painter(func(c draw.Canvas, x, y transform) {
		bottom, top := finitePoints(xs, lower, x, y), finitePoints(xs, upper, x, y)
		slices.Reverse(top)
		c.FillPolygon(shade, slices.Concat(bottom, top))
	}))
}

// finitePoints places on the canvas those points whose coordinates are both finite.
func finitePoints(xs, ys []float64, x, y transform) (points []vg.Point) {
	for n := range xs {
		if isFinite(xs[n]) && isFinite(ys[n]) {
			points = append(points, vg.Point{X: x(xs[n]), Y: y(ys[n])})
		}
	}
	return points
}
