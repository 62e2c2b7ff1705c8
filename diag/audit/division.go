package audit

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/hsbdiag/hsbdiag/internal/model"
	"github.com/hsbdiag/hsbdiag/mpp"
	"github.com/hsbdiag/hsbdiag/namelist"
)

// A Layer is a range of depths, or one level.
type Layer struct {
	Name  string
	Depth float64 // of its top or, for a level, of its middle; NaN if that has no water [m]
}

// A layering cuts every column into layers: at some depths, or else by level.
type layering struct {
	layers  []Layer
	cuts    []model.Cut // between the layers
	byLevel bool
	regions int // how many of the division's regions it is summed over
	first   int // its first part
}

// A division is the regions and layers of one series. A part is one layer of one
// region, the first layering being the whole depth.
type division struct {
	regions []string // the first is the globe
	// Columns that lie in the same regions are of one class, and are summed together.
	classOf []int32
	members [][]int // the regions of each class

	layerings []*layering
	parts     int
	profile   *layering // of the globe by level, if asked for
}

func (l *layering) part(layer, region int) int { return l.first + layer*l.regions + region }

func (d *division) add(l *layering) {
	l.first, d.parts, d.layerings = d.parts, d.parts+len(l.layers)*l.regions, append(d.layerings, l)
}

// asked returns the layerings that are in the records.
func (d *division) asked(s namelist.Settings) []*layering {
	if s.Layers.Levels || s.Layers.Tops != nil {
		return d.layerings[:2]
	}
	return d.layerings[:1]
}

func (a *Audit) divide(ctx context.Context, s *model.Series, profile bool) (*division, error) {
	regions, err := a.findRegions(s.Mesh)
	if err != nil {
		return nil, err
	}
	d := &division{regions: []string{Global}, members: [][]int{{0}}, classOf: make([]int32, s.Mesh.Columns())}
	for _, r := range regions {
		d.classify(r, s.Mesh)
	}
	a.warnOfRegions(d, s.Mesh)
	d.add(&layering{layers: []Layer{{Name: AllDepths}}, regions: len(d.regions)})

	layers := a.settings.Layers
	if layers.Tops == nil && !layers.Levels && !profile {
		return d, nil
	}
	sweeper := <-a.sweepers
	depths, err := s.Depths(ctx, sweeper, layers.Tops[min(1, len(layers.Tops)):], layers.Levels || profile)
	a.sweepers <- sweeper
	if err != nil {
		return nil, err
	}
	if depths.FromFirstState {
		a.warn("%s: the mesh has no thickness at rest, so depths are those of the first record", s.Name)
	}
	if layers.Tops != nil {
		l := &layering{cuts: depths.Cuts, regions: len(d.regions)}
		names := append(metres(layers.Tops), "bottom")
		for n, top := range layers.Tops {
			l.layers = append(l.layers, Layer{names[n] + "-" + names[n+1], top})
		}
		d.add(l)
	}
	if layers.Levels || profile {
		d.profile = &layering{byLevel: true, regions: 1}
		if layers.Levels {
			d.profile.regions = len(d.regions)
		}
		for k, depth := range depths.Levels {
			d.profile.layers = append(d.profile.layers, Layer{fmt.Sprint("level-", k+1), depth})
		}
		d.add(d.profile)
	}
	return d, nil
}

func metres(depths []float64) (texts []string) {
	for _, depth := range depths {
		texts = append(texts, strconv.FormatFloat(depth, 'f', -1, 64))
	}
	return texts
}

func (a *Audit) findRegions(m *model.Mesh) ([]model.Region, error) {
	regions, err := m.Boxes(a.settings.Region)
	if path := a.settings.Regions; err == nil && path != "" {
		var masks []model.Region
		var passedOver []string
		masks, passedOver, err = m.ReadRegions(path)
		for _, why := range passedOver {
			a.warn("%s: %s, so it is no region", path, why)
		}
		for _, r := range masks {
			if r.Name == Global {
				r.Name = "global-mask"
				a.warn("%s: its region %s is called %s here, as the whole ocean has that name", path, Global, r.Name)
			}
			regions = append(regions, r)
		}
	}
	taken := map[string]bool{Global: true}
	for _, r := range regions {
		if err == nil && taken[r.Name] {
			err = fmt.Errorf("there is a region called %q already; give each its own name", r.Name)
		}
		taken[r.Name] = true
	}
	return regions, err
}

