package ledger

import (
	"cmp"
	"crypto/subtle"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"chatgateway/channels"
	"chatgateway/internal/ledger/stored"
	"chatgateway/internal/lib/payload"
)

// invitationPart stands in a tag for the index of a part.
const invitationPart = -1

// Tag names the attempt that has just begun, to the reports that may follow.
func (d *Delivery) Tag() string {
	part := d.PartsSent
	if d.AwaitsParty {
		part = invitationPart
	}
	return fmt.Sprintf("%s.%s.%d.%d", d.ID, d.Key, part, d.Epoch)
}

// reported is one attempt at a part, of a locked delivery.
type reported struct {
	*Delivery
	part  int
	epoch int64
}

// TakeReport applies a platform's word on a part that went out on a channel, and returns
// its conversation, or nil if it is about none of the gateway's. A repeat changes nothing.
func (tx *Tx) TakeReport(channel string, r channels.Report) (*Conversation, error) {
	find := tx.tagged
	if r.Tag == "" {
		find = tx.sentAs
	}
	about, err := find(channel, r)
	if errors.Is(err, stored.ErrNotFound) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	switch {
	case about.wasSentAgain():
	case about.part == invitationPart:
		err = about.invitationReported(r)
	default:
		err = about.take(r)
	}
	return about.Conversation, err
}

// wasSentAgain reports an attempt that an operator's retry has replaced. The parts before the retry's first stand.
func (d reported) wasSentAgain() bool {
	part := d.part
	if part == invitationPart { // every retry replaces it, as it does the last part
		part = len(d.RetriedEpochs) - 1
	}
	return part >= 0 && part < len(d.RetriedEpochs) && d.epoch <= d.RetriedEpochs[part]
}

func (tx *Tx) tagged(channel string, r channels.Report) (about reported, err error) {
	fields := strings.Split(r.Tag, ".")
	if len(fields) != 4 {
		return about, stored.ErrNotFound
	}
	about.Delivery, err = tx.LockDelivery(stored.ParseID[stored.DeliveryID](fields[0]))
	if err != nil {
		return about, err
	}
	about.part, _ = strconv.Atoi(fields[2])
	about.epoch, _ = strconv.ParseInt(fields[3], 10, 64)
	hasKey := subtle.ConstantTimeCompare([]byte(fields[1]), []byte(about.Key)) == 1
	isOurs := hasKey && about.Target == ChannelTarget(channel)
	if !isOurs || about.part < invitationPart || about.part >= max(about.Parts, 1) {
		return about, stored.ErrNotFound
	}
	return about, nil
}

func (tx *Tx) sentAs(channel string, r channels.Report) (about reported, err error) {
	entry, err := tx.EntryOf(channel, r.MessageID)
	if err != nil {
		return about, err
	}
	c, err := tx.Lock(entry.Conversation)
	if err != nil {
		return about, err
	}
	sent, err := c.deliveries(`d.seq = $2 AND d.target = $3`, entry.Seq, ChannelTarget(channel))
	for _, d := range sent {
		if part := slices.Index(d.PlatformIDs, r.MessageID); part >= 0 {
			return reported{d, part, d.Epoch}, nil
		}
	}
	return about, cmp.Or(err, stored.ErrNotFound)
}

func failureOf(r channels.Report) *channels.SendError {
	return cmp.Or(r.Failure, channels.Fail(channels.Permanent, "the platform could not deliver it"))
}

func (d reported) invitationReported(r channels.Report) error {
	if r.Progress != channels.Undelivered || !d.AwaitsParty || (d.State != Pending && d.State != Sending) {
		return nil
	}
	d.NotInvited()
	return d.fail("the invitation to write again failed: "+failureOf(r).Reason, r)
}

// fail learns first, so that nobody is asked to come for a party who has opted out.
func (d reported) fail(reason string, r channels.Report) error {
	reach := d.Conversation.Reach()
	refusedAt := reach.writtenAt(r.At)
	if d.State == Sent { // not every platform dates its reports
		refusedAt = min(refusedAt, d.EndedAt)
	}
	return firstError(reach.learn(failureOf(r), refusedAt), func() error { return d.Abandon(Failed, reason) })
}

func (d reported) take(r channels.Report) error {
	d.Fates = d.Fates.With(max(d.PartsSent, d.part+1))
	before := d.Fates[d.part]
	after := before.After(r.Progress, d.Conversation.Reach().writtenAt(r.At))
	d.Fates[d.part] = after
	underWay := d.State == Pending || d.State == Sending
	switch isNext := d.part == d.PartsSent; {
	case after.Lost() && !before.Lost():
		return d.lose(r)
	case after.Lost():
		return nil
	case isNext && underWay:
		return d.Arrived(channels.Sent{ID: r.MessageID, MessageID: r.MessageID}, d.part == d.Parts-1)
	case isNext && (d.State == Uncertain || (d.State == Failed && before.Lost())):
		return d.arrivedAfterAll(r.MessageID)
	}
	if err := d.save(); err != nil {
		return err
	}
	return d.Conversation.hurryHead(func(next *Delivery) bool { return next.Failures == 0 && !next.AwaitsParty })
}

// lose follows the failure of a part. What was withdrawn stays so, and what has failed already is not told twice.
func (d reported) lose(r channels.Report) error {
	if d.State == Withdrawn {
		return d.save()
	}
	d.PartsSent, d.InDoubt = min(d.PartsSent, d.part), false
	if d.State == Failed {
		return d.save()
	}
	return d.fail(failureOf(r).Reason, r)
}

// arrivedAfterAll takes back a failure or a doubt, and sends what was left of the delivery.
func (d reported) arrivedAfterAll(messageID string) error {
	c := d.Conversation
	if !slices.Contains(d.PlatformIDs, messageID) {
		d.PlatformIDs = append(d.PlatformIDs, payload.Clean(messageID))
	}
	d.PartsSent, d.InDoubt = d.Fates.Intact(), false
	if d.PartsSent < len(d.Fates) { // a later part is lost too
		return d.save()
	}
	c.tx.sql.Wake(TopicMended)
	d.Reason, d.Failures, d.FailingSince = "", 0, 0
	err := firstError(d.answerAgain(),
		func() error { return c.tx.NoteMessageID(c.Channel, messageID, EntryID{c.ID, d.Seq}) })
	if d.PartsSent < d.Parts {
		return firstError(err, d.joinLine, d.save)
	}
	return firstError(err,
		func() error { return d.end(Sent, "") },
		func() error { return c.recovery().arrived(d.Delivery) })
}

// forgetReports lets a delivery that is sent again have reports of its own.
func (d *Delivery) forgetReports() {
	if d.Parts > 0 {
		epochs := slices.Repeat([]int64{d.Epoch}, d.Parts)
		standing := epochs[:min(d.PartsSent, d.Parts)]
		clear(standing)
		copy(standing, d.RetriedEpochs)
		d.RetriedEpochs = epochs
		d.Fates = d.Fates[:min(len(d.Fates), d.PartsSent)]
		d.PlatformIDs = d.PlatformIDs[:min(len(d.PlatformIDs), d.PartsSent)]
	}
}
