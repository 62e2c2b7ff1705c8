package integrate_test

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/hsbdiag/hsbdiag/domain"
	"github.com/hsbdiag/hsbdiag/internal/field"
	"github.com/hsbdiag/hsbdiag/internal/integrate"
	"github.com/hsbdiag/hsbdiag/internal/ocean"
	"github.com/hsbdiag/hsbdiag/internal/store"
	"github.com/hsbdiag/hsbdiag/mpp"
	"github.com/hsbdiag/hsbdiag/namelist"
)

// inLayers has a layer that is thinner than a cell, and one that is below the sea floor.
var inLayers = namelist.Settings{Layers: namelist.Layers{Tops: []float64{0, 22, 25.5, 100, 5000}}}

// addRegions adds two regions that share out the sea, and one that overlaps both.
func (s *sea) addRegions() {
	add := func(name string, inside func(i, j, k int) bool) {
		s.regions = append(s.regions, ocean.Region{Name: name, Columns: domain.MaskWhere(s.Grid.Surface(), inside)})
	}
	add("west", func(i, _, _ int) bool { return i < s.Nx/2 })
	add("east", func(i, _, _ int) bool { return i >= s.Nx/2 })
	add("stripes", func(i, j, _ int) bool { return (i+j)%3 == 0 })
}

// columnsOf returns the wet columns of a region. Region 0 is the whole sea.
func (s *sea) columnsOf(region int) *domain.Mask {
	if region == 0 {
		return s.Surface
	}
	return s.Surface.Within(s.regions[region-1].Columns)
}

func (s *sea) seriesOf(states ...*ocean.State) *ocean.Series {
	return &ocean.Series{Name: "series", Mesh: s.Mesh, Quantities: s.quantities, States: states}
}

// sumDivided sums and maps the regions and layers of some states, and a profile.
func (s *sea) sumDivided(l layout, want integrate.Want, states ...*ocean.State) ([]summed, *integrate.Division) {
	s.t.Helper()
	divisions := make(chan *integrate.Division, max(l.ranks, 1))
	all := work(s, l, func(summer *integrate.Summer, basin *integrate.Basin) ([]summed, error) {
		division, err := summer.Divide(s.t.Context(), s.seriesOf(states...), true)
		if err != nil {
			return nil, err
		}
		divisions <- division
		own := want
		own.Parts, own.Mapped = division, division.Asked
		return sumStates(s.t, summer, basin, own, states...)
	}).must(s.t)
	return all, <-divisions
}

// topOf returns the depth of the top of a cell at rest [m].
func (s *sea) topOf(i, j, k int) (depth float64) {
	for above := range k {
		depth += s.at(s.Rest.Cells, i, j, above)
	}
	return depth
}

// shareIn returns how much of each cell lies in a layer.
func (s *sea) shareIn(l *integrate.Layering, layer int) cellFunc {
	return func(i, j, k int) float64 {
		if l.ByLevel {
			return 1 - min(1, math.Abs(float64(k-layer)))
		}
		top, bottom := s.topOf(i, j, k), s.topOf(i, j, k+1)
		end := bottom
		if layer+1 < len(l.Layers) {
			end = min(end, l.Layers[layer+1].Depth)
		}
		return max(0, end-max(top, l.Layers[layer].Depth)) / (bottom - top)
	}
}

// shareError allows for the rounding of the depths that give a share.
const shareError = 1e-13

func TestEachRegionHoldsItsOwnColumns(t *testing.T) {
	s := newSea(t, smallGrid)
	s.addRegions()
	for _, linear := range []bool{false, true} {
		state := s.newState(store.Float32, s.tracers)
		all, d := s.sumDivided(layout{}, integrate.Want{Linear: linear}, state)
		if !slices.Equal(d.Regions, []string{"global", "west", "east", "stripes"}) || len(d.Asked) != 1 {
			t.Fatalf("got the regions %v, and %d layerings", d.Regions, len(d.Asked))
		}
		seaLevels := d.SumByRegion(s.values[state.SSH.Var].Data)
		for region := range d.Regions {
			columns := s.columnsOf(region)
			s.checkContents(t, all[0].Parts[region], state, columns, linear, doubleDoubleError)
			s.surfaceAmountIn(state, s.volume, columns).check(t, "SumByRegion", seaLevels[region], float64Error)
		}
	}
}

