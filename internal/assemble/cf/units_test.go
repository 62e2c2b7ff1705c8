package cf

import (
	"fmt"
	"testing"

	"github.com/hsbdiag/hsbdiag/internal/field"
	"github.com/hsbdiag/hsbdiag/internal/ocean"
)

func TestUnitsOfFluxesAreKnownInTheirUsualSpellings(t *testing.T) {
	const unknown = 0
	for table, factors := range map[*field.UnitTable]map[string]float64{
		HeatFluxUnits:      {"W/m^2": 1, "J m-2 s-1": 1, "mW/m2": 0.001, "W": unknown},
		SaltFluxUnits:      {"1e-3/m2/s": 1, "PSU*kg/m2/s": 1, "kg m-2 s-1": 1000, "m/s": unknown},
		WaterFluxUnits:     {"kg/(m2 s)": 1, "mm/s": 1, "mm/day": 1.0 / 86400, "m/s": unknown},
		HeatTransportUnits: {"PW": 1e15, "TW": 1e12, "W/m2": unknown},
		SaltTransportUnits: {"0.001*kg/s": 1, "kg s-1": 1000},
	} {
		factors[table.Usual] = 1
		for label, want := range factors {
			got, known := table.Factor(label)
			wantEqual(t, label, got, want)
			wantEqual(t, label+" is known", known, want != unknown)
		}
	}
}

// readTracer returns the last record of a tracer that has one value everywhere.
func readTracer(t *testing.T, name, quantity, label string, value float64, settings string) field.Field {
	t.Helper()
	f := product()
	f.Var(name).Set("units", label).Map(func(float64) float64 { return value })
	s := open(t, f, settings).Series[0]
	return s.States[1].Tracers.Of(s.Quantities.Named(quantity))
}

func TestTheValuesDecideOnKelvinUnlessTheSettingsDo(t *testing.T) {
	for _, c := range []struct {
		label, settings string
		value, shift    float64
	}{
		{label: "degC", value: 10},
		{label: "K", value: 283, shift: -273.15},
		{label: "degC", value: 283, shift: -273.15},
		{label: "K", value: 10},
		{label: "K", value: 283, settings: "variables: {temperature: {units: degC}}"},
		{label: "degC", value: 10, settings: "variables: {temperature: {units: K}}", shift: -273.15},
	} {
		wantEqual(t, fmt.Sprint(c), readTracer(t, "thetao", ocean.Heat, c.label, c.value, c.settings).Shift, c.shift)
	}
	f := product()
	f.Var("thetao").Set("units", "degF")
	wantRefusal(t, f, "", "convert it to degC or K")
}

func TestSalinityIsAFractionIfItsValuesShowIt(t *testing.T) {
	for _, c := range []struct {
		label         string
		value, factor float64
	}{
		{"kg/kg", 0.035, 1000}, {"kg/kg", 0.005, 1000}, {"kg/kg", 35, 1},
		{"1", 0.035, 1000}, {"1", 0.005, 1}, {"1", 35, 1},
		{"psu", 0.035, 1000}, {"0.001", 0.035, 1000}, {"psu", 0.005, 1},
	} {
		wantEqual(t, fmt.Sprint(c), readTracer(t, "so", ocean.Salt, c.label, c.value, "").Factor, c.factor)
	}
	lake := readTracer(t, "so", ocean.Salt, "psu", 0.035, "variables: {salinity: {units: psu}}")
	wantEqual(t, "a lake", lake.Factor, 1)
}
