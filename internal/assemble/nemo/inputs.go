package nemo

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/hsbdiag/hsbdiag/internal/assemble"
	"github.com/hsbdiag/hsbdiag/internal/assemble/cf"
	"github.com/hsbdiag/hsbdiag/internal/store/netcdf"
)

// A run's directory also holds the files that NEMO read. Their variables have the names of its output.

var (
	// inputDate matches the date that NEMO appends to the name of an input file.
	inputDate = regexp.MustCompile(`_(y\d{4})?(m\d\d)?(d\d\d)?$`)
	// standardInput matches the inputs whose names are in NEMO's source or in its reference namelist.
	standardInput = regexp.MustCompile(`^(sali_ref_clim_monthly|data_1m_\w+_nomask|assim_background_\w+)$`)
	// inputWord matches a word that people put in the names of inputs.
	inputWord = regexp.MustCompile(`(?i)(^|[^a-z])(clim(atology)?|ini(t|tial)?|istate|ic|bdy[tuv]?|obc|levitus|woa|` +
		`resto|nomask|forcing|damping|dmp)([^a-z]|$)`)
	// writtenOutput matches a frequency with the dates or the grid after it, as XIOS and IOIPSL name their files.
	writtenOutput = regexp.MustCompile(`_\d+(ts|s|mi|h|d|mo?|y)_(\d{8,}_\d{8,}|.*grid[_-]?[TUVW])`)
)

// The reasons why a dataset is an input. They are also its marks.
const (
	inNamelist      = "the namelist has it as an input"
	hasStandardName = "NEMO reads a file of that name as an input"
	hasNameOfInput  = "its name is that of an input; to read it, name it alone"
	isOffTheMesh    = "it has only tracers, and not the size of the mesh, so it is taken for an input"
	lacksLabels     = "nothing shows that NEMO wrote it, so it is taken for an input; to read it, name it alone"
)

// learnInputFiles collects the files of the keys sn_* and bn_*. They are only a hint, so a fault is no reason to stop.
func (n *namelistReader) learnInputFiles(s *assemble.Setup) {
	for _, group := range n.list.Groups() {
		if group == coupledRunoff.group {
			continue // Its keys describe fields, and name no files.
		}
		for _, key := range n.list.Keys(group) {
			key = strings.TrimSuffix(key, "%clname")
			if !strings.HasPrefix(key, "sn_") && !strings.HasPrefix(key, "bn_") || strings.Contains(key, "%") {
				continue
			}
			if name, _, _ := n.firstComponent(namelistKey{group, key}, "clname"); name != "" {
				s.InputFiles = append(s.InputFiles, netcdf.Format().Stem(filepath.Base(name)))
			}
		}
	}
}

// whyInputByName returns why a file of some name is surely an input, or "".
func whyInputByName(s *assemble.Setup, stem string) string {
	stem = nestPrefix.ReplaceAllString(stem, "")
	undated := inputDate.ReplaceAllString(stem, "")
	switch {
	case slices.Contains(s.InputFiles, stem) || slices.Contains(s.InputFiles, undated):
		return inNamelist
	case standardInput.MatchString(undated):
		return hasStandardName
	}
	return ""
}

func hasInputWord(stem string) bool {
	return inputWord.MatchString(stem) && !writtenOutput.MatchString(stem)
}

// isInputName reports whether a file of some name is surely or likely an input.
func isInputName(s *assemble.Setup, stem string) bool {
	return whyInputByName(s, stem) != "" || hasInputWord(stem)
}

// markInputs marks the datasets that are taken for inputs of the model. One that the user names
// is read, unless the run's own states are among the files too.
func markInputs(in *assemble.Input) {
	var hasOtherStates, hasOwnStates bool
	for _, d := range in.Sets {
		isState := in.HasTracer(d) && !dumpFileName.MatchString(d.Name) && whyInputByName(in.Setup, d.Name) == ""
		hasOtherStates = hasOtherStates || isRestart(d) || isState
		hasOwnStates = hasOwnStates || isRestart(d) || isState && showsOutput(d) && whyLikelyInput(in, d) == ""
	}
	for _, d := range in.Sets {
		if in.Names.Find(d.Header, geothermalHeat) != nil && !in.HasTracer(d) {
			continue // The map that NEMO read can serve as the term.
		}
		if reason := whyInputByName(in.Setup, d.Name); reason != "" {
			d.Marks[reason] = hasOtherStates || !in.IsNamed(d) && len(in.Sets) > 1
		} else if reason := whyLikelyInput(in, d); reason != "" {
			d.Marks[reason] = hasOwnStates
		}
	}
}

// whyInput returns why a dataset has been marked as an input, or "" if it has not.
func whyInput(d *assemble.Dataset) string {
	for _, reason := range []string{inNamelist, hasStandardName, hasNameOfInput, lacksLabels, isOffTheMesh} {
		if d.Marks[reason] {
			return reason
		}
	}
	return ""
}

// whyLikelyInput returns why a dataset with a tracer would be an input, if it lay beside a run's own states.
func whyLikelyInput(in *assemble.Input, d *assemble.Dataset) string {
	if !in.HasTracer(d) || writtenOutput.MatchString(d.Name) {
		return ""
	}
	hasMoreThanTracers := slices.ContainsFunc(names, func(row assemble.Row) bool {
		isOfOutput := row.TermOf != "" || row.Role == assemble.Thickness
		return isOfOutput && in.Names.Find(d.Header, row.Role) != nil
	})
	switch {
	case hasMoreThanTracers && showsOutput(d):
		return ""
	case hasInputWord(d.Name):
		return hasNameOfInput
	case !hasMoreThanTracers && !showsOutput(d):
		return lacksLabels
	case !hasMoreThanTracers && !d.Archived && !d.Rank.Tiled && fitsNoMesh(in, d):
		return isOffTheMesh
	}
	return ""
}

// fitsNoMesh reports whether the run has meshes, and a dataset has the columns of none of them.
func fitsNoMesh(in *assemble.Input, d *assemble.Dataset) (hasMesh bool) {
	for _, set := range slices.Concat(in.NamedMesh, in.Around()) {
		width := set.Vars[cf.WidthX]
		if width == nil {
			continue
		}
		for _, v := range d.Vars {
			if v.Grid.Surface() == width.Grid.Surface() {
				return false
			}
		}
		hasMesh = true
	}
	return hasMesh
}

// showsOutput reports whether a dataset's labels or its name are those of a model's output.
func showsOutput(d *assemble.Dataset) bool {
	for _, v := range d.Vars {
		if v.Writer != "" {
			return true
		}
	}
	return d.Archived || frequencyInName.MatchString(d.Name)
}
