package mitgcm

import (
	"fmt"
	"strings"

	"github.com/hsbdiag/hsbdiag/internal/assemble"
	"github.com/hsbdiag/hsbdiag/internal/ocean"
)

// request returns lines for data.diagnostics. Any frequency will do, if all the streams have the same.
func request(in *assemble.Input) ocean.Request {
	lines := func(withTransports bool) []string {
		w := &requestWriter{lines: []string{
			"# Set writeBinaryPrec = 64 in data, and run one step beyond the last snapshot.", " &DIAGNOSTICS_LIST",
		}}
		w.addStream("budget_state", true, "THETA", "SALT")
		w.addStream("budget_level", true, "ETAN")
		w.addStream("budget_flux", false, "TFLUX", "SFLUX", "oceFWflx")
		if in.Setup.Linear.Value || !in.Setup.Linear.Known() {
			w.addStream("budget_top", false, "WTHMASS", "WSLTMASS")
			w.add("levels(1,%d) = 1.", w.streams)
		}
		if withTransports {
			w.addStream("budget_heat", false, "ADVx_TH", "ADVy_TH", "DFxE_TH", "DFyE_TH")
			w.addStream("budget_salt", false, "ADVx_SLT", "ADVy_SLT", "DFxE_SLT", "DFyE_SLT")
			w.addStream("budget_volume", false, "UVELMASS", "VVELMASS")
		}
		return append(w.lines, " &", " &DIAG_STATIS_PARMS", " &")
	}
	return ocean.Request{LinesFile: "data.diagnostics", Lines: lines}
}

type requestWriter struct {
	lines   []string
	streams int
}

func (w *requestWriter) add(format string, args ...any) {
	w.lines = append(w.lines, "  "+fmt.Sprintf(format, args...)+",")
}

// addStream asks for daily records. Snapshots have a negative frequency, and by default lie half way through each day.
func (w *requestWriter) addStream(name string, areSnapshots bool, fields ...string) {
	w.streams++
	n := w.streams
	var padded []string
	for _, f := range fields {
		padded = append(padded, fmt.Sprintf("'%-8s'", f))
	}
	if areSnapshots {
		w.add("fileName(%d) = '%s', frequency(%[1]d) = -86400., timePhase(%[1]d) = 0.", n, name)
	} else {
		w.add("fileName(%d) = '%s', frequency(%[1]d) = 86400.", n, name)
	}
	w.add("fields(1:%d,%d) = %s", len(fields), n, strings.Join(padded, ","))
}
