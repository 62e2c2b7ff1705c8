package result

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hsbdiag/hsbdiag/diag/audit"
	"github.com/hsbdiag/hsbdiag/internal/atomicfile"
	"github.com/hsbdiag/hsbdiag/internal/model"
	"github.com/hsbdiag/hsbdiag/io/netcdf"
)

// Kind returns the extension of a file's name in lower case, as in ".nc".
func Kind(path string) string { return strings.ToLower(filepath.Ext(path)) }

// CheckTarget makes sure, before any work is done, that a result of one of the
// kinds can go to path without harming anything.
func CheckTarget(path string, inputs []string, kinds ...string) error {
	if !slices.Contains(kinds, Kind(path)) {
		return fmt.Errorf("cannot tell what to write to %s; end its name in %s", path, strings.Join(kinds, " or "))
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

// Save writes a result in the format that the file's name asks for. The file
// appears whole or not at all.
func Save(path string, r *audit.Result) error {
	switch Kind(path) {
	case ".nc":
		return atomicfile.Create(path, func(temporary string) error { return WriteNetCDF(temporary, r) })
	case ".csv":
		return atomicfile.Write(path, func(w io.Writer) error { return WriteCSV(w, r) })
	case ".json":
		return atomicfile.Write(path, func(w io.Writer) error { return WriteJSON(w, r) })
	}
	return CheckTarget(path, nil, ".nc", ".csv", ".json")
}

// IsSaved reports whether path is JSON, or NetCDF that hsbdiag wrote.
func IsSaved(path string) bool {
	if Kind(path) == ".json" {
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

// Load reads a result that was saved as JSON or NetCDF.
func Load(path string) (r *audit.Result, err error) {
	if Kind(path) == ".json" {
		text, readErr := os.ReadFile(path)
		if readErr != nil {
			return nil, readErr
		}
		r, err = readJSON(text)
	} else {
		f, openErr := netcdf.Open(path)
		if openErr != nil {
			return nil, openErr
		}
		r, err = readNetCDF(f)
		err = cmp.Or(err, f.Close())
	}
	if err != nil {
		return nil, fmt.Errorf("%s is not a result of hsbdiag run: %w; save it again with run -o", path, err)
	}
	return r, nil
}
