package field

import (
	"fmt"
	"math"
	"slices"

	"github.com/hsbdiag/hsbdiag/internal/kernel"
)

const (
	// ObviousFill is the magnitude from which a value can only be a fill value.
	ObviousFill = kernel.FillMagnitude
	// PossibleFill is the magnitude from which a value may be a fill value.
	PossibleFill = 900
)

// undeclaredFills are values that files use for "missing" without saying so.
var undeclaredFills = []float64{-999, -9999, -99999, -999999, 9999, 99999, -32767, -32768, 32767, -1e10, 1e10}

// IsFill reports whether a number that [Read] gave stands for no value at all.
func IsFill(x float64) bool {
	return !(math.Abs(x) < PossibleFill) && (IsObviousFill(x) || slices.Contains(undeclaredFills, x))
}

// IsObviousFill reports whether a number is NaN, or as large as [ObviousFill].
func IsObviousFill(x float64) bool { return !(math.Abs(x) < ObviousFill) }

// FillError reports that a wet cell of the field holds the fill value x.
func (f Field) FillError(i, j, k int, x float64) error {
	err := FillError(f.Locate(i, j, k), x, f.Var.MaskingHint)
	if math.IsNaN(x) && f.Var.Tiles[0].hasRange() {
		return fmt.Errorf("%w. A value outside its valid_range, valid_min or valid_max counts as fill; "+
			"remove those if they are wrong", err)
	}
	return err
}

// FillError reports that a place holds the fill value x. The hint may be "".
func FillError(place string, x float64, maskingHint string) error {
	what := fmt.Sprintf("the fill value %.6g", x)
	if math.IsNaN(x) {
		what = "NaN or a fill value"
	} else if math.IsInf(x, 0) {
		what = "an infinity"
	}
	if maskingHint != "" {
		maskingHint = " (" + maskingHint + ")"
	}
	return fmt.Errorf("%s holds %s; check that the mesh is this run's, that the model has finished the file and did "+
		"not blow up, and that the output was not masked%s, or leave the series out with --from",
		place, what, maskingHint)
}
