package launch

import (
	"fmt"
	"io/fs"
	"regexp"
	"slices"
	"strings"
)

// hasSlurmStep reports whether srun has set its variables, and no other launcher with PMI has come
// after it. sbatch and salloc set SLURM_NTASKS and SLURM_PROCID too, but not the size of a step.
func (p process) hasSlurmStep() bool {
	size := p.integer("SLURM_STEP_NUM_TASKS")
	return size > 0 && (!p.has("PMI_SIZE") || p.integer("PMI_SIZE") == size)
}

// slurmTask returns the task of a process that has the variables of a step.
func (p process) slurmTask() Task {
	if p.inInteractiveShell() || p.inBatchScript() {
		return Task{Size: 1, OnNode: 1, InJobShell: true}
	}
	onNode := tasksOnNode(p.variable("SLURM_STEP_TASKS_PER_NODE"), p.integer("SLURM_NODEID"))
	return newTask(p.integer("SLURM_PROCID"), p.integer("SLURM_STEP_NUM_TASKS"), onNode)
}

// inInteractiveShell reports whether the shell of "srun --pty" has started the process. That shell
// is task 0 of a step whose other tasks have ended.
//
// SLURM_PTY_PORT does not show that by itself, because the tasks of a further srun inherit it
// from the shell. Those tasks have no terminal.
func (p process) inInteractiveShell() bool {
	isTheTaskItself := p.id == p.integer("SLURM_TASK_PID")
	if !p.has("SLURM_PTY_PORT") || isTheTaskItself {
		return false
	}
	terminal, err := p.root.Open("dev/tty")
	if err != nil {
		return false
	}
	_ = terminal.Close() // Nothing was written.
	return true
}

// inBatchScript reports whether a batch script has started the process with no srun.
//
// A job that was submitted from within a step inherits the variables of that step, so they
// cannot show it. The script's parent can: its command line is like "slurmstepd: [7.batch]".
func (p process) inBatchScript() bool {
	// A file that cannot be read gives no match.
	status, _ := fs.ReadFile(p.root, fmt.Sprintf("proc/%d/status", p.integer("SLURM_TASK_PID")))
	parent := regexp.MustCompile(`(?m)^PPid:\s*(\d+)`).FindSubmatch(status)
	if parent == nil {
		return false
	}
	commandLine, _ := fs.ReadFile(p.root, fmt.Sprintf("proc/%s/cmdline", parent[1]))
	return regexp.MustCompile(`^slurmstepd.*\.batch\b`).Match(commandLine)
}

// tasksOnNode reads one node's count from a list such as "2(x3),1", which stands for 2, 2, 2
// and 1. The nodes count from 0. It returns 0 if the list has no count for the node.
func tasksOnNode(list string, node int) int {
	for item := range strings.SplitSeq(list, ",") {
		tasks, repeats, _ := strings.Cut(strings.TrimSuffix(item, ")"), "(x")
		node -= max(count(repeats), 1)
		if node < 0 {
			return count(tasks)
		}
	}
	return 0
}

// BareStep reports whether this is a task of a Slurm step that offers neither PMIx nor PMI.
func BareStep() bool { return thisProcess().inBareStep() }

func (p process) inBareStep() bool {
	return p.has("SLURM_STEP_ID") && !slices.ContainsFunc(p.environment, isFromProcessManager)
}

// isFromProcessManager reports whether PMI or PMIx has made a setting of the environment.
func isFromProcessManager(setting string) bool {
	if strings.HasPrefix(setting, "PMIX_MCA_") {
		return false // These are a site's settings, which any process may have.
	}
	return strings.HasPrefix(setting, "PMI_") || strings.HasPrefix(setting, "PMIX_")
}
