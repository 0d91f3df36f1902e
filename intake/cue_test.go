package intake

import (
	"testing"
	"time"
)

func TestOnlyADistantDatabaseGetsTheNextBatchEarly(t *testing.T) {
	const ms = time.Millisecond
	for name, c := range map[string]struct {
		distance, sync time.Duration
		early          bool
	}{
		"near":                  {ms / 4, ms / 2, false},
		"far":                   {2 * ms, ms / 2, true},
		"far, with a slow disk": {2 * ms, 20 * ms, false},
	} {
		alone := timing{opening: c.distance, commit: c.distance + c.sync}
		full := timing{opening: alone.opening + 2*ms, commit: alone.commit + 3*ms}
		if next := (cue{}).after(alone).after(full); next.early != c.early || next.pause != 0 {
			t.Errorf("%s: %+v", name, next)
		}
	}
}

func TestALanePausesForOtherNodesAndNotForItself(t *testing.T) {
	far := timing{opening: 2 * time.Millisecond, commit: 4 * time.Millisecond}
	next := cue{}.after(far)
	far.waited = 2 * time.Millisecond
	if next = next.after(far); !next.early {
		t.Fatalf("after a wait for its own commit: %+v", next)
	}

	// Others keep the lock for this long after each of the lane's batches.
	const away = 12 * time.Millisecond
	for range 5 {
		far.waited = away - next.pause
		next = next.after(far)
	}
	if next.early || next.pause != 8*time.Millisecond {
		t.Fatalf("among other nodes: %+v", next)
	}

	far.waited = 0
	for range 6 {
		next = next.after(far)
	}
	if !next.early || next.pause != 0 {
		t.Errorf("once the others have left: %+v", next)
	}
}

func TestALaneLearnsThatItsDatabaseHasMovedAway(t *testing.T) {
	far := timing{events: 1, opening: 50 * time.Millisecond, commit: 51 * time.Millisecond}
	next := cue{}.after(timing{events: 1, opening: time.Millisecond / 4, commit: time.Millisecond}).after(far)
	if next.early {
		t.Errorf("after one slow opening: %+v", next)
	}
	for range 20 {
		next = next.after(far)
	}
	if !next.early {
		t.Errorf("after twenty more: %+v", next)
	}
}
