package integrate

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/hsbdiag/hsbdiag/internal/cache"
	"github.com/hsbdiag/hsbdiag/internal/ocean"
	"github.com/hsbdiag/hsbdiag/mpp"
	"github.com/hsbdiag/hsbdiag/namelist"
)

// A Layer is a range of depths, or one level.
type Layer struct {
	Name  string
	Depth float64 // of its top or, for a level, of its middle; NaN for a level with no water [m]
}

// A Layering cuts every column into layers that follow one another, at some depths or else by level.
// Ranges of depths may overlap, so each is a layering of its own.
type Layering struct {
	Layers  []Layer
	ByLevel bool

	// edges has the top of each layer, and then the bottom of the last, unless the layers are levels.
	// The sea surface and the sea floor are nil.
	edges      []*cut
	regions    int // how many of the division's regions it is summed over
	firstPart  int
	firstPlane int // in a map
}

// Part returns the number of one layer of one region.
func (l *Layering) Part(layer, region int) int { return l.firstPart + layer*l.regions + region }

// IsWholeDepth reports whether this is the layering that has one layer, from the surface to the floor.
func (l *Layering) IsWholeDepth() bool { return l.firstPart == 0 }

// A Division is the regions and layers of one series. A part is one layer of one region.
// Part n is the whole depth of region n.
type Division struct {
	Regions []string // the first is the whole ocean
	// Layerings has the whole depth, then any that the settings ask for, and then any other profile.
	Layerings []*Layering
	// Asked is the first few of those: the whole depth, and any that the settings ask for.
	Asked []*Layering
	// Profile is the layering by level, or nil.
	Profile *Layering

	mesh   *ocean.Mesh
	parts  int
	planes int // one for each layer of each layering
	// Columns that lie in the same regions are of one class, and are summed together.
	classOf   []int32 // by column
	regionsOf [][]int // by class, in order

	key cache.Key // unknown until the cache needs it
}

// Divide lays the regions and layers of the settings on a series. If asked, it adds a profile of the whole ocean.
func (s *Summer) Divide(ctx context.Context, series *ocean.Series, profile bool) (*Division, error) {
	m := series.Mesh
	regions, err := s.run.Regions(m)
	if err != nil {
		return nil, err
	}
	d := &Division{
		Regions: []string{ocean.Global}, mesh: m, classOf: make([]int32, m.Columns()), regionsOf: [][]int{{0}},
	}
	for _, region := range regions {
		d.addRegion(region)
	}
	d.warnOfCoverage(&s.run.Warnings)
	d.addLayering(&Layering{Layers: []Layer{{Name: ocean.AllDepths}}, regions: len(d.Regions)})
	d.Asked = d.Layerings[:1]

	asked := s.settings.Layers
	byLevel := asked.Levels || profile
	if asked.Count() == 0 && !byLevel {
		return d, nil
	}
	depths, err := s.measureDepths(ctx, series, cutDepths(asked), byLevel)
	if err != nil {
		return nil, err
	}
	if asked.Tops != nil {
		d.addLayers(append(slices.Clone(asked.Tops), math.Inf(1)), depths.cuts)
	}
	for _, r := range asked.Ranges {
		d.addLayers(edgesOf(r), depths.cuts)
	}
	d.Asked = d.Layerings
	if byLevel {
		d.Profile = &Layering{ByLevel: true, regions: 1}
		if asked.Levels {
			d.Profile.regions = len(d.Regions)
		}
		for k, depth := range depths.levels {
			d.Profile.Layers = append(d.Profile.Layers, Layer{Name: fmt.Sprint("level-", k+1), Depth: depth})
		}
		d.addLayering(d.Profile)
	}
	if asked.Levels {
		d.Asked = d.Layerings[:2]
	}
	return d, nil
}

// edgesOf returns the top and the bottom of a range [m]. The sea floor is +Inf.
func edgesOf(r namelist.DepthRange) []float64 {
	if r.ToFloor {
		return []float64{r.Top, math.Inf(1)}
	}
	return []float64{r.Top, r.Bottom}
}

// cutDepths returns the depths between the surface and the floor at which some layers start or end [m].
func cutDepths(layers namelist.Layers) []float64 {
	all := slices.Clone(layers.Tops)
	for _, r := range layers.Ranges {
		all = append(all, edgesOf(r)...)
	}
	slices.Sort(all)
	needsNoCut := func(depth float64) bool { return depth == 0 || math.IsInf(depth, 1) }
	return slices.DeleteFunc(slices.Compact(all), needsNoCut)
}

