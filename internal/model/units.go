package model

import (
	"cmp"
	"fmt"
	"strings"
)

// A unitTable gives, for each spelling of a unit, the factor to the first.
type unitTable struct {
	usual   string
	factors map[string]float64 // by squeezed spelling
}

func spellings(byFactor map[float64]string) map[string]float64 {
	factors := map[string]float64{}
	for factor, list := range byFactor {
		for _, s := range strings.Fields(list) {
			factors[s] = factor
		}
	}
	return factors
}

// perArea spells a mass per square metre and second in the usual ways.
func perArea(masses string) (list string) {
	for _, m := range strings.Fields(masses) {
		list += fmt.Sprintf(" %[1]s/m2/s %[1]s/s/m2 %[1]s/m2s %[1]sm-2s-1 %[1]ss-1m-2", m)
	}
	return list
}

var (
	lengthUnits = unitTable{"m", spellings(map[float64]string{
		1: "m meter meters metre metres", 0.01: "cm centimeter centimeters centimetres", 0.001: "mm", 1000: "km"})}
	areaUnits      = unitTable{"m2", spellings(map[float64]string{1: "m2 meter2 meters2", 1e-4: "cm2 centimeter2", 1e6: "km2"})}
	volumeUnits    = unitTable{"m3", spellings(map[float64]string{1: "m3", 1e-6: "cm3", 1e9: "km3"})}
	heatFluxUnits  = unitTable{"W m-2", spellings(map[float64]string{1: "w/m2 wm-2 watt/m2 watts/m2 wattmeter-2" + perArea("j"), 0.001: "mw/m2 mwm-2"})}
	dilutionUnits  = unitTable{"kg degC m-2 s-1", spellings(map[float64]string{1: perArea("kgdegc kgc kgk degckg")})}
	waterFluxUnits = unitTable{"kg m-2 s-1", spellings(map[float64]string{
		1: perArea("kg") + " mm/s", 1.0 / 86400: "mm/day mm/d mmday-1 mmd-1 kg/m2/day"})}
	saltFluxUnits = unitTable{"g m-2 s-1", spellings(map[float64]string{
		1: perArea("g psu pss 1e-3 0001 kg1e-3 1e-3kg kgpsu psukg kgpss kg0001"), 1000: perArea("kg")})}

	powerUnits         = unitTable{"W", spellings(map[float64]string{1: "w watt watts j/s", 1e12: "tw", 1e15: "pw"})}
	saltTransportUnits = unitTable{"g s-1", spellings(map[float64]string{1: "g/s gs-1 1e-3kg/s 0001kg/s psukg/s", 1000: "kg/s kgs-1"})}

	kelvinUnits = spellings(map[float64]string{1: "k kelvin kelvins degk degreek degreesk degreekelvin degreeskelvin"})
)

var squeezer = strings.NewReplacer(" ", "", "*", "", "^", "", ".", "", "_", "", "(", "", ")", "", "²", "2", "³", "3", "°", "deg")

func squeeze(units string) string { return squeezer.Replace(strings.ToLower(units)) }

// units returns the label of a variable, unless the settings overrule it.
func (voc *vocabulary) units(r role, v *variable) string {
	return cmp.Or(voc.mappings[string(r)].Units, v.units)
}

// factor returns what turns a variable into the usual unit of its role.
func (voc *vocabulary) factor(r role, v *variable) (float64, error) {
	table, label := voc.rows[r].units, voc.units(r, v)
	inKilogrammes := habits[v.name] == kilogrammes
	if label == "" {
		if inKilogrammes {
			return 1000, nil
		}
		return 1, nil
	}
	factor, known := table.factors[squeeze(label)]
	if !known {
		return 0, v.errorf("its units %q are not known for %s; state them in the settings (variables: {%s: {units: %s}})", label, r, r, table.usual)
	}
	// NEMO computes salt fluxes in grams, yet some set-ups label them kg.
	if m := voc.mappings[string(r)]; table == &saltFluxUnits && factor != 1 && !inKilogrammes && m.Units == "" && m.Name == "" {
		return 0, v.errorf("it is labelled %q, but NEMO writes it in grams; say which holds in the settings (variables: {%s: {units: g m-2 s-1}}, or kg m-2 s-1)", label, r)
	}
	return factor, nil
}

// direction returns 1 for a flux that is positive into the ocean, or else -1.
func (voc *vocabulary) direction(r role, v *variable) (float64, error) {
	switch voc.mappings[string(r)].Positive {
	case "in":
		return 1, nil
	case "out":
		return -1, nil
	}
	var in, out bool
	if voc.rows[r].surface {
		words := strings.ToLower(strings.ReplaceAll(v.standardName+" "+v.longName, "_", " "))
		in = v.positive == "down" || strings.Contains(words, "into") || strings.Contains(words, "downward")
		out = v.positive == "up" || strings.Contains(words, "out of") || strings.Contains(words, "upward")
	}
	switch h := habits[v.name]; {
	case h == eitherWay || !builtIn(r, v.name) && (in || out || voc.rows[r].quantity == Volume):
		// Only the labels can tell.
	case h == outward:
		out = true
	default:
		in = true
	}
	switch {
	case in == out:
		return 0, v.errorf("its name and labels do not settle whether it is positive into or out of the ocean "+
			"(NEMO writes water fluxes outward, CMIP6 inward); say which in the settings (variables: {%s: {positive: in}}, or out)", r)
	case out:
		return -1, nil
	}
	return 1, nil
}
