package reading_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/hsbdiag/hsbdiag/internal/test/audittest"
)

// gatherInGroups replaces a file with one that NCO makes from some files. Each becomes a group of the same name.
func gatherInGroups(t *testing.T, dir, name string, parts ...string) {
	t.Helper()
	skipWithout(t, "ncecat")
	command := exec.Command("ncecat", append([]string{"--gag", "-o", "gathered"}, parts...)...)
	command.Dir = dir
	if printed, err := command.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, printed)
	}
	for _, part := range parts {
		must(t, os.Remove(filepath.Join(dir, part)))
	}
	must(t, os.Rename(filepath.Join(dir, "gathered"), filepath.Join(dir, name)))
}

func TestFieldsInAGroupGiveTheBitsOfAPlainFile(t *testing.T) {
	dir := usualFixture().write(t)
	want := audittest.Run(t, "", dir).Records
	gatherInGroups(t, dir, outputName, outputName)
	gatherInGroups(t, dir, meshName, meshName)
	audittest.Same(t, audittest.Run(t, "", dir).Records, want)
}

func TestMembersInGroupsAreRefusedUntilOneIsNamed(t *testing.T) {
	fx := usualFixture()
	want := audittest.Run(t, "", fx.write(t)).Records
	other := usualFixture()
	*other.wetCell("thetao", 0)++
	*other.wetCell("so", 0)++
	fx.replace(outputName, map[string]*file{"first.nc": other.Output, "second.nc": fx.Output})
	dir := fx.write(t)
	gatherInGroups(t, dir, outputName, "first.nc", "second.nc")

	audittest.Refused(t, outputName+": the groups /first and /second each hold the temperature", "", dir)
	audittest.Same(t, audittest.Run(t, "variables: {temperature: second/thetao}", dir).Records, want)
}
