package examples_test

import (
	"math"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/hsbdiag/hsbdiag/internal/test/libtest"
	"github.com/hsbdiag/hsbdiag/internal/test/testfiles"
)

func TestBasin(t *testing.T) {
	basin := filepath.Join(libtest.Make(t, []string{"gfortran", "mpifort"}, "example"), "basin")
	run := func(t *testing.T, ranks int, args ...string) string {
		return libtest.MustRunRanks(t, ranks, basin, args...)
	}
	unbroken := run(t, 1)

	t.Run("conserves", func(t *testing.T) {
		got := map[string]float64{}
		for line := range strings.Lines(unbroken) {
			if words := strings.Fields(line); len(words) == 2 {
				if x, err := strconv.ParseFloat(words[1], 64); err == nil {
					got[words[0]] = x
				}
			}
		}
		var rain float64 // [km3]
		for y := 2; y < 36; y++ {
			for x := 1; x <= 48; x++ {
				if (x-12)*(x-12)+(y-18)*(y-18) >= 40 {
					rain += (1e10 - 1e8*float64(y)) * 1e-6 * float64(y-30) * 48 * 3600 / 1026 / 1e9
				}
			}
		}
		if !(math.Abs(got["bgfrcvol"]/rain-1) <= 1e-12) {
			t.Errorf("it took in %v km3, want %v", got["bgfrcvol"], rain)
		}
		for name, limit := range map[string]float64{
			"heat_residual_W_m2":    1e-9,
			"salt_residual_g_m2_s":  1e-12,
			"volume_residual_mm_yr": 1e-6,
		} {
			if x, printed := got[name]; !printed || !(math.Abs(x) < limit) {
				t.Errorf("%s is %g", name, x)
			}
		}
	})
	t.Run("ignores the layout", func(t *testing.T) {
		for _, ranks := range []int{2, 4, 6} {
			if got := run(t, ranks); got != unbroken {
				t.Errorf("%d ranks print\n%s\nbut one prints\n%s", ranks, got, unbroken)
			}
		}
	})
	t.Run("resumes on another layout", func(t *testing.T) {
		restart := filepath.Join(t.TempDir(), "restart")
		run(t, 4, "17", restart)
		run(t, 1, "30", restart)
		if got := run(t, 6, "48", restart); got != unbroken {
			t.Errorf("it prints\n%s\nbut unbroken\n%s", got, unbroken)
		}

		saved, err := os.ReadFile(restart + ".hsb")
		if err != nil {
			t.Fatal(err)
		}
		saved[100] ^= 1
		if err := os.WriteFile(restart+".hsb", saved, 0o644); err != nil {
			t.Fatal(err)
		}
		output, err := testfiles.MPIRun(t, 2, basin, "50", restart).CombinedOutput()
		if err == nil || !strings.Contains(string(output), "damaged") || !strings.Contains(string(output), restart) {
			t.Errorf("a damaged checkpoint gives %v and\n%s", err, output)
		}
	})
}
