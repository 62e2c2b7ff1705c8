package reading_test

import (
	"testing"

	"github.com/hsbdiag/hsbdiag/diag/audit"
	"github.com/hsbdiag/hsbdiag/internal/test/audittest"
	"github.com/hsbdiag/hsbdiag/internal/test/testfiles"
)

// These are the keys of a record's inputs.
const (
	heatInput   = "heat_input_W_m2"
	saltInput   = "salt_input_g_m2_s"
	volumeInput = "volume_input_mm_yr"
)

// rise is the volume input that a water flux of 1 kg m-2 s-1 brings [mm yr-1].
const rise = 1e3 * 365.25 * 86400 / audittest.Rho0

// addMeanFlux adds a flux whose records are means on the time axis that addFluxes makes.
func (fx *fixture) addMeanFlux(name string, values ...float64) {
	fx.Output.Add(name, fx.fluxDims(), values...).Set("coordinates", "mid").Set("cell_methods", "time: mean")
}

// addFluxes gives the output daily mean fluxes of heat, water and salt, so that its records have
// residuals and uncertainties.
func (fx *fixture) addFluxes() {
	middles := fx.Output.Add("mid", dims{fx.T}, fx.Output.Var("time").Values...)
	middles.Map(func(t float64) float64 { return t - 0.5 })
	middles.Set("units", "days since 2001-01-01").Set("calendar", "noleap").Set("bounds", "mid_bnds")
	bounds := fx.Output.Add("mid_bnds", dims{fx.T, {Name: "bnds", Len: 2}}, 0)
	for n := range bounds.Values {
		bounds.Values[n] = float64((n + 1) / 2)
	}
	anyValues := fx.Output.Var("e3t").Values[:fx.T.Len*fx.Columns()]
	for _, name := range []string{"qt", "empmr", "saltflx"} {
		fx.addMeanFlux(name, anyValues...)
	}
	fx.texts["namelist_cfg"] = "&namrun nn_no = 0 /"
}

func TestFluxesHaveTheirSignsAndUnits(t *testing.T) {
	for _, c := range []struct {
		variable    string
		attr, label string // an attribute of the variable, and its text
		settings    string
		key         string  // of the input that the flux adds to
		want        float64 // that input, for a flux of 1
		refusal     string
	}{
		{variable: "hfds", attr: "units", label: "W m-2", key: heatInput, want: 1},
		{variable: "sohefldo", attr: "units", label: "W/m^2", key: heatInput, want: 1},
		{variable: "qt", attr: "units", label: "K m/s", refusal: `variable qt: its units "K m/s"`},
		{variable: "qt", attr: "positive", label: "up", refusal: "positive into or out of"},
		{
			variable: "loss", settings: "variables: {heat-flux: {name: loss, positive: out, units: mW/m2}}",
			key: heatInput, want: -1e-3,
		},
		{variable: "sfx", attr: "units", label: "1e-3/m2/s", key: saltInput, want: 1},
		{variable: "sfdsi", attr: "units", label: "kg m-2 s-1", key: saltInput, want: 1000},
		{variable: "sosfldow", attr: "units", label: "kg/m2/s", refusal: "NEMO writes it in grams"},
		{variable: "empmr", attr: "units", label: "kg/m2/s", key: volumeInput, want: -rise},
		{variable: "sowaflup", attr: "units", label: "mm/day", key: volumeInput, want: -rise / 86400},
		{variable: "wfo", attr: "standard_name", label: "water_flux_into_sea_water", key: volumeInput, want: rise},
		{variable: "wfo", attr: "long_name", label: "Net Upward Water Flux", key: volumeInput, want: -rise},
		{variable: "wfo", refusal: `variable wfo: .*water-flux: \{positive: in\}`},
		{
			variable: "wfo", attr: "long_name", label: "Net Upward Water Flux",
			settings: "variables: {water-flux: {positive: in}}", key: volumeInput, want: rise,
		},
	} {
		t.Run(c.variable+" "+c.label, func(t *testing.T) {
			fx := usualFixture()
			fx.makeMeans()
			flux := fx.Output.Add(c.variable, fx.fluxDims(), 1)
			if c.attr != "" {
				flux.Set(c.attr, c.label)
			}
			if c.refusal != "" {
				audittest.Refused(t, c.refusal, c.settings, fx.write(t))
				return
			}
			values := audittest.Run(t, c.settings, fx.write(t)).Records[2].Values
			if got := values[c.key]; !testfiles.Near(got, c.want, 1e-14) {
				t.Errorf("%s is %v, want %v", c.key, got, c.want)
			}
		})
	}
}

