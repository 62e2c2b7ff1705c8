package nemo

import (
	"slices"
	"strings"

	"github.com/hsbdiag/hsbdiag/internal/assemble"
	"github.com/hsbdiag/hsbdiag/internal/assemble/cf"
	"github.com/hsbdiag/hsbdiag/internal/field"
	"github.com/hsbdiag/hsbdiag/internal/field/calendar"
	"github.com/hsbdiag/hsbdiag/internal/store"
)

var headerRules = assemble.HeaderRules{
	WithLevels: []string{"e3t_0", "tn", "sn", "e3t_n", "fse3t_n", "e3t_ini", "tmask_ini", "hc_loc_ini", "sc_loc_ini"},
	Flat: slices.Concat(outputLongitudes, outputLatitudes, []string{
		cf.WidthX, cf.WidthY, "tmaskutil", "top_level", "bottom_level", "e3t_ps", "glamt", "gphit",
		"sshn", "surf_ini", "ssh_ini", "ssh_hc_loc_ini", "ssh_sc_loc_ini", rowNumbers,
	}),
	OfIce: iceRestartNames(),
	Lists: append(iceLists(),
		"kt", "ndastp", "adatrj", "ntime", "rdt", "frc_v", "frc_t", "frc_s", "frc_wn_t", "frc_wn_s", delayedSums,
		"jperio", "ln_zps", "ln_sco", "e3t_1d", "e3t_0", "e3t", "gdept_1d", "gdept_0", "nav_lev",
	),
	Attrs:          []string{"Iperio", "Jperio", "NFold", "NFtype", "VertCoord"},
	SameInAllTiles: []string{"kt", "frc_v", "frc_t", "frc_s", iceStep},

	// An XIOS file has three time coordinates. Its time_counter may be either of these, or hold nothing.
	Dialect: field.Dialect{Label: label, SnapshotTime: "time_instant", MeanTime: "time_centered"},
	Examine: examine,
	Passive: passiveIn,
	Place:   placeTile,
}

// The marks that a header may have.
const (
	hasEarlierTimeLevel = "nemo: earlier time level" // Only a restart of leapfrog has one.
	hasDropInBudget     = "nemo: budget by hsbdiag"  // nemo/diahsb.F90 wrote it, with none of NEMO's faults.
	hasXYCoordinates    = "nemo: x and y"            // Only NEMO 4.2 calls its 2-D coordinates so.
	hasOldCoriolis      = "nemo: ff"                 // Only the meshes of NEMO 3.6 call that parameter so.
)

// earlierTimeLevel lists variables that only the restarts of leapfrog have.
var earlierTimeLevel = []string{"tb", "sb", "sshb", "ub", "qns_b", "emp_b", "sbc_hc_b", "ub2_b"}

// ownNames are variables that no other model has.
var ownNames = []string{"toce", "soce", "votemper", "vosaline", "e3t", "qt", "empmr", "nav_lon", "deptht"}

// showsNEMO looks for the labels of XIOS and IOIPSL, for NEMO's own names, and for an archive's word.
func showsNEMO(h *assemble.Header, file *store.Dataset) bool {
	for _, v := range h.Vars {
		if v.Writer != "" {
			return true
		}
	}
	return strings.Contains(file.Attrs.Text("source"), "NEMO") ||
		slices.ContainsFunc(ownNames, func(name string) bool { return file.Var(name) != nil })
}

func examine(h *assemble.Header, file *store.Dataset) {
	if slices.ContainsFunc(earlierTimeLevel, func(name string) bool { return file.Var(name) != nil }) {
		h.Marks[hasEarlierTimeLevel] = true
	}
	if file.Var("hsb_format") != nil {
		h.Marks[hasDropInBudget] = true
	}
	if x := file.Var("x"); x != nil && len(x.Dims) == 2 {
		h.Marks[hasXYCoordinates] = true
	}
	h.Recognised = showsNEMO(h, file)
	if file.Var("ff") != nil {
		h.Marks[hasOldCoriolis] = true
	}
	if h.Lists["kt"] != nil || h.Lists[iceStep] != nil { // It is a restart of the ocean, the ice or tracers.
		h.OnlyByName = true
	}
	for _, attr := range []string{"name", "file_name"} { // XIOS writes the one, and IOIPSL the other.
		if name := file.Attrs.Text(attr); name != "" {
			h.OriginalNames = append(h.OriginalNames, name)
		}
	}
}

// The programs that write NEMO's output.
const (
	xios   = "XIOS"
	ioipsl = "IOIPSL"
)

// label reads the attributes with which XIOS and IOIPSL say how a record was made.
func label(attrs store.Attrs, labels *field.Labels) {
	if operation := strings.ToLower(attrs.Text("online_operation")); operation != "" {
		labels.Operation = labels.Operation.Then(operation)
		labels.Writer = xios
		if strings.HasSuffix(operation, "(x)") && attrs["interval_write"].Type.Numeric() {
			labels.Writer = ioipsl
		}
		labels.AlwaysGregorian = true
		labels.SharesRecords = labels.Writer == xios
		labels.MaskingHint = "ln_mskland blanks cavities"
	}
	labels.StepSeconds = secondsIn(attrs, "interval_operation")
	written := attrs.Text("interval_write")
	labels.Cadence.Seconds = secondsIn(attrs, "interval_write")
	labels.Cadence.Months, _ = calendar.ParseMonths(written) // It is 0 for any other text.
	// An interval in months or years has no length in seconds, so the texts are compared too.
	labels.SampledOncePerRecord = labels.StepSeconds > 0 && labels.StepSeconds == labels.Cadence.Seconds ||
		written != "" && written == attrs.Text("interval_operation")
}

// secondsIn reads an interval, which IOIPSL gives as a number and XIOS as a text such as "5 d".
func secondsIn(attrs store.Attrs, name string) float64 {
	if seconds, isNumber := attrs.Number(name); isNumber {
		return seconds
	}
	seconds, _ := calendar.ParseDuration(attrs.Text(name)) // It is 0 if the text gives no length.
	return seconds
}
