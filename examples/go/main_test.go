package main

import (
	"math"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"testing"

	"github.com/hsbdiag/hsbdiag/diag/hsb/hsbtest"
)

// The sunlight warms every column alike, and the initial cosine is a mode of the
// stencil, which fades by one factor in every step.
func TestTheModelFollowsItsClosedForm(t *testing.T) {
	ledger, final, err := simulate(3)
	if err != nil {
		t.Fatal(err)
	}
	hsbtest.Conserves(t, ledger)
	got := ledger.Joules(ledger.Change.Heat)
	if want := sunlight * steps * dt * area * float64(basin.Columns()); !(math.Abs(got/want-1) < 1e-12) {
		t.Errorf("the basin gains %v J, want %v", got, want)
	}

	warming := sunlight * steps * dt / (1026 * 3991.86795711963 * thickness * float64(basin.Nz))
	wave := math.Pi / float64(basin.Ny)
	fading := math.Pow(1-2*mixing*(1-math.Cos(wave)), steps)
	for c := range basin.Columns() {
		i, j := c%basin.Nx, c/basin.Nx
		mean := 0.0
		for k := range basin.Nz {
			mean += final.At(i, j, k) / float64(basin.Nz)
		}
		if want := 15 + warming + 5*fading*math.Cos(wave*(float64(j)+0.5)); !(math.Abs(mean-want) < 1e-12) {
			t.Fatalf("column %d, %d has a mean of %v degC, want %v", i, j, mean, want)
		}
	}
}

func TestResultsIgnoreRanks(t *testing.T) {
	want, wantFinal, _ := simulate(1)
	for _, ranks := range []int{2, 5, basin.Ny} {
		got, final, err := simulate(ranks)
		if err != nil || got != want || !slices.Equal(final.Data, wantFinal.Data) {
			t.Errorf("%d ranks: %v\n%+v\nwant\n%+v", ranks, err, got, want)
		}
	}
}

func TestTheProgramRunsWithoutC(t *testing.T) {
	command := exec.Command("go", "run", ".")
	command.Env = append(os.Environ(), "CGO_ENABLED=0")
	output, err := command.CombinedOutput()
	if err != nil || !regexp.MustCompile(`(?m)^bgfrchfx +200$`).Match(output) {
		t.Errorf("%v\n%s", err, output)
	}
}
