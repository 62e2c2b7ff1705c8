package cf

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/hsbdiag/hsbdiag/internal/assemble"
	"github.com/hsbdiag/hsbdiag/internal/ocean"
	"github.com/hsbdiag/hsbdiag/internal/store"
)

// lineageOf reads CMIP's attributes of the parent and the branch. CMIP5 has only branch_time,
// which is in the units of the parent's time axis.
func lineageOf(id assemble.Identity, file *store.Dataset) ocean.Lineage {
	l := ocean.Lineage{Model: id.Source, Experiment: id.Experiment, Member: id.Member}
	if time := file.Var("time"); time != nil && id.Experiment != "" {
		attrs, _ := time.Attrs() // A series that needs an unreadable axis fails by itself.
		l.TimeUnits = attrs.Text("units")
	}
	stated := func(name string) string {
		text := strings.TrimSpace(file.Attrs.Text(name))
		if strings.EqualFold(text, "no parent") || strings.EqualFold(text, "N/A") {
			return ""
		}
		return text
	}
	l.ParentExperiment = stated("parent_experiment_id")
	if l.ParentExperiment == "" {
		return l
	}
	l.ParentMember = cmp.Or(stated("parent_variant_label"), stated("parent_experiment_rip"))
	units, _, _ := strings.Cut(stated("parent_time_units"), "(") // The calendar may follow in brackets.
	l.InParent = cmp.Or(
		branchTime(file.Attrs, "branch_time_in_parent", strings.TrimSpace(units)),
		branchTime(file.Attrs, "branch_time", ""),
	)
	l.InChild = branchTime(file.Attrs, "branch_time_in_child", "")
	return l
}

// branchTime returns nil unless an attribute is a number, or the text of one, such as Fortran's "3650.0D0".
func branchTime(attrs store.Attrs, name, units string) *ocean.BranchTime {
	value, isNumber := attrs.Number(name)
	if !isNumber {
		text := strings.ToLower(strings.TrimSpace(attrs.Text(name)))
		var err error
		value, err = strconv.ParseFloat(strings.Replace(strings.TrimSuffix(text, "d"), "d", "e", 1), 64)
		if err != nil {
			return nil
		}
	}
	return &ocean.BranchTime{Value: value, Units: units}
}
