package assemble

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"github.com/hsbdiag/hsbdiag/internal/sys/team"
	"github.com/hsbdiag/hsbdiag/mpp"
)

// fact sums up a header, for other ranks to compare with theirs.
func (h *Header) fact() team.Fact {
	hash := sha256.New()
	_, _ = fmt.Fprint(hash, h.stamp, h.Lists) // Writing to a hash cannot fail.
	for _, name := range slices.Sorted(maps.Keys(h.Vars)) {
		v := h.Vars[name]
		array := v.Tiles[0].Array
		_, _ = fmt.Fprint(hash, name, v.Labels, array.Type, array.Shape, array.Granule())
		if v.Time != nil {
			_, _ = fmt.Fprint(hash, v.Time.Periods)
		}
	}
	return team.Fact{Name: h.Path, Value: fmt.Sprintf("%x", hash.Sum(nil)[:16])}
}

// checkRanksSeeOneRun makes sure that all ranks have found the same run, since each
// trusts the others' sums to be of the records that it knows.
func checkRanksSeeOneRun(in *Input, facts []team.Fact) error {
	if in.Run.Comm.Size() == 1 {
		return nil
	}
	settings := in.Settings
	settings.Threads, settings.Backend = 0, "" // These change no result.
	text, err := json.Marshal(settings)
	if err != nil {
		return err
	}
	facts = append(facts,
		team.Fact{Name: "the settings", Value: string(text)},
		team.Fact{Name: "the " + in.Model.Advice.Parameters + "s", Value: fmt.Sprint(*in.Setup)},
	)
	return checkRanksAgree(in.Run.Comm, facts...)
}

func checkRanksAgree(comm mpp.Comm, facts ...team.Fact) error {
	name, err := team.Differs(comm, facts)
	if name != "" {
		err = fmt.Errorf("ranks 0 and %d do not see %s alike; give every node the same files, with the same times, "+
			"and let the model finish writing them", comm.Rank(), name)
	}
	return team.Agree(comm, err)
}
