package nemo

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/hsbdiag/hsbdiag/internal/assemble"
)

// AGRIF numbers its nests from 1, and puts the number before the name of each file that a nest reads or writes.
var nestPrefix = regexp.MustCompile(`^[1-9]\d?_`)

// nestListName is the file that gives AGRIF its nests. It starts with the number of those in the outermost grid.
const nestListName = "AGRIF_FixedGrids.in"

// markNests is [assemble.Model.MarkNests].
func markNests(in *assemble.Input) {
	byDir := map[string]nestNames{}
	var nests []string // of all the directories, since a nest's output may lie apart from its namelists
	for _, dir := range in.Dirs {
		byDir[dir] = nestNamesIn(dir)
		nests = append(nests, byDir[dir].nests(in.Listings)...)
	}
	for _, d := range in.Around() {
		if prefix := byDir[filepath.Dir(d.Path)].prefixOf(d.Name); slices.Contains(nests, prefix) {
			d.Nest = prefix
		}
	}
}

// nestNames reads the names of the files of one directory.
type nestNames struct {
	dir        string
	experiment string // as the outermost grid's namelist has it, or ""
}

func nestNamesIn(dir string) nestNames {
	cfg, _ := loadNamelist(firstFile(dir, "", configurationName, writtenName)) // A fault comes up with the setup.
	experiment, _, _ := cfg.list.Text("namrun", "cn_exp")
	return nestNames{dir, experiment}
}

// prefixOf returns what a name starts with, if that could be the prefix of a nest and is not part of the experiment.
func (n nestNames) prefixOf(name string) string {
	if n.experiment != "" && strings.HasPrefix(name, n.experiment+"_") {
		return ""
	}
	return nestPrefix.FindString(name)
}

// nests returns the prefixes of the nests that the directory shows. People number their own files too, and link
// the inputs of nests that they do not run. So a prefix counts only with the list of nests, on a text or a mesh that
// a nest writes, or on output whose name or whose mesh shows that there is another grid.
func (n nestNames) nests(listings *assemble.Listings) (prefixes []string) {
	entries, _ := listings.ReadDir(n.dir) // A directory that cannot be listed shows none.
	isThere := func(name string) bool {
		compare := func(e os.DirEntry, name string) int { return strings.Compare(e.Name(), name) }
		_, found := slices.BinarySearchFunc(entries, name, compare)
		return found
	}
	hasOuter := func(kind *regexp.Regexp) func() bool {
		isOuter := func(e os.DirEntry) bool { return n.prefixOf(e.Name()) == "" && kind.MatchString(e.Name()) }
		return sync.OnceValue(func() bool { return slices.ContainsFunc(entries, isOuter) })
	}
	hasOuterMesh, hasOuterRestart := hasOuter(meshFileName), hasOuter(restartFileName)
	listed := readNestList(n.dir).outermost > 0
	if listed {
		prefixes = []string{"1_"}
	}
	for _, entry := range entries {
		prefix := n.prefixOf(entry.Name())
		if prefix == "" {
			continue
		}
		rest := strings.TrimPrefix(entry.Name(), prefix)
		isRestart := restartFileName.MatchString(rest)
		isState := isRestart || writtenOutput.MatchString(rest)
		switch {
		case listed, slices.Contains(ownTexts, rest), writtenMesh.MatchString(rest),
			isState && (isThere(rest) || isThere(prefix+"domain_cfg.nc")),
			isRestart && (hasOuterRestart() || !hasOuterMesh() && !hasMeshNamedLike(entries, prefix)):
			prefixes = append(prefixes, prefix)
		}
	}
	slices.Sort(prefixes)
	return slices.Compact(prefixes)
}

// writtenMesh matches the names of the meshes that NEMO writes.
var writtenMesh = regexp.MustCompile(`^(mesh_mask|mesh_hgr|mesh_zgr|mask|domain_cfg_out)(_\d+)?\.nc$`)

// hasMeshNamedLike reports whether a mesh has a prefix as a part of a name of its user's, as in 5_km_mesh_mask.nc.
func hasMeshNamedLike(entries []os.DirEntry, prefix string) bool {
	return slices.ContainsFunc(entries, func(entry os.DirEntry) bool {
		return strings.HasPrefix(entry.Name(), prefix) && meshFileName.MatchString(entry.Name())
	})
}

// A nestList is what AGRIF's list says. It is all 0 if there is none.
type nestList struct {
	outermost, all int // how many nests lie in the outermost grid, and how many there are in all
	largestRatio   int // of a parent's cells to a nest's
}

// readNestList reads lines that each count the nests of one grid, or give the four edges and the ratios of one nest.
func readNestList(dir string) (list nestList) {
	const enough, edges = 1 << 16, 4
	text, _ := readStart(firstFile(dir, "", nestListName), enough)
	if words := strings.Fields(text); len(words) > 0 {
		list.outermost, _ = strconv.Atoi(words[0])
	}
	for line := range strings.Lines(text) {
		if words := strings.Fields(line); len(words) >= edges+2 {
			alongX, errX := strconv.Atoi(words[edges])
			alongY, errY := strconv.Atoi(words[edges+1])
			if errX == nil && errY == nil {
				list.all++
				list.largestRatio = max(list.largestRatio, alongX, alongY)
			}
		}
	}
	return list
}

// learnNests opens the budget of a nest, and that of a parent which a nest writes back to.
func learnNests(in *assemble.Input) {
	s := in.Setup
	if in.Nest != "" {
		s.Active[nestEdges] = "the AGRIF nest " + in.Nest + "*"
	}
	for _, dir := range in.Dirs {
		names := nestNamesIn(dir)
		for _, nest := range names.nests(in.Listings) {
			if nest != in.Nest {
				in.Run.Nests[nest] = "the AGRIF nest " + nest + "*, whose edges are open"
			}
			// A nest lies in one of a lower number, unless the list has them all in the outermost grid.
			list := readNestList(dir)
			mayLieWithin := in.Nest == "" || nest > in.Nest && (list.all == 0 || list.all > list.outermost)
			if mayLieWithin && updatesParent(in, dir, nest) {
				s.Active[nestFeedback] = "the two-way AGRIF nest " + nest + "*"
			}
		}
		for _, d := range in.Sets {
			isOutput := filepath.Dir(d.Path) == dir && whyInput(d) == ""
			if in.Nest == "" && isOutput && wasWrittenByNest(d, names, in.Around()) {
				s.Active[nestEdges] = "an AGRIF nest wrote " + filepath.Base(d.Path)
			}
		}
	}
}

// wasWrittenByNest goes by the name that NEMO gave a file, which may have been renamed or moved since. If the file
// still has that prefix, and a mesh beside it has none or is named like it, the number is a part of its experiment.
func wasWrittenByNest(d *assemble.Dataset, names nestNames, around []*assemble.Dataset) bool {
	hasPrefix := func(path string) bool { return names.prefixOf(filepath.Base(path)) != "" }
	isOfExperiment := hasPrefix(d.Name) && slices.ContainsFunc(around, isMesh)
	return slices.ContainsFunc(d.OriginalNames, hasPrefix) && !isOfExperiment
}

// updatesParent reports whether a nest may write back to its parent. Up to NEMO 4.0 it always does.
func updatesParent(in *assemble.Input, dir, nest string) bool {
	n, _ := openNamelists(in, dir, nest) // A fault leaves the switch as NEMO's reference has it.
	twoWay, found := n.logical("namagrif", "ln_agrif_2way")
	return twoWay || !found
}
