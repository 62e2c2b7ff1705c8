package result

import (
	"io"

	"github.com/hsbdiag/hsbdiag/diag/audit"
	"github.com/hsbdiag/hsbdiag/internal/output"
	"github.com/hsbdiag/hsbdiag/internal/sys/atomicfile"
)

// Save writes a result in the format that the file's name asks for: .nc, .csv or
// .json. The file appears whole or not at all, in place of any of that name.
//
// It is an error if a key is empty, is that of two columns, or is the name of a label
// such as "time". For NetCDF, each key must also be a legal name for a variable.
func Save(path string, r *audit.Result) error {
	switch output.Kind(path) {
	case ".nc":
		return atomicfile.Create(path, func(temporary string) error { return writeNetCDF(temporary, r) })
	case ".csv":
		return atomicfile.Write(path, func(w io.Writer) error { return WriteCSV(w, r) })
	case ".json":
		return atomicfile.Write(path, func(w io.Writer) error { return WriteJSON(w, r) })
	default:
		// This call only words the error.
		return output.CheckTarget(path, nil, ".nc", ".csv", ".json")
	}
}
