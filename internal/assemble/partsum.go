package assemble

import (
	"maps"
	"math"
	"slices"

	"github.com/hsbdiag/hsbdiag/internal/field"
	"github.com/hsbdiag/hsbdiag/internal/ocean"
)

// rowsToSample is the number of rows of the grid in which a total is compared with its parts.
const rowsToSample = 8

// warnIfPartsDiffer compares a total with the sum of its parts, if the files have them all. It looks
// at a few rows of the first, the middle and the last record.
func (t termFinder) warnIfPartsDiffer(row *Row, total *ocean.Term) {
	if len(total.Records) == 0 {
		return
	}
	files, unplaced := slices.Clone(t.Series.Files), t.unplaced
	used, listed := maps.Clone(t.used), maps.Clone(t.listed)
	parts, _ := t.readParts(row) // The budget does not need them, so a fault in them is no reason to stop.
	t.Series.Files, t.used, t.listed, t.unplaced = files, used, listed, unplaced
	if parts == nil {
		return
	}
	last := len(total.Records) - 1
	for _, n := range slices.Compact([]int{0, last / 2, last}) {
		records := recordsDuring(total.Records[n], parts)
		if records == nil {
			continue
		}
		if excess := t.largestExcess(records); excess != 0 {
			t.In.Warn("%s: %s is not %s: in the record that ends at %s they differ by up to %.3g %s. "+
				"The budget uses %s; if that is not the whole flux, name the right variable in the settings "+
				"(variables: {%s: NAME})",
				t.Series.Name, total.Name, sumOf(parts, false), t.Series.Date(records[0].Period.End),
				excess, row.Units.Usual, total.Name, row.Role)
			return
		}
	}
}

// recordsDuring returns a record of a total, and then the record of the same period from each part.
// It returns nil if a part has none.
func recordsDuring(total ocean.TermRecord, parts []*ocean.Term) []ocean.TermRecord {
	records := []ocean.TermRecord{total}
	for _, part := range parts {
		at := slices.IndexFunc(part.Records, func(r ocean.TermRecord) bool { return r.Period == total.Period })
		if at < 0 {
			return nil
		}
		records = append(records, part.Records[at])
	}
	return records
}

// largestExcess returns the largest difference, in the units of the first record, between that record and the sum
// of the others. It leaves out the columns in which rounding could explain the difference.
func (t termFinder) largestExcess(records []ocean.TermRecord) (largest float64) {
	var difference, allowed []float64
	for n, r := range records {
		values, err := t.sampleWetColumns(r.Field)
		if err != nil {
			return 0 // If the total cannot be read, that comes up when it is summed.
		}
		factor := -r.ToAmount / records[0].ToAmount
		if n == 0 {
			factor, difference, allowed = 1, make([]float64, len(values)), make([]float64, len(values))
		}
		precision := r.Field.Examine(values).Precision()
		for i, x := range values {
			if field.IsFill(x) {
				x = math.NaN() // It then fails every comparison.
			}
			// Beside its storage, a mean has lost something by being summed, perhaps in float32.
			lost := precision.Spacing(x) + float64(0x1p-22*math.Abs(x)) + 1e-9
			difference[i] += float64(x * factor)
			allowed[i] += float64(lost * math.Abs(factor))
		}
	}
	for i, d := range difference {
		if math.Abs(d) > allowed[i] {
			largest = max(largest, math.Abs(d))
		}
	}
	return largest
}

// sampleWetColumns returns a field's values in the wet columns of a few rows.
func (t termFinder) sampleWetColumns(f field.Field) (sample []float64, err error) {
	m := t.Series.Mesh
	for j := m.Ny / (2 * rowsToSample); j < m.Ny; j += max(1, m.Ny/rowsToSample) {
		row, err := field.ReadRow(t.In.Reader, f, m.Grid, j, 0)
		if err != nil {
			return nil, err
		}
		for i, x := range row {
			if m.Surface.Wet(i, j, 0) {
				sample = append(sample, x)
			}
		}
	}
	return sample, nil
}