func TestLayersShareOutTheCellsAndAddUp(t *testing.T) {
	s := newSea(t, smallGrid)
	s.addRegions()
	for _, settings := range []namelist.Settings{inLayers, {Layers: namelist.Layers{Levels: true}}} {
		for _, weighted := range []bool{false, true} {
			state := s.newState(store.Float32, s.tracers[:3])
			state.Weighted = weighted
			all, d := s.sumDivided(layout{settings: settings}, integrate.Want{}, state)
			for _, q := range s.quantities[:4] {
				for region := range d.Regions {
					s.checkLayers(all[0], state, q, d.Asked[1], region)
				}
				s.checkLayers(all[0], state, q, d.Profile, 0)
			}
		}
	}
}

func (s *sea) checkLayers(got summed, state *ocean.State, q *ocean.Quantity, l *integrate.Layering, region int) {
	s.t.Helper()
	cells := cellsOf(s.Mask.Within(s.columnsOf(region)))
	var total mpp.DoubleDouble
	for n, layer := range l.Layers {
		amount := got.Parts[l.Part(n, region)].Of(q)
		what := fmt.Sprintf("%s in %s of region %d", q.Name, layer.Name, region)
		s.amountIn(state, q, cells, s.shareIn(l, n)).check(s.t, what, amount.Cells, shareError)
		new(bigSum).check(s.t, what+" above z = 0", amount.Surface, 0)
		total = total.Add(amount.Cells)
	}
	s.amountIn(state, q, cells, whole).check(s.t, q.Name+" in all layers", total, float64Error)
}

func TestMapsHoldEachLayerOfEachColumn(t *testing.T) {
	s := newSea(t, smallGrid)
	state := s.newState(store.Float64, s.tracers[:3])
	all, d := s.sumDivided(layout{settings: inLayers}, integrate.Want{Linear: true}, state)
	shares := []cellFunc{whole}
	for layer := range d.Asked[1].Layers {
		shares = append(shares, s.shareIn(d.Asked[1], layer))
	}
	for c, area := range s.Area.Data {
		cells := slices.DeleteFunc(cellsOf(s.Mask), func(cell [3]int) bool { return s.Index(cell[0], cell[1], 0) != c })
		for _, q := range s.tracers[:3] {
			for plane, share := range shares {
				got, want := all[0].Maps[q.Index][plane][c], s.amountIn(state, q, cells, share)
				if want.magnitude > 0 {
					want.check(t, "a map of "+q.Name, mpp.DoubleDouble{Hi: got}.Mul(area), 1e3*shareError)
				} else if !math.IsNaN(got) {
					t.Errorf("column %d has no water in plane %d, but its map holds %v", c, plane, got)
				}
			}
		}
	}
}

func TestOnlyTheEndsAreMappedIfThatIsAsked(t *testing.T) {
	s := newSea(t, smallGrid)
	first := s.newState(store.Float32, s.tracers[:1])
	middle, last := *first, *first
	middle.Period, last.Period = seconds(1, 1), seconds(2, 2)
	all, _ := s.sumDivided(layout{}, integrate.Want{MapEndsOnly: true}, first, &middle, &last)
	if all[0].Maps == nil || all[1].Maps != nil || all[2].Maps == nil {
		t.Error("the wrong states are mapped")
	}
}

func (s *sea) tryLayers(l layout, state *ocean.State) outcome[[]integrate.Layer] {
	return work(s, l, func(summer *integrate.Summer, _ *integrate.Basin) (layers []integrate.Layer, err error) {
		d, err := summer.Divide(s.t.Context(), s.seriesOf(state), true)
		if err != nil {
			return nil, err
		}
		for _, layering := range d.Layerings {
			layers = append(layers, layering.Layers...)
		}
		return layers, nil
	})
}

