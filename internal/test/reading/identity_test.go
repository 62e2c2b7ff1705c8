package reading_test

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/hsbdiag/hsbdiag/diag/audit"
	"github.com/hsbdiag/hsbdiag/diag/hsb"
	"github.com/hsbdiag/hsbdiag/internal/store"
	"github.com/hsbdiag/hsbdiag/internal/test/audittest"
	"github.com/hsbdiag/hsbdiag/internal/test/testfiles"
)

func doubled(f *file, name string) *file {
	f = f.Copy()
	f.Var(name).Map(func(x float64) float64 { return 2 * x })
	return f
}

// later returns the next two months of a file.
func later(f *file) *file {
	f = f.Copy()
	for _, name := range []string{"time", "time_bounds"} {
		f.Var(name).Map(func(day float64) float64 { return day + 60 })
	}
	return f
}

func TestSimulationsAreKeptApart(t *testing.T) {
	addLater := func(name string, attrs ...string) func(*archive) {
		return func(a *archive) {
			a.files[name] = later(doubled(a.thetao, "thetao"))
			for pair := range slices.Chunk(attrs, 2) {
				a.files[name].Set(pair[0], pair[1])
			}
		}
	}
	const apart = "2 simulations"
	runArchiveCases(t, []archiveCase{
		{name: "experiments", change: addLater("thetao_Omon_A_ssp585_r1i1p1f1_gn_200003-200004.nc"), warning: apart},
		{name: "members", change: addLater("thetao_Omon_A_historical_r2i1p1f1_gn_200003-200004.nc"), warning: apart},
		{name: "hindcasts", change: addLater("thetao_Omon_A_historical_s1960-r1i1p1f1_gn_2000.nc"), warning: apart},
		{name: "by attribute", change: addLater("zz.nc", "experiment_id", "ssp585"), warning: apart},
		{name: "two products", warning: "title is .A reanalysis. are taken as one series", change: func(a *archive) {
			a.files = map[string]*file{"a.nc": a.thetao.Take("time", 0), areasName: a.areas}
			a.files["b.nc"] = a.thetao.Take("time", 1).Set("title", "A reanalysis")
		}},
		{name: "by name alone", warning: apart, change: func(a *archive) {
			a.thetao.Set("variant_label", "r1i1p1f1")
			addLater("thetao_Omon_A_historical_r2i1p1f1_gn_200003-200004.nc")(a)
		}},
		{name: "the experiment counts before the member", change: func(a *archive) {
			a.files = map[string]*file{
				thetaoName: a.thetao, "areacello_Ofx_A_historical_r0i0p0f0_gn.nc": a.areas,
				"areacello_Ofx_A_amip_r0i0p0f0_gn.nc": doubled(a.areas, "areacello"),
			}
		}},
		{name: "its own thickness before one of no name", change: func(a *archive) {
			a.files["a.nc"] = a.thicknesses(2)
			a.files[strings.Replace(thetaoName, "thetao", "thkcello", 1)] = a.thicknesses(1)
		}},
		{name: "a thickness of no name", warning: "a.nc does not say which simulation", change: func(a *archive) {
			a.files["a.nc"] = a.thicknesses(1)
		}},
		{name: "the thickness of the next experiment", refusal: "of the experiment ssp585", change: func(a *archive) {
			a.files[laterThetaoName] = later(a.thetao)
			a.files["thkcello_Omon_A_historical_r1i1p1f1_gn.nc"] = a.thicknesses(1)
			a.files["thkcello_Omon_A_ssp585_r1i1p1f1_gn.nc"] = later(a.thicknesses(1))
		}},
		{name: "yearly salinity", warning: "has no 3-D salinity", change: func(a *archive) {
			a.files["zz_so.nc"] = doubled(doubled(a.another("so", archiveDims, 35), "time"), "time_bounds")
			a.files = map[string]*file{"t.nc": a.thetao, "zz_so.nc": a.files["zz_so.nc"], areasName: a.areas}
		}},
		{name: "another model's areas", change: func(a *archive) {
			a.files["areacello_Ofx_0_historical_r1i1p1f1_gn.nc"] = doubled(a.areas, "areacello")
		}},
		{name: "another experiment's areas serve", change: func(a *archive) {
			a.thetao.Drop("vertices_longitude")
			a.files = map[string]*file{thetaoName: a.thetao, "areacello_Ofx_A_piControl_r0i0p0f0_gn.nc": a.areas}
		}},
		{name: "only another model's areas", refusal: "no cell areas.* model B, not A", change: func(a *archive) {
			a.thetao.Drop("vertices_longitude")
			a.areas.Set("source_id", "B")
		}},
		{name: "another member's thickness", warning: "derived from its depth axis", change: func(a *archive) {
			a.files["thkcello_Omon_A_historical_r2i1p1f1_gn_200001-200002.nc"] = a.thicknesses(2)
		}},
		{name: "another member's salinity", warning: "has no 3-D salinity", change: func(a *archive) {
			a.files["so_Omon_A_historical_r2i1p1f1_gn_200001-200002.nc"] = a.another("so", archiveDims, 35)
		}},
	})
}

