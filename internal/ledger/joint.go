package ledger

import (
	"context"
	"slices"
	"sync"

	"chatgateway/internal/ledger/stored"
	"chatgateway/sqlstore"
)

// maxJoint bounds the writes that share a transaction.
const maxJoint = 64

// Joint lets writes that come at the same time, each about one turn or one delivery, share a transaction with its
// round trips and its sync. One that meets any trouble there runs again alone, so each must be safe to repeat.
type Joint struct {
	ledger *Ledger
	// table has the rows that the writes are about, read reads them ahead, and owner says whose one is, if it was read.
	table string
	read  func(*Tx, []int64) error
	owner func(*readAhead, int64) stored.ConversationID

	mu      sync.Mutex
	waiting []*share
	running bool
}

type share struct {
	ctx context.Context
	id  int64
	fn  func(*Tx) error
	// stored says whether the joint transaction has done it.
	stored chan bool
}

// JointForTurns returns a [Joint] for writes that begin with [Tx.LockTurn]. Give it those of one channel.
func (l *Ledger) JointForTurns() *Joint {
	return &Joint{ledger: l, table: "turns", read: (*Tx).readTurnsAhead, owner: (*readAhead).turnOwner}
}

// JointForDeliveries returns a [Joint] for writes that begin with [Tx.LockDelivery]. Give it those of one target.
func (l *Ledger) JointForDeliveries() *Joint {
	return &Joint{ledger: l, table: "deliveries", read: (*Tx).readDeliveriesAhead, owner: (*readAhead).deliveryOwner}
}

// Write is [Ledger.Write] for the turn or delivery with this id.
func (j *Joint) Write(ctx context.Context, id int64, fn func(*Tx) error) error {
	s := &share{ctx, id, fn, make(chan bool, 1)}
	j.join(s)
	defer context.AfterFunc(ctx, func() { j.leave(s) })()
	if <-s.stored {
		return nil
	}
	return j.ledger.Write(ctx, fn)
}

func (j *Joint) join(s *share) {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.waiting = append(j.waiting, s)
	if !j.running {
		j.running = true
		go j.drain()
	}
}

func (j *Joint) leave(s *share) {
	j.mu.Lock()
	defer j.mu.Unlock()
	if i := slices.Index(j.waiting, s); i >= 0 {
		j.waiting = slices.Delete(j.waiting, i, i+1)
		s.stored <- false
	}
}

func (j *Joint) drain() {
	for batch := j.next(); len(batch) > 0; batch = j.next() {
		var done []*share
		err := j.ledger.Write(batch[0].ctx, func(tx *Tx) (err error) {
			done, err = j.run(tx, batch)
			return err
		})
		for _, s := range batch {
			s.stored <- err == nil && slices.Contains(done, s)
		}
	}
}

func (j *Joint) next() []*share {
	j.mu.Lock()
	defer j.mu.Unlock()
	batch := slices.Clone(j.waiting[:min(len(j.waiting), maxJoint)])
	j.waiting = slices.Delete(j.waiting, 0, len(batch))
	j.running = len(batch) > 0
	return batch
}

// run does the writes whose conversations nobody else has locked, so that none holds up the rest.
func (j *Joint) run(tx *Tx, batch []*share) (done []*share, err error) {
	ids := make([]int64, len(batch))
	for i, s := range batch {
		ids[i] = s.id
	}
	tx.ExpectRows(len(ids))
	lock := func() error {
		return sqlstore.EachOf(tx.sql, ids, tx.keepLocked, `SELECT `+ConversationColumns+` FROM conversations c
			WHERE c.id = (SELECT conversation_id FROM `+j.table+` WHERE id = $1) FOR UPDATE SKIP LOCKED`)
	}
	if err := tx.sql.Together(lock, func() error { return j.read(tx, ids) }); err != nil {
		return nil, err
	}
	for _, s := range batch {
		owner := j.owner(&tx.ahead, s.id)
		if changed := tx.conversations[owner] != nil; owner == 0 || changed {
			continue
		}
		if err := s.fn(tx); err != nil {
			return nil, err
		}
		done = append(done, s)
	}
	return done, nil
}
