package integrate

import "github.com/hsbdiag/hsbdiag/internal/cache"

// A savedState is all that reading a state has given, before any of it is judged. It holds only numbers, so it can
// go to a file or to another process.
type savedState struct {
	Contents, Exact Contents
	Parts           []Contents
	Covariance      []float64
	Holdings        []HoldingTotal

	HasStorage bool
	Storage    Storage
	HasSample  bool
	Sample     savedSample

	Notes []note
	// CheckedMask says that the notes include those of [Want.CheckMask].
	CheckedMask bool
}

// A savedSample is the values of a [Sample]. The sites follow from the basin.
type savedSample struct {
	Thickness, Stored, SSH []float64
	Tracers, Carried       [][]float64
}

// saved returns the saved form of the job's totals. That shares their slices.
func (j *stateJob) saved(t *Totals) savedState {
	saved := savedState{
		Contents: t.Contents, Exact: t.Exact, Parts: t.Parts, Covariance: t.Covariance, Holdings: t.Holdings,
		Notes: j.notes.list(), CheckedMask: j.want.CheckMask,
	}
	if t.Storage != nil {
		saved.HasStorage, saved.Storage = true, *t.Storage
	}
	if s := t.Sample; s != nil && j.needsSample() {
		saved.HasSample, saved.Sample = true, savedSample{s.thickness, s.stored, s.ssh, s.tracers, s.carried}
	}
	return saved
}

// needsSample reports whether the caller must get the state's sample, even from the cache.
func (j *stateJob) needsSample() bool {
	return j.sites != nil && (j.want.NeedsSample == nil || j.want.NeedsSample(j.state))
}

// canUse reports whether a saved state, which may be nil, has all that the job wants of one.
func (j *stateJob) canUse(saved *savedState) bool {
	return saved != nil && (saved.CheckedMask || !j.want.CheckMask) && (saved.HasSample || !j.needsSample())
}

// restore returns the totals of a saved state, and gives the job its notes.
func (j *stateJob) restore(saved *savedState) *Totals {
	t := &Totals{Contents: saved.Contents, Exact: saved.Exact, Parts: saved.Parts, Covariance: saved.Covariance}
	t.Holdings = saved.Holdings
	if saved.HasStorage {
		t.Storage = new(saved.Storage)
	}
	if s := saved.Sample; j.needsSample() {
		t.Sample = &Sample{
			sites: j.sites, mesh: j.basin.mesh, storage: t.Storage, weighted: j.state.Weighted,
			thickness: s.Thickness, stored: s.Stored, ssh: s.SSH, tracers: s.Tracers, carried: s.Carried,
		}
	}
	for _, n := range saved.Notes {
		// A saved note on the mask counts only for a state whose mask is checked in this read.
		if j.want.CheckMask || !n.Kind.isOfMask() {
			j.notes.add(&n)
		}
	}
	return t
}

// setOrigin says what the sample, if there is one, was taken from.
func (t *Totals) setOrigin(origin cache.Key) {
	if t.Sample != nil {
		t.Sample.origin = origin
	}
}
