// Package suggest words the remedy for a mistyped name.
package suggest

import (
	"fmt"
	"strings"

	"github.com/agext/levenshtein"
)

// Among asks whether the nearest known name was meant, or lists them all if
// none is near.
func Among(typed string, known []string) string {
	best, least := "", 3
	for _, name := range known {
		if d := levenshtein.Distance(strings.ToLower(typed), name, nil); d < least && d < len(name) {
			best, least = name, d
		}
	}
	if best == "" {
		return "choose from " + strings.Join(known, ", ")
	}
	return fmt.Sprintf("did you mean %q?", best)
}
