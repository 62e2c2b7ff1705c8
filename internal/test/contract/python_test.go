package contract

import (
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/hsbdiag/hsbdiag/internal/test/testfiles"
)

const pythonPackage = "python/hsbdiag/"

// These patterns read the source of the Python package, in which every parameter has a type.
var (
	// pythonDefinition matches a class or a function at the top of a module, with its base class or its parameters.
	pythonDefinition = regexp.MustCompile(`(?m)^(class|def) (\w+)(?:\(([^)]*)\))?.*\n(?:(?: .*)?\n)*`)
	pythonMethod     = regexp.MustCompile(`(?m)^    def ([a-z]\w*|__init__|__bool__|__getitem__)\(([^)]*)\)`)
	pythonAttribute  = regexp.MustCompile(`self\.([a-z]\w*) =`)
	pythonParameter  = regexp.MustCompile(`(\**\w+):`)
)

// A definition is a class or a function of the Python package.
type definition struct {
	isClass       bool
	inParentheses string // the base class, or the parameters
	code          string
}

// pythonLines lists the names in the package's __all__, the functions of a module that is among them, the members
// of the classes, and the parameters of all the functions.
func pythonLines(t *testing.T) (lines []string) {
	definitions := map[string]definition{}
	ofModule := map[string][]string{} // the public names that each module defines
	for _, path := range testfiles.Glob(t, root+pythonPackage, "*.py") {
		file := filepath.Base(path)
		for _, match := range pythonDefinition.FindAllStringSubmatch(read(t, pythonPackage+file), -1) {
			name := match[2]
			definitions[name] = definition{isClass: match[1] == "class", inParentheses: match[3], code: match[0]}
			if !strings.HasPrefix(name, "_") {
				ofModule[file] = append(ofModule[file], name)
			}
		}
	}
	_, exported, _ := strings.Cut(read(t, pythonPackage+"__init__.py"), "__all__")
	for _, match := range regexp.MustCompile(`"(\w+)"`).FindAllStringSubmatch(exported, -1) {
		name := match[1]
		for _, function := range ofModule[name+".py"] {
			lines = append(lines, functionLines(name+"."+function, definitions[function].inParentheses)...)
		}
		switch d, isDefined := definitions[name]; {
		case d.isClass:
			lines = append(lines, classLines(name, d.code, definitions[d.inParentheses].code)...)
		case isDefined:
			lines = append(lines, functionLines(name, d.inParentheses)...)
		}
	}
	return lines
}

// classLines lists a class and its public members, given its code and that of its base class. Users do not make
// a class that only inherits its constructor, so that constructor is left out.
func classLines(name, own, base string) []string {
	lines, code := []string{"python " + name}, own+base
	for _, method := range pythonMethod.FindAllStringSubmatch(code, -1) {
		if method[1] != "__init__" || strings.Contains(own, "def __init__") {
			lines = append(lines, functionLines(name+"."+method[1], method[2])...)
		}
	}
	for _, attribute := range pythonAttribute.FindAllStringSubmatch(code, -1) {
		lines = append(lines, "python "+name+"."+attribute[1])
	}
	return lines
}

// functionLines gives each parameter a line of its own, so that a later release can add one.
func functionLines(name, parameters string) []string {
	lines := []string{"python " + name}
	for _, parameter := range pythonParameter.FindAllStringSubmatch(parameters, -1) {
		lines = append(lines, "python "+name+" "+parameter[1])
	}
	return lines
}
