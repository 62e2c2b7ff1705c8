package namelist

import (
	"strings"
	"testing"
)

func TestATermIsAValueOrAFile(t *testing.T) {
	for terms, refusal := range map[string]string{
		"{geothermal: 0.1}":                        "",
		"{geothermal: {value: -1, units: mW/m2}}":  "",
		"{geothermal: {file: map.nc, name: flow}}": "",
		"{geothermal: heatflow}":                   "give a number",
		"{geothermal: {value: much}}":              "give a number",
		"{geothermal: .nan}":                       "finite",
		"{geothermal: {name: flow}}":               "either a value, or a file",
		"{geothermal: {value: 1, file: map.nc}}":   "either a value, or a file",
		"{geothermal: {value: 1, positive: up}}":   "choose from in, out",
		"{geothermal: {valve: 1}}":                 "value",
		"{solar: 1}\nvariables: {solar: qsr}":      "give it once",
	} {
		s, err := LoadSettings(saveNamelist(t, "settings.yaml", "terms: "+terms))
		if refusal == "" && (err != nil || len(s.Terms) != 1) ||
			refusal != "" && (err == nil || !strings.Contains(err.Error(), refusal)) {
			t.Errorf("%s: got %v and %v", terms, s.Terms, err)
		}
	}
}
