package app

import "testing"

func TestGarbageIsAShareOfALargeHeapAndAFixedAmountOfASmallOne(t *testing.T) {
	for live, want := range map[uint64]int{0: 600, 4 << 20: 600, 12 << 20: 200, 60 << 20: 40, 1 << 30: 40} {
		if got := gcPercent(live); got != want {
			t.Errorf("with %d bytes live the collector waits for %d%% more, want %d%%", live, got, want)
		}
	}
}
