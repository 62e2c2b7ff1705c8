package memory

import (
	"cmp"
	"fmt"
	"io/fs"
	"math"
	"path"
	"slices"
	"strconv"
	"strings"
)

// A limit is the tightest of those that Linux sets. Other systems set none.
type limit struct {
	bytes   int    // what Go itself may use
	source  string // names what sets that limit
	threads int    // how many there is room for
}

func (l *limit) lower(bytes int, source string) {
	if bytes < l.bytes {
		l.bytes, l.source = max(bytes, 0), source
	}
}

const (
	// outsideGo is left for the program's code, and for libnetcdf and HDF5.
	outsideGo = 48 * MiB
	// arena is the address space that glibc's malloc takes for a thread.
	arena = 64 * MiB
)

// measure reads the limits from a root file system. The given number of tasks share the
// memory of the machine and of the cgroup: Slurm limits a job and a step on each node, but not a task.
func measure(root fs.FS, tasks int) limit {
	l := limit{bytes: math.MaxInt, threads: math.MaxInt}
	shared := ""
	if tasks > 1 {
		shared = fmt.Sprintf(", which %d tasks share,", tasks)
	}
	if free, found := number(root, "proc/meminfo", "MemAvailable:"); found {
		l.lower(free*1024/tasks-outsideGo, "the machine"+shared)
	}
	if free := cgroupRoom(root); free < math.MaxInt {
		l.lower(free/tasks-outsideGo, "the job's limit (its cgroup)"+shared)
	}

	// These limits count all that is mapped, used or not, such as whole stacks and gaps in the heap.
	stack, _ := number(root, "proc/self/limits", "Max stack size")
	for _, r := range []struct {
		source, limit, used string
		perThread           int
	}{
		{"ulimit -d", "Max data size", "VmData:", cmp.Or(stack, 8*MiB)},
		{"ulimit -v", "Max address space", "VmSize:", cmp.Or(stack, 8*MiB) + arena},
	} {
		if most, found := number(root, "proc/self/limits", r.limit); found {
			used, _ := number(root, "proc/self/status", r.used)
			// Go starts a second thread while one waits for a file.
			free, worker := most-used*1024, 2*r.perThread
			threads := max(1, free/8/worker)
			l.threads = min(l.threads, threads)
			l.lower((free-threads*worker)/8*7-outsideGo/2, r.source)
		}
	}
	return l
}

// cgroupRoom returns the least that the process's cgroup, or one above it, has
// left. A batch system sets its limit on the job, some levels above the task.
func cgroupRoom(root fs.FS) int {
	room := math.MaxInt
	text, _ := fs.ReadFile(root, "proc/self/cgroup") // A missing file sets no limit.
	for line := range strings.Lines(string(text)) {
		_, rest, _ := strings.Cut(strings.TrimSpace(line), ":")
		controllers, group, _ := strings.Cut(rest, ":")
		if controllers == "" {
			room = min(room, cgroupV2.room(root, group))
		} else if slices.Contains(strings.Split(controllers, ","), "memory") {
			room = min(room, cgroupV1.room(root, group))
		}
	}
	return room
}

// A cgroupVersion says where one version of cgroups keeps its numbers [bytes].
type cgroupVersion struct {
	mount      string
	limitFiles []string
	usedLabel  string // in memory.stat. It leaves out cached files, which Linux drops when it needs the room.
}

var (
	cgroupV1 = cgroupVersion{"sys/fs/cgroup/memory", []string{"memory.limit_in_bytes"}, "total_rss "}
	// Linux kills a process above memory.max, and slows it almost to a stop above memory.high.
	cgroupV2 = cgroupVersion{"sys/fs/cgroup", []string{"memory.max", "memory.high"}, "anon "}
)

// room returns the least that a group, or one above it, has left.
func (v cgroupVersion) room(root fs.FS, group string) int {
	room := math.MaxInt
	for dir := path.Join(v.mount, group); strings.HasPrefix(dir, v.mount); dir = path.Dir(dir) {
		for _, file := range v.limitFiles {
			if most, found := number(root, path.Join(dir, file), ""); found {
				used, _ := number(root, path.Join(dir, "memory.stat"), v.usedLabel)
				room = min(room, most-used)
			}
		}
	}
	return room
}

// number reads what follows a label at the start of a line. A word, such as
// "unlimited", is no number.
func number(root fs.FS, file, label string) (int, bool) {
	text, _ := fs.ReadFile(root, file) // A missing file sets no limit.
	_, rest, _ := strings.Cut("\n"+string(text), "\n"+label)
	words := strings.Fields(rest)
	if len(words) == 0 {
		return 0, false
	}
	n, err := strconv.Atoi(words[0])
	return n, err == nil
}
