package result

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"strconv"

	"github.com/hsbdiag/hsbdiag/diag/audit"
	"github.com/hsbdiag/hsbdiag/internal/keys"
	"github.com/hsbdiag/hsbdiag/internal/output"
)

type savedResult struct {
	Records    []jsonRecord     `json:"records"`
	Warnings   []string         `json:"warnings"`
	Provenance audit.Provenance `json:"provenance"`
}

// WriteJSON writes the outcome of an audit as the command of that name prints it.
func WriteJSON[T audit.Result | audit.Inspection | audit.Check | audit.Location | audit.Comparison | audit.Request](w io.Writer, outcome *T) error {
	r, hasRecords := any(outcome).(*audit.Result)
	if !hasRecords {
		return output.WriteObject(w, outcome)
	}
	saved := savedResult{make([]jsonRecord, len(r.Records)), append([]string{}, r.Warnings...), r.Provenance}
	saved.Provenance.Files = append([]string{}, r.Provenance.Files...)
	for n, record := range r.Records {
		saved.Records[n] = jsonRecord(record)
	}
	return output.WriteObject(w, saved)
}

// jsonRecord is a record as one flat object, with its keys in a fixed order.
type jsonRecord audit.Record

func (r jsonRecord) MarshalJSON() ([]byte, error) {
	text := []byte{'{'}
	add := func(key string, value []byte) { text = append(append(fmt.Appendf(text, "%q:", key), value...), ',') }
	for _, label := range labels {
		if value := *label.of((*audit.Record)(&r)); value != "" {
			quoted, err := json.Marshal(value)
			if err != nil {
				return nil, err
			}
			add(label.key, quoted)
		}
	}
	for _, c := range keys.Columns {
		if x, known := r.Values[c.Key]; known {
			if math.IsNaN(x) || math.IsInf(x, 0) {
				return nil, fmt.Errorf("%s of %s at %s is %g", c.Key, r.Source, r.Time, x)
			}
			add(c.Key, []byte(formatNumber(c.Key, x)))
		}
	}
	return append(bytes.TrimSuffix(text, []byte{','}), '}'), nil
}

// formatNumber gives the fewest digits that read back as x.
func formatNumber(key string, x float64) string {
	if key == audit.KeyStep {
		return strconv.FormatFloat(x, 'f', -1, 64)
	}
	return strconv.FormatFloat(x, 'g', -1, 64)
}

// UnmarshalJSON passes over keys that it does not know.
func (r *jsonRecord) UnmarshalJSON(text []byte) error {
	var fields map[string]json.RawMessage
	if err := json.Unmarshal(text, &fields); err != nil {
		return err
	}
	for _, label := range labels {
		if raw := fields[label.key]; raw != nil {
			if err := json.Unmarshal(raw, label.of((*audit.Record)(r))); err != nil {
				return fmt.Errorf("%s is not text", label.key)
			}
		}
	}
	r.Values = map[string]float64{}
	for _, c := range keys.Columns {
		if raw := fields[c.Key]; raw != nil && string(raw) != "null" {
			x, err := strconv.ParseFloat(string(raw), 64)
			if err != nil {
				return fmt.Errorf("%s is not a number", c.Key)
			}
			r.Values[c.Key] = x
		}
	}
	return nil
}

func readJSON(text []byte) (*audit.Result, error) {
	text = bytes.TrimPrefix(text, []byte("\ufeff"))
	var frame struct {
		Schema int `json:"schema"`
	}
	var saved savedResult
	// The schema comes first, as a later one may give any other key another form.
	if err := cmp.Or(json.Unmarshal(text, &frame), checkSchema(frame.Schema), json.Unmarshal(text, &saved)); err != nil {
		return nil, err
	}
	if saved.Records == nil {
		return nil, errors.New("it has no records")
	}
	r := &audit.Result{Warnings: saved.Warnings, Provenance: saved.Provenance}
	for _, record := range saved.Records {
		r.Records = append(r.Records, audit.Record(record))
	}
	return r, nil
}
