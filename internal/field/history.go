package field

import (
	"cmp"
	"regexp"
	"strings"

	"github.com/hsbdiag/hsbdiag/internal/field/calendar"
)

// A history is what a file's attribute of that name shows that NCO and CDO have done along time.
// Neither tool keeps cell_methods true: ncrcat adds "mean" although it only joins files, and CDO
// leaves "point" on a mean. Each field holds the name of an operator, or "".
type history struct {
	joined string
	// averagedWithBounds has averaged the time bounds too, so they are shorter than the mean's period.
	averagedWithBounds string
	averaged           string
	// unweighted has averaged records that may be months, and has given each the same weight.
	unweighted string
	// reduced has made extremes, sums or the like.
	reduced string
	// retimed may have changed the lengths of the records.
	retimed string
	// shiftedByMonths and shiftedByYears have moved records to months of other lengths, in some calendars.
	shiftedByMonths, shiftedByYears string
}

// cdoPeriods matches the first part of the name of a CDO operator that works along time.
const cdoPeriods = `(?:^|[ -])((?:tim|timsel|timcum|run|y?hour|y?day|ydrun|y?mon|y?seas|year|yearmon)`

var (
	ncoCommand = regexp.MustCompile(`(?:^|[ /])(ncrcat|ncra|ncea|nces|ncwa|ncclimo)(?: |$)`)
	ncwaOver   = regexp.MustCompile(` (?:-a ?|--(?:avg|average)[ =])(\S+)`)
	ncoWeights = regexp.MustCompile(` (?:-w|--wgt|--weight)`)
	cdoCommand = regexp.MustCompile(`(?:^|[ /])cdo `)
	cdoMean    = regexp.MustCompile(cdoPeriods + `(?:mean|avg))[ ,]`)
	cdoOther   = regexp.MustCompile(cdoPeriods + `(?:min|max|range|sum|std1?|var1?|pctl))[ ,]`)
	cdoRetime  = regexp.MustCompile(`[ -](setcalendar|settaxis|settbounds),`)
	cdoShift   = regexp.MustCompile(`[ -]shifttime,[-+]?\d+(mon|y)`)
	// ofEqualRecords matches the means that weigh months by their days, or whose records are shorter than months.
	ofEqualRecords = regexp.MustCompile(`^(y?hour|y?day|ydrun|y?mon|yearmon)`)
)

// readHistory takes the name of the time coordinate, or of its dimension.
func readHistory(text, timeName string) (h history) {
	for line := range strings.Lines(text) {
		if match := ncoCommand.FindStringSubmatch(line); match != nil {
			h.addNCO(match[1], line, timeName)
		} else if cdoCommand.MatchString(line) {
			h.addCDO(line)
		}
	}
	return h
}

// ToolAlongTime returns the operator that has combined the records of a file or changed their times, or "".
func ToolAlongTime(historyText, timeName string) string {
	h := readHistory(historyText, timeName)
	return cmp.Or(h.averagedWithBounds, h.averaged, h.reduced, h.retimed)
}

func (h *history) addNCO(operator, line, timeName string) {
	switch over := ncwaOver.FindStringSubmatch(line); {
	case operator == "ncrcat":
		h.joined = operator
	case operator == "ncea" || operator == "nces": // These average the members of an ensemble.
	case operator == "ncwa" && over != nil && !strings.Contains(over[1], timeName):
	default:
		h.averagedWithBounds = operator
		if !ncoWeights.MatchString(line) && operator != "ncclimo" {
			h.unweighted = operator
		}
	}
}

func (h *history) addCDO(line string) {
	for _, match := range cdoMean.FindAllStringSubmatch(strings.ReplaceAll(line, " ", "  "), -1) {
		h.averaged = match[1]
		if !ofEqualRecords.MatchString(match[1]) {
			h.unweighted = "cdo " + match[1]
		}
	}
	if match := cdoOther.FindStringSubmatch(line); match != nil {
		h.reduced = match[1]
	}
	if match := cdoRetime.FindStringSubmatch(line); match != nil {
		h.retimed = match[1]
	}
	if match := cdoShift.FindStringSubmatch(line); match != nil && match[1] == "mon" {
		h.shiftedByMonths = "shifttime"
	} else if match != nil {
		h.shiftedByYears = "shifttime"
	}
}

// retimedIn returns the operator that may have changed the lengths of the records in a calendar, or "".
func (h *history) retimedIn(c calendar.Calendar) string {
	switch c {
	case calendar.Day360:
		return h.retimed
	case calendar.NoLeap, calendar.AllLeap:
		return cmp.Or(h.retimed, h.shiftedByMonths)
	}
	return cmp.Or(h.retimed, h.shiftedByMonths, h.shiftedByYears)
}
