package nemo

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hsbdiag/hsbdiag/internal/assemble"
	"github.com/hsbdiag/hsbdiag/namelist"
)

// The names of the namelists.
const (
	configurationName = "namelist_cfg"
	oldName           = "namelist" // before there was a reference
	referenceName     = "namelist_ref"
	writtenName       = "output.namelist.dyn" // NEMO writes all the values that it used there.
)

// ownTexts lists the text files that show a directory to be NEMO's.
var ownTexts = []string{configurationName, oldName, referenceName, writtenName, logName}

// firstFile returns the path of the first of some files that a directory has under a prefix, or "".
func firstFile(dir, prefix string, names ...string) string {
	for _, name := range names {
		path := filepath.Join(dir, prefix+name)
		if _, err := os.Stat(path); err == nil {
			return path
		}
	}
	return ""
}

// A namelistFile is one file. Its list is nil if it is not there, or if it sets none of NEMO's keys.
type namelistFile struct {
	path string
	list *namelist.Namelist
}

func loadNamelist(path string) (namelistFile, error) {
	if path == "" {
		return namelistFile{}, nil
	}
	list, err := namelist.Load(path)
	hasKeys := func(group string) bool { return list.Keys(group) != nil }
	if err != nil || !slices.ContainsFunc(ownGroups(), hasKeys) {
		list = nil
	}
	return namelistFile{path, list}, err
}

// ownGroups lists the groups that show a namelist to be NEMO's.
func ownGroups() []string {
	groups := []string{"namcfg", "namtsd", "namagrif"}
	for _, row := range processSwitches {
		groups = append(groups, row.all[0].group)
	}
	return groups
}

// openNamelists reads the namelists of one grid in a directory. The reference only holds defaults, so it
// tells nothing of a run without a configuration that lies over it.
func openNamelists(in *assemble.Input, dir, nest string) (*namelistReader, error) {
	n := &namelistReader{in: in}
	cfg, err := loadNamelist(firstFile(dir, nest, configurationName, oldName))
	if err != nil {
		return n, err
	}
	base, err := loadNamelist(firstFile(dir, nest, referenceName))
	if err != nil {
		return n, err
	}
	isPartial := cfg.list == nil || cfg.list.Keys("namsbc") == nil && leavesForcingOpen(base.list)
	if base.list == nil || isPartial {
		written, err := loadNamelist(firstFile(dir, nest, writtenName))
		switch {
		case err != nil:
			return n, err
		case written.list != nil:
			base, isPartial = written, cfg.list == nil && written.list.Keys("namsbc") == nil
		case cfg.list == nil:
			base.list = nil
		}
	}

	var paths []string
	for _, f := range []namelistFile{cfg, base} {
		if f.list != nil {
			paths, n.files = append(paths, f.path), append(n.files, f.list)
		}
	}
	n.warnOfUnused(cfg, base, isPartial)
	if paths == nil {
		return n, nil
	}
	n.path, n.isWhole = strings.Join(paths, " over "), !isPartial
	slices.Reverse(paths)
	n.paths = paths
	n.list, err = namelist.Load(paths...)
	return n, err
}

// leavesForcingOpen reports whether a reference namelist chooses no surface forcing, as NEMO's own does from 4.0.
// NEMO then stops unless the configuration has the group namsbc.
func leavesForcingOpen(reference *namelist.Namelist) bool {
	isChosen := func(key string) bool {
		value, _, _ := reference.Bool("namsbc", key) // A faulty key chooses nothing.
		return value
	}
	return slices.Contains(reference.Keys("namsbc"), "ln_usr") &&
		!slices.ContainsFunc([]string{"ln_usr", "ln_flx", "ln_blk", "ln_abl", "ln_cpl"}, isChosen)
}

// warnOfUnused says why namelists that are there do not tell which processes the run had.
func (n *namelistReader) warnOfUnused(cfg, base namelistFile, isPartial bool) {
	switch {
	case cfg.path != "" && cfg.list == nil:
		n.warnings = append(n.warnings, cfg.path+" has none of NEMO's groups, or no key in them, and is not used; "+
			"restore the run's namelist")
	case cfg.path == "" && base.path != "" && base.list == nil:
		n.warnings = append(n.warnings, base.path+" is not used, as it holds only defaults; "+
			"put the run's "+configurationName+" beside it")
	case isPartial && cfg.list != nil:
		n.warnings = append(n.warnings, cfg.path+" has no group namsbc, so it is not all of a run's configuration; "+
			"restore the run's namelist")
	}
}
