package nemo

import (
	"strings"
	"testing"

	"github.com/hsbdiag/hsbdiag/internal/store"
	"github.com/hsbdiag/hsbdiag/internal/test/testfiles"
)

func TestTheVersionIsTheRunsAndNotThatOfItsDomain(t *testing.T) {
	withBudget := restartWithBudget(false)
	withBudget.Add("ntime", nil, 0)
	withBudget.Add("tb", cellDims, 10)
	for _, c := range []struct {
		want string
		add  func(scene)
	}{
		{"", func(scene) {}},
		{"3.6", func(s scene) { s.withText(logName, "   version 3.6  (2015)") }},
		{"4.0", func(s scene) { s.withText(logName, " NEMO version 4.0  (2019)\n step  rn_rdt  = 60.") }},
		{"4.2", func(s scene) { s.withText(logName, " NEMO version 4.0  (2020)\n step  rn_Dt  = 60.") }},
		{"5.0", func(s scene) { s.withText(logName, " NEMO version 5.0  (2024)") }},
		{"3.6", func(s scene) { s.withNamelist("&namdom rn_rdt = 60., nn_msh = 1 /") }},
		{"4.0", func(s scene) { s.withNamelist("&namdom rn_rdt = 60., ln_linssh = F /") }},
		{"4.2", func(s scene) { s.withNamelist("&namdom rn_Dt = 60., ln_linssh = F /") }},
		{"5.0", func(s scene) { s.withNamelist("&namdom rn_Dt = 60. /\n&nammpp ln_mppdelay = F /") }},
		{"", func(s scene) { s.withNamelist("&namdom rn_Dt = 60. /") }},
		{"4.0", func(s scene) { s.files["restart.nc"] = withBudget }},
		{"5.0", func(s scene) { s.files["restart.nc"] = restart(24, 20010101, 1) }},
	} {
		s := newScene()
		s.files = map[string]*testfiles.File{"domain_cfg.nc": configuration()}
		c.add(s)
		wantEqual(t, "version", s.open(t, "").Request.Version, c.want)
	}
}

func TestTheRequestHasOnlyFieldsThatTheVersionWrites(t *testing.T) {
	const everything = "transports: true\n" +
		"processes: {runoff: true, runoff-salt: true, ice-shelf: true, cavity-melt: true}"
	const transports = " uadv_heattr udiff_heattr uadv_salttr udiff_salttr" +
		" vadv_heattr vdiff_heattr vadv_salttr vdiff_salttr"
	for log, c := range map[string]struct{ fields, note string }{
		"version 3.6": {"qt saltflx empmr fwfisf udiff_heattr vdiff_heattr", "NEMO 3.6 cannot write hflx_rnf_cea"},
		"NEMO version 4.0\n  rn_rdt = 60": {
			"qt hflx_rnf_cea hflx_isf_cea saltflx empmr fwfisf" + transports, "4.0 cannot write qoceisf_cav",
		},
		"NEMO version 5.0": {
			"qt hflx_rnf_cea qoceisf_cav qhcisf_cav saltflx sflx_rnf_cea empmr fwfisf_cav" + transports,
			"5.0 cannot write hflx_isf_cea or fwfisf",
		},
		"NEMO version 4.0": {"qt hflx_rnf_cea saltflx empmr" + transports, "whether the run is from NEMO 4.0 or 4.2"},
		"":                 {"qt saltflx empmr udiff_heattr vdiff_heattr", "With NEMO 4.2 or 5.0, add sflx_rnf_cea"},
	} {
		s := newScene().withText(logName, log)
		s.mesh().Attrs = store.Attrs{}
		r := s.open(t, everything).Request
		wantEqual(t, log, requested(r, "average"), c.fields)
		wantPhrase(t, log, strings.Join(r.Notes, "\n"), c.note)
	}
}
