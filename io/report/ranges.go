package report

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/plot"
)

func isFinite(x float64) bool { return !math.IsNaN(x) && !math.IsInf(x, 0) }

func anyFinite(values []float64) bool { return slices.ContainsFunc(values, isFinite) }

// finiteRange returns the least and greatest finite values. If there is none, least > most.
func finiteRange(lists ...[]float64) (least, most float64) {
	least, most = math.Inf(1), math.Inf(-1)
	for _, values := range lists {
		for _, x := range values {
			if isFinite(x) {
				least, most = min(least, x), max(most, x)
			}
		}
	}
	return least, most
}

// magnitude returns the largest finite magnitude, or 0 if there is none.
func magnitude(lists ...[]float64) float64 {
	least, most := finiteRange(lists...)
	return max(-least, most, 0)
}

// setAxisRange sets an axis to hold a range, with a margin. The axis is never so short
// that the round-off of a constant would fill it.
func setAxisRange(axis *plot.Axis, least, most float64) {
	margin := max(0.06*(most-least), 1e-5*max(-least, most))
	if margin == 0 {
		margin = 1
	}
	axis.Min, axis.Max = least-margin, most+margin
}

// scaledUnits returns the units in which a size is from 1 to 1000, and how many of the
// given units make one of them. For 6912 J it returns 1000 and "kJ".
func scaledUnits(size float64, units string) (factor float64, label string) {
	if size == 0 {
		return 1, units
	}
	thousands := int(math.Floor(math.Log10(size)/3 + 1e-12))
	if thousands == 0 {
		return 1, units
	}
	factor = math.Pow10(3 * thousands)
	if prefixed, possible := withPrefix(units, thousands); possible {
		return factor, prefixed
	}
	return factor, fmt.Sprintf("1e%d %s", 3*thousands, units)
}

// scaledUnitsInText is [scaledUnits] for units that follow a number, as in "1.4 × 1e3 kg/s".
func scaledUnitsInText(size float64, units string) (factor float64, label string) {
	factor, label = scaledUnits(size, units)
	if label != units && strings.HasPrefix(label, "1e") {
		label = "× " + label
	}
	return factor, label
}

// withPrefix multiplies units by a power of 1000 with an SI prefix, if they can take one.
func withPrefix(units string, thousands int) (prefixed string, possible bool) {
	prefixes := []string{"a", "f", "p", "n", "µ", "m", "", "k", "M", "G", "T", "P", "E", "Z", "Y"}
	at := slices.Index(prefixes, "") + thousands
	symbol, _, _ := strings.Cut(units, "/")
	switch symbol {
	case "J", "W", "K", "g", "mol":
	case "mm", "mmol":
		units = units[1:]
		at--
	case "kg":
		if thousands > 0 { // People do not use the units Mg and Gg.
			return "", false
		}
		units = units[1:]
		at++
	default:
		return "", false
	}
	if at < 0 || at >= len(prefixes) {
		return "", false
	}
	return prefixes[at] + units, true
}
