package model

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"github.com/hsbdiag/hsbdiag/internal/sys/team"
	"github.com/hsbdiag/hsbdiag/mpp"
)

// fact sums up a header for other ranks to compare.
func (h *header) fact() team.Fact {
	hash := sha256.New()
	_, _ = fmt.Fprint(hash, h.stamp, h.numbers) // a hash takes all that is written
	for _, name := range slices.Sorted(maps.Keys(h.vars)) {
		v := h.vars[name]
		a := v.tiles[0].array
		_, _ = fmt.Fprint(hash, name, v.labels, a.Type, a.Shape, a.Granule())
		if v.clock != nil {
			_, _ = fmt.Fprint(hash, v.clock.periods)
		}
	}
	return team.Fact{Name: h.path, Value: fmt.Sprintf("%x", hash.Sum(nil)[:16])}
}

// checkSameRun makes sure that all ranks have found the same run, since each
// trusts the others' sums to be of the records that it knows.
func (o *opener) checkSameRun() error {
	if o.comm.Size() == 1 {
		return nil
	}
	s := o.settings
	s.Threads, s.Backend = 0, "" // which change no result
	settings, err := json.Marshal(s)
	if err != nil {
		return err
	}
	return checkSame(o.comm, append(o.facts, team.Fact{Name: "the settings", Value: string(settings)}, team.Fact{Name: "the namelists", Value: fmt.Sprint(o.setup)})...)
}

func checkSame(comm mpp.Comm, facts ...team.Fact) error {
	name, err := team.Differs(comm, facts)
	if name != "" {
		err = fmt.Errorf("ranks 0 and %d do not see %s alike; give every node the same files, with the same times, and let the model finish writing them", comm.Rank(), name)
	}
	return agree(comm, err)
}
