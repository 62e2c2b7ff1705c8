package report

import (
	"math"
	"testing"
)

func TestUnitsSuitTheSize(t *testing.T) {
	for _, c := range []struct {
		size       float64
		units      string
		wantFactor float64
		wantUnits  string
	}{
		{6912, "J/m²", 1e3, "kJ/m²"},
		{1000, "J", 1e3, "kJ"},
		{999, "J", 1, "J"},
		{0, "K", 1, "K"},
		{2e22, "J", 1e21, "ZJ"},
		{2e-5, "mm", 1e-6, "nm"},
		{4000, "mm", 1e3, "m"},
		{0.02, "kg/m²", 1e-3, "g/m²"},
		{2e5, "kg/m²", 1e3, "1e3 kg/m²"},
		{0.02, "psu", 1e-3, "1e-3 psu"},
		{2e-24, "W/m²", 1e-24, "1e-24 W/m²"},
		{2e3, "mmol/m³", 1e3, "mol/m³"},
		{2e3, "m³", 1e3, "1e3 m³"}, // A km³ is not 1000 m³.
	} {
		factor, units := scaledUnits(c.size, c.units)
		if math.Abs(factor/c.wantFactor-1) > 1e-15 || units != c.wantUnits {
			t.Errorf("%g %s is shown in %s, of %g; want %s, of %g",
				c.size, c.units, units, factor, c.wantUnits, c.wantFactor)
		}
	}
}