func TestFilesThatAreUsedTogetherHaveTheSameCoordinates(t *testing.T) {
	const elsewhere = "is not on the grid of thetao.* latitudes differ in most columns"
	rolled := func(f *file) *file { return f.Take("i", append(upTo(12)[6:], upTo(6)...)...) }
	deeper := func(f *file) *file { return doubled(doubled(f, "lev"), "lev_bnds") }
	runArchiveCases(t, []archiveCase{
		{name: "flipped areas", refusal: elsewhere, change: func(a *archive) { *a.areas = *northFirst(a.areas) }},
		{name: "rolled salinity", refusal: elsewhere, change: func(a *archive) {
			a.files[soName] = rolled(a.another("so", archiveDims, 35))
		}},
		{name: "a flipped later file", refusal: elsewhere, change: func(a *archive) {
			a.files[laterThetaoName] = northFirst(later(a.thetao))
		}},
		{name: "a flipped later file with land", refusal: elsewhere, change: func(a *archive) {
			a.setColumn(3, 1, 0, 1e20)
			a.files[laterThetaoName] = northFirst(later(a.thetao))
		}},
		{name: "a flipped thickness in the same file", refusal: "axis y runs the other way", change: func(a *archive) {
			rows := dims{{Name: "y", Len: 8}}
			a.thetao.Add("j", archivePlane[:1], 1, 2, 3, 4, 5, 6, 7, 8)
			a.thetao.Add("y", rows, 8, 7, 6, 5, 4, 3, 2, 1)
			a.thetao.Add("thkcello", slices.Concat(archiveDims[:2], rows, archivePlane[1:]), 30)
		}},
		{name: "positions a little apart on a coarse grid", change: func(a *archive) {
			a.areas.Var("latitude").Map(func(lat float64) float64 { return lat + 0.02 })
		}},
		{name: "levels that are labelled by their middles", warning: "has no land mask", change: func(a *archive) {
			a.files[strings.Replace(thetaoName, "thetao", "thkcello", 1)] = a.thicknesses(2).Drop("lev_bnds")
			a.volume, a.heat = 2*a.volume, 2*a.heat
			a.thetao.Var("lev").Values = []float64{4, 22, 64}
		}},
		{name: "a flipped flux", refusal: "variable hfds: it " + elsewhere, change: func(a *archive) {
			a.files["hfds.nc"] = northFirst(a.another("hfds", slices.Concat(archiveDims[:1], archivePlane), 1))
		}},
		{name: "positions of any name", refusal: elsewhere, change: func(a *archive) {
			*a.areas = *northFirst(a.areas).Rename("longitude", "tlon", "latitude", "tlat")
			a.areas.Var("areacello").Set("coordinates", "tlon tlat")
		}},
		{name: "latitudes alone", refusal: elsewhere, change: func(a *archive) {
			*a.areas = *northFirst(a.areas).Drop("longitude")
		}},
		{name: "only a flipped index", refusal: "its axis j runs the other way", change: func(a *archive) {
			a.thetao.Add("j", archivePlane[:1], 1, 2, 3, 4, 5, 6, 7, 8)
			a.areas.Drop("latitude", "longitude").Add("j", archivePlane[:1], 7, 6, 5, 4, 3, 2, 1, 0)
		}},
		{name: "longitudes a turn apart", change: func(a *archive) {
			a.areas.Var("longitude").Map(func(lon float64) float64 { return lon - 360 })
		}},
		{name: "the areas that fit", change: func(a *archive) {
			a.files = map[string]*file{"t.nc": a.thetao, "a.nc": northFirst(a.areas), "b.nc": a.areas}
		}},
		{name: "salinity on other levels", refusal: "not on the levels of thetao", change: func(a *archive) {
			a.files[soName] = deeper(a.another("so", archiveDims, 35))
		}},
		{name: "thickness on other levels", warning: "not used.* level 1 at 10 m", change: func(a *archive) {
			a.files["thkcello.nc"] = deeper(a.thicknesses(2))
		}},
	})
}

