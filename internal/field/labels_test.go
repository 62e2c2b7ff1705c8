package field_test

import (
	"testing"

	"github.com/hsbdiag/hsbdiag/internal/field"
	"github.com/hsbdiag/hsbdiag/internal/store"
)

func TestCellMethodsFollowWhatADialectSays(t *testing.T) {
	dialects := []field.Dialect{{}, {Label: func(attrs store.Attrs, l *field.Labels) {
		l.Operation = l.Operation.Then(attrs.Text("online"))
	}}}
	for _, test := range []struct {
		online, methods string
		want            field.Operation
	}{
		{"", "", field.Unlabelled},
		{"once", "area: mean", field.Unlabelled},
		{"", "area: mean where sea time: point", field.Instant},
		{"", "area: Time: MEAN", field.Average},
		{"", "record: mean (comment: time: maximum)", field.Average},
		{"", "time: sum", field.Unusable},
		{"", "time: maximum time: mean", field.Unusable},
		{"", "area: time: mean where sea_ice", field.Unusable},
		{"", "area: mean where sea_ice over sea time: mean", field.Average},
		{"instant", "", field.Instant},
		{"instant", "time: mean", field.Average},
		{"maximum", "time: mean", field.Unusable},
	} {
		attrs := texts("online", test.online, "cell_methods", test.methods)
		v := scanWith(t, "a.nc", dialects, counting(attrs, dim("record", 1), dim("y", 1), dim("x", 1)))
		if v.Operation != test.want {
			t.Errorf("%+v: got %v", test, v.Operation)
		}
	}
}

func TestLabelsAreTheAttributes(t *testing.T) {
	attrs := texts("units", "W m-2", "standard_name", "flux", "long_name", "A flux", "positive", "Down",
		"cell_measures", "area:areacello volume: volcello")
	want := field.Labels{Units: "W m-2", StandardName: "flux", LongName: "A flux", Positive: "down"}
	if got := scan(t, counting(attrs, dim("y", 1), dim("x", 1))).Labels; got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
	for kind, want := range map[string]string{"area": "areacello", "volume": "volcello", "mass": ""} {
		if got := field.Measure(attrs, kind); got != want {
			t.Errorf("the %s is %q, want %q", kind, got, want)
		}
	}
}

func TestUnitsAreKnownHoweverTheyAreSpelled(t *testing.T) {
	for label, want := range map[string]float64{"m2": 1, "m^2": 1, "M**2": 1, "cm²": 1e-4, "(km 2)": 1e6, "m": 0} {
		if got, known := field.AreaUnits.Factor(label); got != want || known != (want != 0) {
			t.Errorf("%q: got %v and %v, want %v", label, got, known, want)
		}
	}
}
