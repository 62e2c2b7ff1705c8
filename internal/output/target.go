package output

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hsbdiag/hsbdiag/internal/sys/atomicfile"
)

// CheckTarget makes sure that a result can be written to path without harm to any
// other file. It is called before any work is done. The kinds are the extensions
// that the path may have, and the inputs are the files that the command reads.
func CheckTarget(path string, inputs []string, kinds ...string) error {
	if err := checkKind(path, kinds); err != nil {
		return err
	}
	dir, _ := filepath.Split(path) // It is not cleaned, because ".." may follow a link.
	if _, err := os.Stat(dir + "."); err != nil {
		return fmt.Errorf("cannot write %s: there is no directory %s; make it first", path, dir)
	}
	if existing, err := os.Stat(path); err == nil {
		if err := checkReplaceable(path, existing, inputs); err != nil {
			return err
		}
	}
	return atomicfile.Probe(path)
}

func checkKind(path string, kinds []string) error {
	if slices.Contains(kinds, Kind(path)) {
		return nil
	}
	remedy := "end its name in " + strings.Join(kinds, " or ")
	if Kind(path) == ".xml" {
		remedy += "; for JUnit, check has --junit"
	}
	return fmt.Errorf("cannot tell what to write to %s; %s", path, remedy)
}

// checkReplaceable refuses to replace a file that may be all that the user has of something.
func checkReplaceable(path string, existing os.FileInfo, inputs []string) error {
	for _, input := range inputs {
		if info, err := os.Stat(input); err == nil && os.SameFile(info, existing) {
			return fmt.Errorf("%s is one of the inputs, and will not be replaced; choose another name", path)
		}
	}
	if !existing.Mode().IsRegular() {
		return fmt.Errorf("%s is not a regular file; choose another name", path)
	}
	if linked, err := filepath.EvalSymlinks(path); err == nil && Kind(linked) != Kind(path) {
		const remedy = "choose another name, or remove the link"
		return fmt.Errorf("%s is a link to %s, which will not be replaced; %s", path, linked, remedy)
	}
	isNetCDF, isResult := examine(path)
	mayBeDamagedNetCDF := Kind(path) == ".nc" && existing.Size() > 0
	if !isResult && (isNetCDF || mayBeDamagedNetCDF) {
		const remedy = "choose another name, or remove it"
		return fmt.Errorf("%s was not written by hsbdiag, and will not be replaced; %s", path, remedy)
	}
	return nil
}
