package work

import (
	"regexp"
	"slices"
	"strings"

	"chatgateway/internal/ledger/stored"
)

// Triage is what the team has noted on a conversation, beside its assignee and the end of its snooze.
type Triage struct {
	// Tags are sorted.
	Tags []string `json:"tags,omitempty"`
	// SnoozedBy is the id of who put it aside, for as long as it is.
	SnoozedBy string `json:"snoozed_by,omitempty"`
}

// NextInTurn returns the first of the sorted ids after last, starting again at the end, or nothing if there is none.
func NextInTurn(ids []string, last string) string {
	if len(ids) == 0 {
		return ""
	}
	return ids[max(0, slices.IndexFunc(ids, func(id string) bool { return id > last }))]
}

// mention does not begin inside a word, so a mail address is none.
var mention = regexp.MustCompile(`(?:^|[^\pL\pN_@./])@([A-Za-z0-9][\w-]*)`)

// Mentions returns each id that a note names as @ID, once.
func Mentions(note string) (ids []string) {
	for _, match := range mention.FindAllStringSubmatch(note, -1) {
		ids = append(ids, strings.ToLower(match[1]))
	}
	slices.Sort(ids)
	return slices.Compact(ids)
}

// ratingLife is how long after a close a party may rate it.
const ratingLife = 7 * stored.Day

// Rating follows the question that a party is asked after a close.
type Rating struct {
	// Answerer is the last operator who has replied since the last question.
	Answerer string   `json:"answerer,omitempty"`
	Question Question `json:"rating,omitzero"`
}

// Question is the last request for a rating. The zero value is none.
type Question struct {
	// CloseSeq is the close that it follows, and Operator who had answered, unless the agent did.
	CloseSeq int64       `json:"close"`
	Operator string      `json:"operator,omitempty"`
	At       stored.Time `json:"at"`
	Score    int         `json:"score,omitempty"`
	// Changes counts the answers, since a party may think again.
	Changes int `json:"changes,omitempty"`
}

// maxRatingChanges keeps a party from filling the record with them.
const maxRatingChanges = 5

// Stands reports whether the question may be answered now.
func (q Question) Stands(now stored.Time) bool {
	return q.CloseSeq != 0 && now.Sub(q.At) < ratingLife && q.Changes < maxRatingChanges
}

// AskRating puts the question after the close at seq, unless the party has not written since the last one.
func (s *State) AskRating(closeSeq int64, now stored.Time) (asked bool) {
	if s.LastAsk <= s.Question.CloseSeq {
		return false
	}
	s.Rating = Rating{Question: Question{CloseSeq: closeSeq, Operator: s.Answerer, At: now}}
	return true
}