// addLayers adds the layering whose layers lie between some depths [m], of which +Inf is the sea floor.
// It names them as in "0-700" and "700-bottom".
func (d *Division) addLayers(edges []float64, cuts []cut) {
	text := func(depth float64) string {
		if math.IsInf(depth, 1) {
			return "bottom"
		}
		return strconv.FormatFloat(depth, 'f', -1, 64)
	}
	l := &Layering{edges: make([]*cut, len(edges)), regions: len(d.Regions)}
	for n, depth := range edges {
		if at := slices.IndexFunc(cuts, func(c cut) bool { return c.depth == depth }); at >= 0 {
			l.edges[n] = &cuts[at]
		}
		if n > 0 {
			l.Layers = append(l.Layers, Layer{Name: text(edges[n-1]) + "-" + text(depth), Depth: edges[n-1]})
		}
	}
	d.addLayering(l)
}

func (d *Division) addLayering(l *Layering) {
	l.firstPart = d.parts
	d.parts += len(l.Layers) * l.regions
	l.firstPlane = d.planes
	d.planes += len(l.Layers)
	d.Layerings = append(d.Layerings, l)
}

// addRegion splits each class into its wet columns within a new region, and the rest.
func (d *Division) addRegion(region ocean.Region) {
	newClass := make([]int32, len(d.regionsOf)) // by old class; 0 until one of its columns is met
	wet := d.mesh.Surface.Packed(0)
	for c, inside := range region.Columns.Packed(0) {
		if inside&wet[c] == 0 {
			continue
		}
		old := d.classOf[c]
		if newClass[old] == 0 {
			newClass[old] = int32(len(d.regionsOf))
			d.regionsOf = append(d.regionsOf, append(slices.Clone(d.regionsOf[old]), len(d.Regions)))
		}
		d.classOf[c] = newClass[old]
	}
	d.Regions = append(d.Regions, region.Name)
}

// sumByClass sums a value of each wet column, times its area, over each class.
func (d *Division) sumByClass(value func(c int) float64) []mpp.Exact {
	sums := make([]mpp.Exact, len(d.regionsOf))
	for c, wet := range d.mesh.Surface.Packed(0) {
		if wet != 0 {
			sums[d.classOf[c]].Add(d.mesh.Area.Data[c] * value(c))
		}
	}
	return sums
}

// SumByRegion sums a value of each wet column, times its area, over each region.
func (d *Division) SumByRegion(values []float64) []mpp.DoubleDouble {
	totals := make([]mpp.Exact, len(d.Regions))
	for class, sum := range d.sumByClass(func(c int) float64 { return values[c] }) {
		for _, region := range d.regionsOf[class] {
			totals[region].Merge(&sum)
		}
	}
	rounded := make([]mpp.DoubleDouble, len(totals))
	for region := range totals {
		rounded[region] = totals[region].DoubleDouble()
	}
	return rounded
}

// warnOfCoverage reports empty regions, overlaps, and the area that no region covers.
func (d *Division) warnOfCoverage(warnings *ocean.Warnings) {
	if len(d.Regions) == 1 {
		return
	}
	var total, shared, uncovered float64 // [m2]
	var overlaps []string
	hasWater := make([]bool, len(d.Regions))
	for class, sum := range d.sumByClass(func(int) float64 { return 1 }) {
		area, regions := sum.Float64(), d.regionsOf[class][1:]
		if area == 0 {
			continue
		}
		total += area
		for _, region := range regions {
			hasWater[region] = true
		}
		overlaps = d.withOverlaps(overlaps, regions)
		if len(regions) == 0 {
			uncovered += area
		} else if len(regions) > 1 {
			shared += area
		}
	}
	for region := 1; region < len(d.Regions); region++ {
		if !hasWater[region] {
			warnings.Add("the region %s is empty: it holds no wet column of %s", d.Regions[region], d.mesh.Name)
		}
	}
	if len(overlaps) > overlapsNamed {
		overlaps[overlapsNamed] = "and more"
	}
	if shared > 0 {
		warnings.Add("regions overlap on %.3g%% of the ocean's area (%s), so they do not add up to the total",
			100*shared/total, strings.Join(overlaps, "; "))
	}
	if uncovered > 0 {
		warnings.Add("the regions leave %.3g%% of the ocean's area uncovered", 100*uncovered/total)
	}
}

// overlapsNamed is how many pairs of regions a warning names.
const overlapsNamed = 4

// withOverlaps adds the pairs among some regions to a list, until that has one more than is named.
func (d *Division) withOverlaps(pairs []string, regions []int) []string {
	for n, region := range regions {
		for _, other := range regions[:min(n, overlapsNamed)] {
			pair := d.Regions[other] + " and " + d.Regions[region]
			if len(pairs) <= overlapsNamed && !slices.Contains(pairs, pair) {
				pairs = append(pairs, pair)
			}
		}
	}
	return pairs
}
