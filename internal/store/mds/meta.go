package mds

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/hsbdiag/hsbdiag/internal/store"
)

// A meta is what a .meta file says of the .data file beside it.
type meta struct {
	extents   []extent // x, y and perhaps z
	valueType store.Type
	records   int
	fields    []string  // nil unless it names them
	step      []float64 // one number, or none
	times     []float64 // one for a snapshot, two for a mean, or none [s]
	missing   []float64
}

// An extent is the part of one dimension that a file holds. Its indices count from 1.
type extent struct{ global, first, last int }

func (e extent) length() int { return e.last - e.first + 1 }

// largestCount is a bound on any size or index. It keeps their sums from overflowing.
const largestCount = 1 << 30

var (
	comment = regexp.MustCompile(`(?s)/\*.*?\*/`)
	// entry matches one assignment, as in "nDims = [ 3 ];" or "fldList = { 'THETA' };".
	entry  = regexp.MustCompile(`^\s*(\w+)\s*=\s*[\[{]((?:'[^'\n]*'|[^\[\]{}'])*)[\]}]\s*;`)
	quoted = regexp.MustCompile(`'([^']*)'`)
)

// entries holds the text between the brackets of each assignment.
type entries map[string]string

func parseEntries(text string) (entries, error) {
	all := entries{}
	text = comment.ReplaceAllString(text, " ")
	for strings.TrimSpace(text) != "" {
		match := entry.FindStringSubmatch(text)
		if match == nil {
			return nil, fmt.Errorf("it has the text %.30q, where NAME = [ VALUES ]; should be", strings.TrimSpace(text))
		}
		all[match[1]], text = match[2], text[len(match[0]):]
	}
	return all, nil
}

// numbers returns those of an entry, which must have from least to most of them.
func (e entries) numbers(name string, least, most int) (numbers []float64, err error) {
	for _, word := range strings.Fields(strings.ReplaceAll(e[name], ",", " ")) {
		x, err := strconv.ParseFloat(word, 64)
		if err != nil || math.IsNaN(x) || math.IsInf(x, 0) {
			return nil, fmt.Errorf("its %s holds %.30q, which is no number", name, word)
		}
		numbers = append(numbers, x)
	}
	if len(numbers) < least || len(numbers) > most {
		return nil, fmt.Errorf("its %s has %d numbers, and not %d", name, len(numbers), most)
	}
	return numbers, nil
}

// counts returns the positive whole numbers of an entry that must have so many.
func (e entries) counts(name string, many int) (counts []int, err error) {
	numbers, err := e.numbers(name, many, many)
	for _, x := range numbers {
		if x < 1 || x > largestCount || x != math.Floor(x) {
			return nil, fmt.Errorf("its %s holds %g, which is no size or index", name, x)
		}
		counts = append(counts, int(x))
	}
	return counts, err
}

// parseMeta returns an error that reads as a clause about the file.
func parseMeta(text string) (*meta, error) {
	e, err := parseEntries(text)
	if err != nil {
		return nil, err
	}
	m := &meta{}
	for _, read := range []func(entries) error{m.readExtents, m.readType, m.readFields, m.readTimes} {
		if err := read(e); err != nil {
			return nil, err
		}
	}
	return m, nil
}

func (m *meta) readExtents(e entries) error {
	dims, err := e.counts("nDims", 1)
	if err != nil {
		return err
	}
	if dims[0] > len(dimensionNames) {
		return fmt.Errorf("its nDims is %d, but only x, y and z are read", dims[0])
	}
	list, err := e.counts("dimList", 3*dims[0])
	if err != nil {
		return err
	}
	for each := range slices.Chunk(list, 3) {
		if each[1] > each[2] || each[2] > each[0] {
			return fmt.Errorf("its dimList has the indices %d to %d of %d", each[1], each[2], each[0])
		}
		m.extents = append(m.extents, extent{global: each[0], first: each[1], last: each[2]})
	}
	return nil
}

func (m *meta) readType(e entries) error {
	types := map[string]store.Type{"'float32'": store.Float32, "'float64'": store.Float64}
	m.valueType = types[strings.TrimSpace(e["dataprec"]+e["format"])] // Old versions call it the format.
	if m.valueType == 0 {
		return errors.New("its dataprec is neither 'float32' nor 'float64'")
	}
	return nil
}

func (m *meta) readFields(e entries) error {
	records, err := e.counts("nrecords", 1)
	if err != nil {
		return err
	}
	m.records = records[0]
	for _, match := range quoted.FindAllStringSubmatch(e["fldList"], -1) {
		m.fields = append(m.fields, strings.TrimSpace(match[1]))
	}
	if _, counted := e["nFlds"]; !counted && m.fields == nil {
		return nil
	}
	count, err := e.counts("nFlds", 1)
	if err == nil && (count[0] != len(m.fields) || count[0] > m.records) {
		err = fmt.Errorf("its nFlds is %d, but it has %d names and %d records", count[0], len(m.fields), m.records)
	}
	return err
}

func (m *meta) readTimes(e entries) (err error) {
	m.step, err = e.numbers("timeStepNumber", 0, 1)
	if err != nil {
		return err
	}
	m.missing, err = e.numbers("missingValue", 0, 1)
	if err != nil {
		return err
	}
	m.times, err = e.numbers("timeInterval", 0, 2)
	if err == nil && !slices.IsSorted(m.times) {
		err = errors.New("its timeInterval runs backward")
	}
	return err
}
