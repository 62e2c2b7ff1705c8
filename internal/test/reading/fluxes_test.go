package reading_test

import (
	"testing"

	"github.com/hsbdiag/hsbdiag/diag/audit"
	"github.com/hsbdiag/hsbdiag/internal/test/audittest"
	"github.com/hsbdiag/hsbdiag/internal/test/testfiles"
)

func TestFluxesHaveTheirSignsAndUnits(t *testing.T) {
	const rise = 1e3 * 365.25 * 86400 / audittest.Rho0 // mm/yr for 1 kg m-2 s-1
	for _, c := range []struct {
		name, attr, label, settings string
		quantity                    int
		want                        float64 // the input for a flux of 1
		refusal                     string
	}{
		{name: "hfds", attr: "units", label: "W m-2", want: 1},
		{name: "sohefldo", attr: "units", label: "W/m^2", want: 1},
		{name: "qt", attr: "units", label: "K m/s", refusal: `variable qt: its units "K m/s"`},
		{name: "qt", attr: "positive", label: "up", refusal: "positive into or out of"},
		{name: "loss", settings: "variables: {heat-flux: {name: loss, positive: out, units: mW/m2}}", want: -1e-3},
		{name: "sfx", attr: "units", label: "1e-3/m2/s", quantity: 1, want: 1},
		{name: "sfdsi", attr: "units", label: "kg m-2 s-1", quantity: 1, want: 1000},
		{name: "sosfldow", attr: "units", label: "kg/m2/s", refusal: "NEMO writes it in grams"},
		{name: "empmr", attr: "units", label: "kg/m2/s", quantity: 2, want: -rise},
		{name: "sowaflup", attr: "units", label: "mm/day", quantity: 2, want: -rise / 86400},
		{name: "wfo", attr: "standard_name", label: "water_flux_into_sea_water", quantity: 2, want: rise},
		{name: "wfo", attr: "long_name", label: "Net Upward Water Flux", quantity: 2, want: -rise},
		{name: "wfo", refusal: `variable wfo: .*water-flux: \{positive: in\}`},
		{name: "wfo", attr: "long_name", label: "Net Upward Water Flux", settings: "variables: {water-flux: {positive: in}}", quantity: 2, want: rise},
	} {
		t.Run(c.name+" "+c.label, func(t *testing.T) {
			s := usualScene()
			s.makeMeans()
			if v := s.Output.Add(c.name, dims{s.T, s.Y, s.X}, 1); c.attr != "" {
				v.Set(c.attr, c.label)
			}
			if c.refusal != "" {
				audittest.Refused(t, c.refusal, c.settings, s.write(t))
				return
			}
			values := audittest.Run(t, c.settings, s.write(t)).Records[2].Values
			if got := values[inputKeys[c.quantity]]; !testfiles.Near(got, c.want, 1e-14) {
				t.Errorf("the input is %v, want %v", got, c.want)
			}
		})
	}
}

func TestHeatInputIsCompleteOrLeftOut(t *testing.T) {
	flux := func(s *scene, name string, value float64) {
		s.Output.Add(name, dims{s.T, s.Y, s.X}, value).Set("coordinates", "mid").Set("cell_methods", "time: mean")
	}
	const rivers, seabed = "&namsbc ln_rnf = .true. /", "&nambbc ln_trabbc = .true., nn_geoflx = 1, rn_geoflx_cst = 0.25 /"
	for _, c := range []struct {
		name, namelist, settings string
		set                      func(s *scene)
		want                     float64 // or 0 for none
		warns                    []string
	}{
		{name: "parts of the net flux", set: func(s *scene) { flux(s, "qsr", 5); flux(s, "qns", 3) }, want: 8},
		{name: "parts alone", set: func(s *scene) { flux(s, "qsr", 5); flux(s, "qns", 2); s.Output.Drop("qt") }, want: 7, warns: warns("stands in for it")},
		{name: "rivers", namelist: rivers, set: func(s *scene) { flux(s, "hflx_rnf_cea", 2) }, want: 10},
		{name: "rivers missing", namelist: rivers, warns: warns("no heat residual where hflx_rnf_cea is missing")},
		{name: "rivers never written", namelist: rivers, set: func(s *scene) { flux(s, "hflx_rnf_cea", 1e20) }, warns: warns("fill everywhere")},
		{name: "rivers off and never written", set: func(s *scene) { flux(s, "hflx_rnf_cea", 1e20) }, want: 8},
		{name: "settings beat the namelist", namelist: rivers, settings: "processes: {runoff: false}", want: 8},
		{name: "constant geothermal", namelist: seabed, want: 8.25},
		{name: "geothermal map", namelist: seabed, set: func(s *scene) { s.Output.Add("hfgeou", s.flat(), 0.5) }, want: 8.5},
		{name: "no namelist", set: func(s *scene) { clear(s.texts) }, want: 8, warns: warns("no namelist says which fluxes")},
		{name: "a fault in a group of no use", namelist: "&namzdf rn_evd = = 'x /", want: 8},
		{name: "snapshots of the flux", set: func(s *scene) { s.Output.Var("qt").Set("cell_methods", "time: point") }, warns: warns("qt is a snapshot")},
		{name: "open boundaries", namelist: "&nambdy ln_bdy = .true. /", warns: warns("the budget is open.*ln_bdy")},
		{name: "damping", namelist: "&namtra_dmp ln_tradmp = .true. /", warns: warns("the budget is open.*ln_tradmp")},
		{name: "assimilation", namelist: "&nam_asminc ln_asmiau = .true. /", warns: warns("the budget is open.*ln_asmiau")},
	} {
		t.Run(c.name, func(t *testing.T) {
			s := usualScene()
			s.addFluxes()
			flux(s, "qt", 8)
			if s.texts["namelist_cfg"] += "\n" + c.namelist; c.set != nil {
				c.set(s)
			}
			r := audittest.Run(t, "time-scheme: rk3\n"+c.settings, s.write(t))
			got, given := r.Records[2].Values[inputKeys[0]]
			if given != (c.want != 0) || !testfiles.Near(got, c.want, 1e-14) {
				t.Errorf("the input is %v, want %v", got, c.want)
			}
			audittest.Warned(t, r.Warnings, c.warns...)
		})
	}
	spring(t, []trap{{name: "a hole in a flux", refusal: "variable qt: the wet cell i=9, j=7 of record 2 holds the fill value", set: func(s *scene) {
		s.addFluxes()
		*s.Output.Var("qt").At(1, wetJ, wetI) = 1e20
	}}})
}

func TestConstantsComeFromSettingsThenTheLog(t *testing.T) {
	s := usualScene()
	s.texts["ocean.output"] = "   volumic mass of reference           rau0  =    1020.0000000000000       kg/m^3\n"
	for settings, rho0 := range map[string]float64{"": 1020, "rho0: 1035": 1035} {
		got := audittest.Run(t, settings, s.write(t)).Records[0].Values[audit.KeyHeat]
		if want := rho0 * audittest.Cp * s.want[0].Heat; !testfiles.Near(got, want, 1e-15) {
			t.Errorf("with %q the heat is %v, want %v", settings, got, want)
		}
	}
}

var inputKeys = []string{"heat_input_W_m2", "salt_input_g_m2_s", "volume_input_mm_yr"}
