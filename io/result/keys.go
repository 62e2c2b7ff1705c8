package result

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"unicode/utf8"

	"github.com/hsbdiag/hsbdiag/diag/audit"
)

// A label is one of the texts of a record.
type label struct {
	key    string
	isTime bool
	field  func(*audit.Record) *string
}

// labels lists the texts of a record in the order in which they are saved.
var labels = []label{
	{"source", false, func(r *audit.Record) *string { return &r.Source }},
	{"time", true, func(r *audit.Record) *string { return &r.Time }},
	{"calendar", false, func(r *audit.Record) *string { return &r.Calendar }},
	{"region", false, func(r *audit.Record) *string { return &r.Region }},
	{"layer", false, func(r *audit.Record) *string { return &r.Layer }},
	{"period_start", true, func(r *audit.Record) *string { return &r.PeriodStart }},
	{"period_end", true, func(r *audit.Record) *string { return &r.PeriodEnd }},
	{"interval_start", true, func(r *audit.Record) *string { return &r.IntervalStart }},
}

func isLabel(key string) bool {
	return slices.ContainsFunc(labels, func(l label) bool { return l.key == key })
}

// checkKey says why no format can hold a number under a key, if that is so.
func checkKey(key string) error {
	switch {
	case key == "":
		return errors.New("it is empty")
	case !utf8.ValidString(key):
		return errors.New("it is not UTF-8")
	case isLabel(key):
		return errors.New("a label of the records has that name")
	}
	return nil
}

var errRepeatedKey = errors.New("another column has that key")

// columnsToSave returns the columns of a result, or an error if no format can hold one of them.
func columnsToSave(r *audit.Result) (audit.Columns, error) {
	columns := r.Columns()
	seen := map[string]bool{}
	for _, c := range columns {
		err := checkKey(c.Key)
		if seen[c.Key] {
			err = errRepeatedKey
		}
		if err != nil {
			return nil, fmt.Errorf("the key %q cannot be saved, as %w; rename it", c.Key, err)
		}
		seen[c.Key] = true
	}
	return columns, nil
}

// formatNumber gives the fewest digits that read back as x. A step never has an exponent.
func formatNumber(key string, x float64) string {
	if key == audit.KeyStep {
		return strconv.FormatFloat(x, 'f', -1, 64)
	}
	return strconv.FormatFloat(x, 'g', -1, 64)
}
