// Package output has what the results of all commands share: the rules for the
// files that they may replace, and the frame of their JSON.
package output

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hsbdiag/hsbdiag/internal/model"
	"github.com/hsbdiag/hsbdiag/internal/store/netcdf"
	"github.com/hsbdiag/hsbdiag/internal/sys/atomicfile"
)

// Kind returns the extension of a file's name in lower case, as in ".nc".
func Kind(path string) string { return strings.ToLower(filepath.Ext(path)) }

// CheckTarget makes sure, before any work is done, that a result of one of the
// kinds can go to path, and without harming anything.
func CheckTarget(path string, inputs []string, kinds ...string) error {
	if err := checkHarm(path, inputs, kinds); err != nil {
		return err
	}
	return atomicfile.Probe(path)
}

func checkHarm(path string, inputs, kinds []string) error {
	if !slices.Contains(kinds, Kind(path)) {
		hint := map[bool]string{true: "; for JUnit, check has --junit"}[Kind(path) == ".xml"]
		return fmt.Errorf("cannot tell what to write to %s; end its name in %s%s", path, strings.Join(kinds, " or "), hint)
	}
	dir, _ := filepath.Split(path) // not cleaned, as ".." may follow a link
	if _, err := os.Stat(dir + "."); err != nil {
		return fmt.Errorf("cannot write %s: there is no directory %s; make it first", path, dir)
	}
	target, err := os.Stat(path)
	if err != nil {
		return nil //nolint:nilerr // nothing is there to harm
	}
	for _, input := range inputs {
		if info, err := os.Stat(input); err == nil && os.SameFile(info, target) {
			return fmt.Errorf("%s is one of the inputs, and will not be replaced; choose another name", path)
		}
	}
	if !target.Mode().IsRegular() {
		return fmt.Errorf("%s is not a regular file; choose another name", path)
	}
	if behind, err := filepath.EvalSymlinks(path); err == nil && Kind(behind) != Kind(path) {
		return fmt.Errorf("%s is a link to %s, which will not be replaced; choose another name, or remove the link", path, behind)
	}
	if isNetCDF, ours := examine(path); !ours && (isNetCDF || Kind(path) == ".nc" && target.Size() > 0) {
		return fmt.Errorf("%s was not written by hsbdiag, and will not be replaced; choose another name, or remove it", path)
	}
	return nil
}

// IsSaved reports whether path is JSON, CSV, or NetCDF that hsbdiag wrote.
func IsSaved(path string) bool {
	if Kind(path) == ".json" || Kind(path) == ".csv" {
		return true
	}
	_, ours := examine(path)
	return ours
}

// examine goes by what a file holds, whatever its name.
func examine(path string) (isNetCDF, ours bool) {
	f, err := netcdf.Open(path)
	if err != nil {
		return false, false
	}
	return true, f.Close() == nil && strings.HasPrefix(f.Attrs.Text("source"), model.ResultMark)
}
