// Package panics turns a recovered panic into an error that callers can tell from any other.
package panics

import (
	"errors"
	"fmt"
	"runtime/debug"
)

// ErrPanic is in every error that [Error] makes.
var ErrPanic = errors.New("panic")

// Error describes what recover returned. It includes the stack, so call it in the deferred function, and only log it.
func Error(where string, recovered any) error {
	return fmt.Errorf("%w in %s: %v\n%s", ErrPanic, where, recovered, debug.Stack())
}

// Brief is [Error] without the stack, for a failure that operators are shown.
func Brief(who string, recovered any) error { return fmt.Errorf("%s panicked: %v", who, recovered) }
