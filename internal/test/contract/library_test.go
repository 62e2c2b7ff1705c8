package contract

import (
	"regexp"
	"strings"
	"testing"

	"github.com/hsbdiag/hsbdiag/internal/command/capi"
)

const header = "cmd/libhsb/hsb.h"

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }

// cLines lists the declarations of the C header.
func cLines(t *testing.T) (lines []string) {
	const (
		constant = `HSB_\w+ =? ?\d+`
		typedef  = `^typedef struct (\{[^}]*\}|\w+) \w+`
		function = `^\w[^(\n]*\bhsb_\w+\(.*\)`
	)
	code := regexp.MustCompile(`(?s)/\*.*?\*/`).ReplaceAllString(read(t, header), "")
	declarations := regexp.MustCompile("(?m)" + constant + "|" + typedef + "|" + function)
	for _, declaration := range declarations.FindAllString(code, -1) {
		lines = append(lines, "c "+oneLine(declaration))
	}
	return lines
}

// cNameLines lists the strings by which C and Fortran callers name things. The header must document each of them.
func cNameLines(t *testing.T) (lines []string) {
	text := read(t, header)
	for function, names := range map[string][]string{
		"hsb_set": capi.SettingNames(),
		"hsb_put": capi.ArrayNames(),
		"hsb_get": capi.ResultNames(),
	} {
		for _, name := range names {
			lines = append(lines, "name "+function+" "+name)
			if !regexp.MustCompile(`\b` + name + `\b`).MatchString(text) {
				t.Errorf("%s takes the name %s, but %s does not say so", function, name, header)
			}
		}
	}
	return lines
}

// fortranLines lists the procedures of the Fortran module.
func fortranLines(t *testing.T) (lines []string) {
	code := read(t, "cmd/libhsb/fortran/hsb.f90") + read(t, "cmd/libhsb/fortran/hsb_arrays.inc")
	procedures := regexp.MustCompile(`(?m)^   (subroutine|function) (hsb|set|put|start|step|add|mark)_\w+\(.*?\)`)
	for _, procedure := range procedures.FindAllString(code, -1) {
		lines = append(lines, "fortran "+oneLine(procedure))
		// Arguments that follow status are optional too, so the form without them still serves.
		if before, _, hasMore := strings.Cut(oneLine(procedure), "status, "); hasMore {
			lines = append(lines, "fortran "+before+"status)")
		}
	}
	return lines
}

// dropInLines lists the routines of NEMO's drop-in module that a model calls, and the entries of its namelist group.
func dropInLines(t *testing.T) (lines []string) {
	code := read(t, "nemo/diahsb.F90")
	for _, routine := range regexp.MustCompile(`(?m)^   SUBROUTINE dia_hsb.*\)`).FindAllString(code, -1) {
		lines = append(lines, "nemo "+oneLine(routine))
	}
	group := regexp.MustCompile(`NAMELIST/namhsb/(.*&\n)*.*`).FindString(code)
	for _, entry := range regexp.MustCompile(`\b[lnr]n_\w+`).FindAllString(group, -1) {
		lines = append(lines, "nemo namhsb "+entry)
	}
	return lines
}
