package audit_test

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/hsbdiag/hsbdiag/diag/audit"
	"github.com/hsbdiag/hsbdiag/internal/test/audittest"
	"github.com/hsbdiag/hsbdiag/internal/test/testfiles"
)

func TestRegionsAndLayersAgreeWithBig(t *testing.T) {
	const regions, layers, times = 4, 6, 4 // with the globe and the whole depth
	for _, leastLon := range []float64{-180, 0} {
		p := newPacific(leastLon)
		result := audittest.Run(t, threeRegions+fiveLayers, p.save(t))
		if len(result.Records) != regions*layers*times {
			t.Fatalf("got %d records", len(result.Records))
		}
		for region, inside := range p.regions() {
			for layer, share := range layerShares {
				t.Run(fmt.Sprint(leastLon, region, layer), func(t *testing.T) {
					audittest.Holds(t, recordsOf(result, region, layer), p.integrals(inside, share), 1e-14)
				})
			}
		}
	}
}

func TestEveryLevelAgreesWithBig(t *testing.T) {
	p := newPacific(-180)
	result := audittest.Run(t, threeRegions+"layers: levels", p.save(t))
	for region, inside := range p.regions() {
		for k := range p.Nz - 1 {
			records := recordsOf(result, region, fmt.Sprint("level-", k+1))
			audittest.Holds(t, records, p.integrals(inside, onlyLevel(k)), 0)
		}
	}
}

func TestPartsChangeNoBitAndDependOnNoLayout(t *testing.T) {
	dir := newPacific(-180).save(t)
	whole := audittest.Run(t, "", dir)
	for _, layers := range []string{fiveLayers, "layers: levels\n"} {
		parts := audittest.Run(t, threeRegions+layers+"threads: 1", dir)
		audittest.Same(t, recordsOf(parts, audit.Global, audit.AllDepths), whole.Records)
		for _, layout := range []string{"ranks: 3x2", "ranks: 2x5\nthreads: 7", "backend: go\nthreads: 3"} {
			audittest.Same(t, audittest.Run(t, threeRegions+layers+layout, dir).Records, parts.Records)
		}
	}
}

func TestLayersAddUpOnRealRuns(t *testing.T) {
	for _, run := range []string{leakyRun, cleanRun} {
		result := audittest.Run(t, "layers: [0, 70, 700]", testfiles.Path(run))
		for n, whole := range recordsOf(result, audit.Global, audit.AllDepths) {
			for _, key := range contentKeys {
				var sum float64
				for _, layer := range []string{"0-70", "70-700", "700-bottom"} {
					sum += recordsOf(result, audit.Global, layer)[n].Values[key]
				}
				if !testfiles.Near(sum, whole.Values[key], 1e-15) {
					t.Errorf("%s, %s: the layers hold %.17g of %s, and the whole %.17g",
						run, whole.Source, sum, key, whole.Values[key])
				}
			}
		}
	}
}

func TestFreshWaterChangeAndTrend(t *testing.T) {
	// Every cell has warmed by 0, 1, 3 and 3 K on the days 0 to 3. The best line has a slope of 1.1 K
	// a day, and the points lie -0.1, -0.2, 0.7 and -0.4 K from it. The squares of those add up to 0.7.
	const slope = 1.1                // [K day-1]
	stderr := math.Sqrt(0.7 / 2 / 5) // of the slope [K day-1]
	p := newPacific(0)
	for name, byRecord := range map[string][]float64{
		"thetao": {4, 5, 7, 7},
		"so":     {30, 30, 30, 30},
		"e3t":    {20, 20, 20, 20},
	} {
		values := p.Output.Var(name).Values
		for n := range values {
			values[n] = byRecord[n/p.Cells()]
		}
	}
	result := audittest.Run(t, threeRegions+fiveLayers+"reference-salinity: 40", p.save(t))
	last := recordsOf(result, "dateline", "3-60")[3]

	inside := p.regions()["dateline"]
	var area float64 // of the region [m2]
	for column := range p.Columns() {
		if i, j := column%p.Nx, column/p.Nx; inside(i, j) && p.isWet(i, j, 1) {
			area += p.area(i, j)
		}
	}
	volume := p.integrals(inside, layerShares["3-60"])[0].Volume
	joulesPerKelvin := audittest.Rho0 * audittest.Cp * volume
	for key, want := range map[string]float64{
		audit.KeyMeanTemperature: 7,
		audit.KeyMeanSalinity:    30,
		audit.KeyFreshWater:      volume / 4,
		"heat_change_J":          3 * joulesPerKelvin,
		"heat_trend_J_yr":        slope * 365.25 * joulesPerKelvin,
		"heat_trend_stderr_J_yr": stderr * 365.25 * joulesPerKelvin,
		"heat_trend_W_m2":        slope * joulesPerKelvin / 86400 / area,
		"heat_trend_stderr_W_m2": stderr * joulesPerKelvin / 86400 / area,
		"salt_trend_kg_yr":       0,
	} {
		if got, known := last.Values[key]; !known || !testfiles.Near(got, want, 1e-13) {
			t.Errorf("%s is %.17g, want %.17g", key, got, want)
		}
	}
}

