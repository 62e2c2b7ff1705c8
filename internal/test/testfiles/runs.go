// Package testfiles makes the inputs of tests: copies of the real runs in
// testdata, and NetCDF files that are built or edited in memory.
package testfiles

import (
	"encoding/csv"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
)

// root is the module's top directory. It is found before any test can change the working directory.
var root = func() string {
	dir, _ := os.Getwd()
	for dir != filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			break
		}
		dir = filepath.Dir(dir)
	}
	return dir
}()

// Path returns the place of something in testdata, such as "nemo-5.0/gyre_leak".
func Path(name string) string { return filepath.Join(root, "testdata", name) }

// Corpus returns the folder of further runs that HSBDIAG_CORPUS names. It skips
// the test if there is none.
func Corpus(t testing.TB) string {
	t.Helper()
	dir := os.Getenv("HSBDIAG_CORPUS")
	if dir == "" {
		t.Skip("HSBDIAG_CORPUS is not set")
	}
	return dir
}

// CopyRun copies files of a run in testdata to a new temporary directory, and returns that directory. It copies the
// files that match any of the patterns, or all the files if there are no patterns.
func CopyRun(t testing.TB, run string, patterns ...string) string {
	t.Helper()
	if patterns == nil {
		patterns = []string{"*"}
	}
	dir := t.TempDir()
	for _, pattern := range patterns {
		for _, path := range Glob(t, Path(run), pattern) {
			if info, err := os.Stat(path); err == nil && info.IsDir() {
				check(t, os.CopyFS(filepath.Join(dir, info.Name()), os.DirFS(path)))
				continue
			}
			data, err := os.ReadFile(path)
			check(t, err)
			Write(t, filepath.Join(dir, filepath.Base(path)), string(data))
		}
	}
	return dir
}

// Glob returns the files in a directory that match a pattern. There must be some.
func Glob(t testing.TB, dir, pattern string) []string {
	t.Helper()
	paths, err := filepath.Glob(filepath.Join(dir, pattern))
	check(t, err)
	if paths == nil {
		t.Fatalf("%s has no %s", dir, pattern)
	}
	return paths
}

// Remove deletes the files in a directory that match a pattern.
func Remove(t testing.TB, dir, pattern string) {
	t.Helper()
	for _, path := range Glob(t, dir, pattern) {
		check(t, os.Remove(path))
	}
}

// Write makes a file with the given text.
func Write(t testing.TB, path, text string) {
	t.Helper()
	check(t, os.WriteFile(path, []byte(text), 0o644))
}

// Table reads a CSV file such as expected.csv. The result is indexed by the first cell of a row, and then by the name
// of a column. It leaves out the cells that are not numbers.
func Table(t testing.TB, path string) map[string]map[string]float64 {
	t.Helper()
	data, err := os.ReadFile(path)
	check(t, err)
	lines, err := csv.NewReader(strings.NewReader(string(data))).ReadAll()
	check(t, err)
	columnNames := lines[0]
	rows := map[string]map[string]float64{}
	for _, line := range lines[1:] {
		row := map[string]float64{}
		for n, cell := range line {
			if x, err := strconv.ParseFloat(cell, 64); err == nil {
				row[columnNames[n]] = x
			}
		}
		rows[line[0]] = row
	}
	return rows
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
