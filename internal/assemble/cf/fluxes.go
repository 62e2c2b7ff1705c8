package cf

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/hsbdiag/hsbdiag/internal/assemble"
	"github.com/hsbdiag/hsbdiag/internal/ocean"
	"github.com/hsbdiag/hsbdiag/internal/store"
)

// The roles of the net heat flux, and of the heat that rivers bring.
const (
	HeatFlux   assemble.Role = "heat-flux"
	RunoffHeat assemble.Role = "runoff-heat"
)

// isFromMOM6 is the mark of a file that MOM6 has written.
const isFromMOM6 = "cf: MOM6"

// momSource matches the attributes by which an archive names MOM6, or a coupled model that is built on it.
var momSource = regexp.MustCompile(`MOM6|GFDL-(CM4|ESM4|OM4)`)

func markMOM6(h *assemble.Header, file *store.Dataset) {
	hasAxes := file.Var("xh") != nil && file.Var("yh") != nil
	if hasAxes || momSource.MatchString(file.Attrs.Text("source")+" "+h.Identity.Source) {
		h.Marks[isFromMOM6] = true
	}
}

// SettleRunoffHeat keeps the heat of rivers from being added to an hfds that holds it already. CMIP defines hfds
// to hold it, and MOM6 writes it so. The model whose table of names is used leaves it out, unless
// its output was made for CMIP.
func SettleRunoffHeat(o *assemble.Output) {
	names := o.In.Names
	set, flux := o.FirstOf(HeatFlux)
	_, runoff := o.FirstOf(RunoffHeat)
	isCMIPs := flux != nil && flux.Name == "hfds" && (runoff == nil || strings.HasPrefix(runoff.Name, "hfrunoffds"))
	if !isCMIPs || names.Mapped(RunoffHeat) != "" || set.Recognised && !set.Archived {
		return
	}
	isMOM6 := slices.ContainsFunc([]*assemble.Dataset{set, o.TracerRecords[0].Set}, func(d *assemble.Dataset) bool {
		return d.Marks[isFromMOM6]
	})
	if runoff == nil && !isMOM6 {
		return
	}
	o.LeftOut = append(o.LeftOut, RunoffHeat)
	o.Series.Choices.Add(string(RunoffHeat), "not added, as it is a part of %s", flux.Name)
	if !isMOM6 {
		o.TermGaps.Add(o.Series.Quantities.Named(ocean.Heat), ocean.Gap{
			Term: runoff.Name,
			Why:  fmt.Sprintf("%s is taken to hold %s, as CMIP defines it, but models differ", flux.Name, runoff.Name),
			Remedy: fmt.Sprintf("in the settings, either confirm that (variables: {%s: none}) or have it added "+
				"(variables: {%[1]s: %s})", RunoffHeat, runoff.Name),
		})
	}
}
