package nemo

import (
	"context"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/hsbdiag/hsbdiag/internal/assemble"
	"github.com/hsbdiag/hsbdiag/internal/ocean"
	"github.com/hsbdiag/hsbdiag/internal/store"
)

// This file knows the passive tracers of TOP: their restarts, their output and their namelists.

// passiveFileName matches the files of output that hold passive tracers.
var passiveFileName = regexp.MustCompile(`(^|[_.])p?trc([_.]|T|$)`)

// passiveIn is [assemble.HeaderRules.Passive]. A restart has each tracer at the present step as TRN and its
// name or, with RK3, only as TRB.
func passiveIn(h *assemble.Header, file *store.Dataset) map[string]*store.Var {
	found := map[string]*store.Var{}
	isRestart := h.Lists["kt"] != nil
	isOutput := !isRestart && slices.ContainsFunc(append(h.OriginalNames, h.Stem()), passiveFileName.MatchString)
	for _, v := range file.Vars {
		name, isNow := strings.CutPrefix(v.Name, "TRN")
		switch earlier, isBefore := strings.CutPrefix(v.Name, "TRB"); {
		case len(v.Dims) < 3:
		case isRestart && isNow:
			found[name] = v
		case isRestart && isBefore && file.Var("TRN"+earlier) == nil:
			found[earlier] = v
		case isOutput && len(v.Dims) > 3 && !strings.HasSuffix(strings.ToLower(v.Name), "_e3t"):
			found[v.Name] = v
		}
	}
	return found
}

func isPassiveRestart(d *assemble.Dataset) bool { return d.Lists["kt"] != nil && d.PassiveNames != nil }

// addPassive gives each state the passive tracers of its step, as far as the settings ask for them.
func (r *restartReader) addPassive(checker *assemble.MeshChecker) error {
	quantities := r.series.Quantities.Of(ocean.Passive)
	if len(quantities) == 0 {
		return nil
	}
	for _, state := range r.series.States {
		d, err := r.partOf(state, "passive tracers", "kt", isPassiveRestart)
		if err != nil {
			return err
		}
		if d == nil {
			continue
		}
		fields := r.in.PassiveIn(d)
		if err := checker.Check(fields...); err != nil {
			return err
		}
		for _, q := range quantities {
			state.Tracers.Set(q, fields.Of(q))
		}
	}
	return nil
}

// tracerLine matches a tracer as people list it in a namelist: its name, its description, its units and its switches.
var tracerLine = regexp.MustCompile(
	`(?im)^\s*sn_tracer\(\s*\d+\s*\)\s*=\s*['"]([^'"]*)['"]\s*,?\s*['"][^'"]*['"]\s*,?\s*['"]([^'"]*)['"](.*)`)

// forcedLine matches those switches if the second or the third is on.
var forcedLine = regexp.MustCompile(`(?i)^[\s,]*(?:[.a-z]+[\s,]+){1,2}\.?t`)

// learnPassive finds whether the run has passive tracers and, if the settings ask for any, how they were set up.
func learnPassive(in *assemble.Input) {
	s, initial := in.Setup, map[string]float64{}
	for _, dir := range in.Dirs {
		if path := firstFile(dir, in.Nest, "output.namelist.top"); path != "" {
			s.Active[passiveTracers] = filepath.Base(path)
		}
	}
	if in.Settings.WantedTracers() == nil {
		return
	}
	noteUnpaired(in, "kt", isPassiveRestart)
	clips := false
	var forced []string
	for _, dir := range in.Dirs {
		n := openComponent(in, dir, "top")
		n.log = readLog(in, dir)
		forced = append(forced, n.learnTracerUnits(s)...)
		n.log.addInitialContents(initial)
		if damps, _ := n.switchValue(namelistKey{"namtrc", "ln_trcdmp"}); damps != 0 {
			s.Active[tracerDamping] = "ln_trcdmp"
		}
		if kind, found := n.switchValue(namelistKey{"namtrc_ice", "nn_ice_tr"}); found && kind >= 0 &&
			s.Active[seaIce] != "" {
			s.Active[tracersInIce] = "nn_ice_tr"
		}
		isOn, found := n.switchValue(namelistKey{"namtrc_rad", "ln_trcrad"})
		clips = clips || isOn != 0 || !found && (n.isWhole || len(in.Dirs) == 1)
		if n.err != nil {
			in.Warn("%v; that namelist is not used", n.err)
		}
	}
	explainSource := func(_ context.Context, e *ocean.Evidence) (string, error) {
		name := e.Quantity.Name
		if _, isGiven := in.Settings.Terms[name+"-flux"]; isGiven || !slices.Contains(forced, name) {
			return "", nil
		}
		return "the namelist gives the tracer a flux at the surface or the coast (sn_tracer); " +
			"give that flux in the settings (terms: {" + name + "-flux: {file: FILE, name: NAME}})", nil
	}
	in.Run.Faults = append(in.Run.Faults, ocean.Fault{Name: "sn_tracer", Explain: explainSource})
	if clips {
		explain := func(_ context.Context, e *ocean.Evidence) (string, error) {
			return explainClipping(e, initial), nil
		}
		in.Run.Faults = append(in.Run.Faults, ocean.Fault{Name: "ln_trcrad", Explain: explain})
	}
}

