package audit

import (
	"slices"

	"github.com/hsbdiag/hsbdiag/diag/hsb"
	"github.com/hsbdiag/hsbdiag/internal/ocean"
)

// columnsOf returns the columns of one quantity. Their keys follow from its name and units.
func columnsOf(q *ocean.Quantity, constants hsb.Constants) Columns {
	var list Columns
	add := func(kind ColumnKind, stem string, units ocean.Units, description string) {
		list = append(list, Column{
			Key: stem + "_" + units.Key(), Units: string(units), Description: description, Quantity: q.Name, Kind: kind,
		})
	}
	name, content := q.Name, q.Name
	if q.Tracer != nil {
		content += " content"
	}
	rate, trend := q.Rate.Units, q.Content.Units.Per(ocean.PerYear)

	add(KindContent, name, q.Content.Units, q.Description)
	list[0].Tolerance = q.Tolerance
	list[0].PerRate = q.Content.Factor(constants) / q.Rate.Factor(constants)
	if t := q.Tracer; t != nil {
		list = append(list, Column{
			Key: "mean_" + t.Name, Units: string(t.Units), Description: "volume-mean " + t.Name,
			Quantity: name, Kind: KindMean,
		})
	}
	add(KindChange, name+"_change", q.Content.Units, "change in "+content+" since the first record")
	if !q.OnlyContent {
		add(KindInput, name+"_input", rate, name+" input over the interval")
		add(KindResidual, name+"_residual", rate, "change in "+name+" less its input, over the interval")
		add(KindUncertainty, name+"_uncertainty", rate, "uncertainty of the "+name+" residual")
		if q.Tracer != nil && q.Family == ocean.Own {
			add(KindTransport, name+"_transport", rate, name+" carried in through the region's sides")
		}
		add(KindImpliedTransport, name+"_implied_transport", rate,
			"change in the region's "+name+" less its surface input")
	}
	add(KindTrend, name+"_trend", trend, "linear trend of "+content+", through the whole series")
	add(KindTrendError, name+"_trend_stderr", trend, "standard error of the trend of "+content)
	return list
}

// productColumns returns, for each quantity, the column of [KindAnomaly] or else that of [KindDedrifted].
func productColumns(quantities ocean.Quantities, kind ColumnKind) (list Columns) {
	for _, q := range quantities {
		stem, description := "_anomaly_", q.Name+" less its mean over the base years"
		if kind == KindDedrifted {
			stem = "_change_dedrifted_"
			description = "change in " + q.Name + " since the first record, less the control's drift"
		}
		list = append(list, Column{
			Key: q.Name + stem + q.Content.Units.Key(), Units: string(q.Content.Units), Description: description,
			Quantity: q.Name, Kind: kind,
		})
	}
	return list
}

// standardColumns are those that every result has. A CSV file has them in this order.
var standardColumns = listStandardColumns()

func listStandardColumns() Columns {
	var all Columns
	for _, q := range ocean.NewQuantities() {
		// The constants cancel in all that the columns of these quantities hold.
		all = append(all, columnsOf(q, hsb.Constants{Rho0: 1, Cp: 1})...)
	}
	ofKinds := func(kinds ...ColumnKind) Columns {
		return slices.DeleteFunc(slices.Clone(all), func(c Column) bool { return !slices.Contains(kinds, c.Kind) })
	}
	general := func(key, units, description string) Column {
		return Column{Key: key, Units: units, Description: description, Kind: KindGeneral}
	}
	return slices.Concat(
		Columns{
			general(KeyStep, "1", "time step (kt)"),
			general(KeyDepth, "m", "mean depth of the level"),
			general(KeyArea, "m2", "ocean area"),
			all.Of(ocean.Volume, KindContent),
		},
		ofKinds(KindMean),
		Columns{
			all.Of(ocean.Heat, KindContent),
			all.Of(ocean.Salt, KindContent),
			general(KeyFreshWater, "m3", "fresh-water content, against the reference salinity"),
		},
		ofKinds(KindChange),
		driftColumns,
		ofKinds(KindInput, KindResidual, KindUncertainty),
		ofKinds(KindTransport),
		ofKinds(KindImpliedTransport),
		heatTrendFluxColumns,
		ofKinds(KindTrend, KindTrendError),
	)
}

var heatTrendFluxColumns = Columns{
	{
		Key: "heat_trend_W_m2", Units: "W m-2", Quantity: ocean.Heat, Kind: KindTrendFlux,
		Description: "linear trend of heat content, per unit area of the region",
	},
	{
		Key: "heat_trend_stderr_W_m2", Units: "W m-2", Quantity: ocean.Heat, Kind: KindTrendFluxError,
		Description: "standard error of that trend",
	},
}

// driftColumns are the bg* outputs. Each has the quantity whose inputs it needs.
var driftColumns = Columns{
	driftColumn("bgfrcvol", ocean.Volume, "km3", "volume from forcing"),
	driftColumn("bgfrctem", ocean.Heat, "1e20 J", "heat from forcing"),
	driftColumn("bgfrchfx", ocean.Heat, "W m-2", "mean heat flux from forcing"),
	driftColumn("bgfrcsal", ocean.Salt, "1e-3 km3", "salt from forcing"),
	driftColumn("bgtemper", ocean.Heat, "K", "drift in mean temperature"),
	driftColumn("bgsaline", ocean.Salt, "1e-3", "drift in mean salinity"),
	driftColumn("bgheatco", ocean.Heat, "1e20 J", "drift in heat content"),
	driftColumn("bgheatfx", ocean.Heat, "W m-2", "drift in heat content, as a flux"),
	driftColumn("bgsaltco", ocean.Salt, "1e-3 km3", "drift in salt content"),
	driftColumn("bgvolssh", ocean.Volume, "km3", "drift in volume, from the sea level"),
	driftColumn("bgvole3t", ocean.Volume, "km3", "drift in volume, from the cell thicknesses"),
	// Only restarts have the inputs of these two.
	driftColumn("bgmistem", "", "K", "temperature misfit of the linear free surface"),
	driftColumn("bgmissal", "", "1e-3", "salinity misfit of the linear free surface"),
}

func driftColumn(key, quantity, units, description string) Column {
	return Column{Key: key, Units: units, Description: description, Quantity: quantity, Kind: KindDrift}
}
