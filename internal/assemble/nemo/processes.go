package nemo

import (
	"slices"

	"github.com/hsbdiag/hsbdiag/internal/assemble"
	"github.com/hsbdiag/hsbdiag/internal/ocean"
)

// The names of NEMO's processes, which are also their keys in the settings.
const (
	runoff           = "runoff"
	runoffSalt       = "runoff-salt"
	geothermal       = "geothermal"
	cavityMelt       = "cavity-melt"
	shelfMelt        = "shelf-melt"
	iceShelf         = "ice-shelf" // both kinds of melt, up to NEMO 4.0
	openBoundaries   = "open-boundaries"
	damping          = "damping"
	assimilation     = "assimilation"
	iceSheetCoupling = "ice-sheet-coupling"
	observedIce      = "observed-ice"
	acceleration     = "acceleration"
	diurnalOnly      = "diurnal-only"
	nestEdges        = "nest-edges"
	nestFeedback     = "nest-feedback"
	icebergs         = "icebergs"
	wetAndDry        = "wetting-and-drying"
	movingLevels     = "moving-levels" // that do not simply stretch with the sea level

	// These act only through the surface fluxes. They matter only where qt_oce stands in for qt.
	seaIce           = "sea-ice"
	surfaceRestoring = "surface-restoring"
	waterControl     = "fresh-water-control"
	closedSeas       = "closed-seas"
	icebergMelt      = "iceberg-melt"

	// These matter only to the transports.
	noDiffusion   = "no-lateral-diffusion"
	boundaryLayer = "bottom-boundary-layer"

	// These matter only to the sea ice and to the passive tracers.
	meltPonds       = "melt-ponds"
	bulkIceSalinity = "bulk-ice-salinity"
	saltRestoring   = "salt-restoring" // any flux of salt through the surface that is not the ice's
	passiveTracers  = "passive-tracers"
	tracerDamping   = "tracer-damping"
	tracersInIce    = "tracers-in-ice"
)

var (
	tracers       = []string{ocean.Heat, ocean.Salt}
	allQuantities = []string{ocean.Heat, ocean.Salt, ocean.Volume}
	allFamilies   = []ocean.Family{ocean.Ice, ocean.Passive}
	onlyPassive   = []ocean.Family{ocean.Passive}
)

// processes leaves out what only moves water or changes its density: tides, air pressure, waves, the damping of
// currents and the stochastic equation of state.
var processes = []assemble.Process{
	{Name: runoff},
	{Name: runoffSalt},
	{Name: geothermal},
	{Name: cavityMelt},
	{Name: shelfMelt},
	{Name: iceShelf},
	{Name: movingLevels},
	{Name: seaIce}, {Name: surfaceRestoring}, {Name: waterControl}, {Name: closedSeas}, {Name: icebergMelt},
	{Name: noDiffusion}, {Name: boundaryLayer, BypassesTransports: true},
	{Name: meltPonds}, {Name: bulkIceSalinity}, {Name: saltRestoring}, {Name: passiveTracers},
	{Name: tracerDamping, OpensFamilies: onlyPassive},
	{Name: tracersInIce, OpensFamilies: onlyPassive, Effect: "by which the ice takes up passive tracers"},
	{Name: openBoundaries, Opens: allQuantities, OpensFamilies: allFamilies, Lateral: true},
	{Name: damping, Opens: tracers},
	{Name: assimilation, Opens: allQuantities, OpensFamilies: allFamilies},
	{
		Name: iceSheetCoupling, Opens: allQuantities, OpensFamilies: allFamilies,
		Effect: "which opens and closes cells between jobs",
	},
	{Name: observedIce, Opens: []string{ocean.Heat}, Effect: "which warms the top cells to the freezing point"},
	{Name: acceleration, Opens: tracers, Effect: "which gives the tracers time steps of their own"},
	{Name: diurnalOnly, Opens: allQuantities, Effect: "in which the fluxes do not reach the ocean"},
	{
		Name: nestEdges, Opens: allQuantities, OpensFamilies: allFamilies, Lateral: true,
		Effect: "through which its parent grid sets the ocean",
	},
	{
		Name: nestFeedback, Opens: allQuantities, OpensFamilies: allFamilies,
		Effect: "by which a nest overwrites the cells that it covers",
	},
	// These two change the surface fluxes at every step, but NEMO writes those only once in nn_fsbc steps.
	{Name: icebergs, Opens: []string{ocean.Heat, ocean.Volume}, OnlyOutput: true, Effect: changesUnwrittenFluxes},
	{Name: wetAndDry, Opens: allQuantities, OnlyOutput: true, Effect: changesUnwrittenFluxes},
}

