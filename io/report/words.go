package report

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/hsbdiag/hsbdiag/diag/audit"
	"github.com/hsbdiag/hsbdiag/internal/ocean"
)

// shortNumber gives a number to a few significant digits. A number from 0.001 to
// 100000 has no exponent, and keeps all the digits before its point.
func shortNumber(x float64, digits int) string {
	size := math.Abs(x)
	if size != 0 && (size < 1e-3 || size >= 1e5) {
		return fmt.Sprintf("%.*e", digits-1, x)
	}
	wholeDigits := len(strconv.Itoa(int(size + 0.5)))
	return fmt.Sprintf("%.*g", max(digits, wholeDigits), x+0) // Adding 0 turns -0 into 0.
}

// shortDate leaves out seconds that are zero, and the whole time of day if it is midnight.
func shortDate(time string) string {
	time = strings.TrimSuffix(time, "T00:00:00")
	time = strings.TrimSuffix(time, ":00")
	return strings.Replace(time, "T", " ", 1)
}

// dayOf leaves out the time of day.
func dayOf(time string) string {
	date, _, _ := strings.Cut(time, "T")
	return date
}

// yearOf takes a date that has no time of day.
func yearOf(date string) string { return date[:max(0, len(date)-len("-MM-DD"))] }

// plural counts a noun, as in "1 record" or "2 records".
func plural(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// listInWords joins one or more names, as in "heat, salt and volume".
func listInWords(names []string) string {
	last := len(names) - 1
	if last == 0 {
		return names[0]
	}
	return strings.Join(names[:last], ", ") + " and " + names[last]
}

// capitalised returns text with its first letter in upper case.
func capitalised(text string) string {
	_, size := utf8.DecodeRuneInString(text)
	return strings.ToUpper(text[:size]) + text[size:]
}

// typeset writes units as they are in print, as in "W/m²".
func typeset(units string) string {
	return strings.NewReplacer("m2", "m²", "m3", "m³", "degC", "°C", "+/-", "±").Replace(units)
}

// typesetCF is [typeset] for units that are spelled as CF spells them.
func typesetCF(units string) string { return typeset(ocean.Units(units).Text()) }

// describeInterval gives an interval's series and dates, and its steps if they are known.
func describeInterval(in audit.Interval) string {
	text := fmt.Sprintf("%s, %s to %s", inRegion(in.Source, in.Region), shortDate(in.Start), shortDate(in.End))
	if in.StartStep != nil && in.EndStep != nil {
		text += fmt.Sprintf(" (steps %d to %d)", *in.StartStep+1, *in.EndStep)
	}
	return text
}

// inRegion adds to a name the part of the ocean that it is about, unless that is "".
func inRegion(name, region string) string {
	if region == "" {
		return name
	}
	return name + " (" + region + ")"
}

// describeGap gives what is missing, and the remedy.
func describeGap(g audit.Gap) string { return g.Why + "; " + g.Remedy }

// describeGaps describes some gaps, and leaves out any repeats.
func describeGaps(gaps []audit.Gap) (items []string) {
	for _, g := range gaps {
		if text := describeGap(g); !slices.Contains(items, text) {
			items = append(items, text)
		}
	}
	return items
}

// titleOf returns the name of a quantity as a title or a sentence starts with it, as in "Ice heat".
func titleOf(quantity string) string {
	if strings.HasPrefix(quantity, "ice_") || strings.HasPrefix(quantity, "total_") {
		quantity = strings.ReplaceAll(quantity, "_", " ")
	}
	return capitalised(quantity)
}
