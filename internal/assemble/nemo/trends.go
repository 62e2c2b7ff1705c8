package nemo

import (
	"slices"

	"github.com/hsbdiag/hsbdiag/internal/assemble"
	"github.com/hsbdiag/hsbdiag/internal/ocean"
)

// usualTrends are those that every run has, if ln_tra_trd is on.
var usualTrends = slices.Concat(
	bothTrends("advection", "totad", false),
	bothTrends("lateral mixing", "ldf", false),
	bothTrends("vertical mixing", "zdf", true),
	bothTrends("sunlight", "qsr", false)[:1],
	// NEMO 5.0 writes rubbish as the weighted forms of these two.
	[]assemble.TrendRow{
		{Quantity: ocean.Heat, Process: "surface flux", Plain: "ttrd_qns", AtSurface: true},
		{Quantity: ocean.Salt, Process: "surface flux", Plain: "strd_cdt", AtSurface: true},
	},
)

// trends leaves out the sums and the parts of these, such as ttrd_tot and ttrd_xad.
var trends = slices.Concat(
	usualTrends,
	bothTrends("convection", "npc", false),
	bothTrends("bottom boundary layer", "bbl", false),
	bothTrends("nonlocal mixing", "osm", false),
	bothTrends("damping", "dmp", false),
	bothTrends("time filter", "atf", false),
	bothTrends("geothermal heating", "bbc", false)[:1],
)

// bothTrends returns the row of a process for heat, and then that for salt.
func bothTrends(process, suffix string, staysInColumn bool) (rows []assemble.TrendRow) {
	for n, prefix := range []string{"ttrd_", "strd_"} {
		rows = append(rows, assemble.TrendRow{
			Quantity: tracers[n], Process: process, Weighted: prefix + suffix + "_e3t", Plain: prefix + suffix,
			StaysInColumn: staysInColumn, Unless: movingLevels,
		})
	}
	return rows
}
