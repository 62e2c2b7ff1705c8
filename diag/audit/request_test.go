package audit_test

import (
	"strings"
	"testing"

	"github.com/hsbdiag/hsbdiag/internal/test/testfiles"
	"github.com/hsbdiag/hsbdiag/namelist"
)

func TestTheRequestHasTheRunsOwnFluxes(t *testing.T) {
	const always = "toce soce e3t ssh qt "
	for _, c := range []struct {
		run      string
		settings namelist.Settings
		want     string // the fields of all the files, in order
		note     string // what the notes must mention
	}{
		{run: leakyRun, want: always + "saltflx empmr bgtemper", note: "ln_mskland"},
		{run: cleanRun, want: always + "hflx_rnf_cea hfgeou saltflx sflx_rnf_cea empmr bgtemper", note: "bgtemper"},
		{
			run: "nemo-5.0/full_T_linssh_mlf",
			want: always + "hflx_rnf_cea hfgeou qoceisf_cav qhcisf_cav qoceisf_par qhcisf_par emp_x_sst " +
				"saltflx sflx_rnf_cea emp_x_sss empmr fwfisf_cav fwfisf_par bgtemper",
			note: "leapfrog",
		},
		{
			run: "nemo-4/gyre_land_rnf_8of9ranks",
			settings: namelist.Settings{
				Transports: true,
				Processes:  map[string]bool{"runoff": true, "runoff-salt": true, "ice-shelf": true},
			},
			want: always + "hflx_rnf_cea hflx_isf_cea saltflx empmr fwfisf " +
				"uadv_heattr udiff_heattr uadv_salttr udiff_salttr " +
				"vadv_heattr vdiff_heattr vadv_salttr vdiff_salttr",
			note: "NEMO 4.0 cannot write sflx_rnf_cea",
		},
	} {
		request := openRun(t, testfiles.Path(c.run), c.settings).Request()
		var ids []string
		for _, file := range request.Files {
			for _, field := range file.Fields {
				ids = append(ids, field.ID)
			}
		}
		got, notes := strings.Join(ids, " "), strings.Join(request.Notes, " ")
		if got != c.want || !strings.Contains(notes, c.note) {
			t.Errorf("%s: the request is\n%s, want\n%s, and %q among %q", c.run, got, c.want, c.note, request.Notes)
		}
	}
}