// classify splits each class into its columns within a new region and the rest.
func (d *division) classify(r model.Region, m *model.Mesh) {
	within, wet := make([]int32, len(d.members)), m.Surface.Packed(0)
	for c, inside := range r.Columns.Packed(0) {
		if inside&wet[c] == 0 {
			continue
		}
		old := d.classOf[c]
		if within[old] == 0 {
			within[old] = int32(len(d.members))
			d.members = append(d.members, append(slices.Clone(d.members[old]), len(d.regions)))
		}
		d.classOf[c] = within[old]
	}
	d.regions = append(d.regions, r.Name)
}

// byClass sums a value of each wet column, times its area, over each class.
func (d *division) byClass(m *model.Mesh, value func(c int) float64) []mpp.Exact {
	sums := make([]mpp.Exact, len(d.members))
	for c, wet := range m.Surface.Packed(0) {
		if wet != 0 {
			sums[d.classOf[c]].Add(m.Area.Data[c] * value(c))
		}
	}
	return sums
}

// byRegion does the same over each region.
func (d *division) byRegion(m *model.Mesh, values []float64) []mpp.DoubleDouble {
	totals := make([]mpp.Exact, len(d.regions))
	for class, sum := range d.byClass(m, func(c int) float64 { return values[c] }) {
		for _, r := range d.members[class] {
			totals[r].Merge(&sum)
		}
	}
	rounded := make([]mpp.DoubleDouble, len(totals))
	for r := range totals {
		rounded[r] = totals[r].DoubleDouble()
	}
	return rounded
}

// warnOfRegions reports empty regions, overlaps and the area that none covers.
func (a *Audit) warnOfRegions(d *division, m *model.Mesh) {
	if len(d.regions) == 1 {
		return
	}
	var ocean, shared, uncovered float64
	var overlaps []string
	hasWater := make([]bool, len(d.regions))
	for class, sum := range d.byClass(m, func(int) float64 { return 1 }) {
		area, regions := sum.Float64(), d.members[class][1:]
		if ocean += area; area == 0 {
			continue
		}
		for n, r := range regions {
			hasWater[r] = true
			for _, other := range regions[:min(n, 4)] {
				if pair := d.regions[other] + " and " + d.regions[r]; len(overlaps) <= 4 && !slices.Contains(overlaps, pair) {
					overlaps = append(overlaps, pair)
				}
			}
		}
		if len(regions) == 0 {
			uncovered += area
		} else if len(regions) > 1 {
			shared += area
		}
	}
	for r, name := range d.regions[1:] {
		if !hasWater[r+1] {
			a.warn("the region %s is empty: it holds no wet column of %s", name, m.Name)
		}
	}
	percent := func(area float64) float64 { return 100 * area / ocean }
	if len(overlaps) > 4 {
		overlaps[4] = "and more"
	}
	if shared > 0 {
		a.warn("regions overlap on %.3g%% of the ocean's area (%s), so they do not add up to the total", percent(shared), strings.Join(overlaps, "; "))
	}
	if uncovered > 0 {
		a.warn("the regions leave %.3g%% of the ocean's area uncovered", percent(uncovered))
	}
}

// planParts divides a series if anything calls for it, and returns what hands
// over the map of a point.
func (a *Audit) planParts(ctx context.Context, b *book, x extras, want *wants) (mapPoint func(*point) error, err error) {
	s, shown := a.settings, x.shown == b.Series
	mapped := x.eachMap != nil && (x.shown == nil || shown)
	if !mapped && (!x.parts || s.Region == nil && s.Regions == "" && s.Layers.Tops == nil && !s.Layers.Levels) {
		return nil, nil
	}
	if b.division, err = a.divide(ctx, b.Series, shown); err != nil {
		return nil, err
	}
	if want.parts = b.division; !mapped {
		return nil, nil
	}
	var layers []Layer
	if want.mapped = b.division.asked(s); shown {
		want.mapped, want.endsOnly = want.mapped[:1], true
	} else if len(want.mapped) > 1 {
		layers = want.mapped[1].layers
	}
	b.where.lon, b.where.lat, err = b.Mesh.Positions()
	return func(p *point) error {
		m := b.contentMap(p, b.points[0], layers)
		if m.Alone = len(a.run.Series) == 1; p != b.points[0] {
			p.maps = nil
		}
		return x.eachMap(m)
	}, err
}
