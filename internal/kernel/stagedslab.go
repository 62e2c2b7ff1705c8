package kernel

import (
	"github.com/hsbdiag/hsbdiag/domain"
	"github.com/hsbdiag/hsbdiag/mpp"
)

// StagedSums takes the slabs of a block through the staged form. The initial state is an empty ocean, so the sums are
// contents and not changes.
type StagedSums struct {
	// Totals holds the volume [m3], heat [degC m3] and salt [psu m3] of the slabs so far. A [Sum] indexes it.
	Totals [NumSums]mpp.DoubleDouble

	device DeviceSums // If this is set, it does the work, and the fields below are not used.

	// The processor takes one level at a time, as a row of columns. The stages leave out the last level of an array,
	// so these arrays have a second, dry level.
	block *Block
	area  domain.Field[float64]
	mask  *domain.Mask
	keep  *domain.Mask // the columns that have an area
	cells Cells[float64]
	work  Work
	flat  []float64
}

// NewStagedSums returns sums of zero for the block that c was started on. They use the same device as c.
func NewStagedSums(c *Columns) *StagedSums {
	if c.device != nil {
		return &StagedSums{device: c.device}
	}
	g := domain.Grid{Nx: c.block.Len(), Ny: 1, Nz: 2}
	area := domain.Field[float64]{Grid: g.Surface(), Data: c.block.Area()}
	return &StagedSums{
		block: c.block,
		area:  area,
		mask:  domain.NewMask(g),
		keep:  domain.MaskOf(area),
		cells: Cells[float64]{Thickness: zeros(g), Temperature: zeros(g), Salinity: zeros(g)},
		work:  NewWork(g),
	}
}

// AddStaged adds a slab to the staged sums. It must be the slab that was last given to [Add], with the Columns from
// which s was made. A GPU then has the slab already, and it is not sent twice.
func AddStaged[F domain.Float](s *StagedSums, slab Slab[F]) {
	if s.device != nil {
		for sum, total := range s.device.StageLastSlab() {
			s.Totals[sum] = s.Totals[sum].Add(total)
		}
		return
	}
	for l := range slab.Levels {
		for c := range s.block.Len() {
			at := l*slab.Stride + c
			s.mask.Set(c, 0, 0, s.block.Wet(c, slab.First+l))
			s.cells.Thickness.Data[c] = float64(slab.Thickness[at])
			s.cells.Temperature.Data[c] = float64(slab.Temperature[at])
			s.cells.Salinity.Data[c] = float64(slab.Salinity[at])
		}
		s.addLevel(slab.Weighted)
	}
}

// addLevel adds the level that is in s.cells.
func (s *StagedSums) addLevel(weighted bool) {
	FillTerms(s.work, s.area, s.mask, s.cells, Initial{})
	s.addTerms(Volume, s.work.Volume)
	if weighted {
		// The tracers hold the thickness already, so they must not be multiplied by it again.
		for c := range s.block.Len() {
			s.cells.Thickness.Data[c] = 1
		}
		FillTerms(s.work, s.area, s.mask, s.cells, Initial{})
	}
	s.addTerms(Heat, s.work.HeatChange)
	s.addTerms(Salt, s.work.SaltChange)
}

// addTerms runs the last three stages on a work array.
func (s *StagedSums) addTerms(sum Sum, terms domain.Field[float64]) {
	Filter(terms, s.keep)
	s.flat = Flatten(s.flat[:0], terms)
	s.Totals[sum] = SumInOrder(s.Totals[sum], s.flat)
}
