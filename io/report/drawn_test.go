package report_test

import (
	"encoding/xml"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/hsbdiag/hsbdiag/io/report"
)

// A drawing is a figure as someone would read it from its SVG file, by the ticks of its y axis.
type drawing struct {
	text  string      // all its words and numbers
	lines []drawnLine // those with more than two points, in the order in which they are drawn
	grain float64     // what one point of height stands for
}

// A drawnLine has its places across the axes, from 0 to 1, and its values in the units of the y axis.
type drawnLine struct {
	colour         string
	across, values []float64
}

type svgFile struct {
	Paths []svgPath `xml:"g>path"`
	Texts []string  `xml:"g>text"`
	// The name of the y axis is turned, in a group of its own.
	Turned []string `xml:"g>g>text"`
}

type svgPath struct {
	Steps string `xml:"d,attr"`
	Style string `xml:"style,attr"`
}

var (
	svgPoint  = regexp.MustCompile(`[ML]([-\d.e+]+),([-\d.e+]+)`)
	svgStroke = regexp.MustCompile(`stroke:(#\w+)`)
)

func parseNumber(t *testing.T, text string) float64 {
	t.Helper()
	x, err := strconv.ParseFloat(strings.Replace(text, "−", "-", 1), 64)
	if err != nil {
		t.Fatal(err)
	}
	return x
}

func (p svgPath) points(t *testing.T) (xs, ys []float64) {
	t.Helper()
	for _, match := range svgPoint.FindAllStringSubmatch(p.Steps, -1) {
		xs, ys = append(xs, parseNumber(t, match[1])), append(ys, parseNumber(t, match[2]))
	}
	return xs, ys
}

// drawingOf reads the figure of a name.
func drawingOf(t *testing.T, page *report.Document, name string) drawing {
	t.Helper()
	at := slices.IndexFunc(page.Figures, func(f report.Figure) bool { return f.Name == name })
	if at < 0 {
		t.Fatalf("there is no figure %s", name)
	}
	var file svgFile
	if err := xml.Unmarshal(page.Figures[at].SVG, &file); err != nil {
		t.Fatal(err)
	}
	// There is a grid line at each tick of the y axis, whose labels are the last to be written.
	const gridColour = "#E6EAEE"
	var ends, heights []float64
	for _, path := range file.Paths {
		if strings.Contains(path.Style, gridColour) {
			xs, ys := path.points(t)
			ends, heights = xs, append(heights, ys[0])
		}
	}
	labels := file.Texts[len(file.Texts)-len(heights):]
	lowest, highest := parseNumber(t, labels[0]), parseNumber(t, labels[len(labels)-1])
	d := drawing{
		text:  strings.Join(slices.Concat(file.Texts, file.Turned), "; "),
		grain: (highest - lowest) / (heights[len(heights)-1] - heights[0]),
	}
	for _, path := range file.Paths {
		stroke := svgStroke.FindStringSubmatch(path.Style)
		xs, ys := path.points(t)
		if stroke == nil || len(xs) <= 2 {
			continue
		}
		line := drawnLine{colour: stroke[1]}
		for n := range xs {
			line.across = append(line.across, (xs[n]-ends[0])/(ends[1]-ends[0]))
			line.values = append(line.values, lowest+(ys[n]-heights[0])*d.grain)
		}
		d.lines = append(d.lines, line)
	}
	return d
}

// expect checks that the drawing has just these lines, to a twentieth of a point, and some phrases.
func (d drawing) expect(t *testing.T, lines [][]float64, phrases ...string) {
	t.Helper()
	if len(d.lines) != len(lines) {
		t.Fatalf("there are %d lines, want %d, in %s", len(d.lines), len(lines), d.text)
	}
	isNear := func(a, b float64) bool { return math.Abs(a-b) <= d.grain/20 }
	for n, want := range lines {
		if got := d.lines[n].values; !slices.EqualFunc(got, want, isNear) {
			t.Errorf("line %d of %s\nis   %.5g\nwant %.5g", n, d.text, got, want)
		}
	}
	for _, phrase := range phrases {
		if !strings.Contains(d.text, phrase) {
			t.Errorf("%q is not in %s", phrase, d.text)
		}
	}
}

// textOfPage returns a page's HTML.
func textOfPage(t *testing.T, page *report.Document) string {
	t.Helper()
	var text strings.Builder
	if err := page.WriteHTML(&text); err != nil {
		t.Fatal(err)
	}
	return text.String()
}

func expectOnPage(t *testing.T, page *report.Document, phrases ...string) {
	t.Helper()
	text := regexp.MustCompile(`data:[^"]*`).ReplaceAllString(textOfPage(t, page), "")
	for _, phrase := range phrases {
		if !strings.Contains(text, phrase) {
			_, body, _ := strings.Cut(text, "<body>")
			t.Errorf("%q is not in\n%.6000s", phrase, body)
		}
	}
}
