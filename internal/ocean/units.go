package ocean

import (
	"strings"
	"unicode"

	"github.com/hsbdiag/hsbdiag/diag/hsb"
	"github.com/hsbdiag/hsbdiag/mpp"
)

// Units are spelled as CF spells them, as in "g m-2 s-1".
type Units string

// Per returns the units divided by one more factor, such as "m-2".
func (u Units) Per(factor string) Units { return u + Units(" "+factor) }

// PerYear is the factor that makes a trend of a content. The year has 365.25 days.
const PerYear = "Julian_year-1"

// Text returns the units as they are shown to people, as in "g/m2/s".
func (u Units) Text() string {
	if u == "1e-3" {
		return "psu"
	}
	var text strings.Builder
	for n, factor := range strings.Fields(strings.ReplaceAll(string(u), "Julian_year", "yr")) {
		symbol, power, hasMinus := strings.Cut(factor, "-")
		divides := hasMinus && !unicode.IsDigit(rune(factor[0])) // The minus in a number such as 1e-6 is no division.
		switch {
		case divides && power == "1":
			text.WriteString("/" + symbol)
		case divides:
			text.WriteString("/" + symbol + power)
		case n > 0:
			text.WriteString(" " + factor)
		default:
			text.WriteString(factor)
		}
	}
	return text.String()
}

// Key returns the units as they end the key of a number, as in "g_m2_s".
func (u Units) Key() string { return strings.NewReplacer("/", "_", " ", "_").Replace(u.Text()) }

// OverTime takes the units of a rate. It returns those of what the rate brings in some
// time, and the unit of that time [s]. So "W m-2" gives "J m-2" and 1.
func (u Units) OverTime() (brought Units, seconds float64) {
	if rest, found := strings.CutSuffix(string(u), " "+PerYear); found {
		return Units(rest), hsb.Year
	}
	if rest, found := strings.CutSuffix(string(u), " s-1"); found {
		return Units(rest), 1
	}
	if rest, found := strings.CutPrefix(string(u), "W "); found {
		return Units("J " + rest), 1
	}
	return u + " s", 1
}

// Constants says which of a run's constants take part in a conversion.
type Constants int

// The sets of constants. The value of each is the number of constants in it.
const (
	NoConstants            Constants = iota
	Density                          // rho0
	DensityAndHeatCapacity           // rho0 cp
)

// Values returns the constants of the set, in the order in which they are applied.
func (c Constants) Values(run hsb.Constants) []float64 { return []float64{run.Rho0, run.Cp}[:c] }

// A Conversion turns an amount, which is a tracer times a volume, into the units
// of a result. It multiplies by the constants and by Times, and divides by Over.
// The steps are kept apart, as their order decides the last bit.
type Conversion struct {
	Units       Units
	Constants   Constants
	Times, Over float64 // 0 stands for 1
}

// Apply converts an amount, and rounds once at the end.
func (c Conversion) Apply(constants hsb.Constants, amount mpp.DoubleDouble) float64 {
	for _, constant := range c.Constants.Values(constants) {
		amount = amount.Mul(constant)
	}
	if c.Times != 0 {
		amount = amount.Mul(c.Times)
	}
	if c.Over != 0 {
		amount = amount.Div(c.Over)
	}
	return amount.Hi
}

// Factor returns what an amount of 1 converts to, in plain float64 arithmetic.
func (c Conversion) Factor(constants hsb.Constants) float64 {
	factor := 1.0
	for _, constant := range c.Constants.Values(constants) {
		factor *= constant
	}
	if c.Times != 0 {
		factor *= c.Times
	}
	if c.Over != 0 {
		factor /= c.Over
	}
	return factor
}
