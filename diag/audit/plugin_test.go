package audit_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/hsbdiag/hsbdiag/diag/audit"
	"github.com/hsbdiag/hsbdiag/diag/hsb"
	"github.com/hsbdiag/hsbdiag/internal/assemble"
	"github.com/hsbdiag/hsbdiag/internal/assemble/catalog"
	"github.com/hsbdiag/hsbdiag/internal/assemble/cf"
	"github.com/hsbdiag/hsbdiag/internal/field"
	"github.com/hsbdiag/hsbdiag/internal/ocean"
	"github.com/hsbdiag/hsbdiag/internal/store"
	"github.com/hsbdiag/hsbdiag/internal/store/inmemory"
	"github.com/hsbdiag/hsbdiag/internal/test/audittest"
	"github.com/hsbdiag/hsbdiag/internal/test/testfiles"
	"github.com/hsbdiag/hsbdiag/io/report"
	"github.com/hsbdiag/hsbdiag/io/result"
	"github.com/hsbdiag/hsbdiag/namelist"
)

// This file adds a format, a model and a quantity that the rest of the project knows nothing of.
// It is the worked example of the three recipes in docs/architecture.md.

// madeUpFormat stores a list of variables as JSON, in files that end in ".pond".
var madeUpFormat = store.Format{
	Name: "pond", Pattern: "*.pond",
	Match: func(path string) bool { return strings.HasSuffix(path, ".pond") },
	Stem:  func(name string) string { return strings.TrimSuffix(name, ".pond") },
	Open: func(path string, _ *store.Pool) (*store.Dataset, error) {
		text, err := os.ReadFile(path)
		if err != nil {
			return nil, err
		}
		var vars []inmemory.Variable
		if err := json.Unmarshal(text, &vars); err != nil {
			return nil, err
		}
		return inmemory.New(path, store.Attrs{"program": store.Text("Pond")}, vars...)
	},
}

// madeUpDye is the fourth quantity. Its tracer is in mol m-3, so its amount is in mol.
var madeUpDye = ocean.Quantity{
	Name: "dye", Description: "dye content",
	Tracer:    &ocean.Tracer{Name: "concentration", Units: "mol m-3"},
	Content:   ocean.Conversion{Units: "mol"},
	Rate:      ocean.Conversion{Units: "mol m-2 s-1"},
	Tolerance: 1e-12,
}

// The made-up model's constants.
const (
	madeUpRho0 = 1000 // [kg m-3]
	madeUpCp   = 4000 // [J kg-1 K-1]
)

func madeUpModel() *assemble.Model {
	dyeFluxUnits := field.NewUnitTable("mol m-2 s-1", map[float64]string{
		1: field.PerAreaAndSecond("mol"), 0.001: field.PerAreaAndSecond("mmol"),
	})
	advice := ocean.PlainAdvice()
	advice.Model = "Pond"
	return &assemble.Model{
		Detect: func(in *assemble.Input) bool {
			return len(in.Sets) > 0 &&
				in.Sets[0].Attrs.Text("program") == "Pond"
		},
		Headers:   assemble.HeaderRules{Attrs: []string{"program"}},
		Constants: hsb.Constants{Rho0: madeUpRho0, Cp: madeUpCp},
		Advice:    advice,
		Mesh:      cf.ReadMesh,
		Setup: func(in *assemble.Input) error {
			in.Setup.ProcessesKnown = true // It has only the fluxes below.
			return nil
		},
		Further: []ocean.Quantity{madeUpDye},
		Names: []assemble.Row{
			cf.Row(ocean.Temperature, "warmth"),
			cf.Row(ocean.Salinity, "brine"),
			{Role: "concentration", TracerOf: "dye", HasLevels: true, Names: []string{"ink"}},
			cf.Row(assemble.Thickness, "height"),
			cf.Row(assemble.Area, "footprint"),
			cf.Row(assemble.Mask, "water"),
			{
				Role: "heat-flux", TermOf: ocean.Heat, Names: []string{"sunshine"},
				Units: cf.HeatFluxUnits, Constants: ocean.DensityAndHeatCapacity,
			},
			{Role: "dye-flux", TermOf: "dye", Names: []string{"spill"}, Units: dyeFluxUnits},
		},
	}
}

// The pond has 3x2 columns of 100 m2, and two levels of 5 m. It is stored once a day.
const (
	madeUpColumns = 6
	madeUpArea    = 100 // of a column [m2]
	madeUpHeight  = 5   // of a cell [m]
	madeUpRecords = 4
	madeUpDay     = 86400 // [s]

	madeUpSunshine = 50   // [W m-2]
	madeUpSpill    = 2e-3 // [mmol m-2 s-1]
)

