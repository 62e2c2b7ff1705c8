package output

import (
	"path/filepath"
	"strings"

	"github.com/hsbdiag/hsbdiag/internal/store/netcdf"
)

// ResultMark starts the "source" attribute of the NetCDF files that hsbdiag writes.
const ResultMark = "hsbdiag"

// Kind returns the extension of a file's name in lower case, as in ".nc".
func Kind(path string) string { return strings.ToLower(filepath.Ext(path)) }

// IsSaved reports whether path is JSON, CSV, or NetCDF that hsbdiag wrote.
func IsSaved(path string) bool {
	if Kind(path) == ".json" || Kind(path) == ".csv" {
		return true
	}
	_, isResult := examine(path)
	return isResult
}

// examine reports whether a file is NetCDF, and whether hsbdiag wrote it. It goes by
// what the file holds, whatever its name is.
func examine(path string) (isNetCDF, isResult bool) {
	f, err := netcdf.Open(path)
	if err != nil {
		return false, false
	}
	source := f.Attrs.Text("source")
	if err := f.Close(); err != nil {
		return true, false
	}
	return true, strings.HasPrefix(source, ResultMark)
}
