package assemble

import (
	"fmt"
	"strings"
)

// This file has small parts of messages.

// inBrackets returns a remark with a space and brackets round it, or "" for no remark.
func inBrackets(remark string) string {
	if remark == "" {
		return ""
	}
	return " (" + remark + ")"
}

// firstFew lists no more than some number of names, and counts the rest.
func firstFew(names []string, most int) string {
	if len(names) <= most {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
}