func TestMapsHoldEachColumn(t *testing.T) {
	p := newPacific(-180)
	a, err := audittest.Open(t, fiveLayers+"ranks: 2x2", p.save(t))
	must(t, err)
	var maps []*audit.Map
	_, err = a.RunWithMaps(t.Context(), func(m *audit.Map) error {
		maps = append(maps, m)
		return nil
	})
	if err != nil || len(maps) != 4 {
		t.Fatalf("got %d maps and %v", len(maps), err)
	}
	lastMap := maps[3]

	// expectColumn checks one column of one plane, in the fields whose keys start with the prefix.
	expectColumn := func(column int, prefix string, plane int, layer string) {
		isColumn := func(i, j int) bool { return p.Index(i, j, 0) == column }
		integrals := p.integrals(isColumn, layerShares[layer])
		first, last := integrals[0], integrals[3]
		perArea := audittest.Rho0 / p.area(column%p.Nx, column/p.Nx)
		for key, want := range map[string]float64{
			"heat_J_m2":        last.Heat * audittest.Cp * perArea,
			"salt_kg_m2":       last.Salt * 1e-3 * perArea,
			"heat_change_J_m2": (last.Heat - first.Heat) * audittest.Cp * perArea,
		} {
			got, isDry := lastMap.Field(prefix + key)[plane*p.Columns()+column], last.Volume == 0
			if math.IsNaN(got) != isDry || !isDry && !testfiles.Near(got, want, 1e-12) {
				t.Errorf("column %d, layer %s: %s is %g, want %g", column, layer, key, got, want)
			}
		}
	}
	for column := 0; column < p.Columns(); column += 7 {
		expectColumn(column, "", 0, audit.AllDepths)
		for plane, layer := range lastMap.Layers {
			expectColumn(column, "layer_", plane, layer.Name)
		}
	}
	if len(lastMap.Layers) != 5 || !slices.Equal(lastMap.Lat, p.plane(p.lat)) {
		t.Errorf("the map has the layers %v, or the wrong latitudes", lastMap.Layers)
	}
}

func TestMapsPlaceTheLandThatNoRankWrote(t *testing.T) {
	p := newPacific(0)
	for column := range p.Columns() {
		if i, j := column%p.Nx, column/p.Nx; j == 0 || i < 10 && j < 7 {
			p.Mesh.Var("glamt").Values[column] = 0
			p.Mesh.Var("gphit").Values[column] = 0
		}
	}
	var westEdges []float64 // of each map [degrees east]
	_, err := openRun(t, p.save(t), rk3).RunWithMaps(t.Context(), func(m *audit.Map) error {
		westEdges = append(westEdges, slices.Min(m.Lon))
		return nil
	})
	must(t, err)
	if want := slices.Repeat([]float64{p.lon(0, 7)}, p.T.Len); !slices.Equal(westEdges, want) {
		t.Errorf("the maps begin at %v degrees east, want %v", westEdges, want)
	}
}

func TestRangesHaveTheBitsOfTheSameLayersInAList(t *testing.T) {
	const common = "from: budget_T\nregion: {box: [-70, -60, 25, 40]}\n"
	path := testfiles.Path(leakyRun)
	for _, layout := range []string{"", "ranks: 3x2\nthreads: 2\n"} {
		ranges := audittest.Run(t, common+layout+"layers: 33.3-,0-100,0-33.3,33.3-100,100-9000,9000-,0-", path)
		for layer, list := range map[string]string{
			"33.3-bottom": "33.3", "0-100": "100", "0-33.3": "33.3,100", "33.3-100": "33.3,100",
			"100-9000": "100,9000", "9000-bottom": "9000", "0-bottom": "0",
		} {
			alone := audittest.Run(t, common+"layers: "+list, path)
			for _, region := range []string{audit.Global, "box"} {
				audittest.Same(t, recordsOf(ranges, region, layer), recordsOf(alone, region, layer))
			}
		}
	}
}