const changesUnwrittenFluxes = "so the surface fluxes change between the steps at which NEMO writes them"

// meltProcesses are those of ice shelves.
var meltProcesses = []string{cavityMelt, shelfMelt, iceShelf}

// oldIceShelfSwitch turns ice shelves on in NEMO 3.6.
const oldIceShelfSwitch = "nn_isf"

// A condition is a test of one switch. A logical counts as 1 if it is true, and as 0 if it is false or absent.
type condition struct {
	namelistKey
	holds func(value int, found bool) bool
}

func equal(group, key string, wanted int) condition {
	return condition{namelistKey{group, key}, func(value int, _ bool) bool { return value == wanted }}
}

func on(group, key string) condition {
	return condition{namelistKey{group, key}, func(value int, _ bool) bool { return value != 0 }}
}

func absent(group, key string) condition {
	return condition{namelistKey{group, key}, func(_ int, found bool) bool { return !found }}
}

// unequal also holds if the key is absent. It is for keys that have another value in NEMO's reference namelist.
func unequal(group, key string, unwanted int) condition {
	return condition{namelistKey{group, key}, func(value int, found bool) bool { return !found || value != unwanted }}
}

// coupledRunoff counts as 1 if the coupler sends the runoff. NEMO then turns ln_rnf on by itself.
var coupledRunoff = namelistKey{"namsbc_cpl", "sn_rcv_rnf"}

var (
	receivesRunoff = unequal(coupledRunoff.group, coupledRunoff.key, 0)
	saltyRivers    = on("namsbc_rnf", "ln_rnf_sal")
	skipsFluxSteps = unequal("namsbc", "nn_fsbc", 1)
	hasIceShelves  = on("namisf", "ln_isf")
)

// A switchRow says that a process is on if all of some conditions hold. They are tested in order.
type switchRow struct {
	process string
	source  string // how a message names the switches
	all     []condition
	// versions is needed only if other versions have the same keys with another effect.
	versions versionSet
}

func when(process, source string, all ...condition) switchRow {
	return switchRow{process: process, source: source, all: all, versions: allVersions}
}

func (r switchRow) in(versions versionSet) switchRow {
	r.versions = versions
	return r
}

