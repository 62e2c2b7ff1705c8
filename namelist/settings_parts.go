package namelist

import (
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
	at := strings.LastIndex(text, "=")
	name := strings.TrimSpace(text[:max(at, 0)])
	edges, ok := parseNumbers(text[at+1:])
	if !ok || len(edges) != 4 || name == "" {
		return Region{}, fmt.Errorf("the region %q is not NAME=LON0,LON1,LAT0,LAT1, as in nino34=-170,-120,-5,5; a file of masks goes with --regions", text)
	}
	b := domain.LonLatBox{West: edges[0], East: edges[1], South: edges[2], North: edges[3]}
	switch {
	case math.Abs(b.West) > 720 || math.Abs(b.East) > 720 || b.West == b.East:
		return Region{}, fmt.Errorf("the region %s runs from longitude %g to %g; give its west edge and then its east edge, or 0,360 for all", name, b.West, b.East)
	case b.South < -90 || b.North > 91 || b.South >= b.North:
		return Region{}, fmt.Errorf("the region %s runs from latitude %g to %g; give LON0,LON1,LAT0,LAT1, with the south edge first", name, b.South, b.North)
	}
	return Region{Name: name, LonLat: &b}, nil
}

func parseNumbers(text string) (numbers []float64, ok bool) {
	for word := range strings.SplitSeq(text, ",") {
		x, err := strconv.ParseFloat(strings.TrimSpace(word), 64)
		if numbers = append(numbers, x+0); err != nil || math.IsNaN(x*0) {
			return nil, false
		}
	}
	return numbers, true
}

// commaList gives a scalar as it is, and a list of them joined with commas.
func commaList(n *yaml.Node) string {
	words := []string{resolved(n).Value}
	if n = resolved(n); n.Kind == yaml.SequenceNode {
		words = nil
		for _, item := range n.Content {
			words = append(words, resolved(item).Value)
		}
	}
	return strings.Join(words, ",")
}

// Regions is a list of boxes. In YAML it is what the flag takes, a list of that,
// or a mapping from names to [LON0, LON1, LAT0, LAT1], {lon: [..], lat: [..]} or
// {i: [FIRST, LAST], j: [FIRST, LAST]}.
type Regions []Region

// UnmarshalYAML reads any of those forms.
func (list *Regions) UnmarshalYAML(n *yaml.Node) error {
	items, step := n.Content, 1
	switch n.Kind {
	case yaml.ScalarNode:
		items = []*yaml.Node{n}
	case yaml.MappingNode:
		step = 2
	}
	for at := 0; at < len(items); at += step {
		r, err := ParseRegion(resolved(items[at]).Value)
		if step == 2 {
			r, err = namedRegion(resolved(items[at]).Value, resolved(items[at+1]))
		}
		if err != nil {
			return fmt.Errorf("line %d: %w", items[at].Line, err)
		}
		*list = append(*list, r)
	}
	return nil
}

func namedRegion(name string, n *yaml.Node) (Region, error) {
	if n.Kind != yaml.MappingNode {
		return ParseRegion(name + "=" + commaList(n))
	}
	ranges := map[string]string{}
	for at := 0; at < len(n.Content); at += 2 {
		ranges[resolved(n.Content[at]).Value] = commaList(n.Content[at+1])
	}
	pairs := func(a, b string) bool {
		return len(n.Content) == 4 && strings.Count(ranges[a], ",") == 1 && strings.Count(ranges[b], ",") == 1
	}
	if pairs("lon", "lat") {
		return ParseRegion(name + "=" + ranges["lon"] + "," + ranges["lat"])
	}
	x, ok := parseNumbers(ranges["i"] + "," + ranges["j"])
	notIndex := func(x float64) bool { return x < 1 || x > math.MaxInt32 || x != math.Floor(x) }
	if !pairs("i", "j") || !ok || slices.ContainsFunc(x, notIndex) || x[0] > x[1] || x[2] > x[3] {
		return Region{}, fmt.Errorf("the region %s must be {lon: [WEST, EAST], lat: [SOUTH, NORTH]} or {i: [FIRST, LAST], j: [FIRST, LAST]}, counting from 1", name)
	}
	return Region{Name: name, Index: domain.Box{I0: int(x[0]) - 1, I1: int(x[1]), J0: int(x[2]) - 1, J1: int(x[3])}}, nil
}

// Layers says how to cut the ocean by depth. The zero value does not.
type Layers struct {
	Levels bool      // each level is a layer
	Tops   []float64 // of the layers, from 0 down; the last reaches the bottom [m]
}

// ParseLayers reads "levels", or depths such as 0,700,2000. The first layer
// starts at 0 whether or not that is given.
func ParseLayers(text string) (Layers, error) {
	if strings.TrimSpace(text) == "levels" {
		return Layers{Levels: true}, nil
	}
	tops, ok := parseNumbers(text)
	if ok && tops[0] != 0 {
		tops = slices.Insert(tops, 0, 0)
	}
	if !ok || !slices.IsSorted(tops) || len(slices.Compact(slices.Clone(tops))) < len(tops) || len(tops) > maxLayers {
		return Layers{}, fmt.Errorf("layers is %q; give up to %d increasing depths in metres, as in 0,700,2000, or the word levels", text, maxLayers)
	}
	return Layers{Tops: tops}, nil
}

// UnmarshalYAML takes what the flag does, or a list of depths.
func (l *Layers) UnmarshalYAML(n *yaml.Node) (err error) {
	if *l, err = ParseLayers(commaList(n)); err != nil {
		return fmt.Errorf("line %d: %w", n.Line, err)
	}
	return nil
}