// madeUpRun writes a run whose top cells take up the fluxes. From the second record on, they
// also gain some dye that no flux brings [mol m-2 s-1].
func madeUpRun(t *testing.T, leak float64) (dir string) {
	time := store.Dim{Name: "time", Len: madeUpRecords}
	z, y, x := store.Dim{Name: "z", Len: 2}, store.Dim{Name: "y", Len: 2}, store.Dim{Name: "x", Len: 3}
	variable := func(name string, attrs store.Attrs, values []float64, dims ...store.Dim) inmemory.Variable {
		return inmemory.Variable{Name: name, Type: store.Float64, Dims: dims, Attrs: attrs, Values: values}
	}
	labelled := func(units, method string) store.Attrs {
		return store.Attrs{"units": store.Text(units), "cell_methods": store.Text("time: " + method)}
	}
	planes := func(value float64, count int) []float64 { return slices.Repeat([]float64{value}, count*madeUpColumns) }
	tracer := func(name, units string, start float64, gain func(day float64) float64) inmemory.Variable {
		var values []float64
		for day := range madeUpRecords {
			values = slices.Concat(values, planes(start+gain(float64(day))*madeUpDay/madeUpHeight, 1), planes(start, 1))
		}
		return variable(name, labelled(units, "point"), values, time, z, y, x)
	}

	dir = t.TempDir()
	write := func(name string, vars ...inmemory.Variable) {
		text, err := json.Marshal(vars)
		if err != nil {
			t.Fatal(err)
		}
		testfiles.Write(t, filepath.Join(dir, name), string(text))
	}
	write("shore.pond",
		variable("footprint", nil, planes(madeUpArea, 1), y, x),
		variable("water", nil, planes(1, 2), z, y, x))
	write("states.pond",
		variable("time", store.Attrs{"units": store.Text("days since 2000-01-01"), "bounds": store.Text("days")},
			[]float64{1, 2, 3, 4}, time),
		variable("days", nil, []float64{0, 1, 1, 2, 2, 3, 3, 4}, time, store.Dim{Name: "ends", Len: 2}),
		variable("height", labelled("m", "point"), planes(madeUpHeight, 2*madeUpRecords), time, z, y, x),
		tracer("warmth", "degC", 10.1, func(day float64) float64 {
			return day * madeUpSunshine / madeUpRho0 / madeUpCp
		}),
		tracer("brine", "psu", 35.1, func(float64) float64 { return 0 }),
		tracer("ink", "mol m-3", 0.1, func(day float64) float64 { return day*madeUpSpill/1000 + max(day-1, 0)*leak }),
		variable("sunshine", labelled("W m-2", "mean"), planes(madeUpSunshine, madeUpRecords), time, y, x),
		variable("spill", labelled("mmol m-2 s-1", "mean"), planes(madeUpSpill, madeUpRecords), time, y, x))
	return dir
}

// madeUpAudit opens a run with the made-up format and model, and all the usual ones.
func madeUpAudit(t *testing.T, model *assemble.Model, dir string, settings namelist.Settings) *audit.Audit {
	t.Helper()
	known := catalog.Default()
	known.Formats = append(known.Formats, madeUpFormat)
	known.Models = slices.Insert(known.Models, 0, model)
	a, err := audit.OpenWithCatalog(t.Context(), []string{dir}, audit.Options{Settings: settings}, known)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(a.Close)
	return a
}

