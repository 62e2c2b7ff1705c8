package report

import (
	"slices"
	"strings"
	"testing"
)

func TestSparklinesAreStretchedOrAveraged(t *testing.T) {
	longStep := slices.Concat(slices.Repeat([]float64{1}, 300), make([]float64, 900))
	for _, c := range []struct {
		values []float64
		want   string
	}{
		{[]float64{-3, -2, -1, 0, 1, 2, 3, 4}, "▁▁▁▂▂▂▃▃▃▄▄▄▅▅▅▆▆▆▇▇▇███"},
		{[]float64{5, 5, 5}, strings.Repeat("▁", 24)},
		{longStep, strings.Repeat("█", 12) + strings.Repeat("▁", 36)},
	} {
		if got := sparkline(c.values); got != c.want {
			t.Errorf("got %s, want %s", got, c.want)
		}
	}
}
