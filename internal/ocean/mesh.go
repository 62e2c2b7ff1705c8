package ocean

import (
	"context"
	"slices"

	"github.com/hsbdiag/hsbdiag/domain"
	"github.com/hsbdiag/hsbdiag/internal/field"
	"github.com/hsbdiag/hsbdiag/internal/kernel"
	"github.com/hsbdiag/hsbdiag/internal/sweep"
)

// A Mesh is a grid as a budget needs it. Its 2-D arrays and its mask are in memory.
// Its thicknesses stay in the files.
type Mesh struct {
	domain.Grid
	Name    string
	Choices Choices

	Topology domain.Topology
	Area     domain.Field[float64] // [m2]
	Interior *domain.Mask          // 2-D: the columns that are no copy of another
	Mask     *domain.Mask          // the wet cells of those columns
	Surface  *domain.Mask          // 2-D: the columns of Mask that have water

	// AreaFactors are the stored fields whose product is Area. An area that was derived has none.
	AreaFactors []field.Field
	// AreaIsDerived says that no file stores the area. With OnlyVolumes it is a rough one, and
	// only the stored volumes of the cells give the right contents.
	AreaIsDerived, OnlyVolumes bool

	// Rest is the thickness of the ocean at rest, and RestName says what it is made of.
	// If the mesh has none, RestErr says why.
	Rest     Thickness
	RestName string
	RestErr  error
	// RestDepth is the sum of Rest in each column. It is set once a thickness stretches [m].
	RestDepth domain.Field[float64]
	// Levels are the depths of whole cells, if the files state them and Rest does not show them.
	Levels []Level

	// The positions of the columns are on a Regular grid, or else in Lon and Lat, or else not known.
	Regular  *field.Coordinates
	Lon, Lat field.Field

	// Native says that this is the model's own mesh file, and was not put together from its output.
	Native bool
	// CellsStretch says that all cells of a column stretch alike with the sea level.
	CellsStretch bool
	// CellsMayVanish says that a wet cell may have no thickness at some times.
	CellsMayVanish bool
	// CellsMayEmpty says that such a cell may also hold fill values. Each state then has a mask of its own.
	CellsMayEmpty bool

	// StartsAtSurface says that the first level is known to be the top of the ocean.
	StartsAtSurface bool
	// IsSalty says that some state has been seen to hold sea water, and not the fresh water of a lake.
	IsSalty bool
	// StoresHalos says that the run's files are known to repeat columns at their edges.
	StoresHalos bool
	// WetPivots is the number of pivots of a T fold that hold water, and that the model weighs wrongly.
	WetPivots int

	positions *Positions // nil until they are needed
}

// DeepestSea is more than the depth of any ocean on Earth [m].
const DeepestSea = 12000

// A Level is the depths between which a whole cell lies [m].
type Level struct{ Top, Bottom float64 }

// LevelsOf returns the levels that have some thicknesses [m], from the surface down.
func LevelsOf(thicknesses []float64) (levels []Level) {
	var top float64
	for _, thickness := range thicknesses {
		levels = append(levels, Level{Top: top, Bottom: top + thickness})
		top += thickness
	}
	return levels
}

// The names of the region and of the layer that are the whole ocean.
const (
	Global    = "global"
	AllDepths = "all"
)

// Interior is the name of the region that open boundaries leave.
const Interior = "interior"

// A Region is a named set of columns.
type Region struct {
	Name    string
	Columns *domain.Mask // 2-D; it may hold land and copies
}

// DeepestRow returns a row that holds one of the deepest wet cells, and the level of that cell.
func (m *Mesh) DeepestRow() (j, k int) {
	k = m.Mask.Depth(m.Box()) - 1
	column := slices.IndexFunc(m.Mask.Packed(k), func(levels uint8) bool { return levels&domain.LevelBit(k) != 0 })
	return column / m.Nx, k
}

// MeasureRestDepth sets RestDepth, unless it is set. It adds plainly and from the top
// down, as a model does, so that a stretched thickness has the model's own bits.
func (m *Mesh) MeasureRestDepth(ctx context.Context, sweeper *sweep.Sweeper) error {
	if m.RestErr != nil || m.RestDepth.Data != nil {
		return m.RestErr
	}
	m.RestDepth = domain.NewField(m.Grid.Surface(), 0.0)
	pass := m.EachThickness(&m.Rest, func(box domain.Box) func(kernel.Slab[float64]) error {
		return func(slab kernel.Slab[float64]) error { return m.addToRestDepth(box, slab) }
	})
	return sweeper.FillPlane(ctx, m.RestDepth, pass)
}

func (m *Mesh) addToRestDepth(box domain.Box, slab kernel.Slab[float64]) error {
	row := slab.Thickness
	for k := slab.First; k < slab.First+slab.Levels; k++ {
		for j := box.J0; j < box.J1; j++ {
			first := m.Index(box.I0, j, 0)
			for i, levels := range m.Mask.Packed(k)[first:][:box.Nx()] {
				if levels&domain.LevelBit(k) == 0 {
					continue
				}
				if row[i] < 0 || field.IsFill(row[i]) {
					return m.Rest.Check(box.I0+i, j, k, row[i])
				}
				m.RestDepth.Data[first+i] += row[i]
			}
			row = row[box.Nx():]
		}
	}
	return nil
}
