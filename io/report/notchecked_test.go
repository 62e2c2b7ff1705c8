package report_test

import (
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/hsbdiag/hsbdiag/internal/test/audittest"
	"github.com/hsbdiag/hsbdiag/internal/test/testfiles"
	"github.com/hsbdiag/hsbdiag/io/report"
	"github.com/hsbdiag/hsbdiag/io/result"
)

func TestEveryFormOfTheVerdictSaysWhatWasNotChecked(t *testing.T) {
	const nest = "the nest in 1_grid_T.nc"
	a, err := audittest.Open(t, "", testfiles.Path("nemo-5.0/gyre_leak"))
	if err != nil {
		t.Fatal(err)
	}
	audittest.RunOf(a).NotChecked = []string{nest, nest}
	review, err := a.Review(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	if got := review.Check.NotChecked; !slices.Equal(got, []string{nest}) {
		t.Errorf("got %q, want the nest once", got)
	}
	page, err := report.NewDocument(review)
	if err != nil {
		t.Fatal(err)
	}
	for form, write := range map[string]func(io.Writer) error{
		"text":  func(w io.Writer) error { return report.Check(w, review.Check) },
		"JUnit": func(w io.Writer) error { return report.JUnit(w, review.Check) },
		"JSON":  func(w io.Writer) error { return result.WriteJSON(w, review.Check) },
		"HTML":  page.WriteHTML,
	} {
		var text strings.Builder
		if err := write(&text); err != nil || !strings.Contains(text.String(), nest) {
			t.Errorf("the %s does not name the nest: %v", form, err)
		}
	}
}