// learnTracerUnits reads the tracers as Fortran writes them, and then as people list them.
// It returns those that are forced at the surface or at the coast.
func (n *namelistReader) learnTracerUnits(s *assemble.Setup) (forced []string) {
	for _, key := range n.list.Keys("namtrc") {
		if tracer, isName := strings.CutSuffix(key, "%clsname"); isName {
			name, _, _ := n.list.Text("namtrc", key) // A faulty entry gives no units.
			units, _, _ := n.list.Text("namtrc", tracer+"%clunit")
			s.TracerUnits[strings.TrimSpace(name)] = strings.TrimSpace(units)
			for _, switchName := range []string{"%llsbc", "%llcbc"} {
				if isOn, _, _ := n.list.Bool("namtrc", tracer+switchName); isOn {
					forced = append(forced, strings.TrimSpace(name))
				}
			}
		}
	}
	for _, path := range n.paths {
		for _, match := range tracerLine.FindAllStringSubmatch(namelistText(path), -1) {
			s.TracerUnits[strings.TrimSpace(match[1])] = strings.TrimSpace(match[2])
			if forcedLine.MatchString(match[3]) {
				forced = append(forced, strings.TrimSpace(match[1]))
			}
		}
	}
	return forced
}

var initialContentLine = regexp.MustCompile(`name :\s*(\S+)\s+initial content :\s*(\S+)`)

// addInitialContents adds the inventory of each tracer at the start of the log's job, unless one is known already.
func (log logText) addInitialContents(initial map[string]float64) {
	for _, match := range initialContentLine.FindAllStringSubmatch(string(log), -1) {
		if content, err := strconv.ParseFloat(match[2], 64); err == nil && initial[match[1]] == 0 {
			initial[match[1]] = content
		}
	}
}

// explainClipping tests whether ln_trcrad fits. It sets negative values to 0, so it only ever
// adds to a tracer, and only to one that comes down to 0 and no further.
func explainClipping(e *ocean.Evidence, initial map[string]float64) string {
	touchesZero := func(r ocean.Range) bool { return r.Least >= 0 && r.Least <= 1e-9*r.Most }
	isLoss := func(r ocean.Residual) bool { return r.Residual < 0 }
	if e.Quantity.Family != ocean.Passive || !slices.ContainsFunc(e.Extremes, touchesZero) ||
		slices.ContainsFunc(e.Residuals, isLoss) {
		return ""
	}
	// Clipping only repairs the undershoots of the advection, which are far smaller than a true source.
	const largestShare = 1e-2
	for _, r := range e.Residuals {
		if r.Residual*r.Period.Seconds() > largestShare*e.AmountPerArea {
			return ""
		}
	}
	text := "the tracer only gains, and comes down to 0 in places, which fits ln_trcrad: " +
		"it sets negative values to 0, and so makes tracer"
	if share := e.Amount/initial[e.Quantity.Name] - 1; share > 0 && share < largestShare {
		text += fmt.Sprintf(". Since the start that %s gives, it has gained %.2g of itself", logName, share)
	}
	return text + "; to confirm it, run with ln_trcrad = .false."
}
