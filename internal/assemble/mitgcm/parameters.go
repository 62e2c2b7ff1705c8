package mitgcm

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/hsbdiag/hsbdiag/namelist"
)

// The files that say how a job was set up.
var (
	logNames       = []string{"output.txt", "STDOUT.0000"}
	parameterNames = []string{"data", "data.pkg", "data.diagnostics", "data.cal"}
)

// parameters holds those of one job. Its standard output is believed before its files, which may have been edited
// since. It states most values, defaults included, and repeats the text of each file.
type parameters struct {
	folder  string
	logPath string            // "" if there is no log
	stated  map[string]string // by the name of a parameter, in lower case
	files   map[string]*namelist.Namelist
	paths   []string // all that were read
	err     error    // the first value that could not be read
}

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}

func holdsParameters(folder string) bool {
	isThere := func(name string) bool { return isFile(filepath.Join(folder, name)) }
	return isThere("data") || slices.ContainsFunc(logNames, isThere)
}

func readParameters(folder string) (*parameters, error) {
	p := &parameters{folder: folder, stated: map[string]string{}, files: map[string]*namelist.Namelist{}}
	texts := map[string]string{}
	for _, name := range logNames {
		if path := filepath.Join(folder, name); p.logPath == "" && isFile(path) {
			if err := p.readLog(path, texts); err != nil {
				return nil, err
			}
		}
	}
	for _, name := range parameterNames {
		path := filepath.Join(folder, name)
		text, source := []byte(texts[name]), p.logPath+", in its copy of "+name
		if len(text) == 0 && isFile(path) {
			var err error
			text, err = os.ReadFile(path)
			if err != nil {
				return nil, err
			}
			source, p.paths = path, append(p.paths, path)
		}
		parsed, err := namelist.Parse(source, inStandardSyntax(text))
		if err != nil {
			return nil, err
		}
		p.files[name] = parsed
	}
	return p, nil
}

var (
	ownComment = regexp.MustCompile(`(?m)^(\x{feff})?[ \t]*#.*$`)
	ownEnd     = regexp.MustCompile(`(?m)^[ \t]*&[ \t\r]*$`)
)

// inStandardSyntax rewrites MITgcm's comments, and the lone & that ends each of its groups.
func inStandardSyntax(text []byte) []byte {
	return ownEnd.ReplaceAll(ownComment.ReplaceAll(text, nil), []byte("/"))
}

// lookUp returns a parameter of a file, whichever group it is in.
func lookUp[T any](
	p *parameters, file, key string, get func(n *namelist.Namelist, group, key string) (T, bool, error),
) (value T, found bool) {
	for _, group := range p.files[file].Groups() {
		value, found, err := get(p.files[file], group, key)
		p.err = cmp.Or(p.err, err)
		if found {
			return value, true
		}
	}
	return value, false
}

// sourceOf returns the file that gives a parameter of data, or would if that were not the default.
func (p *parameters) sourceOf(name string) string {
	if p.stated[strings.ToLower(name)] != "" {
		return p.logPath
	}
	return filepath.Join(p.folder, "data")
}

func (p *parameters) fail(name, kind string) {
	p.err = cmp.Or(p.err, fmt.Errorf("%s: %s is %.40q, which is no %s; restore the file, or move it away",
		p.logPath, name, p.stated[strings.ToLower(name)], kind))
}

// number returns a parameter of data, or else its default.
func (p *parameters) number(name string, usual float64) float64 {
	if text := p.stated[strings.ToLower(name)]; text != "" {
		x, err := strconv.ParseFloat(text, 64)
		if err != nil {
			p.fail(name, "number")
		}
		return x
	}
	if x, found := lookUp(p, "data", name, (*namelist.Namelist).Float); found {
		return x
	}
	return usual
}

// isOn returns a switch of data or of data.pkg, or else its default.
func (p *parameters) isOn(name string, usual bool) bool {
	if text := p.stated[strings.ToLower(name)]; text != "" {
		on, err := strconv.ParseBool(text)
		if err != nil {
			p.fail(name, "T or F")
		}
		return on
	}
	for _, file := range []string{"data", "data.pkg"} {
		if on, found := lookUp(p, file, name, (*namelist.Namelist).Bool); found {
			return on
		}
	}
	return usual
}

// text returns a string of some file, or "".
func (p *parameters) text(file, name string) string {
	text, _ := lookUp(p, file, name, (*namelist.Namelist).Text)
	return strings.TrimSpace(text)
}

// differ reports whether some value is not the same in all the jobs.
func differ[T comparable](jobs []*parameters, value func(*parameters) T) bool {
	return slices.ContainsFunc(jobs, func(p *parameters) bool { return value(p) != value(jobs[0]) })
}

// isWhole reports whether there is a file data with its two main groups.
func (p *parameters) isWhole() bool {
	return p.files["data"].HasGroup("PARM01") && p.files["data"].HasGroup("PARM03")
}
