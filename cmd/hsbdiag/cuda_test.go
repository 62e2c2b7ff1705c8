package main

import (
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/hsbdiag/hsbdiag/internal/test/cudatest"
	"github.com/hsbdiag/hsbdiag/internal/test/testfiles"
)

func TestWithNoGPU(t *testing.T) {
	cudatest.Absent(t)
	testscript.Run(t, testscript.Params{
		Dir: "testdata/nogpu",
		Setup: func(env *testscript.Env) error {
			env.Setenv("RUNS", testfiles.Path("nemo-5.0"))
			env.Setenv("SIMULATOR", cudatest.Folder(t))
			return nil
		},
		Cmds: scriptCommands,
	})
}