func TestRegularAreasAreMatchedByTheirCoordinates(t *testing.T) {
	sea := uniformSea([]float64{45, 135, 225, 315}, []float64{-60, 0, 60}, []float64{0, 10, 10, 40})
	areas := sea.Copy().Drop("thetao", "so")
	var values []float64
	for c := range 12 {
		values = append(values, float64(20+c)*1e12)
	}
	areas.Add("areacello", sea.Var("so").Dims[1:], values...)
	box := sea.Take("lon", 3, 0).Take("lat", 2, 1)
	dir := (&fixture{files: map[string]*file{"box.nc": box, "areacello.nc": areas}}).write(t)
	if got := audittest.Run(t, "", dir).Records[0].Values[audit.KeyArea]; got != (31+28+27+24)*1e12 {
		t.Errorf("the area is %g", got)
	}
}

// regularSea has 3 by 2 columns and 3 levels, whose thicknesses are not those that their bounds give.
func regularSea() (tracers, thickness *file) {
	tracers = uniformSea([]float64{10, 20, 30}, []float64{0, 10}, []float64{0, 10, 10, 40})
	tracers = tracers.Take("depth", 0, 1, 1)
	tracers.Var("depth").Values[2] = 70
	copy(tracers.Var("depth_bnds").Values[4:], []float64{40, 100})
	thickness = tracers.Copy().Drop("thetao", "so")
	cells := thickness.Add("thkcello", tracers.Var("so").Dims, 0).Set("units", "m")
	for n := range cells.Values {
		cells.Values[n] = []float64{10, 30, 30}[n/6] + float64(n%6)
	}
	return tracers, thickness
}

func meanDepthOf(t *testing.T, files map[string]*file) float64 {
	values := audittest.Run(t, "", (&fixture{files: files}).write(t)).Records[0].Values
	return values[audit.KeyVolume] / values[audit.KeyArea]
}

func TestAThicknessIsCutToTheCellsOfItsTracers(t *testing.T) {
	tracers, thickness := regularSea()
	const level = "depth"
	box := tracers.Slice(level, 1, 3).Slice("lon", 1, 3).Slice("lat", 1, 2)
	box.Add("lat_bnds", dims{{Name: "lat", Len: 1}, {Name: "bnds", Len: 2}}, 5, 15)
	for name, whole := range map[string]*file{"top first": thickness, "bottom first": thickness.Take(level, 2, 1, 0)} {
		got := meanDepthOf(t, map[string]*file{"box.nc": box, "thkcello.nc": whole})
		if !testfiles.Near(got, 69, 1e-14) {
			t.Errorf("%s: the mean depth is %g", name, got)
		}
	}
}

