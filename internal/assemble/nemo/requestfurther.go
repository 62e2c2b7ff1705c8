package nemo

import (
	"cmp"

	"github.com/hsbdiag/hsbdiag/internal/ocean"
)

// This file adds to a request what the sea ice, the passive tracers and the trends need.

// addIce asks for the stores and the fluxes of any sea ice. It returns the scalars that turn on SI3's own budget.
func (r *requestWriter) addIce() (scalars []string) {
	active := r.in.Setup.Active
	if active[seaIce] == "" || active[observedIce] != "" || r.versions == v36 {
		return nil
	}
	var fields []ocean.RequestedField
	for _, row := range iceNames {
		// Before NEMO 5.0, the water that the ice gives to the ocean is only written in its parts.
		usesParts := r.versions != v50
		switch {
		case row.HeldOf != nil:
			fields = append(fields, fieldsWith("instant", row.Names[0])...)
		case row.Role == iceMelt && usesParts, row.PartOf != "" && (row.PartOf != iceMelt || !usesParts):
		default:
			fields = append(fields, fieldsWith("average", row.Names[0])...)
		}
	}
	r.addFile("_budget_ice", fields)
	r.note("The file _budget_ice is for the check of the sea ice. So that its restarts can be checked too, " +
		"ask for ibgfrctemtop or, up to NEMO 4.2, set ln_icediahsb = .true. in namdia.")
	return []string{"ibgfrctemtop"}
}

// addPassive asks for snapshots of the tracers that the settings name, or else of all that the files show.
func (r *requestWriter) addPassive() {
	var ids []string
	for _, q := range r.in.Run.Quantities.Of(ocean.Passive).WithTracers() {
		ids = append(ids, q.Name)
	}
	if ids == nil {
		ids = r.in.PassiveNames()
	}
	switch {
	case ids != nil:
		r.addFile("_budget_trc", fieldsWith("instant", ids...))
		r.note("The file _budget_trc is for the check of tracers. With ln_trcrad on, a tracer that comes " +
			"down to 0 is not conserved.")
	case r.in.Setup.Active[passiveTracers] != "":
		r.note("To check a passive tracer, write it as toce is written here, or keep " +
			"two restart_trc files.")
	}
}

// addTrends asks for those of the processes that every run has.
func (r *requestWriter) addTrends() {
	var ids []string
	for _, row := range usualTrends {
		ids = append(ids, cmp.Or(row.Weighted, row.Plain))
	}
	r.addFile("_trend_T", fieldsWith("average", ids...))
	r.note("Set ln_tra_trd = .true. in namtrd. NEMO sends its trends only at even steps, so they close no budget.")
}
