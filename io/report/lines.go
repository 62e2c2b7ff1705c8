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
			ch.drawSolidLine(c, points, style)
		} else if len(points) > 1 {
			c.StrokeLines(style, points)
		}
	}))
}

// layeredWidth returns the width of line n of some. Each is thinner than the one that is drawn
// before it, so that lines which coincide all show.
func layeredWidth(n, lines int) vg.Length {
	const thinnest, widest = 1.8, 3.4
	return thinnest + (widest-thinnest)*vg.Length(lines-1-n)/vg.Length(max(1, lines-1))
}

// thinned keeps only the lowest and the highest point in each narrow strip of the canvas, and the two ends.
// The line looks the same, and no peak is lost, as it would be in taking every so many points.
func thinned(points []vg.Point) []vg.Point {
	const stripWidth = 2.0 / pixelsPerPoint // [points]
	if len(points) < 3 {
		return points
	}
	kept := points[:1:1]
	for rest := points[1 : len(points)-1]; len(rest) > 0; {
		lowest, highest, n := 0, 0, 1
		for ; n < len(rest) && max(rest[n].X-rest[0].X, rest[0].X-rest[n].X) < stripWidth; n++ {
			if rest[n].Y < rest[lowest].Y {
				lowest = n
			}
			if rest[n].Y >= rest[highest].Y {
				highest = n
			}
		}
		kept = append(kept, rest[min(lowest, highest)])
		if lowest != highest {
			kept = append(kept, rest[max(lowest, highest)])
		}
		rest = rest[n:]
	}
	return append(kept, points[len(points)-1])
}

// drawSolidLine marks the points if they are few, and draws a finer line if they are many.
func (ch *chart) drawSolidLine(c draw.Canvas, points []vg.Point, style draw.LineStyle) {
	const few, many = 40, 200
	if len(points) > many {
		style.Width = max(style.Width/2, 0.6)
		points = thinned(points)
	}
	// A long, ragged path is slow to rasterise, so the line is then drawn in pieces.
	segmentsInPiece := len(points)
	if ch.isRaster {
		segmentsInPiece = 16
	}
	for from := 0; from < len(points)-1; from += segmentsInPiece {
		c.StrokeLines(style, points[from:min(from+segmentsInPiece+1, len(points))])
	}
	if len(points) <= few {
		mark := draw.GlyphStyle{Color: style.Color, Radius: 1 + 0.7*style.Width, Shape: draw.CircleGlyph{}}
		for _, p := range points {
			c.DrawGlyphNoClip(mark, p)
		}
	}
}

// addBand shades the area between two curves.
func (ch *chart) addBand(xs, lower, upper []float64, shade color.Color) {
	ch.Add(painter(func(c draw.Canvas, x, y transform) {
		bottom, top := finitePoints(xs, lower, x, y), finitePoints(xs, upper, x, y)
		const leastVisible = 0.5 // [points]
		if slices.EqualFunc(bottom, top, func(a, b vg.Point) bool { return max(a.Y-b.Y, b.Y-a.Y) < leastVisible }) {
			return
		}
		bottom, top = thinned(bottom), thinned(top)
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
