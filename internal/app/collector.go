package app

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// The garbage that may gather between two collections is this share of what is live, but at least minGarbage.
const (
	garbagePercent = 40
	minGarbage     = 24 << 20
)

// PaceCollector sets the whole process's garbage collector, unless GOGC does. No fixed GOGC suits:
// intake keeps a few megabytes alive and would be collected many times a second, while
// thousands of streams keep hundreds, which must not double.
func PaceCollector() {
	if os.Getenv("GOGC") != "" {
		return
	}
	read := []metrics.Sample{{Name: "/gc/heap/live:bytes"}, {Name: "/gc/scan/stack:bytes"}}
	metrics.Read(read)
	debug.SetGCPercent(gcPercent(read[0].Value.Uint64() + read[1].Value.Uint64()))
	// The next collection frees this, and so calls again.
	runtime.AddCleanup(new([32]byte), func(struct{}) { PaceCollector() }, struct{}{})
}

func gcPercent(live uint64) int {
	const smallestHeap = 4 << 20 // the runtime counts on no less
	return max(garbagePercent, int(100*minGarbage/max(live, smallestHeap)))
}
