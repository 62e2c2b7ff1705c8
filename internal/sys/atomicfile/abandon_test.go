package atomicfile

import (
	"os"
	"path/filepath"
	"testing"
)

func TestAbandonedFileLeavesNothing(t *testing.T) {
	dir := t.TempDir()
	err := Create(filepath.Join(dir, "result"), func(string) error {
		Abandon()
		if left, err := os.ReadDir(dir); err != nil || len(left) > 0 {
			t.Errorf("left %v, %v", left, err)
		}
		return nil
	})
	if err == nil {
		t.Error("an abandoned file was saved")
	}
}
