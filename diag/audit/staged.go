package audit

import (
	"github.com/hsbdiag/hsbdiag/diag/hsb"
	"github.com/hsbdiag/hsbdiag/domain"
	"github.com/hsbdiag/hsbdiag/internal/gpu/gpukernel"
	"github.com/hsbdiag/hsbdiag/internal/kernel"
	"github.com/hsbdiag/hsbdiag/mpp"
)

// stages takes a subdomain through the staged form a level at a time, each with
// a dry level below it and from an empty initial state.
type stages struct {
	onGPU *gpukernel.Columns // which has been given each slab already
	block *kernel.Block
	area  domain.Field[float64]
	mask  *domain.Mask
	keep  *domain.Mask
	state hsb.State[float64]
	work  hsb.Work
	flat  []float64
	sums  [sumSalt + 1]mpp.DoubleDouble
}

func newStages(w *workspace) *stages {
	if onGPU, ok := w.columns.Remote.(*gpukernel.Columns); ok {
		return &stages{onGPU: onGPU}
	}
	b := &w.block
	g := domain.Grid{Nx: b.Len(), Ny: 1, Nz: 2}
	area := domain.Field[float64]{Grid: g.Surface(), Data: b.Area()}
	return &stages{
		block: b, area: area, mask: domain.NewMask(g), keep: domain.MaskOf(area), work: hsb.NewWork(g),
		state: hsb.State[float64]{Thickness: domain.NewField(g, 0.0), Temperature: domain.NewField(g, 0.0), Salinity: domain.NewField(g, 0.0)},
	}
}

func addStaged[F domain.Float](s *stages, slab kernel.Slab[F]) {
	if s.onGPU != nil {
		for n, sum := range s.onGPU.Stage() {
			s.sums[n] = s.sums[n].Add(sum)
		}
		return
	}
	add := func(sum int, terms domain.Field[float64]) {
		hsb.Filter(terms, s.keep)
		s.flat = hsb.Flatten(s.flat[:0], terms)
		s.sums[sum] = hsb.Sum(s.sums[sum], s.flat)
	}
	for l := range slab.Levels {
		for c := range s.block.Len() {
			at := l*slab.Stride + c
			s.mask.Set(c, 0, 0, s.block.Wet(c, slab.First+l))
			s.state.Thickness.Data[c] = float64(slab.Thickness[at])
			s.state.Temperature.Data[c], s.state.Salinity.Data[c] = float64(slab.Temperature[at]), float64(slab.Salinity[at])
		}
		hsb.Terms(s.work, s.area, s.mask, s.state, hsb.Initial{})
		add(sumVolume, s.work.Volume)
		if slab.Weighted {
			for c := range s.block.Len() {
				s.state.Thickness.Data[c] = 1
			}
			hsb.Terms(s.work, s.area, s.mask, s.state, hsb.Initial{})
		}
		add(sumHeat, s.work.HeatChange)
		add(sumSalt, s.work.SaltChange)
	}
}
