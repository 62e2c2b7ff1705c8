package kernel

import "testing"

func TestChooseGivesOnlyWhatTheProcessorHas(t *testing.T) {
	for backend, want := range map[string]ISA{"": Best(), "auto": Best(), "go": Portable} {
		if got, err := Choose(backend); got != want || err != nil {
			t.Errorf("Choose(%q) = %v, %v; want %v", backend, got, err, want)
		}
	}
	if got, err := Choose("simd"); got != Best() || (err != nil) != (Best() == Portable) {
		t.Errorf("Choose(simd) = %v, %v where the best is %v", got, err, Best())
	}
	if _, err := Choose("abacus"); err == nil {
		t.Error("an unknown back end was accepted")
	}
}
