package mom6

import (
	"fmt"
	"slices"

	"github.com/hsbdiag/hsbdiag/internal/assemble"
	"github.com/hsbdiag/hsbdiag/internal/ocean"
)

// request returns lines for diag_table. Any period will do, if both files have the same.
func request(in *assemble.Input) ocean.Request {
	lines := func(withTransports bool) []string {
		means := []string{"hfds", "Heat_PmE", "heat_content_surfwater", "sfdsi", "wfo"}
		if in.Setup.Active[geothermal] != "" {
			means = append(means, "internal_heat")
		}
		for _, row := range names {
			if row.Place != ocean.Vertical && withTransports {
				means = append(means, row.Names[0])
			}
		}
		for _, row := range trends {
			if in.Settings.Trends {
				means = append(means, row.Weighted)
			}
		}
		states := []string{"thetao", "so", "thkcello"}
		if in.Run.ConservesMass {
			states = append(states, massOfCells)
		}
		return slices.Concat(fileLines("budget_state", "none", states), fileLines("budget_flux", "mean", means))
	}
	return ocean.Request{LinesFile: "diag_table", Lines: lines}
}

// fileLines asks for a daily file of float64.
func fileLines(file, method string, fields []string) []string {
	lines := []string{fmt.Sprintf(`%q, 1, "days", 1, "days", "time"`, file)}
	for _, name := range fields {
		lines = append(lines, fmt.Sprintf(`"ocean_model", %q, %[1]q, %q, "all", %q, "none", 1`, name, file, method))
	}
	return lines
}
