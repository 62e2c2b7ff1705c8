package audit

import (
	"context"
	"fmt"
	"sync"

	"github.com/hsbdiag/hsbdiag/domain"
	"github.com/hsbdiag/hsbdiag/internal/model"
	"github.com/hsbdiag/hsbdiag/mpp"
)

// A rank is all that one subdomain sees of an ocean. Its arrays are its own,
// and start at the corner of its box.
type rank struct {
	box           domain.Box
	mask, surface *domain.Mask
	area          domain.Field[float64]
}

func (r *rank) local(b domain.Box) domain.Box {
	return domain.Box{I0: b.I0 - r.box.I0, I1: b.I1 - r.box.I0, J0: b.J0 - r.box.J0, J1: b.J1 - r.box.J0}
}

// An ocean is a mask and an area, shared out among ranks.
type basin struct {
	mesh    *model.Mesh
	mask    *domain.Mask
	ranks   []rank
	columns int // that have water
	area    mpp.DoubleDouble
}

// nemoHalo is the halo width that sizes the subdomains on a fold, as in NEMO 5.
const nemoHalo = 2

func (a *Audit) newOcean(m *model.Mesh, mask, surface *domain.Mask, area domain.Field[float64]) (*basin, error) {
	o := &basin{mesh: m, mask: mask, columns: surface.Count(), ranks: []rank{{m.Box(), mask, surface, area}}}
	var total mpp.Exact
	for c, wet := range surface.Packed(0) {
		if wet != 0 {
			total.Add(area.Data[c])
		}
	}
	o.area = total.DoubleDouble()

	ni, nj, _ := a.settings.Layout()
	if ni*max(nj, 1) == 1 || o.columns == 0 {
		return o, nil
	}
	layout := domain.Layout{Ni: ni, Nj: nj, Halo: nemoHalo}
	if m.Topology.Rim {
		layout.Halo = 1
	}
	if nj == 0 {
		layout = domain.ChooseLayout(m.Grid, m.Topology, layout.Halo, ni)
	}
	subdomains, err := domain.Decompose(m.Grid, m.Topology, layout, surface)
	if err != nil {
		return nil, fmt.Errorf("--ranks %s: %w; ask for fewer", a.settings.Ranks, err)
	}
	o.ranks = nil
	for _, s := range subdomains {
		o.ranks = append(o.ranks, rank{s.Inner, mask.Sub(s.Inner), surface.Sub(s.Inner), area.Sub(s.Inner)})
	}
	return o, nil
}

// oceanOf returns the ocean of a state, which is the mesh's unless the state
// has a mask or an area of its own.
func (a *Audit) oceanOf(ctx context.Context, base *basin, s *model.State) (*basin, error) {
	if !s.Mask.Present() && !s.Area.Present() {
		return base, nil
	}
	sweeper := <-a.sweepers
	defer func() { a.sweepers <- sweeper }()
	mask, surface, area, err := base.mesh.OceanOf(ctx, sweeper, s)
	if err != nil {
		return nil, err
	}
	return a.newOcean(base.mesh, mask, surface, area)
}

// A tally is what one rank has summed for one job. After the global sum, it
// holds the totals of all ranks.
type tally struct {
	mu       sync.Mutex
	exact    []mpp.Exact
	pairs    []mpp.DoubleDouble
	integers []int64
}

// A job is a pass that adds to a tally.
type job struct {
	exact, pairs, integers int // the size of its tally
	pass                   func(*rank, *tally) model.Pass
}

// sum runs jobs on every rank, and returns their global tallies. Each kind of
// number meets in one reduction. The jobs are each worth some work.
func (a *Audit) sum(ctx context.Context, o *basin, work float64, jobs []job) (global []tally, err error) {
	var sizes job
	for _, j := range jobs {
		sizes.exact, sizes.pairs, sizes.integers = sizes.exact+j.exact, sizes.pairs+j.pairs, sizes.integers+j.integers
	}
	err = a.onRanks(o, func(comm mpp.Comm, r *rank) error {
		exact, pairs, integers := make([]mpp.Exact, sizes.exact), make([]mpp.DoubleDouble, sizes.pairs), make([]int64, sizes.integers)
		tallies, passes := make([]tally, len(jobs)), make([]model.Pass, len(jobs))
		var at job
		for n, j := range jobs {
			t := &tallies[n]
			t.exact, t.pairs, t.integers = exact[at.exact:][:j.exact], pairs[at.pairs:][:j.pairs], integers[at.integers:][:j.integers]
			at.exact, at.pairs, at.integers = at.exact+j.exact, at.pairs+j.pairs, at.integers+j.integers
			passes[n] = j.pass(r, t)
		}

		sweeper := <-a.sweepers
		sweeper.Progress = func(passes float64) { a.meter.add(passes * work / float64(len(o.ranks))) }
		err := a.backend.explain(sweeper.Run(ctx, r.box, passes...))
		sweeper.Progress = nil
		a.sweepers <- sweeper

		if err == nil {
			err = mpp.GlobalSum(comm, exact)
		}
		if err == nil && len(pairs) > 0 {
			err = comm.SumDoubleDoubles(pairs)
		}
		if err == nil && len(integers) > 0 {
			err = comm.SumIntegers(integers)
		}
		if r == &o.ranks[0] {
			global = tallies
		}
		return err
	})
	return global, err
}

// onRanks calls body on each simulated rank or else on this real one, which sees
// the whole ocean and is dealt its work by the sweeper.
func (a *Audit) onRanks(o *basin, body func(mpp.Comm, *rank) error) error {
	if a.comm.Size() > 1 {
		return body(a.comm, &o.ranks[0])
	}
	return mpp.Run(len(o.ranks), func(comm mpp.Comm) error { return body(comm, &o.ranks[comm.Rank()]) })
}

// batchSize returns how many jobs to take at once, given the bytes that each holds
// on to: on every real rank, and on those that work on it. Of jobs that share
// chunks one rank may work on all, so fewer of them can go together.
func (a *Audit) batchSize(everywhere, atWork int) (size, together int) {
	const mostEach, bytesEach, bytesInAll = 64, 32 << 20, 512 << 20
	ranks := a.comm.Size()
	each := max(1, min(mostEach, bytesEach/(ranks*everywhere+atWork)))
	if size = max(1, min(ranks*each, bytesInAll/everywhere)); atWork == 0 {
		return size, size
	}
	return size, each
}