func TestALevelLiesAtTheMeanDepthOfItsWetCells(t *testing.T) {
	s := newSea(t, smallGrid)
	l := layout{ranks: 2, settings: namelist.Settings{Layers: namelist.Layers{Tops: []float64{0, 25.5}}}}
	layers := s.tryLayers(l, s.newState(store.Float32, s.tracers[:1])).must(t)
	if got := text(layers[:3]); got != "[{all 0} {0-25.5 0} {25.5-bottom 25.5}]\n" || len(layers) != 3+s.Nz {
		t.Fatalf("the layers are %v", layers)
	}
	moments, areas := make([]float64, s.Nz), make([]float64, s.Nz)
	for _, c := range cellsOf(s.Mask) {
		i, j, k := c[0], c[1], c[2]
		moments[k] += s.Area.At(i, j, 0) * (s.topOf(i, j, k) + s.topOf(i, j, k+1)) / 2
		areas[k] += s.Area.At(i, j, 0)
	}
	for k, got := range layers[3:] {
		if want := moments[k] / areas[k]; got.Name != fmt.Sprint("level-", k+1) || !(math.Abs(got.Depth-want) < 1e-10) {
			t.Errorf("level %d is %v, want a depth of %v", k, got, want)
		}
	}
}

func TestWaterUnderBlankedIceNeedsStatedLevels(t *testing.T) {
	s := newSea(t, smallGrid)
	s.RestErr = errors.New("the mesh has no thickness")
	state := s.newState(store.Float64, s.tracers[:1])
	state.Thickness.Cells = s.randomField(store.Float64, s.Mask, 10, 10)
	for _, l := range []layout{{}, {ranks: 3}} {
		s.tryLayers(l, state).wantError(t, "so its depth is not known")
	}

	// A profile can do with the depth axis, whichever rank meets the ice.
	axis := []float64{1, 2, 3, 4, 5, 6, 7, 8, 9, 10}
	state.FirstTracer().Var.Coordinates.Depth = &field.Scale{Centres: axis}
	if got := s.tryLayers(layout{ranks: 3}, state).must(t)[3]; got.Depth != axis[2] {
		t.Errorf("with a depth axis, the third level is %v", got)
	}
	s.tryLayers(layout{ranks: 3, settings: inLayers}, state).wantError(t, "so its depth is not known")

	for k := range s.Nz { // The files leave out every other level.
		s.Levels = append(s.Levels, ocean.Level{Top: float64(20 * k), Bottom: float64(20*k + 10)})
	}
	stated := s.tryLayers(layout{}, state)
	for k, got := range stated.must(t)[1:] {
		if !(math.Abs(got.Depth-float64(20*k+5)) < 1e-10) {
			t.Errorf("with stated levels, level %d is %v", k, got)
		}
	}
	if !strings.Contains(stated.warnings, "depths are those of the first record") {
		t.Errorf("the warnings are %q", stated.warnings)
	}
}

func TestRegionsThatDoNotShareOutTheSeaGetAWarning(t *testing.T) {
	s := newSea(t, smallGrid)
	s.addRegions()
	state, all := s.newState(store.Float32, s.tracers[:1]), s.regions
	percent := func(region int) float64 {
		var inside, total float64
		for _, c := range cellsOf(s.Surface) {
			total += s.Area.At(c[0], c[1], 0)
			if all[region].Columns.Wet(c[0], c[1], 0) {
				inside += s.Area.At(c[0], c[1], 0)
			}
		}
		return 100 * inside / total
	}
	empty := ocean.Region{Name: "none", Columns: domain.NewMask(s.Grid.Surface())}
	overlap := fmt.Sprintf("regions overlap on %.3g%% of the ocean's area (west and stripes; east and stripes), "+
		"so they do not add up to the total", percent(2))
	for want, regions := range map[string][]ocean.Region{
		"":      all[:2],
		overlap: all,
		fmt.Sprintf("the regions leave %.3g%% of the ocean's area uncovered", percent(1)): all[:1],
		"the region none is empty: it holds no wet column of mesh.nc":                     {all[0], empty, all[1]},
	} {
		s.regions = regions
		if got := s.tryLayers(layout{}, state).warnings; got != want {
			t.Errorf("got the warnings %q, want %q", got, want)
		}
	}
}
