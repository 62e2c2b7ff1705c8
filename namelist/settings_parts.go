package namelist

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/hsbdiag/hsbdiag/domain"
)

// maxLayers is the most layers that may be listed.
const maxLayers = 256

// A Region is a named box, by longitude and latitude or else by index.
type Region struct {
	Name   string
	LonLat *domain.LonLatBox
	Index  domain.Box
}

// ParseRegion reads NAME=LON0,LON1,LAT0,LAT1.
func ParseRegion(text string) (Region, error) {
	equals := strings.LastIndex(text, "=")
	name := strings.TrimSpace(text[:max(equals, 0)])
	edges, ok := parseNumbers(text[equals+1:])
	if !ok || len(edges) != 4 || name == "" {
		return Region{}, fmt.Errorf("the region %q is not NAME=LON0,LON1,LAT0,LAT1, as in nino34=-170,-120,-5,5; "+
			"a file of masks goes with --regions", text)
	}
	box := domain.LonLatBox{West: edges[0], East: edges[1], South: edges[2], North: edges[3]}
	if math.Abs(box.West) > 720 || math.Abs(box.East) > 720 || box.West == box.East {
		return Region{}, fmt.Errorf("the region %s runs from longitude %g to %g; "+
			"give its west edge and then its east edge, or 0,360 for all", name, box.West, box.East)
	}
	if box.South < -90 || box.North > 91 || box.South >= box.North {
		return Region{}, fmt.Errorf("the region %s runs from latitude %g to %g; "+
			"give LON0,LON1,LAT0,LAT1, with the south edge first", name, box.South, box.North)
	}
	return Region{Name: name, LonLat: &box}, nil
}

// parseNumbers reads finite numbers that are separated by commas.
func parseNumbers(text string) (numbers []float64, ok bool) {
	for word := range strings.SplitSeq(text, ",") {
		x, err := strconv.ParseFloat(strings.TrimSpace(word), 64)
		if err != nil || math.IsNaN(x) || math.IsInf(x, 0) {
			return nil, false
		}
		numbers = append(numbers, x+0) // Adding 0 turns -0 into 0.
	}
	return numbers, true
}

// commaList returns a scalar as it is, and a list of scalars joined with commas.
func commaList(n *yaml.Node) string {
	n = resolved(n)
	if n.Kind != yaml.SequenceNode {
		return n.Value
	}
	var words []string
	for _, item := range n.Content {
		words = append(words, resolved(item).Value)
	}
	return strings.Join(words, ",")
}

// Regions is a list of boxes. In YAML it is what the flag takes, a list of that,
// or a mapping from names to [LON0, LON1, LAT0, LAT1], {lon: [..], lat: [..]} or
// {i: [FIRST, LAST], j: [FIRST, LAST]}.
type Regions []Region

// UnmarshalYAML reads any of those forms.
func (list *Regions) UnmarshalYAML(n *yaml.Node) error {
	if n.Kind == yaml.MappingNode {
		for name, edges := range entries(n) {
			region, err := namedRegion(resolved(name).Value, resolved(edges))
			if err != nil {
				return fmt.Errorf("line %d: %w", name.Line, err)
			}
			*list = append(*list, region)
		}
		return nil
	}
	items := n.Content
	if n.Kind == yaml.ScalarNode {
		items = []*yaml.Node{n}
	}
	for _, item := range items {
		region, err := ParseRegion(resolved(item).Value)
		if err != nil {
			return fmt.Errorf("line %d: %w", item.Line, err)
		}
		*list = append(*list, region)
	}
	return nil
}

// namedRegion reads the value of one entry in a mapping of regions.
func namedRegion(name string, n *yaml.Node) (Region, error) {
	if n.Kind != yaml.MappingNode {
		return ParseRegion(name + "=" + commaList(n))
	}
	ranges := map[string]string{}
	for axis, ends := range entries(n) {
		ranges[resolved(axis).Value] = commaList(ends)
	}
	hasTwoEntries := len(n.Content) == 4
	isPair := func(axis string) bool { return strings.Count(ranges[axis], ",") == 1 }
	if hasTwoEntries && isPair("lon") && isPair("lat") {
		return ParseRegion(name + "=" + ranges["lon"] + "," + ranges["lat"])
	}
	if hasTwoEntries && isPair("i") && isPair("j") {
		i0, i1, okI := parseIndexRange(ranges["i"])
		j0, j1, okJ := parseIndexRange(ranges["j"])
		if okI && okJ {
			return Region{Name: name, Index: domain.Box{I0: i0, I1: i1, J0: j0, J1: j1}}, nil
		}
	}
	return Region{}, fmt.Errorf("the region %s must be {lon: [WEST, EAST], lat: [SOUTH, NORTH]} or "+
		"{i: [FIRST, LAST], j: [FIRST, LAST]}, counting from 1", name)
}

