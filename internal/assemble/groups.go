package assemble

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/hsbdiag/hsbdiag/internal/store"
	"github.com/hsbdiag/hsbdiag/internal/store/groups"
)

// These attributes tell one grid or one run from another, where the groups of a file have them.
var (
	groupGridIdentity = []string{"source_id", "model_id", "grid_label"}
	groupRunIdentity  = []string{"experiment_id", "variant_label", "member_id"}
)

// positionName matches the names of longitudes and latitudes, which each group may have for itself.
var positionName = regexp.MustCompile(`(?i)lat|lon`)

// flatten makes an open file look as if it had no groups. It closes the file if that is not possible.
func (r *headerReader) flatten(file *store.Dataset) (*store.Dataset, error) {
	rules := groups.Rules{UseOf: r.useOf, GridIdentity: groupGridIdentity, RunIdentity: groupRunIdentity}
	for _, row := range r.names.rows {
		if name := r.names.Mapped(row.Role); strings.Contains(name, "/") {
			rules.Paths = append(rules.Paths, name)
		}
	}
	flat, err := groups.Flatten(file, rules)
	if err != nil {
		_ = file.Close() // The first error is the one to report.
	}
	return flat, err
}

// useOf says what a variable could be to the budget. The tracers are the fields that all others serve.
func (r *headerReader) useOf(v *store.Var, attrs store.Attrs) groups.Use {
	if len(v.Dims) < 2 || !v.Type.Numeric() {
		return groups.Use{}
	}
	for _, row := range r.names.rows {
		names, mapped := row.Names, r.names.Mapped(row.Role)
		isPath := strings.Contains(mapped, "/")
		if isPath {
			// The other groups may hold the same field under any of its names.
			names = append(slices.Clone(r.names.modelNames(row.Role)), path.Base(mapped))
		}
		byName := slices.Contains(names, v.Name)
		byLabel := (mapped == "" || isPath) && !r.names.Waived(row.Role) &&
			slices.Contains(row.StandardNames, attrs.Text("standard_name"))
		isTracer := row.TracerOf != ""
		if (byName || byLabel) && (!isTracer || len(v.Dims) >= 3) {
			return groups.Use{Wanted: true, Main: isTracer, Role: string(row.Role)}
		}
	}
	_, wanted := r.wanted[v.Name]
	return groups.Use{Wanted: wanted && !positionName.MatchString(v.Name)}
}
