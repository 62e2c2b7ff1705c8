package cache

import (
	"cmp"
	"encoding/hex"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"time"

	"github.com/hsbdiag/hsbdiag/internal/sys/atomicfile"
)

// An Address says where a value is kept, and what it must have been made from.
type Address struct {
	// Group names the file of the cache. Values that are needed together should be of one group.
	Group Key
	// Slot is the place within the group. A new value replaces the old one there, so the cache does
	// not grow when the same work is done on changed files.
	Slot Key
	// Key stands for all that the value depends on.
	Key Key
}

// An entry is a value with the key that it was made from.
type entry struct {
	key   Key
	value []byte
}

// A group is the entries of one file, by slot.
type group map[Key]entry

// saveEvery bounds the work that is lost if a job is killed, and the memory that values take until they are saved.
const saveEvery = 10 * time.Second

// A Cache is a directory of values. It is not safe for concurrent use.
type Cache struct {
	dir      string
	loaded   map[Key]group // as they were on the disk
	unsaved  map[Key]group
	lastSave time.Time
	failure  error // the first since Save was last called
}

// New returns the cache in a directory. The directory is made when there is first something to save.
func New(dir string) *Cache {
	return &Cache{dir: dir, loaded: map[Key]group{}, unsaved: map[Key]group{}, lastSave: time.Now()}
}

// Get returns the value at an address, or nil if there is none with that key.
func (c *Cache) Get(at Address) []byte {
	found, isUnsaved := c.unsaved[at.Group][at.Slot]
	if !isUnsaved {
		if c.loaded[at.Group] == nil {
			c.loaded[at.Group] = c.load(at.Group)
		}
		found = c.loaded[at.Group][at.Slot]
	}
	if found.key != at.Key {
		return nil
	}
	return found.value
}

// Put keeps a value. It reaches the disk within some seconds of further calls, or else at [Cache.Save].
func (c *Cache) Put(at Address, value []byte) {
	if c.unsaved[at.Group] == nil {
		c.unsaved[at.Group] = group{}
	}
	c.unsaved[at.Group][at.Slot] = entry{at.Key, value}
	if time.Since(c.lastSave) > saveEvery {
		c.saveAll()
	}
}

// Save writes the values that are not yet on the disk. It returns the first failure to write since its last call.
func (c *Cache) Save() error {
	c.saveAll()
	err := c.failure
	c.failure = nil
	return err
}

func (c *Cache) saveAll() {
	for name, entries := range c.unsaved {
		c.failure = cmp.Or(c.failure, c.save(name, entries))
	}
	clear(c.unsaved)
	clear(c.loaded)
	c.lastSave = time.Now()
}

// save adds some entries to a file. It reads the file anew, to keep what another job has added meanwhile.
func (c *Cache) save(name Key, entries group) error {
	if err := os.MkdirAll(c.dir, 0o777); err != nil {
		return fmt.Errorf("cannot make its directory: %w", err)
	}
	all := c.load(name)
	maps.Copy(all, entries)
	return atomicfile.WriteBytes(c.pathOf(name), encodeGroup(all))
}

// load returns an empty group for a file that is absent, or cannot be used for any reason.
func (c *Cache) load(name Key) group {
	content, _ := os.ReadFile(c.pathOf(name)) // What was read before any error fails the checksum.
	return decodeGroup(content)
}

func (c *Cache) pathOf(name Key) string {
	return filepath.Join(c.dir, hex.EncodeToString(name[:16])+".totals")
}
