package nemo

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hsbdiag/hsbdiag/internal/assemble"
	"github.com/hsbdiag/hsbdiag/internal/ocean"
	"github.com/hsbdiag/hsbdiag/namelist"
)

// The sea ice and the passive tracers have restarts of their own, which are parts of the ocean's of the same step.

// partOf returns the part of one kind that belongs with a state, or nil. A list of the part gives its step.
func (r *restartReader) partOf(
	state *ocean.State, kind, stepName string, isOfKind func(*assemble.Dataset) bool,
) (*assemble.Dataset, error) {
	own := r.setOf[state]
	var candidates []*assemble.Dataset
	for _, d := range r.in.Sets {
		theirs, ours := experimentOf(d), experimentOf(own)
		isOfRun := theirs == ours || theirs == "" || ours == ""
		if isOfKind(d) && isOfRun && slices.Equal(d.Lists[stepName], own.Lists["kt"]) {
			candidates = append(candidates, d)
		}
	}
	if candidates == nil {
		if slices.ContainsFunc(r.in.Sets, isOfKind) {
			r.in.Warn("%s has no restart of the %s of the same step beside it; add that restart", own.Label(), kind)
		}
		return nil, nil
	}
	nearness := func(d *assemble.Dataset) int {
		if experimentOf(d) == experimentOf(own) {
			return 2*foldersInCommon(d, own) + 1
		}
		return 2 * foldersInCommon(d, own)
	}
	d := slices.MaxFunc(candidates, func(a, b *assemble.Dataset) int { return nearness(a) - nearness(b) })
	r.series.Files = append(r.series.Files, d.Paths...)
	if d.Err != nil {
		return nil, d.Err
	}
	return d, checkSameOcean(r.in, r.series.Mesh, d)
}

// noteUnpaired names each part of one kind that cannot be used, because the ocean has no restart of its step.
func noteUnpaired(in *assemble.Input, stepName string, isOfKind func(*assemble.Dataset) bool) {
	for _, part := range in.Sets {
		isItsOcean := func(d *assemble.Dataset) bool {
			return fieldOf(d, "tn").Present() && slices.Equal(d.Lists["kt"], part.Lists[stepName])
		}
		if isOfKind(part) && !slices.ContainsFunc(in.Sets, isItsOcean) {
			const why = "the ocean has no restart of the same step"
			in.Warn("%s is left out, as %s; add that restart", part.Label(), why)
			in.Run.NotChecked = append(in.Run.NotChecked, filepath.Base(part.Label())+", as "+why)
		}
	}
}

// namelistText returns a namelist that has been read once already, with line feeds between its lines.
func namelistText(path string) string {
	text, _ := readStart(path, logBytes)
	return strings.ReplaceAll(text, "\r", "\n")
}

// experimentOf returns what the name of a restart has before its step, or "".
func experimentOf(d *assemble.Dataset) string {
	if match := numberedRestart.FindStringSubmatch(d.Name); match != nil {
		return match[1]
	}
	return ""
}

// openComponent returns a reader of the namelists of the ice or of the tracers in a directory. A fault in
// those stops nothing, since the ocean does not need them.
func openComponent(in *assemble.Input, dir, component string) *namelistReader {
	n := &namelistReader{in: in}
	cfg := firstFile(dir, in.Nest, "namelist_"+component+"_cfg")
	base := firstFile(dir, in.Nest, "output.namelist."+component)
	if cfg != "" {
		base = cmp.Or(firstFile(dir, in.Nest, "namelist_"+component+"_ref"), base)
	}
	n.paths = slices.DeleteFunc([]string{base, cfg}, func(path string) bool { return path == "" })
	if len(n.paths) == 0 {
		return n
	}
	list, err := namelist.Load(n.paths...)
	if err != nil {
		in.Warn("%v; that namelist is not used", err)
		return n
	}
	n.list, n.isWhole = list, len(list.Groups()) > 0
	in.Run.Files = append(in.Run.Files, n.paths...)
	return n
}

// iceSalinityKey chooses how SI3 treats its salt. It is also the key of that switch in a setup.
const iceSalinityKey = "nn_icesal"

// learnIce finds whether the run has sea ice and, if the settings ask for that, how it was set up.
func learnIce(in *assemble.Input) {
	s := in.Setup
	for _, d := range in.Around() {
		isOutput := in.HasHoldings(d) && showsOutput(d) || d.Vars["qt_oce_ai"] != nil
		if s.Active[seaIce] == "" && (isIceRestart(d) || isOutput) && whyInput(d) == "" {
			s.Active[seaIce] = filepath.Base(d.Path)
		}
	}
	if !in.Settings.Ice {
		return
	}
	noteUnpaired(in, iceStep, isIceRestart)
	s.Active[meltPonds] = "as nothing says otherwise"
	for _, dir := range in.Dirs {
		n := openComponent(in, dir, "ice")
		n.log = readLog(in, dir)
		const layered = 4 // a value of nn_icesal, and the usual one
		kind, found := n.switchValue(namelistKey{"namthd_sal", iceSalinityKey})
		if !found {
			kind = layered
		}
		if n.err == nil && (found || n.isWhole) {
			s.Switches[iceSalinityKey] = assemble.Fact[int]{Value: kind, Source: iceSalinityKey}
			if kind != layered {
				s.Active[bulkIceSalinity] = iceSalinityKey
			}
		}
		switch ponds, found := n.switchValue(namelistKey{"namthd_pnd", "ln_pnd"}); {
		case n.err != nil:
			in.Warn("%v; that namelist is not used", n.err)
		case found && ponds == 0:
			delete(s.Active, meltPonds)
		case found:
			s.Active[meltPonds] = "ln_pnd"
		}
	}
}