func TestAGridsLabelYieldsToItsAxes(t *testing.T) {
	tracers, thickness := regularSea()
	thickness.Var("thkcello").Map(func(float64) float64 { return 20 })
	got := meanDepthOf(t, map[string]*file{
		"thetao_Omon_A_historical_r1i1p1f1_gr.nc": tracers, "thkcello_Ofx_A_historical_r1i1p1f1_gn_1x1.nc": thickness,
	})
	if !testfiles.Near(got, 60, 1e-14) {
		t.Errorf("the mean depth is %g", got)
	}
}

func TestAxesThatThePositionsContradictGiveNoAreas(t *testing.T) {
	a := newArchive()
	a.files = map[string]*file{thetaoName: a.thetao}
	lons := a.thetao.Var("longitude").Values[:12]
	a.thetao.Add("i", archivePlane[1:], lons...).Set("units", "degrees_east")
	a.thetao.Add("j", archivePlane[:1], -15, -5, 5, 15, 25, 35, 55, 75).Set("units", "degrees_north")
	got := audittest.Run(t, "", a.write(t)).Records[0].Values[audit.KeyVolume]
	if !testfiles.Near(got, a.volume, 1e-13) {
		t.Errorf("the volume is %g, want %g", got, a.volume)
	}
}

func TestAFluxThatIsNamedAfterAnotherExperimentIsNotUsed(t *testing.T) {
	dir := copyStreamOf(t, closedRun)
	stream, _ := streamOf(t, dir)
	stream.Attrs = store.Attrs{}
	fluxes := []string{"qt", "qns", "qsr", "empmr", "saltflx"}
	for _, experiment := range []string{"A", "B"} {
		stream.Copy().Drop(fluxes...).Save(t, filepath.Join(dir, experiment+"_1d_grid_T.nc"))
	}
	stream.Drop("toce", "soce").Save(t, filepath.Join(dir, "B_fluxes.nc"))
	wantVerdicts(t, "uuu", "", "from: A_", dir)
	wantVerdicts(t, "ppp", "", "from: B_", dir)
}

func TestTheDepthsOfTheOutputAreThoseOfTheMesh(t *testing.T) {
	const otherLevels = "its depth axis z has level 1 at .* but the mesh"
	addDepths := func(name string, values ...float64) change {
		return func(fx *fixture) { fx.Mesh.Add(name, dims{fx.Z}, values...) }
	}
	deepen := func(fx *fixture) { fx.Output.Var("z").Map(func(depth float64) float64 { return 3 * depth }) }
	runCases(t, []readingCase{
		{name: "gdept_1d", change: addDepths("gdept_1d", 5, 15, 25, 35, 45, 55)},
		{name: "other gdept_1d", change: addDepths("gdept_1d", 1, 3, 9, 27, 81, 243), refusal: otherLevels},
		{name: "the middles of its levels", change: inOrder(
			addDepths("gdept_1d", 4, 14, 24, 34, 44, 54), addDepths("e3t_1d", 10, 10, 10, 10, 10, 10))},
		{name: "numbers of levels", change: addDepths("nav_lev", 1, 2, 3, 4, 5, 6)},
		{name: "other e3t_1d", change: inOrder(onlyProfile("e3t_1d"), deepen), refusal: otherLevels},
		{name: "other e3t_0", change: inOrder(func(fx *fixture) { fx.useProfile() }, deepen), refusal: otherLevels},
	})
}

// streamOf loads the stream that closes the budget of a real run, and removes its file.
func streamOf(t *testing.T, dir string) (stream *file, name string) {
	path := testfiles.Glob(t, dir, "*budget_T.nc")[0]
	stream = testfiles.Load(t, path)
	testfiles.Remove(t, dir, "*budget_T.nc")
	return stream, filepath.Base(path)
}

func TestAPassInOneExperimentSaysNothingOfAnother(t *testing.T) {
	dir := copyStreamOf(t, "nemo-5.0/full_T_nomelt")
	stream, name := streamOf(t, dir)
	stream.Save(t, filepath.Join(dir, "A"+name))
	doubled(stream, "toce").Drop("qt", "qns", "empmr", "saltflx").Save(t, filepath.Join(dir, "B"+name))
	for settings, want := range map[string]hsb.Verdict{"": hsb.Undecided, "from: A" + name[:3]: hsb.Pass} {
		check, _, err := checkAndRun(t, "time-scheme: rk3\n"+settings, dir)
		must(t, err)
		namesOther := len(check.NotChecked) == 1 && strings.Contains(check.NotChecked[0], "simulation B")
		if check.Verdict != want || !namesOther {
			t.Errorf("%q: the verdict is %v, and %q is not checked", settings, check.Verdict, check.NotChecked)
		}
	}
}

