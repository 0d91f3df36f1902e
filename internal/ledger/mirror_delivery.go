package ledger

import "chatgateway/internal/ledger/work"

// mirror returns the thread that a delivery is for, unless the configuration has parted them.
func (d *Delivery) mirror() (m Mirror, linked bool) {
	c := d.Conversation
	for _, link := range c.tx.ledger.Links(c.Channel) {
		if link.bridge != nil && link.Target == d.Target {
			m = Mirror{c, link.bridge}
			return m, m.thread() != nil && (d.Batch == nil || d.Batch.Room == m.room())
		}
	}
	return m, false
}

// Expires reports whether the delivery is given up in the end. A thread catches up, however long that takes.
func (d *Delivery) Expires() bool { return d.Kind != KindMirror }

// Remake has a delivery that found its thread deleted make a new one, which then gets what it carried.
func (d *Delivery) Remake() error {
	m, linked := d.mirror()
	if !linked || d.Batch == nil {
		return d.Continue(0)
	}
	wait := m.thread().Vanish(d.Batch.Remarks)
	d.DeliveryProgress = DeliveryProgress{Key: newDeliveryKey(), Epoch: d.Epoch}
	return d.Continue(wait)
}

// passOver stands for giving a mirror up. It leaves the part in doubt, says so, and goes on.
func (d *Delivery) passOver() error {
	m, linked := d.mirror()
	if !linked {
		return d.end(Withdrawn, "its bridge no longer has this conversation")
	}
	if d.Batch != nil && !d.Batch.Opens {
		d.PartsSent++
		m.thread().Add(work.Remark{Doubt: true, After: d.Batch.Through})
	}
	d.Failures, d.FailingSince, d.InDoubt = 0, 0, false
	return d.Continue(0)
}

// EndWithoutPart ends a delivery that has no next part, although its last has not arrived.
func (d *Delivery) EndWithoutPart() error {
	if d.Kind == KindMirror {
		return d.end(Sent, "")
	}
	return d.Abandon(Uncertain, "the channel's size of a part changed while it was being sent")
}
