package integrate

import (
	"cmp"
	"context"
	"sync"

	"github.com/hsbdiag/hsbdiag/internal/sweep"
	"github.com/hsbdiag/hsbdiag/mpp"
)

// A tally is some sums that the bands of one subdomain add to. After the global sum,
// it holds the totals of all subdomains and ranks.
type tally struct {
	mu       sync.Mutex
	exact    []mpp.Exact
	staged   []mpp.DoubleDouble
	integers []int64
}

// merge adds some exact sums to those of the tally, from one place on.
func (t *tally) merge(first int, sums []mpp.Exact) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for n := range sums {
		t.exact[first+n].Merge(&sums[n])
	}
}

// A tallySize is how many sums of each kind a tally has.
type tallySize struct{ exact, staged, integers int }

func (size tallySize) bytes() int { return 8 * (size.exact*mpp.ExactWords + size.integers) }

// A job is a pass that adds to one or more tallies.
type job struct {
	sizes []tallySize
	pass  func(sub *subdomain, tallies []tally) sweep.Pass
}

// newTallies returns the tallies of each job, and one more that holds all their sums. So each
// kind of sum can go through one reduction.
func newTallies(jobs []job) (byJob [][]tally, all *tally) {
	var total tallySize
	for _, j := range jobs {
		for _, size := range j.sizes {
			total.exact += size.exact
			total.staged += size.staged
			total.integers += size.integers
		}
	}
	all = &tally{
		exact:    make([]mpp.Exact, total.exact),
		staged:   make([]mpp.DoubleDouble, total.staged),
		integers: make([]int64, total.integers),
	}
	exact, staged, integers := all.exact, all.staged, all.integers
	for _, j := range jobs {
		tallies := make([]tally, len(j.sizes))
		for n, size := range j.sizes {
			tallies[n].exact, exact = exact[:size.exact], exact[size.exact:]
			tallies[n].staged, staged = staged[:size.staged], staged[size.staged:]
			tallies[n].integers, integers = integers[:size.integers], integers[size.integers:]
		}
		byJob = append(byJob, tallies)
	}
	return byJob, all
}

// sumOverRanks replaces each sum of the tally by its total over all ranks.
func (t *tally) sumOverRanks(comm mpp.Comm) error {
	if err := mpp.GlobalSum(comm, t.exact); err != nil {
		return err
	}
	if len(t.staged) > 0 {
		if err := comm.SumDoubleDoubles(t.staged); err != nil {
			return err
		}
	}
	if len(t.integers) > 0 {
		return comm.SumIntegers(t.integers)
	}
	return nil
}

// runJobs runs some jobs over a basin, and returns the global tallies of each. Each job is worth some work.
func (s *Summer) runJobs(ctx context.Context, b *Basin, workEach float64, jobs []job) (global [][]tally, err error) {
	runOn := func(comm mpp.Comm, sub *subdomain) error {
		tallies, all := newTallies(jobs)
		if sub == &b.subdomains[0] {
			global = tallies
		}
		passes := make([]sweep.Pass, len(jobs))
		for n, j := range jobs {
			passes[n] = j.pass(sub, tallies[n])
		}
		err := s.withSweeper(func(sweeper *sweep.Sweeper) error {
			sweeper.Progress = func(passes float64) { s.meter.add(passes * workEach / float64(len(b.subdomains))) }
			defer func() { sweeper.Progress = nil }()
			return sweeper.Run(ctx, sub.box, passes...)
		})
		// A failure of the device comes first, because it makes all the sums wrong.
		if err := cmp.Or(s.device.Err(), err); err != nil {
			return err
		}
		return all.sumOverRanks(comm)
	}
	if s.run.Comm.Size() > 1 { // A real rank sees the whole basin, and the sweeper gives it its share.
		err = runOn(s.run.Comm, &b.subdomains[0])
	} else {
		err = mpp.Run(len(b.subdomains), func(comm mpp.Comm) error { return runOn(comm, &b.subdomains[comm.Rank()]) })
	}
	return global, err
}

// batchSize returns how many jobs to run at once. Each job holds some bytes on every MPI rank,
// and some more on the ranks that work on it. One rank may work on all the jobs that share
// chunks, so fewer of those may go together.
func (s *Summer) batchSize(bytesEverywhere, bytesAtWork int) (size, sharingChunks int) {
	const mostJobsPerRank, bytesPerRank, bytesInAll = 64, 32 << 20, 512 << 20
	ranks := s.run.Comm.Size()
	perRank := max(1, min(mostJobsPerRank, bytesPerRank/(ranks*bytesEverywhere+bytesAtWork)))
	size = max(1, min(ranks*perRank, bytesInAll/bytesEverywhere))
	if bytesAtWork == 0 {
		return size, size
	}
	return size, perRank
}
