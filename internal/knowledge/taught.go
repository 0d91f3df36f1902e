package knowledge

import (
	"cmp"
	"context"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"chatgateway/channels"
	"chatgateway/internal/knowledge/document"
	"chatgateway/internal/knowledge/rank"
	"chatgateway/internal/ledger/stored"
	"chatgateway/internal/lib/payload"
	"chatgateway/sqlstore"
)

const (
	maxAnswers        = 5000
	maxTaughtQuestion = 500
	maxTaughtAnswer   = 10_000
)

// AnswerID identifies a taught answer.
type AnswerID int64

func (id AnswerID) String() string { return "answer_" + strconv.FormatInt(int64(id), 10) }

// MarshalText writes the id as the API has it.
func (id AnswerID) MarshalText() ([]byte, error) { return []byte(id.String()), nil }

// Lesson is what an operator teaches. In a change, an empty field stays as it was.
type Lesson struct {
	Question string `json:"question"`
	Answer   string `json:"answer"`
}

// Answer is a taught answer. Author is who changed it last.
type Answer struct {
	ID AnswerID `json:"id"`
	Lesson
	Author    string    `json:"author"`
	UpdatedAt time.Time `json:"updated_at"`
}

func (l Lesson) checked() (Lesson, error) {
	l.Question = payload.OneLine(payload.Clean(l.Question))
	l.Answer = strings.TrimSpace(payload.Clean(l.Answer))
	switch {
	case l.Question == "" || utf8.RuneCountInString(l.Question) > maxTaughtQuestion:
		return l, channels.Refuse(channels.Malformed, "question must have 1 to %d characters", maxTaughtQuestion)
	case l.Answer == "" || utf8.RuneCountInString(l.Answer) > maxTaughtAnswer:
		return l, channels.Refuse(channels.Malformed, "answer must have 1 to %d characters", maxTaughtAnswer)
	}
	return l, nil
}

const selectAnswers = `SELECT id, question, answer, author, updated_at FROM taught_answers WHERE base = $1`

func scanAnswer(row sqlstore.Row) (a Answer, err error) {
	var at stored.Time
	err = row.Scan((*int64)(&a.ID), &a.Question, &a.Answer, &a.Author, &at)
	a.UpdatedAt = at.Std()
	return a, err
}

// Answers returns up to limit taught answers before an id, newest first.
func (b *Base) Answers(ctx context.Context, before AnswerID, limit int) (found []Answer, err error) {
	err = b.env.read(ctx, func(tx *sqlstore.Tx) (err error) {
		found, err = sqlstore.Query(tx, scanAnswer, selectAnswers+` AND id < $2 ORDER BY id DESC LIMIT $3`,
			b.id, int64(before), limit)
		return err
	})
	return found, err
}

// Teach adds an answer. One to the very same question is replaced, so that a repeated request counts once.
func (b *Base) Teach(ctx context.Context, author string, lesson Lesson) (a Answer, err error) {
	if lesson, err = lesson.checked(); err != nil {
		return a, err
	}
	err = b.changeAnswers(ctx, func(tx *sqlstore.Tx) error {
		var count, same int64
		err := tx.QueryRow(`SELECT COUNT(*), COALESCE(MAX(CASE WHEN question = $2 THEN id END), 0)
			FROM taught_answers WHERE base = $1`, b.id, lesson.Question).Scan(&count, &same)
		if err == nil && same == 0 {
			if count >= maxAnswers {
				return channels.Refuse(channels.Malformed, "a base may have %d taught answers; delete some", maxAnswers)
			}
			same, err = tx.Insert(`INSERT INTO taught_answers (base) VALUES ($1) RETURNING id`, b.id)
		}
		if err != nil {
			return err
		}
		a = Answer{AnswerID(same), lesson, author, stored.TimeOf(tx.Now()).Std()}
		return saveAnswer(tx, a)
	})
	return a, err
}

// Reword changes an answer.
func (b *Base) Reword(ctx context.Context, author string, id AnswerID, change Lesson) (a Answer, err error) {
	err = b.changeAnswers(ctx, func(tx *sqlstore.Tx) error {
		before, err := scanAnswer(tx.QueryRow(selectAnswers+` AND id = $2`, b.id, int64(id)))
		if err != nil {
			return stored.Found(err)
		}
		lesson, err := Lesson{cmp.Or(change.Question, before.Question), cmp.Or(change.Answer, before.Answer)}.checked()
		if err != nil {
			return err
		}
		a = Answer{id, lesson, author, stored.TimeOf(tx.Now()).Std()}
		return saveAnswer(tx, a)
	})
	return a, err
}

// Unteach deletes an answer.
func (b *Base) Unteach(ctx context.Context, id AnswerID) error {
	return b.changeAnswers(ctx, func(tx *sqlstore.Tx) error {
		deleted, err := tx.Exec(`DELETE FROM taught_answers WHERE base = $1 AND id = $2`, b.id, int64(id))
		if err == nil && deleted == 0 {
			return stored.ErrNotFound
		}
		return err
	})
}

func saveAnswer(tx *sqlstore.Tx, a Answer) error {
	_, err := tx.Exec(`UPDATE taught_answers SET question = $2, answer = $3, author = $4, updated_at = $5 WHERE id = $1`,
		int64(a.ID), a.Question, a.Answer, a.Author, stored.TimeOf(a.UpdatedAt))
	return err
}

func (b *Base) topic() string { return "knowledge/" + b.id }

// changeAnswers counts the change first, which also has changes take turns.
func (b *Base) changeAnswers(ctx context.Context, change func(*sqlstore.Tx) error) error {
	return b.env.write(ctx, func(tx *sqlstore.Tx) error {
		_, err := tx.Exec(`INSERT INTO taught_versions (base, version) VALUES ($1, 1)
			ON CONFLICT (base) DO UPDATE SET version = taught_versions.version + 1`, b.id)
		if err != nil {
			return err
		}
		tx.Wake(b.topic())
		return change(tx)
	})
}

// taughtIndex is the taught answers as they were at a version.
type taughtIndex struct {
	version  int64
	index    *rank.Index
	embedded bool
}

// taughtNow asks the store each time, so that a lesson counts at once on every gateway. If that fails, the last stands.
func (b *Base) taughtNow(ctx context.Context) taughtIndex {
	b.teaching.Lock()
	known := b.taught
	b.teaching.Unlock()
	var version int64
	var answers []Answer
	err := b.env.read(ctx, func(tx *sqlstore.Tx) error {
		err := tx.QueryRow(`SELECT version FROM taught_versions WHERE base = $1`, b.id).Scan(&version)
		if err == nil && version != known.version {
			answers, err = sqlstore.Query(tx, scanAnswer, selectAnswers+` ORDER BY id DESC`, b.id)
		}
		return stored.Optional(err)
	})
	if err != nil || version == known.version {
		return known
	}
	var documents []*document.Document
	for _, a := range answers {
		d := &document.Document{Path: a.ID.String(), Title: a.Question, Passages: []document.Passage{{Text: a.Answer}}}
		documents = append(documents, d)
	}
	return b.keepTaught(taughtIndex{version: version, index: rank.NewAnswers(documents, b.settings.Language)})
}

func (b *Base) keepTaught(t taughtIndex) taughtIndex {
	b.teaching.Lock()
	defer b.teaching.Unlock()
	if t.version > b.taught.version || t.version == b.taught.version && t.embedded {
		b.taught = t
	}
	return b.taught
}

// isTaught goes by the path, since a file's has an ending and a page's a scheme.
func isTaught(d *document.Document) bool { return stored.ParseID[AnswerID](d.Path) != 0 }