func TestHeatInputIsCompleteOrLeftOut(t *testing.T) {
	const (
		rivers     = "&namsbc ln_rnf = .true. /"
		geothermal = "&nambbc ln_trabbc = .true., nn_geoflx = 1, rn_geoflx_cst = 0.25 /"
	)
	flux := func(name string, value float64) change {
		return func(fx *fixture) { fx.addMeanFlux(name, value) }
	}
	dropNetFlux := func(fx *fixture) { fx.Output.Drop("qt") }
	// Every case starts with a net surface flux qt of 8 W m-2.
	for _, c := range []struct {
		name, namelist, settings string
		change                   change  // may be nil
		want                     float64 // the heat input, or 0 if there must be none [W m-2]
		warnings                 []string
	}{
		{name: "parts of the net flux", change: inOrder(flux("qsr", 5), flux("qns", 3)), want: 8},
		{
			name: "parts alone", change: inOrder(flux("qsr", 5), flux("qns", 2), dropNetFlux),
			want: 7, warnings: []string{"stands in for it"},
		},
		{name: "rivers", namelist: rivers, change: flux("hflx_rnf_cea", 2), want: 10},
		{
			name: "rivers missing", namelist: rivers,
			warnings: []string{"no heat residual where hflx_rnf_cea is missing"},
		},
		{
			name: "rivers never written", namelist: rivers, change: flux("hflx_rnf_cea", 1e20),
			warnings: []string{"fill everywhere"},
		},
		{name: "rivers off and never written", change: flux("hflx_rnf_cea", 1e20), want: 8},
		{name: "settings beat the namelist", namelist: rivers, settings: "processes: {runoff: false}", want: 8},
		{name: "constant geothermal", namelist: geothermal, want: 8.25},
		{
			name: "geothermal map", namelist: geothermal,
			change: func(fx *fixture) { fx.Output.Add("hfgeou", fx.planeDims(), 0.5) },
			want:   8.5,
		},
		{
			name: "no namelist", change: func(fx *fixture) { clear(fx.texts) },
			want: 8, warnings: []string{"no namelist says which fluxes"},
		},
		{name: "a fault in a group of no use", namelist: "&namzdf rn_evd = = 'x /", want: 8},
		{
			name: "snapshots of the flux", change: setAttr("qt", "cell_methods", "time: point"),
			warnings: []string{"qt is a snapshot"},
		},
		{
			name: "open boundaries", namelist: "&nambdy ln_bdy = .true. /",
			warnings: []string{"the budget is open.*ln_bdy"},
		},
		{
			name: "damping", namelist: "&namtra_dmp ln_tradmp = .true. /",
			warnings: []string{"the budget is open.*ln_tradmp"},
		},
		{
			name: "assimilation", namelist: "&nam_asminc ln_asmiau = .true. /",
			warnings: []string{"the budget is open.*ln_asmiau"},
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			fx := usualFixture()
			fx.addFluxes()
			fx.addMeanFlux("qt", 8)
			fx.texts["namelist_cfg"] += "\n" + c.namelist
			if c.change != nil {
				c.change(fx)
			}
			result := audittest.Run(t, "time-scheme: rk3\n"+c.settings, fx.write(t))
			got, given := result.Records[2].Values[heatInput]
			if given != (c.want != 0) || !testfiles.Near(got, c.want, 1e-14) {
				t.Errorf("the input is %v, want %v", got, c.want)
			}
			audittest.Warned(t, result.Warnings, c.warnings...)
		})
	}
	runCases(t, []readingCase{{
		name: "a hole in a flux",
		change: func(fx *fixture) {
			fx.addFluxes()
			*fx.Output.Var("qt").At(1, wetJ, wetI) = 1e20
		},
		refusal: "variable qt: the wet cell i=9, j=7 of record 2 holds the fill value",
	}})
}

func TestConstantsComeFromSettingsThenTheLog(t *testing.T) {
	fx := usualFixture()
	fx.texts["ocean.output"] = "   volumic mass of reference           rau0  =    1020.0000000000000       kg/m^3\n"
	for settings, rho0 := range map[string]float64{"": 1020, "rho0: 1035": 1035} {
		got := audittest.Run(t, settings, fx.write(t)).Records[0].Values[audit.KeyHeat]
		if want := rho0 * audittest.Cp * fx.want[0].Heat; !testfiles.Near(got, want, 1e-15) {
			t.Errorf("with %q the heat is %v, want %v", settings, got, want)
		}
	}
}
