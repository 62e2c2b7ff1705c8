// Package suggest words the remedy for a mistyped name.
package suggest

import (
	"fmt"
	"slices"
	"strings"

	"github.com/agext/levenshtein"
)

// Among asks whether the nearest known name was meant, or lists them all if
// none is near.
func Among(typed string, known []string) string {
	best, least := "", 3
	for _, name := range known {
		if d := distance(strings.ToLower(typed), strings.ToLower(name)); d < least && d < len(name) {
			best, least = name, d
		}
	}
	if best == "" {
		return "choose from " + strings.Join(known, ", ")
	}
	return fmt.Sprintf("did you mean %q?", best)
}

// distance counts slips of the hand. Two letters that changed places are one.
func distance(a, b string) int {
	d := levenshtein.Distance(a, b, nil)
	if d == 2 && slices.Equal(slices.Sorted(slices.Values([]rune(a))), slices.Sorted(slices.Values([]rune(b)))) {
		return 1
	}
	return d
}
