package assemble

import (
	"testing"

	"github.com/hsbdiag/hsbdiag/internal/ocean"
)

func TestTheUnitsOfATracerAndOfItsInventoryAreSpeltAsInCF(t *testing.T) {
	for label, want := range map[string][2]ocean.Units{
		"mol/m3":      {"mol m-3", "mol"},
		"mmol m^-3":   {"mmol m-3", "mmol"},
		"µmol/m³":     {"umol m-3", "umol"},
		"mol-C/L":     {"mol_C L-1", "mol_C L-1 m3"},
		"mmol N/m**3": {"mmol N m-3", "mmol N"},
		"yr":          {"yr", "yr m3"},
		"1":           {"1", "m3"},
		"":            {"1", "m3"},
	} {
		if units, content := tracerUnits(label); [2]ocean.Units{units, content} != want {
			t.Errorf("%q gives %q and %q, want %q", label, units, content, want)
		}
	}
}
