package contract

import (
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/hsbdiag/hsbdiag/internal/test/testfiles"
)

var update = flag.Bool("update", false, "add what is new to api.txt")

// TestPublicInterfaceIsTheRecordedOne fails on any difference. A line may be added
// with -update. No line may be removed, because that would break somebody's program.
func TestPublicInterfaceIsTheRecordedOne(t *testing.T) {
	program := filepath.Join(t.TempDir(), "hsbdiag")
	outputOf(t, "go", "build", "-o", program, module+"cmd/hsbdiag")
	present := slices.Concat(
		goLines(t), flagLines(t, program), settingLines(t, program),
		recordLines(t), csvLines(t), mapLines(t, program),
		cLines(t), cNameLines(t), fortranLines(t), dropInLines(t), pythonLines(t),
	)
	slices.Sort(present)
	present = slices.Compact(present)

	recorded := strings.FieldsFunc(read(t, "api.txt"), func(r rune) bool { return r == '\n' })
	for _, line := range recorded {
		if !slices.Contains(present, line) {
			t.Errorf("this has been released, and must be kept: %s", line)
		}
	}
	if *update && !t.Failed() {
		if err := os.WriteFile(root+"api.txt", []byte(strings.Join(present, "\n")+"\n"), 0o644); err != nil {
			t.Fatal(err)
		}
		return
	}
	for _, line := range present {
		if !slices.Contains(recorded, line) {
			t.Errorf("this is new; if it is to be kept for good, run go test ./internal/test/contract -update: %s",
				line)
		}
	}
}

// outputOf returns what a command prints. The command must succeed.
func outputOf(t *testing.T, name string, args ...string) string {
	t.Helper()
	text, err := exec.Command(name, args...).CombinedOutput()
	if err != nil {
		t.Fatalf("%s %v: %v\n%s", name, args, err, text)
	}
	return string(text)
}

// flagLines lists the flags of each command, as its help gives them.
func flagLines(t *testing.T, program string) (lines []string) {
	commandPattern := regexp.MustCompile(`(?m)^  ([a-z]+)  `)
	flagPattern := regexp.MustCompile(`(?m)^ {2,6}((-\w, )?--[\w-]+)`)
	_, commands, _ := strings.Cut(outputOf(t, program, "--help"), "Commands:")
	for _, command := range commandPattern.FindAllStringSubmatch(commands, -1) {
		help := outputOf(t, program, command[1], "--help")
		for _, flag := range flagPattern.FindAllStringSubmatch(help, -1) {
			lines = append(lines, "flag "+command[1]+" "+flag[1])
		}
	}
	return lines
}

// settingLines lists the names that the settings take under processes and variables, for a run of each model.
// The command lists them when it refuses an unknown one.
func settingLines(t *testing.T, program string) (lines []string) {
	settings := filepath.Join(t.TempDir(), "settings.yaml")
	for key, value := range map[string]string{"processes": "true", "variables": "name"} {
		testfiles.Write(t, settings, key+": {zzzzzzzzzzzz: "+value+"}")
		for _, run := range []string{"nemo-5.0/gyre_leak", "mom6/nonbous", "mitgcm/rstar"} {
			refusal, _ := exec.Command(program, "inspect", testfiles.Path(run), "--config", settings).CombinedOutput()
			_, names, isListed := strings.Cut(string(refusal), "choose from ")
			if !isListed {
				t.Fatalf("for %s, the command does not list the %s:\n%s", run, key, refusal)
			}
			for name := range strings.SplitSeq(strings.TrimSpace(names), ", ") {
				lines = append(lines, "setting "+key+" "+name)
			}
		}
	}
	return lines
}
