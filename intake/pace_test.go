package intake

import (
	"slices"
	"testing"
	"time"
)

func TestOneStallIsNoOverloadAndTwoSlowStretchesAre(t *testing.T) {
	stalled := pace{}.after(1, 3*time.Second)
	if wait := stalled.wait(1000); wait != 0 {
		t.Errorf("after a first stall: %v", wait)
	}
	if wait := stalled.after(1000, time.Second).after(1, 3*time.Second).wait(1000); wait != 2*time.Second {
		t.Errorf("after a stall among fast batches: %v", wait)
	}
	if wait := stalled.after(8, time.Second).wait(80); wait != 11*time.Second {
		t.Errorf("at 8 a second: %v", wait)
	}
}

func TestBatchesGrowForADistantServerAndStaySmallForASlowOne(t *testing.T) {
	const ms = time.Millisecond
	for _, c := range []struct {
		base, each time.Duration
		want       []int
	}{
		{3 * ms, 0, []int{8, 32, 128, 128}},
		{500 * ms, ms, []int{8, 32, 128, 128}},
		{1500 * ms, ms, []int{2, 8, 32, 128}},
		{45 * ms, 40 * ms, []int{8, 24, 24, 24}},
		{3000 * ms, 3000 * ms, []int{2, 1, 1, 1}},
	} {
		var s sizing
		var sizes []int
		for events := 1; len(sizes) < len(c.want); sizes = append(sizes, events) {
			s = s.after(events, c.base+time.Duration(events-1)*c.each)
			events = s.size(time.Second)
		}
		if !slices.Equal(sizes, c.want) {
			t.Errorf("at %v and %v more for each event, the batches are %v", c.base, c.each, sizes)
		}
	}
}
