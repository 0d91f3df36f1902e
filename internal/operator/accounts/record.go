package accounts

import (
	"context"
	"math"
	"strconv"
	"time"

	"chatgateway/internal/auth"
	"chatgateway/internal/ledger"
	"chatgateway/internal/ledger/stored"
	"chatgateway/internal/operator/desk"
	"chatgateway/internal/record/views"
	"chatgateway/sqlstore"
)

const (
	actionInvited         = "invited"
	actionReinvited       = "reinvited"
	actionChanged         = "changed"
	actionRemoved         = "removed"
	actionPasswordSet     = "password_set"
	actionPasswordChanged = "password_changed"
	actionIdentityLinked  = "identity_linked"
	actionTokenMade       = "token_made"
	actionTokenRevoked    = "token_revoked"
	actionAway            = "away"
	actionBack            = "back"

	cursorPurpose = "cursor/account-changes"
)

// changeLife is how long the record keeps a line.
const changeLife = 731 * 24 * time.Hour

// Change is one line of the record.
type Change struct {
	ID       string    `json:"id"`
	At       time.Time `json:"at"`
	By       string    `json:"by"`
	Operator string    `json:"operator"`
	Action   string    `json:"action"`
	Detail   string    `json:"detail"`
}

// record notes a change, and tells every node of it. Each new line takes expired ones out.
func record(tx *ledger.Tx, by, operator, action, detail string) error {
	tx.SQL().Wake(ledger.TopicOperators)
	if err := tx.SQL().Queue(`DELETE FROM account_changes WHERE at < $1`, tx.Now().Add(-changeLife)); err != nil {
		return err
	}
	return tx.SQL().Queue(`INSERT INTO account_changes (at, actor, operator, action, detail)
		VALUES ($1, $2, $3, $4, $5)`, tx.Now(), by, operator, action, detail)
}

// Changes returns a page of the record, newest first, to an owner.
func (s *Service) Changes(ctx context.Context, by Caller, page views.Page) (list views.List[Change], err error) {
	if !isOwner(by.Profile) {
		return list, desk.ErrOwnerOnly
	}
	signer, before := auth.NewSigner(s.ledger.DB.Secret()), int64(math.MaxInt64)
	if page.Cursor != "" {
		claim, _ := signer.Open(cursorPurpose, page.Cursor)
		if before, err = strconv.ParseInt(claim, 10, 64); err != nil {
			return list, malformed("cursor must be a next_cursor of this same list; leave it out to start again")
		}
	}
	err = s.ledger.DB.Read(ctx, func(tx *sqlstore.Tx) error {
		found, err := sqlstore.Query(tx, scanChange, `SELECT id, at, actor, operator, action, detail
			FROM account_changes WHERE id < $1 ORDER BY id DESC LIMIT $2`, before, page.Limit+1)
		list.Items = append([]Change{}, found...)
		return err
	})
	if len(list.Items) > page.Limit {
		list.Items = list.Items[:page.Limit]
		list.NextCursor = new(signer.Seal(cursorPurpose, list.Items[page.Limit-1].ID))
	}
	return list, err
}

func scanChange(row sqlstore.Row) (c Change, err error) {
	var id int64
	var at stored.Time
	err = row.Scan(&id, &at, &c.By, &c.Operator, &c.Action, &c.Detail)
	c.ID, c.At = strconv.FormatInt(id, 10), at.Std()
	return c, err
}
