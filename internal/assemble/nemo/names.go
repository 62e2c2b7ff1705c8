package nemo

import (
	"slices"

	"github.com/hsbdiag/hsbdiag/internal/assemble"
	"github.com/hsbdiag/hsbdiag/internal/assemble/cf"
	"github.com/hsbdiag/hsbdiag/internal/field"
	"github.com/hsbdiag/hsbdiag/internal/ocean"
)

// The roles of the terms that need more than their row.
const (
	heatFlux                     = cf.HeatFlux
	geothermalHeat assemble.Role = "geothermal"
	dilutionHeat   assemble.Role = "dilution-heat"
	underIceHeat   assemble.Role = "under-ice-heat"
)

// afterIce are the processes that change the surface heat flux once the air and the ice have made it.
var afterIce = []string{surfaceRestoring, waterControl, closedSeas, icebergMelt}

// meltOfEitherSign is a name for fwfisf, which is positive outward, up to NEMO 4.0. From 4.2 it is
// a name for fwfisf_cav or fwfisf_par, which are positive inward.
const meltOfEitherSign = "sowflisf"

// names is the table of names. The first name of a term is its id in XIOS. The table also has
// the names that NEMO's fields get in CMIP, and those that IOIPSL gives them.
var names = slices.Concat(oceanNames, cf.GivenRows, iceNames)

var oceanNames = []assemble.Row{
	withExamples("toce, thetao or votemper", cf.Row(ocean.Temperature,
		"bigthetao", "toce", "toce_con", "thetao_con", "thetao", "toce_pot", "thetao_pot", "votemper")),
	withExamples("soce, so or vosaline", cf.Row(ocean.Salinity,
		"soce", "soce_abs", "so_abs", "so", "soce_pra", "so_pra", "vosaline")),
	cf.Row(assemble.Thickness, "e3t", "thkcello", "vovvle3t"),
	cf.Row(assemble.CellVolume),
	cf.Row(assemble.SSH, "ssh", "zos", "sossheig"),
	cf.Row(assemble.Area),
	cf.Row(assemble.Mask, "tmask"),

	heat(assemble.Row{Role: heatFlux, AtSurface: true, SeldomZero: true, ArchiveName: "hfds"},
		"qt", "sohefldo", "tohfls", "hfds"),
	heat(assemble.Row{Role: "non-solar", AtSurface: true, PartOf: heatFlux}, "qns", "nshfls"),
	heat(assemble.Row{Role: "solar", AtSurface: true, PartOf: heatFlux}, "qsr", "soshfldo", "rsntds"),
	heat(assemble.Row{Role: underIceHeat, AtSurface: true, StandsFor: heatFlux, Lacks: afterIce}, "qt_oce_ai"),
	heat(assemble.Row{Role: "restoring-heat", Completes: underIceHeat, Process: surfaceRestoring}, "hflx_ssr_cea"),
	heat(assemble.Row{Role: "control-heat", Completes: underIceHeat, Process: waterControl}, "hflx_fwb_cea"),
	heat(assemble.Row{
		Role: "open-water-heat", AtSurface: true, StandsFor: heatFlux, Unless: seaIce, Lacks: afterIce,
		Meaning: "what the air gives to open water",
	}, "qt_oce"),
	heat(assemble.Row{Role: cf.RunoffHeat, Process: runoff, ArchiveName: "hfrunoffds"},
		"hflx_rnf_cea", "hfrunoffds", "hfrunoffds2d"),
	heat(assemble.Row{Role: geothermalHeat, Process: geothermal, MayBeSteady: true}, "hfgeou"),
	heat(assemble.Row{Role: "cavity-heat", Process: cavityMelt}, "qoceisf_cav"),
	heat(assemble.Row{Role: "cavity-melt-heat", Process: cavityMelt}, "qhcisf_cav"),
	heat(assemble.Row{Role: "shelf-heat", Process: shelfMelt}, "qoceisf_par"),
	heat(assemble.Row{Role: "shelf-melt-heat", Process: shelfMelt}, "qhcisf_par"),
	heat(assemble.Row{
		Role: "ice-shelf-heat", Process: iceShelf,
		Repeats: []assemble.Role{"cavity-heat", "cavity-melt-heat", "shelf-heat", "shelf-melt-heat"},
	}, "hflx_isf_cea"),
	{
		Role: dilutionHeat, TermOf: ocean.Heat, OnlyLinear: true, Names: []string{"emp_x_sst", "sosst_cd"},
		Units: dilutionUnits, Constants: ocean.Density,
	},

	salt(assemble.Row{Role: "salt-flux", AtSurface: true, ArchiveName: "sfdsi"},
		"saltflx", "sfx", "sosfldow", "sosflxdo", "sfdsi", "sosafldo"),
	salt(assemble.Row{Role: "runoff-salt", Process: runoffSalt, ArchiveName: "sfriver"}, "sflx_rnf_cea", "sfriver"),
	salt(assemble.Row{Role: "dilution-salt", OnlyLinear: true}, "emp_x_sss", "sosss_cd"),

	water(assemble.Row{Role: "water-flux", AtSurface: true, SeldomZero: true, ArchiveName: "wfo"},
		"empmr", "sowaflup", "wfo"),
	water(assemble.Row{Role: "cavity-melt", Process: cavityMelt}, "fwfisf_cav", "sowflisf_cav"),
	water(assemble.Row{Role: "shelf-melt", Process: shelfMelt}, "fwfisf_par", "sowflisf_par"),
	water(assemble.Row{
		Role: "ice-shelf-melt", Process: iceShelf, Repeats: []assemble.Role{"cavity-melt", "shelf-melt"},
	}, "fwfisf", "iceshelf_cea", meltOfEitherSign),

	heatTransport("east-heat-advection", ocean.East, "uadv_heattr"),
	diffusive(heatTransport("east-heat-diffusion", ocean.East, "udiff_heattr")),
	heatTransport("north-heat-advection", ocean.North, "vadv_heattr"),
	diffusive(heatTransport("north-heat-diffusion", ocean.North, "vdiff_heattr")),
	saltTransport("east-salt-advection", ocean.East, "uadv_salttr"),
	diffusive(saltTransport("east-salt-diffusion", ocean.East, "udiff_salttr")),
	saltTransport("north-salt-advection", ocean.North, "vadv_salttr"),
	diffusive(saltTransport("north-salt-diffusion", ocean.North, "vdiff_salttr")),
	waterTransport("east-water-transport", ocean.East, "uocetr_eff"),
	waterTransport("north-water-transport", ocean.North, "vocetr_eff"),
}

