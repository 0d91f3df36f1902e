package ledger

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/binary"
	"strconv"

	"chatgateway/internal/ledger/stored"
)

// Hash returns an entry's link in the chain, given its predecessor's and the
// facts as they are stored. The encoding is fixed for ever under its version tag.
func Hash(previous []byte, id stored.ConversationID, e *Entry, facts string) []byte {
	tag := "chatgateway/entry/1"
	if e.Salt != nil {
		tag = "chatgateway/entry/2"
	}
	covered := stored.AppendFields(make([]byte, 0, 256+len(facts)+len(e.Text)), tag, string(previous),
		strconv.FormatInt(int64(id), 10), strconv.FormatInt(e.Seq, 10), strconv.FormatInt(int64(e.At), 10),
		e.Kind, string(e.Author.Role), e.Author.ID, e.Author.Name, facts, e.Text)
	if e.Salt != nil {
		covered = stored.AppendFields(covered, string(e.Salt))
	}
	sum := sha256.Sum256(covered)
	return sum[:]
}

func newSalt() []byte {
	const saltBytes = 16
	salt := make([]byte, saltBytes)
	_, _ = rand.Read(salt) // it never fails
	return salt
}

// Follows returns what an entry keeps of its predecessor's hash.
func Follows(previous []byte) int64 {
	if len(previous) < 4 {
		return 0
	}
	return int64(int32(binary.BigEndian.Uint32(previous)))
}