// parseIndexRange reads "FIRST,LAST", which counts from 1 and includes both ends.
// It returns a half-open range that counts from 0.
func parseIndexRange(text string) (start, end int, ok bool) {
	ends, ok := parseNumbers(text)
	notIndex := func(x float64) bool { return x < 1 || x > math.MaxInt32 || x != math.Floor(x) }
	if !ok || len(ends) != 2 || slices.ContainsFunc(ends, notIndex) || ends[0] > ends[1] {
		return 0, 0, false
	}
	return int(ends[0]) - 1, int(ends[1]), true
}

// Layers says how to cut the ocean by depth. The zero value leaves it whole.
type Layers struct {
	Levels bool      // whether each level is a layer
	Tops   []float64 // the depth at which each layer starts, from 0 down; the last layer reaches the bottom [m]
	// Ranges are layers that may overlap, or leave depths out. They take the place of Tops.
	Ranges []DepthRange
}

// A DepthRange is the water between two depths [m].
type DepthRange struct {
	Top, Bottom float64
	ToFloor     bool // whether it reaches the sea floor, whatever Bottom is
}

// Count returns how many layers are given by depth.
func (l *Layers) Count() int { return len(l.Tops) + len(l.Ranges) }

// ParseLayers reads "levels", depths such as 0,700,2000, or ranges such as 0-700,0-2000,2000-.
// In a list of depths, the first layer starts at 0 whether or not that is given.
func ParseLayers(text string) (Layers, error) {
	if strings.TrimSpace(text) == "levels" {
		return Layers{Levels: true}, nil
	}
	tops, ok := parseNumbers(text)
	if !ok && strings.Contains(text, "-") {
		return parseRanges(text)
	}
	if ok && tops[0] != 0 {
		tops = slices.Insert(tops, 0, 0)
	}
	if !ok || !increasing(tops) {
		return Layers{}, fmt.Errorf("layers is %q; give increasing depths in metres, as in 0,700,2000, "+
			"or ranges, as in 0-700,0-2000, or the word levels", text)
	}
	if len(tops) > maxLayers {
		return Layers{}, fmt.Errorf("layers has %d depths after 0; give up to %d, or the word levels",
			len(tops)-1, maxLayers-1)
	}
	return Layers{Tops: tops}, nil
}

// parseRanges reads a list of TOP-BOTTOM. A range reaches the sea floor if BOTTOM is left out, or is "bottom".
func parseRanges(text string) (Layers, error) {
	var l Layers
	for word := range strings.SplitSeq(text, ",") {
		top, bottom, isRange := strings.Cut(word, "-")
		toFloor := slices.Contains([]string{"", "bottom"}, strings.TrimSpace(bottom))
		if toFloor {
			bottom = "0"
		}
		ends, ok := parseNumbers(top + "," + bottom)
		if !isRange || !ok {
			return Layers{}, fmt.Errorf("layers is %q, in which %q is no range of depths; "+
				"give only ranges in metres, as in 0-700,0-2000,2000-, or only depths, as in 0,700,2000", text, word)
		}
		l.Ranges = append(l.Ranges, DepthRange{Top: ends[0], Bottom: ends[1], ToFloor: toFloor})
	}
	if err := l.validateRanges(); err != nil {
		return Layers{}, err
	}
	return l, nil
}

// validateRanges checks the ranges, which a program may have set without parsing them.
func (l *Layers) validateRanges() error {
	if len(l.Ranges) > 0 && (l.Levels || l.Tops != nil) {
		return errors.New("layers has ranges, and also depths or levels; give only one of those")
	}
	if len(l.Ranges) > maxLayers {
		return fmt.Errorf("layers has %d ranges; give up to %d", len(l.Ranges), maxLayers)
	}
	for n, r := range l.Ranges {
		if !(r.Top >= 0 && (r.Top < r.Bottom || r.ToFloor)) {
			return fmt.Errorf("layers has a range from %g m to %g m; give the top first, and count downward from 0, "+
				"as in 700-2000", r.Top, r.Bottom)
		}
		if slices.Contains(l.Ranges[:n], r) {
			return fmt.Errorf("layers has the same range from %g m twice; give it once", r.Top)
		}
	}
	return nil
}

// increasing reports whether each number is greater than the one before.
func increasing(numbers []float64) bool {
	for i := 1; i < len(numbers); i++ {
		if numbers[i] <= numbers[i-1] {
			return false
		}
	}
	return true
}

// UnmarshalYAML takes what the flag does, or a list of depths or of ranges.
func (l *Layers) UnmarshalYAML(n *yaml.Node) (err error) {
	*l, err = ParseLayers(commaList(n))
	if err != nil {
		return fmt.Errorf("line %d: %w", n.Line, err)
	}
	return nil
}
