// Package need is what a test does when it lacks something. It imports none of the product, so that
// the results of the kits' own tests stay cached when that changes.
package need

import (
	"os"
	"testing"
)

// Exhaustive reports whether GATEWAY_TEST_ALL=1 asks that no test be skipped.
func Exhaustive() bool { return os.Getenv("GATEWAY_TEST_ALL") == "1" }

// Missing skips a test for want of something, or fails it under GATEWAY_TEST_ALL=1.
func Missing(t testing.TB, why string) {
	t.Helper()
	if Exhaustive() {
		t.Fatal(why)
	}
	t.Skip(why)
}

// NoError ends the test on an error.
func NoError(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Value returns the result of a call that the test's own data cannot make fail.
func Value[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// FullRun skips a test under -short, which the race detector's run is: for a long test with nothing side by side.
func FullRun(t testing.TB) {
	t.Helper()
	if testing.Short() {
		t.Skip("it runs without -short")
	}
}

// AllChecks skips a long test unless GATEWAY_TEST_ALL=1.
func AllChecks(t testing.TB) {
	t.Helper()
	if !Exhaustive() {
		t.Skip("it is long; set GATEWAY_TEST_ALL=1")
	}
}