func TestLegsAreOneSeriesUnlessTheyBranch(t *testing.T) {
	fx := usualFixture()
	fx.makeMeans()
	fx.splitRecords(map[string][]int{"SPIN_1d_20010101_grid_T.nc": {0, 1}, "MAIN_1d_20010103_grid_T.nc": {2, 3}})
	joined := audittest.Inspect(t, "", fx.write(t)).Series
	fx.files["TEST_1d_20010103_grid_T.nc"] = fx.files["MAIN_1d_20010103_grid_T.nc"]
	branched := audittest.Inspect(t, "", fx.write(t)).Series
	if len(joined) != 1 || joined[0].Records != 4 || len(branched) != 3 {
		t.Errorf("two legs give %v, and with a branch %v", joined, branched)
	}
}

// heatedArchive has snapshots that warm by 10 W m-2 of water whose density is 1035 kg m-3. A part of
// that is the heat of rivers, which hfds holds.
func heatedArchive(source string) *archive {
	a := newArchive()
	a.files["thkcello.nc"] = a.thicknesses(1)
	for _, f := range []*file{a.thetao, a.files["thkcello.nc"]} {
		f.Drop("time_bounds").Var("time").Values = []float64{0, 30}
	}
	thetao := a.thetao.Var("thetao").Values
	for n := len(thetao) / 2; n < len(thetao); n++ {
		thetao[n] += 10 * 30 * 86400 / (1035 * audittest.Cp * 100)
	}
	for name, flux := range map[string]float64{"hfds": 10, "hfrunoffds": 1} {
		a.files[name+".nc"] = newArchive().another(name, slices.Concat(archiveDims[:1], archivePlane), flux)
		a.files[name+".nc"].Set("source", source)
		if strings.Contains(source, "CMIP") {
			a.files[name+".nc"].Set("mip_era", "CMIP6").Var(name).Set("online_operation", "average")
		}
	}
	return a
}

func TestTheFluxesAndConstantsOfOtherModelsAreNotNEMOs(t *testing.T) {
	const known = "processes: {runoff: true}\nheat-tol: 0.01\n"
	for _, c := range []struct {
		source, settings string
		input            float64
		verdict          hsb.Verdict
		missing          string
	}{
		{"GFDL-MOM6", "rho0: 1035", 10, hsb.Pass, ""},
		{"GFDL-MOM6", "", 10, hsb.Undecided, "constants"},
		{"GFDL-MOM6", "rho0: 1026\ncp: 3992", 10, hsb.Fail, ""},
		{"some model", "rho0: 1035", 10, hsb.Undecided, "hfrunoffds"},
		{"some model", "rho0: 1035\nvariables: {runoff-heat: none}", 10, hsb.Pass, ""},
		{"ocean: NEMO3.6", "rho0: 1035", 11, hsb.Fail, ""},
		{"ocean: NEMO3.6, for CMIP", "rho0: 1035", 10, hsb.Undecided, "hfrunoffds"},
	} {
		check, _, err := checkAndRun(t, known+c.settings, heatedArchive(c.source).write(t))
		must(t, err)
		heat := check.Quantities[0]
		isMissing := slices.ContainsFunc(heat.Missing, func(gap audit.Gap) bool { return gap.Term == c.missing })
		hasInput := testfiles.Near(heat.Span.Input, c.input, 1e-12)
		if heat.Verdict != c.verdict || !hasInput || isMissing != (c.missing != "") {
			t.Errorf("%v: %v with an input of %g, lacking %v", c, heat.Verdict, heat.Span.Input, heat.Missing)
		}
	}
}
