package field

import (
	"fmt"
	"strings"
)

var unitsReplacer = strings.NewReplacer(
	" ", "", "*", "", "^", "", ".", "", "_", "", "(", "", ")", "", "²", "2", "³", "3", "°", "deg",
)

// NormalUnits returns a label of units in lower case, and without the spaces and
// signs in which files differ. So "W/m^2" and "w/m**2" both become "w/m2".
func NormalUnits(label string) string { return unitsReplacer.Replace(strings.ToLower(label)) }

// A UnitTable knows the units in which one kind of value may be stored.
type UnitTable struct {
	Usual   string             // the units to which the table converts
	factors map[string]float64 // by normal spelling
}

// NewUnitTable takes, for each factor to the usual units, the normal spellings that
// have it, with spaces between them.
func NewUnitTable(usual string, spellings map[float64]string) *UnitTable {
	table := &UnitTable{Usual: usual, factors: map[string]float64{}}
	for factor, list := range spellings {
		for _, spelling := range strings.Fields(list) {
			table.factors[spelling] = factor
		}
	}
	return table
}

// Factor returns what converts values with a label to the usual units.
func (t *UnitTable) Factor(label string) (factor float64, known bool) {
	factor, known = t.factors[NormalUnits(label)]
	return factor, known
}

// The units of a grid.
var (
	LengthUnits = NewUnitTable("m", map[float64]string{
		1: "m meter meters metre metres", 0.01: "cm centimeter centimeters centimetres", 0.001: "mm", 1000: "km",
	})
	AreaUnits   = NewUnitTable("m2", map[float64]string{1: "m2 meter2 meters2", 1e-4: "cm2 centimeter2", 1e6: "km2"})
	VolumeUnits = NewUnitTable("m3", map[float64]string{1: "m3", 1e-6: "cm3", 1e9: "km3"})
)

// PerAreaAndSecond takes units with spaces between them. It spells each, divided by a
// square metre and a second, in the usual ways.
func PerAreaAndSecond(units string) (spellings string) {
	for _, u := range strings.Fields(units) {
		spellings += fmt.Sprintf(" %[1]s/m2/s %[1]s/s/m2 %[1]s/m2s %[1]sm-2s-1 %[1]ss-1m-2", u)
	}
	return spellings
}
