package discord

import "time"

// strangerLife is short, since releasing an event from quarantine makes a conversation unseen.
const strangerLife = time.Minute

// strangers are threads that were just found to have no conversation, so that
// their chatter does not cost a commit for each message.
type strangers struct {
	// reliable is false when commands come over HTTP, perhaps to another gateway.
	reliable bool
	since    *memo[snowflake, time.Time]
	invited  *memo[snowflake, bool]
}

func newStrangers(reliable bool) *strangers {
	return &strangers{reliable, newMemo[snowflake, time.Time](), newMemo[snowflake, bool]()}
}

func (s *strangers) add(thread snowflake) { s.since.put(thread, time.Now()) }

// invite says that a command may be opening a conversation in the thread.
func (s *strangers) invite(thread snowflake) { s.invited.put(thread, true) }

func (s *strangers) has(thread snowflake) bool {
	since, _ := s.since.get(thread)
	invited, _ := s.invited.get(thread)
	return s.reliable && !invited && time.Since(since) < strangerLife
}