func madeUpResult(t *testing.T, model *assemble.Model, dir string) *audit.Result {
	t.Helper()
	settings := namelist.Settings{Layers: namelist.Layers{Tops: []float64{0, 2}}}
	r, err := madeUpAudit(t, model, dir, settings).Run(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func TestAMadeUpModelFormatAndQuantityGetAVerdict(t *testing.T) {
	for _, c := range []struct {
		leak    float64
		verdict hsb.Verdict
	}{{0, hsb.Pass}, {3e-9, hsb.Fail}} {
		check, err := madeUpAudit(t, madeUpModel(), madeUpRun(t, c.leak), namelist.Settings{}).Check(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		verdicts := map[string]hsb.Verdict{"heat": hsb.Pass, "salt": hsb.Pass, "volume": hsb.Pass, "dye": c.verdict}
		if got := check.Series[0].Verdicts; check.Verdict != c.verdict || !reflect.DeepEqual(got, verdicts) {
			t.Fatalf("a leak of %g: got %s, with %v and the warnings %q", c.leak, check.Verdict, got, check.Warnings)
		}
		var text strings.Builder
		if err := report.Check(&text, check); err != nil {
			t.Fatal(err)
		}
		want := "dye: " + string(c.verdict) + ", at a tolerance of 1e-12 mol/m2/s"
		if !strings.Contains(text.String(), want) {
			t.Errorf("the text lacks %q:\n%s", want, &text)
		}
		if c.verdict == hsb.Pass {
			continue
		}
		first := check.Quantities[3].FirstFailure
		if first.Start != "2000-01-03T00:00:00" || !testfiles.Near(first.Residual, c.leak, 1e-9) ||
			first.Inputs[0].Name != "spill" || !testfiles.Near(first.Input, madeUpSpill/1000, 1e-14) {
			t.Errorf("the first failure is %+v", first)
		}
	}
}

func TestAMadeUpQuantityHasItsContentsAndChangesNoOther(t *testing.T) {
	dir := madeUpRun(t, 0)
	r := madeUpResult(t, madeUpModel(), dir)
	// The last records are the whole depth, the top 2 m and the rest.
	const area, spilt = madeUpColumns * madeUpArea, 3 * madeUpDay * madeUpSpill / 1000 // [m2], [mol m-2]
	for n, want := range []float64{area * (0.1*10 + spilt), area * (0.1*2 + spilt*2/5), area * (0.1*8 + spilt*3/5)} {
		record := r.Records[len(r.Records)-3+n]
		if got := record.Values["dye_mol"]; !testfiles.Near(got, want, 1e-14) {
			t.Errorf("the layer %s holds %v mol, want %v", record.Layer, got, want)
		}
	}

	withoutDye := madeUpModel()
	withoutDye.Further = nil
	withoutDye.Names = slices.DeleteFunc(withoutDye.Names, func(row assemble.Row) bool {
		return row.TracerOf == "dye" || row.TermOf == "dye"
	})
	for _, record := range r.Records {
		for _, column := range r.FurtherColumns {
			delete(record.Values, column.Key)
		}
	}
	audittest.Same(t, r.Records, madeUpResult(t, withoutDye, dir).Records)
}

func TestAMadeUpQuantityIsSavedLoadedAndCompared(t *testing.T) {
	clean := madeUpResult(t, madeUpModel(), madeUpRun(t, 0))
	leaky := madeUpResult(t, madeUpModel(), madeUpRun(t, 3e-9))
	barelyLeaky := madeUpResult(t, madeUpModel(), madeUpRun(t, 1e-13))
	for _, name := range []string{"saved.json", "saved.nc"} {
		path := filepath.Join(t.TempDir(), name)
		if err := result.Save(path, clean); err != nil {
			t.Fatal(err)
		}
		loaded, err := result.Load(path)
		if err != nil {
			t.Fatal(err)
		}
		audittest.Same(t, loaded.Records, clean.Records)

		withTolerance := namelist.Settings{RTol: new(0.0)}
		for _, c := range []struct {
			name     string
			other    *audit.Result
			settings namelist.Settings
			same     bool
		}{
			{"itself", clean, namelist.Settings{}, true},
			{"a leak within the tolerance, bit for bit", barelyLeaky, namelist.Settings{}, false},
			{"a leak within the tolerance", barelyLeaky, withTolerance, true},
			{"a leak", leaky, withTolerance, false},
		} {
			got, err := audit.Compare(t.Context(), audit.Side{Result: loaded}, audit.Side{Result: c.other}, c.settings)
			if err != nil || got.Same != c.same || !c.same && got.First.Values[0].Key != "dye_mol" {
				t.Errorf("%s against %s: got %+v, %v", name, c.name, got, err)
			}
		}
	}
}

func TestAMadeUpQuantityIsMappedAndReported(t *testing.T) {
	review, err := madeUpAudit(t, madeUpModel(), madeUpRun(t, 3e-9), namelist.Settings{}).Review(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	const gained = madeUpDay * (3*madeUpSpill/1000 + 2*3e-9) // [mol m-2]
	changes := review.ChangeMap.Field("dye_change_mol_m2")
	if len(changes) != madeUpColumns || !testfiles.Near(changes[0], gained, 1e-14) {
		t.Errorf("the map of change is %v, want %v in each column", changes, gained)
	}
	page, err := report.NewDocument(review)
	if err != nil {
		t.Fatal(err)
	}
	for _, name := range []string{"drift-dye", "change-dye"} {
		if !slices.ContainsFunc(page.Figures, func(f report.Figure) bool { return f.Name == name }) {
			t.Errorf("the report has no figure %s", name)
		}
	}
}
