package mom6

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// allParameters is the file in which MOM6 records every parameter of a run.
const allParameters = "MOM_parameter_doc.all"

// parameterFiles lists the sets of files that give a run's parameters, best first. A later file of a set overrides an
// earlier one. All but the first set leave out the defaults.
var parameterFiles = [][]string{{allParameters}, {"MOM_parameter_doc.short"}, {"MOM_input", "MOM_override"}}

// A parameter is a value as it is written, and the file that it is from.
type parameter struct{ text, path string }

// parameters holds those of one job.
type parameters struct {
	values map[string]parameter
	err    error // the first value that could not be read
}

var (
	assignment   = regexp.MustCompile(`^\s*(?:#override\s+)?(\w+)\s*=\s*([^!]*)`)
	definition   = regexp.MustCompile(`^\s*(?:#override\s+)?#?(define|undef)\s+(\w+)\s*([^!]*)`)
	blockComment = regexp.MustCompile(`(?s)/\*.*?\*/`)
)

func holdsParameters(folder string) bool { return parameterFilesIn(folder) != nil }

// parameterFilesIn returns the best set that a folder has.
func parameterFilesIn(folder string) (paths []string) {
	for _, set := range parameterFiles {
		for _, name := range set {
			info, err := os.Stat(filepath.Join(folder, name))
			if err != nil || !info.Mode().IsRegular() || info.Size() == 0 {
				break
			}
			paths = append(paths, filepath.Join(folder, name))
		}
		if paths != nil {
			return paths
		}
	}
	return nil
}

func readParameters(paths []string) (*parameters, error) {
	p := &parameters{values: map[string]parameter{}}
	for _, path := range paths {
		text, err := os.ReadFile(path)
		if err == nil {
			text, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), text)
		}
		if err != nil {
			return nil, err
		}
		p.parse(path, string(text))
	}
	return p, nil
}

func (p *parameters) parse(path, text string) {
	// A comment of the usual kind may hold the start of the other, as in a pattern of paths.
	var lines []string
	for line := range strings.Lines(text) {
		line, _, _ = strings.Cut(line, "!")
		lines = append(lines, strings.TrimSpace(line))
	}
	for line := range strings.Lines(blockComment.ReplaceAllString(strings.Join(lines, "\n"), "")) {
		if match := assignment.FindStringSubmatch(line); match != nil {
			p.values[match[1]] = parameter{strings.TrimSpace(match[2]), path}
		} else if match := definition.FindStringSubmatch(line); match != nil {
			p.values[match[2]] = parameter{cmp.Or(strings.TrimSpace(match[3]), fmt.Sprint(match[1] == "define")), path}
		}
	}
}

func (p *parameters) has(name string) bool { return p.values[name].path != "" }

func (p *parameters) fail(name, kind string) {
	p.err = cmp.Or(p.err, fmt.Errorf("%s: %s is %.40q, which is no %s; correct it",
		p.values[name].path, name, p.values[name].text, kind))
}

// number returns the value of a parameter, or else its default.
func (p *parameters) number(name string, usual float64) float64 {
	if !p.has(name) {
		return usual
	}
	x, err := strconv.ParseFloat(strings.ReplaceAll(strings.ToLower(p.values[name].text), "d", "e"), 64)
	if err != nil {
		p.fail(name, "number")
	}
	return x
}

// isOn returns the value of a switch, or else its default.
func (p *parameters) isOn(name string, usual bool) bool {
	if !p.has(name) {
		return usual
	}
	on, err := strconv.ParseBool(strings.ToLower(strings.Trim(p.values[name].text, ".")))
	if err != nil {
		p.fail(name, "True or False")
	}
	return on
}
