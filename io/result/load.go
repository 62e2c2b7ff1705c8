package result

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"

	"github.com/hsbdiag/hsbdiag/diag/audit"
	"github.com/hsbdiag/hsbdiag/internal/output"
	"github.com/hsbdiag/hsbdiag/internal/store/netcdf"
)

// Load reads a result that was saved as JSON or NetCDF.
//
// A number that no column describes is kept under its key. If NetCDF gives it units or
// a long name, it gets a further column. Any other unknown value is left out, and the
// result has a warning of that.
func Load(path string) (*audit.Result, error) {
	l := newLoader(path)
	switch output.Kind(path) {
	case ".csv":
		const reason = "CSV does not say how a result was made"
		return nil, fmt.Errorf("%s cannot be loaded, as %s; save it as .json or .nc", path, reason)
	case ".json":
		text, err := os.ReadFile(path)
		if err != nil {
			return nil, err
		}
		return l.finish(l.readJSON(text))
	default:
		f, err := netcdf.Open(path)
		if err != nil {
			return nil, err
		}
		readErr := l.readNetCDF(f)
		closeErr := f.Close()
		return l.finish(cmp.Or(readErr, closeErr))
	}
}

// A loader builds a result from one file.
type loader struct {
	path      string
	result    *audit.Result
	described map[string]bool // the keys that have a column
	leftOut   map[string]bool // the warnings of what could not be kept
}

func newLoader(path string) *loader {
	l := &loader{path: path, result: &audit.Result{}, described: map[string]bool{}, leftOut: map[string]bool{}}
	for _, c := range l.result.Columns() {
		l.described[c.Key] = true
	}
	return l
}

// addColumns adds further columns to the result, but not any that could not be saved again.
func (l *loader) addColumns(columns ...audit.Column) {
	for _, c := range columns {
		err := checkKey(c.Key)
		if l.described[c.Key] {
			err = errRepeatedKey
		}
		if err != nil {
			l.leaveOut("the description of", c.Key, err.Error())
			continue
		}
		l.described[c.Key] = true
		l.result.FurtherColumns = append(l.result.FurtherColumns, c)
	}
}

// leaveOut notes that something in the file could not be kept.
func (l *loader) leaveOut(what, name, reason string) {
	l.leftOut[fmt.Sprintf("%s: %s %q was not loaded, as %s", l.path, what, name, reason)] = true
}

// finish returns the result with its warnings, or explains the error that reading gave.
func (l *loader) finish(err error) (*audit.Result, error) {
	if errors.Is(err, errLaterSchema) {
		return nil, fmt.Errorf("%s: %w; upgrade, or save it again with this version's run -o", l.path, err)
	}
	if err != nil {
		return nil, fmt.Errorf("%s is not a result of hsbdiag run: %w; save it again with run -o", l.path, err)
	}
	l.result.Warnings = append(l.result.Warnings, slices.Sorted(maps.Keys(l.leftOut))...)
	return l.result, nil
}

var (
	errLaterSchema = errors.New("a later version of hsbdiag wrote it")
	errNoRecords   = errors.New("it has no records")
)

func checkSchema(schema int) error {
	switch {
	case schema > output.Schema:
		return fmt.Errorf("%w: its schema is %d, and this version reads %d", errLaterSchema, schema, output.Schema)
	case schema < 1:
		return errors.New("it has no schema")
	}
	return nil
}
