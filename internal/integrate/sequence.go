package integrate

import (
	"context"

	"github.com/hsbdiag/hsbdiag/internal/field"
	"github.com/hsbdiag/hsbdiag/internal/ocean"
	"github.com/hsbdiag/hsbdiag/internal/sweep"
)

// States calls use with the totals of each state, in order. An error from use ends the work.
func (s *Summer) States(
	ctx context.Context, usual *Basin, states []*ocean.State, want Want, use func(n int, t *Totals) error,
) error {
	if len(states) > 0 && states[0].Stated != nil {
		return s.statedTotals(usual, states, use)
	}
	q := &sequence{summer: s, basin: usual, states: states, want: want, sites: s.sitesFor(usual, want)}
	judgeAndUse := func(n int, j *stateJob, t *Totals) error {
		if err := j.judgeNotes(t.Contents); err != nil {
			return err
		}
		return use(n, t)
	}
	if q.canUseCache() {
		return q.sumWithCache(ctx, judgeAndUse)
	}
	return q.read(ctx, 0, len(states), judgeAndUse)
}

// statedTotals is States for those that the model has summed itself, in float64.
func (s *Summer) statedTotals(b *Basin, states []*ocean.State, use func(n int, t *Totals) error) error {
	quantities := len(s.run.Quantities)
	for n, state := range states {
		c := Contents{Area: b.Area, Amounts: make([]Amount, quantities)}
		for q, amount := range state.Stated.Amounts {
			c.Amounts[q].Cells = amount
		}
		c.Volume = c.Of(s.run.Quantities.Named(ocean.Volume))
		storage := &Storage{
			Tracers: make([]field.Evidence, quantities), Lowest: make([]float64, quantities),
			Amounts: make([]AmountStorage, quantities), OwnQuantities: len(state.Stated.Amounts),
		}
		if err := use(n, &Totals{Contents: c, Exact: c, Storage: storage}); err != nil {
			return err
		}
	}
	return nil
}

// A sequence is some states that are summed alike, and are each compared with the one before.
type sequence struct {
	summer *Summer
	basin  *Basin // of the states that have no coast of their own
	states []*ocean.State
	want   Want
	sites  *sampleSites // nil unless samples are wanted
}

// A stateUser takes the totals of state n, with the job that holds its notes. Those have not been judged.
type stateUser func(n int, j *stateJob, t *Totals) error

// read sums the states from first up to end. The first of them is not compared with any earlier state of the sequence.
func (q *sequence) read(ctx context.Context, first, end int, use stateUser) error {
	s := q.summer
	var previous *Sample
	if first == 0 {
		previous = q.want.Beside
	}
	var earlier *ColumnValues // of the first state of the time before
	for done := first; done < end; {
		basin, err := s.basinOf(ctx, q.basin, q.states[done])
		if err != nil {
			return err
		}
		batch := q.nextBatch(basin, done, end)
		tallies, err := s.runBatch(ctx, basin, batch)
		if err != nil {
			return err
		}
		storages, err := s.measureStorage(ctx, batch, tallies, previous)
		if err != nil {
			return err
		}
		for n, j := range batch {
			totals, err := j.totals(ctx, tallies[n])
			if err != nil {
				return err
			}
			totals.Storage, totals.Sample, previous = storages[n], j.sample, j.sample
			if q.want.Covariance && !q.repeatsTime(done) {
				if earlier != nil {
					totals.Covariance = boundCovariance(q.basin, s.run.Quantities, earlier, totals.Columns)
				}
				earlier = totals.Columns
			}
			if !q.want.Columns {
				totals.Columns = nil
			}
			if err := use(done, j, totals); err != nil {
				return err
			}
			done++
		}
	}
	return nil
}

// repeatsTime reports whether state n is of the same time as the one before it.
func (q *sequence) repeatsTime(n int) bool {
	return n > 0 && q.states[n].Period.Middle() == q.states[n-1].Period.Middle()
}

// runBatch returns the global tallies of some states, and gives each the notes of all ranks.
func (s *Summer) runBatch(ctx context.Context, basin *Basin, batch []*stateJob) ([][]*tally, error) {
	jobsOf, notes := make([][]job, len(batch)), make([]*cellNotes, len(batch))
	passes := 0
	for n, j := range batch {
		jobsOf[n], notes[n] = j.jobs(), &j.notes
		passes = max(passes, len(jobsOf[n]))
	}
	// Passes over the same variables come together, since their records may share chunks.
	var jobs []job
	var stateOf []int
	for pass := range passes {
		for n, own := range jobsOf {
			if pass < len(own) {
				jobs, stateOf = append(jobs, own[pass]), append(stateOf, n)
			}
		}
	}
	byJob, err := s.runJobs(ctx, basin, workOfState(basin.mesh)*float64(len(batch))/float64(len(jobs)), jobs)
	if err != nil {
		return nil, err
	}
	tallies := make([][]*tally, len(batch))
	for at, n := range stateOf {
		for t := range byJob[at] {
			tallies[n] = append(tallies[n], &byJob[at][t])
		}
	}
	return tallies, shareNotes(s.run.Comm, notes)
}

// nextBatch returns the jobs of as many states, from first up to end, as can be summed together.
func (q *sequence) nextBatch(basin *Basin, first, end int) (batch []*stateJob) {
	size, mostSharing := 1, 1
	sharing := 0 // how many jobs at the end of the batch share chunks
	for n := first; n < end && len(batch) < size; n++ {
		state := q.states[n]
		if n > first && (q.states[first].HasOwnCoast() || state.HasOwnCoast()) {
			break
		}
		if n == first || !sweep.ShareChunks(state.Fields(), q.states[n-1].Fields()) {
			sharing = 0
		}
		sharing++
		if sharing > mostSharing {
			break
		}
		j := q.newJob(basin, n)
		batch = append(batch, j)
		size, mostSharing = q.summer.batchSize(j.bytes())
	}
	return batch
}

// newJob returns the job of state n, which wants only what applies to that state.
func (q *sequence) newJob(basin *Basin, n int) *stateJob {
	state, want := q.states[n], q.want
	atAnEnd := state.Period == q.states[0].Period || state.Period == q.states[len(q.states)-1].Period
	want.CheckMask = want.CheckMask && atAnEnd
	if want.MapEndsOnly && !atAnEnd {
		want.Mapped = nil
	}
	want.Columns = want.Columns || want.Covariance
	j := q.summer.newStateJob(basin, state, want)
	j.sites = q.sites
	return j
}

// mainField returns the first field that is read for a state. It is absent if there is none.
func mainField(state *ocean.State) field.Field {
	for _, f := range state.Fields() {
		if f.Present() {
			return f
		}
	}
	return field.Field{}
}
