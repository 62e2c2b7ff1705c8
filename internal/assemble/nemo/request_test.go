package nemo

import (
	"strings"
	"testing"

	"github.com/hsbdiag/hsbdiag/internal/ocean"
	"github.com/hsbdiag/hsbdiag/internal/store"
)

// requested lists the fields that a request asks for with an operation.
func requested(r ocean.Request, operation string) string {
	var ids []string
	for _, file := range r.Files {
		for _, f := range file.Fields {
			if f.Operation == operation {
				ids = append(ids, f.ID)
			}
		}
	}
	return strings.Join(ids, " ")
}

func TestTheRequestHasTheFluxesOfTheRunsProcesses(t *testing.T) {
	for settings, want := range map[string]string{
		"":                          "qt saltflx empmr",
		"processes: {runoff: true}": "qt hflx_rnf_cea saltflx empmr",
		"free-surface: linear":      "qt emp_x_sst saltflx emp_x_sss empmr",
		"transports: true": "qt saltflx empmr uadv_heattr udiff_heattr uadv_salttr udiff_salttr " +
			"vadv_heattr vdiff_heattr vadv_salttr vdiff_salttr",
	} {
		r := newScene().open(t, settings).Request
		wantEqual(t, settings, requested(r, "average"), want)
		wantEqual(t, "states", requested(r, "instant"), "toce soce e3t ssh bgtemper")
	}
}

func TestTheRequestFollowsTheVersionThatTheMeshShows(t *testing.T) {
	const heated = "processes: {geothermal: true}"
	s := newScene()
	r := s.open(t, heated).Request
	wantEqual(t, "version", r.Version, "5.0")
	wantEqual(t, "once", requested(r, "once"), "hfgeou")

	s.mesh().Attrs = store.Attrs{}
	wantEqual(t, "version", s.open(t, "").Request.Version, "")
	s.mesh().Add("ff", surfaceDims, 0)
	wantEqual(t, "version", s.open(t, "").Request.Version, "3.6")
	s.mesh().Drop("ff").Add("jperio", nil, 0)
	r = s.open(t, heated).Request
	wantEqual(t, "once", requested(r, "once"), "")
	wantPhrase(t, "notes", strings.Join(r.Notes, "\n"), "NEMO 4.0 cannot write hfgeou")
}

func TestTheRequestKeepsTheRunsFrequency(t *testing.T) {
	for name, want := range map[string]string{"5d_grid_T": "5d", "A_1m_grid_T": "1mo", "restart": "1d"} {
		wantEqual(t, name, frequencyOf(&ocean.Run{Series: []*ocean.Series{{Name: name}}}), want)
	}
}
