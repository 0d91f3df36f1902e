package work

import (
	"slices"

	"chatgateway/channels"
	"chatgateway/internal/ledger/stored"
)

// Fates are what a platform has reported of each part of a delivery.
type Fates []Fate

// Fate only ever grows, so reports may come in any order.
type Fate struct {
	Delivered stored.Time `json:"delivered,omitempty"`
	Read      stored.Time `json:"read,omitempty"`
	Refused   bool        `json:"refused,omitempty"`
}

// Lost reports a part that has failed, and has not reached the party all the same.
func (f Fate) Lost() bool { return f.Refused && f.Delivered == 0 }

// With returns the fates of at least n parts.
func (f Fates) With(n int) Fates { return append(f, make(Fates, max(0, n-len(f)))...) }

// After returns the fate with one more report. What is read has been delivered.
func (f Fate) After(p channels.Progress, at stored.Time) Fate {
	switch p {
	case channels.Read:
		f.Delivered, f.Read = stored.Earliest(f.Delivered, at), stored.Earliest(f.Read, at)
	case channels.Delivered:
		f.Delivered = stored.Earliest(f.Delivered, at)
	case channels.Undelivered:
		f.Refused = true
	}
	return f
}

// Intact returns how many parts come before the first that is lost.
func (f Fates) Intact() int {
	if i := slices.IndexFunc(f, Fate.Lost); i >= 0 {
		return i
	}
	return len(f)
}

// Whole returns when the last of so many parts was delivered, and read. Each is 0 until all are.
func (f Fates) Whole(parts int) (delivered, read stored.Time) {
	if len(f) < parts || slices.ContainsFunc(f, func(part Fate) bool { return part.Delivered == 0 }) {
		return 0, 0
	}
	for _, part := range f {
		delivered = max(delivered, part.Delivered)
	}
	// Whoever has read the last part has had the others before them, and a platform may report only that one.
	if len(f) > 0 {
		read = f[len(f)-1].Read
	}
	return delivered, read
}
