package memory

import (
	"math"
	"testing"
	"testing/fstest"
)

func TestTheTightestLimitCounts(t *testing.T) {
	const cgroup = "the job's limit (its cgroup)"
	for name, c := range map[string]struct {
		files map[string]string
		tasks int
		want  limit
	}{
		"no Linux": {nil, 1, limit{math.MaxInt, "", math.MaxInt}},
		"four tasks on a machine": {map[string]string{
			"proc/meminfo":     "MemTotal: 9999999 kB\nMemAvailable: 4194304 kB\n",
			"proc/self/limits": "Max data size  unlimited  unlimited  bytes\n",
		}, 4, limit{GiB - outsideGo, "the machine, which 4 tasks share,", math.MaxInt}},
		"a job above its task": {map[string]string{
			"proc/meminfo": "MemAvailable: 4194304 kB\n", "proc/self/cgroup": "0::/job/task\n",
			"sys/fs/cgroup/job/task/memory.max": "max\n", "sys/fs/cgroup/job/memory.max": "536870912\n",
			"sys/fs/cgroup/job/memory.stat": "inactive_anon 7\nanon 12582912\nfile 500000000\n",
		}, 1, limit{500*MiB - outsideGo, cgroup, math.MaxInt}},
		"two tasks in a step whose memory.high is below its memory.max": {map[string]string{
			"proc/meminfo": "MemAvailable: 4194304 kB\n", "proc/self/cgroup": "0::/step/task_1\n",
			"sys/fs/cgroup/step/task_1/memory.high": "max\n", "sys/fs/cgroup/step/memory.stat": "anon 12582912\n",
			"sys/fs/cgroup/step/memory.max": "1073741824\n", "sys/fs/cgroup/step/memory.high": "536870912\n",
		}, 2, limit{250*MiB - outsideGo, cgroup + ", which 2 tasks share,", math.MaxInt}},
		"a memory.high above the memory.max": {map[string]string{
			"proc/self/cgroup":         "0::/\n",
			"sys/fs/cgroup/memory.max": "536870912\n", "sys/fs/cgroup/memory.high": "1073741824\n",
		}, 1, limit{512*MiB - outsideGo, cgroup, math.MaxInt}},
		"a container of version 1, which sees only its own group": {map[string]string{
			"proc/self/cgroup":                           "5:cpu:/a\n4:memory:/docker/b\n",
			"sys/fs/cgroup/memory/memory.limit_in_bytes": "536870912\n",
		}, 1, limit{512*MiB - outsideGo, cgroup, math.MaxInt}},
		"stacks of 8 MiB as data": {map[string]string{
			"proc/self/limits": "Max data size  603979776  unlimited  bytes\n" +
				"Max stack size  8388608  unlimited  bytes\n",
			"proc/self/status": "VmData:\t   65536 kB\n",
		}, 4, limit{368 * MiB, "ulimit -d", 4}},
	} {
		root := fstest.MapFS{}
		for file, text := range c.files {
			root[file] = &fstest.MapFile{Data: []byte(text)}
		}
		if got := measure(root, c.tasks); got != c.want {
			t.Errorf("%s: got %v, want %v", name, got, c.want)
		}
	}
}
