package ledger

import (
	"time"

	"chatgateway/internal/ledger/stored"
	"chatgateway/internal/lib/payload"
	"chatgateway/sqlstore"
)

const (
	// downAfter is how many pieces of work must fail in a row before the target is blamed, and not the work.
	downAfter = 3
	// A target is probed after a tenth of the time that it has been failing, within these bounds.
	minProbeWait = time.Second
	maxProbeWait = 30 * time.Second
)

// AgentTarget names an agent as something that can have an [Outage].
func AgentTarget(id string) string { return "agent:" + id }

// TopicOutage is woken when a target's [Outage] changes or ends.
func TopicOutage(target string) string { return "outage/" + target }

// Outage is the failures of an agent, a platform or a receiver since its last success.
// It is stored, so that all gateways share one probe and show one health. The zero value is none.
type Outage struct {
	Since, FailedAt stored.Time
	Failures        int
	// FirstFailures counts the turns or deliveries that it has failed at their first attempt.
	FirstFailures int
	Reason        string
	// ProbeAt is when one call may next find out whether it is back. It is 0 if none should.
	ProbeAt stored.Time
}

// Blame says what a failed call shows of its target.
type Blame int

// The blames, from least to most.
const (
	Refused Blame = iota // it is there, and will not take this
	Broken               // it failed or hung, perhaps over this one piece of work
	Away                 // it could not be reached
)

// FailedCall is one failure, as an [Outage] counts it.
type FailedCall struct {
	Reason string
	Blame  Blame
	// First says that this piece of work had not failed before.
	First      bool
	RetryAfter time.Duration
}

// Down reports whether only probes may call the target.
func (o Outage) Down() bool { return o.FirstFailures >= downAfter }

// Lasting reports whether there are more failures than a healthy target has now and then.
func (o Outage) Lasting() bool { return o.Failures >= downAfter }

// ProbeDue reports whether it is time to find out whether the target is back.
func (o Outage) ProbeDue(now stored.Time) bool { return o.ProbeAt != 0 && o.ProbeAt <= now }

func (o Outage) after(call FailedCall, now stored.Time) Outage {
	o.Since, o.FailedAt = stored.Earliest(o.Since, now), now
	o.Failures++
	o.Reason = payload.Clip(call.Reason, maxReason)
	if call.First && call.Blame != Refused {
		o.FirstFailures++
	}
	if o.ProbeAt != 0 || o.Down() || call.Blame == Away {
		wait := min(max(now.Sub(o.Since)/10, minProbeWait), maxProbeWait)
		o.ProbeAt = now.Add(max(wait, min(call.RetryAfter, maxProbeWait)))
	}
	return o
}

const outageColumns = `since, failed_at, failures, witnesses, reason, probe_at`

func scanOutage(row sqlstore.Row) (o Outage, err error) {
	err = row.Scan(&o.Since, &o.FailedAt, &o.Failures, &o.FirstFailures, &o.Reason, &o.ProbeAt)
	return o, stored.Optional(err)
}

// OutageOf returns a target's outage, if it has one.
func OutageOf(tx *sqlstore.Tx, target string) (Outage, error) {
	return scanOutage(tx.QueryRow(`SELECT `+outageColumns+` FROM outages WHERE target = $1`, target))
}

// LockOutage is [OutageOf] for a claim, which must be the only one to take a probe.
func (tx *Tx) LockOutage(target string) (Outage, error) {
	return scanOutage(tx.sql.QueryRow(`SELECT `+outageColumns+` FROM outages WHERE target = $1 FOR UPDATE`, target))
}

// AddToOutage adds a failed call to its target's outage, and returns that before and after.
func (tx *Tx) AddToOutage(target string, call FailedCall) (before, after Outage, err error) {
	before, err = scanOutage(tx.sql.QueryRow(`INSERT INTO outages (target) VALUES ($1)
		ON CONFLICT (target) DO UPDATE SET failures = outages.failures RETURNING `+outageColumns, target))
	if err != nil {
		return before, after, err
	}
	after = before.after(call, tx.Now())
	tx.sql.Wake(TopicOutage(target))
	err = tx.sql.Queue(`UPDATE outages
		SET since = $2, failed_at = $3, failures = $4, witnesses = $5, reason = $6, probe_at = $7 WHERE target = $1`,
		target, after.Since, after.FailedAt, after.Failures, after.FirstFailures, after.Reason, after.ProbeAt)
	return before, after, err
}

// TakeProbe puts the next probe off while one is under way.
func (tx *Tx) TakeProbe(target string) error {
	return tx.sql.Queue(`UPDATE outages SET probe_at = $2 WHERE target = $1 AND probe_at > 0`,
		target, tx.Now().Add(maxProbeWait))
}

// probeSoon brings a target's next probe forward, if it is being probed.
// It leaves the shortest wait, so that a retry of everything makes one call and not one for each.
func (tx *Tx) probeSoon(target string) error {
	tx.sql.Wake(TopicOutage(target))
	return tx.sql.Queue(`UPDATE outages SET probe_at = $2 WHERE target = $1 AND probe_at > $2`,
		target, tx.Now().Add(minProbeWait))
}

// EndOutage follows a call that worked, and returns the outage that this ends.
func (tx *Tx) EndOutage(target string) (Outage, error) {
	tx.sql.Wake(TopicOutage(target))
	ended, err := scanOutage(tx.sql.QueryRow(`DELETE FROM outages WHERE target = $1 RETURNING `+outageColumns, target))
	if ended.Down() {
		tx.sql.Wake(TopicMended)
	}
	return ended, err
}

// ProbesNewest says to probe with the newest work for once, since the oldest may itself be what the target fails on.
func (o Outage) ProbesNewest(now stored.Time, after time.Duration) bool {
	return now.Sub(o.Since) >= after && o.Failures%2 == 0
}
