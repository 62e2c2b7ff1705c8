package result

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"strconv"

	"github.com/hsbdiag/hsbdiag/diag/audit"
)

type savedResult struct {
	Records    []jsonRecord     `json:"records"`
	Warnings   []string         `json:"warnings"`
	Provenance audit.Provenance `json:"provenance"`
}

// WriteJSON writes the records of a run.
func WriteJSON(w io.Writer, r *audit.Result) error {
	saved := savedResult{make([]jsonRecord, len(r.Records)), append([]string{}, r.Warnings...), r.Provenance}
	saved.Provenance.Files = append([]string{}, r.Provenance.Files...)
	for n, record := range r.Records {
		saved.Records[n] = jsonRecord(record)
	}
	return WriteObject(w, saved)
}

// WriteObject writes a struct as one JSON object that starts with the schema.
func WriteObject[T any](w io.Writer, object T) error {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	if err := encoder.Encode(object); err != nil {
		return err
	}
	rest := "," + text.String()[1:]
	if rest == ",}\n" {
		rest = "\n}\n"
	}
	_, err := fmt.Fprintf(w, "{\n  \"schema\": %d%s", Schema, rest)
	return err
}

// jsonRecord is a record as one flat object, with its keys in a fixed order.
type jsonRecord audit.Record

func (r jsonRecord) MarshalJSON() ([]byte, error) {
	text := []byte{'{'}
	add := func(key string, value []byte) { text = append(append(fmt.Appendf(text, "%q:", key), value...), ',') }
	for _, label := range audit.Labels {
		if value := *label.Of((*audit.Record)(&r)); value != "" {
			quoted, err := json.Marshal(value)
			if err != nil {
				return nil, err
			}
			add(label.Key, quoted)
		}
	}
	for _, c := range audit.Columns {
		if x, known := r.Values[c.Key]; known {
			if math.IsNaN(x) || math.IsInf(x, 0) {
				return nil, fmt.Errorf("%s of %s at %s is %g", c.Key, r.Source, r.Time, x)
			}
			add(string(c.Key), []byte(formatNumber(c.Key, x)))
		}
	}
	return append(bytes.TrimSuffix(text, []byte{','}), '}'), nil
}

// formatNumber gives the fewest digits that read back as x.
func formatNumber(key audit.Key, x float64) string {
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
	for _, label := range audit.Labels {
		if raw := fields[label.Key]; raw != nil {
			if err := json.Unmarshal(raw, label.Of((*audit.Record)(r))); err != nil {
				return fmt.Errorf("%s is not text", label.Key)
			}
		}
	}
	r.Values = map[audit.Key]float64{}
	for _, c := range audit.Columns {
		if raw := fields[string(c.Key)]; raw != nil && string(raw) != "null" {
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
	var saved struct {
		Schema int `json:"schema"`
		savedResult
	}
	if err := json.Unmarshal(bytes.TrimPrefix(text, []byte("\ufeff")), &saved); err != nil {
		return nil, err
	}
	if err := checkSchema(saved.Schema); err != nil {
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

func checkSchema(n int) error {
	if n != Schema {
		return fmt.Errorf("its schema is %d, and this version of hsbdiag reads %d", n, Schema)
	}
	return nil
}
