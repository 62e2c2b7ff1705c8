package assemble

import (
	"cmp"
	"math"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/hsbdiag/hsbdiag/internal/field"
	"github.com/hsbdiag/hsbdiag/internal/ocean"
)

// A passive tracer keeps the units that its model gives it. This file finds them, and spells them as CF does.

// chooseUnits takes a tracer's variable in the restarts and in the output, of which one may be nil. A model may
// convert a tracer for its output. The restarts are then used alone, unless the settings leave them out.
func chooseUnits(in *Input, name string, inRestart, inOutput *field.Variable) (*passiveTracer, string, error) {
	tracer := &passiveTracer{inRestarts: inRestart != nil, inOutput: inOutput != nil}
	if inOutput != nil {
		tracer.outputLabel = inOutput.Units
	}
	from, label := in.Settings.From, in.Setup.TracerUnits[name]
	const series = "restart" // The settings may name a series by a part of its name, or with its experiment.
	choosesRestarts := strings.Contains(series, from) || strings.Contains(from, series)
	if inRestart == nil || inOutput != nil && !choosesRestarts {
		tracer.inRestarts = false
		return tracer, tracer.outputLabel, nil
	}
	if inOutput != nil {
		areAlike, err := haveLikeValues(in, inRestart, inOutput)
		if err != nil {
			return nil, "", err
		}
		if areAlike && (label == "" || isSameUnits(label, inOutput.Units) || inOutput.Units == "") {
			return tracer, cmp.Or(inOutput.Units, label), nil
		}
		tracer.inOutput = false
		in.Warn("the output does not hold some passive tracers in the units of the restarts, so those tracers are " +
			"read only from the restarts; to read them from the output, choose its series with --from")
	}
	if label == "" {
		in.Warn("nothing gives the units of some passive tracers in the restarts, " +
			"so their inventories are labelled m3; put the namelist of the tracers beside the files")
	}
	return tracer, label, nil
}

// haveLikeValues is false if the largest values in the first levels of two variables are a thousand times apart.
func haveLikeValues(in *Input, a, b *field.Variable) (bool, error) {
	const mostRatio = 1e3
	var largest [2]float64
	for n, v := range []*field.Variable{a, b} {
		if v.Records == 0 {
			return true, nil
		}
		plane, err := field.ReadPlane(in.Reader, v.Field(0), v.Grid)
		if err != nil {
			return false, err
		}
		for _, x := range plane.Data {
			if !field.IsObviousFill(x) {
				largest[n] = max(largest[n], math.Abs(x))
			}
		}
	}
	least, most := min(largest[0], largest[1]), max(largest[0], largest[1])
	return least == 0 || most < mostRatio*least, nil
}

func isSameUnits(a, b string) bool {
	ofA, _ := tracerUnits(a)
	ofB, _ := tracerUnits(b)
	return strings.EqualFold(string(ofA), string(ofB))
}

var (
	// unitFactorPattern matches one factor of a label, with any slash before it and any power after it.
	unitFactorPattern = regexp.MustCompile(`(/?)\s*([A-Za-z]+(?:[-_][A-Za-z]+)*|[\d.]+(?:e-?\d+)?)(-?\d)?`)
	unitSigns         = strings.NewReplacer("**", "", "^", "", "³", "3", "²", "2", "µ", "u", "μ", "u", "%", "percent")
)

// tracerUnits spells the label of a tracer, and the units of that tracer times a volume.
func tracerUnits(label string) (units, content ocean.Units) {
	var factors []string
	for _, match := range unitFactorPattern.FindAllStringSubmatch(unitSigns.Replace(label), -1) {
		symbol, power := match[2], match[3]
		if unicode.IsLetter(rune(symbol[0])) {
			symbol = strings.ReplaceAll(symbol, "-", "_") // A minus would read as a power.
		}
		if match[1] == "/" {
			power = "-" + cmp.Or(power, "1")
		}
		if symbol != "1" {
			factors = append(factors, symbol+power)
		}
	}
	units = ocean.Units(cmp.Or(strings.Join(factors, " "), "1"))
	if at := slices.Index(factors, "m-3"); at >= 0 {
		return units, ocean.Units(cmp.Or(strings.Join(slices.Delete(factors, at, at+1), " "), "1"))
	}
	return units, ocean.Units(strings.Join(append(factors, "m3"), " "))
}

// molesIn holds the size of each amount of substance [mol].
var molesIn = map[string]float64{"mol": 1, "mmol": 1e-3, "umol": 1e-6, "nmol": 1e-9}

// molarContent matches the units of a content that is an amount of substance, perhaps of some element.
var molarContent = regexp.MustCompile(`^([mun]?mol)(?:[_ ]?[A-Z][a-z]?\d?)?( [Ll]-1 m3)?$`)

// fluxUnitsOf returns the units that the flux of a passive quantity may have, given those of its content.
func fluxUnitsOf(content ocean.Units) *field.UnitTable {
	spellings := map[float64]string{1: field.PerAreaAndSecond(field.NormalUnits(string(content)))}
	if match := molarContent.FindStringSubmatch(string(content)); match != nil {
		size := molesIn[match[1]]
		if match[2] != "" {
			size *= 1000 // That many litres make a cubic metre.
		}
		for symbol, moles := range molesIn {
			spellings[moles/size] += field.PerAreaAndSecond(symbol)
		}
	}
	return field.NewUnitTable(string(content.Per("m-2 s-1")), spellings)
}
