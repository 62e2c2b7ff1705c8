package contract

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// eachGoFile parses every Go file that is not generated. It gives its path from the root.
func eachGoFile(t *testing.T, visit func(path string, file *ast.File, positions *token.FileSet)) {
	t.Helper()
	count := 0
	err := filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		relative := strings.TrimPrefix(filepath.ToSlash(path), root)
		switch {
		case err != nil:
			return err
		case entry.IsDir() && slices.Contains([]string{".git", "bin", "build", "dist"}, relative):
			return fs.SkipDir
		case !strings.HasSuffix(path, ".go"):
			return nil
		}
		positions := token.NewFileSet()
		file, err := parser.ParseFile(positions, path, nil, parser.ParseComments)
		if err == nil && !ast.IsGenerated(file) {
			count++
			visit(relative, file, positions)
		}
		return err
	})
	if err != nil || count == 0 {
		t.Fatalf("%d Go files were read: %v", count, err)
	}
}

var modelName = regexp.MustCompile(`(?i)nemo|xios|ioipsl|agrif|mom6|mitgcm|cmip`)

// mayNameModels lists the folders whose code may name any model.
var mayNameModels = []string{
	"internal/assemble/nemo/", "internal/assemble/mom6/", "internal/assemble/mitgcm/",
	"internal/assemble/catalog/", "io/nemo/",
	"internal/command/demo/", "internal/test/", "examples/",
}

// allowedModelNames says, for other folders, which names and strings may name a model.
// All but those of package cf belong to the released interface.
var allowedModelNames = map[string]*regexp.Regexp{
	"internal/assemble/cf/": regexp.MustCompile(`CMIP|MOM6|MITgcm`),
	"diag/hsb/":             regexp.MustCompile(`^NEMO$`),
	"internal/command/":     regexp.MustCompile(`^NEMO$`),
	"diag/audit/request.go": regexp.MustCompile(`nemo_version`),
	"diag/hsb/origin.go":    regexp.MustCompile(`^"hsb: .*NEMO's`), // the errors of resuming from its restart
	"cmd/hsbdiag/":          regexp.MustCompile(`(?i)xios`),
	"cmd/hsbdiag/flags.go":  regexp.MustCompile(`help:`),
	"cmd/hsbdiag/help.go":   regexp.MustCompile(`NEMO(-like| run)`),
}

func TestOnlyTheirOwnPackagesNameModels(t *testing.T) {
	eachGoFile(t, func(path string, file *ast.File, positions *token.FileSet) {
		isIn := func(folder string) bool { return strings.HasPrefix(path, folder) }
		if strings.HasSuffix(path, "_test.go") || slices.ContainsFunc(mayNameModels, isIn) {
			return
		}
		ast.Inspect(file, func(node ast.Node) bool {
			var text string
			switch n := node.(type) {
			case *ast.Ident:
				text = n.Name
			case *ast.BasicLit:
				text = n.Value
			}
			for folder, released := range allowedModelNames {
				if isIn(folder) && released.MatchString(text) {
					return true
				}
			}
			if modelName.MatchString(text) {
				t.Errorf("%v: %s names a model; take it from the model's package", positions.Position(node.Pos()), text)
			}
			return true
		})
	})
}

func TestNoHeaderHidesASideEffect(t *testing.T) {
	eachGoFile(t, func(_ string, file *ast.File, positions *token.FileSet) {
		ast.Inspect(file, func(node ast.Node) bool {
			var first ast.Stmt
			switch n := node.(type) {
			case *ast.IfStmt:
				first = n.Init
			case *ast.SwitchStmt:
				first = n.Init
			}
			assignment, isAssignment := first.(*ast.AssignStmt)
			if first != nil && (!isAssignment || assignment.Tok != token.DEFINE) {
				t.Errorf("%v: the header of an if or a switch may only declare; put this on a line of its own",
					positions.Position(first.Pos()))
			}
			return true
		})
	})
}
