package result

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/hsbdiag/hsbdiag/diag/audit"
	"github.com/hsbdiag/hsbdiag/internal/output"
	"github.com/hsbdiag/hsbdiag/internal/store/netcdf"
	"github.com/hsbdiag/hsbdiag/internal/sys/atomicfile"
)

// Save writes a result in the format that the file's name asks for: .nc, .csv or
// .json. The file appears whole or not at all, in place of any of that name.
func Save(path string, r *audit.Result) error {
	switch output.Kind(path) {
	case ".nc":
		return atomicfile.Create(path, func(temporary string) error { return writeNetCDF(temporary, r) })
	case ".csv":
		return atomicfile.Write(path, func(w io.Writer) error { return WriteCSV(w, r) })
	case ".json":
		return atomicfile.Write(path, func(w io.Writer) error { return WriteJSON(w, r) })
	}
	return output.CheckTarget(path, nil, ".nc", ".csv", ".json")
}

// Load reads a result that was saved as JSON or NetCDF.
func Load(path string) (r *audit.Result, err error) {
	switch output.Kind(path) {
	case ".csv":
		return nil, fmt.Errorf("%s cannot be loaded, as CSV does not say how a result was made; save it as .json or .nc", path)
	case ".json":
		text, readErr := os.ReadFile(path)
		if readErr != nil {
			return nil, readErr
		}
		r, err = readJSON(text)
	default:
		f, openErr := netcdf.Open(path)
		if openErr != nil {
			return nil, openErr
		}
		r, err = readNetCDF(f)
		err = cmp.Or(err, f.Close())
	}
	if errors.Is(err, errLater) {
		return nil, fmt.Errorf("%s: %w; upgrade, or save it again with this version's run -o", path, err)
	} else if err != nil {
		return nil, fmt.Errorf("%s is not a result of hsbdiag run: %w; save it again with run -o", path, err)
	}
	return r, nil
}

var errLater = errors.New("a later version of hsbdiag wrote it")

func checkSchema(n int) error {
	switch {
	case n > output.Schema:
		return fmt.Errorf("%w: its schema is %d, and this version reads %d", errLater, n, output.Schema)
	case n < 1:
		return errors.New("it has no schema")
	}
	return nil
}
