package inflate

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"strings"
	"testing"
)

// The switch is read when a process starts, so each of its values is tried in a child process.
func TestSwitchBypassesTheFastDecoder(t *testing.T) {
	const inChild = "INFLATE_TEST_CHILD"
	if os.Getenv(inChild) != "" {
		fmt.Println(describeDecoding())
		return
	}
	const byLibrary = "right, by libdeflate"
	usual := "right, by the fast decoder"
	if bestSet == none {
		usual = byLibrary
	}
	for value, want := range map[string]string{
		"":           usual,
		"libdeflate": byLibrary,
		"off":        `HSBDIAG_INFLATE is "off"; set it to libdeflate, or unset it`,
	} {
		child := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
		child.Env = append(os.Environ(), inChild+"=1", "HSBDIAG_INFLATE="+value)
		output, err := child.CombinedOutput()
		if err != nil || !strings.HasPrefix(string(output), want+"\n") {
			t.Errorf("with %q, got %q and the error %v, want %q", value, output, err, want)
		}
	}
}

// describeDecoding decodes a stream, and says which decoder did it. The stream ends in a match, which the fast decoder
// copies in whole vectors that reach into the slack. libdeflate never writes there.
func describeDecoding() string {
	data := append(shuffledField(rand.New(rand.NewPCG(7, 7)), 5000, 0), make([]byte, 101)...)
	dst, _ := guarded(make([]byte, len(data)), Slack)
	err := Zlib(dst, isolated(deflate(data, 6)))
	slack := dst[len(dst):cap(dst)]
	switch {
	case err != nil:
		return err.Error()
	case !bytes.Equal(dst, data):
		return "wrong"
	case bytes.Equal(slack, guard[:Slack]):
		return "right, by libdeflate"
	}
	return "right, by the fast decoder"
}