var conventions = map[string]assemble.Convention{
	"empmr":    {Sign: assemble.Outward},
	"sowaflup": {Sign: assemble.Outward},
	"fwfisf":   {Sign: assemble.Outward},
	"wfo":      {Sign: assemble.EitherWay}, // NEMO writes it outward, and CMIP6 inward.

	meltOfEitherSign: {Sign: assemble.BySetup},

	"heatflow": {Factor: 1e-3}, // NEMO reads its map of geothermal heating in milliwatts.

	// These are in kilograms of salt, not in grams.
	"sfdsi":   {Factor: 1000},
	"sfriver": {Factor: 1000},
	"sfxice":  {Factor: 1000},
	"icesalm": {Factor: 1000}, "sisaltmass": {Factor: 1000},

	// These are thicknesses, whose rows take masses.
	"icevolu": {Factor: iceDensity}, "sivolu": {Factor: iceDensity},
	"snwvolu": {Factor: snowDensity}, "snvolu": {Factor: snowDensity},
	"icevpnd": {Factor: pondDensity}, "sivpnd": {Factor: pondDensity},
	"icevlid": {Factor: pondDensity}, "sivlid": {Factor: pondDensity},
}

// dilutionUnits are those of a water flux times a temperature.
var dilutionUnits = field.NewUnitTable("kg degC m-2 s-1", map[float64]string{
	1: field.PerAreaAndSecond("kgdegc kgc kgk degckg"),
})

// The names of the positions in NEMO's output.
var (
	outputLongitudes = append([]string{"nav_lon", "nav_lon_grid_T"}, cf.Longitudes...)
	outputLatitudes  = append([]string{"nav_lat", "nav_lat_grid_T"}, cf.Latitudes...)
)

func withExamples(examples string, row assemble.Row) assemble.Row {
	row.Examples = examples
	return row
}

// These complete the row of a flux.
var heat, water = cf.HeatFluxRow, cf.WaterFluxRow

// salt completes the row of a salt flux. Some configurations label these in kilograms.
func salt(row assemble.Row, names ...string) assemble.Row {
	row.UnitsDoubt = "NEMO writes it in grams"
	return cf.SaltFluxRow(row, names...)
}

func heatTransport(role assemble.Role, face ocean.Place, name string) assemble.Row {
	return assemble.Row{
		Role: role, Names: []string{name}, TermOf: ocean.Heat, Place: face,
		Units: cf.HeatTransportUnits, Constants: ocean.DensityAndHeatCapacity,
	}
}

func saltTransport(role assemble.Role, face ocean.Place, name string) assemble.Row {
	return assemble.Row{
		Role: role, Names: []string{name}, TermOf: ocean.Salt, Place: face,
		Units: cf.SaltTransportUnits, Constants: ocean.Density,
	}
}

func waterTransport(role assemble.Role, face ocean.Place, name string) assemble.Row {
	return assemble.Row{
		Role: role, Names: []string{name}, TermOf: ocean.Volume, Place: face, HasLevels: true,
		Units: cf.WaterTransportUnits,
	}
}

// diffusive completes the row of a transport by lateral diffusion.
func diffusive(row assemble.Row) assemble.Row {
	row.Unless, row.Meaning = noDiffusion, "the diffusive transport"
	row.IfUnwritten = ocean.Gap{
		Why: "NEMO 5.0 writes no diffusive transport with the standard iso-neutral operator",
		Remedy: "use the triad operator (ln_traldf_triad) or, if the run has no such transport, " +
			"say so in the settings (variables: {" + string(row.Role) + ": none})",
	}
	return row
}
