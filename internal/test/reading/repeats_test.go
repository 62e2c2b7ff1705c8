package reading_test

import (
	"math"
	"testing"

	"github.com/hsbdiag/hsbdiag/internal/test/audittest"
	"github.com/hsbdiag/hsbdiag/internal/test/testfiles"
)

func TestAMeltFluxIsAddedOnceWithTheSignOfItsVersion(t *testing.T) {
	const (
		cavity   = "&namisf ln_isf = T, ln_isfcav_mlt = T /"
		bothWays = "&namisf ln_isf = T, ln_isfcav_mlt = T, ln_isfpar_mlt = T /"
		in40     = "&namsbc ln_isf = T /"
	)
	type fluxes = map[string]float64
	for name, c := range map[string]struct {
		namelist, settings string
		fluxes             fluxes
		key                string
		want               float64 // or 0 if there must be no input
	}{
		"beside its part": {cavity, "", fluxes{"fwfisf_cav": 2, "iceshelf_cea": 2}, volumeInput, 2 * rise},
		"beside both parts": {
			bothWays, "", fluxes{"fwfisf_cav": 2, "fwfisf_par": 1, "iceshelf_cea": 3}, volumeInput, 3 * rise,
		},
		"beside one of two":     {bothWays, "", fluxes{"fwfisf_par": 1, "sowflisf": 3}, volumeInput, 0},
		"with no switch":        {"", "", fluxes{"fwfisf_cav": 2, "iceshelf_cea": 2}, volumeInput, 2 * rise},
		"beside an unused part": {cavity, "", fluxes{"fwfisf_par": 1e20, "sowflisf": 2}, volumeInput, 2 * rise},
		"from 4.2":              {cavity, "", fluxes{"sowflisf": 2}, volumeInput, 2 * rise},
		"in 4.0":                {in40, "", fluxes{"sowflisf": -2}, volumeInput, 2 * rise},
		"twice in 4.0":          {in40, "", fluxes{"fwfisf": -2, "iceshelf_cea": 2}, volumeInput, 2 * rise},
		"of no known version": {
			"&namdom ln_linssh = F /", "processes: {ice-shelf: true}", fluxes{"sowflisf": 2}, volumeInput, 0,
		},
		"heat beside its parts": {
			cavity, "", fluxes{"qoceisf_cav": -3, "qhcisf_cav": -1, "hflx_isf_cea": -4}, heatInput, -4,
		},
		"heat that was never written": {cavity, "", fluxes{"hflx_isf_cea": 1e20}, heatInput, 0},
		"salt":                        {"", "", fluxes{"sosafldo": 2}, saltInput, 2},
	} {
		t.Run(name, func(t *testing.T) {
			fx := usualFixture()
			fx.Mesh.Attrs = nil // They would tell the version.
			fx.addFluxes()
			fx.Output.Drop("saltflx")
			fx.addMeanFlux("qt", 0)
			fx.addMeanFlux("empmr", 0)
			for variable, value := range c.fluxes {
				fx.addMeanFlux(variable, value)
			}
			fx.texts["namelist_cfg"] += "\n" + c.namelist
			got, given := audittest.Run(t, c.settings, fx.write(t)).Records[2].Values[c.key]
			if given != (c.want != 0) || !testfiles.Near(got, c.want, 1e-14) {
				t.Errorf("%s is %v, want %v", c.key, got, c.want)
			}
		})
	}
}

func TestANetHeatFluxThatIsNotItsPartsDrawsAWarning(t *testing.T) {
	const solar, nonSolar = 100 * math.Pi, -100 * math.E // [W m-2]
	for excess, warnings := range map[float64][]string{0: nil, 0.25: {`qt is not qns \+ qsr.* 0.25 W m-2`}} {
		fx := usualFixture()
		fx.addFluxes()
		fx.addMeanFlux("qt", solar+nonSolar+excess)
		fx.addMeanFlux("qsr", float64(float32(solar)))
		fx.addMeanFlux("qns", nonSolar)
		audittest.Warned(t, audittest.Run(t, "time-scheme: rk3", fx.write(t)).Warnings, warnings...)
	}
}

func TestRoundedPartsOfTheNetHeatFluxDrawNoWarning(t *testing.T) {
	dir := copyStreamOf(t, closedRun)
	testfiles.Edit(t, dir, "*budget_T.nc", func(f *file) {
		f.Var("qns").Map(func(x float64) float64 { return math.Round(10*x) / 10 })
	})
	audittest.Warned(t, audittest.Run(t, "time-scheme: rk3", dir).Warnings)
}
