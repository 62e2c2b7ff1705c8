package cf

import (
	"cmp"
	"fmt"
	"regexp"

	"github.com/hsbdiag/hsbdiag/internal/assemble"
	"github.com/hsbdiag/hsbdiag/internal/store"
)

// archiveName matches VARIABLE_TABLE_MODEL_EXPERIMENT_MEMBER and, from CMIP6 on, _GRID.
// The member of a hindcast starts with its first year, as in s1960-r1i1p1f1.
var archiveName = regexp.MustCompile(
	`(?:^|_)[^_]+_[^_]+_([^_]+)_([^_]+)_((?:s\d{4}-)?r\d+i\d+p\d+(?:f\d+)?)(?:_(g[nrm]\d?[azg]?))?(?:[_.-]|$)`)

// identityOf reads CMIP's attributes, or else the name of the file. For the grid
// the name comes first, since tools that regrid a file keep its attributes. CESM calls an experiment a case.
func identityOf(stem string, attrs store.Attrs) (id assemble.Identity) {
	if match := archiveName.FindStringSubmatch(stem); match != nil {
		id = assemble.Identity{Source: match[1], Experiment: match[2], Member: match[3], Grid: match[4]}
	}
	return assemble.Identity{
		Source:     cmp.Or(attrs.Text("source_id"), attrs.Text("model_id"), id.Source),
		Experiment: cmp.Or(attrs.Text("experiment_id"), id.Experiment, attrs.Text("case")),
		Member:     cmp.Or(memberOf(attrs), id.Member),
		Grid:       cmp.Or(id.Grid, attrs.Text("grid_label")),

		NamedExperiment: id.Experiment, NamedMember: id.Member,
	}
}

// memberOf spells the member of an ensemble as the name of a file does, or returns "".
func memberOf(attrs store.Attrs) string {
	if variant := attrs.Text("variant_label"); variant != "" {
		if start := attrs.Text("sub_experiment_id"); start != "" && start != "none" {
			return start + "-" + variant
		}
		return variant
	}
	r, hasR := attrs.Number("realization")
	i, hasI := attrs.Number("initialization_method")
	p, hasP := attrs.Number("physics_version")
	if hasR && hasI && hasP {
		return fmt.Sprintf("r%gi%gp%g", r, i, p)
	}
	return ""
}
