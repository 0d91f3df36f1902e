package sending

import (
	"time"

	"chatgateway/internal/ledger"
	"chatgateway/internal/ledger/stored"
)

// pause is how long the receiver wants to hear nothing at all.
func (r Result) pause() time.Duration {
	switch {
	case r.Sent != nil:
		return r.Sent.Pause
	case r.Failure != nil && r.Failure.WholeChannel:
		return r.Failure.RetryAfter
	}
	return 0
}

// pause holds every send to the target back for d. It is stored, so a restart does not end it.
func pause(tx *ledger.Tx, target string, d time.Duration) error {
	if d <= 0 {
		return nil
	}
	return tx.SQL().Queue(`INSERT INTO pauses (target, resume_at) VALUES ($1, $2)
		ON CONFLICT (target) DO UPDATE SET resume_at = excluded.resume_at WHERE pauses.resume_at < excluded.resume_at`,
		target, tx.Now().Add(d))
}

func pausedFor(tx *ledger.Tx, target string) (time.Duration, error) {
	var resumeAt stored.Time
	err := tx.SQL().QueryRow(`SELECT resume_at FROM pauses WHERE target = $1`, target).Scan(&resumeAt)
	return resumeAt.Sub(tx.Now()), stored.Optional(err)
}
