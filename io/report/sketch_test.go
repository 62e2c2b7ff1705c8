package report

import (
	"slices"
	"strings"
	"testing"
)

func TestSparkline(t *testing.T) {
	for want, values := range map[string][]float64{
		"▁▁▁▂▂▂▃▃▃▄▄▄▅▅▅▆▆▆▇▇▇███": {-3, -2, -1, 0, 1, 2, 3, 4},
		strings.Repeat("▁", 24):                           {5, 5, 5},
		strings.Repeat("█", 12) + strings.Repeat("▁", 36): append(slices.Repeat([]float64{1}, 300), make([]float64, 900)...),
	} {
		if got := sparkline(values); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
