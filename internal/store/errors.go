package store

import (
	"errors"
	"fmt"
)

// ErrCorrupt marks a file that is damaged or cut short.
var ErrCorrupt = errors.New("the file is truncated or corrupt; copy it again, or wait until the model has closed it")

// ErrChanged marks a file that is not the one whose header was read.
var ErrChanged = errors.New("the file changed while it was being read; run again")

// ErrOtherFormat marks a file that only has a format's extension by chance.
var ErrOtherFormat = errors.New("it holds no arrays that hsbdiag can read")

// Corruptf returns an error that says what is wrong with a file, and that wraps [ErrCorrupt].
func Corruptf(format string, args ...any) error {
	return fmt.Errorf("%s: %w", fmt.Sprintf(format, args...), ErrCorrupt)
}

// variableError puts the names of the file and the variable before an error.
func variableError(path, variable string, err error) error {
	return fmt.Errorf("%s: variable %s: %w", path, variable, err)
}
