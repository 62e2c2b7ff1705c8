package model

import (
	"regexp"
	"slices"
	"strings"

	"github.com/hsbdiag/hsbdiag/internal/field/calendar"
	"github.com/hsbdiag/hsbdiag/internal/store"
)

// labels are the attributes that say what a variable is.
type labels struct {
	units, standardName, longName, positive string

	operation     operation
	stepSeconds   float64 // between the values that went into a record, or 0
	recordSeconds float64 // between records, or 0
	everyRecord   bool    // the two intervals are the same
	ioipsl        bool
}

// An operation is what was done to make a record.
type operation int

const (
	unlabelled operation = iota
	instant
	average
	useless // to a budget: a maximum or a sum over time, or a mean over part of a cell
)

// readLabels takes the name of the variable's time dimension, if it has one.
func readLabels(a store.Attrs, timeName string) labels {
	l := labels{
		units: a.Text("units"), standardName: a.Text("standard_name"), longName: a.Text("long_name"),
		positive: strings.ToLower(a.Text("positive")),
	}
	online := strings.ToLower(a.Text("online_operation"))
	l.operation = l.operation.then(online)
	for _, m := range cellMethod.FindAllStringSubmatch(remark.ReplaceAllString(strings.ToLower(a.Text("cell_methods")), " "), -1) {
		names, method, where, over := strings.Fields(strings.ReplaceAll(m[1], ":", " ")), m[2], m[3], m[4]
		if slices.ContainsFunc(names, func(n string) bool { return strings.HasPrefix(n, "time") || strings.EqualFold(n, timeName) }) {
			l.operation = l.operation.then(method)
		}
		if strings.Contains(where, "ice") && over == "" {
			l.operation = useless
		}
	}

	seconds := func(name string) float64 {
		if n, isNumber := a.Number(name); isNumber {
			return n
		}
		n, _ := calendar.ParseDuration(a.Text(name))
		return n
	}
	l.stepSeconds, l.recordSeconds = seconds("interval_operation"), seconds("interval_write")
	l.everyRecord = l.stepSeconds > 0 && l.stepSeconds == l.recordSeconds ||
		a.Text("interval_write") != "" && a.Text("interval_write") == a.Text("interval_operation")
	l.ioipsl = strings.HasSuffix(online, "(x)") && a["interval_write"].Type.Numeric()
	return l
}

var (
	// cellMethod matches "name: [name: ...] method [where type [over type]]", of section 7.3 of CF.
	cellMethod = regexp.MustCompile(`((?:[\w-]+: *)+)(\w+)(?: +where +(\w+)(?: +over +(\w+))?)?`)
	remark     = regexp.MustCompile(`\([^)]*\)`)
)

// then returns what a further method over time makes of a record. A tool may have
// averaged snapshots, but a mean of maxima is still no mean.
func (o operation) then(method string) operation {
	switch {
	case o == useless || method == "" || method == "once":
		return o
	case method == "point" || strings.HasPrefix(method, "inst"):
		return instant
	case method == "mean" || strings.HasPrefix(method, "ave"):
		return average
	}
	return useless
}

// measure returns the variable that cell_measures names as the area or the volume, or "".
func measure(a store.Attrs, kind string) string {
	words := strings.Fields(strings.ReplaceAll(a.Text("cell_measures"), ":", ": "))
	if at := slices.Index(words, kind+":"); at >= 0 && at+1 < len(words) {
		return words[at+1]
	}
	return ""
}
