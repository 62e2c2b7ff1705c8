package nemo

import (
	"fmt"
	"testing"

	"github.com/hsbdiag/hsbdiag/internal/assemble"
	"github.com/hsbdiag/hsbdiag/internal/field/calendar"
	"github.com/hsbdiag/hsbdiag/internal/ocean"
)

// setupOf returns what the files of a scene say of their setup.
func setupOf(t *testing.T, s scene) (setup *assemble.Setup, job assemble.Job) {
	t.Helper()
	m := Model()
	m.Setup = func(in *assemble.Input) error {
		setup = in.Setup
		return readSetup(in)
	}
	dir := s.save(t)
	if _, err := tryOpen(t, dir, "", m); err != nil {
		t.Fatal(err)
	}
	return setup, setup.Jobs[dir]
}

func TestTheConfigurationOverridesTheReferenceNamelist(t *testing.T) {
	s := newScene().withText("namelist_ref", "&namdom rn_Dt = 100, ln_linssh = .true. /\n&namrun nn_leapy = 30 /")
	s.withNamelist("&namdom rn_Dt = 3600 /\n&namrun nn_it000 = 1, nn_itend = 48, nn_date0 = 20010203, nn_time0 = 630 /")
	setup, job := setupOf(t, s)
	wantEqual(t, "time step", setup.TimeStep.Value, 3600)
	wantEqual(t, "linear", setup.Linear.Value, true)
	wantEqual(t, "calendar", setup.Calendar.Value, calendar.Day360)
	wantEqual(t, "last step", setup.LastStep, 48)
	wantEqual(t, "start", job.Start.Value.String(), "2001-02-03T06:30:00")
}

func TestSnapshotsAreNumberedFromTheStartOfAJobThatDidNotRestart(t *testing.T) {
	for restarted, want := range map[string]int{".false.": 58, ".true.": ocean.NoStep} {
		text := "&namdom rn_Dt = 3600 /\n&namrun nn_it000 = 11, nn_date0 = 20010101, ln_rstart = " + restarted + " /"
		wantEqual(t, restarted, newScene().withNamelist(text).open(t, "").Series[0].States[1].Step, want)
	}
}

func TestAFaultyNamelistIsRefusedAndAForeignOneIgnored(t *testing.T) {
	newScene().withNamelist("&namdom rn_Dt = -1 /").wantRefusal(t, "", "give the time step in seconds")
	newScene().withNamelist("&namsbc ln_rnf = 3 /").wantRefusal(t, "", "ln_rnf")
	run := newScene().withNamelist("&atmosphere dt = 1 /").open(t, "")
	wantWarning(t, run, "has none of NEMO's groups")
	wantEqual(t, "processes", choice(run.Choices, "processes"), "")
}

const sampleLog = `
   volumic mass of reference           rho0  =    1035.0000   kg/m^3
   ocean specific heat                 rcp   =    4000.0000   J/Kelvin/kg
      number of the first time step   nn_it000        =           25
      leap year calendar (0/1)        nn_leapy        =            1
   Runge Kutta 3rd order
   Variable volume activated
   dia_hsb_rst : initialise hsb at initial state
`

func TestTheLogGivesWhatTheNamelistDoesNot(t *testing.T) {
	s := newScene().withText(logName, sampleLog)
	setup, job := setupOf(t, s)
	wantEqual(t, "rho0", setup.Rho0.Value, 1035)
	wantEqual(t, "cp", setup.Cp.Value, 4000)
	wantEqual(t, "scheme", setup.Scheme.Value, ocean.RK3)
	wantEqual(t, "calendar", setup.Calendar.Value, calendar.Proleptic)
	wantEqual(t, "linear", setup.Linear, assemble.Fact[bool]{Source: logName})
	wantEqual(t, "job", job, assemble.Job{FirstStep: 25, Restarted: true, NewBudget: true})

	setup, _ = setupOf(t, s.withNamelist("&namdom ln_linssh = .true. /"))
	wantEqual(t, "linear", setup.Linear, assemble.Fact[bool]{Value: true, Source: "ln_linssh"})
}

func TestAProcessIsOnOnlyIfAllItsSwitchesAre(t *testing.T) {
	for text, want := range map[string]string{
		"&namsbc ln_rnf = T /\n&namsbc_rnf ln_rnf_sal = T /": "runoff (ln_rnf), runoff-salt (ln_rnf_sal)",
		"&namsbc ln_rnf = F /\n&namsbc_rnf ln_rnf_sal = T /": "surface fluxes only",
		"&namisf ln_isf = T, ln_isfcav_mlt = T /":            "cavity-melt (ln_isfcav_mlt)",
		"&namisf ln_isf = T, ln_isfpar_mlt = T /":            "shelf-melt (ln_isfpar_mlt)",
		"&namisf ln_isf = F, ln_isfcav_mlt = T /":            "surface fluxes only",
		"&nambbc ln_trabbc = T, nn_geoflx = 2 /":             "geothermal (ln_trabbc)",
		"&nambbc ln_trabbc = T, nn_geoflx = 0 /":             "surface fluxes only",
		"&namrun /\n&nambdy ln_bdy = T /":                    "open-boundaries (ln_bdy)",
		"&namrun /\n&namtra_dmp ln_tradmp = T /":             "damping (ln_tradmp)",
		"&namrun /\n&nam_asminc ln_asmiau = T /":             "assimilation (ln_asmiau)",
	} {
		wantEqual(t, text, choice(newScene().withNamelist(text).open(t, "").Choices, "processes"), want)
	}
}

func TestOnlyAConstantGeothermalFluxIsUniform(t *testing.T) {
	for kind, want := range map[int]float64{1: 0.0864, 2: 0} {
		text := fmt.Sprintf("&nambbc ln_trabbc = T, nn_geoflx = %d, rn_geoflx_cst = 0.0864 /", kind)
		setup, _ := setupOf(t, newScene().withNamelist(text))
		wantEqual(t, text, setup.Uniform[geothermalHeat].Value, want)
	}
}
