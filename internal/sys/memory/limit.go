package memory

import (
	"cmp"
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

// measure reads the limits from a root file system. The given number of ranks share those of the host.
func measure(root fs.FS, ranks int) limit {
	l := limit{bytes: math.MaxInt, threads: math.MaxInt}
	if free, found := number(root, "proc/meminfo", "MemAvailable:"); found {
		l.lower(free*1024/ranks-outsideGo, "the machine")
	}
	if free := cgroupRoom(root); free < math.MaxInt {
		l.lower(free/ranks-outsideGo, "the job's limit (its cgroup)")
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
		mount, limitFile, used := "sys/fs/cgroup", "memory.max", "anon "
		if slices.Contains(strings.Split(controllers, ","), "memory") { // version 1
			mount, limitFile, used = "sys/fs/cgroup/memory", "memory.limit_in_bytes", "total_rss "
		} else if controllers != "" {
			continue
		}
		for dir := path.Join(mount, group); strings.HasPrefix(dir, mount); dir = path.Dir(dir) {
			if most, found := number(root, path.Join(dir, limitFile), ""); found {
				// Cached files are not counted, as they give way.
				taken, _ := number(root, path.Join(dir, "memory.stat"), used)
				room = min(room, most-taken)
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
