package intake

import (
	"cmp"
	"time"
)

// A pause between batches is within these, or there is none.
const (
	leastPause = time.Millisecond
	mostPause  = 20 * time.Millisecond
)

// timing is where a batch's time went.
type timing struct {
	events int
	// waited is for the channel's lock. opening is the rest of the first round trip.
	waited, opening time.Duration
	// commit is all that came after the rules.
	commit time.Duration
}

// cue says when a lane's next batch begins. The zero value is as soon as the last has ended.
type cue struct {
	// pause comes after a batch while other nodes want the lock. The next would only wait
	// for them, and if it waits here, those who come meanwhile can join it.
	pause time.Duration
	// early is while the last batch commits, so that a distant database sees no gap between the two.
	early bool
	// distance is the quickest opening of late, which is little more than the way to the database and back.
	distance time.Duration
}

func (c cue) after(t timing) cue {
	distance := cmp.Or(c.distance, t.opening)
	if t.events == 1 {
		distance += distance / 4 // the database may have moved, and only an opening with little to read can tell
	}
	distance = min(distance, t.opening)
	forOthers := t.waited
	if c.early {
		forOthers = max(0, t.waited-t.commit) // some of it was for the lane's own batch
	}
	// Less than the whole time without the lock, so that the lock never stands idle, and a needless pause fades.
	pause := min((c.pause+forOthers)*2/3, mostPause)
	if pause >= leastPause {
		return cue{pause: pause, distance: distance}
	}
	// Starting early saves the distance, and costs whoever just misses the batch another commit.
	return cue{early: distance > t.commit/4, distance: distance}
}
