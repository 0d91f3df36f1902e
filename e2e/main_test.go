// Package e2e drives the real server over HTTP, with stand-ins for the platforms.
package e2e

import (
	"testing"

	"chatgateway/internal/dbtest"
)

func TestMain(m *testing.M) { dbtest.Main(m) }
