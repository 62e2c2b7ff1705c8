package contract

import (
	"bytes"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"os/exec"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/hsbdiag/hsbdiag/diag/audit"
	"github.com/hsbdiag/hsbdiag/internal/store/netcdf"
	"github.com/hsbdiag/hsbdiag/internal/test/testfiles"
	"github.com/hsbdiag/hsbdiag/io/result"
)

// recordLines lists the keys of a record as JSON has them, with the units of each number.
func recordLines(t *testing.T) (lines []string) {
	// The record has every label and every number.
	record := audit.Record{Values: map[string]float64{}}
	for _, field := range reflect.ValueOf(&record).Elem().Fields() {
		if field.Kind() == reflect.String && field.CanSet() {
			field.SetString("text")
		}
	}
	units := map[string]string{}
	for _, column := range (&audit.Result{}).Columns() {
		record.Values[column.Key] = 1
		units[column.Key] = " [" + column.Units + "]"
	}

	var text bytes.Buffer
	if err := result.WriteJSON(&text, &audit.Result{Records: []audit.Record{record}}); err != nil {
		t.Fatal(err)
	}
	var saved struct {
		Records []map[string]json.RawMessage `json:"records"`
	}
	if err := json.Unmarshal(text.Bytes(), &saved); err != nil || len(saved.Records) != 1 {
		t.Fatalf("one record is saved as %s (%v)", &text, err)
	}
	for key := range saved.Records[0] {
		lines = append(lines, "record "+key+units[key])
	}
	return lines
}

// csvLines lists the columns of a CSV file with their places. So a new column can only go at the end.
func csvLines(t *testing.T) (lines []string) {
	var text bytes.Buffer
	if err := result.WriteCSV(&text, &audit.Result{}); err != nil {
		t.Fatal(err)
	}
	keys, err := csv.NewReader(&text).Read()
	if err != nil {
		t.Fatal(err)
	}
	for n, key := range keys {
		lines = append(lines, fmt.Sprintf("csv %03d %s", n+1, key))
	}
	return lines
}

// mapLines lists the variables of the map files that the commands write.
func mapLines(t *testing.T, program string) (lines []string) {
	const exitFailedVerdict = 1
	run := testfiles.Path("nemo-5.0/gyre_leak")
	for _, args := range [][]string{
		{"run", "--layers", "0,700"}, // This maps several series, which follow one another.
		{"run", "--layers", "0,700", "--from", "restart"},
		{"locate"},
	} {
		path := filepath.Join(t.TempDir(), "maps.nc")
		command := exec.Command(program, append(args, run, "--maps", path)...)
		text, err := command.CombinedOutput()
		if err != nil && command.ProcessState.ExitCode() != exitFailedVerdict {
			t.Fatalf("%v: %v\n%s", args, err, text)
		}
		for _, variable := range variablesOf(t, path) {
			lines = append(lines, "map "+args[0]+" "+variable)
		}
	}
	return lines
}

// variablesOf describes each variable of a NetCDF file by its name, its dimensions and its units.
func variablesOf(t *testing.T, path string) (descriptions []string) {
	t.Helper()
	file, err := netcdf.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = file.Close() }() // The file is only read.
	for _, v := range file.Vars {
		attrs, err := v.Attrs()
		if err != nil {
			t.Fatal(err)
		}
		var dims []string
		for _, dim := range v.Dims {
			dims = append(dims, dim.Name)
		}
		description := v.Name + "(" + strings.Join(dims, ",") + ")"
		units, _, _ := strings.Cut(attrs.Text("units"), " since ") // The origin of time depends on the run.
		if units != "" {
			description += " [" + units + "]"
		}
		descriptions = append(descriptions, description)
	}
	return descriptions
}