var processSwitches = []switchRow{
	when(runoff, "ln_rnf", on("namsbc", "ln_rnf")),
	when(runoff, "sn_rcv_rnf", on("namsbc", "ln_cpl"), receivesRunoff),
	when(runoff, "sn_rcv_rnf", on("namsbc", "ln_mixcpl"), receivesRunoff),
	when(runoff, "sn_rcv_rnf", equal("namsbc", "nn_components", 1), receivesRunoff),
	when(geothermal, "ln_trabbc", on("nambbc", "ln_trabbc"), unequal("nambbc", "nn_geoflx", 0)),
	when(cavityMelt, "ln_isfcav_mlt", hasIceShelves, on("namisf", "ln_isfcav_mlt")),
	when(shelfMelt, "ln_isfpar_mlt", hasIceShelves, on("namisf", "ln_isfpar_mlt")),
	when(iceShelf, "ln_isf", on("namsbc", "ln_isf")),
	when(iceShelf, oldIceShelfSwitch, on("namsbc", oldIceShelfSwitch)),
	when(movingLevels, "ln_vvl_ztilde", on("nam_vvl", "ln_vvl_ztilde"), equal("nam_vvl", "ln_vvl_ztilde_as_zstar", 0)),
	when(movingLevels, "ln_vvl_layer", on("nam_vvl", "ln_vvl_layer")),

	when(seaIce, "nn_ice", on("namsbc", "nn_ice")),
	when(seaIce, "nn_components", equal("namsbc", "nn_components", 1)), // Another program then has the ice.
	when(surfaceRestoring, "ln_ssr", on("namsbc", "ln_ssr")),
	when(waterControl, "nn_fwb", on("namsbc", "nn_fwb")),
	when(saltRestoring, "nn_sssr = 1", on("namsbc", "ln_ssr"), equal("namsbc_ssr", "nn_sssr", 1)),
	when(saltRestoring, "nn_fwb = 4", equal("namsbc", "nn_fwb", 4)),
	when(noDiffusion, "ln_traldf_OFF", on("namtra_ldf", "ln_traldf_off")),
	when(boundaryLayer, "ln_trabbl", on("nambbl", "ln_trabbl")),
	when(closedSeas, "ln_closea", on("namcfg", "ln_closea")),
	when(closedSeas, "ln_closea", on("namdom", "ln_closea")),
	when(icebergMelt, "ln_icebergs", on("namberg", "ln_icebergs"), equal("namberg", "ln_passive_mode", 0)),

	when(openBoundaries, "ln_bdy", on("nambdy", "ln_bdy")),
	when(openBoundaries, "nb_bdy", absent("nambdy", "ln_bdy"), on("nambdy", "nb_bdy")),
	when(damping, "ln_tradmp", on("namtra_dmp", "ln_tradmp")),
	when(assimilation, "ln_asmiau", on("nam_asminc", "ln_asmiau")),
	when(assimilation, "ln_asmdin", on("nam_asminc", "ln_asmdin")),
	when(iceSheetCoupling, "ln_iscpl", on("namrun", "ln_iscpl")),
	when(iceSheetCoupling, "ln_isfcpl", hasIceShelves, on("namisf", "ln_isfcpl")),
	when(observedIce, "nn_ice = 1", equal("namsbc", "nn_ice", 1)),
	when(acceleration, "nn_acc", on("namdom", "nn_acc")),
	when(diurnalOnly, "ln_diurnal_only", on("namdiu", "ln_diurnal_only")),

	when(icebergs, "ln_icebergs with nn_fsbc > 1",
		on("namberg", "ln_icebergs"), equal("namberg", "ln_passive_mode", 0), skipsFluxSteps).in(upTo42),
	when(wetAndDry, "ln_wd_il with nn_fsbc > 1", on("namwad", "ln_wd_il"), skipsFluxSteps),
	when(wetAndDry, "ln_wd_dl with nn_fsbc > 1", on("namwad", "ln_wd_dl"), skipsFluxSteps),
}

// onIn36 holds the switches that the reference namelist of NEMO 3.6 has on. Later ones have them off.
var onIn36 = map[namelistKey]int{
	{"namsbc", "ln_rnf"}: 1, {"nambbc", "ln_trabbc"}: 1, {"namtra_dmp", "ln_tradmp"}: 1,
	{"namsbc", "nn_ice"}: 2, {"namsbc", "ln_ssr"}: 1, {"namsbc", "nn_fwb"}: 2,
}

// learnProcesses adds the processes that one job has on.
func (n *namelistReader) learnProcesses(s *assemble.Setup, versions versionSet) {
	fails := func(c condition) bool { return !c.holds(n.switchValue(c.namelistKey)) }
	for _, row := range processSwitches {
		if s.Active[row.process] == "" && row.versions&versions != 0 && !slices.ContainsFunc(row.all, fails) {
			s.Active[row.process] = row.source
		}
	}
	if s.Active[runoff] != "" && !fails(saltyRivers) {
		s.Active[runoffSalt] = saltyRivers.key
	}
	if s.Active[geothermal] == "" {
		return
	}
	const constant = 1 // a value of nn_geoflx
	if kind, _ := n.integer("nambbc", "nn_geoflx"); kind != constant {
		return
	}
	if flux, found := n.real("nambbc", "rn_geoflx_cst"); found {
		s.Uniform[geothermalHeat] = assemble.Fact[float64]{Value: flux, Source: "rn_geoflx_cst"}
	}
}
