package previews

import (
	"context"
	"strings"
	"sync"
	"time"

	"chatgateway/internal/ledger/stored"
)

const (
	// An answer is posted every leastGap, or less often so that all together are posted every sharedGap.
	leastGap  = 50 * time.Millisecond
	sharedGap = 5 * time.Millisecond
	// Texts that are slow to judge are posted less often still, so that all together take a tenth of a core.
	restPerWork = 10
	longestGap  = 5 * time.Second
	// firstWords is how much sooner an answer is looked at again while it has shown nothing.
	firstWords = 4
	postTime   = 2 * time.Second
)

// pacer spaces the posts of the answers that are being written.
type pacer struct {
	mu      sync.Mutex
	writers map[attempt]*writer
}

type attempt struct {
	turn  stored.TurnID
	epoch int64
}

// writer is one attempt that has offered words. Its goroutine ends with it, or after a preview's life.
type writer struct {
	offered chan struct{}
	// showable is the first offer's.
	showable func(string) string
	// These are guarded by the pacer's lock.
	stamp Stamp
	text  string
	ended bool
}

// Offer has an answer shown: at once, and from then on at a pace. It never waits.
// The attempt's first showable judges its texts, only when a post is due, and on another goroutine.
func (b *Board) Offer(stamp Stamp, text string, showable func(string) string) {
	p, key := &b.pacer, attempt{stamp.Turn, stamp.Epoch}
	p.mu.Lock()
	defer p.mu.Unlock()
	w := p.writers[key]
	if w == nil && len(p.writers) < maxKept {
		w = &writer{offered: make(chan struct{}, 1), showable: showable}
		if p.writers == nil {
			p.writers = map[attempt]*writer{}
		}
		p.writers[key] = w
		go b.follow(key, w)
	}
	if w != nil {
		w.stamp, w.text = stamp, text
		w.signal()
	}
}

// End lets go of an attempt's preview. Readers stop showing it without this.
func (b *Board) End(turn stored.TurnID, epoch int64) {
	p, key := &b.pacer, attempt{turn, epoch}
	p.mu.Lock()
	defer p.mu.Unlock()
	if w := p.writers[key]; w != nil {
		delete(p.writers, key)
		w.ended = true
		w.signal()
	}
}

func (w *writer) signal() {
	select {
	case w.offered <- struct{}{}:
	default:
	}
}

func (b *Board) follow(key attempt, w *writer) {
	var shown preview
	for {
		select {
		case <-w.offered:
		case <-time.After(life):
			b.End(key.turn, key.epoch)
		}
		b.pacer.mu.Lock()
		next, text, ended, writers := preview{Stamp: w.stamp}, w.text, w.ended, len(b.pacer.writers)
		b.pacer.mu.Unlock()
		began := time.Now()
		if !ended {
			next.text = bounded(w.showable(text))
		}
		judged := time.Since(began)
		if next != shown && next.text+shown.text != "" && b.postInTime(next) {
			shown = next
		}
		if ended {
			return
		}
		time.Sleep(gap(writers, judged, shown.text != ""))
	}
}

// postInTime reports whether it could. A preview that is lost is followed by the next, or by the reply.
func (b *Board) postInTime(p preview) bool {
	ctx, cancel := context.WithTimeout(context.Background(), postTime)
	defer cancel()
	return b.post(ctx, p) == nil
}

func gap(writers int, judged time.Duration, showing bool) time.Duration {
	gap := max(leastGap, time.Duration(writers)*sharedGap)
	if !showing {
		gap /= firstWords
	}
	return max(gap, min(time.Duration(writers)*judged*restPerWork, longestGap))
}

func bounded(text string) string {
	if len(text) <= maxBytes {
		return text
	}
	return strings.ToValidUTF8(text[:maxBytes], "")
}
