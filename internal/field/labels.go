package field

import (
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/hsbdiag/hsbdiag/internal/store"
)

// Labels are what a variable's attributes say that it is.
type Labels struct {
	Units, StandardName, LongName string
	Positive                      string // "up", "down" or ""
	Operation                     Operation

	// A [Dialect] may fill in the rest.

	Writer               string  // the program that wrote the variable
	StepSeconds          float64 // the time between the values that went into a record, or 0
	Cadence              Cadence // the time between the records that the model wrote
	SampledOncePerRecord bool    // whether those two times are the same
	AlwaysGregorian      bool    // whether its "gregorian" calendar holds before 1582 too
	// SharesRecords says that the writer puts means, and snapshots of the ends of their periods,
	// in the same records. A time coordinate may then be that of either kind.
	SharesRecords bool
	MaskingHint   string // names an option of the writer that blanks wet cells

	// beforeLastMean is what the operation was before a last "mean" over the time dimension. NCO adds
	// those words when it only joins files, too. It is Unlabelled if the methods do not end so.
	beforeLastMean Operation
}

// An Operation is what was done over time to make a record.
type Operation int

// The operations.
const (
	Unlabelled Operation = iota
	Instant
	Average
	// Unusable is of no use to a budget: a maximum or a sum over time, or a mean over part of a cell.
	Unusable
)

// Then returns what a further method over time, such as "mean", makes of a record.
// A tool may have averaged snapshots, but a mean of maxima is still no mean.
func (o Operation) Then(method string) Operation {
	switch {
	case o == Unusable || method == "" || method == "once":
		return o
	case method == "point" || strings.HasPrefix(method, "inst"):
		return Instant
	case method == "mean" || strings.HasPrefix(method, "ave"):
		return Average
	}
	return Unusable
}

// A Dialect is what one family of programs writes beside CF's attributes. Any
// of its functions may be nil.
type Dialect struct {
	// Label adds to a variable's labels. CF's cell_methods are applied after it.
	Label func(attrs store.Attrs, labels *Labels)
	// SnapshotTime and MeanTime name the time coordinates of the two kinds of record, in a file that
	// has one for each. They may be "".
	SnapshotTime, MeanTime string
	// NominalAxes reports whether a variable lies on a curved grid, although its
	// horizontal axes, of which x is one, are labelled in degrees.
	NominalAxes func(attrs store.Attrs, x store.Dim) bool
}

var (
	// cellMethod matches "name: [name: ...] method [where type [over type]]", from section 7.3 of CF.
	cellMethod = regexp.MustCompile(`((?:[\w-]+: *)+)(\w+)(?: +where +(\w+)(?: +over +(\w+))?)?`)
	remark     = regexp.MustCompile(`\([^)]*\)`)
)

// readLabels takes the name of the variable's time dimension, or "" if it has none.
func readLabels(attrs store.Attrs, timeName string, dialects []Dialect) Labels {
	labels := Labels{
		Units:        attrs.Text("units"),
		StandardName: attrs.Text("standard_name"),
		LongName:     attrs.Text("long_name"),
		Positive:     strings.ToLower(attrs.Text("positive")),
	}
	for _, dialect := range dialects {
		if dialect.Label != nil {
			dialect.Label(attrs, &labels)
		}
	}
	isTime := func(name string) bool { return strings.HasPrefix(name, "time") || strings.EqualFold(name, timeName) }
	methods := remark.ReplaceAllString(strings.ToLower(attrs.Text("cell_methods")), " ")
	for _, match := range cellMethod.FindAllStringSubmatch(methods, -1) {
		names := strings.Fields(strings.ReplaceAll(match[1], ":", " "))
		method, where, over := match[2], match[3], match[4]
		if slices.ContainsFunc(names, isTime) {
			labels.beforeLastMean = Unlabelled
			if method == "mean" && len(names) == 1 {
				labels.beforeLastMean = labels.Operation
			}
			labels.Operation = labels.Operation.Then(method)
		}
		if strings.Contains(where, "ice") && over == "" {
			labels.Operation = Unusable
		}
	}
	return labels
}

// namesInMethods returns the dimensions and scalar coordinates that cell_methods speaks of.
func namesInMethods(attrs store.Attrs) (names []string) {
	methods := remark.ReplaceAllString(attrs.Text("cell_methods"), " ")
	for _, match := range cellMethod.FindAllStringSubmatch(methods, -1) {
		names = append(names, strings.Fields(strings.ReplaceAll(match[1], ":", " "))...)
	}
	return names
}

// Measure returns the variable that cell_measures names for a kind, which is "area"
// or "volume". It returns "" if there is none.
func Measure(attrs store.Attrs, kind string) string {
	words := strings.Fields(strings.ReplaceAll(attrs.Text("cell_measures"), ":", ": "))
	if at := slices.Index(words, kind+":"); at >= 0 && at+1 < len(words) {
		return words[at+1]
	}
	return ""
}

// NumbersIn returns the numbers of an attribute, which some files store as text.
func NumbersIn(attr store.Attr) []float64 {
	numbers := attr.Numbers
	for _, word := range strings.Fields(strings.ReplaceAll(attr.Text, ",", " ")) {
		x, err := strconv.ParseFloat(word, 64)
		if err != nil || math.IsNaN(x) {
			return nil
		}
		numbers = append(numbers, x)
	}
	return numbers
}
