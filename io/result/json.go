package result

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/hsbdiag/hsbdiag/diag/audit"
	"github.com/hsbdiag/hsbdiag/internal/output"
)

// A jsonResult is a result as JSON holds it, after the schema. Each record is one flat
// object of labels and numbers.
type jsonResult struct {
	Records    []json.RawMessage          `json:"records"`
	Columns    audit.Columns              `json:"columns,omitempty"` // only the further ones
	Northward  []audit.NorthwardTransport `json:"northward_transport,omitempty"`
	Warnings   []string                   `json:"warnings"`
	Provenance audit.Provenance           `json:"provenance"`
}

// jsonResultKeys are the keys of a saved result's outermost object.
var jsonResultKeys = []string{"schema", "records", "columns", "northward_transport", "warnings", "provenance"}

// WriteJSON writes the outcome of an audit as the command of that name prints it.
func WriteJSON[
	T audit.Result | audit.Inspection | audit.Check | audit.Location | audit.Comparison | audit.Request,
](w io.Writer, outcome *T) error {
	if r, isResult := any(outcome).(*audit.Result); isResult {
		return writeJSONResult(w, r)
	}
	return output.WriteObject(w, outcome)
}

func writeJSONResult(w io.Writer, r *audit.Result) error {
	columns, err := columnsToSave(r)
	if err != nil {
		return err
	}
	// No list is nil, so that an empty one is written as [] and not as null.
	saved := jsonResult{
		Records:    make([]json.RawMessage, len(r.Records)),
		Columns:    r.FurtherColumns,
		Northward:  r.NorthwardTransport,
		Warnings:   append([]string{}, r.Warnings...),
		Provenance: r.Provenance,
	}
	saved.Provenance.Files = append([]string{}, r.Provenance.Files...)
	for n := range r.Records {
		saved.Records[n], err = encodeRecord(&r.Records[n], columns)
		if err != nil {
			return err
		}
	}
	return output.WriteObject(w, saved)
}

// encodeRecord writes the labels and numbers that a record has, in the order of the columns.
func encodeRecord(r *audit.Record, columns audit.Columns) (json.RawMessage, error) {
	var members []string
	for _, label := range labels {
		if text := *label.field(r); text != "" {
			members = append(members, quote(label.key)+":"+quote(text))
		}
	}
	for _, c := range columns {
		x, known := r.Values[c.Key]
		if !known {
			continue
		}
		if math.IsNaN(x) || math.IsInf(x, 0) {
			return nil, fmt.Errorf("%s of %s at %s is %g, which JSON cannot hold", c.Key, r.Source, r.Time, x)
		}
		members = append(members, quote(c.Key)+":"+formatNumber(c.Key, x))
	}
	return json.RawMessage("{" + strings.Join(members, ",") + "}"), nil
}

// quote writes text as a JSON string.
func quote(text string) string {
	quoted, _ := json.Marshal(text) // Any string can be encoded.
	return string(quoted)
}

func (l *loader) readJSON(text []byte) error {
	const byteOrderMark = "\ufeff"
	text = bytes.TrimPrefix(text, []byte(byteOrderMark))

	// The schema is checked first, because a later one may give any other key another form.
	if err := l.readJSONFrame(text); err != nil {
		return err
	}
	var saved jsonResult
	if err := json.Unmarshal(text, &saved); err != nil {
		return err
	}
	if saved.Records == nil {
		return errNoRecords
	}
	l.result.Warnings = saved.Warnings
	l.result.Provenance = saved.Provenance
	l.result.NorthwardTransport = saved.Northward
	l.addColumns(saved.Columns...)
	for _, object := range saved.Records {
		record, err := l.decodeRecord(object)
		if err != nil {
			return err
		}
		l.result.Records = append(l.result.Records, record)
	}
	return nil
}

// readJSONFrame checks the schema, and notes any unknown keys beside it.
func (l *loader) readJSONFrame(text []byte) error {
	var members map[string]json.RawMessage
	if err := json.Unmarshal(text, &members); err != nil {
		return err
	}
	var schema int
	if raw := members["schema"]; raw != nil {
		if err := json.Unmarshal(raw, &schema); err != nil {
			return errors.New("its schema is not a whole number")
		}
	}
	for key := range members {
		if !slices.Contains(jsonResultKeys, key) {
			l.leaveOut("the key", key, "this version does not know it")
		}
	}
	return checkSchema(schema)
}

func (l *loader) decodeRecord(object json.RawMessage) (audit.Record, error) {
	record := audit.Record{Values: map[string]float64{}}
	var members map[string]json.RawMessage
	if err := json.Unmarshal(object, &members); err != nil {
		return record, errors.New("a record is not an object")
	}
	for _, label := range labels {
		raw := members[label.key]
		if raw == nil {
			continue
		}
		if err := json.Unmarshal(raw, label.field(&record)); err != nil {
			return record, fmt.Errorf("%s is not text", label.key)
		}
		delete(members, label.key)
	}
	var malformed []string
	for key, raw := range members {
		x, numberErr := strconv.ParseFloat(string(raw), 64)
		keyErr := checkKey(key)
		switch {
		case string(raw) == "null": // The value is unknown.
		case keyErr != nil:
			l.leaveOut("the records' key", key, keyErr.Error())
		case numberErr == nil:
			record.Values[key] = x
		case l.described[key]:
			malformed = append(malformed, key)
		default:
			l.leaveOut("a value of the records' key", key, "it is not a finite number")
		}
	}
	if len(malformed) > 0 {
		return record, fmt.Errorf("%s is not a number", slices.Min(malformed))
	}
	return record, nil
}
