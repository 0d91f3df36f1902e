package intake

import "time"

const (
	// maxBatch bounds the events of one transaction, and maxBatchTime how long it is meant to hold the channel.
	maxBatch     = 128
	maxBatchTime = time.Second
	// firstBatch is the size of a batch while nothing is known.
	firstBatch = 8
	// minStretch is the least work from which a pace is taken.
	minStretch = 300 * time.Millisecond
)

// batchTime returns how long a batch may take that has a caller of this patience in it.
func batchTime(patience time.Duration) time.Duration { return min(maxBatchTime, patience/5) }

// sizing is what a lane knows of a batch's time. The zero value knows nothing.
type sizing struct {
	// base is that of one event alone, which is mostly round trips and a sync. each is what a further event adds.
	base, each time.Duration
	// tried is the largest batch that these come from.
	tried int
}

func (s sizing) after(events int, took time.Duration) sizing {
	switch {
	case s.base == 0, events == 1 && took > 2*s.base:
		return sizing{base: took} // what was known holds no longer
	case events == 1:
		return sizing{min(s.base, took), s.each, s.tried}
	}
	base := min(s.base, took)
	return sizing{base, (took - base) / time.Duration(events-1), max(s.tried, events)}
}

// size returns how many events fit in the time allowed. It trusts a measure for batches of up to four times the size.
func (s sizing) size(allowed time.Duration) int {
	trusted := min(max(firstBatch, 4*s.tried), maxBatch)
	switch {
	case s.tried == 0 && s.base > allowed:
		return 2 // enough to tell a slow server from a distant one
	case s.each == 0:
		return trusted
	}
	room := max(allowed-s.base, allowed/4) // a smaller batch would be no quicker
	return min(1+int(room/s.each), trusted)
}

// stretch is some batches in a row, with their waits for the lock and for the disk.
type stretch struct {
	took            time.Duration
	events, batches int
}

// pace is how fast a lane has been since it was last idle. The zero value knows of no slowness.
type pace struct {
	open, last, before stretch
}

func (p pace) after(events int, took time.Duration) pace {
	p.open = stretch{p.open.took + took, p.open.events + events, p.open.batches + 1}
	if p.open.took < minStretch {
		return p
	}
	return pace{last: p.open, before: p.last}
}

// wait returns when the event at this place in line, counted from 1, can expect its answer.
// It goes by the better of two stretches, since one stall is no overload.
func (p pace) wait(place int) time.Duration { return min(p.last.wait(place), p.before.wait(place)) }

// wait allows for the rest of the event's own batch.
func (s stretch) wait(place int) time.Duration {
	if s.events == 0 {
		return 0
	}
	return s.took*time.Duration(place)/time.Duration(s.events) + s.took/time.Duration(s.batches)
}
